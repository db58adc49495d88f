/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Every call leaves GL as it found it, and gives the same values whatever it found. */

#include <tests/gl/canvas.h>

// clang-format off
static const GLenum settings[] = {
  GL_ACTIVE_TEXTURE, GL_TEXTURE_BINDING_2D, GL_TEXTURE_BINDING_3D, GL_TEXTURE_BINDING_2D_ARRAY,
  GL_TEXTURE_BINDING_CUBE_MAP, GL_TEXTURE_BINDING_RECTANGLE, GL_TEXTURE_BINDING_2D_MULTISAMPLE,
  GL_SAMPLER_BINDING, GL_RENDERBUFFER_BINDING, GL_READ_FRAMEBUFFER_BINDING,
  GL_DRAW_FRAMEBUFFER_BINDING, GL_READ_BUFFER, GL_DRAW_BUFFER0, GL_VERTEX_ARRAY_BINDING,
  GL_CURRENT_PROGRAM, GL_ARRAY_BUFFER_BINDING, GL_COPY_READ_BUFFER, GL_COPY_WRITE_BUFFER,
  GL_PIXEL_PACK_BUFFER_BINDING, GL_PIXEL_UNPACK_BUFFER_BINDING, GL_PACK_ALIGNMENT,
  GL_PACK_ROW_LENGTH, GL_PACK_SKIP_PIXELS, GL_PACK_SKIP_ROWS, GL_PACK_SWAP_BYTES,
  GL_UNPACK_ALIGNMENT, GL_UNPACK_ROW_LENGTH, GL_UNPACK_SKIP_PIXELS, GL_UNPACK_SKIP_ROWS,
  GL_UNPACK_SKIP_IMAGES, GL_UNPACK_IMAGE_HEIGHT, GL_UNPACK_SWAP_BYTES, GL_VIEWPORT, GL_SCISSOR_BOX,
  GL_COLOR_WRITEMASK, GL_DEPTH_WRITEMASK, GL_DEPTH_FUNC, GL_DEPTH_RANGE, GL_POLYGON_MODE,
  GL_CLAMP_READ_COLOR, GL_RED_SCALE,
};

static const GLenum switches[] = {
  GL_SCISSOR_TEST, GL_BLEND, GL_CULL_FACE, GL_DEPTH_TEST, GL_STENCIL_TEST, GL_DITHER,
  GL_RASTERIZER_DISCARD, GL_SAMPLE_COVERAGE, GL_SAMPLE_ALPHA_TO_COVERAGE, GL_SAMPLE_MASK,
  GL_FRAMEBUFFER_SRGB, GL_COLOR_LOGIC_OP, GL_POLYGON_OFFSET_FILL, GL_DEPTH_CLAMP, GL_CLIP_DISTANCE0,
  GL_ALPHA_TEST, GL_DEBUG_OUTPUT,
};
// clang-format on

typedef struct
{
  GLint settings[G_N_ELEMENTS (settings)][4];
  GLint switches[G_N_ELEMENTS (switches)];
} Snapshot;

/* Each kind of GL refuses some of these names. */
static void
ignore_errors (void)
{
  while (glGetError () != GL_NO_ERROR)
    ;
}

static Snapshot
take_snapshot (void)
{
  Snapshot self = { 0 };

  for (gsize i = 0; i < G_N_ELEMENTS (settings); i++)
    glGetIntegerv (settings[i], self.settings[i]);
  for (gsize i = 0; i < G_N_ELEMENTS (switches); i++)
    self.switches[i] = glIsEnabled (switches[i]);
  ignore_errors ();
  return self;
}

/* Asserts that @call succeeds, and keeps the state and a pending error, or the lack of one. */
#define POLITELY(call)                     \
  ({                                       \
    const Snapshot before = begin_call (); \
    __auto_type outcome = CUG_OK (call);   \
    end_call (&before);                    \
    outcome;                               \
  })

static GLenum pending_error;

static Snapshot
begin_call (void)
{
  Snapshot before = take_snapshot ();

  if (pending_error == GL_INVALID_VALUE)
    glLineWidth (-1);
  return before;
}

