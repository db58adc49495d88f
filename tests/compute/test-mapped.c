/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "compute-test.h"

#include <epoxy/gl.h>

#define WIDTH 67
#define HEIGHT 35

static void
test_surface (void)
{
  CugDevice *device = cug_context_get_device (get_context ());
  g_autoptr (CugGLContext) gl = CUG_OK (cug_gl_context_new_headless (device, &error));
  CUG_OK (cug_gl_context_make_current (gl, &error));

  g_autoptr (CugGLImage) image =
      CUG_OK (cug_gl_image_new_allocated (get_context (), gl, WIDTH, HEIGHT, CUG_GL_FORMAT_RGBA8,
                                          CUG_GL_FLAGS_NONE, &error));
  g_autoptr (CugKernel) gradient = get_test_kernel ("gradient");
  g_autoptr (CugStream) stream = cug_test_new_stream (get_context ());
  CugGLResource *resource = CUG_GL_RESOURCE (image);

  for (int frame = 0; frame < 3; frame++)
    {
      g_autoptr (CugMapping) mapping =
          CUG_OK (cug_mapping_new (&resource, 1, CUG_MAP_ACCESS_WRITE_DISCARD, NULL, &error));
      g_autoptr (CugSurface) surface = CUG_OK (cug_mapping_get_surface (mapping, image, &error));
      g_autoptr (CugGraph) graph = CUG_OK (cug_graph_begin (stream, &error));

      CUG_OK (launch_gradient (gradient, surface, WIDTH, HEIGHT, frame, stream, &error));
      CUG_OK (cug_graph_end (graph, &error));
      if (frame == 1)
        CUG_OK (cug_graph_launch (graph, stream, &error));
      else
        CUG_OK (launch_gradient (gradient, surface, WIDTH, HEIGHT, frame, stream, &error));
      CUG_OK (cug_mapping_unmap (mapping, &error));

      CUG_FAILS_WITH (launch_gradient (gradient, surface, 1, 1, 0, NULL, &error), NOT_MAPPED,
                      "“surface”");
      CUG_FAILS (cug_graph_launch (graph, stream, &error), NOT_MAPPED);

      guint8 pixels[WIDTH * HEIGHT * 4];
      glBindTexture (GL_TEXTURE_2D, cug_gl_resource_get_name (resource));
      glGetTexImage (GL_TEXTURE_2D, 0, GL_RGBA, GL_UNSIGNED_BYTE, pixels);
      assert_gradient (pixels, WIDTH, HEIGHT, frame);
    }
}

int
main (int argc, char **argv)
{
  compute_test_init (&argc, &argv);
  g_test_add_func ("/mapped/surface", test_surface);
  return compute_test_run ();
}
