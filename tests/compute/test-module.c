/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "compute-test.h"

#define FATBIN "/cugraphics/tests/kernels.fatbin"
#define SAXPY "float *y, const float *x, float a, int n"

static GBytes *
get_ptx (void)
{
  g_autoptr (CugCompileOptions) options = cug_compile_options_new ();

  cug_compile_options_add_flag (options, "-arch=compute_75");
  g_autoptr (CugModule) module = compile (get_test_source (), options);
  return CUG_OK (cug_module_get_image (module, &error));
}

static GBytes *
get_cubin (void)
{
  return CUG_OK (cug_module_get_image (get_test_module (), &error));
}

static CugModule *
load (GBytes *(*get_image) (void) )
{
  g_autoptr (GBytes) image = get_image ();

  return CUG_OK (cug_module_new_from_bytes (get_context (), image, &error));
}

static void
assert_kernels (CugModule *module)
{
  g_auto (GStrv) names = CUG_OK (cug_module_list_kernels (module, &error));
  g_autofree char *list = g_strjoinv (" ", names);

  g_assert_cmpstr (list, ==,
                   "advance crash empty fill geometry gradient iota sample saxpy scale sum");
}

/* saxpy is extern "C", and scale is not. */
static void
assert_works (CugModule *module)
{
  g_autoptr (CugKernel) untyped = CUG_OK (cug_module_get_kernel (module, "saxpy", &error));
  g_autoptr (CugKernel) typed =
      CUG_OK (cug_module_get_kernel_with_signature (module, "saxpy", SAXPY, &error));
  g_autoptr (CugKernel) scale = CUG_OK (cug_module_get_kernel (module, "scale", &error));
  g_autoptr (CugTensor) x = new_ramp (100, 0);
  g_autoptr (CugTensor) y = new_ramp (100, 0);

  assert_kernels (module);
  g_assert_cmpstr (cug_kernel_get_signature (typed), ==, SAXPY);
  g_assert_cmpstr (cug_kernel_get_signature (scale), ==, "float *, float, int");
  g_assert_true (g_str_has_prefix (cug_kernel_get_signature (untyped), "bytes<8>, bytes<8>, "));

  CUG_OK (LAUNCH (untyped, 100, NULL, OBJECT (y), OBJECT (x), REAL (2), INT (100)));
  CUG_OK (LAUNCH (typed, 100, NULL, OBJECT (y), OBJECT (x), INT (2), REAL (100)));
  CUG_OK (LAUNCH (scale, 100, NULL, OBJECT (y), INT (3), INT (100)));
  assert_ramp (y, 0, 15);
  CUG_FAILS_WITH (LAUNCH (untyped, 1, NULL, OBJECT (y), OBJECT (x), REAL (2), OBJECT (x)),
                  INVALID_ARGUMENT, "parameter 3 (4");

  g_autoptr (CugBuffer) counter = CUG_OK (cug_module_get_global (module, "counter", &error));
  g_assert_cmpint (read_int (counter, NULL), ==, 0);
}

static void
test_source (void)
{
  assert_kernels (get_test_module ());
  CUG_FAILS_WITH (cug_module_get_kernel (get_test_module (), "saxpi", &error), INVALID_ARGUMENT,
                  "saxpy; scale");
  CUG_FAILS (cug_module_get_kernel (get_test_module (), "", &error), INVALID_ARGUMENT);
}

static void
test_ptx (void)
{
  g_autoptr (CugModule) module = load (get_ptx);

  g_assert_cmpstr (cug_module_get_architecture (module), ==, "compute_75");
  assert_works (module);
}

static void
test_ptx_file (void)
{
  g_autoptr (GBytes) ptx = get_ptx ();
  g_autoptr (GString) text = g_string_new ("\xef\xbb\xbf// größer\n");

  g_string_append_len (text, g_bytes_get_data (ptx, NULL), (gssize) g_bytes_get_size (ptx));
  g_string_replace (text, "\n", "\r\n", 0);
  g_autofree char *path = write_file ("my kernels/all of them.ptx", text->str);
  g_autoptr (CugModule) module = CUG_OK (cug_module_new_from_file (get_context (), path, &error));
  assert_works (module);
}

