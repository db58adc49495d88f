/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include <string.h>
#include <tests/support/cug-test.h>

typedef struct
{
  const char *name;
  CugArrayKind kind;
  guint width, height, depth;
  guint n_levels;
} Shape;

static const Shape shapes[] = {
  { "1d", CUG_ARRAY_KIND_IMAGE_1D, 1773, 1, 1, 11 },
  { "2d", CUG_ARRAY_KIND_IMAGE_2D, 37, 5, 1, 6 },
  { "2d-one-texel", CUG_ARRAY_KIND_IMAGE_2D, 1, 1, 1, 1 },
  { "3d", CUG_ARRAY_KIND_IMAGE_3D, 3, 5, 9, 4 },
  { "layered-1d", CUG_ARRAY_KIND_LAYERED_1D, 7, 1, 9, 3 },
  { "layered-2d", CUG_ARRAY_KIND_LAYERED_2D, 3, 5, 9, 3 },
  { "cube", CUG_ARRAY_KIND_CUBE, 5, 5, 6, 3 },
  { "layered-cube", CUG_ARRAY_KIND_LAYERED_CUBE, 3, 3, 12, 2 },
};

static const CugDType dtypes[] = {
  CUG_DTYPE_INT8,  CUG_DTYPE_UINT8,  CUG_DTYPE_INT16,   CUG_DTYPE_UINT16,
  CUG_DTYPE_INT32, CUG_DTYPE_UINT32, CUG_DTYPE_FLOAT16, CUG_DTYPE_FLOAT32,
};

static CugContext *context;

static CugArray *
new_array (const Shape *shape, CugDType dtype, guint n_channels)
{
  return CUG_OK (cug_array_new (context, shape->kind, dtype, n_channels, shape->width,
                                shape->height, shape->depth, &error));
}

static void
write_pattern (CugArray *array, guint32 seed, CugStream *stream)
{
  g_autoptr (GBytes) pattern = cug_test_new_pattern (cug_array_get_n_bytes (array), seed);

  CUG_OK (cug_array_write (array, pattern, stream, &error));
}

static void
assert_pattern (CugArray *array, guint32 seed, CugStream *stream)
{
  g_autoptr (GBytes) pattern = cug_test_new_pattern (cug_array_get_n_bytes (array), seed);
  g_autoptr (GBytes) texels = CUG_OK (cug_array_read (array, stream, &error));

  cug_assert_bytes_equal (texels, pattern);
}

static void
test_formats (gconstpointer data)
{
  const Shape *shape = data;

  for (guint i = 0; i < G_N_ELEMENTS (dtypes); i++)
    for (guint n_channels = 1; n_channels <= 4; n_channels *= 2)
      {
        g_autoptr (CugArray) array = new_array (shape, dtypes[i], n_channels);

        g_assert_cmpint (cug_array_get_kind (array), ==, shape->kind);
        g_assert_cmpint (cug_array_get_dtype (array), ==, dtypes[i]);
        g_assert_cmpuint (cug_array_get_n_channels (array), ==, n_channels);
        g_assert_cmpuint (cug_array_get_n_bytes (array), ==,
                          cug_dtype_get_size (dtypes[i]) * n_channels * shape->width *
                              shape->height * shape->depth);
        write_pattern (array, i + n_channels, NULL);
        assert_pattern (array, i + n_channels, NULL);
      }
}

static void
test_copies (gconstpointer data)
{
  g_autoptr (CugArray) first = new_array (data, CUG_DTYPE_UINT16, 2);
  g_autoptr (CugArray) second = new_array (data, CUG_DTYPE_UINT16, 2);
  gsize size = cug_array_get_n_bytes (first);
  g_autoptr (CugBuffer) device = CUG_OK (cug_buffer_new (context, size, &error));
  g_autoptr (CugBuffer) pinned = CUG_OK (cug_buffer_new_pinned (context, size, &error));

  write_pattern (first, 1, NULL);
  CUG_OK (cug_array_copy_from (second, first, NULL, &error));
  CUG_OK (cug_array_copy_from (second, second, NULL, &error));
  assert_pattern (second, 1, NULL);

  for (guint i = 0; i < 2; i++)
    {
      CugBuffer *buffer = i == 0 ? device : pinned;

      write_pattern (first, 2 + i, NULL);
      CUG_OK (cug_array_copy_to_buffer (first, buffer, NULL, &error));
      CUG_OK (cug_array_copy_from_buffer (second, buffer, NULL, &error));
      g_assert_true (cug_test_holds_pattern (buffer, 2 + i, NULL));
      assert_pattern (second, 2 + i, NULL);
    }
}

