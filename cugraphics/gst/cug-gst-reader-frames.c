/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* How a reader's samples become frames: by a wait, or on a main loop. */

#include <cugraphics/gst/buffers/cug-gst-cuda-private.h>
#include <cugraphics/gst/buffers/cug-gst-orient-private.h>
#include <cugraphics/gst/buffers/cug-gst-picture-private.h>
#include <cugraphics/gst/cug-gst-reader-private.h>
#include <cugraphics/gst/cug-gst-sample.h>
#include <cugraphics/gst/pipelines/cug-gst-decoders-private.h>
#include <math.h>

/* In seconds: the furthest that GStreamer can seek. */
#define LATEST_TIME 9e9

/* One read, from its call to its result. The reader is busy meanwhile. */
typedef struct
{
  CugGstReader *reader;
  CugGstDecoding *decoding;
  CugGstWait wait;
  GstSample *sample;
} Read;

typedef struct
{
  GSource parent;
  GTask *task;
  gulong cancel_handler;
  GMutex lock;
  Read read;
} ReadSource;

/* Makes the reader busy. Unlike begin_read(), it leaves an unfinished asynchronous read its place. */
static gboolean
occupy (Read *read, CugGstReader *reader, GCancellable *cancellable, GError **error)
{
  g_autoptr (CugGstDecoding) decoding = cug_gst_reader_acquire (reader, error);

  if (decoding == NULL || g_cancellable_set_error_if_cancelled (cancellable, error))
    return FALSE;
  if (!g_atomic_int_compare_and_exchange (&reader->is_busy, FALSE, TRUE))
    return CUG_GST_FAIL (error, CUG_ERROR, BUSY,
                         _ ("The reader is in another read or seek. Wait for its result first."));
  *read = (Read){ reader, g_steal_pointer (&decoding), cug_gst_wait_begin (cancellable) };
  return TRUE;
}

static gboolean
begin_read (Read *read, CugGstReader *reader, GCancellable *cancellable, GError **error)
{
  if (!occupy (read, reader, cancellable, error))
    return FALSE;
  reader->n_calls++;
  return TRUE;
}

/* A sample that has not become a frame goes back, so that a failed read loses nothing. */
static void
end_read (Read *read)
{
  if (read->reader == NULL)
    return;
  if (read->sample != NULL)
    cug_gst_decoding_put_back (read->decoding, read->sample);
  cug_gst_pipeline_unref (read->decoding);
  g_atomic_int_set (&read->reader->is_busy, FALSE);
  *read = (Read){ 0 };
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Read, end_read)

static CugGstPipeline *
get_pipeline (const Read *read)
{
  return (CugGstPipeline *) read->decoding;
}

static gboolean
restart_in_software (Read *read, GError **error)
{
  CugGstReader *reader = read->reader;

  /* A camera or a port can be open only once. */
  cug_gst_pipeline_stop (read->decoding);

  CugGstDecoding *decoding = cug_gst_decoding_new (reader->context, &reader->source, FALSE, error);
  if (decoding == NULL)
    return FALSE;
  cug_gst_pipeline_unref (read->decoding);
  read->decoding = cug_gst_pipeline_ref (decoding);
  read->wait = cug_gst_wait_begin (read->wait.cancellable);
  cug_gst_reader_replace_decoding (reader, decoding);
  return TRUE;
}

static CugGstStep
step (Read *read, GError **error)
{
  CugGstStep result = cug_gst_decoding_step (read->decoding, &read->sample, error);

  if (result != CUG_GST_STEP_NEEDS_SOFTWARE)
    return result;
  return restart_in_software (read, error) ? CUG_GST_STEP_WAIT : CUG_GST_STEP_FAILED;
}

static CugGstStep
wait_for_sample (Read *read, GError **error)
{
  CugGstStep result;

  while ((result = step (read, error)) == CUG_GST_STEP_WAIT)
    if (!cug_gst_pipeline_sleep (get_pipeline (read), &read->wait, error))
      return CUG_GST_STEP_FAILED;
  return result;
}