static void
end_call (const Snapshot *before)
{
  g_assert_cmphex (glGetError (), ==, pending_error);
  assert_no_gl_error ();

  const Snapshot after = take_snapshot ();
  g_assert_cmpmem (&after, sizeof after, before, sizeof *before);
}

static void
use_own_program (void)
{
  const char *version = scene.api == CUG_GL_API_GLES ? "#version 300 es\n" : "#version 330\n";
  GLuint program = glCreateProgram ();

  for (int i = 0; i < 2; i++)
    {
      GLuint shader = glCreateShader (i == 0 ? GL_VERTEX_SHADER : GL_FRAGMENT_SHADER);
      const char *body = i == 0 ? "void main () { gl_Position = vec4 (0.); }" : "void main () {}";

      glShaderSource (shader, 2, (const char *[]){ version, body }, NULL);
      glCompileShader (shader);
      glAttachShader (program, shader);
    }
  glLinkProgram (program);
  glUseProgram (program);
}

static void
bind_own_objects (void)
{
  GLuint name;

  glActiveTexture (GL_TEXTURE3);
  scene_new_texture (1, 1, 0);
  glGenSamplers (1, &name);
  glBindSampler (3, name);
  glGenVertexArrays (1, &name);
  glBindVertexArray (name);
  glGenFramebuffers (1, &name);
  glBindFramebuffer (GL_FRAMEBUFFER, name);
  glBindBuffer (GL_PIXEL_PACK_BUFFER, scene_new_buffer (4, 0));
  glBindBuffer (GL_PIXEL_UNPACK_BUFFER, scene_new_buffer (4, 0));
  glBindBuffer (GL_COPY_READ_BUFFER, scene_new_buffer (4, 0));
  glBindBuffer (GL_COPY_WRITE_BUFFER, scene_new_buffer (4, 0));
  use_own_program ();
  assert_no_gl_error ();
}

/* Sets, or takes back, all that could spoil a copy. */
static void
make_hostile (gboolean is_hostile)
{
  static const GLenum counts[] = {
    GL_PACK_ROW_LENGTH,    GL_PACK_SKIP_PIXELS, GL_PACK_SKIP_ROWS,     GL_UNPACK_ROW_LENGTH,
    GL_UNPACK_SKIP_PIXELS, GL_UNPACK_SKIP_ROWS, GL_UNPACK_SKIP_IMAGES, GL_UNPACK_IMAGE_HEIGHT,
  };

  if (is_hostile)
    bind_own_objects ();
  else
    {
      glBindBuffer (GL_PIXEL_PACK_BUFFER, 0);
      glBindBuffer (GL_PIXEL_UNPACK_BUFFER, 0);
    }

  for (gsize i = 0; i < G_N_ELEMENTS (counts); i++)
    glPixelStorei (counts[i], is_hostile ? 9 : 0);
  for (gsize i = 0; i < G_N_ELEMENTS (switches); i++)
    (is_hostile ? glEnable : glDisable) (switches[i]);
  glPixelStorei (GL_PACK_ALIGNMENT, 8);
  glPixelStorei (GL_UNPACK_ALIGNMENT, 8);
  glColorMask (!is_hostile, TRUE, !is_hostile, TRUE);
  glDepthMask (!is_hostile);
  glViewport (1, 2, 3, 1);
  glScissor (0, 0, 1, 1);
  glBlendFunc (GL_ZERO, GL_ONE);
  glCullFace (GL_FRONT_AND_BACK);
  glDepthFunc (GL_NEVER);
  glDepthRangef (0.25F, 0.5F);
  glStencilFunc (GL_NEVER, 0, 0);
  glSampleCoverage (0, GL_FALSE);
  glSampleMaski (0, 0);
  if (scene.api == CUG_GL_API_GLES)
    glEnable (GL_FRAMEBUFFER_SRGB);
  else
    {
      glPolygonMode (GL_FRONT_AND_BACK, GL_POINT);
      glLogicOp (GL_CLEAR);
      glPixelStorei (GL_PACK_SWAP_BYTES, is_hostile);
      glPixelStorei (GL_UNPACK_SWAP_BYTES, is_hostile);
      glClampColor (GL_CLAMP_READ_COLOR, GL_TRUE);
    }
  if (scene.api == CUG_GL_API_COMPATIBILITY)
    {
      glPixelTransferf (GL_RED_SCALE, is_hostile ? 0 : 1);
      glAlphaFunc (GL_NEVER, 0);
    }
  ignore_errors ();
}

