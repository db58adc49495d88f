/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "compute-test.h"

#include <math.h>

#define SLOT 32
#define N_MANY 20

static const char *const echoed_types[] = {
  "bool", "signed char",   "unsigned short", "int",    "unsigned", "long",   "size_t",
  "half", "__nv_bfloat16", "float",          "double", "float3",   "uchar4", "Mode",
  "Box",  "void *",        "const float4 *",
};

static CugModule *echoes;

/* Copies each parameter after the first to a slot of its own. */
static CugKernel *
get_echo (const char *types)
{
  if (echoes == NULL)
    {
      g_autoptr (CugCompileOptions) options = cug_compile_options_new ();
      for (gsize i = 0; i < G_N_ELEMENTS (echoed_types); i++)
        {
          g_autofree char *expression = g_strdup_printf ("echo<%s>", echoed_types[i]);
          cug_compile_options_add_name_expression (options, expression);
        }
      cug_compile_options_add_name_expression (options, "echo<MANY>");
      echoes =
          compile ("#include <cuda_fp16.h>\n#include <cuda_bf16.h>\n"
                   "#define FIVE int, int, int, int, int\n#define MANY FIVE, FIVE, FIVE, FIVE\n"
                   "enum Mode : unsigned char { A }; struct Box { double a; int b[4]; };\n"
                   "template <class... T> __global__ void echo (unsigned char *out, T... value)\n"
                   "{ ((memcpy (out, &value, sizeof value), out += 32), ...); }",
                   options);
    }

  g_autofree char *name = g_strdup_printf ("echo<%s>", types);
  return CUG_OK (cug_module_get_kernel (echoes, name, &error));
}

static CugArguments *
new_arguments (CugKernel *taken)
{
  g_autoptr (CugKernel) kernel = taken;

  return CUG_OK (cug_arguments_new (kernel, &error));
}

static void
assert_echoes (CugArguments *arguments, gconstpointer expected, gsize size)
{
  g_autoptr (CugBuffer) out = CUG_OK (cug_buffer_new (get_context (), SLOT, &error));

  CUG_OK (cug_arguments_set_resource (arguments, 0, CUG_RESOURCE (out), &error));
  CUG_OK (cug_kernel_launch_over (cug_arguments_get_kernel (arguments), CUG_DIMS (1), arguments,
                                  NULL, &error));
  g_autoptr (GBytes) bytes = CUG_OK (cug_buffer_read (out, 0, (gssize) size, NULL, &error));
  g_assert_cmpmem (g_bytes_get_data (bytes, NULL), size, expected, size);
}

