/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include <epoxy/egl.h>
#include <epoxy/glx.h>
#include <tests/support/cug-test-cuda.h>
#include <tests/support/cug-test-gl.h>

struct _CugTestGL
{
  EGLContext egl;
  GLXContext glx;
  Window window;
  Colormap colormap;
};

static Display *x_display;

static EGLDisplay
get_egl_display (void)
{
  static EGLDisplay display;

  if (g_once_init_enter (&display))
    {
      PFNEGLQUERYDEVICESEXTPROC query_devices = (gpointer) eglGetProcAddress ("eglQueryDevicesEXT");
      PFNEGLGETPLATFORMDISPLAYEXTPROC get_display =
          (gpointer) eglGetProcAddress ("eglGetPlatformDisplayEXT");
      EGLDeviceEXT devices[32];
      EGLint n_devices = 0;
      EGLDisplay found = EGL_NO_DISPLAY;

      g_assert_true (query_devices (G_N_ELEMENTS (devices), devices, &n_devices));
      for (int i = 0; i < n_devices && found == EGL_NO_DISPLAY; i++)
        {
          EGLDisplay candidate = get_display (EGL_PLATFORM_DEVICE_EXT, devices[i], NULL);

          if (eglInitialize (candidate, NULL, NULL))
            found = candidate;
        }
      g_assert_nonnull (found);
      g_once_init_leave (&display, found);
    }
  return display;
}

CugTestGL *
cug_test_gl_new_egl (CugGLApi api, CugTestGL *share)
{
  gboolean is_gles = api == CUG_GL_API_GLES;
  EGLDisplay display = get_egl_display ();
  EGLenum bound_api = eglQueryAPI ();
  // clang-format off
  const EGLint wanted[] = {
    EGL_SURFACE_TYPE, EGL_PBUFFER_BIT,
    EGL_RENDERABLE_TYPE, is_gles ? EGL_OPENGL_ES3_BIT : EGL_OPENGL_BIT,
    EGL_NONE,
  };
  const EGLint gles[] = { EGL_CONTEXT_MAJOR_VERSION, 3, EGL_NONE };
  const EGLint desktop[] = {
    EGL_CONTEXT_MAJOR_VERSION, 3,
    EGL_CONTEXT_MINOR_VERSION, 3,
    EGL_CONTEXT_OPENGL_PROFILE_MASK, api == CUG_GL_API_COMPATIBILITY
        ? EGL_CONTEXT_OPENGL_COMPATIBILITY_PROFILE_BIT : EGL_CONTEXT_OPENGL_CORE_PROFILE_BIT,
    EGL_NONE,
  };
  // clang-format on
  EGLConfig config;
  EGLint n_configs = 0;

  /* A test may have terminated the display. */
  g_assert_true (eglInitialize (display, NULL, NULL));
  g_assert_true (eglChooseConfig (display, wanted, &config, 1, &n_configs));
  g_assert_cmpint (n_configs, ==, 1);

  CugTestGL *self = g_new0 (CugTestGL, 1);
  g_assert_true (eglBindAPI (is_gles ? EGL_OPENGL_ES_API : EGL_OPENGL_API));
  self->egl = eglCreateContext (display, config, share != NULL ? share->egl : EGL_NO_CONTEXT,
                                is_gles ? gles : desktop);
  g_assert_nonnull (self->egl);
  eglBindAPI (bound_api);
  return self;
}

CugTestGL *
cug_test_gl_new_egl_beside (CugGLContext *gl)
{
  CugTestGL share = { cug_test_to_pointer (cug_gl_context_get_handle (gl, NULL)) };

  return cug_test_gl_new_egl (cug_gl_context_get_api (gl), &share);
}

static gboolean
open_x_display (void)
{
  if (x_display == NULL)
    {
      XInitThreads ();
      x_display = XOpenDisplay (NULL);
    }
  return x_display != NULL && epoxy_has_glx (x_display);
}

gboolean
cug_test_gl_skip_unless_glx (void)
{
  if (open_x_display ())
    return FALSE;
  g_test_skip ("Needs an X display with GLX");
  return TRUE;
}

