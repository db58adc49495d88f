/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Plain GL calls on RGBA8 images, in a context that is the command's own. */

#pragma once

#include "tool.h"

#include <epoxy/gl.h>

/* Binds a new framebuffer that draws to and reads from @image. */
GLuint tool_texture_bind_framebuffer (CugGLImage *image);

/* Rows follow each other with no gap. */
void tool_texture_upload (CugGLImage *image, gconstpointer pixels);
GBytes *tool_texture_download (CugGLImage *image);
