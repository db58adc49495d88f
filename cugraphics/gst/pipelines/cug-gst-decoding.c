/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include <cugraphics/gst/buffers/cug-gst-cuda-private.h>
#include <cugraphics/gst/buffers/cug-gst-picture-private.h>
#include <cugraphics/gst/cug-gst-sample-private.h>
#include <cugraphics/gst/pipelines/cug-gst-decoders-private.h>
#include <cugraphics/gst/pipelines/cug-gst-decoding-private.h>
#include <cugraphics/gst/pipelines/cug-gst-key-frames-private.h>
#include <cugraphics/gst/pipelines/cug-gst-search-private.h>
#include <cugraphics/gst/pipelines/cug-gst-truncation-private.h>
#include <gst/app/app.h>

#define URI_HEAD "uridecodebin name=cugraphics-uri expose-all-streams=false caps=video/x-raw(ANY)"

/* videoconvert passes on what needs no conversion, CUDA memory too. */
#define TAIL                                                                                      \
  "videoconvert name=cugraphics-convert ! appsink name=cugraphics-sink sync=false max-buffers=4 " \
  "enable-last-sample=false wait-on-eos=false async=false"

#define SINK_CAPS                                                             \
  "video/x-raw(" CUG_GST_CUDA_FEATURE "), format=" CUG_GST_FRAME_FORMATS "; " \
  "video/x-raw, format=" CUG_GST_FRAME_FORMATS

/* After an error, the pictures that are still on their way are followed by an end of stream. This is
 * how long to wait for the next of them, should the failed element send no end. */
#define DRAIN_TIME (2 * G_TIME_SPAN_SECOND)

#define ORIENTATION_KEY "cugraphics-orientation"

/* GstAutoplugSelectResult, which has no header. */
enum
{
  AUTOPLUG_TRY = 0,
  AUTOPLUG_SKIP = 2,
};

struct _CugGstDecoding
{
  CugGstPipeline parent;
  GstAppSink *sink;
  GstPad *entrance; /* of the tail */
  char *path;       /* of a local file, or NULL */
  gboolean may_use_nvdec;
  gboolean is_of_uri;
  _Atomic gboolean is_live;
  gboolean has_started;
  int has_chosen_nvdec; /* atomic */

  /* Of the thread that takes the samples. */
  gboolean has_given_sample;
  gint64 pulled_at; /* a full appsink keeps the pipeline quiet until then */
  CugGstSearch search;

  /* Under the lock. */
  GstSample *next; /* the latest of a live source, or one that was put back */
  guint64 n_dropped;
  gboolean has_seen_end;
  GstVideoOrientationMethod orientation;        /* of the buffers that arrive from now on */
  GstVideoOrientationMethod global_orientation; /* what each stream starts with */
  GPtrArray *tasks; /* GStreamer's threads; NULL from the first sample on */
};

static void
finalize (CugGstPipeline *pipeline)
{
  CugGstDecoding *self = (CugGstDecoding *) pipeline;

  g_clear_pointer (&self->next, gst_sample_unref);
  cug_gst_search_clear (&self->search);
  g_clear_pointer (&self->tasks, g_ptr_array_unref);
  g_free (self->path);
}

static void
note_task (CugGstPipeline *pipeline, GstTask *task)
{
  CugGstDecoding *self = (CugGstDecoding *) pipeline;
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&pipeline->lock);

  if (self->tasks != NULL)
    g_ptr_array_add (self->tasks, gst_object_ref (task));
  cug_gst_pipeline_signal (pipeline);
}

/* With the lock held. decodebin drops the error of a demuxer that fails while it is being added, and
 * then nothing but the pause of every thread tells that no picture will come. */
static gboolean
has_stalled (CugGstDecoding *self)
{
  if (self->tasks == NULL || self->tasks->len == 0 || self->is_live)
    return FALSE;
  for (guint i = 0; i < self->tasks->len; i++)
    if (gst_task_get_state (self->tasks->pdata[i]) == GST_TASK_STARTED)
      return FALSE;
  return TRUE;
}

static const CugGstPipelineClass decoding_class = {
  .type_name = "CugGstReader",
  .size = sizeof (CugGstDecoding),
  .note_task = note_task,
  .finalize = finalize,
};

