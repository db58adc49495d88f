/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "raw-driver.h"

#include <tests/support/cug-test-gl.h>
#include <unistd.h>

#define SIDE 8
#define FLAGS CU_GRAPHICS_REGISTER_FLAGS_SURFACE_LDST

typedef struct
{
  const char *name;
  GLenum format;
  CUarray_format array_format; /* 0 if it is refused */
  unsigned n_channels;
} Format;

#define TAKEN(name, type, n_channels)                 \
  {                                                   \
#name, GL_##name, CU_AD_FORMAT_##type, n_channels \
  }
#define FAMILY(suffix, type) \
  TAKEN (R##suffix, type, 1), TAKEN (RG##suffix, type, 2), TAKEN (RGBA##suffix, type, 4)
#define REFUSED(name) \
  {                   \
#name, GL_##name  \
  }

static const Format formats[] = {
  FAMILY (8, UNSIGNED_INT8),
  FAMILY (16, UNSIGNED_INT16),
  FAMILY (16F, HALF),
  FAMILY (32F, FLOAT),
  FAMILY (8UI, UNSIGNED_INT8),
  FAMILY (16UI, UNSIGNED_INT16),
  FAMILY (32UI, UNSIGNED_INT32),
  FAMILY (8I, SIGNED_INT8),
  FAMILY (16I, SIGNED_INT16),
  FAMILY (32I, SIGNED_INT32),
  TAKEN (SRGB8_ALPHA8, UNSIGNED_INT8, 4),
  TAKEN (RGB8, UNSIGNED_INT8, 4),
  TAKEN (SRGB8, UNSIGNED_INT8, 4),
  TAKEN (RGB16, UNSIGNED_INT16, 4),
  TAKEN (RGB8UI, UNSIGNED_INT8, 4),
  TAKEN (RGB8I, SIGNED_INT8, 4),
  TAKEN (RGB16UI, UNSIGNED_INT16, 4),
  TAKEN (RGB16I, SIGNED_INT16, 4),
  TAKEN (RGB32UI, UNSIGNED_INT32, 4),
  TAKEN (RGB32I, SIGNED_INT32, 4),
  TAKEN (RGB32F, FLOAT, 4),
  REFUSED (RGB16F),
  REFUSED (R8_SNORM),
  REFUSED (RGBA8_SNORM),
  REFUSED (RGBA16_SNORM),
  REFUSED (RGB10_A2),
  REFUSED (R11F_G11F_B10F),
  REFUSED (RGB565),
  REFUSED (DEPTH_COMPONENT16),
  REFUSED (DEPTH_COMPONENT24),
  REFUSED (DEPTH_COMPONENT32F),
  REFUSED (DEPTH24_STENCIL8),
  REFUSED (COMPRESSED_RGBA_BPTC_UNORM),
};

static CUresult
ask_for_devices (void)
{
  unsigned n_devices;
  CUdevice device;

  return cug_test_cuda ()->GLGetDevices (&n_devices, &device, 1, CUG_GL_DEVICE_LIST_ALL);
}

/* A current context; or NULL, and the test is skipped. */
static CugTestGL *
begin (CugGLApi api)
{
  g_autoptr (CugTestGL) gl = cug_test_gl_new_egl (api, NULL);

  cug_test_gl_make_current (gl);
  if (ask_for_devices () == CUDA_SUCCESS)
    return g_steal_pointer (&gl);
  g_test_skip ("Needs GL on the CUDA device");
  return NULL;
}

#define BEGIN(api)                                     \
  g_autoptr (CugTestGL) gl = begin (CUG_GL_API_##api); \
  if (gl == NULL)                                      \
  return

static GLuint
bind_new_texture (GLenum target)
{
  GLuint name;

  glGenTextures (1, &name);
  glBindTexture (target, name);
  return name;
}

static void
fill_texture (guint8 value)
{
  guint8 texels[SIDE * SIDE * 4];

  memset (texels, value, sizeof texels);
  glTexSubImage2D (GL_TEXTURE_2D, 0, 0, 0, SIDE, SIDE, GL_RGBA, GL_UNSIGNED_BYTE, texels);
}

static GLuint
new_texture (guint8 value)
{
  GLuint name = bind_new_texture (GL_TEXTURE_2D);

  glTexImage2D (GL_TEXTURE_2D, 0, GL_RGBA8, SIDE, SIDE, 0, GL_RGBA, GL_UNSIGNED_BYTE, NULL);
  fill_texture (value);
  return name;
}

static CUgraphicsResource
register_image (GLuint name, GLenum target)
{
  CUgraphicsResource resource = NULL;

  CU (GraphicsGLRegisterImage, &resource, name, target, FLAGS);
  return resource;
}

static CUDA_ARRAY3D_DESCRIPTOR
describe (CUgraphicsResource resource, unsigned layer, unsigned level)
{
  CUDA_ARRAY3D_DESCRIPTOR shape = { 0 };
  CUarray array = NULL;

  CU (GraphicsMapResources, 1, &resource, NULL);
  CU (GraphicsSubResourceGetMappedArray, &array, resource, layer, level);
  CU (Array3DGetDescriptor, &shape, array);
  CU (GraphicsUnmapResources, 1, &resource, NULL);
  return shape;
}

/* Gives the first byte of the image, and puts @value in its place. */
static guint8
exchange_byte (CUgraphicsResource resource, guint8 value)
{
  guint8 texel[16] = { 0 };
  CUDA_MEMCPY2D read = { .srcMemoryType = CU_MEMORYTYPE_ARRAY,
                         .dstMemoryType = CU_MEMORYTYPE_HOST,
                         .dstHost = texel,
                         .WidthInBytes = sizeof texel,
                         .Height = 1 };
  CUDA_MEMCPY2D write = { .srcMemoryType = CU_MEMORYTYPE_HOST,
                          .dstMemoryType = CU_MEMORYTYPE_ARRAY,
                          .srcHost = texel,
                          .WidthInBytes = sizeof texel,
                          .Height = 1 };

  CU (GraphicsMapResources, 1, &resource, NULL);
  CU (GraphicsSubResourceGetMappedArray, &read.srcArray, resource, 0, 0);
  CU (Memcpy2DAsync, &read, NULL);
  CU (StreamSynchronize, NULL);

  guint8 old = texel[0];
  texel[0] = value;
  write.dstArray = read.srcArray;
  CU (Memcpy2DAsync, &write, NULL);
  CU (GraphicsUnmapResources, 1, &resource, NULL);
  return old;
}

static void
check_format (const Format *format, GLuint name, GLenum target)
{
  CUDA_ARRAY3D_DESCRIPTOR shape = { 0 };
  CUgraphicsResource resource;
  CUresult result = cug_test_cuda ()->GraphicsGLRegisterImage (&resource, name, target, FLAGS);

  if (result == CUDA_SUCCESS)
    {
      shape = describe (resource, 0, 0);
      exchange_byte (resource, 77);
      g_assert_cmpint (exchange_byte (resource, 0), ==, 77);
      CU (GraphicsUnregisterResource, resource);
    }
  if (shape.Format != format->array_format || shape.NumChannels != format->n_channels ||
      (result != CUDA_SUCCESS && result != CUDA_ERROR_INVALID_VALUE))
    {
      g_test_message ("%s as %#x gave result %d, format %#x and %u channels", format->name, target,
                      result, shape.Format, shape.NumChannels);
      g_test_fail ();
    }
  g_assert_cmphex (glGetError (), ==, GL_NO_ERROR);
}

/* The formats that every GL can render to come first. */
static size_t
count_renderable (void)
{
  size_t count = 0;

  while (formats[count].format != GL_SRGB8)
    count++;
  return count;
}

static void
check_formats (CugGLApi api, size_t n_formats)
{
  g_autoptr (CugTestGL) gl = begin (api);

  for (size_t i = 0; gl != NULL && i < n_formats; i++)
    {
      GLuint name = bind_new_texture (GL_TEXTURE_2D);

      glTexStorage2D (GL_TEXTURE_2D, 1, formats[i].format, 2 * SIDE, SIDE);
      check_format (&formats[i], name, GL_TEXTURE_2D);
      if (i >= count_renderable ())
        continue;

      glGenRenderbuffers (1, &name);
      glBindRenderbuffer (GL_RENDERBUFFER, name);
      glRenderbufferStorage (GL_RENDERBUFFER, formats[i].format, 2 * SIDE, SIDE);
      check_format (&formats[i], name, GL_RENDERBUFFER);
    }
}

static void
test_formats (void)
{
  check_formats (CUG_GL_API_CORE, G_N_ELEMENTS (formats));
}

static void
test_formats_on_gles (void)
{
  check_formats (CUG_GL_API_GLES, count_renderable ());
}

static void
test_objects (void)
{
  BEGIN (CORE);
  CUgraphicsResource resource;

  GIVES (INVALID_HANDLE, GraphicsGLRegisterImage, &resource, 999, GL_TEXTURE_2D, 0);
  GIVES (INVALID_VALUE, GraphicsGLRegisterImage, &resource, 0, GL_TEXTURE_2D, 0);
  GIVES (INVALID_VALUE, GraphicsGLRegisterImage, &resource, bind_new_texture (GL_TEXTURE_2D),
         GL_TEXTURE_2D, 0);

  GLuint name = bind_new_texture (GL_TEXTURE_2D_MULTISAMPLE);
  glTexImage2DMultisample (GL_TEXTURE_2D_MULTISAMPLE, 4, GL_RGBA8, SIDE, SIDE, GL_TRUE);
  GIVES (INVALID_VALUE, GraphicsGLRegisterImage, &resource, name, GL_TEXTURE_2D_MULTISAMPLE, 0);
  GIVES (INVALID_VALUE, GraphicsGLRegisterImage, &resource, name, GL_TEXTURE_2D, 0);

  resource = register_image (new_texture (1), GL_TEXTURE_3D);
  g_assert_cmpint (exchange_byte (resource, 0), ==, 1);
  CU (GraphicsUnregisterResource, resource);

  const GLenum targets[] = { GL_TEXTURE_3D, GL_TEXTURE_2D_ARRAY, GL_TEXTURE_CUBE_MAP };
  for (size_t i = 0; i < G_N_ELEMENTS (targets); i++)
    {
      gboolean is_volume = targets[i] == GL_TEXTURE_3D;

      name = bind_new_texture (targets[i]);
      if (targets[i] == GL_TEXTURE_CUBE_MAP)
        glTexStorage2D (targets[i], 2, GL_RGBA8, SIDE, SIDE);
      else
        glTexStorage3D (targets[i], 2, GL_RGBA8, SIDE, SIDE, 6);
      resource = register_image (name, targets[i]);

      CUDA_ARRAY3D_DESCRIPTOR shape = describe (resource, is_volume ? 0 : 5, 1);
      g_assert_cmpuint (shape.Width, ==, SIDE / 2);
      g_assert_cmpuint (shape.Depth, ==, is_volume ? 3 : 0);
      CU (GraphicsUnregisterResource, resource);
    }
  g_assert_cmphex (glGetError (), ==, GL_NO_ERROR);
}

static void
test_states (void)
{
  BEGIN (CORE);
  CUgraphicsResource resource = register_image (new_texture (1), GL_TEXTURE_2D);
  CUdeviceptr address;
  CUarray array;
  size_t size;

  GIVES (NOT_MAPPED, GraphicsUnmapResources, 1, &resource, NULL);
  GIVES (NOT_MAPPED, GraphicsSubResourceGetMappedArray, &array, resource, 0, 0);
  CU (GraphicsMapResources, 1, &resource, NULL);
  GIVES (ALREADY_MAPPED, GraphicsMapResources, 1, &resource, NULL);
  GIVES (ALREADY_MAPPED, GraphicsResourceSetMapFlags, resource, 0);
  GIVES (NOT_MAPPED_AS_POINTER, GraphicsResourceGetMappedPointer, &address, &size, resource);
  GIVES (INVALID_VALUE, GraphicsSubResourceGetMappedArray, &array, resource, 0, 1);
  CU (GraphicsUnmapResources, 1, &resource, NULL);
  CU (GraphicsUnregisterResource, resource);
}

static void
test_map_without_gl (void)
{
  BEGIN (CORE);
  CUgraphicsResource resource = register_image (new_texture (1), GL_TEXTURE_2D);

  cug_test_gl_clear_current ();
  g_assert_cmpint (ask_for_devices (), ==, CUDA_ERROR_INVALID_GRAPHICS_CONTEXT);
  GIVES (INVALID_GRAPHICS_CONTEXT, GraphicsMapResources, 1, &resource, NULL);
  cug_test_gl_make_current (gl);
  g_assert_cmpint (exchange_byte (resource, 0), ==, 1);
  CU (GraphicsUnregisterResource, resource);
}

/* Both registrations are left behind, since a second try would crash. */
static void
test_refused_unregistering (void)
{
  BEGIN (CORE);
  if (!cug_test_in_subprocess ())
    return;

  CUgraphicsResource mapped = register_image (new_texture (1), GL_TEXTURE_2D);
  CUgraphicsResource idle = register_image (new_texture (1), GL_TEXTURE_2D);

  CU (GraphicsMapResources, 1, &mapped, NULL);
  GIVES (ALREADY_MAPPED, GraphicsUnregisterResource, mapped);
  cug_test_gl_clear_current ();
  GIVES (INVALID_GRAPHICS_CONTEXT, GraphicsUnregisterResource, idle);
  _exit (g_test_failed ());
}

static void
test_unrelated_gl_context (void)
{
  BEGIN (CORE);
  CUgraphicsResource resource = register_image (new_texture (1), GL_TEXTURE_2D);
  g_autoptr (CugTestGL) unrelated = cug_test_gl_new_egl (CUG_GL_API_CORE, NULL);

  cug_test_gl_make_current (unrelated);
  g_assert_cmpuint (describe (resource, 0, 0).Width, ==, SIDE);
  g_clear_pointer (&gl, cug_test_gl_free);
  CU (GraphicsUnregisterResource, resource);
}

static void
test_old_storage (void)
{
  BEGIN (CORE);
  GLuint name = new_texture (1);
  CUgraphicsResource resource = register_image (name, GL_TEXTURE_2D);

  fill_texture (2);
  g_assert_cmpint (exchange_byte (resource, 3), ==, 2);

  glDeleteTextures (1, &name);
  new_texture (9);
  g_assert_cmphex (glGetError (), ==, GL_NO_ERROR);
  g_assert_cmpint (exchange_byte (resource, 4), ==, 3);
  CU (GraphicsUnregisterResource, resource);
}

static void
assert_levels_give (GLenum expected)
{
  glTexParameteri (GL_TEXTURE_2D, GL_TEXTURE_BASE_LEVEL, 0);
  g_assert_cmphex (glGetError (), ==, expected);
  glTexParameteri (GL_TEXTURE_2D, GL_TEXTURE_MAX_LEVEL, 1000);
  g_assert_cmphex (glGetError (), ==, expected);
}

static void
assert_new_storage_gives (GLenum expected)
{
  glTexImage2D (GL_TEXTURE_2D, 0, GL_RGBA8, 2 * SIDE, SIDE, 0, GL_RGBA, GL_UNSIGNED_BYTE, NULL);
  g_assert_cmphex (glGetError (), ==, expected);
  glTexStorage2D (GL_TEXTURE_2D, 1, GL_RGBA8, 2 * SIDE, SIDE);
  g_assert_cmphex (glGetError (), ==, expected);
}

static void
test_registered_texture (void)
{
  BEGIN (CORE);
  CUgraphicsResource resource = register_image (new_texture (1), GL_TEXTURE_2D);

  assert_levels_give (GL_INVALID_OPERATION);
  glTexParameteri (GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
  g_assert_cmphex (glGetError (), ==, GL_NO_ERROR);
  g_assert_cmpint (exchange_byte (resource, 2), ==, 1);
  CU (GraphicsUnregisterResource, resource);
  assert_levels_give (GL_NO_ERROR);
  assert_new_storage_gives (GL_NO_ERROR);

  /* This refusal leaves NVIDIA's texture with a width of 0, so it gets one of its own. */
  resource = register_image (new_texture (1), GL_TEXTURE_2D);
  assert_new_storage_gives (GL_INVALID_OPERATION);
  CU (GraphicsUnregisterResource, resource);
}

static void
test_two_contexts (void)
{
  BEGIN (CORE);
  GLuint name = new_texture (1);
  CUgraphicsResource first = register_image (name, GL_TEXTURE_2D);
  CUcontext other = raw_new_context ();

  g_assert_cmpint (exchange_byte (first, 2), ==, 1);
  CU (CtxSynchronize);
  CU (CtxPushCurrent, other);
  CUgraphicsResource second = register_image (name, GL_TEXTURE_2D);
  g_assert_cmpint (exchange_byte (second, 3), ==, 2);
  CU (GraphicsUnregisterResource, second);
  CU (CtxSynchronize);
  CU (CtxDestroy, other);
  g_assert_cmpint (exchange_byte (first, 0), ==, 3);
  CU (GraphicsUnregisterResource, first);
}

static void
test_buffer (void)
{
  BEGIN (CORE);
  guint8 data[100] = { 1 };
  CUgraphicsResource resource;
  CUdeviceptr address;
  CUarray array;
  size_t size;
  GLuint name;

  glGenBuffers (1, &name);
  glBindBuffer (GL_ARRAY_BUFFER, name);
  GIVES (INVALID_HANDLE, GraphicsGLRegisterBuffer, &resource, 999, 0);
  GIVES (OUT_OF_MEMORY, GraphicsGLRegisterBuffer, &resource, name, 0);
  glBufferData (GL_ARRAY_BUFFER, sizeof data, data, GL_DYNAMIC_DRAW);
  CU (GraphicsGLRegisterBuffer, &resource, name, 0);

  CU (GraphicsMapResources, 1, &resource, NULL);
  GIVES (NOT_MAPPED_AS_ARRAY, GraphicsSubResourceGetMappedArray, &array, resource, 0, 0);
  CU (GraphicsResourceGetMappedPointer, &address, &size, resource);
  g_assert_cmpuint (size, ==, sizeof data);
  g_assert_true (cug_test_context_of_address (address) == cug_test_current_context ());
  g_assert_cmpint (raw_read_byte (address, NULL), ==, 1);
  CU (MemsetD8Async, address, 2, size, NULL);
  CU (GraphicsUnmapResources, 1, &resource, NULL);
  glGetBufferSubData (GL_ARRAY_BUFFER, 0, sizeof data, data);
  g_assert_cmpint (data[99], ==, 2);

  glBufferData (GL_ARRAY_BUFFER, 1 << 20, NULL, GL_DYNAMIC_DRAW);
  CU (GraphicsMapResources, 1, &resource, NULL);
  CU (GraphicsResourceGetMappedPointer, &address, &size, resource);
  g_assert_cmpuint (size, ==, sizeof data);
  CU (GraphicsUnmapResources, 1, &resource, NULL);
  CU (GraphicsUnregisterResource, resource);
}

/* It is the last with GL, since the fake driver refuses interop from here on. */
static void
test_foreign_gl (void)
{
  g_autoptr (CugTestGL) gl = cug_test_gl_new_egl (CUG_GL_API_CORE, NULL);
  CUgraphicsResource resource;

  cug_test_gl_make_current (gl);
  g_setenv ("FAKE_CUDA_GL", "foreign", TRUE);
  if (ask_for_devices () == CUDA_SUCCESS)
    {
      g_test_skip ("Needs Mesa's GL beside the real driver");
      return;
    }
  g_assert_cmpint (ask_for_devices (), ==, CUDA_ERROR_OPERATING_SYSTEM);
  GIVES (OPERATING_SYSTEM, GraphicsGLRegisterImage, &resource, new_texture (1), GL_TEXTURE_2D, 0);
}

void
conformance_add_interop_tests (void)
{
  conformance_add ("/interop/formats", test_formats);
  conformance_add ("/interop/formats-on-gles", test_formats_on_gles);
  conformance_add ("/interop/objects", test_objects);
  conformance_add ("/interop/states", test_states);
  conformance_add ("/interop/map-without-gl", test_map_without_gl);
  conformance_add ("/interop/refused-unregistering", test_refused_unregistering);
  conformance_add ("/interop/unrelated-gl-context", test_unrelated_gl_context);
  conformance_add ("/interop/old-storage", test_old_storage);
  conformance_add ("/interop/registered-texture", test_registered_texture);
  conformance_add ("/interop/two-contexts", test_two_contexts);
  conformance_add ("/interop/buffer", test_buffer);
  conformance_add ("/interop/foreign-gl", test_foreign_gl);
}
