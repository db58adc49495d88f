/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "compute-test.h"

#include <glib/gstdio.h>

#define SOURCE "extern \"C\" __global__ void one (const float *x, cudaSurfaceObject_t s) { int u; }"

static gboolean
is_hit (const char *source, CugCompileOptions *options)
{
  g_autoptr (CugModule) module = compile (source, options);

  return cug_module_is_from_cache (module);
}

static void
assert_miss_then_hit (const char *source, CugCompileOptions *options)
{
  g_assert_false (is_hit (source, options));
  g_assert_true (is_hit (source, options));
}

static GPtrArray *
list_entries (void)
{
  g_autofree char *folder = get_cache_folder ();
  g_autoptr (GDir) listing = g_dir_open (folder, 0, NULL);
  GPtrArray *paths = g_ptr_array_new_with_free_func (g_free);

  for (const char *name; listing != NULL && (name = g_dir_read_name (listing)) != NULL;)
    g_ptr_array_add (paths, g_build_filename (folder, name, NULL));
  return paths;
}

static void
empty_cache (void)
{
  g_autoptr (GPtrArray) paths = list_entries ();

  for (guint i = 0; i < paths->len; i++)
    g_assert_no_errno (g_unlink (paths->pdata[i]));
}

static guint
count_entries (void)
{
  g_autoptr (GPtrArray) paths = list_entries ();

  return paths->len;
}

static char *
read_only_entry (char **data, gsize *size)
{
  g_autoptr (GPtrArray) paths = list_entries ();

  g_assert_cmpuint (paths->len, ==, 1);
  CUG_OK (g_file_get_contents (paths->pdata[0], data, size, &error));
  return g_strdup (paths->pdata[0]);
}

static void
test_same_module (void)
{
  empty_cache ();
  g_autoptr (CugModule) first = compile (SOURCE, NULL);
  g_autoptr (CugModule) second = compile (SOURCE, NULL);
  g_autoptr (GBytes) first_image = CUG_OK (cug_module_get_image (first, &error));
  g_autoptr (GBytes) second_image = CUG_OK (cug_module_get_image (second, &error));

  g_assert_false (cug_module_is_from_cache (first));
  g_assert_true (cug_module_is_from_cache (second));
  cug_assert_bytes_equal (first_image, second_image);
  g_assert_cmpstr (cug_module_get_log (first), !=, "");
  g_assert_cmpstr (cug_module_get_log (first), ==, cug_module_get_log (second));
  g_assert_cmpstr (cug_module_get_architecture (first), ==, cug_module_get_architecture (second));
  assert_signature (second, "one", "const float *x, cudaSurfaceObject_t s");
}

static void
test_key (void)
{
  g_autoptr (CugCompileOptions) options = cug_compile_options_new ();

  empty_cache ();
  assert_miss_then_hit (SOURCE, options);
  assert_miss_then_hit (SOURCE " ", options);
  cug_compile_options_define (options, "A", "1");
  assert_miss_then_hit (SOURCE, options);
  cug_compile_options_add_header (options, "a.h", "// 1");
  assert_miss_then_hit (SOURCE, options);
  cug_compile_options_add_header (options, "a.h", "// 2");
  assert_miss_then_hit (SOURCE, options);
  cug_compile_options_add_name_expression (options, "one");
  assert_miss_then_hit (SOURCE, options);
  cug_compile_options_add_flag (options, "-arch=compute_75");
  assert_miss_then_hit (SOURCE, options);
}

static void
test_headers_on_disk (void)
{
  const char *source = "#include <outer.h>\nextern \"C\" __global__ void one (Type x) {}";
  g_autofree char *outer = write_file ("include/outer.h", "#include \"deep/inner.h\"");
  g_autofree char *folder = g_path_get_dirname (outer);
  g_autofree char *flag = g_strconcat ("-I", folder, NULL);
  g_autoptr (CugCompileOptions) options = cug_compile_options_new ();

  cug_compile_options_add_flag (options, flag);
  g_free (write_file ("include/deep/inner.h", "typedef short Type;"));
  assert_miss_then_hit (source, options);

  g_free (write_file ("include/deep/inner.h", "typedef float Type;"));
  g_autoptr (CugModule) module = compile (source, options);
  assert_signature (module, "one", "float x");

  const char *computed = "#define NAME <outer.h>\n#include NAME\n";
  g_assert_false (is_hit (computed, options));
  g_assert_false (is_hit (computed, options));
}

