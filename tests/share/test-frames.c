/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* What a receiver gets from a sender. Both are in this process, with real sockets between them. */

#include "share-test.h"
#include <cugraphics/memory/foreign/cug-dlpack-private.h>

static CugTensor *
new_pattern_tensor (CugContext *context, CugDType dtype, const gint64 *shape, gsize n_dimensions)
{
  CugTensor *tensor = CUG_OK (cug_tensor_new (context, dtype, shape, n_dimensions, &error));
  g_autoptr (GBytes) pattern = cug_test_new_pattern (cug_tensor_get_n_bytes (tensor), dtype);

  CUG_OK (cug_tensor_write (tensor, pattern, NULL, &error));
  return tensor;
}

static void
expect_tensor (CugReceiver *receiver, CugTensor *expected)
{
  g_autoptr (CugTensor) actual = CUG_OK (cug_receiver_receive (receiver, PATIENCE, NULL, &error));
  g_autoptr (GBytes) actual_bytes = CUG_OK (cug_tensor_read (actual, NULL, &error));
  g_autoptr (GBytes) expected_bytes = CUG_OK (cug_tensor_read (expected, NULL, &error));
  gsize n_actual, n_expected;
  const gint64 *actual_shape = cug_tensor_get_shape (actual, &n_actual);
  const gint64 *expected_shape = cug_tensor_get_shape (expected, &n_expected);

  g_assert_cmpint (cug_tensor_get_dtype (actual), ==, cug_tensor_get_dtype (expected));
  g_assert_cmpmem (actual_shape, n_actual * sizeof (gint64), expected_shape,
                   n_expected * sizeof (gint64));
  g_assert_true (g_bytes_equal (actual_bytes, expected_bytes));
  g_assert_true (cug_tensor_is_contiguous (actual) && cug_tensor_is_read_only (actual));
  g_assert_false (cug_tensor_is_pinned (actual));
}

/* Takes @tensor. */
static void
send_as_it_is (Pair *pair, CugTensor *tensor)
{
  CUG_OK (cug_presenter_present (CUG_PRESENTER (pair->sender), tensor, NULL, NULL, &error));
  expect_tensor (pair->receiver, tensor);
  g_object_unref (tensor);
}

static void
test_types_and_shapes (Pair *pair)
{
  static const gint64 shape[CUG_MAX_DIMENSIONS] = { 3, 1, 5, 2, 1, 2, 3, 2 };

  g_assert_cmpint (cug_receiver_get_route (pair->receiver), ==, share_get_expected_route ());
  for (CugDType dtype = CUG_DTYPE_BOOL; dtype <= CUG_DTYPE_COMPLEX128; dtype++)
    send_as_it_is (pair, new_pattern_tensor (pair->context, dtype, shape,
                                             dtype % (CUG_MAX_DIMENSIONS + 1)));

  send_as_it_is (pair, CUG_OK (cug_tensor_new (pair->context, CUG_DTYPE_FLOAT32, CUG_DIMS (0, 4),
                                               &error)));
  send_as_it_is (pair,
                 new_pattern_tensor (pair->context, CUG_DTYPE_UINT8, CUG_DIMS ((8 << 20) + 1)));

  g_autoptr (CugTensor) whole =
      new_pattern_tensor (pair->context, CUG_DTYPE_INT16, CUG_DIMS (5, 7));
  send_as_it_is (pair, CUG_OK (cug_tensor_permute (whole, (int[]){ 1, 0 }, 2, &error)));
  send_as_it_is (pair, CUG_OK (cug_tensor_slice (whole, 1, 6, 0, -2, &error)));
  g_assert_cmpuint (cug_receiver_get_n_missed (pair->receiver), ==, 0);
}