static void
test_cubin (void)
{
  g_autoptr (CugModule) module = load (get_cubin);

  g_assert_cmpstr (cug_module_get_architecture (module), ==,
                   cug_module_get_architecture (get_test_module ()));
  assert_works (module);
}

static void
test_fatbin (void)
{
  g_autoptr (CugModule) module =
      CUG_OK (cug_module_new_from_resource (get_context (), FATBIN, &error));
  g_autoptr (GError) failure = NULL;

  g_assert_null (cug_module_get_architecture (module));
  assert_works (module);
  g_assert_null (cug_module_new_from_resource (get_context (), "/no/such", &failure));
  g_assert_error (failure, G_RESOURCE_ERROR, G_RESOURCE_ERROR_NOT_FOUND);
}

static void
test_wrong_signature (void)
{
  g_autoptr (CugModule) module = load (get_cubin);
  const char *cases[][2] = {
    { "float *y, const float *x, float a", "3 in the signature, but 4" },
    { "float *y, const float *x, double a, int n", "parameter 2" },
    { "float *y, , float a, int n", "parameter 1" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    CUG_FAILS_WITH (cug_module_get_kernel_with_signature (module, "saxpy", cases[i][0], &error),
                    INVALID_ARGUMENT, cases[i][1]);
}

static void
test_old_driver (void)
{
  if (cug_test_skip_unless_fake ("it hides newer calls") || !cug_test_in_subprocess ())
    return;

  cug_test_get_fake ()->hide_symbol ("cuFuncGetParamInfo");
  cug_test_get_fake ()->hide_symbol ("cuModuleEnumerateFunctions");
  g_autoptr (CugModule) module =
      CUG_OK (cug_module_new_from_resource (get_context (), FATBIN, &error));

  CUG_FAILS (cug_module_list_kernels (module, &error), NOT_SUPPORTED);
  CUG_FAILS_WITH (cug_module_get_kernel (module, "saxpy", &error), NOT_SUPPORTED, "signature");
  CUG_FAILS_WITH (cug_module_get_kernel (module, "scale", &error), INVALID_ARGUMENT, "mangled");
  assert_signature (module, "_Z5scalePffi", "float *, float, int");
  g_object_unref (CUG_OK (cug_module_get_kernel_with_signature (module, "saxpy", SAXPY, &error)));
}

static void
test_cut_short (void)
{
  g_autoptr (GBytes) cubin = get_cubin ();
  g_autoptr (GBytes) fatbin = CUG_OK (g_resources_lookup_data (FATBIN, 0, &error));
  GBytes *images[] = { cubin, fatbin };

  for (gsize i = 0; i < G_N_ELEMENTS (images); i++)
    for (gsize size = 0; size < g_bytes_get_size (images[i]) - 8; size += 1 + size / 4)
      {
        g_autoptr (GBytes) part = g_bytes_new (g_bytes_get_data (images[i], NULL), size);
        CUG_FAILS (cug_module_new_from_bytes (get_context (), part, &error), COMPILATION);
      }

  g_autoptr (GBytes) source = g_bytes_new (get_test_source (), strlen (get_test_source ()));
  CUG_FAILS_WITH (cug_module_new_from_bytes (get_context (), source, &error), COMPILATION,
                  "Module.compile()");
}

static void
test_bad_ptx (void)
{
  if (cug_test_skip_unless_real ("only its driver assembles PTX"))
    return;

  const char *text = ".version 8.0\n.target sm_75\n.address_size 64\n.entry one () { nonsense; }";
  g_autoptr (GBytes) ptx = g_bytes_new (text, strlen (text));
  CUG_FAILS_WITH (cug_module_new_from_bytes (get_context (), ptx, &error), COMPILATION, "nonsense");
}

static void
test_globals (void)
{
  g_autoptr (CugModule) module = compile (get_test_source (), NULL);
  g_autoptr (CugKernel) advance = CUG_OK (cug_module_get_kernel (module, "advance", &error));
  g_autoptr (CugBuffer) step = CUG_OK (cug_module_get_global (module, "step", &error));
  g_autoptr (CugStream) slow = cug_test_new_stream (get_context ());
  g_autoptr (CugStream) other = cug_test_new_stream (get_context ());

  CUG_FAILS_WITH (cug_module_get_global (module, "stpe", &error), INVALID_ARGUMENT, "stpe");
  CUG_OK (cug_buffer_write_data (step, &(int){ 7 }, sizeof (int), 0, NULL, &error));
  CUG_OK (cug_stream_synchronize (other, &error));

  /* This launch comes before anybody has asked for the variable. */
  g_autoptr (CugTestGate) first = cug_test_gate_new (slow);
  CUG_OK (LAUNCH (advance, 1, slow));
  cug_test_gate_open_soon (first);
  g_autoptr (CugBuffer) counter = CUG_OK (cug_module_get_global (module, "counter", &error));
  g_assert_cmpint (read_int (counter, other), ==, 7);

  cug_resource_close (CUG_RESOURCE (module));
  g_autoptr (CugTestGate) second = cug_test_gate_new (slow);
  CUG_OK (LAUNCH (advance, 1, slow));
  cug_resource_close (CUG_RESOURCE (advance));
  cug_test_gate_open_soon (second);
  g_assert_cmpint (read_int (counter, other), ==, 14);
}

static gpointer
ask_for_counter (gpointer module)
{
  g_object_unref (CUG_OK (cug_module_get_global (module, "counter", &error)));
  return NULL;
}

/* The launch began while nobody had a variable, and ends after somebody has. */
static void
test_global_during_launch (void)
{
  if (!cug_test_in_interruptible_subprocess ())
    return;

  g_autoptr (CugModule) module = compile (get_test_source (), NULL);
  g_autoptr (CugKernel) advance = CUG_OK (cug_module_get_kernel (module, "advance", &error));
  g_autoptr (CugBuffer) step = CUG_OK (cug_module_get_global (module, "step", &error));
  g_autoptr (CugStream) slow = cug_test_new_stream (get_context ());
  g_autoptr (CugStream) other = cug_test_new_stream (get_context ());

  CUG_OK (cug_buffer_write_data (step, &(int){ 7 }, sizeof (int), 0, NULL, &error));
  CUG_OK (cug_context_synchronize (get_context (), &error));

  g_autoptr (CugTestGate) gate = cug_test_gate_new (slow);
  cug_test_gate_open_soon (gate);
  cug_test_interrupt_after ("cuLaunchKernel", ask_for_counter, module);
  CUG_OK (LAUNCH (advance, 1, slow));
  cug_test_finish_interruption ();

  g_autoptr (CugBuffer) counter = CUG_OK (cug_module_get_global (module, "counter", &error));
  g_assert_cmpint (read_int (counter, other), ==, 7);
}

static void
assert_closed (CugModule *module)
{
  CUG_FAILS (cug_module_get_kernel (module, "saxpy", &error), CLOSED);
  CUG_FAILS (cug_module_get_global (module, "step", &error), CLOSED);
  CUG_FAILS (cug_module_list_kernels (module, &error), CLOSED);
  CUG_FAILS (cug_module_get_image (module, &error), CLOSED);
  g_assert_cmpstr (cug_module_get_log (module), ==, "");
}

static void
test_closed (void)
{
  g_autoptr (CugModule) blank = g_object_new (CUG_TYPE_MODULE, NULL);
  assert_closed (blank);

  CugModule *module = load (get_cubin);
  cug_resource_close (CUG_RESOURCE (module));
  assert_closed (module);
  g_assert_finalize_object (module);
}

int
main (int argc, char **argv)
{
  compute_test_init (&argc, &argv);
  g_test_add_func ("/module/source", test_source);
  g_test_add_func ("/module/ptx", test_ptx);
  g_test_add_func ("/module/ptx-file", test_ptx_file);
  g_test_add_func ("/module/cubin", test_cubin);
  g_test_add_func ("/module/fatbin", test_fatbin);
  g_test_add_func ("/module/wrong-signature", test_wrong_signature);
  g_test_add_func ("/module/old-driver", test_old_driver);
  g_test_add_func ("/module/cut-short", test_cut_short);
  g_test_add_func ("/module/bad-ptx", test_bad_ptx);
  g_test_add_func ("/module/globals", test_globals);
  g_test_add_func ("/module/global-during-launch", test_global_during_launch);
  g_test_add_func ("/module/closed", test_closed);
  return compute_test_run ();
}
