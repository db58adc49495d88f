/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "resource-kinds.h"

#define N_THREADS 4
#define N_ROUNDS 25

typedef struct
{
  const ResourceKind *kind;
  CugContext *context;
  CugStream *stream;
  gpointer resource;
  int n_started;
} Race;

static void
start_threads (GThread **threads, GThreadFunc func, gpointer data)
{
  for (int i = 0; i < N_THREADS; i++)
    threads[i] = g_thread_new ("racer", func, data);
}

static void
join_threads (GThread **threads)
{
  for (int i = 0; i < N_THREADS; i++)
    g_thread_join (threads[i]);
}

static gpointer
use_until_closed (gpointer data)
{
  Race *race = data;
  g_autoptr (GError) error = NULL;

  g_atomic_int_inc (&race->n_started);
  while (race->kind->use (race->resource, race->stream, &error))
    g_thread_yield ();
  g_assert_error (error, CUG_ERROR, CUG_ERROR_CLOSED);
  g_assert_null (cug_test_current_context ());

  cug_resource_close (race->resource);
  return NULL;
}

static void
test_close_races_use (gconstpointer kind)
{
  g_autoptr (CugContext) keeper = cug_test_get_default_context ();

  for (int round = 0; round < N_ROUNDS; round++)
    {
      g_autoptr (CugContext) context =
          CUG_OK (cug_context_new_primary (cug_context_get_device (keeper), &error));
      g_autoptr (CugStream) stream = cug_test_new_stream (context);
      Race race = { kind, context, stream };
      GThread *threads[N_THREADS];

      race.resource = CUG_OK (race.kind->create (context, &error));
      start_threads (threads, use_until_closed, &race);
      cug_test_wait_for_count (&race.n_started, N_THREADS);
      if (round % 3 == 0)
        cug_resource_close (race.resource);
      else if (round % 3 == 1)
        cug_resource_close (CUG_RESOURCE (stream));
      else
        cug_context_close (context);
      join_threads (threads);
      g_assert_finalize_object (race.resource);
    }
}

static gpointer
create_until_closed (gpointer data)
{
  Race *race = data;
  const ResourceKind *kind = resource_kinds;
  g_autoptr (GError) error = NULL;
  g_autoptr (CugResource) last = NULL;
  CugResource *resource;

  g_atomic_int_inc (&race->n_started);
  while ((resource = kind->create (race->context, &error)) != NULL)
    {
      g_set_object (&last, resource);
      g_object_unref (resource);
      kind = kind[1].name != NULL ? kind + 1 : resource_kinds;
      g_thread_yield ();
    }
  g_assert_error (error, CUG_ERROR, CUG_ERROR_CLOSED);
  return g_steal_pointer (&last);
}

static void
test_close_races_creation (void)
{
  g_autoptr (CugContext) keeper = cug_test_get_default_context ();

  for (int round = 0; round < N_ROUNDS; round++)
    {
      g_autoptr (CugContext) context =
          CUG_OK (cug_context_new_primary (cug_context_get_device (keeper), &error));
      Race race = { .context = context };
      GThread *threads[N_THREADS];

      start_threads (threads, create_until_closed, &race);
      cug_test_wait_for_count (&race.n_started, N_THREADS);
      cug_context_close (context);
      for (int i = 0; i < N_THREADS; i++)
        {
          g_autoptr (CugResource) last = g_thread_join (threads[i]);

          g_assert_true (last == NULL || cug_resource_is_closed (last));
        }
    }
}

static gpointer
drop (gpointer resources)
{
  g_ptr_array_unref (resources);
  g_assert_null (cug_test_current_context ());
  return NULL;
}

static void
test_drop_on_another_thread (void)
{
  int n_live = cug_test_count_live (FAKE_CUDA_ANY);
  CugContext *context = cug_test_new_context ();
  CugStream *stream = cug_test_new_stream (context);
  GPtrArray *resources = new_used_resources (context, stream, 2);

  g_ptr_array_insert (resources, 0, context);
  g_ptr_array_insert (resources, 0, stream);
  g_thread_join (g_thread_new ("dropper", drop, resources));
  g_assert_cmpint (cug_test_count_live (FAKE_CUDA_ANY), ==, n_live);
}

static gpointer
churn_defaults (gpointer unused)
{
  for (int i = 0; i < 10 * N_ROUNDS; i++)
    {
      g_autoptr (GError) error = NULL;
      g_autoptr (CugContext) context = cug_context_get_default (&error);
      g_assert_no_error (error);

      g_autoptr (CugStream) stream = cug_stream_get_default (context, &error);
      g_autoptr (CugMemoryPool) pool =
          stream != NULL ? cug_memory_pool_get_default (context, &error) : NULL;
      if (pool == NULL)
        g_assert_error (error, CUG_ERROR, CUG_ERROR_CLOSED);
      else if (i % 7 == 0)
        cug_context_close (context);
      else if (i % 7 == 3)
        cug_resource_close (CUG_RESOURCE (pool));
    }
  return NULL;
}

