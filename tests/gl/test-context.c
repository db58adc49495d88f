/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include <epoxy/egl.h>
#include <tests/support/cug-test-gl.h>
#include <tests/support/cug-test.h>

static CugGLContext *
new_headless (void)
{
  return CUG_OK (cug_gl_context_new_headless (NULL, &error));
}

static guint64
get_handle (CugGLContext *gl)
{
  return CUG_OK (cug_gl_context_get_handle (gl, &error));
}

static EGLDisplay
get_display (CugGLContext *gl)
{
  return cug_test_to_pointer (CUG_OK (cug_gl_context_get_display_handle (gl, &error)));
}

static gboolean
exists (EGLDisplay display, guint64 handle)
{
  EGLint type;

  return (gboolean) eglQueryContext (display, cug_test_to_pointer (handle), EGL_CONTEXT_CLIENT_TYPE,
                                     &type);
}

/* Of those that a context or its group has among the first few names. */
static int
count_objects (void)
{
  int count = 0;

  for (GLuint name = 1; name < 64; name++)
    count += glIsShader (name) + glIsVertexArray (name);
  return count;
}

static void
test_headless (gconstpointer data)
{
  CugGLApi api = GPOINTER_TO_INT (data);
  CugDevice *device = CUG_OK (cug_device_get (0, &error));
  CugGLContext *gl = CUG_OK (cug_gl_context_new_headless_with_api (device, api, &error));
  int major;
  int minor;

  g_assert_false (cug_gl_context_is_current (gl));
  g_assert_cmpuint (cug_test_gl_get_current_handle (), ==, 0);
  CUG_OK (cug_gl_context_make_current (gl, &error));
  g_assert_true (cug_gl_context_is_current (gl));
  g_assert_cmpuint (cug_test_gl_get_current_handle (), ==, get_handle (gl));

  g_assert_cmpint (cug_gl_context_get_platform (gl), ==, CUG_GL_PLATFORM_EGL);
  g_assert_cmpint (cug_gl_context_get_api (gl), ==,
                   api == CUG_GL_API_ANY ? CUG_GL_API_COMPATIBILITY : api);
  g_assert_cmpint (epoxy_is_desktop_gl (), ==, api != CUG_GL_API_GLES);
  g_assert_cmpstr (cug_gl_context_get_vendor (gl), ==, (const char *) glGetString (GL_VENDOR));
  g_assert_cmpstr (cug_gl_context_get_renderer (gl), ==, (const char *) glGetString (GL_RENDERER));
  g_assert_cmpstr (cug_gl_context_get_version_string (gl), ==,
                   (const char *) glGetString (GL_VERSION));
  cug_gl_context_get_version (gl, &major, &minor);
  g_assert_cmpint (major * 10 + minor, ==, epoxy_gl_version ());
  g_assert_cmpuint (glGetError (), ==, GL_NO_ERROR);

  CugGLContext *current = CUG_OK (cug_gl_context_get_current (&error));
  g_assert_true (current == gl);
  g_object_unref (current);

  CUG_OK (cug_gl_context_release_current (gl, &error));
  CUG_OK (cug_gl_context_release_current (gl, &error));
  g_assert_cmpuint (cug_test_gl_get_current_handle (), ==, 0);
  g_assert_finalize_object (gl);
}

static void
test_close (void)
{
  g_autoptr (CugGLContext) gl = new_headless ();
  g_autofree char *renderer = g_strdup (cug_gl_context_get_renderer (gl));
  EGLDisplay display = get_display (gl);
  guint64 handle = get_handle (gl);

  CUG_OK (cug_gl_context_make_current (gl, &error));
  cug_gl_context_close (gl);
  cug_gl_context_close (gl);
  g_assert_true (cug_gl_context_is_closed (gl));
  g_assert_cmpuint (cug_test_gl_get_current_handle (), ==, 0);
  g_assert_cmpstr (cug_gl_context_get_renderer (gl), ==, renderer);
  CUG_FAILS (cug_gl_context_make_current (gl, &error), CLOSED);

  cug_drain_releases ();
  g_assert_false (exists (display, handle));
}

static void
test_dropped_while_current (void)
{
  g_autoptr (CugGLContext) next = new_headless ();
  CugGLContext *gl = new_headless ();
  EGLDisplay display = get_display (gl);
  guint64 handle = get_handle (gl);

  CUG_OK (cug_gl_context_make_current (gl, &error));
  g_assert_finalize_object (gl);
  cug_drain_releases ();
  g_assert_cmpuint (cug_test_gl_get_current_handle (), ==, handle);
  g_assert_true (exists (display, handle));

  CUG_OK (cug_gl_context_make_current (next, &error));
  cug_drain_releases ();
  g_assert_false (exists (display, handle));
  cug_gl_context_close (next);
}