#define GIVES(type, setter, value, c_type, expected)                 \
  G_STMT_START                                                       \
  {                                                                  \
    g_autoptr (CugArguments) each = new_arguments (get_echo (type)); \
    CUG_OK (cug_arguments_set_##setter (each, 1, value, &error));    \
    assert_echoes (each, &(c_type){ expected }, sizeof (c_type));    \
  }                                                                  \
  G_STMT_END

#define REFUSES(type, setter, value, words)                                                        \
  G_STMT_START                                                                                     \
  {                                                                                                \
    g_autoptr (CugArguments) each = new_arguments (get_echo (type));                               \
    CUG_FAILS_WITH (cug_arguments_set_##setter (each, 1, value, &error), INVALID_ARGUMENT, words); \
  }                                                                                                \
  G_STMT_END

static void
test_integers (void)
{
  GIVES ("bool", boolean, 5, guint8, 1);
  GIVES ("signed char", int, -128, gint8, -128);
  GIVES ("unsigned short", uint, 65535, guint16, 65535);
  GIVES ("int", float, -3.0, gint32, -3);
  GIVES ("long", int, G_MININT64, gint64, G_MININT64);
  GIVES ("size_t", uint, G_MAXUINT64, guint64, G_MAXUINT64);
  GIVES ("Mode", int, 255, guint8, 255);

  REFUSES ("bool", int, 2, "Give 0 to 1");
  REFUSES ("signed char", int, 128, "Give -128 to 127");
  REFUSES ("int", int, 1LL << 31, "2147483648 is out of range for parameter “value” (int)");
  REFUSES ("unsigned", int, -1, "out of range");
  REFUSES ("long", uint, 1ULL << 63, "out of range");
  REFUSES ("Mode", int, 256, "out of range");
  REFUSES ("int", float, 0.5, "0.5 is not an exact integer");
  REFUSES ("int", float, NAN, "not an exact integer");
  REFUSES ("long", float, 1e17, "not an exact integer");
}

static void
test_reals (void)
{
  GIVES ("float", float, 0.1, float, 0.1F);
  GIVES ("float", int, -7, float, -7);
  GIVES ("float", float, INFINITY, float, INFINITY);
  GIVES ("double", float, 0.1, double, 0.1);
  GIVES ("half", float, -1.5, guint16, 0xbe00);
  GIVES ("half", float, 65519, guint16, 0x7bff);
  GIVES ("half", float, 0x1p-24, guint16, 1);
  GIVES ("half", float, 1 + 0x1p-11, guint16, 0x3c00);
  GIVES ("half", float, 1 + 0x1p-11 + 0x1p-40, guint16, 0x3c01);
  GIVES ("__nv_bfloat16", float, 3.140625, guint16, 0x4049);

  REFUSES ("float", float, 1e39, "out of range");
  REFUSES ("half", float, 65520, "Give -65504 to 65504");
}

static void
test_vectors_and_structs (void)
{
  g_autoptr (CugArguments) triple = new_arguments (get_echo ("float3"));
  CUG_OK (cug_arguments_set_vector (triple, 1, (double[]){ 1, 2, 3.5 }, 3, &error));
  CUG_FAILS_WITH (cug_arguments_set_vector (triple, 1, (double[]){ 1, 2 }, 2, &error),
                  INVALID_ARGUMENT, "It must be 3");
  assert_echoes (triple, (float[]){ 1, 2, 3.5F }, 12);

  g_autoptr (CugArguments) color = new_arguments (get_echo ("uchar4"));
  CUG_FAILS_WITH (cug_arguments_set_vector (color, 1, (double[]){ 0, 0, 0, 256 }, 4, &error),
                  INVALID_ARGUMENT, "256 is out of range");

  g_autoptr (CugArguments) box = new_arguments (get_echo ("Box"));
  g_autoptr (GBytes) bytes = cug_test_new_pattern (24, 1);
  CUG_OK (cug_arguments_set_bytes (box, 1, bytes, &error));
  CUG_FAILS_WITH (cug_arguments_set_bytes_data (box, 1, "short", 5, &error), INVALID_ARGUMENT,
                  "It must be 24");
  assert_echoes (box, g_bytes_get_data (bytes, NULL), 24);
}

static void
test_kinds (void)
{
  g_autoptr (CugBuffer) buffer = CUG_OK (cug_buffer_new (get_context (), 64, &error));
  g_autoptr (CugStream) stream = cug_test_new_stream (get_context ());
  g_autoptr (GBytes) word = cug_test_new_pattern (8, 1);

  GIVES ("void *", resource, NULL, guint64, 0);
  GIVES ("void *", address, 0x1234, guint64, 0x1234);
  GIVES ("void *", resource, CUG_RESOURCE (buffer), guint64, cug_buffer_get_address (buffer, NULL));

  REFUSES ("void *", int, 0x1234, "Give a Buffer or a Tensor");
  REFUSES ("void *", bytes, word, "Host data");
  REFUSES ("void *", resource, CUG_RESOURCE (stream), "CugStream");
  REFUSES ("size_t", resource, CUG_RESOURCE (buffer), "Give a number");
  REFUSES ("int", resource, NULL, "null");
  REFUSES ("int", address, 4, "address");
  REFUSES ("float3", float, 1, "components");
  REFUSES ("Box", int, 1, "Give its bytes");

  g_autoptr (CugBuffer) odd = CUG_OK (cug_buffer_slice (buffer, 4, -1, &error));
  REFUSES ("const float4 *", resource, CUG_RESOURCE (odd), "multiple of 16");

  g_auto (GValue) value = G_VALUE_INIT;
  REFUSES ("int", value, &value, "empty");
  g_value_set_static_string (g_value_init (&value, G_TYPE_STRING), "3");
  REFUSES ("int", value, &value, "gchararray");
}

static void
test_variadic (void)
{
  g_autoptr (CugKernel) kernel = get_echo ("double");
  g_autoptr (CugBuffer) out = CUG_OK (cug_buffer_new (get_context (), SLOT, &error));
  g_autoptr (GBytes) bytes = g_bytes_new (&(double){ 1.25 }, sizeof (double));
  double got;

#define PASSES(type, value, expected)                                     \
  CUG_OK (LAUNCH (kernel, 1, NULL, CUG_TYPE_BUFFER, out, type, value));   \
  CUG_OK (cug_buffer_read_data (out, &got, sizeof got, 0, NULL, &error)); \
  g_assert_cmpfloat (got, ==, expected)
  PASSES (G_TYPE_BOOLEAN, 7, 1);
  PASSES (G_TYPE_CHAR, -5, -5);
  PASSES (G_TYPE_UINT, G_MAXUINT, G_MAXUINT);
  PASSES (G_TYPE_INT64, -(G_GINT64_CONSTANT (1) << 40), -0x1p40);
  PASSES (G_TYPE_UINT64, G_GUINT64_CONSTANT (1) << 63, 0x1p63);
  PASSES (G_TYPE_FLOAT, 0.1, (double) 0.1F);
  PASSES (CUG_TYPE_DTYPE, CUG_DTYPE_INT8, CUG_DTYPE_INT8);
  PASSES (G_TYPE_BYTES, bytes, 1.25);
  CUG_FAILS_WITH (LAUNCH (kernel, 1, NULL, OBJECT (out), G_TYPE_STRING, "1"), INVALID_ARGUMENT,
                  "gchararray");
}

static void
test_many (void)
{
  g_autoptr (CugKernel) kernel = get_echo ("MANY");
  g_autoptr (CugBuffer) out =
      CUG_OK (cug_buffer_new (get_context (), (gsize) N_MANY * SLOT, &error));
  GValue values[1 + N_MANY] = { G_VALUE_INIT };

  g_value_set_object (g_value_init (&values[0], CUG_TYPE_BUFFER), out);
  for (int i = 0; i < N_MANY; i++)
    g_value_set_int (g_value_init (&values[1 + i], G_TYPE_INT), 100 + i);
  CUG_OK (cug_kernel_launch_values (kernel, CUG_DIMS (1), CUG_DIMS (1), 0, values,
                                    G_N_ELEMENTS (values), NULL, &error));
  g_value_unset (&values[0]);

  g_autoptr (GBytes) bytes = CUG_OK (cug_buffer_read (out, 0, -1, NULL, &error));
  for (gsize i = 0; i < N_MANY; i++)
    g_assert_cmpint (((const int *) g_bytes_get_data (bytes, NULL))[i * SLOT / 4], ==, 100 + i);
}

static void
test_tensors (void)
{
  g_autoptr (CugKernel) saxpy = get_test_kernel ("saxpy");
  g_autoptr (CugTensor) x = new_ramp (8, 0);
  g_autoptr (CugBuffer) buffer = CUG_OK (cug_tensor_to_buffer (x, &error));
  g_autoptr (CugBuffer) read_only = CUG_OK (cug_buffer_slice_read_only (buffer, 0, -1, &error));
  g_autoptr (CugTensor) doubles = CUG_OK (
      cug_tensor_new_for_buffer (buffer, 0, CUG_DTYPE_FLOAT64, CUG_DIMS (4), NULL, 0, &error));
  g_autoptr (CugTensor) strided = CUG_OK (
      cug_tensor_new_for_buffer (buffer, 0, CUG_DTYPE_FLOAT32, CUG_DIMS (4), CUG_DIMS (2), &error));

#define SAXPY(y, x) LAUNCH (saxpy, 4, NULL, OBJECT (y), OBJECT (x), REAL (1), INT (4))
  CUG_FAILS_WITH (SAXPY (x, doubles), INVALID_ARGUMENT,
                  "float64 does not suit parameter “x” (const float *) of saxpy");
  CUG_FAILS_WITH (SAXPY (strided, x), INVALID_ARGUMENT,
                  "strided tensor does not suit parameter “y”");
  CUG_FAILS_WITH (SAXPY (read_only, x), INVALID_ARGUMENT,
                  "“y” (float *) of saxpy: The buffer is read-only");
  assert_ramp (x, 0, 1);

  g_autoptr (CugTensor) y = new_ramp (4, 0);
  CUG_OK (SAXPY (y, read_only));
  assert_ramp (y, 0, 2);
}

static void
test_count (void)
{
  g_autoptr (CugKernel) iota = get_test_kernel ("iota");
  g_autoptr (CugArguments) arguments = CUG_OK (cug_arguments_new (iota, &error));
  g_autoptr (CugTensor) x = new_ramp (8, 0);

  CUG_FAILS_WITH (LAUNCH (iota, 8, NULL, OBJECT (x)), INVALID_ARGUMENT, "parameter “n” (int)");
  CUG_FAILS_WITH (LAUNCH (iota, 8, NULL, OBJECT (x), INT (8), INT (8)), INVALID_ARGUMENT,
                  "Too many");
  CUG_FAILS_WITH (cug_kernel_launch_over (iota, CUG_DIMS (8), NULL, NULL, &error), INVALID_ARGUMENT,
                  "“x”");
  CUG_FAILS_WITH (cug_arguments_set_int (arguments, 2, 0, &error), INVALID_ARGUMENT, "index 2");
  CUG_OK (cug_arguments_set_int (arguments, 1, 8, &error));
  CUG_FAILS_WITH (cug_kernel_launch_over (iota, CUG_DIMS (8), arguments, NULL, &error),
                  INVALID_ARGUMENT, "“x”");
}

static void
test_reuse (void)
{
  g_autoptr (CugKernel) scale = get_test_kernel ("scale");
  g_autoptr (CugKernel) fill = get_test_kernel ("fill");
  g_autoptr (CugArguments) arguments = new_arguments (get_test_kernel ("scale"));
  CugTensor *x = new_ramp (8, 0);

  CUG_OK (cug_arguments_set_resource (arguments, 0, CUG_RESOURCE (x), &error));
  CUG_OK (cug_arguments_set_int (arguments, 2, 8, &error));
  for (int factor = 2; factor <= 4; factor++)
    {
      CUG_OK (cug_arguments_set_int (arguments, 1, factor, &error));
      CUG_FAILS (cug_arguments_set_float (arguments, 1, 1e300, &error), INVALID_ARGUMENT);
      CUG_OK (cug_kernel_launch_over (scale, CUG_DIMS (8), arguments, NULL, &error));
    }
  assert_ramp (x, 0, 24);
  CUG_FAILS_WITH (cug_kernel_launch_over (fill, CUG_DIMS (8), arguments, NULL, &error),
                  INVALID_ARGUMENT, "are for scale");

  cug_resource_close (CUG_RESOURCE (x));
  CUG_FAILS_WITH (cug_kernel_launch_over (scale, CUG_DIMS (8), arguments, NULL, &error), CLOSED,
                  "“x”");
  CUG_FAILS_WITH (cug_arguments_set_resource (arguments, 0, CUG_RESOURCE (x), &error), CLOSED,
                  "“x”");
  cug_arguments_clear (arguments);
  g_assert_finalize_object (x);
}

static void
test_prepared (void)
{
  g_autoptr (CugArguments) arguments = new_arguments (get_test_kernel ("saxpy"));
  g_autoptr (CugTensor) x = new_ramp (8, 0);
  g_autoptr (CugTensor) y = new_ramp (8, 0);

#define UPDATE(arguments, changed, first, second, a, b)                         \
  cug_arguments_update_and_launch (arguments, changed, (CugResource *) (first), \
                                   (CugResource *) (second), NULL, NULL, a, b, 0, 0, NULL, &error)
  CUG_FAILS_WITH (cug_arguments_launch (arguments, NULL, &error), INVALID_ARGUMENT, "set_grid()");
  CUG_FAILS (cug_arguments_set_grid (arguments, CUG_DIMS (1), CUG_DIMS (2048), &error),
             INVALID_ARGUMENT);
  CUG_OK (cug_arguments_set_grid (arguments, CUG_DIMS (2), CUG_DIMS (4), &error));
  CUG_OK (UPDATE (arguments, 0xf, y, x, 2, 8));
  CUG_OK (UPDATE (arguments, 0x4, NULL, NULL, 10, 0));
  CUG_OK (cug_arguments_set_extent (arguments, CUG_DIMS (8), &error));
  CUG_OK (cug_arguments_launch (arguments, NULL, &error));
  CUG_FAILS_WITH (UPDATE (arguments, 0x8, NULL, NULL, 0.5, 0), INVALID_ARGUMENT, "“n”");
  CUG_FAILS_WITH (UPDATE (arguments, 1U << 31, NULL, NULL, 0, 0), INVALID_ARGUMENT, "index 31");
  assert_ramp (y, 0, 23);

  g_autoptr (CugArguments) many = new_arguments (get_echo ("MANY"));
  CUG_FAILS_WITH (UPDATE (many, 0x3e, NULL, NULL, 0, 0), INVALID_ARGUMENT, "at most four");
}

static void
test_other_context (void)
{
  g_autoptr (CugContext) other = cug_test_new_context ();
  g_autoptr (CugBuffer) foreign = CUG_OK (cug_buffer_new (other, 64, &error));
  g_autoptr (CugStream) stream = cug_test_new_stream (other);
  g_autoptr (CugKernel) iota = get_test_kernel ("iota");
  g_autoptr (CugArguments) arguments = CUG_OK (cug_arguments_new (iota, &error));

  CUG_FAILS_WITH (LAUNCH (iota, 8, NULL, OBJECT (foreign), INT (8)), WRONG_CONTEXT, "“x”");
  CUG_FAILS_WITH (cug_arguments_set_resource (arguments, 0, CUG_RESOURCE (foreign), &error),
                  WRONG_CONTEXT, "“x”");
  CUG_FAILS (LAUNCH (iota, 8, stream, OBJECT (NULL), INT (0)), WRONG_CONTEXT);
}

static void
test_never_constructed (void)
{
  g_autoptr (CugArguments) blank = g_object_new (CUG_TYPE_ARGUMENTS, NULL);
  g_autoptr (CugTensor) tensor = g_object_new (CUG_TYPE_TENSOR, NULL);
  g_autoptr (CugKernel) iota = get_test_kernel ("iota");

  CUG_FAILS (cug_arguments_set_int (blank, 0, 1, &error), CLOSED);
  CUG_FAILS (cug_kernel_launch_over (iota, CUG_DIMS (1), blank, NULL, &error), CLOSED);
  CUG_FAILS (LAUNCH (iota, 1, NULL, OBJECT (tensor), INT (1)), CLOSED);
  CUG_FAILS (cug_arguments_launch (blank, NULL, &error), CLOSED);
  CUG_FAILS (cug_arguments_set_extent (blank, CUG_DIMS (1), &error), CLOSED);
  g_assert_null (cug_arguments_get_kernel (blank));
}

static gpointer
swap_buffers (gpointer arguments)
{
  for (int i = 0; i < 300; i++)
    {
      g_autoptr (CugBuffer) buffer = CUG_OK (cug_buffer_new (get_context (), 32, &error));
      CUG_OK (cug_arguments_set_resource (arguments, 0, CUG_RESOURCE (buffer), &error));
    }
  return NULL;
}

/* The fake driver aborts if a kernel meets freed memory. */
static void
test_changed_while_launching (void)
{
  g_autoptr (CugArguments) arguments = new_arguments (get_test_kernel ("iota"));
  g_autoptr (CugTensor) x = new_ramp (8, 5);

  CUG_OK (cug_arguments_set_resource (arguments, 0, CUG_RESOURCE (x), &error));
  CUG_OK (cug_arguments_set_int (arguments, 1, 8, &error));
  GThread *thread = NULL;
  for (int i = 0; i < 300; i++)
    {
      CUG_OK (cug_kernel_launch_over (cug_arguments_get_kernel (arguments), CUG_DIMS (8), arguments,
                                      NULL, &error));
      if (thread == NULL)
        thread = g_thread_new ("swap", swap_buffers, arguments);
    }
  g_thread_join (thread);
  assert_ramp (x, 0, 1);
}

int
main (int argc, char **argv)
{
  compute_test_init (&argc, &argv);
  g_test_add_func ("/arguments/integers", test_integers);
  g_test_add_func ("/arguments/reals", test_reals);
  g_test_add_func ("/arguments/vectors-and-structs", test_vectors_and_structs);
  g_test_add_func ("/arguments/kinds", test_kinds);
  g_test_add_func ("/arguments/variadic", test_variadic);
  g_test_add_func ("/arguments/many", test_many);
  g_test_add_func ("/arguments/tensors", test_tensors);
  g_test_add_func ("/arguments/count", test_count);
  g_test_add_func ("/arguments/reuse", test_reuse);
  g_test_add_func ("/arguments/prepared", test_prepared);
  g_test_add_func ("/arguments/other-context", test_other_context);
  g_test_add_func ("/arguments/never-constructed", test_never_constructed);
  g_test_add_func ("/arguments/changed-while-launching", test_changed_while_launching);

  int status = compute_test_run ();
  g_clear_object (&echoes);
  return status;
}
