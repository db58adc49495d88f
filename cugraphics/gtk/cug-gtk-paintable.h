/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <cugraphics/cugraphics.h>
#include <gtk/gtk.h>

G_BEGIN_DECLS

#define CUG_GTK_TYPE_PAINTABLE (cug_gtk_paintable_get_type ())
CUG_API
G_DECLARE_FINAL_TYPE (CugGtkPaintable, cug_gtk_paintable, CUG_GTK, PAINTABLE, GObject)

CUG_API CugGtkPaintable *cug_gtk_paintable_new (CugContext *context, GError **error);

CUG_API gboolean cug_gtk_paintable_present (CugGtkPaintable *self,
                                            CugTensor *source,
                                            CugConversion *conversion,
                                            CugStream *stream,
                                            GError **error);
CUG_API gboolean cug_gtk_paintable_present_frame (CugGtkPaintable *self,
                                                  CugFrame *frame,
                                                  CugConversion *conversion,
                                                  CugStream *stream,
                                                  GError **error);
CUG_API CugSurface *cug_gtk_paintable_lend_surface (CugGtkPaintable *self,
                                                    guint width,
                                                    guint height,
                                                    CugStream *stream,
                                                    GError **error);
CUG_API gboolean cug_gtk_paintable_present_surface (CugGtkPaintable *self, GError **error);

CUG_API void cug_gtk_paintable_close (CugGtkPaintable *self);
CUG_API gboolean cug_gtk_paintable_is_closed (CugGtkPaintable *self);

CUG_API CugContext *cug_gtk_paintable_get_context (CugGtkPaintable *self);
CUG_API CugRoute cug_gtk_paintable_get_route (CugGtkPaintable *self);
CUG_API guint64 cug_gtk_paintable_get_n_shown (CugGtkPaintable *self);
CUG_API guint64 cug_gtk_paintable_get_n_dropped (CugGtkPaintable *self);

G_END_DECLS