static void
test_defaults_race (void)
{
  CugDevice *device = CUG_OK (cug_device_get (0, &error));
  /* Without it the primary context comes and goes, which only the fake driver does quickly. */
  g_autoptr (CugContext) keeper =
      cug_test_is_fake () ? NULL : CUG_OK (cug_context_new_primary (device, &error));
  GThread *threads[N_THREADS];

  start_threads (threads, churn_defaults, NULL);
  join_threads (threads);
}

/* A buffer passes from thread to thread, each with a stream of its own, and none waits. */
typedef struct
{
  CugContext *context;
  CugBuffer *buffer;
  GMutex turn;
  guint8 value;
} Relay;

static gpointer
run_relay (gpointer data)
{
  Relay *relay = data;
  g_autoptr (CugStream) stream = cug_test_new_stream (relay->context);
  gsize size = cug_buffer_get_size (relay->buffer);

  for (int round = 0; round < N_ROUNDS; round++)
    {
      g_autoptr (CugBuffer) copy = CUG_OK (cug_buffer_new (relay->context, size, &error));

      g_mutex_lock (&relay->turn);
      guint8 expected = relay->value++;
      CUG_OK (cug_buffer_copy_from (copy, relay->buffer, stream, &error));
      CUG_OK (cug_buffer_fill (relay->buffer, relay->value, stream, &error));
      g_mutex_unlock (&relay->turn);

      g_assert_true (cug_test_is_filled (copy, expected, round % 2 == 0 ? stream : NULL));
    }
  return NULL;
}

static void
test_relay (void)
{
  g_autoptr (CugContext) context = cug_test_get_default_context ();
  g_autoptr (CugBuffer) buffer = CUG_OK (cug_buffer_new (context, 1 << 18, &error));
  Relay relay = { context, buffer };
  GThread *threads[N_THREADS];

  CUG_OK (cug_buffer_fill (buffer, 0, NULL, &error));
  start_threads (threads, run_relay, &relay);
  join_threads (threads);
  g_assert_true (cug_test_is_filled (buffer, N_THREADS * N_ROUNDS, NULL));
}

static gpointer
synchronize_stream (gpointer stream)
{
  CUG_OK (cug_stream_synchronize (stream, &error));
  return NULL;
}

static gpointer
check_filled_with_1 (gpointer buffer)
{
  g_assert_true (cug_test_is_filled (buffer, 1, NULL));
  return NULL;
}

static void
test_waiting_holds_no_lock (void)
{
  g_autoptr (CugContext) context = cug_test_get_default_context ();
  g_autoptr (CugStream) stream = cug_test_new_stream (context);
  g_autoptr (CugStream) other = cug_test_new_stream (context);
  g_autoptr (CugBuffer) buffer = CUG_OK (cug_buffer_new_pinned (context, 64, &error));
  g_autoptr (CugBuffer) copy = cug_test_new_buffer (context, 64, 1);
  cug_drain_releases ();
  g_autoptr (CugTestGate) gate = cug_test_gate_new (stream);
  gboolean done;

  CUG_OK (cug_buffer_fill (buffer, 1, stream, &error));
  GThread *waiter = g_thread_new ("waiter", synchronize_stream, stream);
  GThread *reader = g_thread_new ("reader", check_filled_with_1, buffer);
  g_usleep (30 * G_TIME_SPAN_MILLISECOND);

  CUG_OK (cug_stream_query (stream, &done, &error));
  g_assert_false (done);
  CUG_OK (cug_buffer_copy_from (copy, buffer, other, &error));
  CUG_OK (cug_stream_wait (other, stream, &error));
  cug_resource_close (CUG_RESOURCE (buffer));
  cug_resource_close (CUG_RESOURCE (stream));

  cug_test_gate_open (gate);
  g_thread_join (waiter);
  g_thread_join (reader);
  g_assert_true (cug_test_is_filled (copy, 1, NULL));
}

int
main (int argc, char **argv)
{
  cug_test_init (&argc, &argv);

  g_test_add_func ("/threads/waiting-holds-no-lock", test_waiting_holds_no_lock);
  g_test_add_func ("/threads/close-races-creation", test_close_races_creation);
  g_test_add_func ("/threads/drop-on-another-thread", test_drop_on_another_thread);
  g_test_add_func ("/threads/defaults-race", test_defaults_race);
  g_test_add_func ("/threads/relay", test_relay);
  add_test_for_each_kind ("/threads/close-races-use", test_close_races_use);

  return g_test_run ();
}
