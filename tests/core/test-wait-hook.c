/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Each way to wait for the GPU, behind a gate, on a thread with a wait hook. */

#include <stdlib.h>
#include <tests/support/cug-test.h>

#define SIDE 16
#define SIZE ((gsize) SIDE * SIDE)
#define OLD 1
#define NEW 2
#define UPLOADED 3

typedef struct
{
  CugContext *context;
  CugStream *stream;
  CugEvent *start;
  CugEvent *end;
  CugMemoryPool *pool;
  CugBuffer *buffer;
  CugBuffer *pinned;
  CugBuffer *upload; /* pinned, and no work uses it */
  CugArray *array;
  CugTestGate *gate;
  int n_questions;
} Fixture;

typedef struct
{
  const char *name;
  gboolean (*wait) (Fixture *self, GError **error);
} Wait;

static void
queue_work (Fixture *self, guint8 value)
{
  CUG_OK (cug_event_record (self->start, self->stream, &error));
  CUG_OK (cug_buffer_fill (self->buffer, value, self->stream, &error));
  CUG_OK (cug_buffer_copy_from (self->pinned, self->buffer, self->stream, &error));
  CUG_OK (cug_array_copy_from_buffer (self->array, self->buffer, self->stream, &error));
  CUG_OK (cug_event_record (self->end, self->stream, &error));
}

static void
set_up (Fixture *self, gconstpointer unused)
{
  self->context = cug_test_get_default_context ();
  self->stream = cug_test_new_stream (self->context);
  self->start = CUG_OK (cug_event_new_timed (self->context, &error));
  self->end = CUG_OK (cug_event_new_timed (self->context, &error));
  self->pool = CUG_OK (cug_memory_pool_new (self->context, &error));
  self->buffer = CUG_OK (cug_buffer_new (self->context, SIZE, &error));
  self->pinned = CUG_OK (cug_buffer_new_pinned (self->context, SIZE, &error));
  self->upload = CUG_OK (cug_buffer_new_pinned (self->context, SIZE, &error));
  self->array = CUG_OK (cug_array_new_2d (self->context, CUG_DTYPE_UINT8, 1, SIDE, SIDE, &error));
  CUG_OK (cug_buffer_fill (self->upload, UPLOADED, NULL, &error));
  queue_work (self, OLD);
  CUG_OK (cug_context_synchronize (self->context, &error));

  self->gate = cug_test_gate_new (self->stream);
  queue_work (self, NEW);
}

static void
tear_down (Fixture *self, gconstpointer unused)
{
  cug_set_wait_hook (NULL, NULL, NULL);
  cug_test_gate_free (self->gate);
  g_object_unref (self->array);
  g_object_unref (self->upload);
  g_object_unref (self->pinned);
  g_object_unref (self->buffer);
  g_object_unref (self->pool);
  g_object_unref (self->end);
  g_object_unref (self->start);
  g_object_unref (self->stream);
  CUG_OK (cug_context_synchronize (self->context, &error));
  g_object_unref (self->context);
}

static gboolean
stop (gpointer counter)
{
  cug_test_count (counter);
  return FALSE;
}

static gboolean
open_and_go_on (gpointer data)
{
  Fixture *self = data;

  if (++self->n_questions == 2)
    cug_test_gate_open (self->gate);
  return TRUE;
}

/* Takes @bytes, and gives whether there are any. */
static gboolean
check_new (GBytes *bytes)
{
  g_autoptr (GBytes) taken = bytes;

  g_assert_true (taken == NULL || cug_test_bytes_are_all (taken, NEW));
  return taken != NULL;
}

static gboolean
synchronize_stream (Fixture *self, GError **error)
{
  return cug_stream_synchronize (self->stream, error);
}

static gboolean
synchronize_event (Fixture *self, GError **error)
{
  return cug_event_synchronize (self->end, error);
}

static gboolean
synchronize_context (Fixture *self, GError **error)
{
  return cug_context_synchronize (self->context, error);
}

static gboolean
measure (Fixture *self, GError **error)
{
  cug_event_get_milliseconds_since (self->end, self->start, error);
  return *error == NULL;
}

static gboolean
read_buffer (Fixture *self, GError **error)
{
  return check_new (cug_buffer_read (self->buffer, 0, -1, self->stream, error));
}

static gboolean
read_on_another_stream (Fixture *self, GError **error)
{
  return check_new (cug_buffer_read (self->buffer, 0, -1, NULL, error));
}

static gboolean
read_strided_tensor (Fixture *self, GError **error)
{
  g_autoptr (CugTensor) tensor =
      cug_tensor_new_for_buffer (self->buffer, 0, CUG_DTYPE_UINT8, CUG_DIMS (SIDE, SIDE / 2),
                                 CUG_DIMS (SIDE, 1), error);

  return check_new (cug_tensor_read (tensor, self->stream, error));
}