static void
test_conversions (Pair *pair)
{
  g_autoptr (CugTensor) picture =
      new_pattern_tensor (pair->context, CUG_DTYPE_UINT8, CUG_DIMS (6, 8, 3));
  g_autoptr (CugConversion) conversion =
      g_object_new (CUG_TYPE_CONVERSION, "dtype", CUG_DTYPE_FLOAT16, "layout", CUG_LAYOUT_NCHW,
                    "width", 5, "height", 7, NULL);
  g_autoptr (CugTensor) converted = CUG_OK (cug_tensor_convert (picture, conversion, NULL, &error));

  CUG_OK (cug_sender_present (pair->sender, picture, conversion, NULL, &error));
  expect_tensor (pair->receiver, converted);

  g_autoptr (CugFrame) frame = CUG_OK (
      cug_frame_new (pair->context, CUG_FRAME_FORMAT_NV12, CUG_COLOR_SPACE_BT709, 8, 6, &error));
  CUG_OK (cug_tensor_convert_into_frame (picture, frame, NULL, NULL, &error));
  g_autoptr (CugTensor) rgb = CUG_OK (cug_frame_convert (frame, NULL, NULL, &error));
  CUG_OK (cug_sender_present_frame (pair->sender, frame, NULL, NULL, &error));
  expect_tensor (pair->receiver, rgb);
}

static void
test_mistakes (Pair *pair)
{
  g_autoptr (CugContext) other = cug_test_new_context ();
  g_autoptr (CugTensor) stranger = new_pattern_tensor (other, CUG_DTYPE_UINT8, CUG_DIMS (4));
  g_autoptr (CugTensor) own = new_pattern_tensor (pair->context, CUG_DTYPE_UINT8, CUG_DIMS (4));
  g_autoptr (CugStream) stream = cug_test_new_stream (pair->context);

  CUG_FAILS (cug_sender_present (pair->sender, stranger, NULL, NULL, &error), WRONG_CONTEXT);
  CUG_FAILS_WITH (cug_sender_lend_tensor (pair->sender, CUG_DTYPE_UINT8, CUG_DIMS (65, 1 << 30),
                                          NULL, &error),
                  INVALID_ARGUMENT, "64 GiB");
  CUG_FAILS_WITH (cug_sender_present_lent (pair->sender, &error), NOT_MAPPED, "lend_tensor");
  CUG_FAILS (cug_receiver_receive (pair->receiver, -2, NULL, &error), INVALID_ARGUMENT);

  g_autoptr (CugGraph) graph = CUG_OK (cug_graph_begin (stream, &error));
  CUG_FAILS (cug_sender_present (pair->sender, own, NULL, stream, &error), NOT_SUPPORTED);
  CUG_OK (cug_graph_end (graph, &error));

  g_assert_cmpuint (cug_sender_get_n_presented (pair->sender), ==, 0);
  share_present_numbered (pair->sender, NULL);
  g_autoptr (CugTensor) received = share_receive_numbered (pair->receiver, 1);
  g_autoptr (CugBuffer) bytes = CUG_OK (cug_tensor_to_buffer (received, &error));
  CUG_FAILS_WITH (cug_buffer_fill (bytes, 0, NULL, &error), INVALID_ARGUMENT, "read-only");
}

static void
test_lending (Pair *pair)
{
  g_autoptr (CugTensor) abandoned =
      CUG_OK (cug_sender_lend_tensor (pair->sender, CUG_DTYPE_UINT8, CUG_DIMS (64), NULL, &error));
  g_autoptr (CugStream) stream = cug_test_new_stream (pair->context);
  g_autoptr (CugTensor) lent =
      CUG_OK (cug_sender_lend_tensor (pair->sender, CUG_DTYPE_UINT8, CUG_DIMS (64), NULL, &error));

  CUG_FAILS (cug_tensor_get_address (abandoned, &error), NOT_MAPPED);

  /* Another library writes it, on another stream than it was lent to. */
  CugDLVersioned *export =
      CUG_OK (cug_tensor_to_dlpack (lent, CUG_DLPACK_KIND_VERSIONED, stream, &error));
  g_autoptr (CugTestGate) gate = cug_test_gate_new (stream);
  {
    CUG_TEST_ENTER (cug_test_context_handle (pair->context));
    CUG_TEST_CU (MemsetD8Async, (guintptr) export->tensor.data, 7, 64,
                 cug_test_stream_handle (stream));
  }
  CUG_FAILS (cug_sender_present_lent (pair->sender, &error), BUSY);
  export->deleter (export);
  CUG_OK (cug_sender_present_lent (pair->sender, &error));
  CUG_FAILS (cug_tensor_get_address (lent, &error), NOT_MAPPED);
  IO_FAILS (cug_receiver_receive (pair->receiver, 30000, NULL, &error), TIMED_OUT, "no new frame");
  cug_test_gate_open (gate);

  g_autoptr (CugTensor) received =
      CUG_OK (cug_receiver_receive (pair->receiver, PATIENCE, NULL, &error));
  g_autoptr (GBytes) bytes = CUG_OK (cug_tensor_read (received, NULL, &error));
  g_assert_true (cug_test_bytes_are_all (bytes, 7));
}

