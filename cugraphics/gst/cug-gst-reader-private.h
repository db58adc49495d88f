/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <cugraphics/gst/cug-gst-reader.h>
#include <cugraphics/gst/pipelines/cug-gst-decoding-private.h>

/* What the properties show. */
typedef struct
{
  guint width;
  guint height;
  double fps;
  double duration;
  const char *decoder; /* interned, or NULL */
  gboolean uses_nvdec;
  gboolean is_live;
  guint64 n_dropped;
} CugGstVideoFacts;

struct _CugGstReader
{
  GObject parent_instance;
  CugContext *context;
  CugGstSource source;
  int pid;
  int is_busy;   /* atomic; a read or a seek is under way */
  guint n_calls; /* of reads and seeks that have begun; the busy thread's */
  GstCaps *caps; /* of the last sample; the busy thread's */

  GMutex lock;
  CugGstDecoding *decoding; /* NULL once closed */
  CugGstVideoFacts facts;
};

/* Gives a reference, or fails with CLOSED or FORKED. */
CugGstDecoding *cug_gst_reader_acquire (CugGstReader *self, GError **error);

/* Stops the decoding, and goes on with @decoding, which may be NULL. A closed reader stays closed. */
void cug_gst_reader_replace_decoding (CugGstReader *self, CugGstDecoding *decoding);

CugGstVideoFacts cug_gst_reader_get_facts (CugGstReader *self);

/* Notifies of those that have changed. */
void cug_gst_reader_set_facts (CugGstReader *self, const CugGstVideoFacts *facts);

/* Waits for the first sample, and leaves it for the first read. */
gboolean cug_gst_reader_preroll (CugGstReader *self, GCancellable *cancellable, GError **error);
