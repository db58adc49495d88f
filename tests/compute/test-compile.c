/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "compute-test.h"

#define ONE_KERNEL "extern \"C\" __global__ void one (float *x, int n) { x[0] = n; }\n"

static void
test_log (void)
{
  g_autoptr (CugModule) clean = compile (ONE_KERNEL, NULL);
  g_assert_cmpstr (cug_module_get_log (clean), ==, "");
  g_assert_cmpstr (cug_module_get_log (get_test_module ()), ==, "");

  g_autoptr (CugModule) warned = compile ("__global__ void one () { int spare; }", NULL);
  g_assert_nonnull (strstr (cug_module_get_log (warned), "spare"));
}

static void
test_error (void)
{
  g_autoptr (GError) failure = NULL;
  g_assert_null (
      cug_module_compile (get_context (), "\n__global__ void one (Missing x) {}", &failure));
  g_assert_error (failure, CUG_ERROR, CUG_ERROR_COMPILATION);
  g_assert_nonnull (strstr (failure->message, "source.cu(2): error: identifier \"Missing\""));
  g_assert_null (strstr (failure->message, "__cug"));
}

static void
test_bad_options (void)
{
  const char *flags[][2] = { { "--no-such-flag", "--no-such-flag" }, { "-dlto", "-dlto" } };

  for (gsize i = 0; i < G_N_ELEMENTS (flags); i++)
    {
      g_autoptr (CugCompileOptions) options = cug_compile_options_new ();
      cug_compile_options_add_flag (options, flags[i][0]);
      CUG_FAILS_WITH (cug_module_compile_with_options (get_context (), ONE_KERNEL, options, &error),
                      COMPILATION, flags[i][1]);
    }

  g_autoptr (CugCompileOptions) options = cug_compile_options_new ();
  cug_compile_options_add_name_expression (options, "absent<int>");
  CUG_FAILS_WITH (cug_module_compile_with_options (get_context (), ONE_KERNEL, options, &error),
                  COMPILATION, "absent");
}

static void
test_options (void)
{
  g_autoptr (CugCompileOptions) options = cug_compile_options_new ();
  g_autofree char *path = write_file ("some headers/disk.h", "typedef short Disk;");
  g_autofree char *folder = g_path_get_dirname (path);

  cug_compile_options_define (options, "TYPE", "unsigned char");
  cug_compile_options_define (options, "FLAG", NULL);
  cug_compile_options_add_flag (options, "-std=c++11");
  cug_compile_options_add_include_path (options, folder);
  cug_compile_options_add_header (options, "named.h", "#error replaced");
  cug_compile_options_add_header (options, "named.h", "typedef double Named;");
  g_autoptr (CugModule) module =
      compile ("#include <disk.h>\n#include \"named.h\"\n"
               "static_assert (FLAG == 1 && __cplusplus == 201103L, \"\");\n"
               "extern \"C\" __global__ void one (TYPE a, Disk b, Named c) {}",
               options);
  assert_signature (module, "one", "unsigned char a, short b, double c");
}

static void
test_templates (void)
{
  g_autoptr (CugCompileOptions) options = cug_compile_options_new ();
  cug_compile_options_add_name_expression (options, "image::blur<float,3>");
  cug_compile_options_add_name_expression (options, "image::blur<Wide, 1 + 1>");
  cug_compile_options_add_name_expression (options, "&table<5>");
  g_autoptr (CugModule) module =
      compile ("typedef double Wide; template <int N> __device__ short table[N];\n"
               "namespace image { template <class T, int N> __global__ void blur (T *to, const T "
               "*from) {} }",
               options);

  assert_signature (module, "image::blur<float, 3>", "float *to, const float *from");
  assert_signature (module, "image::blur<Wide, 1+1>", "double *to, const double *from");
  assert_signature (module, "image::blur<double, 2>", "double *to, const double *from");
  CUG_FAILS_WITH (cug_module_get_kernel (module, "image::blur<int, 3>", &error), INVALID_ARGUMENT,
                  "image::blur<double, 2>; image::blur<float, 3>");

  g_autoptr (CugBuffer) table = CUG_OK (cug_module_get_global (module, "table<5>", &error));
  g_assert_cmpuint (cug_buffer_get_size (table), ==, 10);
}

static GBytes *
compile_file_to_image (const char *source, const char *header)
{
  g_autofree char *path = write_file ("my kernels/größe 1.cu", source);
  g_autofree char *header_path = write_file ("my kernels/parts/a header.h", header);
  g_autofree char *inner_path = write_file ("my kernels/parts/inner.h", "typedef float Real;");
  g_autoptr (CugCompileOptions) options = cug_compile_options_new ();

  cug_compile_options_set_use_cache (options, FALSE);
  g_autoptr (CugModule) module =
      CUG_OK (cug_module_compile_file (get_context (), path, options, &error));
  assert_signature (module, "one", "float *x, int n");
  return CUG_OK (cug_module_get_image (module, &error));
}

