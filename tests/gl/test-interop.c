/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include <epoxy/egl.h>
#include <tests/support/cug-test-gl.h>
#include <tests/support/cug-test.h>

#define N_POSED 3

static CugDevice *
get_device (int ordinal)
{
  return CUG_OK (cug_device_get (ordinal, &error));
}

static CugGLContext *
new_current (CugDevice *device)
{
  CugGLContext *gl = CUG_OK (cug_gl_context_new_headless (device, &error));

  CUG_OK (cug_gl_context_make_current (gl, &error));
  return gl;
}

static gboolean
is_nvidia (CugGLContext *gl)
{
  return strstr (cug_gl_context_get_vendor (gl), "NVIDIA") != NULL;
}

static void
test_direct (void)
{
  g_autoptr (CugGLContext) gl = new_current (get_device (0));
  GLuint renderbuffer;
  GLint bound;

  if (!cug_test_is_fake () && !is_nvidia (gl))
    {
      g_test_skip_printf ("GL is on %s", cug_gl_context_get_renderer (gl));
      return;
    }

  glGenRenderbuffers (1, &renderbuffer);
  glBindRenderbuffer (GL_RENDERBUFFER, renderbuffer);
  glEnable (GL_NONE);
  CUG_OK (cug_gl_context_check_interop (gl, get_device (0), &error));
  glGetIntegerv (GL_RENDERBUFFER_BINDING, &bound);
  g_assert_cmpint (bound, ==, renderbuffer);
  g_assert_cmpuint (glGetError (), ==, GL_INVALID_ENUM);
  g_assert_cmpuint (glGetError (), ==, GL_NO_ERROR);
  g_assert_null (cug_test_current_context ());

  CUG_OK (cug_gl_context_release_current (gl, &error));
  CUG_FAILS (cug_gl_context_check_interop (gl, get_device (0), &error), GL_NOT_CURRENT);
}

static void
assert_mismatch (CugGLContext *gl)
{
  const char *words[] = { cug_gl_context_get_vendor (gl), cug_gl_context_get_renderer (gl),
                          "__NV_PRIME_RENDER_OFFLOAD=1", "None of the EGL devices (Mesa software" };

  for (gsize i = 0; i < G_N_ELEMENTS (words); i++)
    CUG_FAILS_WITH (cug_gl_context_check_interop (gl, get_device (0), &error), GL_DEVICE_MISMATCH,
                    words[i]);
}

static void
test_other_vendor (void)
{
  static const CUresult refusals[] = { CUDA_ERROR_OPERATING_SYSTEM, CUDA_ERROR_UNKNOWN,
                                       CUDA_ERROR_INVALID_GRAPHICS_CONTEXT,
                                       CUDA_ERROR_NOT_SUPPORTED };
  const FakeCuda *fake = cug_test_get_fake ();

  for (gsize i = 0; i < (fake != NULL ? G_N_ELEMENTS (refusals) : 1); i++)
    {
      g_autoptr (CugGLContext) gl = new_current (get_device (0));

      if (fake != NULL)
        fake->refuse_gl (refusals[i]);
      if (is_nvidia (gl))
        g_test_skip ("Needs Mesa's EGL alone: set __EGL_VENDOR_LIBRARY_FILENAMES");
      else
        assert_mismatch (gl);
    }
  if (fake != NULL)
    fake->refuse_gl (CUDA_SUCCESS);
}

