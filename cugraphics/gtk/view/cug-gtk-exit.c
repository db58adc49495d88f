/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include <cugraphics/gtk/view/cug-gtk-exit-private.h>
#include <cugraphics/gtk/view/cug-gtk-feed-private.h>
#include <stdlib.h>
#include <unistd.h>

/* A large picture takes seconds to encode, but a disk or a driver call may never answer. */
#define HOLD_TIMEOUT (30 * G_TIME_SPAN_SECOND)

static pid_t arranging_process;
static GMutex lock; /* a leaf */
static GCond released;
static guint n_holds;

static void
finish_at_exit (void)
{
  if (getpid () != arranging_process)
    return;

  const gint64 deadline = g_get_monotonic_time () + HOLD_TIMEOUT;
  cug_gtk_feed_stop_all ();

  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);
  while (n_holds > 0 && g_cond_wait_until (&released, &lock, deadline))
    ;
}

void
cug_gtk_exit_arrange (void)
{
  static gsize is_arranged;

  if (!g_once_init_enter (&is_arranged))
    return;
  arranging_process = getpid ();
  g_warn_if_fail (atexit (finish_at_exit) == 0);
  g_once_init_leave (&is_arranged, TRUE);
}

void
cug_gtk_exit_hold (void)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);

  n_holds++;
}

void
cug_gtk_exit_release (void)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);

  n_holds--;
  g_cond_signal (&released);
}