/* @data is the bytes from one slice to the next, which need not be a number of rows. */
static void
test_padded_tensor (gconstpointer data)
{
  const Shape shape = { "", CUG_ARRAY_KIND_IMAGE_3D, 3, 5, 2 };
  const gint64 strides[] = { GPOINTER_TO_INT (data), 16, 4, 1 };
  g_autoptr (CugArray) array = new_array (&shape, CUG_DTYPE_UINT8, 4);
  g_autoptr (CugBuffer) buffer = CUG_OK (cug_buffer_new (context, 256, &error));
  g_autoptr (CugTensor) tensor =
      CUG_OK (cug_tensor_new_for_buffer (buffer, 4, CUG_DTYPE_UINT8, (gint64[]){ 2, 5, 3, 4 }, 4,
                                         strides, 4, &error));
  g_autoptr (GBytes) pattern = cug_test_new_pattern (120, 1);
  const guint8 *texels = g_bytes_get_data (pattern, NULL);
  guint8 expected[256];
  guint8 actual[256];

  memset (expected, 0xee, sizeof expected);
  for (gsize row = 0; row < 10; row++)
    memcpy (expected + 4 + row / 5 * strides[0] + row % 5 * strides[1], texels + row * 12, 12);

  write_pattern (array, 1, NULL);
  CUG_OK (cug_buffer_fill (buffer, 0xee, NULL, &error));
  CUG_OK (cug_array_copy_to_tensor (array, tensor, NULL, &error));
  CUG_OK (cug_buffer_read_data (buffer, actual, sizeof actual, 0, NULL, &error));
  g_assert_cmpmem (actual, sizeof actual, expected, sizeof expected);

  write_pattern (array, 2, NULL);
  CUG_OK (cug_array_copy_from_tensor (array, tensor, NULL, &error));
  assert_pattern (array, 1, NULL);
}

static void
test_streams_are_ordered (void)
{
  g_autoptr (CugStream) writer = cug_test_new_stream (context);
  g_autoptr (CugStream) reader = cug_test_new_stream (context);
  g_autoptr (CugArray) array = new_array (&shapes[1], CUG_DTYPE_FLOAT32, 1);
  g_autoptr (CugBuffer) source = cug_test_new_buffer (context, cug_array_get_n_bytes (array), 2);

  write_pattern (array, 1, NULL);
  g_autoptr (CugTestGate) gate = cug_test_gate_new (writer);
  CUG_OK (cug_array_copy_from_buffer (array, source, writer, &error));
  cug_resource_close (CUG_RESOURCE (source));
  cug_test_gate_open_soon (gate);
  assert_pattern (array, 2, reader);
}

static void
test_close_under_queued_work (void)
{
  g_autoptr (CugStream) stream = cug_test_new_stream (context);
  g_autoptr (CugArray) array = new_array (&shapes[1], CUG_DTYPE_FLOAT32, 1);
  g_autoptr (CugBuffer) target = cug_test_new_buffer (context, cug_array_get_n_bytes (array), 2);

  write_pattern (array, 1, NULL);
  g_autoptr (CugTestGate) gate = cug_test_gate_new (stream);
  CUG_OK (cug_array_copy_to_buffer (array, target, stream, &error));
  cug_resource_close (CUG_RESOURCE (array));
  cug_test_gate_open (gate);

  g_assert_true (cug_test_holds_pattern (target, 1, NULL));
  g_assert_cmpint (cug_test_count_live (FAKE_CUDA_ARRAY), ==, 0);
}

static void
test_bad_shapes (void)
{
  static const Shape cases[] = {
    { "Give 1", CUG_ARRAY_KIND_IMAGE_2D, 0, 4, 1 },
    { "Give 1", CUG_ARRAY_KIND_IMAGE_2D, 4, 4, 0 },
    { "height of 1", CUG_ARRAY_KIND_IMAGE_1D, 4, 2, 1 },
    { "depth of 1", CUG_ARRAY_KIND_IMAGE_2D, 4, 4, 2 },
    { "square", CUG_ARRAY_KIND_CUBE, 4, 5, 6 },
    { "counts faces", CUG_ARRAY_KIND_CUBE, 4, 4, 12 },
    { "counts faces", CUG_ARRAY_KIND_LAYERED_CUBE, 4, 4, 7 },
    { "too large", CUG_ARRAY_KIND_IMAGE_3D, G_MAXUINT, G_MAXUINT, G_MAXUINT },
    { "ArrayKind", 99, 4, 4, 1 },
  };

  for (const Shape *c = cases; c < cases + G_N_ELEMENTS (cases); c++)
    {
      CUG_FAILS_WITH (cug_array_new (context, c->kind, CUG_DTYPE_UINT8, 1, c->width, c->height,
                                     c->depth, &error),
                      INVALID_ARGUMENT, c->name);
      CUG_FAILS_WITH (cug_mipmapped_array_new (context, c->kind, CUG_DTYPE_UINT8, 1, c->width,
                                               c->height, c->depth, 0, &error),
                      INVALID_ARGUMENT, c->name);
    }
  CUG_FAILS_WITH (cug_array_new_2d (context, CUG_DTYPE_UINT8, 3, 4, 4, &error), INVALID_ARGUMENT,
                  "Store 3 channels as 4");
  CUG_FAILS (cug_array_new_2d (context, CUG_DTYPE_FLOAT64, 1, 4, 4, &error), INVALID_ARGUMENT);
  CUG_FAILS (cug_array_new_2d (context, CUG_DTYPE_AUTO, 1, 4, 4, &error), INVALID_ARGUMENT);
  CUG_FAILS (cug_array_new_2d (context, -1, 1, 4, 4, &error), INVALID_ARGUMENT);
}

