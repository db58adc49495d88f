/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include <tests/support/cug-test.h>

#define SIZE 4096

static void
test_query_and_synchronize (void)
{
  g_autoptr (CugContext) context = cug_test_get_default_context ();
  g_autoptr (CugStream) stream = cug_test_new_stream (context);

  g_assert_true (cug_test_is_idle (stream));
  g_autoptr (CugTestGate) gate = cug_test_gate_new (stream);
  g_assert_false (cug_test_is_idle (stream));

  cug_test_gate_open_soon (gate);
  CUG_OK (cug_stream_synchronize (stream, &error));
  g_assert_true (cug_test_gate_is_open (gate));
  g_assert_true (cug_test_is_idle (stream));
}

static void
test_priorities (void)
{
  g_autoptr (CugContext) context = cug_test_get_default_context ();
  int least;
  int greatest;

  CUG_OK (cug_stream_get_priority_range (context, &least, NULL, &error));
  CUG_OK (cug_stream_get_priority_range (context, NULL, &greatest, &error));
  g_assert_cmpint (greatest, <, least);

  for (int priority = greatest; priority <= least; priority++)
    {
      g_autoptr (CugStream) stream =
          CUG_OK (cug_stream_new_with_priority (context, priority, &error));
      CUstream handle = cug_test_stream_handle (stream);
      g_autoptr (CugStream) wrapped =
          CUG_OK (cug_stream_new_wrapped (context, (guintptr) handle, NULL, NULL, &error));
      CUG_TEST_ENTER (cug_test_context_handle (context));
      int actual;

      CUG_TEST_CU (StreamGetPriority, handle, &actual);
      g_assert_cmpint (actual, ==, priority);
      g_assert_cmpint (cug_stream_get_priority (stream), ==, priority);
      g_assert_cmpint (cug_stream_get_priority (wrapped), ==, priority);
    }
  CUG_FAILS (cug_stream_new_with_priority (context, least + 1, &error), INVALID_ARGUMENT);
  CUG_FAILS (cug_stream_new_with_priority (context, greatest - 1, &error), INVALID_ARGUMENT);
}

static void
test_default (void)
{
  CugContext *context = cug_test_new_context ();
  CugStream *stream = CUG_OK (cug_stream_get_default (context, &error));
  CugStream *again = CUG_OK (cug_stream_get_default (context, &error));
  CUstream handle = cug_test_stream_handle (stream);

  g_assert_true (again == stream);
  g_object_unref (again);

  /* Closing the object takes nothing from the context. */
  cug_resource_close (CUG_RESOURCE (stream));
  again = CUG_OK (cug_stream_get_default (context, &error));
  g_assert_true (cug_test_stream_handle (again) == handle);

  g_assert_finalize_object (again);
  g_assert_finalize_object (stream);
  g_assert_finalize_object (context);
}

static void
test_order_with_legacy_stream (void)
{
  g_autoptr (CugContext) context = cug_test_get_default_context ();
  g_autoptr (CugStream) own = CUG_OK (cug_stream_get_default (context, &error));
  g_autoptr (CugStream) apart = cug_test_new_stream (context);
  g_autoptr (CugBuffer) buffer = cug_test_new_buffer (context, SIZE, 1);
  guint64 address = CUG_OK (cug_buffer_get_address (buffer, &error));
  CUG_TEST_ENTER (cug_test_context_handle (context));

  CUG_OK (cug_context_synchronize (context, &error));
  g_autoptr (CugTestGate) before =
      cug_test_gate_new_raw (cug_test_context_handle (context), CU_STREAM_LEGACY);
  CUG_TEST_CU (MemsetD8Async, address, 2, SIZE, CU_STREAM_LEGACY);
  CUG_OK (cug_stream_synchronize (apart, &error));
  cug_test_gate_open_soon (before);
  g_assert_true (cug_test_is_filled (buffer, 2, NULL));

  g_autoptr (CugTestGate) after = cug_test_gate_new (own);
  CUG_OK (cug_buffer_fill (buffer, 3, NULL, &error));
  cug_test_gate_open_soon (after);
  g_autoptr (GBytes) bytes = cug_test_download (CU_STREAM_LEGACY, address, SIZE);
  g_assert_true (cug_test_bytes_are_all (bytes, 3));
}

