/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include <glib/gstdio.h>
#include <tests/support/cug-test.h>

/* The verdict is the same however often, and by whichever door, one asks. */
static void
assert_start_fails (CugError code, const char *hint)
{
  GError *errors[4] = { NULL };

  g_assert_null (cug_device_list (&errors[0]));
  g_assert_null (cug_device_get (0, &errors[1]));
  g_assert_null (cug_context_get_default (&errors[2]));
  g_assert_null (cug_context_get_for_address (4096, &errors[3]));
  for (gsize i = 0; i < G_N_ELEMENTS (errors); i++)
    cug_test_check_failure (TRUE, errors[i], code, hint, "starting", __FILE__, __LINE__);

  cug_drain_releases ();
}

static void
test_no_driver (void)
{
  if (g_test_subprocess ())
    {
      assert_start_fails (CUG_ERROR_NO_DRIVER, "Install");
      CUG_FAILS (cug_get_driver_version (NULL, NULL, &error), NO_DRIVER);
      return;
    }

  /* An empty file ends the loader's search, wherever a driver may lie. */
  g_autofree char *folder = CUG_OK (g_dir_make_tmp ("cugraphics-XXXXXX", &error));
  g_autofree char *file = g_build_filename (folder, "libcuda.so.1", NULL);
  g_autofree char *path = g_strjoin (":", folder, g_getenv ("LD_LIBRARY_PATH"), NULL);

  CUG_OK (g_file_set_contents (file, "", 0, &error));
  cug_test_in_subprocess_with ("LD_LIBRARY_PATH", path, "");
  g_assert_no_errno (g_remove (file));
  g_assert_no_errno (g_rmdir (folder));
}

static void
test_types_need_no_driver (void)
{
  if (!cug_test_in_subprocess ())
    return;

  g_object_unref (g_object_new (CUG_TYPE_CONTEXT, NULL));
  g_object_unref (g_object_new (CUG_TYPE_TENSOR, NULL));
  g_assert_null (dlopen ("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD));
}

static void
test_hidden_devices (void)
{
  if (cug_test_in_subprocess_with ("CUDA_VISIBLE_DEVICES", "", ""))
    assert_start_fails (CUG_ERROR_NO_DEVICE, "CUDA_VISIBLE_DEVICES");
}

static void
test_init_fails (void)
{
  if (cug_test_skip_unless_fake ("makes cuInit fail") || !cug_test_in_subprocess ())
    return;

  cug_test_get_fake ()->fail_init (CUDA_ERROR_SYSTEM_DRIVER_MISMATCH);
  assert_start_fails (CUG_ERROR_NO_DRIVER, "nvidia-smi");
}

static void
test_old_driver (void)
{
  if (cug_test_skip_unless_fake ("hides a symbol") || !cug_test_in_subprocess ())
    return;

  cug_test_get_fake ()->hide_symbol ("cuCtxGetId");
  assert_start_fails (CUG_ERROR_NO_DRIVER, "cuCtxGetId");
}

static void
test_optional_symbols (void)
{
  if (cug_test_skip_unless_fake ("hides symbols") || !cug_test_in_subprocess ())
    return;

  cug_test_get_fake ()->hide_symbol ("cuGreenCtxCreate");
  cug_test_get_fake ()->hide_symbol ("cuGLGetDevices");

  g_autoptr (CugContext) context = cug_test_get_default_context ();
  g_autoptr (CugBuffer) buffer = cug_test_new_buffer (context, 64, 1);
  g_assert_true (cug_test_holds_pattern (buffer, 1, NULL));
  CUG_FAILS (cug_context_new_partition (cug_context_get_device (context), 8, &error),
             NOT_SUPPORTED);
}

static gpointer
get_default_context (gpointer unused)
{
  return CUG_OK (cug_context_get_default (&error));
}

static void
test_first_use_from_many_threads (void)
{
  GThread *threads[8];
  g_autoptr (GPtrArray) contexts = g_ptr_array_new_with_free_func (g_object_unref);

  if (!cug_test_in_subprocess ())
    return;

  for (gsize i = 0; i < G_N_ELEMENTS (threads); i++)
    threads[i] = g_thread_new ("starter", get_default_context, NULL);
  for (gsize i = 0; i < G_N_ELEMENTS (threads); i++)
    {
      g_ptr_array_add (contexts, g_thread_join (threads[i]));
      g_assert_true (contexts->pdata[i] == contexts->pdata[0]);
    }
}

static void
test_error_names_the_call (void)
{
  if (cug_test_skip_unless_fake ("makes a call fail"))
    return;

  g_autoptr (CugContext) context = cug_test_new_context ();
  cug_test_get_fake ()->fail_call ("cuEventCreate", 1, CUDA_ERROR_UNKNOWN);
  CUG_FAILS_WITH (cug_event_new (context, &error), DRIVER, "cuEventCreate");
  cug_test_get_fake ()->fail_call ("cuEventCreate", 1, CUDA_ERROR_OUT_OF_MEMORY);
  CUG_FAILS_WITH (cug_event_new (context, &error), OUT_OF_MEMORY, "CUDA_ERROR_OUT_OF_MEMORY");
  g_assert_false (cug_context_is_lost (context));
}

int
main (int argc, char **argv)
{
  cug_test_init (&argc, &argv);

  g_test_add_func ("/loading/no-driver", test_no_driver);
  g_test_add_func ("/loading/types-need-no-driver", test_types_need_no_driver);
  g_test_add_func ("/loading/hidden-devices", test_hidden_devices);
  g_test_add_func ("/loading/init-fails", test_init_fails);
  g_test_add_func ("/loading/old-driver", test_old_driver);
  g_test_add_func ("/loading/optional-symbols", test_optional_symbols);
  g_test_add_func ("/loading/first-use-from-many-threads", test_first_use_from_many_threads);
  g_test_add_func ("/loading/error-names-the-call", test_error_names_the_call);

  return g_test_run ();
}