static void
test_encodings (void)
{
#define SOURCE(start, end)                                                                   \
  start "#include \"parts/a header.h\"" end "extern \"C\" __global__ void one (Real *x," end \
        " int n) { x[0] = TWICE (n); }" end
#define HEADER(start, end) start "#include \"inner.h\"" end "#define TWICE(n) \\" end " (2 * n)" end
#define VARIANT(start, end)                  \
  {                                          \
    SOURCE (start, end), HEADER (start, end) \
  }
  const char *variants[][2] = {
    VARIANT ("\xef\xbb\xbf", "\n"),
    VARIANT ("", "\r\n"),
    VARIANT ("\xef\xbb\xbf/* größer, 大きい, 🙂 */", "\r\n"),
    VARIANT ("/* Latin-1: gr\xf6\xdf */", "\n"),
  };
  g_autoptr (GBytes) expected = compile_file_to_image (SOURCE ("", "\n"), HEADER ("", "\n"));

  for (gsize i = 0; i < G_N_ELEMENTS (variants); i++)
    {
      g_autoptr (GBytes) image = compile_file_to_image (variants[i][0], variants[i][1]);
      cug_assert_bytes_equal (image, expected);
    }

  g_autoptr (CugModule) module = compile ("\xef\xbb\xbf" ONE_KERNEL "// é\r\n", NULL);
  assert_signature (module, "one", "float *x, int n");
}

static void
test_bad_file (void)
{
  g_autoptr (GError) failure = NULL;
  g_assert_null (cug_module_compile_file (get_context (), "/no/such/file.cu", NULL, &failure));
  g_assert_error (failure, G_FILE_ERROR, G_FILE_ERROR_NOENT);

  g_autofree char *path = write_file ("binary.cu", "");
  CUG_OK (g_file_set_contents (path, "\177ELF\0\1", 6, &error));
  CUG_FAILS_WITH (cug_module_compile_file (get_context (), path, NULL, &error), COMPILATION,
                  "not text");
}

static GAsyncResult *
compile_and_wait (CugContext *context, const char *source)
{
  GAsyncResult *result = NULL;

  cug_module_compile_async (context, source, NULL, NULL, cug_test_store_result, &result);
  g_assert_null (result);
  return cug_test_wait_for_result (&result);
}

static void
test_async (void)
{
  g_autoptr (GAsyncResult) good = compile_and_wait (get_context (), ONE_KERNEL "// async");
  g_autoptr (CugModule) module = CUG_OK (cug_module_compile_finish (good, &error));
  assert_signature (module, "one", "float *x, int n");
  CUG_FAILS (cug_module_compile_finish (good, &error), INVALID_ARGUMENT);

  g_autoptr (GAsyncResult) bad =
      compile_and_wait (get_context (), "__global__ void one (nonsense x) {}");
  CUG_FAILS_WITH (cug_module_compile_finish (bad, &error), COMPILATION, "nonsense");
}

static void
test_async_closed (void)
{
  g_autoptr (CugContext) context =
      CUG_OK (cug_context_new_primary (cug_context_get_device (get_context ()), &error));
  g_autoptr (GAsyncResult) during = NULL;

  cug_module_compile_async (context, ONE_KERNEL, NULL, NULL, cug_test_store_result, &during);
  cug_context_close (context);
  CUG_FAILS (cug_module_compile_finish (cug_test_wait_for_result (&during), &error), CLOSED);

  g_autoptr (GAsyncResult) after = compile_and_wait (context, ONE_KERNEL);
  CUG_FAILS (cug_module_compile_finish (after, &error), CLOSED);
}

/* The process then exits while the compiler still runs. */
static void
test_async_cancelled (void)
{
  if (!cug_test_in_subprocess ())
    return;

  g_autoptr (GCancellable) cancellable = g_cancellable_new ();
  g_autoptr (GError) failure = NULL;
  g_autoptr (GAsyncResult) result = NULL;
  g_autoptr (CugCompileOptions) options = cug_compile_options_new ();

  cug_compile_options_set_use_cache (options, FALSE);
  cug_module_compile_async (get_context (), "#include <cuda_fp16.h>\n" ONE_KERNEL, options,
                            cancellable, cug_test_store_result, &result);
  g_usleep (g_test_rand_int_range (0, 100000));
  g_cancellable_cancel (cancellable);
  g_assert_null (cug_module_compile_finish (cug_test_wait_for_result (&result), &failure));
  g_assert_error (failure, G_IO_ERROR, G_IO_ERROR_CANCELLED);
}