static void
test_lending_to_unknown_streams (Pair *pair)
{
  g_autoptr (CugTensor) lent =
      CUG_OK (cug_sender_lend_tensor (pair->sender, CUG_DTYPE_UINT8, CUG_DIMS (64), NULL, &error));
  g_autoptr (CugStream) unknown = cug_test_new_stream (pair->context);
  const guint64 address = CUG_OK (cug_tensor_share_address (lent, &error));
  g_autoptr (CugTestGate) gate = cug_test_gate_new (unknown);

  {
    CUG_TEST_ENTER (cug_test_context_handle (pair->context));
    CUG_TEST_CU (MemsetD8Async, address, 9, 64, cug_test_stream_handle (unknown));
  }
  cug_test_gate_open_soon (gate);
  CUG_OK (cug_sender_present_lent (pair->sender, &error));

  g_autoptr (CugTensor) received =
      CUG_OK (cug_receiver_receive (pair->receiver, PATIENCE, NULL, &error));
  g_autoptr (GBytes) bytes = CUG_OK (cug_tensor_read (received, NULL, &error));
  g_assert_true (cug_test_bytes_are_all (bytes, 9));
}

static void
test_lending_across_a_capture (Pair *pair)
{
  g_autoptr (CugStream) stream = cug_test_new_stream (pair->context);
  g_autoptr (CugTensor) lent = CUG_OK (
      cug_sender_lend_tensor (pair->sender, CUG_DTYPE_UINT8, CUG_DIMS (64), stream, &error));
  g_autoptr (CugBuffer) slot = CUG_OK (cug_tensor_to_buffer (lent, &error));

  CUG_OK (cug_buffer_fill (slot, 3, stream, &error));
  g_autoptr (CugGraph) graph = CUG_OK (cug_graph_begin (stream, &error));
  CUG_FAILS_WITH (cug_sender_present_lent (pair->sender, &error), NOT_SUPPORTED, "captured");
  CUG_OK (cug_graph_end (graph, &error));
  CUG_OK (cug_sender_present_lent (pair->sender, &error));

  g_autoptr (CugTensor) received =
      CUG_OK (cug_receiver_receive (pair->receiver, PATIENCE, NULL, &error));
  g_autoptr (GBytes) bytes = CUG_OK (cug_tensor_read (received, NULL, &error));
  g_assert_true (cug_test_bytes_are_all (bytes, 3));
}

static void
test_numbers (Pair *pair)
{
  const gint64 start = g_get_monotonic_time ();
  guint64 n_received = 0;

  for (int i = 0; i < 20; i++)
    share_present_numbered (pair->sender, NULL);

  const gint64 end = g_get_monotonic_time ();
  for (; cug_receiver_get_frame_number (pair->receiver) < 20; n_received++)
    g_object_unref (share_receive_numbered (pair->receiver, 0));
  g_assert_cmpuint (cug_receiver_get_n_missed (pair->receiver), ==, 20 - n_received);
  g_assert_cmpint (cug_receiver_get_timestamp (pair->receiver), >=, start);
  g_assert_cmpint (cug_receiver_get_timestamp (pair->receiver), <=, end);
  IO_FAILS (cug_receiver_receive (pair->receiver, 0, NULL, &error), TIMED_OUT, "no new frame");

  /* One that comes later gets the last frame, and has missed nothing. */
  g_autoptr (CugReceiver) late = share_connect (pair->context, pair->sender);
  g_object_unref (share_receive_numbered (late, 20));
  g_assert_cmpuint (cug_receiver_get_n_missed (late), ==, 0);
}

