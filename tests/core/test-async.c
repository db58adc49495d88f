/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* What all the async pairs have in common. */

#include <tests/support/cug-test.h>

#define SIZE 4096

typedef struct _Fixture Fixture;

typedef struct
{
  const char *name;
  /* Gives the object that the call was made on. */
  gpointer (*start) (Fixture *self, GAsyncResult **slot);
  gboolean (*finish) (Fixture *self, GAsyncResult *result, GError **error);
} Pair;

struct _Fixture
{
  const Pair *pair;
  CugContext *context;
  CugStream *stream;
  CugEvent *event;
  CugBuffer *buffer;
  CugTestGate *gate;
  GCancellable *cancellable;
  GAsyncResult *result;
};

static gpointer
start_stream (Fixture *self, GAsyncResult **slot)
{
  cug_stream_synchronize_async (self->stream, self->cancellable, cug_test_store_result, slot);
  return self->stream;
}

static gboolean
finish_stream (Fixture *self, GAsyncResult *result, GError **error)
{
  return cug_stream_synchronize_finish (self->stream, result, error);
}

static gpointer
start_event (Fixture *self, GAsyncResult **slot)
{
  cug_event_synchronize_async (self->event, self->cancellable, cug_test_store_result, slot);
  return self->event;
}

static gboolean
finish_event (Fixture *self, GAsyncResult *result, GError **error)
{
  return cug_event_synchronize_finish (self->event, result, error);
}

static gpointer
start_read (Fixture *self, GAsyncResult **slot)
{
  cug_buffer_read_async (self->buffer, 0, -1, self->stream, self->cancellable,
                         cug_test_store_result, slot);
  return self->buffer;
}

static gboolean
finish_read (Fixture *self, GAsyncResult *result, GError **error)
{
  g_autoptr (GBytes) bytes = cug_buffer_read_finish (self->buffer, result, error);

  g_assert_true (bytes == NULL || cug_test_bytes_are_all (bytes, 2));
  return bytes != NULL;
}

static gpointer
start_write (Fixture *self, GAsyncResult **slot)
{
  g_autoptr (GBytes) twos = g_bytes_new_take (memset (g_malloc (SIZE), 2, SIZE), SIZE);

  cug_buffer_write_async (self->buffer, twos, 0, self->stream, self->cancellable,
                          cug_test_store_result, slot);
  return self->buffer;
}

static gboolean
finish_write (Fixture *self, GAsyncResult *result, GError **error)
{
  return cug_buffer_write_finish (self->buffer, result, error);
}

static gboolean
wait_and_finish (Fixture *self, GError **error)
{
  g_autoptr (GAsyncResult) result = cug_test_wait_for_result (&self->result);

  self->result = NULL;
  return self->pair->finish (self, result, error);
}

/* The buffer is filled with 2 behind a shut gate, and the event comes after that. */
static void
set_up (Fixture *self, gconstpointer pair)
{
  self->pair = pair;
  self->context = cug_test_get_default_context ();
  self->stream = cug_test_new_stream (self->context);
  self->event = CUG_OK (cug_event_new (self->context, &error));
  self->buffer = cug_test_new_buffer (self->context, SIZE, 1);
  self->cancellable = g_cancellable_new ();
  cug_drain_releases ();
  self->gate = cug_test_gate_new (self->stream);
  CUG_OK (cug_buffer_fill (self->buffer, 2, self->stream, &error));
  CUG_OK (cug_event_record (self->event, self->stream, &error));
}

static void
tear_down (Fixture *self, gconstpointer pair)
{
  cug_test_gate_free (self->gate);
  CUG_OK (cug_context_synchronize (self->context, &error));
  cug_test_iterate_for (1);
  g_assert_null (self->result);
  g_assert_finalize_object (self->buffer);
  g_assert_finalize_object (self->event);
  g_assert_finalize_object (self->stream);
  g_assert_finalize_object (self->cancellable);
  g_object_unref (self->context);
}

static void
test_finishes_after_the_work (Fixture *self, gconstpointer unused)
{
  self->pair->start (self, &self->result);
  cug_test_iterate_for (20);
  g_assert_null (self->result);
  cug_test_gate_open (self->gate);
  CUG_OK (wait_and_finish (self, &error));

  /* With nothing to wait for, the callback still comes from the main loop. */
  self->pair->start (self, &self->result);
  g_assert_null (self->result);
  CUG_OK (wait_and_finish (self, &error));
}

static gpointer
wait_on_own_main_context (gpointer data)
{
  g_autoptr (GMainContext) main_context = g_main_context_new ();
  Fixture *self = data;

  g_main_context_push_thread_default (main_context);
  self->pair->start (self, &self->result);
  cug_test_gate_open (self->gate);
  CUG_OK (cug_stream_synchronize (self->stream, &error));
  g_usleep (10 * G_TIME_SPAN_MILLISECOND);
  while (g_main_context_iteration (NULL, FALSE))
    ;
  g_assert_null (self->result);
  CUG_OK (wait_and_finish (self, &error));
  g_main_context_pop_thread_default (main_context);
  return NULL;
}