static void
test_wait (gconstpointer data)
{
  int ordinal = GPOINTER_TO_INT (data);

  if (cug_test_skip_unless_devices (ordinal + 1))
    return;

  g_autoptr (CugContext) context = cug_test_get_default_context ();
  g_autoptr (CugContext) other =
      ordinal < 0 ? g_object_ref (context) : cug_test_new_context_on (ordinal);
  g_autoptr (CugStream) waiter = cug_test_new_stream (context);
  g_autoptr (CugStream) event_waiter = cug_test_new_stream (context);
  CugStream *awaited = cug_test_new_stream (other);
  CugEvent *event = CUG_OK (cug_event_new (other, &error));
  cug_drain_releases ();
  g_autoptr (CugTestGate) gate = cug_test_gate_new (awaited);

  CUG_OK (cug_stream_wait (waiter, waiter, &error));
  CUG_OK (cug_stream_wait (waiter, awaited, &error));
  CUG_OK (cug_event_record (event, awaited, &error));
  CUG_OK (cug_stream_wait_event (event_waiter, event, &error));
  g_assert_null (cug_test_current_context ());
  g_assert_finalize_object (awaited);
  g_assert_finalize_object (event);
  g_assert_false (cug_test_is_idle (waiter));
  g_assert_false (cug_test_is_idle (event_waiter));

  cug_test_gate_open_soon (gate);
  CUG_OK (cug_stream_synchronize (waiter, &error));
  g_assert_true (cug_test_gate_is_open (gate));
  CUG_OK (cug_stream_synchronize (event_waiter, &error));
}

static void
test_wait_covers_only_earlier_work (void)
{
  g_autoptr (CugContext) context = cug_test_get_default_context ();
  g_autoptr (CugStream) waiter = cug_test_new_stream (context);
  g_autoptr (CugStream) awaited = cug_test_new_stream (context);

  CUG_OK (cug_stream_wait (waiter, awaited, &error));
  g_autoptr (CugTestGate) gate = cug_test_gate_new (awaited);
  CUG_OK (cug_stream_synchronize (waiter, &error));
  g_assert_false (cug_test_is_idle (awaited));
}

static void
test_wrapped (void)
{
  g_autoptr (CugContext) context = cug_test_get_default_context ();
  g_autoptr (CugBuffer) buffer = cug_test_new_buffer (context, SIZE, 1);
  CUstream handle = cug_test_new_raw_stream (context);
  int n_destroyed = 0;
  CugStream *stream = CUG_OK (
      cug_stream_new_wrapped (context, (guintptr) handle, &n_destroyed, cug_test_count, &error));
  g_autoptr (CugTestGate) gate = cug_test_gate_new_raw (cug_test_context_handle (context), handle);

  g_assert_true (cug_test_stream_handle (stream) == handle);
  CUG_OK (cug_buffer_fill (buffer, 2, stream, &error));
  g_assert_finalize_object (stream);
  cug_test_gate_open_soon (gate);
  g_assert_true (cug_test_is_filled (buffer, 2, NULL));

  g_clear_object (&buffer);
  cug_test_wait_for_count (&n_destroyed, 1);
  CUG_TEST_ENTER (cug_test_context_handle (context));
  CUG_TEST_CU (StreamDestroy, handle);
}

static void
test_wrapped_dies_after_the_call (void)
{
  g_autoptr (CugContext) context = cug_test_get_default_context ();
  g_autoptr (CugBuffer) buffer = cug_test_new_buffer (context, SIZE, 1);
  CUstream handle = cug_test_new_raw_stream (context);
  g_autoptr (CugStream) stream =
      CUG_OK (cug_stream_new_wrapped (context, (guintptr) handle, NULL, NULL, &error));
  CUG_TEST_ENTER (cug_test_context_handle (context));
  g_autoptr (CugTestGate) gate = cug_test_gate_new_raw (cug_test_context_handle (context), handle);

  CUG_OK (cug_buffer_fill (buffer, 2, stream, &error));
  CUG_TEST_CU (StreamDestroy, handle);
  cug_test_gate_open_soon (gate);
  g_assert_true (cug_test_is_filled (buffer, 2, NULL));
}