static gboolean
pose_as (int major, int minor, int driver_version)
{
  if (cug_test_skip_unless_fake ("it poses as another GPU and driver") ||
      !cug_test_in_subprocess ())
    return FALSE;

  cug_test_get_fake ()->set_attribute (CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, major);
  cug_test_get_fake ()->set_attribute (CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, minor);
  if (driver_version != 0)
    cug_test_get_fake ()->set_version (driver_version);
  return TRUE;
}

static char *
get_compiler_name (void)
{
  int major;
  int minor;

  CUG_OK (cug_get_compiler_version (&major, &minor, &error));
  return g_strdup_printf ("NVRTC %d.%d", major, minor);
}

static void
test_own_architecture (void)
{
  int major;
  int minor;
  cug_device_get_compute_capability (cug_context_get_device (get_context ()), &major, &minor);

  g_autofree char *expected = g_strdup_printf ("sm_%d%d", major, minor);
  g_assert_cmpstr (cug_module_get_architecture (get_test_module ()), ==, expected);
  g_assert_true (g_file_test (CUG_OK (cug_get_compiler_path (&error)), G_FILE_TEST_IS_REGULAR));
}

static void
test_newer_sibling (void)
{
  if (pose_as (9, 5, 0))
    g_assert_cmpstr (cug_module_get_architecture (get_test_module ()), ==, "sm_90");
}

static void
test_newer_family (void)
{
  if (!pose_as (25, 0, 99000))
    return;

  const char *architecture = cug_module_get_architecture (get_test_module ());
  g_assert_true (g_str_has_prefix (architecture, "compute_"));
  g_assert_cmpint (g_ascii_strtoll (architecture + strlen ("compute_"), NULL, 10), >=, 90);
  assert_signature (get_test_module (), "iota", "float *x, int n");
}

static void
test_older_gpu (void)
{
  if (!pose_as (3, 5, 0))
    return;

  g_autofree char *compiler = get_compiler_name ();
  CUG_FAILS_WITH (cug_module_compile (get_context (), ONE_KERNEL, &error), NOT_SUPPORTED, "3.5");
  CUG_FAILS_WITH (cug_module_compile (get_context (), ONE_KERNEL, &error), NOT_SUPPORTED, compiler);
}

static void
test_older_driver (void)
{
  if (!pose_as (25, 0, 12000))
    return;

  g_autofree char *compiler = get_compiler_name ();
  const char *words[] = { "CUDA 12.0", compiler, "CUDA_ERROR_UNSUPPORTED_PTX_VERSION" };
  for (gsize i = 0; i < G_N_ELEMENTS (words); i++)
    {
      cug_test_get_fake ()->fail_call ("cuModuleLoadDataEx", 1, CUDA_ERROR_UNSUPPORTED_PTX_VERSION);
      CUG_FAILS_WITH (cug_module_compile (get_context (), ONE_KERNEL, &error), COMPILATION,
                      words[i]);
    }
}

static void
test_no_compiler (void)
{
  if (!cug_test_in_subprocess ())
    return;

  g_setenv ("CUG_NVRTC", "/no/such/libnvrtc.so", TRUE);
  CUG_FAILS_WITH (cug_get_compiler_version (NULL, NULL, &error), NOT_SUPPORTED, "CUG_NVRTC");
  CUG_FAILS_WITH (cug_module_compile (get_context (), "", &error), NOT_SUPPORTED, "/no/such");
}

int
main (int argc, char **argv)
{
  compute_test_init (&argc, &argv);
  g_test_add_func ("/compile/log", test_log);
  g_test_add_func ("/compile/error", test_error);
  g_test_add_func ("/compile/bad-options", test_bad_options);
  g_test_add_func ("/compile/options", test_options);
  g_test_add_func ("/compile/templates", test_templates);
  g_test_add_func ("/compile/encodings", test_encodings);
  g_test_add_func ("/compile/bad-file", test_bad_file);
  g_test_add_func ("/compile/async/result", test_async);
  g_test_add_func ("/compile/async/closed", test_async_closed);
  g_test_add_func ("/compile/async/cancelled", test_async_cancelled);
  g_test_add_func ("/compile/versions/own-architecture", test_own_architecture);
  g_test_add_func ("/compile/versions/newer-sibling", test_newer_sibling);
  g_test_add_func ("/compile/versions/newer-family", test_newer_family);
  g_test_add_func ("/compile/versions/older-gpu", test_older_gpu);
  g_test_add_func ("/compile/versions/older-driver", test_older_driver);
  g_test_add_func ("/compile/versions/no-compiler", test_no_compiler);
  return compute_test_run ();
}