static void
test_bad_arguments (void)
{
  g_autoptr (CugGLContext) gl = g_object_new (CUG_TYPE_GL_CONTEXT, NULL);
  g_autoptr (CugDevice) unmade = g_object_new (CUG_TYPE_DEVICE, NULL);
  CugDevice *device = CUG_OK (cug_device_get (0, &error));

  g_assert_true (cug_gl_context_is_closed (gl));
  g_assert_false (cug_gl_context_is_current (gl));
  g_assert_cmpstr (cug_gl_context_get_vendor (gl), ==, "");
  g_assert_cmpint (cug_gl_context_get_platform (gl), ==, CUG_GL_PLATFORM_NONE);
  CUG_FAILS (cug_gl_context_make_current (gl, &error), CLOSED);
  CUG_FAILS (cug_gl_context_release_current (gl, &error), CLOSED);
  CUG_FAILS (cug_gl_context_get_handle (gl, &error), CLOSED);
  CUG_FAILS (cug_gl_context_get_display_handle (gl, &error), CLOSED);
  CUG_FAILS (cug_gl_context_check_interop (gl, device, &error), CLOSED);
  CUG_FAILS (cug_gl_context_new_headless (unmade, &error), CLOSED);
  CUG_FAILS (cug_gl_context_new_headless_with_api (device, 99, &error), INVALID_ARGUMENT);
}

static void
test_none_current (void)
{
  if (cug_test_in_subprocess ())
    CUG_FAILS_WITH (cug_gl_context_get_current (&error), GL_NOT_CURRENT, "No GL context");
}

static gpointer
find_busy (gpointer gl)
{
  g_assert_false (cug_gl_context_is_current (gl));
  CUG_FAILS_WITH (cug_gl_context_make_current (gl, &error), BUSY, "another thread");
  return NULL;
}

static gpointer
take_and_end (gpointer gl)
{
  CUG_OK (cug_gl_context_make_current (gl, &error));
  return NULL;
}

static void
test_threads (void)
{
  if (!cug_test_in_subprocess ())
    return;

  g_autoptr (CugGLContext) gl = new_headless ();
  CUG_OK (cug_gl_context_make_current (gl, &error));
  g_thread_join (g_thread_new (NULL, find_busy, gl));
  CUG_OK (cug_gl_context_release_current (gl, &error));

  /* A thread that ends gives the context back. */
  g_thread_join (g_thread_new (NULL, take_and_end, gl));
  CUG_OK (cug_gl_context_make_current (gl, &error));
}

static void
test_foreign (gconstpointer data)
{
  CugGLApi api = GPOINTER_TO_INT (data);
  g_autoptr (CugTestGL) foreign = cug_test_gl_new_egl (api, NULL);
  GLuint vertex_array;
  GLint bound;

  cug_test_gl_make_current (foreign);
  glGenVertexArrays (1, &vertex_array);
  glBindVertexArray (vertex_array);
  glEnable (GL_NONE);

  CugGLContext *gl = CUG_OK (cug_gl_context_get_current (&error));
  g_assert_cmpint (cug_gl_context_get_api (gl), ==, api);
  g_assert_cmpuint (get_handle (gl), ==, cug_test_gl_get_handle (foreign));
  CUG_OK (cug_gl_context_make_current (gl, &error));
  CUG_FAILS (cug_gl_context_release_current (gl, &error), NOT_SUPPORTED);

  glGetIntegerv (GL_VERTEX_ARRAY_BINDING, &bound);
  g_assert_cmpint (bound, ==, vertex_array);
  g_assert_cmpuint (glGetError (), ==, GL_INVALID_ENUM);
  g_assert_cmpuint (glGetError (), ==, GL_NO_ERROR);

  cug_test_gl_clear_current ();
  CUG_FAILS_WITH (cug_gl_context_make_current (gl, &error), NOT_SUPPORTED, "hooks");
  g_assert_cmpuint (cug_test_gl_get_current_handle (), ==, 0);

  cug_test_gl_make_current (foreign);
  g_assert_finalize_object (gl);
  g_assert_cmpint (count_objects (), ==, 1);
}

static void
test_foreign_stays_current (void)
{
  g_autoptr (CugTestGL) foreign = cug_test_gl_new_egl (CUG_GL_API_GLES, NULL);
  EGLenum api = eglQueryAPI ();

  cug_test_gl_make_current (foreign);
  g_autoptr (CugGLContext) gl = new_headless ();
  cug_gl_context_close (gl);
  g_assert_cmpuint (cug_test_gl_get_current_handle (), ==, cug_test_gl_get_handle (foreign));
  g_assert_cmpuint (eglQueryAPI (), ==, api);
}

static void
test_sentinel_waits (void)
{
  g_autoptr (CugTestGL) foreign = cug_test_gl_new_egl (CUG_GL_API_CORE, NULL);

  cug_test_gl_make_current (foreign);
  CugGLContext *gl = CUG_OK (cug_gl_context_get_current (&error));
  int n_of_one = count_objects ();
  cug_test_gl_clear_current ();
  g_object_unref (gl);

  cug_test_gl_make_current (foreign);
  gl = CUG_OK (cug_gl_context_get_current (&error));
  g_assert_cmpint (count_objects (), ==, n_of_one);
  g_object_unref (gl);
  g_assert_cmpint (count_objects (), ==, 0);
}

