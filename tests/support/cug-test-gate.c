/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include <tests/support/cug-test.h>

#define PATIENCE (10 * G_TIME_SPAN_SECOND)
#define SOON (40 * G_TIME_SPAN_MILLISECOND)

struct _CugTestGate
{
  GMutex lock;
  GCond changed;
  gboolean is_open;
  gboolean opens_at_deadline;
  gint64 deadline;
  int *flag; /* pinned; what a real GPU waits for */
  GThread *keeper;
  CugStream *held;
  CugTestGate *previous;
};

static int n_shut; /* atomic */

/* Atomic. Gates stay until the exit: a host function may run late, or after a fault never. */
static CugTestGate *last_gate;

static void
open_locked (CugTestGate *self)
{
  gboolean was_open = self->is_open;

  self->is_open = TRUE;
  if (!was_open)
    g_atomic_int_add (&n_shut, -1);
  if (!was_open && self->flag != NULL)
    g_atomic_int_set (self->flag, 1);
  g_cond_broadcast (&self->changed);
}

static gpointer
keep (gpointer data)
{
  CugTestGate *self = data;
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  while (!self->is_open && g_get_monotonic_time () < self->deadline)
    g_cond_wait_until (&self->changed, &self->lock, self->deadline);
  if (!self->is_open && !self->opens_at_deadline)
    g_error ("A gate stayed shut: something waits for the stream behind it");
  open_locked (self);
  return NULL;
}

static void
wait_on_host (void *data)
{
  CugTestGate *self = data;

  g_mutex_lock (&self->lock);
  while (!self->is_open)
    g_cond_wait (&self->changed, &self->lock);
  g_mutex_unlock (&self->lock);
}

/* The real driver runs all host functions on one thread, so one that blocks would hold up the
 * callbacks of other streams. The flag goes with its context: freeing it would wait for the GPU. */
static void
wait_on_device (CugTestGate *self, CUstream stream)
{
  CUG_TEST_CU (MemHostAlloc, (void **) &self->flag, sizeof *self->flag, CU_MEMHOSTALLOC_DEVICEMAP);
  *self->flag = 0;
  CUG_TEST_CU (StreamWaitValue32, stream, (guintptr) self->flag, 1, CU_STREAM_WAIT_VALUE_EQ);
}

CugTestGate *
cug_test_gate_new_raw (CUcontext context, CUstream stream)
{
  /* An earlier test's free would wait for this gate, and the real driver holds launches meanwhile. */
  if (g_atomic_int_add (&n_shut, 1) == 0)
    cug_drain_releases ();

  CugTestGate *self = g_new0 (CugTestGate, 1);
  CUG_TEST_ENTER (context);

  self->previous = g_atomic_pointer_exchange (&last_gate, self);
  g_mutex_init (&self->lock);
  g_cond_init (&self->changed);
  if (cug_test_is_fake ())
    CUG_TEST_CU (LaunchHostFunc, stream, wait_on_host, self);
  else
    wait_on_device (self, stream);

  self->deadline = g_get_monotonic_time () + PATIENCE;
  self->keeper = g_thread_new ("gate", keep, self);
  return self;
}

CugTestGate *
cug_test_gate_new (CugStream *stream)
{
  CugContext *context = cug_resource_get_context (CUG_RESOURCE (stream));
  g_autoptr (CugStream) held = cug_test_new_stream (context);
  CugTestGate *self =
      cug_test_gate_new_raw (cug_test_context_handle (context), cug_test_stream_handle (held));

  CUG_OK (cug_stream_wait (stream, held, &error));
  self->held = g_steal_pointer (&held);
  return self;
}

void
cug_test_gate_open (CugTestGate *self)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  open_locked (self);
}

void
cug_test_gate_open_soon (CugTestGate *self)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  self->opens_at_deadline = TRUE;
  self->deadline = g_get_monotonic_time () + SOON;
  g_cond_broadcast (&self->changed);
}

gboolean
cug_test_gate_is_open (CugTestGate *self)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  return self->is_open;
}

void
cug_test_gate_free (CugTestGate *self)
{
  cug_test_gate_open (self);
  g_thread_join (self->keeper);
  g_clear_object (&self->held);
}