static void
check_image (const Target *target, CugGLFormat format, CugGLFlags flags)
{
  g_auto (Canvas) canvas = { 0 };

  g_assert_true (canvas_init (&canvas, target, format_find (format)));
  canvas_paint (&canvas, target->layer, 1);
  g_autoptr (CugTensor) source = canvas_new_tensor (&canvas, 2);

  make_hostile (TRUE);
  CugGLImage *image =
      POLITELY (cug_gl_image_new_for_layer (scene.context, scene.gl, canvas.name, target->target,
                                            target->level, target->layer, flags, &error));
  g_autoptr (CugTensor) first = POLITELY (cug_gl_image_read (image, NULL, NULL, &error));
  g_autoptr (CugMapping) mapping = POLITELY (
      cug_mapping_new ((CugGLResource **) &image, 1, CUG_MAP_ACCESS_READ_WRITE, NULL, &error));
  POLITELY (cug_gl_image_write (image, source, NULL, NULL, &error));
  POLITELY (cug_mapping_unmap (mapping, &error));
  g_autoptr (CugTensor) second = POLITELY (cug_gl_image_read (image, NULL, NULL, &error));
  POLITELY ((g_object_unref (image), scene_settle (), TRUE));
  make_hostile (FALSE);

  canvas_check_tensor (&canvas, first, 1);
  canvas_check_tensor (&canvas, second, 2);
  canvas_check_layer (&canvas, target->layer, 2);
}

static void
check_allocated (CugGLFlags flags)
{
  g_autoptr (CugTensor) source = scene_new_pattern (5, 3, 3);

  make_hostile (TRUE);
  g_autoptr (CugGLImage) image =
      POLITELY (cug_gl_image_new_allocated (scene.context, scene.gl, 5, 3, CUG_GL_FORMAT_RGBA8,
                                            flags, &error));
  g_autoptr (CugGLBuffer) buffer =
      POLITELY (cug_gl_buffer_new_allocated (scene.context, scene.gl, 60, flags, &error));
  POLITELY (cug_gl_image_write (image, source, NULL, NULL, &error));
  POLITELY (cug_gl_buffer_write (buffer, source, 0, NULL, &error));
  g_autoptr (CugTensor) read = POLITELY (cug_gl_buffer_read (buffer, 0, 0, -1, NULL, &error));
  POLITELY (!cug_gl_image_new (scene.context, scene.gl,
                               cug_gl_resource_get_name (CUG_GL_RESOURCE (image)),
                               CUG_GL_TARGET_TEXTURE_3D, flags, NULL));
  make_hostile (FALSE);

  g_assert_true (scene_is_pattern (CUG_OK (cug_tensor_read (read, NULL, &error)), 3));
  g_assert_true (scene_is_pattern (scene_read_image (image, NULL), 3));
}

static void
check_frame (CugGLFlags flags)
{
  g_autoptr (CugBuffer) planes = cug_test_new_buffer (scene.context, 12, 1);
  g_autoptr (CugFrame) frame =
      CUG_OK (cug_frame_new_for_buffer (planes, CUG_FRAME_FORMAT_NV12, CUG_COLOR_SPACE_BT709_FULL,
                                        4, 2, NULL, 0, &error));
  g_autoptr (CugTensor) expected = CUG_OK (cug_frame_to_rgba (frame, NULL, NULL, &error));
  g_autoptr (CugGLImage) image =
      CUG_OK (cug_gl_image_new_allocated (scene.context, scene.gl, 4, 2, CUG_GL_FORMAT_RGBA8, flags,
                                          &error));

  make_hostile (TRUE);
  POLITELY (cug_gl_image_write_frame (image, frame, NULL, NULL, &error));
  POLITELY (cug_gl_resource_unregister (CUG_GL_RESOURCE (image), &error));
  POLITELY (cug_gl_resource_refresh (CUG_GL_RESOURCE (image), &error));
  make_hostile (FALSE);

  g_autoptr (GBytes) wanted = CUG_OK (cug_tensor_read (expected, NULL, &error));
  g_autoptr (GBytes) found = scene_read_image (image, NULL);
  g_assert_true (g_bytes_equal (found, wanted));
}

