/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Finds the frame that shows at a time, among the samples that follow a seek.
 *
 * A demuxer with no index, such as MPEG-TS's, only estimates where to go on, and may miss the key
 * frame that is needed. The search then *backs off*: it asks for a seek to an earlier position. */

#pragma once

#include <gst/gst.h>

typedef struct
{
  GstClockTime first_time;     /* of the video's first frame */
  GstClockTime frame_interval; /* as last seen; 0 until then */
  gboolean is_active;
  GstClockTime target;
  GstClockTime origin;   /* of the steps back: the target, or the video's end if that is earlier */
  GstClockTime position; /* that the pipeline was last sent to */
  int n_tries_from_start;
  gboolean has_overshot; /* the caller is to back off */
  gboolean is_lost;      /* a sample had no time */
  GstSample *skipped;    /* the last one */
  GstSample *ahead;      /* is past the target, and comes next unless the search backs off */
} CugGstSearch;

typedef gboolean (*CugGstSeekFunc) (gpointer data, GstClockTime position, GError **error);

/* If the pipeline refuses to seek, nothing changes. */
gboolean cug_gst_search_begin (CugGstSearch *self,
                               GstClockTime target,
                               CugGstSeekFunc seek,
                               gpointer data,
                               GError **error);
void cug_gst_search_clear (CugGstSearch *self);

/* Takes the pipeline's next sample. Gives the one to deliver, or NULL. */
GstSample *cug_gst_search_offer (CugGstSearch *self, GstSample *sample);

/* The pipeline has no more samples. Gives the one to deliver, or NULL. @duration may be
 * GST_CLOCK_TIME_NONE. */
GstSample *cug_gst_search_offer_end (CugGstSearch *self, GstClockTime duration);

/* After an overshoot. If the pipeline refuses to seek, the search ends at what it has found. */
void cug_gst_search_back_off (CugGstSearch *self, CugGstSeekFunc seek, gpointer data);
