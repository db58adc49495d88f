/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include <stdio.h>
#include <tests/support/cug-test.h>

static char traced_creation[256];

static void
remember (const char *text)
{
  if (strstr (text, "cuEventCreate") != NULL)
    g_strlcpy (traced_creation, text, sizeof traced_creation);
  fputs (text, stderr);
}

static void
test_trace (void)
{
  if (!cug_test_in_subprocess_with ("CUG_DEBUG", "trace",
                                    "*cuInit = CUDA_SUCCESS*cuEventCreate*cuEventDestroy*"))
    return;

  g_set_printerr_handler (remember);
  g_autoptr (CugContext) context = cug_test_new_context ();
  g_object_unref (CUG_OK (cug_event_new (context, &error)));

  g_autofree char *handle = g_strdup_printf ("%p", (gpointer) cug_test_context_handle (context));
  g_assert_nonnull (strstr (traced_creation, handle));
}

static void
test_leaks (void)
{
  static CugEvent *volatile leaked;

  if (!cug_test_in_subprocess_with ("CUG_DEBUG", "leaks", "*vent*"))
    return;

  g_setenv ("FAKE_CUDA_LEAKS", "0", TRUE);
  g_autoptr (CugContext) context = cug_test_new_context ();
  leaked = CUG_OK (cug_event_new (context, &error));
  g_assert_nonnull (leaked);
}

static void
test_no_leaks (void)
{
  if (!cug_test_in_subprocess_with ("CUG_DEBUG", "leaks", ""))
    return;

  g_autoptr (CugContext) context = cug_test_get_default_context ();
  g_autoptr (CugStream) stream = cug_test_new_stream (context);
  g_autoptr (CugBuffer) buffer = cug_test_new_buffer (context, 4096, 1);
  g_autoptr (CugBuffer) pinned = CUG_OK (cug_buffer_new_pinned (context, 4096, &error));
  CUG_OK (cug_buffer_copy_from (pinned, buffer, stream, &error));
}

int
main (int argc, char **argv)
{
  cug_test_init (&argc, &argv);

  g_test_add_func ("/debug/trace", test_trace);
  g_test_add_func ("/debug/leaks", test_leaks);
  g_test_add_func ("/debug/no-leaks", test_no_leaks);

  return g_test_run ();
}
