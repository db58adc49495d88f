/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Streams are mixed with no explicit wait. The slow one stands behind a gate. */

#include <tests/support/cug-test.h>

#define SIZE 4096

typedef struct
{
  CugContext *context;
  CugStream *slow;
  CugStream *fast;
  CugBuffer *data; /* pattern 1 */
  CugBuffer *copy; /* pattern 2 */
  CugTestGate *gate;
} Fixture;

static void
set_up (Fixture *self, gconstpointer unused)
{
  self->context = cug_test_get_default_context ();
  self->slow = cug_test_new_stream (self->context);
  self->fast = cug_test_new_stream (self->context);
  self->data = cug_test_new_buffer (self->context, SIZE, 1);
  self->copy = cug_test_new_buffer (self->context, SIZE, 2);
  CUG_OK (cug_context_synchronize (self->context, &error));
  self->gate = cug_test_gate_new (self->slow);
}

static void
tear_down (Fixture *self, gconstpointer unused)
{
  cug_test_gate_free (self->gate);
  g_clear_object (&self->slow);
  g_object_unref (self->fast);
  g_clear_object (&self->data);
  g_object_unref (self->copy);
  g_object_unref (self->context);
  /* The owner of a wrapped buffer is not told once the process exits. */
  cug_drain_releases ();
}

/* Gives unordered work the time to run too early. */
static void
let_fast_run (Fixture *self)
{
  cug_test_gate_open_soon (self->gate);
  CUG_OK (cug_stream_synchronize (self->fast, &error));
}

static void
test_read_after_write (Fixture *self, gconstpointer unused)
{
  CUG_OK (cug_buffer_fill (self->data, 3, self->slow, &error));
  CUG_OK (cug_buffer_copy_from (self->copy, self->data, self->fast, &error));
  let_fast_run (self);
  g_assert_true (cug_test_is_filled (self->copy, 3, NULL));
}

static void
test_write_after_read (Fixture *self, gconstpointer unused)
{
  CUG_OK (cug_buffer_copy_from (self->copy, self->data, self->slow, &error));
  CUG_OK (cug_buffer_fill (self->data, 3, self->fast, &error));
  let_fast_run (self);
  g_assert_true (cug_test_holds_pattern (self->copy, 1, NULL));
}

static void
test_write_after_write (Fixture *self, gconstpointer unused)
{
  g_autoptr (CugTensor) tensor =
      CUG_OK (cug_tensor_new_for_buffer (self->data, 0, CUG_DTYPE_UINT8, (gint64[]){ SIZE }, 1,
                                         NULL, 0, &error));
  g_autoptr (CugBuffer) alias = CUG_OK (cug_tensor_to_buffer (tensor, &error));

  CUG_OK (cug_buffer_fill (self->data, 3, self->slow, &error));
  CUG_OK (cug_buffer_fill (alias, 4, self->fast, &error));
  let_fast_run (self);
  g_assert_true (cug_test_is_filled (self->data, 4, self->slow));
}

static void
test_readers_overlap (Fixture *self, gconstpointer unused)
{
  CUG_OK (cug_buffer_copy_from (self->copy, self->data, self->slow, &error));
  g_assert_true (cug_test_holds_pattern (self->data, 1, self->fast));
  g_assert_false (cug_test_gate_is_open (self->gate));
}

static void
test_slow_reader_among_many (Fixture *self, gconstpointer unused)
{
  CUG_OK (cug_buffer_copy_from (self->copy, self->data, self->slow, &error));
  for (int i = 0; i < 12; i++)
    {
      g_autoptr (CugStream) passing = cug_test_new_stream (self->context);

      g_assert_true (cug_test_holds_pattern (self->data, 1, passing));
    }
  CUG_OK (cug_buffer_fill (self->data, 3, self->fast, &error));
  let_fast_run (self);
  g_assert_true (cug_test_holds_pattern (self->copy, 1, NULL));
}

static void
test_long_exchange (Fixture *self, gconstpointer unused)
{
  for (guint8 i = 0; i < 40; i++)
    {
      g_autoptr (CugBuffer) from = CUG_OK (cug_buffer_slice (self->data, 0, 1, &error));
      g_autoptr (CugBuffer) to = CUG_OK (cug_buffer_slice (self->copy, i, 1, &error));

      CUG_OK (cug_buffer_fill (from, i, self->slow, &error));
      CUG_OK (cug_buffer_copy_from (to, from, self->fast, &error));
    }
  let_fast_run (self);

  guint8 values[40];
  CUG_OK (cug_buffer_read_data (self->copy, values, sizeof values, 0, NULL, &error));
  for (guint8 i = 0; i < 40; i++)
    g_assert_cmpuint (values[i], ==, i);
}

static void
test_writer_is_gone (Fixture *self, gconstpointer unused)
{
  CUG_OK (cug_buffer_fill (self->data, 3, self->slow, &error));
  g_clear_object (&self->slow);
  cug_test_gate_open_soon (self->gate);
  g_assert_true (cug_test_is_filled (self->data, 3, self->fast));
}

static void
test_memory_is_not_reused_early (Fixture *self, gconstpointer unused)
{
  g_autoptr (CugMemoryPool) pool = CUG_OK (cug_memory_pool_get_default (self->context, &error));

  CUG_OK (cug_buffer_copy_from (self->copy, self->data, self->slow, &error));
  g_clear_object (&self->data);
  cug_test_gate_open_soon (self->gate);
  for (int i = 0; i < 4; i++)
    {
      g_autoptr (CugBuffer) next =
          CUG_OK (cug_memory_pool_allocate (pool, SIZE, self->fast, &error));

      CUG_OK (cug_buffer_fill (next, 0, self->fast, &error));
    }
  CUG_OK (cug_stream_synchronize (self->fast, &error));
  g_assert_true (cug_test_holds_pattern (self->copy, 1, NULL));
}