static void
test_idle_receiver (Pair *pair)
{
  g_autoptr (CugReceiver) busy = share_connect (pair->context, pair->sender);

  for (guint64 number = 1; number <= 40; number++)
    {
      share_present_numbered (pair->sender, NULL);
      g_object_unref (share_receive_numbered (busy, number));
    }
  g_object_unref (share_receive_numbered (pair->receiver, 40));
  g_assert_cmpuint (cug_receiver_get_n_missed (busy), ==, 0);
}

static void
test_greedy_receiver (Pair *pair)
{
  g_autoptr (GPtrArray) kept = g_ptr_array_new_with_free_func (g_object_unref);
  g_autoptr (CugReceiver) modest = share_connect (pair->context, pair->sender);

  for (guint64 number = 1; number <= 30; number++)
    {
      share_present_numbered (pair->sender, NULL);
      g_ptr_array_add (kept, share_receive_numbered (pair->receiver, number));
      g_object_unref (share_receive_numbered (modest, number));
    }

  /* The frames outlive their receiver, while the sender goes on. */
  cug_resource_close (CUG_RESOURCE (pair->receiver));
  WAIT_UNTIL (cug_sender_get_n_receivers (pair->sender) == 1);
  for (guint64 number = 31; number <= 50; number++)
    {
      share_present_numbered (pair->sender, NULL);
      g_object_unref (share_receive_numbered (modest, number));
    }
  for (guint i = 0; i < kept->len; i++)
    share_check_numbered (kept->pdata[i], i + 1);
}

static void
test_no_copy (Pair *pair)
{
  if (share_get_expected_route () != CUG_SHARE_ROUTE_DEVICE)
    {
      g_test_skip ("The host's route copies");
      return;
    }

  g_autoptr (CugTensor) lent =
      CUG_OK (cug_sender_lend_tensor (pair->sender, CUG_DTYPE_UINT8, CUG_DIMS (64), NULL, &error));
  const guint64 address = CUG_OK (cug_tensor_get_address (lent, &error));
  CUG_OK (cug_sender_present_lent (pair->sender, &error));
  g_autoptr (CugTensor) received =
      CUG_OK (cug_receiver_receive (pair->receiver, PATIENCE, NULL, &error));

  /* No program may do this, but it shows that the two have the same memory. */
  g_autoptr (CugBuffer) slot =
      CUG_OK (cug_buffer_new_wrapped (pair->context, address, 64, NULL, NULL, &error));
  CUG_OK (cug_buffer_fill (slot, 5, NULL, &error));
  g_autoptr (GBytes) bytes = CUG_OK (cug_tensor_read (received, NULL, &error));
  g_assert_true (cug_test_bytes_are_all (bytes, 5));
}

static void
test_release_follows_work (Pair *pair)
{
  g_autoptr (CugStream) reader = cug_test_new_stream (pair->context);

  /* The real driver may wait for the whole context when it maps or unmaps a slot. */
  if (cug_test_skip_unless_fake ("slots are made behind a gate"))
    return;

  share_present_numbered (pair->sender, NULL);
  g_autoptr (CugTensor) first = share_receive_numbered (pair->receiver, 1);
  g_autoptr (CugTensor) copy =
      CUG_OK (cug_tensor_new (pair->context, CUG_DTYPE_UINT32,
                              CUG_DIMS ((gint64) cug_tensor_get_n_elements (first)), &error));
  g_autoptr (CugTestGate) gate = cug_test_gate_new (reader);
  CUG_OK (cug_tensor_copy_from (copy, first, reader, &error));
  g_clear_object (&first);

  for (guint64 number = 2; number <= 12; number++)
    {
      share_present_numbered (pair->sender, NULL);
      g_object_unref (share_receive_numbered (pair->receiver, number));
    }
  cug_test_gate_open (gate);
  share_check_numbered (copy, 1);
}