static void
test_bad_copies (void)
{
  g_autoptr (CugContext) other = cug_test_get_spare_context (0);
  g_autoptr (CugArray) array =
      CUG_OK (cug_array_new_2d (context, CUG_DTYPE_UINT8, 1, 4, 2, &error));
  g_autoptr (CugArray) wider =
      CUG_OK (cug_array_new_2d (context, CUG_DTYPE_UINT8, 1, 8, 1, &error));
  g_autoptr (CugArray) signs = CUG_OK (cug_array_new_2d (context, CUG_DTYPE_INT8, 1, 4, 2, &error));
  g_autoptr (CugArray) alien = CUG_OK (cug_array_new_2d (other, CUG_DTYPE_UINT8, 1, 4, 2, &error));
  g_autoptr (CugArray) blank = g_object_new (CUG_TYPE_ARRAY, NULL);
  g_autoptr (CugBuffer) buffer = CUG_OK (cug_buffer_new (context, 16, &error));
  g_autoptr (CugBuffer) constant = CUG_OK (cug_buffer_slice_read_only (buffer, 0, 8, &error));
  g_autoptr (CugTensor) tall =
      CUG_OK (cug_tensor_new (context, CUG_DTYPE_UINT8, (gint64[]){ 4, 2 }, 2, &error));
  g_autoptr (CugTensor) transposed =
      CUG_OK (cug_tensor_new_for_buffer (buffer, 0, CUG_DTYPE_UINT8, (gint64[]){ 2, 4 }, 2,
                                         (gint64[]){ 1, 2 }, 2, &error));

  CUG_FAILS_WITH (cug_array_write_data (array, "1234567", 7, NULL, &error), INVALID_ARGUMENT,
                  "exactly 8 bytes");
  CUG_FAILS (cug_array_copy_from_buffer (array, buffer, NULL, &error), INVALID_ARGUMENT);
  CUG_FAILS_WITH (cug_array_copy_to_buffer (array, constant, NULL, &error), INVALID_ARGUMENT,
                  "read-only");
  CUG_FAILS_WITH (cug_array_copy_from (array, wider, NULL, &error), INVALID_ARGUMENT, "same size");
  CUG_FAILS_WITH (cug_array_copy_from (array, signs, NULL, &error), INVALID_ARGUMENT, "int8");
  CUG_FAILS (cug_array_copy_from (array, alien, NULL, &error), WRONG_CONTEXT);
  CUG_FAILS (cug_array_copy_from (array, blank, NULL, &error), CLOSED);
  CUG_FAILS (cug_array_read (blank, NULL, &error), CLOSED);
  CUG_FAILS_WITH (cug_array_copy_to_tensor (array, tall, NULL, &error), INVALID_ARGUMENT,
                  "1x2x4x1");
  CUG_FAILS_WITH (cug_array_copy_from_tensor (array, transposed, NULL, &error), INVALID_ARGUMENT,
                  "contiguous");
}