/* A software decoder may have the same rank as NVDEC, and then wins by its name. */
static int
on_autoplug_select (GstElement *bin,
                    GstPad *pad,
                    GstCaps *caps,
                    GstElementFactory *factory,
                    CugGstDecoding *self)
{
  CugDevice *device = cug_context_get_device (self->parent.context);

  if (!cug_gst_is_video_decoder (factory))
    return AUTOPLUG_TRY;

  gboolean wants_nvdec = self->may_use_nvdec && cug_gst_nvdec_can_decode (caps, device);
  if (wants_nvdec)
    g_atomic_int_set (&self->has_chosen_nvdec, TRUE);
  if (!cug_gst_is_nvdec (factory))
    return wants_nvdec ? AUTOPLUG_SKIP : AUTOPLUG_TRY;
  return wants_nvdec && cug_gst_nvdec_is_on_device (factory, device) ? AUTOPLUG_TRY : AUTOPLUG_SKIP;
}

/* decodebin links a decoder only after it has chosen its output. With nobody to ask, NVDEC's would
 * choose system memory, and from GStreamer 1.24 on it keeps to that. */
static gboolean
on_autoplug_query (GstElement *bin,
                   GstPad *pad,
                   GstElement *element,
                   GstQuery *query,
                   CugGstDecoding *self)
{
  return GST_QUERY_TYPE (query) == GST_QUERY_CAPS &&
         cug_gst_is_video_decoder (gst_element_get_factory (element)) &&
         gst_pad_query (self->entrance, query);
}

static void
steer_decodebin (const GValue *value, gpointer data)
{
  CugGstDecoding *self = data;
  GObject *child = g_value_get_object (value);

  if (g_signal_lookup ("autoplug-query", G_OBJECT_TYPE (child)) == 0)
    return;
  g_signal_connect (child, "autoplug-select", G_CALLBACK (on_autoplug_select), self);
  /* Otherwise other elements come between, which may not take CUDA memory. */
  if (!gst_pad_is_linked (self->entrance))
    g_signal_connect (child, "autoplug-query", G_CALLBACK (on_autoplug_query), self);
}

static void
note_event (CugGstDecoding *self, GstEvent *event)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->parent.lock);
  GstVideoOrientationMethod orientation;
  GstTagList *tags;

  switch (GST_EVENT_TYPE (event))
    {
    case GST_EVENT_STREAM_START:
      self->orientation = self->global_orientation;
      break;
    case GST_EVENT_TAG:
      gst_event_parse_tag (event, &tags);
      if (!gst_video_orientation_from_tag (tags, &orientation))
        break;
      self->orientation = orientation;
      if (gst_tag_list_get_scope (tags) == GST_TAG_SCOPE_GLOBAL)
        self->global_orientation = orientation;
      break;
    case GST_EVENT_EOS:
      self->has_seen_end = TRUE;
      cug_gst_pipeline_signal (&self->parent);
      break;
    case GST_EVENT_FLUSH_STOP:
      self->has_seen_end = FALSE;
      g_clear_error (&self->parent.error);
      break;
    default:
      break;
    }
}

/* A sample has no tags, and the next tag may arrive while it waits in the appsink. */
static GstPadProbeReturn
mark_orientation (GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
  CugGstDecoding *self = data;
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->parent.lock);

  gst_mini_object_set_qdata (info->data, g_quark_from_static_string (ORIENTATION_KEY),
                             GUINT_TO_POINTER (self->orientation), NULL);
  return GST_PAD_PROBE_OK;
}

static GstPadProbeReturn
on_sink_pad (GstPad *pad, GstPadProbeInfo *info, gpointer self)
{
  if (!(info->type & GST_PAD_PROBE_TYPE_QUERY_DOWNSTREAM))
    {
      note_event (self, gst_pad_probe_info_get_event (info));
      return GST_PAD_PROBE_OK;
    }

  GstQuery *query = gst_pad_probe_info_get_query (info);
  if (GST_QUERY_TYPE (query) != GST_QUERY_ALLOCATION)
    return GST_PAD_PROBE_OK;

  /* Told that we read these, a decoder need not copy a picture to remove its padding. */
  gst_query_add_allocation_meta (query, GST_VIDEO_META_API_TYPE, NULL);
  gst_query_add_allocation_meta (query, GST_VIDEO_CROP_META_API_TYPE, NULL);
  return GST_PAD_PROBE_HANDLED;
}

