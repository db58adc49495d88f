/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include <cugraphics/core/native/cug-wait-private.h>
#include <cugraphics/core/process/cug-exit-private.h>
#include <gio/gio.h>

/* A sleep ends about 60 microseconds late, so a wait spins at first, as the driver's own do. */
#define SPIN_TIME (4 * G_TIME_SPAN_MILLISECOND)

/* For this many microseconds a wait does not even yield: in a sandbox a yield is slow, and a wait
 * for GL usually ends sooner. */
#define BUSY_TIME 600

/* A sleep lasts this fraction of the time waited so far. */
#define PAUSES_PER_WAIT 64
#define LONGEST_PAUSE G_TIME_SPAN_MILLISECOND

/* How long the exit waits for interrupted calls, whose work on the GPU may never end. */
#define EXIT_TIMEOUT (500 * G_TIME_SPAN_MILLISECOND)

typedef struct
{
  CugWaitHook func;
  gpointer user_data;
  GDestroyNotify destroy;
} Hook;

typedef struct
{
  gboolean (*func) (gpointer native, GError **error);
  gpointer native; /* held until @func has returned */
  GError *error;
  int is_done; /* atomic */
} BlockingCall;

static void
clear_hook (gpointer data)
{
  Hook *hook = data;

  if (hook->destroy != NULL)
    hook->destroy (hook->user_data);
}

static void
unref_hook (gpointer hook)
{
  g_rc_box_release_full (hook, clear_hook);
}

static GPrivate thread_hook = G_PRIVATE_INIT (unref_hook);
static _Thread_local guint n_hook_blocks;
static int n_blocking_calls; /* atomic */

/**
 * cug_set_wait_hook:
 * @hook: (nullable) (scope notified) (closure user_data) (destroy destroy): the hook, or %NULL for
 *   none
 * @user_data: data for @hook
 * @destroy: (nullable): called with @user_data when the hook is replaced or the thread ends
 *
 * Lets this thread's waits for the GPU be interrupted.
 *
 * While a call on this thread waits, it calls @hook every 20 ms. If that returns %FALSE, the call
 * fails with `G_IO_ERROR_CANCELLED`, and the GPU's work goes on. Closing an object is never
 * interrupted, nor is a call that is given no location for an error, nor the short wait for a GL
 * object whose contents a write has already discarded.
 *
 * @hook runs in the middle of that call, so it must not use the library, or drop its objects.
 * Python sets a hook on its main thread, for Ctrl-C.
 *
 * Since: 1.2
 */
void
cug_set_wait_hook (CugWaitHook hook, gpointer user_data, GDestroyNotify destroy)
{
  Hook wanted = { hook, user_data, destroy };

  g_private_replace (&thread_hook, g_rc_box_dup (sizeof wanted, &wanted));
}

gboolean
cug_wait_is_interruptible (GError **error)
{
  const Hook *hook = error != NULL && n_hook_blocks == 0 ? g_private_get (&thread_hook) : NULL;

  return hook != NULL && hook->func != NULL;
}

void
cug_wait_block_hook (void)
{
  n_hook_blocks++;
}

void
cug_wait_unblock_hook (void)
{
  n_hook_blocks--;
}

/**
 * cug_call_wait_hook:
 * @error: return location for an error
 *
 * Asks this thread's [wait hook](func.set_wait_hook.html) whether a long wait goes on.
 *
 * Code with waits of its own calls this every 20 ms or so, and Ctrl-C in Python then ends those too.
 *
 * Returns: %FALSE, with `G_IO_ERROR_CANCELLED`, if the wait must end
 *
 * Since: 1.2
 */
gboolean
cug_call_wait_hook (GError **error)
{
  if (!cug_wait_is_interruptible (error))
    return TRUE;

  /* The hook may replace itself. */
  Hook *hook = g_rc_box_acquire (g_private_get (&thread_hook));
  gboolean goes_on = hook->func (hook->user_data);
  unref_hook (hook);
  if (!goes_on)
    g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_CANCELLED, _ ("The wait was cancelled."));
  return goes_on;
}

gboolean
cug_wait_until (gboolean (*is_over) (gpointer data), gpointer data, GTimeSpan limit, GError **error)
{
  gint64 start = g_get_monotonic_time ();
  GTimeSpan next_hook_call = CUG_WAIT_HOOK_INTERVAL;

  for (GTimeSpan waited = 0; !is_over (data) && waited < limit;
       waited = g_get_monotonic_time () - start)
    {
      if (waited >= next_hook_call)
        {
          if (!cug_call_wait_hook (error))
            return FALSE;
          next_hook_call = waited + CUG_WAIT_HOOK_INTERVAL;
        }
      if (waited >= SPIN_TIME)
        g_usleep (MIN (waited / PAUSES_PER_WAIT, LONGEST_PAUSE));
      else if (waited >= BUSY_TIME)
        g_thread_yield ();
    }
  return TRUE;
}

static void
clear_call (gpointer call)
{
  g_clear_error (&((BlockingCall *) call)->error);
}

static void
run_call (gpointer data, gpointer unused)
{
  BlockingCall *call = data;

  call->func (call->native, &call->error);
  g_clear_pointer (&call->native, cug_native_unref);
  g_atomic_int_set (&call->is_done, TRUE);
  g_atomic_rc_box_release_full (call, clear_call);
  g_atomic_int_add (&n_blocking_calls, -1);
}

static gboolean
is_call_done (gpointer call)
{
  return g_atomic_int_get (&((BlockingCall *) call)->is_done);
}

static gboolean
are_all_calls_done (gpointer unused)
{
  return g_atomic_int_get (&n_blocking_calls) == 0;
}

/* An interrupted call still holds its context, and the driver's atexit() handlers must not find its
 * thread inside the driver. */
static void
finish_calls_at_exit (void)
{
  cug_wait_until (are_all_calls_done, NULL, EXIT_TIMEOUT, NULL);
}

gboolean
cug_wait_for_call (gboolean (*func) (gpointer native, GError **error),
                   gpointer native,
                   GError **error)
{
  static GThreadPool *pool;

  if (!cug_wait_is_interruptible (error) || cug_driver_is_forked ())
    return func (native, error);
  if (g_once_init_enter (&pool))
    g_once_init_leave (&pool, g_thread_pool_new (run_call, NULL, -1, FALSE, NULL));

  BlockingCall *call = g_atomic_rc_box_new0 (BlockingCall);
  call->func = func;
  call->native = native != NULL ? cug_native_ref (native) : NULL;
  g_atomic_int_inc (&n_blocking_calls);

  gboolean ok = g_thread_pool_push (pool, g_atomic_rc_box_acquire (call), error) &&
                cug_wait_until (is_call_done, call, CUG_WAIT_FOREVER, error);
  if (!ok)
    cug_exit_add_step (CUG_EXIT_DROP_REFERENCES, finish_calls_at_exit);
  else if (call->error != NULL)
    {
      g_propagate_error (error, g_steal_pointer (&call->error));
      ok = FALSE;
    }
  g_atomic_rc_box_release_full (call, clear_call);
  return ok;
}
