/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Picture files. Row 0 of an image is the top one. */

#pragma once

#include "tool.h"

#include <gdk-pixbuf/gdk-pixbuf.h>

/* Upright RGBA with no gap between rows. */
GdkPixbuf *tool_picture_load (const char *path, GError **error);

/* As a PNG, through GL's own readback. */
gboolean tool_picture_save (CugGLImage *image, const char *path, GError **error);