static gpointer
fill_with_5 (gpointer data)
{
  gpointer *pair = data;

  CUG_OK (cug_buffer_fill (pair[0], 5, pair[1], &error));
  return NULL;
}

static void
test_wrapped_default_streams (void)
{
  g_autoptr (CugContext) context = cug_test_get_default_context ();
  g_autoptr (CugStream) apart = cug_test_new_stream (context);

  for (guint64 handle = 0; handle <= 2; handle++)
    {
      g_autoptr (CugBuffer) buffer = cug_test_new_buffer (context, SIZE, 1);
      g_autoptr (CugStream) stream =
          CUG_OK (cug_stream_new_wrapped_with_owner (context, handle, NULL, &error));
      g_autoptr (CugTestGate) gate = cug_test_gate_new (apart);

      /* On another thread, handle 2 is another stream. */
      CUG_OK (cug_buffer_fill (buffer, 4, apart, &error));
      cug_test_gate_open_soon (gate);
      g_thread_join (g_thread_new ("filler", fill_with_5, (gpointer[]){ buffer, stream }));
      g_assert_true (cug_test_is_filled (buffer, 5, stream));
    }
}

/* In a process of its own, because any earlier callback in the context hides the hang. */
static void
test_per_thread_ends_first (void)
{
  if (!cug_test_in_subprocess ())
    return;

  g_autoptr (CugContext) context = cug_test_get_default_context ();
  g_autoptr (CugStream) apart = cug_test_new_stream (context);
  g_autoptr (CugStream) stream = CUG_OK (cug_stream_new_wrapped (context, 2, NULL, NULL, &error));
  g_autoptr (CugBuffer) buffer = cug_test_new_buffer (context, SIZE, 1);

  CUG_OK (cug_buffer_fill (buffer, 3, apart, &error));
  g_autoptr (CugTestGate) gate = cug_test_gate_new (apart);
  CUG_OK (cug_buffer_fill (buffer, 4, apart, &error));
  cug_test_gate_open_soon (gate);
  g_thread_join (g_thread_new ("filler", fill_with_5, (gpointer[]){ buffer, stream }));
  g_assert_true (cug_test_is_filled (buffer, 5, apart));
}

static gpointer
read_slowly (gpointer stream)
{
  CugContext *context = cug_resource_get_context (stream);
  g_autoptr (CugBuffer) buffer = cug_test_new_buffer (context, SIZE, 1);
  g_autoptr (CugTestGate) gate =
      cug_test_gate_new_raw (cug_test_context_handle (context), CU_STREAM_PER_THREAD);

  cug_test_gate_open_soon (gate);
  g_assert_true (cug_test_holds_pattern (buffer, 1, stream));
  return NULL;
}

/* A call that begins earlier and ends later on one thread says nothing of another thread's work. */
static void
test_per_thread_calls_overlap (void)
{
  g_autoptr (CugContext) context = cug_test_get_default_context ();
  g_autoptr (CugStream) apart = cug_test_new_stream (context);
  g_autoptr (CugStream) stream = CUG_OK (cug_stream_new_wrapped (context, 2, NULL, NULL, &error));
  g_autoptr (CugBuffer) buffer = cug_test_new_buffer (context, SIZE, 1);
  GThread *reader = g_thread_new ("reader", read_slowly, stream);

  g_usleep (20 * G_TIME_SPAN_MILLISECOND);
  g_autoptr (CugTestGate) gate =
      cug_test_gate_new_raw (cug_test_context_handle (context), CU_STREAM_PER_THREAD);
  CUG_OK (cug_buffer_fill (buffer, 5, stream, &error));
  g_usleep (60 * G_TIME_SPAN_MILLISECOND);

  cug_test_gate_open_soon (gate);
  g_assert_true (cug_test_is_filled (buffer, 5, apart));
  g_thread_join (reader);
}

