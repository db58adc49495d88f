/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include <tests/support/cug-test.h>

static gboolean
primary_is_active (void)
{
  unsigned int flags;
  int active;

  cug_drain_releases ();
  CUG_TEST_CU (DevicePrimaryCtxGetState, 0, &flags, &active);
  return active;
}

static void
assert_works (CugContext *context)
{
  g_autoptr (CugStream) stream = cug_test_new_stream (context);
  g_autoptr (CugBuffer) buffer = cug_test_new_buffer (context, 4096, 1);

  g_assert_true (cug_test_context_of_stream (cug_test_stream_handle (stream)) ==
                 cug_test_context_handle (context));
  g_assert_true (cug_test_holds_pattern (buffer, 1, stream));
  CUG_OK (cug_context_synchronize (context, &error));
}

static void
test_default (void)
{
  g_autoptr (CugContext) context = CUG_OK (cug_context_get_default (&error));
  g_autoptr (CugContext) again = CUG_OK (cug_context_get_default (&error));
  g_autoptr (CugDevice) device = NULL;
  CUcontext primary;

  g_assert_true (again == context);
  g_assert_true (cug_context_is_primary (context));
  g_object_get (context, "device", &device, NULL);
  g_assert_cmpint (cug_device_get_ordinal (device), ==, 0);
  g_assert_null (cug_test_current_context ());
  CUG_TEST_CU (DevicePrimaryCtxRetain, &primary, 0);
  g_assert_true (cug_test_context_handle (context) == primary);

  cug_context_close (context);
  g_autoptr (CugContext) fresh = CUG_OK (cug_context_get_default (&error));
  g_assert_true (fresh != context);
  assert_works (fresh);
  cug_context_close (fresh);
  CUG_TEST_CU (DevicePrimaryCtxRelease, 0);
  g_assert_false (primary_is_active ());
}

static void
test_default_follows_the_device (void)
{
  if (cug_test_skip_unless_devices (2))
    return;

  g_autoptr (CugContext) current = cug_test_new_context_on (1);
  CUG_TEST_ENTER (cug_test_context_handle (current));
  g_autoptr (CugContext) context = CUG_OK (cug_context_get_default (&error));

  g_assert_true (cug_context_is_primary (context));
  g_assert_true (cug_context_get_device (context) == cug_context_get_device (current));
  cug_context_close (context);
}

static void
test_primary (void)
{
  CugDevice *device = CUG_OK (cug_device_get (0, &error));
  g_autoptr (CugContext) first = CUG_OK (cug_context_new_primary (device, &error));
  g_autoptr (CugContext) second = CUG_OK (cug_context_new_primary (device, &error));
  g_autoptr (CugBuffer) mine = cug_test_new_buffer (first, 64, 1);
  g_autoptr (CugBuffer) theirs = cug_test_new_buffer (second, 64, 2);
  g_autoptr (CugStream) stream = cug_test_new_stream (second);

  g_assert_true (first != second);
  CUG_OK (cug_buffer_copy_from (theirs, mine, stream, &error));
  g_assert_true (cug_test_holds_pattern (mine, 1, stream));

  cug_context_close (first);
  g_assert_true (cug_resource_is_closed (CUG_RESOURCE (mine)));
  g_assert_true (cug_test_holds_pattern (theirs, 1, NULL));
  cug_context_close (second);
  g_assert_false (primary_is_active ());
}

static void
test_primary_is_never_reset (void)
{
  CUcontext primary;
  CUdeviceptr memory;

  CUG_TEST_CU (DevicePrimaryCtxRetain, &primary, 0);
  CUG_TEST_CU (CtxPushCurrent, primary);
  CUG_TEST_CU (MemAlloc, &memory, 64);
  CUG_TEST_CU (MemsetD8Async, memory, 9, 64, CU_STREAM_LEGACY);

  g_autoptr (CugContext) context = cug_test_get_default_context ();
  assert_works (context);
  cug_context_close (context);
  g_assert_true (primary_is_active ());

  g_autoptr (GBytes) bytes = cug_test_download (CU_STREAM_LEGACY, memory, 64);
  g_assert_true (cug_test_bytes_are_all (bytes, 9));
  CUG_TEST_CU (MemFree, memory);
  cug_test_leave (&primary);
  CUG_TEST_CU (DevicePrimaryCtxRelease, 0);
}

static void
test_private (void)
{
  int n_live = cug_test_count_live (FAKE_CUDA_ANY);
  CugContext *context = cug_test_new_context ();
  guint64 available;
  guint64 total;

  g_assert_null (cug_test_current_context ());
  g_assert_false (cug_context_is_primary (context));
  g_assert_false (primary_is_active ());
  g_assert_cmpuint (cug_context_get_n_multiprocessors (context), ==,
                    cug_device_get_n_multiprocessors (cug_context_get_device (context)));
  assert_works (context);

  CUG_OK (cug_context_get_memory_info (context, &available, NULL, &error));
  CUG_OK (cug_context_get_memory_info (context, NULL, &total, &error));
  g_assert_cmpuint (available, >, 0);
  g_assert_cmpuint (available, <, total);

  g_assert_finalize_object (context);
  g_assert_cmpint (cug_test_count_live (FAKE_CUDA_ANY), ==, n_live);
}