static void
test_out_of_memory (void)
{
  if (cug_test_skip_unless_fake ("It would take all of a GPU that others may use"))
    return;

  cug_drain_releases ();
  cug_test_get_fake ()->set_memory_limit (cug_test_get_fake ()->count_bytes () + (48 << 20));

  /* The second fits only once the release of the first has been waited for. */
  g_object_unref (CUG_OK (cug_array_new_2d (context, CUG_DTYPE_UINT8, 2, 4096, 4096, &error)));
  g_autoptr (CugArray) array =
      CUG_OK (cug_array_new_2d (context, CUG_DTYPE_UINT8, 2, 4096, 4096, &error));

  CUG_FAILS_WITH (cug_array_new_2d (context, CUG_DTYPE_UINT8, 4, 8192, 8192, &error), OUT_OF_MEMORY,
                  "hold 32.0");
  CUG_FAILS (cug_mipmapped_array_new (context, CUG_ARRAY_KIND_IMAGE_2D, CUG_DTYPE_UINT8, 4, 8192,
                                      8192, 1, 0, &error),
             OUT_OF_MEMORY);
  cug_test_get_fake ()->set_memory_limit (0);

  guint64 n_calls = cug_test_get_fake ()->count_calls ("cuArray3DCreate");
  CUG_FAILS (cug_array_new (context, CUG_ARRAY_KIND_IMAGE_3D, CUG_DTYPE_FLOAT32, 4, 4096, 4096,
                            4096, &error),
             OUT_OF_MEMORY);
  g_assert_cmpuint (cug_test_get_fake ()->count_calls ("cuArray3DCreate"), ==, n_calls);
}

static void
test_levels (gconstpointer data)
{
  const Shape *shape = data;
  g_autoptr (CugMipmappedArray) mipmap =
      CUG_OK (cug_mipmapped_array_new (context, shape->kind, CUG_DTYPE_UINT8, 4, shape->width,
                                       shape->height, shape->depth, 0, &error));
  g_autoptr (GPtrArray) levels = g_ptr_array_new_with_free_func (g_object_unref);

  g_assert_cmpuint (cug_mipmapped_array_get_n_levels (mipmap), ==, shape->n_levels);
  for (guint i = 0; i < shape->n_levels; i++)
    {
      CugArray *level = CUG_OK (cug_mipmapped_array_get_level (mipmap, i, &error));
      CUarray handle = cug_test_to_pointer (CUG_OK (cug_array_get_handle (level, &error)));
      CUDA_ARRAY3D_DESCRIPTOR actual;

      CUG_TEST_ENTER (cug_test_context_handle (context));
      CUG_TEST_CU (Array3DGetDescriptor, &actual, handle);
      g_assert_cmpuint (cug_array_get_width (level), ==, actual.Width);
      g_assert_cmpuint (cug_array_get_height (level), ==, MAX (actual.Height, 1));
      g_assert_cmpuint (cug_array_get_depth (level), ==, MAX (actual.Depth, 1));
      write_pattern (level, i, NULL);
      g_ptr_array_add (levels, level);
    }
  CUG_FAILS_WITH (cug_mipmapped_array_get_level (mipmap, shape->n_levels, &error), INVALID_ARGUMENT,
                  "no level");
  CUG_FAILS_WITH (cug_mipmapped_array_new (context, shape->kind, CUG_DTYPE_UINT8, 4, shape->width,
                                           shape->height, shape->depth, shape->n_levels + 1,
                                           &error),
                  INVALID_ARGUMENT, "Give 0");

  /* The levels keep the memory. */
  g_assert_finalize_object (g_steal_pointer (&mipmap));
  cug_drain_releases ();
  for (guint i = 0; i < levels->len; i++)
    assert_pattern (levels->pdata[i], i, NULL);
  g_ptr_array_set_size (levels, 0);
  g_assert_cmpint (cug_test_count_live (FAKE_CUDA_MIPMAP), ==, 0);
}

static void
add_for_each_shape (const char *path, GTestDataFunc func)
{
  for (guint i = 0; i < G_N_ELEMENTS (shapes); i++)
    {
      g_autofree char *full_path = g_strjoin ("/", path, shapes[i].name, NULL);

      g_test_add_data_func (full_path, &shapes[i], func);
    }
}

int
main (int argc, char **argv)
{
  cug_test_init (&argc, &argv);
  g_autoptr (CugContext) shared = context = cug_test_get_default_context ();

  add_for_each_shape ("/array/formats", test_formats);
  add_for_each_shape ("/array/copies", test_copies);
  add_for_each_shape ("/array/levels", test_levels);
  g_test_add_data_func ("/array/padded-tensor/whole-rows", GINT_TO_POINTER (96),
                        test_padded_tensor);
  g_test_add_data_func ("/array/padded-tensor/odd-slices", GINT_TO_POINTER (100),
                        test_padded_tensor);
  g_test_add_func ("/array/streams-are-ordered", test_streams_are_ordered);
  g_test_add_func ("/array/close-under-queued-work", test_close_under_queued_work);
  g_test_add_func ("/array/bad-shapes", test_bad_shapes);
  g_test_add_func ("/array/bad-copies", test_bad_copies);
  g_test_add_func ("/array/out-of-memory", test_out_of_memory);
  return g_test_run ();
}