/* The pool hands the slow stream the memory that it has yet to finish with. */
static void
test_use_follows_allocation (Fixture *self, gconstpointer unused)
{
  g_autoptr (CugMemoryPool) pool = CUG_OK (cug_memory_pool_new (self->context, &error));

  cug_test_gate_open_soon (self->gate);
  CugBuffer *first = CUG_OK (cug_memory_pool_allocate (pool, SIZE, self->slow, &error));
  CUG_OK (cug_buffer_fill (first, 3, self->slow, &error));
  g_object_unref (first);

  g_autoptr (CugBuffer) second = CUG_OK (cug_memory_pool_allocate (pool, SIZE, self->slow, &error));
  CUG_OK (cug_buffer_fill (second, 4, self->fast, &error));
  CUG_OK (cug_stream_synchronize (self->fast, &error));
  g_assert_true (cug_test_is_filled (second, 4, self->slow));
}

static void
test_one_stream_needs_no_event (Fixture *self, gconstpointer unused)
{
  const FakeCuda *fake = cug_test_get_fake ();

  if (cug_test_skip_unless_fake ("counts calls"))
    return;

  guint64 n_records = fake->count_calls ("cuEventRecord");
  for (int i = 0; i < 10; i++)
    {
      g_autoptr (CugBuffer) scratch = CUG_OK (cug_buffer_new (self->context, SIZE, &error));

      CUG_OK (cug_buffer_copy_from (scratch, self->data, NULL, &error));
    }
  g_assert_cmpuint (fake->count_calls ("cuEventRecord"), ==, n_records);
}

/* Wraps @buffer's memory while other code, on the legacy stream, is yet to fill it with 3. */
static CugBuffer *
wrap_during_legacy_fill (Fixture *self, CugBuffer *buffer)
{
  CUcontext handle = cug_test_context_handle (self->context);
  guint64 address = CUG_OK (cug_buffer_get_address (buffer, &error));
  CUG_TEST_ENTER (handle);

  cug_test_gate_free (self->gate);
  self->gate = cug_test_gate_new_raw (handle, CU_STREAM_LEGACY);
  CUG_TEST_CU (MemsetD8Async, address, 3, SIZE, CU_STREAM_LEGACY);

  CugBuffer *wrapped = CUG_OK (
      cug_buffer_new_wrapped_with_owner (self->context, address, SIZE, G_OBJECT (buffer), &error));
  cug_test_gate_open_soon (self->gate);
  return wrapped;
}

/* The driver's wait for the default stream returns at once here, since nothing is on it. */
static void
test_legacy_write_outlasts_wait (Fixture *self, gconstpointer unused)
{
  g_autoptr (CugStream) own = CUG_OK (cug_stream_get_default (self->context, &error));
  g_autoptr (CugBuffer) wrapped = wrap_during_legacy_fill (self, self->data);

  CUG_OK (cug_stream_synchronize (own, &error));
  g_assert_true (cug_test_is_filled (wrapped, 3, self->fast));
}

/* The host reads such a tensor itself, after that same wait. */
static void
test_legacy_write_to_strided_pinned (Fixture *self, gconstpointer unused)
{
  cug_test_gate_open (self->gate);
  g_autoptr (CugBuffer) pinned = CUG_OK (cug_buffer_new_pinned (self->context, SIZE, &error));
  CUG_OK (cug_buffer_fill (pinned, 1, NULL, &error));
  CUG_OK (cug_context_synchronize (self->context, &error));

  g_autoptr (CugBuffer) wrapped = wrap_during_legacy_fill (self, pinned);
  g_autoptr (CugTensor) tensor =
      CUG_OK (cug_tensor_new_for_buffer (wrapped, 0, CUG_DTYPE_UINT8, (gint64[]){ 8 }, 1,
                                         (gint64[]){ 2 }, 1, &error));
  g_autoptr (GBytes) bytes = CUG_OK (cug_tensor_read (tensor, NULL, &error));
  g_assert_true (cug_test_bytes_are_all (bytes, 3));
}

int
main (int argc, char **argv)
{
  static const struct
  {
    const char *path;
    void (*func) (Fixture *, gconstpointer);
  } tests[] = {
    { "/ordering/read-after-write", test_read_after_write },
    { "/ordering/write-after-read", test_write_after_read },
    { "/ordering/write-after-write", test_write_after_write },
    { "/ordering/readers-overlap", test_readers_overlap },
    { "/ordering/slow-reader-among-many", test_slow_reader_among_many },
    { "/ordering/long-exchange", test_long_exchange },
    { "/ordering/writer-is-gone", test_writer_is_gone },
    { "/ordering/memory-is-not-reused-early", test_memory_is_not_reused_early },
    { "/ordering/use-follows-allocation", test_use_follows_allocation },
    { "/ordering/legacy-write-outlasts-wait", test_legacy_write_outlasts_wait },
    { "/ordering/legacy-write-to-strided-pinned", test_legacy_write_to_strided_pinned },
    { "/ordering/one-stream-needs-no-event", test_one_stream_needs_no_event },
  };

  cug_test_init (&argc, &argv);

  for (gsize i = 0; i < G_N_ELEMENTS (tests); i++)
    g_test_add (tests[i].path, Fixture, NULL, set_up, tests[i].func, tear_down);

  return g_test_run ();
}