/* With and without a share group that outlives the context. */
static void
test_handle_reuse (gconstpointer is_shared)
{
  g_autoptr (CugTestGL) root = is_shared ? cug_test_gl_new_egl (CUG_GL_API_CORE, NULL) : NULL;
  g_autoptr (GPtrArray) older = g_ptr_array_new_with_free_func (g_object_unref);
  gboolean was_reused = FALSE;

  for (int i = 0; i < 24 && !was_reused; i++)
    {
      g_autoptr (CugTestGL) foreign = cug_test_gl_new_egl (CUG_GL_API_CORE, root);

      cug_test_gl_make_current (foreign);
      CugGLContext *gl = CUG_OK (cug_gl_context_get_current (&error));
      for (guint j = 0; j < older->len; j++)
        {
          g_assert_true (older->pdata[j] != gl);
          g_assert_false (cug_gl_context_is_current (older->pdata[j]));
          was_reused |= get_handle (older->pdata[j]) == get_handle (gl);
        }
      g_assert_true (cug_gl_context_is_current (gl));
      g_assert_cmpuint (glGetError (), ==, GL_NO_ERROR);
      g_ptr_array_add (older, gl);
    }
  if (!was_reused)
    g_test_skip ("The GL driver reused no handle");
}

static void
test_destroyed_while_current (void)
{
  if (!cug_test_in_subprocess ())
    return;

  g_autoptr (CugTestGL) foreign = cug_test_gl_new_egl (CUG_GL_API_CORE, NULL);
  cug_test_gl_make_current (foreign);
  CugGLContext *gl = CUG_OK (cug_gl_context_get_current (&error));
  g_assert_true (eglDestroyContext (get_display (gl), cug_test_to_pointer (get_handle (gl))));

  /* Drivers differ in whether the handle stays valid until the context is released. */
  g_assert_cmpint (cug_gl_context_is_current (gl), ==, exists (get_display (gl), get_handle (gl)));
  g_assert_finalize_object (gl);
}

static void
test_display_terminated (void)
{
  if (!cug_test_in_subprocess ())
    return;

  CugGLContext *gl = new_headless ();
  g_assert_true (eglTerminate (get_display (gl)));
  g_autoptr (CugTestGL) foreign = cug_test_gl_new_egl (CUG_GL_API_CORE, NULL);

  CUG_FAILS_WITH (cug_gl_context_make_current (gl, &error), CLOSED, "terminated");
  g_assert_finalize_object (gl);
  cug_drain_releases ();
  cug_test_gl_make_current (foreign);

  g_autoptr (CugGLContext) next = new_headless ();
  CUG_OK (cug_gl_context_make_current (next, &error));
}

static void
test_exit_while_releasing (void)
{
  if (!cug_test_in_subprocess ())
    return;

  /* CUDA comes first, so that GL's exit handlers would run before the library's. */
  g_autoptr (CugContext) context = cug_test_get_default_context ();
  CugGLContext *all[6];
  for (gsize i = 0; i < G_N_ELEMENTS (all); i++)
    all[i] = new_headless ();
  CUG_OK (cug_gl_context_make_current (all[0], &error));
  for (gsize i = 0; i < G_N_ELEMENTS (all); i++)
    g_object_unref (all[i]);
}

int
main (int argc, char **argv)
{
  static const char *const apis[] = { "any", "core", "compatibility", "gles" };

  cug_test_init (&argc, &argv);
  for (int api = 0; api < (int) G_N_ELEMENTS (apis); api++)
    {
      g_autofree char *headless = g_strconcat ("/gl/context/headless/", apis[api], NULL);
      g_autofree char *foreign = g_strconcat ("/gl/context/foreign/", apis[api], NULL);

      g_test_add_data_func (headless, GINT_TO_POINTER (api), test_headless);
      if (api != CUG_GL_API_ANY)
        g_test_add_data_func (foreign, GINT_TO_POINTER (api), test_foreign);
    }
  g_test_add_func ("/gl/context/close", test_close);
  g_test_add_func ("/gl/context/dropped-while-current", test_dropped_while_current);
  g_test_add_func ("/gl/context/bad-arguments", test_bad_arguments);
  g_test_add_func ("/gl/context/none-current", test_none_current);
  g_test_add_func ("/gl/context/threads", test_threads);
  g_test_add_func ("/gl/context/foreign-stays-current", test_foreign_stays_current);
  g_test_add_func ("/gl/context/sentinel-waits", test_sentinel_waits);
  g_test_add_data_func ("/gl/context/handle-reuse/alone", NULL, test_handle_reuse);
  g_test_add_data_func ("/gl/context/handle-reuse/shared", "", test_handle_reuse);
  g_test_add_func ("/gl/context/destroyed-while-current", test_destroyed_while_current);
  g_test_add_func ("/gl/context/display-terminated", test_display_terminated);
  g_test_add_func ("/gl/context/exit-while-releasing", test_exit_while_releasing);
  return g_test_run ();
}