static void
test_damage (void)
{
  empty_cache ();
  is_hit (SOURCE, NULL);

  g_autofree char *data = NULL;
  gsize size;
  g_autofree char *path = read_only_entry (&data, &size);
  const gsize lengths[] = { 0, size / 2, size };

  data[size * 3 / 4] ^= 1;
  for (gsize i = 0; i < G_N_ELEMENTS (lengths); i++)
    {
      CUG_OK (g_file_set_contents (path, data, (gssize) lengths[i], &error));
      assert_miss_then_hit (SOURCE, NULL);
    }
}

static void
test_bound (void)
{
  empty_cache ();
  is_hit (SOURCE "// a", NULL);

  g_autofree char *data = NULL;
  gsize size;
  g_free (read_only_entry (&data, &size));
  g_autofree char *limit = g_strdup_printf ("%zu", size * 5 / 2);
  g_setenv ("CUG_CACHE_SIZE", limit, TRUE);

  /* File times move in steps of some milliseconds. */
  is_hit (SOURCE "// b", NULL);
  g_usleep (20000);
  g_assert_true (is_hit (SOURCE "// a", NULL));
  is_hit (SOURCE "// c", NULL);
  g_assert_cmpuint (count_entries (), ==, 2);
  g_assert_true (is_hit (SOURCE "// a", NULL));
  g_assert_false (is_hit (SOURCE "// b", NULL));
  g_unsetenv ("CUG_CACHE_SIZE");
}

static void
test_off (void)
{
  g_autoptr (CugCompileOptions) options = cug_compile_options_new ();

  empty_cache ();
  cug_compile_options_set_use_cache (options, FALSE);
  g_assert_false (is_hit (SOURCE, options));
  g_setenv ("CUG_CACHE_SIZE", "0", TRUE);
  g_assert_false (is_hit (SOURCE, NULL));
  g_unsetenv ("CUG_CACHE_SIZE");
  g_assert_cmpuint (count_entries (), ==, 0);
}

static void
test_unwritable (void)
{
  g_autofree char *folder = get_cache_folder ();

  empty_cache ();
  g_rmdir (folder);
  g_free (write_file ("cugraphics/kernels", "a file in the folder's place"));
  g_assert_false (is_hit (SOURCE, NULL));
  g_assert_no_errno (g_unlink (folder));
}

static gpointer
compile_twice (gpointer unused)
{
  is_hit (SOURCE, NULL);
  return GINT_TO_POINTER (is_hit (SOURCE, NULL));
}

static void
test_racing_writers (void)
{
  GThread *threads[4];

  get_context ();
  empty_cache ();
  for (gsize i = 0; i < G_N_ELEMENTS (threads); i++)
    threads[i] = g_thread_new ("compile", compile_twice, NULL);
  for (gsize i = 0; i < G_N_ELEMENTS (threads); i++)
    g_assert_nonnull (g_thread_join (threads[i]));
  g_assert_cmpuint (count_entries (), ==, 1);
}

int
main (int argc, char **argv)
{
  compute_test_init (&argc, &argv);
  g_test_add_func ("/cache/same-module", test_same_module);
  g_test_add_func ("/cache/key", test_key);
  g_test_add_func ("/cache/headers-on-disk", test_headers_on_disk);
  g_test_add_func ("/cache/damage", test_damage);
  g_test_add_func ("/cache/bound", test_bound);
  g_test_add_func ("/cache/off", test_off);
  g_test_add_func ("/cache/unwritable", test_unwritable);
  g_test_add_func ("/cache/racing-writers", test_racing_writers);
  return compute_test_run ();
}