static void
check_swapchain (CugGLFlags flags)
{
  g_autoptr (CugTensor) source = scene_new_pattern (5, 3, 3);

  make_hostile (TRUE);
  CugSwapchain *swapchain = POLITELY (
      cug_swapchain_new_full (scene.context, scene.gl, CUG_GL_FORMAT_RGBA8, 0, flags, &error));
  g_object_unref (POLITELY (cug_swapchain_lend_surface (swapchain, 5, 3, NULL, &error)));
  POLITELY (cug_swapchain_present_surface (swapchain, &error));
  POLITELY (cug_swapchain_present (swapchain, source, NULL, NULL, &error));
  g_autoptr (CugSwapchainSlot) slot = POLITELY (cug_swapchain_hold (swapchain, &error));
  POLITELY (cug_swapchain_slot_get_sync (slot, &error));
  POLITELY ((g_object_unref (swapchain), scene_settle (), TRUE));
  make_hostile (FALSE);

  g_autoptr (CugGLImage) shown =
      scene_new_image (cug_swapchain_slot_get_texture (slot), CUG_GL_FLAGS_FORCE_STAGED);
  g_assert_true (scene_is_pattern (scene_read_image (shown, NULL), 3));
}

static void
check_all (CugGLFlags flags)
{
  const Target plain = { "2d", CUG_GL_TARGET_TEXTURE_2D };
  const Target layer = { "array", CUG_GL_TARGET_TEXTURE_2D_ARRAY, .level = 1, .layer = 2 };
  const Target samples = { "multisample", CUG_GL_TARGET_RENDERBUFFER, .n_samples = 4 };

  check_image (&plain, CUG_GL_FORMAT_R8, flags);
  check_image (&layer, CUG_GL_FORMAT_RG16F, flags);
  check_image (&layer, CUG_GL_FORMAT_RGB10_A2, flags);
  check_image (&plain, CUG_GL_FORMAT_DEPTH24_STENCIL8, flags);
  check_image (&plain, CUG_GL_FORMAT_SRGB8_ALPHA8, flags);
  if (target_is_possible (&samples))
    check_image (&samples, CUG_GL_FORMAT_SRGB8_ALPHA8, flags);
  check_allocated (flags);
  check_frame (flags);
  check_swapchain (flags);
}

static void
test_no_error (CugGLFlags flags)
{
  pending_error = GL_NO_ERROR;
  check_all (flags);
}

static void
test_pending_error (CugGLFlags flags)
{
  pending_error = GL_INVALID_VALUE;
  check_all (flags);
}

static void
test_deleted_program (void)
{
  g_autoptr (CugGLImage) image =
      CUG_OK (cug_gl_image_new_allocated (scene.context, scene.gl, 2, 2,
                                          CUG_GL_FORMAT_DEPTH_COMPONENT16, 0, &error));
  GLint program = 0;

  use_own_program ();
  glGetIntegerv (GL_CURRENT_PROGRAM, &program);
  glDeleteProgram (program);
  CUG_FAILS_WITH (cug_gl_image_read (image, NULL, NULL, &error), BUSY, "deleted");
  g_assert_true (glIsProgram (program));
  glUseProgram (0);
}

int
main (int argc, char **argv)
{
  cug_test_init (&argc, &argv);
  scene_add_for_routes ("/gl/manners/no-error", test_no_error);
  scene_add_for_routes ("/gl/manners/pending-error", test_pending_error);
  g_test_add_func ("/gl/manners/deleted-program", test_deleted_program);
  return scene_run ();
}