static gboolean
read_array (Fixture *self, GError **error)
{
  return check_new (cug_array_read (self->array, self->stream, error));
}

static gboolean
borrow_pinned (Fixture *self, GError **error)
{
  return check_new (cug_buffer_borrow_pinned (self->pinned, error));
}

static gboolean
upload_to_buffer (Fixture *self, GError **error)
{
  g_autoptr (GBytes) data = cug_buffer_borrow_pinned (self->upload, NULL);

  if (!cug_buffer_write (self->buffer, data, 0, self->stream, error))
    return FALSE;
  g_autoptr (GBytes) found = cug_buffer_read (self->buffer, 0, -1, NULL, NULL);
  cug_assert_bytes_equal (found, data);
  return TRUE;
}

static gboolean
upload_to_array (Fixture *self, GError **error)
{
  g_autoptr (GBytes) data = cug_buffer_borrow_pinned (self->upload, NULL);

  if (!cug_array_write (self->array, data, self->stream, error))
    return FALSE;
  g_autoptr (GBytes) found = cug_array_read (self->array, NULL, NULL);
  cug_assert_bytes_equal (found, data);
  return TRUE;
}

static gboolean
trim_pool (Fixture *self, GError **error)
{
  return cug_memory_pool_trim (self->pool, 0, error);
}

static const Wait waits[] = {
  { "stream", synchronize_stream },
  { "event", synchronize_event },
  { "context", synchronize_context },
  { "elapsed-time", measure },
  { "buffer-read", read_buffer },
  { "read-on-another-stream", read_on_another_stream },
  { "strided-read", read_strided_tensor },
  { "array-read", read_array },
  { "pinned-borrow", borrow_pinned },
  { "pinned-upload-to-buffer", upload_to_buffer },
  { "pinned-upload-to-array", upload_to_array },
  { "pool-trim", trim_pool },
};