/* These take queries, so they are asked only when the caps have changed. */
static void
learn_about_stream (const Read *read, CugGstVideoFacts *facts)
{
  GstElementFactory *decoder = cug_gst_find_video_decoder (GST_BIN (get_pipeline (read)->element));
  GstClockTime duration = cug_gst_decoding_query_duration (read->decoding);

  facts->decoder = decoder != NULL ? g_intern_string (GST_OBJECT_NAME (decoder)) : NULL;
  facts->uses_nvdec = decoder != NULL && cug_gst_is_nvdec (decoder);
  facts->duration = GST_CLOCK_TIME_IS_VALID (duration) ? (double) duration / GST_SECOND : -1;
}

static gboolean
learn_from_sample (const Read *read, CugGstVideoFacts *facts, GError **error)
{
  g_auto (CugGstPicture) picture = { 0 };
  GstCaps *caps = gst_sample_get_caps (read->sample);

  if (!cug_gst_picture_describe (&picture, gst_sample_get_buffer (read->sample), caps, error))
    return FALSE;

  gboolean swaps =
      cug_gst_orientation_swaps_sides (cug_gst_decoding_get_orientation (read->sample));
  *facts = cug_gst_reader_get_facts (read->reader);
  facts->width = swaps ? picture.crop.h : picture.crop.w;
  facts->height = swaps ? picture.crop.w : picture.crop.h;
  facts->fps = (double) picture.info.fps_n / MAX (picture.info.fps_d, 1);
  facts->n_dropped = cug_gst_decoding_get_n_dropped (read->decoding);
  if (gst_caps_replace (&read->reader->caps, caps))
    learn_about_stream (read, facts);
  return TRUE;
}

/* Whether the pipeline could run out of buffers if the caller held this one. Memory without a pool may
 * be one of the decoder's own few surfaces. */
static gboolean
is_scarce (GstBuffer *buffer)
{
  if (gst_buffer_n_memory (buffer) == 0 ||
      !cug_gst_cuda_is_memory (gst_buffer_peek_memory (buffer, 0)))
    return FALSE;
  if (buffer->pool == NULL)
    return TRUE;

  g_autoptr (GstStructure) config = gst_buffer_pool_get_config (buffer->pool);
  guint max_buffers = 0;
  gst_buffer_pool_config_get_params (config, NULL, NULL, NULL, &max_buffers);
  return max_buffers > 0;
}

static CugFrame *
make_frame (const Read *read, GError **error)
{
  GstVideoOrientationMethod orientation = cug_gst_decoding_get_orientation (read->sample);
  g_autoptr (CugFrame) view =
      cug_gst_frame_from_sample (read->reader->context, read->sample, NULL, error);

  if (view == NULL || (orientation == GST_VIDEO_ORIENTATION_IDENTITY &&
                       !is_scarce (gst_sample_get_buffer (read->sample))))
    return g_steal_pointer (&view);

  CugFrame *copy = cug_gst_frame_orient (view, orientation, NULL, error);
  if (copy != NULL)
    cug_frame_set_timestamp (copy, cug_frame_get_timestamp (view));
  return copy;
}

/* Ends a read that has a sample. Handlers of the notifications may then use the reader. */
static CugFrame *
deliver (Read *read, GError **error)
{
  CugGstReader *reader = read->reader;
  CugGstVideoFacts facts;
  CugFrame *frame = learn_from_sample (read, &facts, error) ? make_frame (read, error) : NULL;

  if (frame == NULL)
    return NULL;
  g_clear_pointer (&read->sample, gst_sample_unref);
  g_object_freeze_notify (G_OBJECT (reader));
  cug_gst_reader_set_facts (reader, &facts);
  end_read (read);
  g_object_thaw_notify (G_OBJECT (reader));
  return frame;
}

gboolean
cug_gst_reader_preroll (CugGstReader *self, GCancellable *cancellable, GError **error)
{
  g_auto (Read) read = { 0 };
  CugGstVideoFacts facts;

  if (!begin_read (&read, self, cancellable, error) ||
      wait_for_sample (&read, error) != CUG_GST_STEP_SAMPLE ||
      !learn_from_sample (&read, &facts, error))
    return FALSE;
  cug_gst_reader_set_facts (self, &facts);
  return TRUE;
}

