/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "tool-texture.h"

GLuint
tool_texture_bind_framebuffer (CugGLImage *image)
{
  GLuint framebuffer;

  glGenFramebuffers (1, &framebuffer);
  glBindFramebuffer (GL_FRAMEBUFFER, framebuffer);
  glFramebufferTexture2D (GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D,
                          cug_gl_resource_get_name (CUG_GL_RESOURCE (image)), 0);
  return framebuffer;
}

void
tool_texture_upload (CugGLImage *image, gconstpointer pixels)
{
  glBindTexture (GL_TEXTURE_2D, cug_gl_resource_get_name (CUG_GL_RESOURCE (image)));
  glTexSubImage2D (GL_TEXTURE_2D, 0, 0, 0, (int) cug_gl_image_get_width (image),
                   (int) cug_gl_image_get_height (image), GL_RGBA, GL_UNSIGNED_BYTE, pixels);
}

GBytes *
tool_texture_download (CugGLImage *image)
{
  int width = (int) cug_gl_image_get_width (image);
  int height = (int) cug_gl_image_get_height (image);
  gsize size = (gsize) width * height * 4;
  gpointer pixels = g_malloc0 (size);
  GLuint framebuffer = tool_texture_bind_framebuffer (image);

  glReadPixels (0, 0, width, height, GL_RGBA, GL_UNSIGNED_BYTE, pixels);
  glDeleteFramebuffers (1, &framebuffer);
  return g_bytes_new_take (pixels, size);
}