static void
test_last_frame (Pair *pair)
{
  g_autoptr (CugStream) stream = cug_test_new_stream (pair->context);

  /* These make the slot that the last frame will take. */
  for (guint64 number = 1; number <= 3; number++)
    {
      share_present_numbered (pair->sender, stream);
      g_object_unref (share_receive_numbered (pair->receiver, number));
    }

  g_autoptr (CugTestGate) gate = cug_test_gate_new (stream);
  share_present_numbered (pair->sender, stream);
  cug_resource_close (CUG_RESOURCE (pair->sender));
  share_check_names ("");
  g_object_unref (CUG_OK (cug_sender_new (pair->context, "pair", &error)));
  cug_test_gate_open (gate);

  WAIT_UNTIL (!cug_receiver_is_connected (pair->receiver));
  g_object_unref (share_receive_numbered (pair->receiver, 4));
  IO_FAILS (cug_receiver_receive (pair->receiver, 0, NULL, &error), TIMED_OUT, "No sender");
}

static void
test_closing_while_releases_wait (Pair *pair)
{
  if (cug_test_skip_unless_fake ("memory is freed behind a gate"))
    return;

  g_autoptr (CugStream) other = cug_test_new_stream (pair->context);
  g_autoptr (CugBuffer) pinned = CUG_OK (cug_buffer_new_pinned (pair->context, 64, &error));
  g_autoptr (CugTestGate) gate = cug_test_gate_new (other);

  /* Its release waits for the whole context, and holds up all later ones. */
  g_clear_object (&pinned);
  g_clear_object (&pair->sender);
  pair->sender = CUG_OK (cug_sender_new (pair->context, "pair", &error));
  WAIT_UNTIL (cug_sender_get_n_receivers (pair->sender) == 1);
  g_assert_false (cug_test_gate_is_open (gate));
}

/* No frame has finished when the next is presented, as with a producer that is ahead of the GPU. */
static void
test_late_receiver_gets_no_old_frame (CugContext *context)
{
  if (cug_test_skip_unless_fake ("slots are made behind a gate"))
    return;

  g_autoptr (CugSender) sender = CUG_OK (cug_sender_new (context, "ahead", &error));
  g_autoptr (CugStream) stream = cug_test_new_stream (context);
  g_autoptr (CugEvent) ninth = CUG_OK (cug_event_new (context, &error));
  g_autoptr (CugTestGate) first_gate = cug_test_gate_new (stream);

  for (int i = 0; i < 9; i++)
    share_present_numbered (sender, stream);
  CUG_OK (cug_event_record (ninth, stream, &error));
  g_autoptr (CugTestGate) last_gate = cug_test_gate_new (stream);
  share_present_numbered (sender, stream);
  cug_test_gate_open (first_gate);
  CUG_OK (cug_event_synchronize (ninth, &error));

  g_autoptr (CugReceiver) receiver = share_connect (context, sender);
  IO_FAILS (cug_receiver_receive (receiver, 30000, NULL, &error), TIMED_OUT, "no new frame");
  cug_test_gate_open (last_gate);
  g_object_unref (share_receive_numbered (receiver, 0));
  g_assert_cmpuint (cug_receiver_get_frame_number (receiver), ==, 10);
}

static void
count_notification (GObject *object, GParamSpec *property, int *count)
{
  ++*count;
}

static void
test_reconnecting (CugContext *context)
{
  g_autoptr (CugReceiver) receiver = CUG_OK (cug_receiver_new (context, "later", &error));
  g_autoptr (CugTensor) kept = NULL;
  int n_connected = 0, n_frames = 0;

  g_signal_connect (receiver, "notify::connected", G_CALLBACK (count_notification), &n_connected);
  g_signal_connect (receiver, "notify::frame-number", G_CALLBACK (count_notification), &n_frames);
  IO_FAILS (cug_receiver_receive (receiver, 1000, NULL, &error), TIMED_OUT, "“later”");
  for (int round = 0; round < 3; round++)
    {
      g_autoptr (CugSender) sender = CUG_OK (cug_sender_new (context, "later", &error));
      int n_changes = 0;

      g_signal_connect (sender, "notify::n-receivers", G_CALLBACK (count_notification), &n_changes);
      share_present_numbered (sender, NULL);
      while (n_changes == 0 || n_connected == 2 * round)
        g_main_context_iteration (NULL, TRUE);
      if (kept != NULL)
        share_check_numbered (kept, 1);
      g_clear_object (&kept);
      kept = share_receive_numbered (receiver, 1);

      g_clear_object (&sender);
      while (n_connected < 2 * round + 2)
        g_main_context_iteration (NULL, TRUE);
      g_assert_cmpint (cug_receiver_get_route (receiver), ==, CUG_SHARE_ROUTE_NONE);
    }
  g_assert_cmpint (n_frames, ==, 3);
}

