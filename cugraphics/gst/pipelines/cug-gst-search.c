/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include <cugraphics/gst/cug-gst-sample-private.h>
#include <cugraphics/gst/pipelines/cug-gst-search-private.h>

/* Matroska rounds times to milliseconds, so a frame may seem to reach into the next. */
#define MAX_ROUNDING GST_MSECOND

/* Targets often are the times of key frames, and is_clipped() needs a position that is not. */
#define POSITION_OFFSET GST_USECOND

/* Each further step doubles the distance from the origin. */
#define FIRST_STEP_BACK (2 * GST_SECOND)

/* Now and then, tsdemux misses the first frames even of a seek to the start. */
#define MAX_TRIES_FROM_START 3

void
cug_gst_search_clear (CugGstSearch *self)
{
  g_clear_pointer (&self->skipped, gst_sample_unref);
  g_clear_pointer (&self->ahead, gst_sample_unref);
}

gboolean
cug_gst_search_begin (CugGstSearch *self,
                      GstClockTime target,
                      CugGstSeekFunc seek,
                      gpointer data,
                      GError **error)
{
  const GstClockTime position = target > 0 ? target + POSITION_OFFSET : 0;

  if (!seek (data, position, error))
    return FALSE;

  cug_gst_search_clear (self);
  *self = (CugGstSearch){ .first_time = self->first_time,
                          .frame_interval = self->frame_interval,
                          .is_active = TRUE,
                          .target = target,
                          .origin = position,
                          .position = position,
                          .n_tries_from_start = target == 0 };
  return TRUE;
}

/* At most half a frame, since a fast camera's are shorter than a millisecond. */
static GstClockTime
get_rounding (GstSample *sample)
{
  const GstStructure *format = gst_caps_get_structure (gst_sample_get_caps (sample), 0);
  int frames, seconds;

  if (!gst_structure_get_fraction (format, "framerate", &frames, &seconds) || frames <= 0)
    return MAX_ROUNDING;
  return MIN (MAX_ROUNDING, gst_util_uint64_scale_int (GST_SECOND / 2, seconds, frames));
}

static gboolean
ends_before (GstSample *sample, GstClockTime time)
{
  GstClockTime start = cug_gst_sample_get_stream_time (sample);
  GstClockTime duration = GST_BUFFER_DURATION (gst_sample_get_buffer (sample));
  GstClockTime rounding = get_rounding (sample);

  return GST_CLOCK_TIME_IS_VALID (start) && start + rounding < time &&
         (!GST_CLOCK_TIME_IS_VALID (duration) || start + duration <= time + rounding);
}

static gboolean
starts_after (GstSample *sample, GstClockTime time)
{
  GstClockTime start = cug_gst_sample_get_stream_time (sample);

  return GST_CLOCK_TIME_IS_VALID (start) && start > time + get_rounding (sample);
}

/* Of a frame that seems to reach into the key frame, a decoder gives the overlap, with the key frame's
 * time. */
static gboolean
is_overlap (GstSample *sample)
{
  const GstBuffer *buffer = gst_sample_get_buffer (sample);

  return GST_BUFFER_PTS (buffer) == gst_sample_get_segment (sample)->start &&
         GST_BUFFER_DURATION (buffer) > 0 && GST_BUFFER_DURATION (buffer) < get_rounding (sample);
}

/* MPEG-PS's demuxer starts its segment at the position. A decoder then gives that time to the frames
 * just before it, in place of their own. */
static gboolean
is_clipped (const CugGstSearch *self, GstSample *sample)
{
  return self->position > 0 && cug_gst_sample_get_stream_time (sample) == self->position;
}

static gboolean
is_too_late (const CugGstSearch *self, GstSample *first)
{
  return starts_after (first, MAX (self->target, self->first_time)) ||
         (is_clipped (self, first) && !ends_before (first, self->target));
}

static void
note_interval (CugGstSearch *self, GstSample *previous, GstSample *sample)
{
  GstClockTime earlier = cug_gst_sample_get_stream_time (previous);
  GstClockTime later = cug_gst_sample_get_stream_time (sample);

  if (GST_CLOCK_TIME_IS_VALID (later) && earlier < later && !is_clipped (self, previous))
    self->frame_interval = later - earlier;
}

static gboolean
may_back_off (const CugGstSearch *self)
{
  return self->is_active && self->skipped == NULL && GST_CLOCK_TIME_IS_VALID (self->first_time) &&
         self->n_tries_from_start < MAX_TRIES_FROM_START;
}

GstSample *
cug_gst_search_offer (CugGstSearch *self, GstSample *sample)
{
  if (!self->is_active)
    return sample;
  if (self->position > 0 && is_overlap (sample))
    {
      gst_sample_unref (sample);
      return NULL;
    }

  self->has_overshot = may_back_off (self) && is_too_late (self, sample);
  if (self->has_overshot)
    {
      self->ahead = sample;
      return NULL;
    }

  g_autoptr (GstSample) previous = g_steal_pointer (&self->skipped);
  if (previous != NULL)
    note_interval (self, previous, sample);
  self->is_lost = self->target > 0 && !GST_BUFFER_PTS_IS_VALID (gst_sample_get_buffer (sample));
  if (self->is_lost || ends_before (sample, self->target))
    {
      self->skipped = sample;
      return NULL;
    }

  /* If this one starts later, the one before still shows, whatever duration that claims. */
  self->is_active = FALSE;
  if (previous == NULL || !starts_after (sample, self->target))
    return sample;
  self->ahead = sample;
  return g_steal_pointer (&previous);
}

/* A last frame with no duration is taken to last as long as the one before. */
static gboolean
last_frame_still_shows (const CugGstSearch *self)
{
  return self->skipped != NULL && !self->is_lost &&
         !GST_BUFFER_DURATION_IS_VALID (gst_sample_get_buffer (self->skipped)) &&
         cug_gst_sample_get_stream_time (self->skipped) + self->frame_interval >
             self->target + get_rounding (self->skipped);
}

GstSample *
cug_gst_search_offer_end (CugGstSearch *self, GstClockTime duration)
{
  if (last_frame_still_shows (self))
    {
      self->is_active = FALSE;
      return g_steal_pointer (&self->skipped);
    }

  /* The duration is an estimate too, so even a later target may have a frame. */
  if (may_back_off (self) && GST_CLOCK_TIME_IS_VALID (duration))
    {
      self->has_overshot = TRUE;
      self->origin = MIN (self->origin, duration);
      self->position = MIN (self->position, duration);
    }
  return NULL;
}

void
cug_gst_search_back_off (CugGstSearch *self, CugGstSeekFunc seek, gpointer data)
{
  GstClockTime distance = MAX (2 * (self->origin - self->position), FIRST_STEP_BACK);

  self->position = self->origin - MIN (distance, self->origin);
  self->n_tries_from_start += self->position == 0;
  self->has_overshot = FALSE;
  self->is_active = seek (data, self->position, NULL);
  if (self->is_active)
    cug_gst_search_clear (self);
}
