/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* GLES 3.0 cannot tell the size of a texture, so only the library's own ones work there. */

#include <tests/gl/scene.h>

static gboolean
skip_unless_gles30 (void)
{
  if (epoxy_gl_version () != 30)
    g_test_skip ("Needs Mesa, which can pose as GLES 3.0");
  return epoxy_gl_version () != 30;
}

static void
test_allocated (void)
{
  if (skip_unless_gles30 ())
    return;

  g_autoptr (CugTensor) source = scene_new_pattern (9, 4, 2);
  g_autoptr (CugGLImage) image =
      CUG_OK (cug_gl_image_new_allocated (scene.context, scene.gl, 9, 4, CUG_GL_FORMAT_RGBA8,
                                          CUG_GL_FLAGS_FORCE_STAGED, &error));
  GLuint name = cug_gl_resource_get_name (CUG_GL_RESOURCE (image));

  CUG_OK (cug_gl_image_write (image, source, NULL, NULL, &error));
  g_assert_true (scene_is_pattern (scene_read_texture (name, 9, 4), 2));
  g_assert_true (scene_is_pattern (scene_read_image (image, NULL), 2));
  assert_no_gl_error ();
}

static void
test_foreign (void)
{
  if (skip_unless_gles30 ())
    return;

  GLuint name = scene_new_texture (9, 4, 1);
  CUG_FAILS_WITH (cug_gl_image_new (scene.context, scene.gl, name, CUG_GL_TARGET_TEXTURE_2D,
                                    CUG_GL_FLAGS_FORCE_STAGED, &error),
                  NOT_SUPPORTED, "ES 3.0");
  assert_no_gl_error ();
}

int
main (int argc, char **argv)
{
  cug_test_init (&argc, &argv);
  g_test_add_func ("/gl/gles30/allocated", test_allocated);
  g_test_add_func ("/gl/gles30/foreign", test_foreign);
  return scene_run ();
}
