/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The half of a paintable that lives on GTK's thread: frames on their way to a GdkTexture. */

#pragma once

#include <cugraphics/gtk/cug-gtk-gl-context.h>

typedef struct _CugGtkScreen CugGtkScreen;

typedef struct
{
  guint64 n_shown;
  guint64 n_dropped;
  int route;
} CugGtkTally; /* atomic, for any thread */

static inline void
cug_gtk_tally_add (guint64 *counter)
{
  __atomic_add_fetch (counter, 1, __ATOMIC_RELAXED);
}

/* @tally is used by all calls but the free. */
CugGtkScreen *cug_gtk_screen_new (CugContext *context, CugGtkTally *tally);
void cug_gtk_screen_free (CugGtkScreen *self);

/* For a thread that has the screen to itself: whether only GTK's may free it. */
gboolean cug_gtk_screen_holds_gdk (CugGtkScreen *self);

/* Lets go of the GPU, but for the frames that are shown or about to be. */
void cug_gtk_screen_close (CugGtkScreen *self);

/* Makes GL current and gives the swapchain, or NULL if that cannot take a frame now. */
CugSwapchain *cug_gtk_screen_begin (CugGtkScreen *self);

/* The same for a frame that was begun earlier: it never changes to another swapchain. */
CugSwapchain *cug_gtk_screen_resume (CugGtkScreen *self);

/* Queues the frame that the swapchain was just given if @presented, and puts GL back. */
gboolean cug_gtk_screen_end (CugGtkScreen *self, gboolean presented, GError **error);

/* Queues a premultiplied RGBA8 tensor, through host memory if need be. */
gboolean cug_gtk_screen_upload (CugGtkScreen *self, CugTensor *pixels, GError **error);

/* Moves on to the newest frame that is ready, waiting at most @patience for one. Gives the texture
 * to draw, borrowed, or NULL before the first. */
GdkTexture *cug_gtk_screen_advance (CugGtkScreen *self, GTimeSpan patience);

/* Whether a newer frame than that is still being written. */
gboolean cug_gtk_screen_is_behind (CugGtkScreen *self);