static void
test_nvidia_refuses (void)
{
  if (cug_test_skip_unless_fake ("it must refuse") || !cug_test_in_subprocess ())
    return;

  /* Mesa says on standard error that it obeys. */
  g_setenv ("force_gl_vendor", "NVIDIA Corporation", TRUE);
  g_setenv ("MESA_DEBUG", "silent", TRUE);
  g_autoptr (CugGLContext) refused = new_current (get_device (0));
  g_assert_true (is_nvidia (refused));
  cug_test_get_fake ()->refuse_gl (CUDA_ERROR_OPERATING_SYSTEM);
  CUG_FAILS_WITH (cug_gl_context_check_interop (refused, get_device (0), &error), NOT_SUPPORTED,
                  "CUDA_ERROR_OPERATING_SYSTEM");

  g_autoptr (CugGLContext) hidden = new_current (get_device (0));
  cug_test_get_fake ()->refuse_gl (CUDA_ERROR_NO_DEVICE);
  CUG_FAILS_WITH (cug_gl_context_check_interop (hidden, get_device (0), &error), GL_DEVICE_MISMATCH,
                  "CUDA_VISIBLE_DEVICES");
}

static void
test_registration_refused (void)
{
  if (cug_test_skip_unless_fake ("it must refuse"))
    return;

  g_autoptr (CugGLContext) gl = new_current (get_device (0));
  cug_test_get_fake ()->refuse_registration (CUDA_ERROR_NOT_SUPPORTED);
  CUG_FAILS_WITH (cug_gl_context_check_interop (gl, get_device (0), &error), NOT_SUPPORTED,
                  "refuses");
  cug_test_get_fake ()->refuse_registration (CUDA_SUCCESS);
}

static void
test_failure_is_no_verdict (void)
{
  if (cug_test_skip_unless_fake ("a call must fail"))
    return;

  g_autoptr (CugGLContext) gl = new_current (get_device (0));
  cug_test_get_fake ()->fail_call ("cuGLGetDevices", 1, CUDA_ERROR_OUT_OF_MEMORY);
  CUG_FAILS (cug_gl_context_check_interop (gl, get_device (0), &error), OUT_OF_MEMORY);
  CUG_OK (cug_gl_context_check_interop (gl, get_device (0), &error));
}

static void
test_compute_only_driver (void)
{
  if (cug_test_skip_unless_fake ("a symbol must be missing") || !cug_test_in_subprocess ())
    return;

  cug_test_get_fake ()->hide_symbol ("cuGLGetDevices");
  g_autoptr (CugGLContext) gl = new_current (get_device (0));
  CUG_FAILS_WITH (cug_gl_context_check_interop (gl, get_device (0), &error), NOT_SUPPORTED,
                  "no GL interop");
}

static void
test_other_gpu (void)
{
  if (cug_test_skip_unless_fake ("GL must be on a second GPU") || !cug_test_in_subprocess ())
    return;

  g_setenv ("FAKE_CUDA_DEVICES", "2", TRUE);
  cug_test_get_fake ()->set_gl_gpu (1);
  g_autoptr (CugGLContext) gl = new_current (NULL);
  CUG_FAILS_WITH (cug_gl_context_check_interop (gl, get_device (0), &error), GL_DEVICE_MISMATCH,
                  "Use CUDA device 1");
  CUG_OK (cug_gl_context_check_interop (gl, get_device (1), &error));
}

/* EGL's one device poses as several, whose UUIDs are 16 times their number. Number 0 has none. */
static PFNEGLGETPROCADDRESSPROC real_get_address;
static int posed[N_POSED];
static int opened;

static int
get_number (EGLDeviceEXT device)
{
  return (int) ((int *) device - posed);
}

static EGLBoolean
query_posed_devices (EGLint max, EGLDeviceEXT *devices, EGLint *n_devices)
{
  for (*n_devices = 0; *n_devices < N_POSED; ++*n_devices)
    devices[*n_devices] = &posed[*n_devices];
  return EGL_TRUE;
}

static const char *
query_posed_string (EGLDeviceEXT device, EGLint name)
{
  return get_number (device) > 0 ? "EGL_NV_device_cuda EGL_EXT_device_persistent_id" : "";
}

static EGLBoolean
query_posed_uuid (EGLDeviceEXT device, EGLint name, EGLint max, void *value, EGLint *size)
{
  memset (value, get_number (device), *size = max);
  return EGL_TRUE;
}

