/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The way into every call: the lock, the counters, injected failures, fork and exit. */

#include "fake-queue-private.h"

#include <stdio.h>
#include <stdlib.h>

typedef struct
{
  unsigned countdown;         /* 0 when no failure is planned */
  const FakeCounter *counter; /* NULL for any call */
  unsigned thread;            /* 0 for any thread */
  CUresult result;
  const char *failed_call;
} Failure;

pthread_mutex_t fake_mutex = PTHREAD_MUTEX_INITIALIZER;

static GHashTable *counters;
static uint64_t n_calls;
static Failure failure;
static CUresult fault;
static bool is_forked;
static bool is_shut_down;
static pthread_key_t thread_key;

#define CONTROL(type, name, parameters) .name = fake_cuda_##name,
const FakeCuda fake_cuda_controls = { FAKE_CUDA_CONTROLS (CONTROL) };

CUresult
fake_lock (void)
{
  pthread_mutex_lock (&fake_mutex);
  return CUDA_SUCCESS;
}

void
fake_unlock (const CUresult *guard)
{
  pthread_mutex_unlock (&fake_mutex);
}

FakeThread *
fake_thread (void)
{
  static int last_id;
  FakeThread *thread = pthread_getspecific (thread_key);

  if (thread == NULL)
    {
      thread = g_new0 (FakeThread, 1);
      thread->id = g_atomic_int_add (&last_id, 1) + 1;
      pthread_setspecific (thread_key, thread);
    }
  return thread;
}

void
fake_abort (const char *format, ...)
{
  const char *call = fake_thread ()->call;
  va_list arguments;

  va_start (arguments, format);
  g_autofree char *message = g_strdup_vprintf (format, arguments);
  va_end (arguments);
  fprintf (stderr, "fake CUDA driver: %s: %s\n", call != NULL ? call : "queued work", message);
  abort ();
}

int
fake_get_env_int (const char *name, int fallback)
{
  const char *text = g_getenv (name);
  gint64 value;

  if (text == NULL || *text == '\0')
    return fallback;
  if (!g_ascii_string_to_signed (text, 10, G_MININT, G_MAXINT, &value, NULL))
    fake_abort ("%s must be a number, not \"%s\"", name, text);
  return (int) value;
}

static FakeCounter *
get_counter (const char *function)
{
  g_autofree char *name = g_strndup (function, strcspn (function, "_"));
  FakeCounter *counter = g_hash_table_lookup (counters, name);

  if (counter == NULL)
    {
      counter = g_new0 (FakeCounter, 1);
      counter->name = name;
      g_hash_table_insert (counters, g_steal_pointer (&name), counter);
    }
  return counter;
}

static bool
is_planned_to_fail (const FakeCounter *counter, const FakeThread *thread)
{
  return failure.countdown > 0 && (failure.counter == NULL || failure.counter == counter) &&
         (failure.thread == 0 || failure.thread == thread->id) && --failure.countdown == 0;
}

CUresult
fake_enter (FakeCounter **counter, const char *function, FakeNeeds needs)
{
  FakeThread *thread = fake_thread ();

  fake_lock ();
  if (*counter == NULL)
    *counter = get_counter (function);
  (*counter)->count++;
  n_calls++;
  thread->call = (*counter)->name;

  if (thread->is_in_callback)
    fake_abort ("a stream callback must not call the driver");
  FAKE_REQUIRE (!is_forked, NOT_INITIALIZED);
  FAKE_REQUIRE (!is_shut_down, DEINITIALIZED);
  if (is_planned_to_fail (*counter, thread))
    {
      failure.failed_call = thread->call;
      return failure.result;
    }

  FAKE_REQUIRE (needs < FAKE_NEEDS_INIT || fake_is_initialized (), NOT_INITIALIZED);
  if (needs >= FAKE_NEEDS_CONTEXT)
    FAKE_TRY (fake_context_check_current ());
  return needs >= FAKE_NEEDS_HEALTH ? fault : CUDA_SUCCESS;
}

CUresult
fake_get_health (void)
{
  return is_shut_down ? CUDA_ERROR_DEINITIALIZED : fault;
}

void
fake_set_fault (CUresult result)
{
  if (fault != CUDA_SUCCESS)
    return;
  fault = result;
  fake_queue_abandon_all ();
}

uint64_t
fake_cuda_count_calls (const char *name)
{
  FAKE_LOCK ();
  return name != NULL ? get_counter (name)->count : n_calls;
}

static void
plan_failure (const char *name, unsigned n, CUresult result, unsigned thread)
{
  FAKE_LOCK ();
  failure = (Failure){ n, name != NULL ? get_counter (name) : NULL, thread, result };
}

void
fake_cuda_fail_call (const char *name, unsigned n, CUresult result)
{
  plan_failure (name, n, result, 0);
}

void
fake_cuda_fail_call_on_this_thread (const char *name, unsigned n, CUresult result)
{
  plan_failure (name, n, result, fake_thread ()->id);
}

const char *
fake_cuda_stop_failing (void)
{
  FAKE_LOCK ();
  failure.countdown = 0;
  return g_steal_pointer (&failure.failed_call);
}

void
fake_cuda_fault (CUcontext context)
{
  FAKE_LOCK ();
  fake_set_fault (CUDA_ERROR_ILLEGAL_ADDRESS);
}

void
fake_cuda_shut_down (void)
{
  FAKE_LOCK ();
  is_shut_down = true;
  fake_queue_wake_waiters ();
}

static void
before_fork (void)
{
  fake_lock ();
}

static void
after_fork_in_parent (void)
{
  fake_unlock (NULL);
}

static void
after_fork_in_child (void)
{
  is_forked = fake_is_initialized ();
  fake_unlock (NULL);
}

static void
end_thread (void *data)
{
  g_autofree FakeThread *thread = data;

  if (thread->has_own_stream)
    {
      FAKE_LOCK ();
      fake_contexts_end_thread (thread->id);
    }
}

__attribute__ ((constructor)) static void
load (void)
{
  counters = g_hash_table_new (g_str_hash, g_str_equal);
  pthread_key_create (&thread_key, end_thread);
  pthread_atfork (before_fork, after_fork_in_parent, after_fork_in_child);
}

/* Runs after every atexit() handler. */
__attribute__ ((destructor)) static void
unload (void)
{
  FAKE_LOCK ();
  if (!is_forked && !is_shut_down)
    fake_check_leaks ();
  is_shut_down = true;
}
