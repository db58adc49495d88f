/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* A reader's pipeline: from a source to samples that a frame can show. One thread at a time takes
 * them. */

#pragma once

#include <cugraphics/gst/pipelines/cug-gst-pipeline-private.h>
#include <gst/video/video.h>

typedef struct _CugGstDecoding CugGstDecoding;

G_DEFINE_AUTOPTR_CLEANUP_FUNC (CugGstDecoding, cug_gst_pipeline_unref)

typedef struct
{
  char *uri;         /* or NULL */
  char *description; /* or NULL */
  double timeout;
} CugGstSource;

typedef enum
{
  CUG_GST_STEP_WAIT,
  CUG_GST_STEP_SAMPLE,
  CUG_GST_STEP_END,
  CUG_GST_STEP_FAILED,
  /* NVDEC failed before the first sample. A new decoding may do without it. */
  CUG_GST_STEP_NEEDS_SOFTWARE,
} CugGstStep;

/* Starts the pipeline. Whatever goes wrong once it has been made is left for a step to tell. */
CugGstDecoding *cug_gst_decoding_new (CugContext *context,
                                      const CugGstSource *source,
                                      gboolean may_use_nvdec,
                                      GError **error);

/* Waits for no sample. Sets @sample for SAMPLE, and @error for FAILED. */
CugGstStep cug_gst_decoding_step (CugGstDecoding *self, GstSample **sample, GError **error);

/* Takes a sample that could not be used yet, and gives it again at the next step. */
void cug_gst_decoding_put_back (CugGstDecoding *self, GstSample *sample);

gboolean cug_gst_decoding_seek (CugGstDecoding *self, GstClockTime time, GError **error);

gboolean cug_gst_decoding_is_live (CugGstDecoding *self);
guint64 cug_gst_decoding_get_n_dropped (CugGstDecoding *self);
GstClockTime cug_gst_decoding_query_duration (CugGstDecoding *self);

/* What the tags said when a sample of a step arrived. */
GstVideoOrientationMethod cug_gst_decoding_get_orientation (GstSample *sample);