static void
assert_cancelled (Fixture *self, gboolean (*wait) (Fixture *self, GError **error))
{
  g_autoptr (GError) error = NULL;

  cug_set_wait_hook (stop, &self->n_questions, NULL);
  g_assert_false (wait (self, &error));
  g_assert_error (error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
  g_assert_cmpint (self->n_questions, ==, 1);
  cug_set_wait_hook (NULL, NULL, NULL);
}

static void
test_stop (Fixture *self, gconstpointer data)
{
  const Wait *each = data;

  assert_cancelled (self, each->wait);
  cug_test_gate_open (self->gate);

  /* The GPU's work has gone on, and a cancelled upload has written nothing. */
  g_assert_true (CUG_OK (read_buffer (self, &error)));
  g_assert_true (CUG_OK (read_array (self, &error)));
  g_assert_true (CUG_OK (each->wait (self, &error)));
}

static void
test_go_on (Fixture *self, gconstpointer data)
{
  const Wait *each = data;

  cug_set_wait_hook (open_and_go_on, self, NULL);
  g_assert_true (CUG_OK (each->wait (self, &error)));
  g_assert_true (cug_test_gate_is_open (self->gate));
}

static void
test_drain (Fixture *self, gconstpointer unused)
{
  int n_released = 0;
  guint64 address = CUG_OK (cug_buffer_get_address (self->buffer, &error));
  CugBuffer *wrapped = CUG_OK (
      cug_buffer_new_wrapped (self->context, address, SIZE, &n_released, cug_test_count, &error));

  CUG_OK (cug_buffer_fill (wrapped, NEW, self->stream, &error));
  g_object_unref (wrapped);
  cug_set_wait_hook (stop, &self->n_questions, NULL);
  cug_drain_releases ();
  g_assert_cmpint (self->n_questions, ==, 1);
  g_assert_cmpint (g_atomic_int_get (&n_released), ==, 0);

  cug_set_wait_hook (open_and_go_on, self, NULL);
  cug_drain_releases ();
  g_assert_cmpint (g_atomic_int_get (&n_released), ==, 1);
}

static void
test_read_behind_the_legacy_stream (Fixture *self, gconstpointer unused)
{
  cug_test_gate_open (self->gate);
  CUG_OK (cug_context_synchronize (self->context, &error));

  g_autoptr (CugTestGate) gate =
      cug_test_gate_new_raw (cug_test_context_handle (self->context), CU_STREAM_LEGACY);
  assert_cancelled (self, read_on_another_stream);
}

static void
test_no_place_for_an_error (Fixture *self, gconstpointer unused)
{
  cug_set_wait_hook (stop, &self->n_questions, NULL);
  cug_test_gate_open_soon (self->gate);
  g_assert_true (cug_stream_synchronize (self->stream, NULL));
  g_assert_cmpint (self->n_questions, ==, 0);
}

static gpointer
wait_to_the_end (gpointer data)
{
  Fixture *self = data;

  CUG_OK (synchronize_stream (self, &error));
  g_assert_true (cug_test_gate_is_open (self->gate));
  return NULL;
}

static void
test_other_threads (Fixture *self, gconstpointer unused)
{
  cug_set_wait_hook (stop, &self->n_questions, NULL);
  cug_test_gate_open_soon (self->gate);
  g_thread_join (g_thread_new ("other", wait_to_the_end, self));
  g_assert_cmpint (self->n_questions, ==, 0);
}

static gpointer
set_hook_and_end (gpointer counter)
{
  cug_set_wait_hook (stop, counter, cug_test_count);
  return NULL;
}

static void
test_destroy_notify (void)
{
  int n_first = 0;
  int n_second = 0;

  cug_set_wait_hook (stop, &n_first, cug_test_count);
  g_assert_cmpint (n_first, ==, 0);
  cug_set_wait_hook (stop, &n_second, cug_test_count);
  g_assert_cmpint (n_first, ==, 1);
  cug_set_wait_hook (NULL, NULL, NULL);
  g_assert_cmpint (n_second, ==, 1);

  g_thread_join (g_thread_new ("short", set_hook_and_end, &n_first));
  g_assert_cmpint (n_first, ==, 2);
}

static GThread *main_thread;
static gboolean is_call_endless;

/* All atomic. */
static int has_call_begun;
static int has_call_ended;
static int is_exiting;

/* The trace keeps the thread that makes the blocking call busy until the exit is under way. */
static void
hold_call (const char *trace)
{
  if (g_thread_self () == main_thread || strstr (trace, "cuCtxSynchronize") == NULL ||
      !g_atomic_int_compare_and_exchange (&has_call_begun, FALSE, TRUE))
    return;

  cug_test_wait_for_count (is_call_endless ? &has_call_ended : &is_exiting, TRUE);
  g_usleep (50 * G_TIME_SPAN_MILLISECOND);
  g_atomic_int_set (&has_call_ended, TRUE);
}

/* Registered before CUDA starts, so it runs after the library's handler, as the driver's does. */
static void
check_call (void)
{
  g_assert_cmpint (g_atomic_int_get (&has_call_ended), ==, !is_call_endless);
}

static gboolean
stop_once_call_has_begun (gpointer unused)
{
  return !g_atomic_int_get (&has_call_begun);
}

static void
test_exit_after_cancelling (gconstpointer is_endless)
{
  g_autoptr (GError) refusal = NULL;

  if (!cug_test_in_subprocess_with ("CUG_DEBUG", "trace", "*"))
    return;

  is_call_endless = GPOINTER_TO_INT (is_endless);
  if (is_call_endless)
    g_unsetenv ("FAKE_CUDA_LEAKS");
  main_thread = g_thread_self ();
  g_set_printerr_handler (hold_call);
  g_assert_cmpint (atexit (check_call), ==, 0);

  g_autoptr (CugContext) context = cug_test_get_default_context ();
  cug_set_wait_hook (stop_once_call_has_begun, NULL, NULL);
  g_assert_false (cug_context_synchronize (context, &refusal));
  g_assert_error (refusal, G_IO_ERROR, G_IO_ERROR_CANCELLED);
  g_atomic_int_set (&is_exiting, TRUE);
}

int
main (int argc, char **argv)
{
  cug_test_init (&argc, &argv);
  for (gsize i = 0; i < G_N_ELEMENTS (waits); i++)
    {
      g_autofree char *stop_path = g_strconcat ("/wait-hook/stop/", waits[i].name, NULL);
      g_autofree char *go_on_path = g_strconcat ("/wait-hook/go-on/", waits[i].name, NULL);

      g_test_add (stop_path, Fixture, &waits[i], set_up, test_stop, tear_down);
      g_test_add (go_on_path, Fixture, &waits[i], set_up, test_go_on, tear_down);
    }
#define ADD(path, test) g_test_add ("/wait-hook/" path, Fixture, NULL, set_up, test, tear_down)
  ADD ("drain", test_drain);
  ADD ("read-behind-the-legacy-stream", test_read_behind_the_legacy_stream);
  ADD ("no-place-for-an-error", test_no_place_for_an_error);
  ADD ("other-threads", test_other_threads);
  g_test_add_func ("/wait-hook/destroy-notify", test_destroy_notify);
  g_test_add_data_func ("/wait-hook/exit/waits", GINT_TO_POINTER (FALSE),
                        test_exit_after_cancelling);
  g_test_add_data_func ("/wait-hook/exit/gives-up", GINT_TO_POINTER (TRUE),
                        test_exit_after_cancelling);
  return g_test_run ();
}
