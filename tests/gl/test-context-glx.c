/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include <tests/support/cug-test-gl.h>
#include <tests/support/cug-test.h>

static void
test_current (gconstpointer data)
{
  CugGLApi api = GPOINTER_TO_INT (data);
  if (cug_test_gl_skip_unless_glx ())
    return;

  g_autoptr (CugTestGL) foreign = cug_test_gl_new_glx (api, NULL);
  g_autoptr (CugTestGL) sibling = cug_test_gl_new_glx (api, foreign);
  cug_test_gl_make_current (foreign);
  CugGLContext *gl = CUG_OK (cug_gl_context_get_current (&error));

  g_assert_cmpint (cug_gl_context_get_platform (gl), ==, CUG_GL_PLATFORM_GLX);
  g_assert_cmpint (cug_gl_context_get_api (gl), ==, api);
  g_assert_cmpuint (CUG_OK (cug_gl_context_get_handle (gl, &error)), ==,
                    cug_test_gl_get_handle (foreign));
  g_assert_cmpuint (CUG_OK (cug_gl_context_get_display_handle (gl, &error)), ==,
                    cug_test_gl_get_display_handle (foreign));
  g_assert_true (cug_gl_context_is_current (gl));
  g_assert_cmpuint (glGetError (), ==, GL_NO_ERROR);

  cug_test_gl_make_current (sibling);
  g_assert_false (cug_gl_context_is_current (gl));
  g_assert_finalize_object (gl);
  g_assert_cmpuint (cug_test_gl_get_current_handle (), ==, cug_test_gl_get_handle (sibling));
}

static gpointer
try_headless (gpointer unused)
{
  CUG_FAILS_WITH (cug_gl_context_new_headless (NULL, &error), NOT_SUPPORTED, "GLX");
  return NULL;
}

static void
test_no_mixing (void)
{
  if (cug_test_gl_skip_unless_glx ())
    return;

  g_autoptr (CugTestGL) foreign = cug_test_gl_new_glx (CUG_GL_API_CORE, NULL);
  cug_test_gl_make_current (foreign);
  try_headless (NULL);

  g_autoptr (CugGLContext) gl = CUG_OK (cug_gl_context_get_current (&error));
  g_thread_join (g_thread_new (NULL, try_headless, NULL));
  g_assert_true (cug_gl_context_is_current (gl));
}

int
main (int argc, char **argv)
{
  cug_test_init (&argc, &argv);
  g_test_add_data_func ("/gl/glx/core", GINT_TO_POINTER (CUG_GL_API_CORE), test_current);
  g_test_add_data_func ("/gl/glx/compatibility", GINT_TO_POINTER (CUG_GL_API_COMPATIBILITY),
                        test_current);
  g_test_add_data_func ("/gl/glx/gles", GINT_TO_POINTER (CUG_GL_API_GLES), test_current);
  g_test_add_func ("/gl/glx/no-mixing", test_no_mixing);
  return g_test_run ();
}