static void
test_partition (void)
{
  CugDevice *device = CUG_OK (cug_device_get (0, &error));
  guint n_all = cug_device_get_n_multiprocessors (device);
  int n_live = cug_test_count_live (FAKE_CUDA_ANY);
  g_autoptr (GError) refusal = NULL;

  CUG_FAILS (cug_context_new_partition (device, 0, &error), INVALID_ARGUMENT);
  CUG_FAILS (cug_context_new_partition (device, n_all + 1, &error), INVALID_ARGUMENT);
  CugContext *context = cug_context_new_partition (device, 1, &refusal);
  if (g_error_matches (refusal, CUG_ERROR, CUG_ERROR_NOT_SUPPORTED))
    {
      g_test_skip (refusal->message);
      return;
    }
  g_assert_no_error (refusal);
  g_assert_null (cug_test_current_context ());
  g_assert_false (cug_context_is_primary (context));
  g_assert_cmpuint (cug_context_get_n_multiprocessors (context), >=, 1);
  g_assert_cmpuint (cug_context_get_n_multiprocessors (context), <, n_all);
  assert_works (context);

  CugContext *whole = CUG_OK (cug_context_new_partition (device, n_all, &error));
  g_assert_cmpuint (cug_context_get_n_multiprocessors (whole), ==, n_all);

  CugBuffer *source = cug_test_new_buffer (context, 64, 1);
  CugBuffer *target = cug_test_new_buffer (whole, 64, 2);
  CUG_OK (cug_buffer_copy_from (target, source, NULL, &error));
  g_assert_true (cug_test_holds_pattern (target, 1, NULL));
  g_object_unref (source);
  g_object_unref (target);
  g_assert_finalize_object (context);
  g_assert_finalize_object (whole);
  g_assert_cmpint (cug_test_count_live (FAKE_CUDA_ANY), ==, n_live);
}

static int n_destroyed;

static void
destroy_context (gpointer handle)
{
  CUG_TEST_CU (CtxDestroy, handle);
  cug_test_count (&n_destroyed);
}

static void
test_wrapped (void)
{
  CUcontext handle;

  CUG_TEST_CU (CtxCreate, &handle, 0, 0);
  cug_test_leave (&handle);

  CugContext *context =
      CUG_OK (cug_context_new_wrapped ((guintptr) handle, handle, destroy_context, &error));
  g_assert_true (cug_test_context_handle (context) == handle);
  g_assert_false (cug_context_is_primary (context));
  g_assert_cmpint (cug_device_get_ordinal (cug_context_get_device (context)), ==, 0);
  assert_works (context);

  /* The owner is told only when the last thing in the context has gone. */
  CugBuffer *buffer = cug_test_new_buffer (context, 64, 1);
  GBytes *borrowed;
  {
    g_autoptr (CugBuffer) pinned = CUG_OK (cug_buffer_new_pinned (context, 64, &error));

    CUG_OK (cug_buffer_fill (pinned, 3, NULL, &error));
    borrowed = CUG_OK (cug_buffer_borrow_pinned (pinned, &error));
  }
  cug_context_close (context);
  g_object_unref (context);
  g_object_unref (buffer);
  cug_drain_releases ();
  g_assert_cmpint (g_atomic_int_get (&n_destroyed), ==, 0);
  g_assert_true (cug_test_bytes_are_all (borrowed, 3));
  g_bytes_unref (borrowed);
  cug_test_wait_for_count (&n_destroyed, 1);
}

static void
test_wrapped_own (gconstpointer is_primary)
{
  CugContext *context = is_primary ? cug_test_get_default_context () : cug_test_new_context ();
  guint64 handle = CUG_OK (cug_context_get_handle (context, &error));
  GObject *owner = g_object_new (G_TYPE_OBJECT, NULL);
  CugContext *wrapper = CUG_OK (cug_context_new_wrapped_with_owner (handle, owner, &error));
  CugBuffer *buffer = cug_test_new_buffer (context, 64, 1);
  CugStream *stream = cug_test_new_stream (wrapper);

  g_assert_cmpint (cug_context_is_primary (wrapper), ==, is_primary != NULL);
  g_assert_true (cug_test_holds_pattern (buffer, 1, stream));
  g_object_unref (buffer);
  g_object_unref (stream);
  cug_context_close (context);
  g_object_unref (context);
  cug_drain_releases ();

  assert_works (wrapper);
  g_assert_finalize_object (wrapper);
  cug_drain_releases ();
  g_assert_finalize_object (owner);
}

static void
test_wrapped_bad_handle (void)
{
  int n_calls = 0;

  CUG_FAILS (cug_context_new_wrapped (0, &n_calls, cug_test_count, &error), INVALID_ARGUMENT);
  CUG_FAILS (cug_context_new_wrapped (4096, &n_calls, cug_test_count, &error), INVALID_ARGUMENT);
  CUG_FAILS (cug_context_new_wrapped (G_MAXUINT64, NULL, NULL, &error), INVALID_ARGUMENT);
  cug_drain_releases ();
  g_assert_cmpint (n_calls, ==, 0);
}

