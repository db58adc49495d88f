/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <cugraphics/cugraphics.h>
#include <gtk/gtk.h>

G_BEGIN_DECLS

#define CUG_GTK_TYPE_VIEW (cug_gtk_view_get_type ())
CUG_AVAILABLE_IN_1_2
G_DECLARE_FINAL_TYPE (CugGtkView, cug_gtk_view, CUG_GTK, VIEW, GtkWidget)

CUG_AVAILABLE_IN_1_2 GtkWidget *cug_gtk_view_new (void);

/* For any thread. */

CUG_AVAILABLE_IN_1_2 gboolean cug_gtk_view_present (CugGtkView *self,
                                                    CugTensor *source,
                                                    CugConversion *conversion,
                                                    CugStream *stream,
                                                    GError **error);
CUG_AVAILABLE_IN_1_2 gboolean cug_gtk_view_present_frame (CugGtkView *self,
                                                          CugFrame *frame,
                                                          CugConversion *conversion,
                                                          CugStream *stream,
                                                          GError **error);

CUG_AVAILABLE_IN_1_2 GdkTexture *cug_gtk_view_to_texture (CugGtkView *self, GError **error);
CUG_AVAILABLE_IN_1_2 gboolean cug_gtk_view_save (CugGtkView *self,
                                                 const char *path,
                                                 GError **error);

CUG_AVAILABLE_IN_1_2 void cug_gtk_view_close (CugGtkView *self);
CUG_AVAILABLE_IN_1_2 gboolean cug_gtk_view_is_closed (CugGtkView *self);

CUG_AVAILABLE_IN_1_2 guint64 cug_gtk_view_get_n_shown (CugGtkView *self);
CUG_AVAILABLE_IN_1_2 guint64 cug_gtk_view_get_n_dropped (CugGtkView *self);

/* For GTK's thread. */

CUG_AVAILABLE_IN_1_2 void cug_gtk_view_realize_on_cpu (CugGtkView *self);

CUG_AVAILABLE_IN_1_2 gboolean cug_gtk_view_get_paused (CugGtkView *self);
CUG_AVAILABLE_IN_1_2 void cug_gtk_view_set_paused (CugGtkView *self, gboolean paused);

CUG_AVAILABLE_IN_1_2 double cug_gtk_view_get_zoom (CugGtkView *self);
CUG_AVAILABLE_IN_1_2 void cug_gtk_view_set_zoom (CugGtkView *self, double zoom);

CUG_AVAILABLE_IN_1_2 gboolean cug_gtk_view_get_fit (CugGtkView *self);
CUG_AVAILABLE_IN_1_2 void cug_gtk_view_set_fit (CugGtkView *self, gboolean fit);

CUG_AVAILABLE_IN_1_2 int cug_gtk_view_get_picture_width (CugGtkView *self);
CUG_AVAILABLE_IN_1_2 int cug_gtk_view_get_picture_height (CugGtkView *self);
CUG_AVAILABLE_IN_1_2 double cug_gtk_view_get_range_low (CugGtkView *self);
CUG_AVAILABLE_IN_1_2 double cug_gtk_view_get_range_high (CugGtkView *self);
CUG_AVAILABLE_IN_1_2 const char *cug_gtk_view_get_readout (CugGtkView *self);

G_END_DECLS
