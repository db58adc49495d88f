/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include <stdio.h>
#include <tests/support/cug-test.h>

#define PATIENCE (100 * G_TIME_SPAN_MILLISECOND)

typedef struct
{
  const char *driver_call; /* NULL unless it is still to come */
  GThreadFunc func;
  gpointer data;
  GThread *thread;
  int has_ended; /* atomic */
  gboolean has_ended_in_time;
} Interruption;

static _Thread_local Interruption next;

static gpointer
run (gpointer data)
{
  Interruption *self = data;

  self->func (self->data);
  g_atomic_int_set (&self->has_ended, TRUE);
  return NULL;
}

static void
watch_trace (const char *text)
{
  fputs (text, stderr);
  if (next.driver_call == NULL || strstr (text, next.driver_call) == NULL)
    return;

  next.driver_call = NULL;
  next.thread = g_thread_new ("interrupter", run, &next);

  gint64 deadline = g_get_monotonic_time () + PATIENCE;
  while (!g_atomic_int_get (&next.has_ended) && g_get_monotonic_time () < deadline)
    g_usleep (100);
  next.has_ended_in_time = g_atomic_int_get (&next.has_ended);
}

gboolean
cug_test_in_interruptible_subprocess (void)
{
  if (!cug_test_in_subprocess_with ("CUG_DEBUG", "trace", "*"))
    return FALSE;

  g_set_printerr_handler (watch_trace);
  return TRUE;
}

void
cug_test_interrupt_after (const char *driver_call, GThreadFunc func, gpointer data)
{
  next = (Interruption){ driver_call, func, data };
}

gboolean
cug_test_finish_interruption (void)
{
  g_assert_nonnull (next.thread);
  g_thread_join (g_steal_pointer (&next.thread));
  return next.has_ended_in_time;
}
