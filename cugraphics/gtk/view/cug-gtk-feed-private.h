/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The feed lies between the producers and GTK's thread, so that neither waits for the GPU. Producers
 * queue stills. The feed's own thread paints the newest one that is finished, as the canvas asks. */

#pragma once

#include <cugraphics/gtk/view/cug-gtk-painter-private.h>

typedef struct _CugGtkFeed CugGtkFeed;

/* What the canvas wants to see. */
typedef struct
{
  CugGtkViewport viewport;
  int pointer_x; /* in the screen's pixels; G_MININT when the pointer is elsewhere */
  int pointer_y;
  gboolean is_paused;
} CugGtkRequest;

/* The answer. It never changes, and holds nothing on the GPU. */
typedef struct
{
  guint64 serial; /* of the still; they count from 1 */
  int width;      /* of the sheet */
  int height;
  gboolean has_alpha;
  char *readout; /* or the error, if there is no palette */

  GdkTexture *texture; /* NULL for an empty viewport, and after an error */
  CugGtkSpan x;
  CugGtkSpan y;
  gboolean has_nan;

  GBytes *palette;
  gboolean has_labels;
  double low;
  double high;
} CugGtkPainting;

void cug_gtk_painting_unref (CugGtkPainting *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (CugGtkPainting, cug_gtk_painting_unref)

/* @func runs on the default main context when there is a painting to take. */
CugGtkFeed *cug_gtk_feed_new (GSourceFunc func, gpointer data);

/* On GTK's thread, once no other thread can call the feed. */
void cug_gtk_feed_free (CugGtkFeed *self);

/* Ends the thread, and lets go of the GPU. If the thread does not end in time, it gives FALSE, and the
 * stills stay until the next call. From any thread, as are all the calls below. */
gboolean cug_gtk_feed_close (CugGtkFeed *self);

/* Tells the thread to end, and does not wait. The stills stay until cug_gtk_feed_close(). */
void cug_gtk_feed_stop (CugGtkFeed *self);
gboolean cug_gtk_feed_is_closed (CugGtkFeed *self);

/* For the exit: ends every feed's thread. It drops no still and no painter. They hold the
 * application's context, and unreferencing that may call into an interpreter that is gone. */
void cug_gtk_feed_stop_all (void);

/* A closed feed drops the still. */
void cug_gtk_feed_push (CugGtkFeed *self, CugGtkStill *still);

/* The still that was painted last; or, with @is_latest, the one that was pushed last,
 * finished or not. NULL if there is none. */
CugGtkStill *cug_gtk_feed_dup_still (CugGtkFeed *self, gboolean is_latest);

void cug_gtk_feed_request (CugGtkFeed *self, const CugGtkRequest *request);
CugGtkPainting *cug_gtk_feed_take (CugGtkFeed *self);

/* The next still is painted only once the last is drawn, so a fast producer or a hidden window costs
 * no work. */
void cug_gtk_feed_note_drawn (CugGtkFeed *self, guint64 serial);