static void
test_push_and_pop (void)
{
  g_autoptr (CugContext) outer = cug_test_new_context ();
  g_autoptr (CugContext) inner = cug_test_new_context ();
  CUcontext inner_handle = cug_test_context_handle (inner);

  CUG_FAILS (cug_context_pop (outer, &error), WRONG_CONTEXT);
  CUG_OK (cug_context_push (outer, &error));
  CUG_OK (cug_context_push (inner, &error));
  CUG_FAILS (cug_context_pop (outer, &error), WRONG_CONTEXT);

  /* What other code has been given stays alive. */
  cug_context_close (inner);
  cug_drain_releases ();
  g_assert_true (cug_test_current_context () == inner_handle);
  CUG_TEST_CU_GIVES (CUDA_SUCCESS, StreamSynchronize, CU_STREAM_LEGACY);

  CUG_OK (cug_context_pop (inner, &error));
  g_assert_true (cug_test_current_context () == cug_test_context_handle (outer));
  CUG_OK (cug_context_pop (outer, &error));
  g_assert_null (cug_test_current_context ());
}

static gpointer
push_and_leave (gpointer context)
{
  CUG_OK (cug_context_push (context, &error));
  return NULL;
}

static void
test_thread_ends_without_pop (void)
{
  int n_live = cug_test_count_live (FAKE_CUDA_ANY);
  CugContext *context = cug_test_new_context ();

  g_thread_join (g_thread_new ("pusher", push_and_leave, context));
  g_assert_null (cug_test_current_context ());
  g_assert_finalize_object (context);
  g_assert_cmpint (cug_test_count_live (FAKE_CUDA_ANY), ==, n_live);
}

static void
test_synchronize (void)
{
  g_autoptr (CugContext) context = cug_test_new_context ();
  g_autoptr (CugStream) stream = cug_test_new_stream (context);
  g_autoptr (CugTestGate) gate = cug_test_gate_new (stream);

  cug_test_gate_open_soon (gate);
  CUG_OK (cug_context_synchronize (context, &error));
  g_assert_true (cug_test_gate_is_open (gate));
}

static void
assert_closed (CugContext *context)
{
  g_assert_true (cug_context_is_closed (context));
  g_assert_false (cug_context_is_lost (context));
  CUG_FAILS (cug_context_get_handle (context, &error), CLOSED);
  CUG_FAILS (cug_context_get_memory_info (context, NULL, NULL, &error), CLOSED);
  CUG_FAILS (cug_context_push (context, &error), CLOSED);
  CUG_FAILS (cug_context_pop (context, &error), CLOSED);
  CUG_FAILS (cug_context_synchronize (context, &error), CLOSED);
  CUG_FAILS (cug_stream_get_default (context, &error), CLOSED);
  CUG_FAILS (cug_stream_get_priority_range (context, NULL, NULL, &error), CLOSED);
  CUG_FAILS (cug_stream_new_wrapped (context, 1, NULL, NULL, &error), CLOSED);
  CUG_FAILS (cug_memory_pool_get_default (context, &error), CLOSED);
  cug_context_close (context);
}

static void
test_closed (void)
{
  g_autoptr (CugContext) blank = g_object_new (CUG_TYPE_CONTEXT, NULL);
  g_autoptr (CugContext) context = cug_test_new_context ();

  assert_closed (blank);
  g_assert_null (cug_context_get_device (blank));

  g_assert_false (cug_context_is_closed (context));
  cug_context_close (context);
  assert_closed (context);
  g_assert_cmpint (cug_device_get_ordinal (cug_context_get_device (context)), ==, 0);
}

int
main (int argc, char **argv)
{
  cug_test_init (&argc, &argv);

  g_test_add_func ("/context/default", test_default);
  g_test_add_func ("/context/default-follows-the-device", test_default_follows_the_device);
  g_test_add_func ("/context/primary", test_primary);
  g_test_add_func ("/context/primary-is-never-reset", test_primary_is_never_reset);
  g_test_add_func ("/context/private", test_private);
  g_test_add_func ("/context/partition", test_partition);
  g_test_add_func ("/context/push-and-pop", test_push_and_pop);
  g_test_add_func ("/context/thread-ends-without-pop", test_thread_ends_without_pop);
  g_test_add_func ("/context/synchronize", test_synchronize);
  g_test_add_func ("/context/closed", test_closed);
  g_test_add_func ("/context/wrapped/foreign", test_wrapped);
  g_test_add_data_func ("/context/wrapped/primary", GINT_TO_POINTER (TRUE), test_wrapped_own);
  g_test_add_data_func ("/context/wrapped/private", GINT_TO_POINTER (FALSE), test_wrapped_own);
  g_test_add_func ("/context/wrapped/bad-handle", test_wrapped_bad_handle);

  return g_test_run ();
}