/**
 * cug_gst_reader_read:
 * @self: a reader
 * @cancellable: (nullable): ends the wait
 * @error: return location for an error
 *
 * Waits for the next frame, but not for the GPU. Do not write to the frame.
 *
 * If the source fails, the frames that were decoded before come first, and then the error. A read that
 * is cancelled or times out loses no frame, and may be tried again.
 *
 * Returns: (transfer full) (nullable): the frame, or %NULL with no error at the end of the video
 *
 * Since: 1.2
 */
CugFrame *
cug_gst_reader_read (CugGstReader *self, GCancellable *cancellable, GError **error)
{
  g_return_val_if_fail (CUG_GST_IS_READER (self), NULL);

  g_auto (Read) read = { 0 };
  if (!begin_read (&read, self, cancellable, error) ||
      wait_for_sample (&read, error) != CUG_GST_STEP_SAMPLE)
    return NULL;
  return deliver (&read, error);
}

/* Only the finish takes the sample, so a caller who has lost interest by then loses no frame. */
static CugGstStep
advance (ReadSource *self, GError **error)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);
  Read *read = &self->read;

  if (read->reader == NULL)
    {
      g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_CANCELLED, _ ("The wait was cancelled."));
      return CUG_GST_STEP_FAILED;
    }

  /* Both come before the step, so that a sample that arrives during it wakes this source again. */
  g_source_set_ready_time (&self->parent, g_get_monotonic_time () + CUG_GST_POLL_INTERVAL);
  cug_gst_pipeline_set_waiter (get_pipeline (read), &self->parent);

  CugGstStep result = step (read, error);
  if (result == CUG_GST_STEP_WAIT &&
      cug_gst_pipeline_check_wait (get_pipeline (read), &read->wait, error))
    return CUG_GST_STEP_WAIT;

  cug_gst_pipeline_set_waiter (get_pipeline (read), NULL);
  end_read (read);
  return result == CUG_GST_STEP_WAIT ? CUG_GST_STEP_FAILED : result;
}

static gboolean
dispatch_read (GSource *source, GSourceFunc unused, gpointer unused_data)
{
  ReadSource *self = (ReadSource *) source;
  GError *error = NULL;
  CugGstStep result = advance (self, &error);

  if (result == CUG_GST_STEP_WAIT)
    return G_SOURCE_CONTINUE;

  g_autoptr (GTask) task = g_steal_pointer (&self->task);
  g_cancellable_disconnect (g_task_get_cancellable (task), self->cancel_handler);
  g_mutex_clear (&self->lock);
  if (error != NULL)
    g_task_return_error (task, error);
  else
    g_task_return_boolean (task, result == CUG_GST_STEP_SAMPLE);
  return G_SOURCE_REMOVE;
}

/* The reader is free at once, and not only after the callback: asyncio starts the next read as soon as
 * it has cancelled one. */
static void
cancel_read (GCancellable *cancellable, gpointer source)
{
  ReadSource *self = source;
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  if (self->read.reader != NULL)
    cug_gst_pipeline_set_waiter (get_pipeline (&self->read), NULL);
  end_read (&self->read);
  g_source_set_ready_time (source, 0);
}

/**
 * cug_gst_reader_read_async:
 * @self: a reader
 * @cancellable: (nullable): ends the wait
 * @callback: (scope async): called on the thread's default main context
 * @user_data: data for @callback
 *
 * Does what [method@CuGraphicsGst.Reader.read] does, without blocking.
 *
 * A file's frames come as fast as they are decoded. To play it, wait for each frame's timestamp.
 *
 * Since: 1.2
 */