/* An appsink reuses its GstSample, and that of GStreamer 1.22 writes to it after a seek even if it is
 * shared. */
static GstSample *
try_pull (GstAppSink *sink)
{
  g_autoptr (GstSample) sample = gst_app_sink_try_pull_sample (sink, 0);

  return sample != NULL ? gst_sample_copy (sample) : NULL;
}

/* A file's samples wait in the appsink, which holds the decoder back when it is full. */
static GstFlowReturn
on_new_sample (GstAppSink *sink, gpointer data)
{
  CugGstDecoding *self = data;
  g_autoptr (GstSample) latest = self->is_live ? try_pull (sink) : NULL;
  g_autoptr (GstSample) dropped = NULL;
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->parent.lock);

  if (latest != NULL)
    {
      dropped = self->next;
      self->n_dropped += dropped != NULL;
      self->next = g_steal_pointer (&latest);
    }
  cug_gst_pipeline_signal (&self->parent);
  return GST_FLOW_OK;
}

static gboolean
start (CugGstDecoding *self, const CugGstSource *source, GError **error)
{
  CugGstPipeline *pipeline = &self->parent;
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&pipeline->state_lock);
  const char *head = source->uri != NULL ? URI_HEAD : source->description;
  g_autofree char *description = g_strconcat (head, " ! " TAIL, NULL);

  if (!cug_gst_pipeline_parse (pipeline, description, head, error))
    return FALSE;
  if (source->uri != NULL)
    g_object_set (cug_gst_pipeline_get_child (pipeline, "cugraphics-uri"), "uri", source->uri,
                  NULL);

  g_autoptr (GstCaps) caps = gst_caps_from_string (SINK_CAPS);
  g_autoptr (GstIterator) children = gst_bin_iterate_elements (GST_BIN (pipeline->element));
  self->sink = GST_APP_SINK (cug_gst_pipeline_get_child (pipeline, "cugraphics-sink"));
  self->entrance = cug_gst_pipeline_get_pad (pipeline, "cugraphics-convert", "sink");
  gst_app_sink_set_caps (self->sink, caps);
  gst_app_sink_set_callbacks (self->sink, &(GstAppSinkCallbacks){ .new_sample = on_new_sample },
                              self, NULL);
  gst_pad_add_probe (cug_gst_pipeline_get_pad (pipeline, "cugraphics-sink", "sink"),
                     GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM | GST_PAD_PROBE_TYPE_EVENT_FLUSH |
                         GST_PAD_PROBE_TYPE_QUERY_DOWNSTREAM,
                     on_sink_pad, self, NULL);
  gst_pad_add_probe (cug_gst_pipeline_get_pad (pipeline, "cugraphics-sink", "sink"),
                     GST_PAD_PROBE_TYPE_BUFFER, mark_orientation, self, NULL);
  gst_iterator_foreach (children, steer_decodebin, self);
  cug_gst_correct_nvdec (GST_BIN (pipeline->element));

  /* A pipeline that has an error before it has prerolled never starts to play, and its sink would keep
   * the pictures from before the error. */
  gst_element_set_state (GST_ELEMENT (self->sink), GST_STATE_PLAYING);

  GstStateChangeReturn result = cug_gst_pipeline_set_state (pipeline, GST_STATE_PAUSED);
  self->is_live = result == GST_STATE_CHANGE_NO_PREROLL;
  self->has_started = result != GST_STATE_CHANGE_FAILURE;
  if (self->has_started)
    cug_gst_pipeline_set_state (pipeline, GST_STATE_PLAYING);
  return TRUE;
}