typedef struct
{
  CugBuffer *target;
  CugBuffer *source;
  CugStream *stream;
} Copy;

static gpointer
run_copy (gpointer data)
{
  const Copy *copy = data;

  CUG_OK (cug_buffer_copy_from (copy->target, copy->source, copy->stream, &error));
  return NULL;
}

/* That another thread's stream has waited for a write says nothing of this thread's. */
static void
test_per_thread_reads_overlap (void)
{
  if (!cug_test_in_interruptible_subprocess ())
    return;

  g_autoptr (CugContext) context = cug_test_get_default_context ();
  g_autoptr (CugStream) apart = cug_test_new_stream (context);
  g_autoptr (CugStream) stream = CUG_OK (cug_stream_new_wrapped (context, 2, NULL, NULL, &error));
  g_autoptr (CugBuffer) source = cug_test_new_buffer (context, SIZE, 1);
  g_autoptr (CugBuffer) target = cug_test_new_buffer (context, SIZE, 2);
  Copy copy = { target, source, stream };

  /* So the read begins with a wait for this call, before it looks at its buffer. */
  CUG_OK (cug_buffer_fill (target, 0, stream, &error));
  g_autoptr (CugTestGate) gate = cug_test_gate_new (apart);
  CUG_OK (cug_buffer_fill (source, 5, apart, &error));

  cug_test_gate_open_soon (gate);
  cug_test_interrupt_after ("cuStreamWaitEvent", run_copy, &copy);
  g_assert_true (cug_test_is_filled (source, 5, stream));
  cug_test_finish_interruption ();
  g_assert_true (cug_test_is_filled (target, 5, apart));
}

static void
test_wrapped_bad_handle (void)
{
  g_autoptr (CugContext) context = cug_test_get_default_context ();
  g_autoptr (CugContext) other = cug_test_get_spare_context (0);
  g_autoptr (CugStream) stream = cug_test_new_stream (other);
  guint64 handle = CUG_OK (cug_stream_get_handle (stream, &error));
  GObject *owner = g_object_new (G_TYPE_OBJECT, NULL);

  CUG_FAILS (cug_stream_new_wrapped_with_owner (context, handle, owner, &error), WRONG_CONTEXT);
  CUG_FAILS (cug_stream_new_wrapped_with_owner (context, 3, owner, &error), INVALID_ARGUMENT);
  CUG_FAILS (cug_stream_new_wrapped (context, G_MAXUINT64, NULL, NULL, &error), INVALID_ARGUMENT);
  g_assert_finalize_object (owner);
}

int
main (int argc, char **argv)
{
  cug_test_init (&argc, &argv);

  g_test_add_func ("/stream/query-and-synchronize", test_query_and_synchronize);
  g_test_add_func ("/stream/priorities", test_priorities);
  g_test_add_func ("/stream/default", test_default);
  g_test_add_func ("/stream/order-with-legacy-stream", test_order_with_legacy_stream);
  g_test_add_data_func ("/stream/wait/same-context", GINT_TO_POINTER (-1), test_wait);
  g_test_add_data_func ("/stream/wait/other-context", GINT_TO_POINTER (0), test_wait);
  g_test_add_data_func ("/stream/wait/other-device", GINT_TO_POINTER (1), test_wait);
  g_test_add_func ("/stream/wait/covers-only-earlier-work", test_wait_covers_only_earlier_work);
  g_test_add_func ("/stream/wrapped/with-owner", test_wrapped);
  g_test_add_func ("/stream/wrapped/dies-after-the-call", test_wrapped_dies_after_the_call);
  g_test_add_func ("/stream/wrapped/default-streams", test_wrapped_default_streams);
  g_test_add_func ("/stream/wrapped/per-thread-ends-first", test_per_thread_ends_first);
  g_test_add_func ("/stream/wrapped/per-thread-calls-overlap", test_per_thread_calls_overlap);
  g_test_add_func ("/stream/wrapped/per-thread-reads-overlap", test_per_thread_reads_overlap);
  g_test_add_func ("/stream/wrapped/bad-handle", test_wrapped_bad_handle);

  return g_test_run ();
}