void
cug_gst_reader_read_async (CugGstReader *self,
                           GCancellable *cancellable,
                           GAsyncReadyCallback callback,
                           gpointer user_data)
{
  static GSourceFuncs functions = { .dispatch = dispatch_read };

  g_return_if_fail (CUG_GST_IS_READER (self));

  g_autoptr (GTask) task = g_task_new (self, cancellable, callback, user_data);
  GError *error = NULL;
  Read read;

  g_task_set_source_tag (task, cug_gst_reader_read_async);
  /* A cancellation that comes after the result does not change it. */
  g_task_set_check_cancellable (task, FALSE);
  if (!begin_read (&read, self, cancellable, &error))
    {
      g_task_return_error (task, error);
      return;
    }

  g_task_set_task_data (task, GUINT_TO_POINTER (self->n_calls), NULL);

  g_autoptr (GSource) source = g_source_new (&functions, sizeof (ReadSource));
  ReadSource *state = (ReadSource *) source;
  state->task = g_object_ref (task);
  state->read = read;
  g_mutex_init (&state->lock);
  if (cancellable != NULL)
    state->cancel_handler =
        g_cancellable_connect (cancellable, G_CALLBACK (cancel_read), state, NULL);
  g_source_set_static_name (source, "[cugraphics] read a frame");
  /* A loop of reads from a file is always ready, and must not keep GTK from drawing. */
  g_source_set_priority (source, G_PRIORITY_DEFAULT_IDLE);
  g_source_set_ready_time (source, 0);
  g_source_attach (source, g_task_get_context (task));
}

/**
 * cug_gst_reader_read_finish:
 * @self: a reader
 * @result: what the callback was given
 * @error: return location for an error
 *
 * Finishes [method@CuGraphicsGst.Reader.read_async]. Until this call, the frame stays the next to be read.
 * If another read or a seek has begun meanwhile, that one has its place, and this fails with `BUSY`.
 *
 * Returns: (transfer full) (nullable): the frame, or %NULL with no error at the end of the video
 *
 * Since: 1.2
 */
CugFrame *
cug_gst_reader_read_finish (CugGstReader *self, GAsyncResult *result, GError **error)
{
  g_return_val_if_fail (CUG_GST_IS_READER (self), NULL);

  if (!g_task_is_valid (result, self) ||
      !g_async_result_is_tagged (result, cug_gst_reader_read_async))
    return CUG_GST_FAIL_NULL (error, CUG_ERROR, INVALID_ARGUMENT,
                              _ ("This result is not of a read on this reader."));
  g_auto (Read) read = { 0 };
  if (!g_task_propagate_boolean (G_TASK (result), error) || !occupy (&read, self, NULL, error))
    return NULL;
  if (self->n_calls != GPOINTER_TO_UINT (g_task_get_task_data (G_TASK (result))))
    return CUG_GST_FAIL_NULL (error, CUG_ERROR, BUSY,
                              _ ("A later read or seek has taken this read's place. Finish each "
                                 "read before the next begins."));
  return wait_for_sample (&read, error) == CUG_GST_STEP_SAMPLE ? deliver (&read, error) : NULL;
}

/**
 * cug_gst_reader_seek:
 * @self: a reader
 * @seconds: a time from the start of the video
 * @error: return location for an error
 *
 * Makes the frame that shows at that time the next to be read. Past the end, there is none.
 *
 * The next read decodes from the key frame before. In a file with no index it may have to seek again,
 * which blocks as this call does, even in an asynchronous read. If the source cannot go back far
 * enough, the read gives a later frame. A live source gives `NOT_SUPPORTED`.
 *
 * Returns: whether it succeeded
 *
 * Since: 1.2
 */
gboolean
cug_gst_reader_seek (CugGstReader *self, double seconds, GError **error)
{
  g_return_val_if_fail (CUG_GST_IS_READER (self), FALSE);

  g_auto (Read) read = { 0 };
  if (!(seconds >= 0))
    return CUG_GST_FAIL (error, CUG_ERROR, INVALID_ARGUMENT,
                         _ ("Cannot seek to %g seconds. Give 0 or more."), seconds);
  return begin_read (&read, self, NULL, error) &&
         cug_gst_decoding_seek (read.decoding, llround (MIN (seconds, LATEST_TIME) * GST_SECOND),
                                error);
}
