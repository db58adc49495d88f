/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <cugraphics/gtk/cug-gtk-bare-gl-private.h>
#include <cugraphics/gtk/cug-gtk-gl-context.h>

typedef struct
{
  GdkGLContext *gdk;
  CugGLContext *gl;
  CugGtkBareGL bare;
} CugGtkSharedGL;

/* A context for the paintables on @display that has no window, borrowed until the display closes.
 * NULL if the display has no GL that we can use. */
const CugGtkSharedGL *cug_gtk_get_shared_gl (GdkDisplay *display);

/* Wraps @current, which may be a renderer's, so that it can be bound after its window has gone. */
CugGLContext *cug_gtk_adopt_gl_context (GdkGLContext *current, const CugGtkBareGL *bare);

/* Whether a context that GDK does not know of is current, which GDK must not displace. */
gboolean cug_gtk_foreign_gl_is_current (void);