static void
test_callers_main_context (Fixture *self, gconstpointer unused)
{
  g_thread_join (g_thread_new ("caller", wait_on_own_main_context, self));
}

static guint
count_threads (void)
{
  g_autoptr (GDir) tasks = CUG_OK (g_dir_open ("/proc/self/task", 0, &error));
  guint count = 0;

  while (g_dir_read_name (tasks) != NULL)
    count++;
  return count;
}

static void
test_waiting_costs_nothing (Fixture *self, gconstpointer unused)
{
  const FakeCuda *fake = cug_test_get_fake ();
  GAsyncResult *results[24] = { NULL };
  guint n_threads = count_threads ();
  int priority;
  int timeout;

  for (gsize i = 0; i < G_N_ELEMENTS (results); i++)
    self->pair->start (self, &results[i]);
  cug_test_iterate_for (5);
  /* The driver may start a thread or two for its callbacks. */
  g_assert_cmpuint (count_threads (), <, n_threads + 4);

  g_assert_true (g_main_context_acquire (NULL));
  g_assert_false (g_main_context_prepare (NULL, &priority));
  g_main_context_query (g_main_context_default (), G_MAXINT, &timeout, NULL, 0);
  g_main_context_release (NULL);
  g_assert_cmpint (timeout, ==, -1);

  guint64 n_calls = fake != NULL ? fake->count_calls (NULL) : 0;
  cug_test_iterate_for (20);
  g_assert_true (fake == NULL || fake->count_calls (NULL) == n_calls);

  cug_test_gate_open (self->gate);
  for (gsize i = 0; i < G_N_ELEMENTS (results); i++)
    {
      CUG_OK (self->pair->finish (self, cug_test_wait_for_result (&results[i]), &error));
      g_object_unref (results[i]);
    }
}

static gpointer
cancel (gpointer cancellable)
{
  g_cancellable_cancel (cancellable);
  return NULL;
}

static void
test_cancel (Fixture *self, gconstpointer unused)
{
  self->pair->start (self, &self->result);
  g_thread_join (g_thread_new ("canceller", cancel, self->cancellable));
  for (int i = 0; i < 2; i++)
    {
      g_autoptr (GError) error = NULL;

      /* The second one is cancelled from the start. */
      if (i == 1)
        self->pair->start (self, &self->result);
      g_assert_false (wait_and_finish (self, &error));
      g_assert_error (error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
    }

  g_assert_false (cug_test_is_idle (self->stream));
  cug_test_gate_open (self->gate);
  g_assert_true (cug_test_is_filled (self->buffer, 2, NULL));
}

static void
test_close (Fixture *self, gconstpointer unused)
{
  cug_resource_close (self->pair->start (self, &self->result));
  cug_test_gate_open (self->gate);
  CUG_OK (wait_and_finish (self, &error));

  self->pair->start (self, &self->result);
  g_assert_null (self->result);
  CUG_FAILS (wait_and_finish (self, &error), CLOSED);
}

static void
test_wrong_result (Fixture *self, gconstpointer unused)
{
  gpointer source = self->pair->start (self, &self->result);
  g_autoptr (GTask) stranger = g_task_new (source, NULL, NULL, NULL);

  CUG_FAILS (self->pair->finish (self, G_ASYNC_RESULT (stranger), &error), INVALID_ARGUMENT);

  cug_test_gate_open (self->gate);
  g_autoptr (GAsyncResult) result = g_object_ref (cug_test_wait_for_result (&self->result));
  CUG_OK (wait_and_finish (self, &error));
  CUG_FAILS (self->pair->finish (self, result, &error), INVALID_ARGUMENT);
}

int
main (int argc, char **argv)
{
  static const Pair pairs[] = {
    { "stream", start_stream, finish_stream },
    { "event", start_event, finish_event },
    { "read", start_read, finish_read },
    { "write", start_write, finish_write },
  };
  static const struct
  {
    const char *name;
    void (*func) (Fixture *, gconstpointer);
  } tests[] = {
    { "finishes-after-the-work", test_finishes_after_the_work },
    { "callers-main-context", test_callers_main_context },
    { "waiting-costs-nothing", test_waiting_costs_nothing },
    { "cancel", test_cancel },
    { "close", test_close },
    { "wrong-result", test_wrong_result },
  };

  cug_test_init (&argc, &argv);

  for (gsize i = 0; i < G_N_ELEMENTS (pairs); i++)
    for (gsize j = 0; j < G_N_ELEMENTS (tests); j++)
      {
        g_autofree char *path = g_strjoin ("/", "/async", pairs[i].name, tests[j].name, NULL);

        g_test_add (path, Fixture, &pairs[i], set_up, tests[j].func, tear_down);
      }

  return g_test_run ();
}