static void
test_other_gpu (Pair *pair)
{
  if (cug_test_skip_unless_devices (2))
    return;

  g_autoptr (CugContext) other = cug_test_new_context_on (1);
  g_autoptr (CugReceiver) far = share_connect (other, pair->sender);

  g_assert_cmpint (cug_receiver_get_route (far), ==, CUG_SHARE_ROUTE_HOST);
  for (guint64 number = 1; number <= 10; number++)
    {
      share_present_numbered (pair->sender, NULL);
      g_object_unref (share_receive_numbered (pair->receiver, number));
      g_autoptr (CugTensor) tensor = share_receive_numbered (far, number);
      g_assert_true (cug_resource_get_context (CUG_RESOURCE (tensor)) == other);
    }
}

static gboolean
stop_waiting (gpointer unused)
{
  return FALSE;
}

static gpointer
cancel_soon (gpointer cancellable)
{
  g_usleep (5000);
  g_cancellable_cancel (cancellable);
  return NULL;
}

static gpointer
close_soon (gpointer resource)
{
  g_usleep (5000);
  cug_resource_close (resource);
  return NULL;
}

static void
test_ending_a_wait (Pair *pair)
{
  g_autoptr (GCancellable) cancellable = g_cancellable_new ();

  cug_set_wait_hook (stop_waiting, NULL, NULL);
  IO_FAILS (cug_receiver_receive (pair->receiver, -1, NULL, &error), CANCELLED, "");
  cug_set_wait_hook (NULL, NULL, NULL);

  GThread *thread = g_thread_new ("canceller", cancel_soon, cancellable);
  IO_FAILS (cug_receiver_receive (pair->receiver, -1, cancellable, &error), CANCELLED, "");
  g_thread_join (thread);

  thread = g_thread_new ("closer", close_soon, pair->receiver);
  CUG_FAILS (cug_receiver_receive (pair->receiver, -1, NULL, &error), CLOSED);
  g_thread_join (thread);
}

static CugTensor *
finish (CugReceiver *receiver, GAsyncResult **slot, GError **error)
{
  CugTensor *tensor =
      cug_receiver_receive_finish (receiver, cug_test_wait_for_result (slot), error);

  g_clear_object (slot);
  return tensor;
}

static void
test_async (Pair *pair)
{
  g_autoptr (GCancellable) cancellable = g_cancellable_new ();
  GAsyncResult *result = NULL;

  cug_receiver_receive_async (pair->receiver, cancellable, cug_test_store_result, &result);
  cug_test_iterate_for (5);
  g_assert_null (result);
  g_cancellable_cancel (cancellable);
  IO_FAILS (finish (pair->receiver, &result, &error), CANCELLED, "");

  for (guint64 number = 1; number <= 3; number++)
    {
      cug_receiver_receive_async (pair->receiver, NULL, cug_test_store_result, &result);
      share_present_numbered (pair->sender, NULL);
      g_autoptr (CugTensor) tensor = CUG_OK (finish (pair->receiver, &result, &error));
      share_check_numbered (tensor, number);
    }

  /* Only the finish takes the frame. */
  cug_receiver_receive_async (pair->receiver, NULL, cug_test_store_result, &result);
  share_present_numbered (pair->sender, NULL);
  cug_test_wait_for_result (&result);
  g_autoptr (CugTensor) taken = CUG_OK (cug_receiver_receive (pair->receiver, 0, NULL, &error));
  share_check_numbered (taken, 4);
  CUG_FAILS (finish (pair->receiver, &result, &error), BUSY);

  cug_receiver_receive_async (pair->receiver, NULL, cug_test_store_result, &result);
  cug_resource_close (CUG_RESOURCE (pair->receiver));
  CUG_FAILS (finish (pair->receiver, &result, &error), CLOSED);
}

