/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <cugraphics/gtk/cug-gtk-paintable.h>
#include <cugraphics/gtk/cug-gtk-screen-private.h>

/* A surface that stands in for the swapchain's, off GTK's thread. */
typedef struct
{
  CugArray *array; /* stays for the next loan */
  CugSurface *surface;
  CugStream *stream;
} CugGtkLoan;

struct _CugGtkPaintable
{
  GObject parent_instance;
  CugContext *context; /* NULL if never constructed */
  GPid process;        /* that made it */
  CugGtkTally tally;
  int is_open;         /* atomic */
  GThread *gtk_thread; /* atomic; where it was last drawn */

  GMutex lock;
  CugTensor *waiting; /* the latest frame, if it did not go to the screen; premultiplied RGBA8 */
  CugGtkLoan loan;
  int latest_width;
  int latest_height;
  gboolean has_news;
  gboolean is_update_queued;

  /* For GTK's thread alone. */
  CugGtkScreen *screen;
  gboolean has_lent_slot;
  int width;
  int height;
  CugGtkTally notified;
};

gboolean cug_gtk_paintable_is_on_gtk_thread (CugGtkPaintable *self);

/* Announces a frame: @pixels, which it takes, or else the one that the screen was just given. */
void cug_gtk_paintable_post (CugGtkPaintable *self, CugTensor *pixels, int width, int height);

void cug_gtk_loan_clear (CugGtkLoan *self);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (CugGtkLoan, cug_gtk_loan_clear)