static EGLDisplay
get_posed_display (EGLenum platform, void *device, const EGLint *attributes)
{
  EGLDeviceEXT real;
  EGLint n_devices;

  opened = get_number (device);
  g_assert_true (
      ((PFNEGLQUERYDEVICESEXTPROC) real_get_address ("eglQueryDevicesEXT")) (1, &real, &n_devices));
  return ((PFNEGLGETPLATFORMDISPLAYEXTPROC) real_get_address (
      "eglGetPlatformDisplayEXT")) (platform, real, attributes);
}

static GCallback
get_posed_address (const char *name)
{
  const struct
  {
    const char *name;
    GCallback func;
  } replaced[] = {
    { "eglQueryDevicesEXT", G_CALLBACK (query_posed_devices) },
    { "eglQueryDeviceStringEXT", G_CALLBACK (query_posed_string) },
    { "eglQueryDeviceBinaryEXT", G_CALLBACK (query_posed_uuid) },
    { "eglGetPlatformDisplayEXT", G_CALLBACK (get_posed_display) },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (replaced); i++)
    if (g_str_equal (name, replaced[i].name))
      return replaced[i].func;
  return real_get_address (name);
}

static int
find_opened (int ordinal)
{
  g_object_unref (CUG_OK (cug_gl_context_new_headless (get_device (ordinal), &error)));
  return opened;
}

static void
test_matched_by_identity (gconstpointer visible)
{
  if (cug_test_skip_unless_fake ("it must pose as two GPUs") || !cug_test_in_subprocess ())
    return;

  g_setenv ("FAKE_CUDA_DEVICES", "2", TRUE);
  g_setenv ("CUDA_VISIBLE_DEVICES", visible, TRUE);
  for (int gpu = 0; gpu < 2; gpu++)
    {
      guint8 uuid[16];

      memset (uuid, gpu + 1, sizeof uuid);
      cug_test_get_fake ()->set_identity (gpu, uuid, NULL);
    }

  /* libepoxy calls through a variable, which it fills at the first call. */
  g_assert_nonnull (eglGetProcAddress ("eglQueryDevicesEXT"));
  real_get_address = epoxy_eglGetProcAddress;
  epoxy_eglGetProcAddress = get_posed_address;

  g_auto (GStrv) gpus = g_strsplit (visible, ",", -1);
  for (int ordinal = 0; gpus[ordinal] != NULL; ordinal++)
    g_assert_cmpint (find_opened (ordinal), ==, g_ascii_digit_value (gpus[ordinal][0]) + 1);
}

static void
test_no_egl_driver (void)
{
  if (!cug_test_in_subprocess ())
    return;

  g_setenv ("__EGL_VENDOR_LIBRARY_FILENAMES", "", TRUE);
  CUG_FAILS_WITH (cug_gl_context_new_headless (NULL, &error), NOT_SUPPORTED, "Install libEGL");
}

int
main (int argc, char **argv)
{
  cug_test_init (&argc, &argv);
  g_test_add_func ("/gl/interop/direct", test_direct);
  g_test_add_func ("/gl/interop/other-vendor", test_other_vendor);
  g_test_add_func ("/gl/interop/nvidia-refuses", test_nvidia_refuses);
  g_test_add_func ("/gl/interop/registration-refused", test_registration_refused);
  g_test_add_func ("/gl/interop/failure-is-no-verdict", test_failure_is_no_verdict);
  g_test_add_func ("/gl/interop/compute-only-driver", test_compute_only_driver);
  g_test_add_func ("/gl/interop/other-gpu", test_other_gpu);
  g_test_add_data_func ("/gl/interop/identity/in-order", "0,1", test_matched_by_identity);
  g_test_add_data_func ("/gl/interop/identity/reordered", "1,0", test_matched_by_identity);
  g_test_add_data_func ("/gl/interop/identity/hidden", "1", test_matched_by_identity);
  g_test_add_func ("/gl/interop/no-egl-driver", test_no_egl_driver);
  return g_test_run ();
}