static gpointer
present_uniform_frames (gpointer sender)
{
  CugContext *context = cug_resource_get_context (sender);
  g_autoptr (CugStream) stream = cug_test_new_stream (context);
  g_autoptr (CugTensor) tensor =
      CUG_OK (cug_tensor_new (context, CUG_DTYPE_UINT8, CUG_DIMS (4096), &error));
  g_autoptr (CugBuffer) bytes = CUG_OK (cug_tensor_to_buffer (tensor, &error));

  for (int i = 0; i < 50; i++)
    {
      CUG_OK (cug_buffer_fill (bytes, g_random_int (), stream, &error));
      CUG_OK (cug_sender_present (sender, tensor, NULL, stream, &error));
    }
  return NULL;
}

static void
test_threads (Pair *pair)
{
  GThread *threads[3];

  for (gsize i = 0; i < G_N_ELEMENTS (threads); i++)
    threads[i] = g_thread_new ("producer", present_uniform_frames, pair->sender);
  while (cug_receiver_get_frame_number (pair->receiver) < 50 * G_N_ELEMENTS (threads))
    {
      g_autoptr (CugTensor) tensor =
          CUG_OK (cug_receiver_receive (pair->receiver, PATIENCE, NULL, &error));
      g_autoptr (GBytes) first = CUG_OK (cug_tensor_read (tensor, NULL, &error));
      g_autoptr (GBytes) again = CUG_OK (cug_tensor_read (tensor, NULL, &error));

      g_assert_true (
          cug_test_bytes_are_all (first, *(const guint8 *) g_bytes_get_data (again, NULL)));
    }
  for (gsize i = 0; i < G_N_ELEMENTS (threads); i++)
    g_thread_join (threads[i]);
}

static void
test_full_device (Pair *pair)
{
  if (cug_test_skip_unless_fake ("it limits the device's memory"))
    return;

  share_present_numbered (pair->sender, NULL);
  cug_test_get_fake ()->set_memory_limit (32 << 20);
  CUG_FAILS (cug_sender_lend_tensor (pair->sender, CUG_DTYPE_UINT8, CUG_DIMS (64 << 20), NULL,
                                     &error),
             OUT_OF_MEMORY);
  cug_test_get_fake ()->set_memory_limit (0);
  g_object_unref (share_receive_numbered (pair->receiver, 1));
}

/* The lent tensors differ in size, but not enough to need new slots. */
static void
test_slots_are_reused (Pair *pair)
{
  if (share_get_expected_route () != CUG_SHARE_ROUTE_DEVICE || !cug_test_is_fake ())
    {
      g_test_skip ("It counts the fake driver's mappings of device memory");
      return;
    }

  const guint64 n_before = cug_test_get_fake ()->count_calls ("cuMemMap");
  for (int i = 0; i < 30; i++)
    {
      share_present_numbered (pair->sender, NULL);
      g_object_unref (share_receive_numbered (pair->receiver, i + 1));
      cug_drain_releases ();
    }

  /* The sender has at most 8 + 4 + 1 slots, and each end maps each once. */
  g_assert_cmpuint (cug_test_get_fake ()->count_calls ("cuMemMap") - n_before, <=, 26);
}

static void
present_mebibytes (CugSender *sender, gint64 n)
{
  g_object_unref (
      CUG_OK (cug_sender_lend_tensor (sender, CUG_DTYPE_UINT8, CUG_DIMS (n << 20), NULL, &error)));
  CUG_OK (cug_sender_present_lent (sender, &error));
}

