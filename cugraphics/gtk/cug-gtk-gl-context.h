/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <cugraphics/cugraphics.h>
#include <gtk/gtk.h>

G_BEGIN_DECLS

CUG_API CugGLContext *cug_gtk_get_gl_context (GdkGLContext *gdk_context, GError **error);

G_END_DECLS