CugGstDecoding *
cug_gst_decoding_new (CugContext *context,
                      const CugGstSource *source,
                      gboolean may_use_nvdec,
                      GError **error)
{
  g_autoptr (CugGstDecoding) self =
      cug_gst_pipeline_new (&decoding_class, context, source->timeout, error);
  if (self == NULL)
    return NULL;

  self->path = source->uri != NULL ? g_filename_from_uri (source->uri, NULL, NULL) : NULL;
  self->is_of_uri = source->uri != NULL;
  self->tasks = g_ptr_array_new_with_free_func (gst_object_unref);
  self->may_use_nvdec = may_use_nvdec;
  if (start (self, source, error))
    return g_steal_pointer (&self);
  cug_gst_pipeline_stop (self);
  return NULL;
}

static GstSample *
pull (CugGstDecoding *self)
{
  CugGstSearch *search = &self->search;
  GstSample *sample = search->has_overshot ? NULL : g_steal_pointer (&search->ahead);

  while (sample == NULL && !self->is_live && !search->is_lost && !search->has_overshot &&
         (sample = try_pull (self->sink)) != NULL)
    {
      self->pulled_at = g_get_monotonic_time ();
      sample = cug_gst_search_offer (search, sample);
    }
  return sample;
}

static gboolean
is_seekable (CugGstDecoding *self)
{
  g_autoptr (GstQuery) query = gst_query_new_seeking (GST_FORMAT_TIME);
  gboolean answer = FALSE;

  if (!self->is_live && gst_element_query (self->parent.element, query))
    gst_query_parse_seeking (query, NULL, &answer, NULL, NULL);
  return answer;
}

/* GStreamer's accurate seek would give the first frame the time of the seek, in place of its own.
 * So this goes to the key frame before, and the search skips from there. */
static gboolean
seek_to_key_frame (gpointer data, GstClockTime time, GError **error)
{
  CugGstDecoding *self = data;
  const GstSeekFlags flags =
      GST_SEEK_FLAG_FLUSH | GST_SEEK_FLAG_KEY_UNIT | GST_SEEK_FLAG_SNAP_BEFORE;
  CugGstPipeline *pipeline = &self->parent;
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&pipeline->state_lock);

  if (!cug_gst_pipeline_check_running (pipeline, error))
    return FALSE;
  cug_gst_resume_at_key_frames (GST_BIN (pipeline->element));
  return (is_seekable (self) &&
          gst_element_seek_simple (pipeline->element, GST_FORMAT_TIME, flags, (gint64) time)) ||
         CUG_GST_FAIL (error, CUG_ERROR, NOT_SUPPORTED,
                       _ ("This source cannot seek. Read its frames in order."));
}

static void
fail_no_video (const GError *cause, GError **error)
{
  if (cause == NULL)
    g_set_error_literal (error, CUG_GST_ERROR, CUG_GST_ERROR_NO_VIDEO,
                         _ ("The source holds no video."));
  else
    g_set_error (error, CUG_GST_ERROR, CUG_GST_ERROR_NO_VIDEO, _ ("The source holds no video. %s"),
                 cause->message);
}

/* Tells why no sample will come. @cause is the pipeline's error, if it has one. */
static CugGstStep
explain_end (CugGstDecoding *self, const GError *cause, const char *missing, GError **error)
{
  const gboolean is_first = !self->has_given_sample;

  if (is_first && g_atomic_int_get (&self->has_chosen_nvdec))
    return CUG_GST_STEP_NEEDS_SOFTWARE;
  if (self->path != NULL && !cug_gst_check_not_truncated (self->path, error))
    return CUG_GST_STEP_FAILED;

  if (is_first && missing[0] != '\0')
    cug_gst_fail_missing (missing, error);
  else if (is_first && (cause == NULL ||
                        (cause->domain == CUG_GST_ERROR && !gst_pad_is_linked (self->entrance) &&
                         !cug_gst_find_video_decoder (GST_BIN (self->parent.element)))))
    fail_no_video (cause, error);
  else if (cause != NULL)
    g_propagate_error (error, g_error_copy (cause));
  else
    return CUG_GST_STEP_END;
  return CUG_GST_STEP_FAILED;
}