static void
create_window (CugTestGL *self, GLXFBConfig config)
{
  XVisualInfo *visual = glXGetVisualFromFBConfig (x_display, config);
  Window root = DefaultRootWindow (x_display);

  self->colormap = XCreateColormap (x_display, root, visual->visual, AllocNone);
  XSetWindowAttributes attributes = { .colormap = self->colormap };
  self->window = XCreateWindow (x_display, root, 0, 0, 16, 16, 0, visual->depth, InputOutput,
                                visual->visual, CWColormap | CWBorderPixel, &attributes);
  XFree (visual);
}

CugTestGL *
cug_test_gl_new_glx (CugGLApi api, CugTestGL *share)
{
  static const int profiles[] = {
    [CUG_GL_API_ANY] = GLX_CONTEXT_CORE_PROFILE_BIT_ARB,
    [CUG_GL_API_CORE] = GLX_CONTEXT_CORE_PROFILE_BIT_ARB,
    [CUG_GL_API_COMPATIBILITY] = GLX_CONTEXT_COMPATIBILITY_PROFILE_BIT_ARB,
    [CUG_GL_API_GLES] = GLX_CONTEXT_ES2_PROFILE_BIT_EXT,
  };
  // clang-format off
  const int wanted[] = {
    GLX_DRAWABLE_TYPE, GLX_WINDOW_BIT,
    GLX_RED_SIZE, 8,
    GLX_DOUBLEBUFFER, True,
    None,
  };
  const int attributes[] = {
    GLX_CONTEXT_MAJOR_VERSION_ARB, 3,
    GLX_CONTEXT_MINOR_VERSION_ARB, api == CUG_GL_API_GLES ? 0 : 3,
    GLX_CONTEXT_PROFILE_MASK_ARB, profiles[api],
    None,
  };
  // clang-format on
  int n_configs = 0;

  g_assert_true (open_x_display ());
  GLXFBConfig *configs =
      glXChooseFBConfig (x_display, DefaultScreen (x_display), wanted, &n_configs);
  g_assert_cmpint (n_configs, >, 0);

  CugTestGL *self = g_new0 (CugTestGL, 1);
  create_window (self, configs[0]);
  self->glx = glXCreateContextAttribsARB (x_display, configs[0], share != NULL ? share->glx : NULL,
                                          True, attributes);
  g_assert_nonnull (self->glx);
  XFree (configs);
  return self;
}

void
cug_test_gl_free (CugTestGL *self)
{
  if (cug_test_gl_get_current_handle () == cug_test_gl_get_handle (self))
    cug_test_gl_clear_current ();

  if (self->glx != NULL)
    {
      glXDestroyContext (x_display, self->glx);
      XDestroyWindow (x_display, self->window);
      XFreeColormap (x_display, self->colormap);
    }
  else
    eglDestroyContext (get_egl_display (), self->egl);
  g_free (self);
}

void
cug_test_gl_make_current (CugTestGL *self)
{
  if (self->glx != NULL)
    g_assert_true (glXMakeCurrent (x_display, self->window, self->glx));
  else
    g_assert_true (eglMakeCurrent (get_egl_display (), EGL_NO_SURFACE, EGL_NO_SURFACE, self->egl));
}

void
cug_test_gl_clear_current (void)
{
  if (x_display != NULL && glXGetCurrentContext () != NULL)
    g_assert_true (glXMakeCurrent (x_display, None, NULL));
  else if (eglGetCurrentContext () != EGL_NO_CONTEXT)
    g_assert_true (
        eglMakeCurrent (eglGetCurrentDisplay (), EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT));
}

guint64
cug_test_gl_get_handle (CugTestGL *self)
{
  return self->glx != NULL ? (guintptr) self->glx : (guintptr) self->egl;
}

guint64
cug_test_gl_get_display_handle (CugTestGL *self)
{
  return self->glx != NULL ? (guintptr) x_display : (guintptr) get_egl_display ();
}

guint64
cug_test_gl_get_current_handle (void)
{
  if (x_display != NULL && glXGetCurrentContext () != NULL)
    return (guintptr) glXGetCurrentContext ();
  return (guintptr) eglGetCurrentContext ();
}
