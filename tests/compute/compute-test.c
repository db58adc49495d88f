/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "compute-test.h"

#include <ftw.h>
#include <stdio.h>

static char *scratch;
static char *test_source;
static CugContext *context;
static CugModule *test_module;

void
compute_test_init (int *argc, char ***argv)
{
  scratch = CUG_OK (g_dir_make_tmp ("cugraphics test-XXXXXX", &error));
  g_setenv ("XDG_CACHE_HOME", scratch, TRUE);
  g_unsetenv ("CUG_CACHE_SIZE");
  cug_test_init (argc, argv);
}

static int
remove_entry (const char *path, const struct stat *status, int kind, struct FTW *position)
{
  return remove (path);
}

int
compute_test_run (void)
{
  int status = g_test_run ();

  g_clear_object (&test_module);
  g_clear_object (&context);
  g_free (test_source);
  nftw (scratch, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
  g_free (scratch);
  return status;
}

CugContext *
get_context (void)
{
  if (context == NULL)
    context = cug_test_get_default_context ();
  return context;
}

const char *
get_test_source (void)
{
  g_autofree char *path = g_test_build_filename (G_TEST_DIST, "kernels.cu", NULL);

  if (test_source == NULL)
    CUG_OK (g_file_get_contents (path, &test_source, NULL, &error));
  return test_source;
}

CugModule *
get_test_module (void)
{
  if (test_module == NULL)
    test_module = compile (get_test_source (), NULL);
  return test_module;
}

CugKernel *
get_test_kernel (const char *name)
{
  return CUG_OK (cug_module_get_kernel (get_test_module (), name, &error));
}

CugModule *
compile (const char *source, CugCompileOptions *options)
{
  return CUG_OK (cug_module_compile_with_options (get_context (), source, options, &error));
}

void
assert_signature (CugModule *module, const char *name, const char *expected)
{
  g_autoptr (CugKernel) kernel = CUG_OK (cug_module_get_kernel (module, name, &error));

  g_assert_cmpstr (cug_kernel_get_signature (kernel), ==, expected);
}

char *
write_file (const char *name, const char *text)
{
  char *path = g_build_filename (scratch, name, NULL);
  g_autofree char *folder = g_path_get_dirname (path);

  g_assert_no_errno (g_mkdir_with_parents (folder, 0700));
  CUG_OK (g_file_set_contents (path, text, -1, &error));
  return path;
}

char *
get_cache_folder (void)
{
  return g_build_filename (scratch, "cugraphics", "kernels", NULL);
}

CugTensor *
new_ramp (gint64 n, float first)
{
  CugTensor *tensor = CUG_OK (cug_tensor_new (get_context (), CUG_DTYPE_FLOAT32, &n, 1, &error));
  g_autofree float *values = g_new (float, n);

  for (gint64 i = 0; i < n; i++)
    values[i] = first + (float) i;
  CUG_OK (cug_tensor_write_data (tensor, values, n * sizeof (float), NULL, &error));
  return tensor;
}

void
assert_ramp (CugTensor *tensor, float first, float step)
{
  g_autoptr (GBytes) bytes = CUG_OK (cug_tensor_read (tensor, NULL, &error));
  const float *values = g_bytes_get_data (bytes, NULL);

  for (gsize i = 0; i < cug_tensor_get_n_elements (tensor); i++)
    g_assert_cmpfloat (values[i], ==, first + (float) i * step);
}

int
read_int (CugBuffer *buffer, CugStream *stream)
{
  int value;

  CUG_OK (cug_buffer_read_data (buffer, &value, sizeof value, 0, stream, &error));
  return value;
}

gboolean
launch_gradient (CugKernel *gradient,
                 CugSurface *surface,
                 int width,
                 int height,
                 int frame,
                 CugStream *stream,
                 GError **error)
{
  return cug_kernel_launch_over_with (gradient, CUG_DIMS (width, height), 0, stream, error,
                                      OBJECT (surface), INT (width), INT (height), INT (frame),
                                      G_TYPE_INVALID);
}

void
assert_gradient (const guint8 *pixels, int width, int height, int frame)
{
  for (int y = 0; y < height; y++)
    for (int x = 0; x < width; x++, pixels += 4)
      {
        const guint8 expected[] = { x + frame, y, x ^ y, 255 };
        g_assert_cmpmem (pixels, 4, expected, 4);
      }
}