static void
test_changing_sizes (CugContext *context)
{
  if (share_get_expected_route () != CUG_SHARE_ROUTE_DEVICE || !cug_test_is_fake ())
    {
      g_test_skip ("It counts the fake driver's mappings of device memory");
      return;
    }

  const FakeCuda *fake = cug_test_get_fake ();
  const guint64 n_maps = fake->count_calls ("cuMemMap");
  const int n_buffers = cug_test_count_natives (FAKE_CUDA_MEMORY);
  g_autoptr (CugSender) sender = CUG_OK (cug_sender_new (context, "sizes", &error));

  /* With no receiver, a sender needs at most three slots of each size. */
  for (int i = 0; i < 32; i++)
    present_mebibytes (sender, i % 4 == 0 ? 10 : 1);
  g_assert_cmpuint (fake->count_calls ("cuMemMap") - n_maps, <=, 6);

  /* Slots that the frames outgrow are not kept. */
  for (int size = 12; size < 40; size += 2)
    present_mebibytes (sender, size);
  g_assert_cmpint (cug_test_count_natives (FAKE_CUDA_MEMORY) - n_buffers, <=, 6);

  /* On a full device, those of other sizes make way. */
  for (int i = 0; i < 3; i++)
    present_mebibytes (sender, 1);
  cug_drain_releases ();
  fake->set_memory_limit (fake->count_bytes ());
  present_mebibytes (sender, 8);
  fake->set_memory_limit (0);
}

static void
test_lost_context (void)
{
  if (cug_test_skip_unless_fake ("a kernel faults") || !cug_test_in_subprocess ())
    return;

  g_autoptr (CugContext) context = cug_test_get_default_context ();
  g_autoptr (CugSender) sender = CUG_OK (cug_sender_new (context, "lost", &error));
  g_autoptr (CugReceiver) receiver = share_connect (context, sender);
  GAsyncResult *result = NULL;

  share_present_numbered (sender, NULL);
  g_autoptr (CugTensor) held = share_receive_numbered (receiver, 1);
  cug_receiver_receive_async (receiver, NULL, cug_test_store_result, &result);
  cug_test_fault (cug_test_context_handle (context));
  CUG_FAILS (cug_context_synchronize (context, &error), CONTEXT_LOST);

  CUG_FAILS (finish (receiver, &result, &error), CONTEXT_LOST);
  CUG_FAILS (cug_receiver_receive (receiver, -1, NULL, &error), CONTEXT_LOST);
  CUG_FAILS (cug_sender_present (sender, held, NULL, NULL, &error), CONTEXT_LOST);
  g_clear_object (&sender);
  cug_drain_releases ();
  share_check_names ("");
}

int
main (int argc, char **argv)
{
  cug_test_init (&argc, &argv);
  cug_test_use_private_runtime_dir ();
  share_add_pair_test ("/frames/types-and-shapes", test_types_and_shapes);
  share_add_pair_test ("/frames/conversions", test_conversions);
  share_add_pair_test ("/frames/lending", test_lending);
  share_add_pair_test ("/frames/lending-to-unknown-streams", test_lending_to_unknown_streams);
  share_add_pair_test ("/frames/lending-across-a-capture", test_lending_across_a_capture);
  share_add_pair_test ("/frames/numbers", test_numbers);
  share_add_pair_test ("/frames/idle-receiver", test_idle_receiver);
  share_add_pair_test ("/frames/greedy-receiver", test_greedy_receiver);
  share_add_pair_test ("/frames/no-copy", test_no_copy);
  share_add_pair_test ("/frames/release-follows-work", test_release_follows_work);
  share_add_pair_test ("/frames/last-frame", test_last_frame);
  share_add_pair_test ("/frames/closing-while-releases-wait", test_closing_while_releases_wait);
  share_add_test ("/frames/late-receiver-gets-no-old-frame", test_late_receiver_gets_no_old_frame);
  share_add_test ("/frames/reconnecting", test_reconnecting);
  share_add_pair_test ("/frames/other-gpu", test_other_gpu);
  share_add_pair_test ("/frames/ending-a-wait", test_ending_a_wait);
  share_add_pair_test ("/frames/async", test_async);
  share_add_pair_test ("/frames/threads", test_threads);
  share_add_pair_test ("/frames/mistakes", test_mistakes);
  share_add_pair_test ("/frames/full-device", test_full_device);
  share_add_pair_test ("/frames/slots-are-reused", test_slots_are_reused);
  share_add_test ("/frames/changing-sizes", test_changing_sizes);
  g_test_add_func ("/frames/lost-context", test_lost_context);
  return g_test_run ();
}