/* A description may have a queue anywhere, but a URI gives no picture before it has a decoder. */
static gboolean
may_have_pictures_in_flight (CugGstDecoding *self)
{
  return self->has_started && !self->is_live &&
         (!self->is_of_uri || gst_pad_is_linked (self->entrance) ||
          cug_gst_find_video_decoder (GST_BIN (self->parent.element)) != NULL);
}

CugGstStep
cug_gst_decoding_step (CugGstDecoding *self, GstSample **sample, GError **error)
{
  CugGstPipeline *pipeline = &self->parent;

  /* The end is read before the samples, since it comes after them. */
  g_mutex_lock (&pipeline->lock);
  g_autoptr (GError) cause = pipeline->error != NULL ? g_error_copy (pipeline->error) : NULL;
  g_autofree char *missing = g_strdup (pipeline->missing->str);
  gboolean is_quiet =
      g_get_monotonic_time () > MAX (pipeline->progressed_at, self->pulled_at) + DRAIN_TIME;
  gboolean is_over = self->has_seen_end || (is_quiet && has_stalled (self));
  g_autoptr (GPtrArray) tasks = self->has_given_sample ? g_steal_pointer (&self->tasks) : NULL;
  *sample = g_steal_pointer (&self->next);
  g_mutex_unlock (&pipeline->lock);

  if (*sample != NULL || (*sample = pull (self)) != NULL)
    {
      if (!self->has_given_sample)
        self->search.first_time = cug_gst_sample_get_stream_time (*sample);
      self->has_given_sample = TRUE;
      return CUG_GST_STEP_SAMPLE;
    }
  /* A stop empties the appsink, and must not pass for the end of the video. */
  if (!cug_gst_pipeline_check_running (pipeline, error))
    return CUG_GST_STEP_FAILED;
  if (is_over && cause == NULL && self->search.is_active)
    *sample = cug_gst_search_offer_end (&self->search, cug_gst_decoding_query_duration (self));
  if (*sample != NULL)
    return CUG_GST_STEP_SAMPLE;
  if (self->search.has_overshot)
    {
      cug_gst_search_back_off (&self->search, seek_to_key_frame, self);
      return CUG_GST_STEP_WAIT;
    }
  if (self->search.is_lost)
    {
      g_set_error_literal (
          error, CUG_ERROR, CUG_ERROR_NOT_SUPPORTED,
          _ ("The frames have no times to seek by. Seek to 0, and read them in order."));
      return CUG_GST_STEP_FAILED;
    }
  if (is_over || (cause != NULL && (is_quiet || !may_have_pictures_in_flight (self))))
    return explain_end (self, cause, missing, error);
  return CUG_GST_STEP_WAIT;
}

void
cug_gst_decoding_put_back (CugGstDecoding *self, GstSample *sample)
{
  g_autoptr (GstSample) taken = sample;
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->parent.lock);

  if (self->next == NULL)
    self->next = g_steal_pointer (&taken);
  else
    self->n_dropped++;
}

gboolean
cug_gst_decoding_seek (CugGstDecoding *self, GstClockTime time, GError **error)
{
  if (!cug_gst_search_begin (&self->search, time, seek_to_key_frame, self, error))
    return FALSE;

  g_mutex_lock (&self->parent.lock);
  g_autoptr (GstSample) stale = g_steal_pointer (&self->next);
  g_mutex_unlock (&self->parent.lock);
  return TRUE;
}

gboolean
cug_gst_decoding_is_live (CugGstDecoding *self)
{
  return self->is_live;
}

guint64
cug_gst_decoding_get_n_dropped (CugGstDecoding *self)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->parent.lock);

  return self->n_dropped;
}

GstVideoOrientationMethod
cug_gst_decoding_get_orientation (GstSample *sample)
{
  GstMiniObject *buffer = GST_MINI_OBJECT (gst_sample_get_buffer (sample));

  return GPOINTER_TO_UINT (
      gst_mini_object_get_qdata (buffer, g_quark_from_static_string (ORIENTATION_KEY)));
}

GstClockTime
cug_gst_decoding_query_duration (CugGstDecoding *self)
{
  gint64 duration;

  return gst_element_query_duration (self->parent.element, GST_FORMAT_TIME, &duration)
             ? (GstClockTime) duration
             : GST_CLOCK_TIME_NONE;
}
