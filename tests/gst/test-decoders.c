/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The reader's choice of a decoder, with a mock in NVDEC's place. */

#include "mock-decoder.h"
#include "video-test.h"

#define N_FRAMES 12

/* Rows of GStreamer's CUDA memory are this far apart, at the least. */
#define CUDA_PITCH 512

typedef struct
{
  MockDecoderSettings settings;
  gboolean is_in_pipeline;
  gboolean takes_mock;
  gboolean lends_memory;
} Case;

static CugGstReader *
open_reader (CugContext *context, const char *path, gboolean is_in_pipeline)
{
  g_autofree char *description = g_strdup_printf ("filesrc location=%s ! decodebin", path);

  if (is_in_pipeline)
    return CUG_OK (cug_gst_reader_new_for_pipeline (context, description, 0, NULL, &error));
  return CUG_OK (cug_gst_reader_new (context, path, NULL, &error));
}

static void
test_choice (gconstpointer data)
{
  if (video_test_skip_unless_element ("cudaupload"))
    return;

  const Case *wanted = data;
  g_autoptr (CugContext) context = cug_test_get_default_context ();
  g_autofree char *path = video_test_encode (N_FRAMES);
  g_autofree char *plain = g_strdup_printf ("filesrc location=%s ! matroskademux ! jpegdec", path);
  g_autoptr (CugGstReader) software =
      CUG_OK (cug_gst_reader_new_for_pipeline (context, plain, 0, NULL, &error));
  g_autoptr (GPtrArray) expected = video_test_read_all (software);

  mock_settings = wanted->settings;
  g_autoptr (CugGstReader) reader = open_reader (context, path, wanted->is_in_pipeline);
  g_assert_cmpstr (cug_gst_reader_get_decoder (reader), ==,
                   wanted->takes_mock ? MOCK_DECODER : "jpegdec");
  g_assert_cmpint (cug_gst_reader_uses_nvdec (reader), ==, wanted->takes_mock);
  if (wanted->takes_mock)
    g_assert_true (g_atomic_int_get (&mock_settings.was_offered_cuda));

  /* All are held at once, which is more than a limited pool has. */
  g_autoptr (GPtrArray) frames = video_test_read_all (reader);
  g_assert_cmpuint (frames->len, ==, N_FRAMES);
  for (guint i = 0; i < N_FRAMES; i++)
    {
      g_autoptr (GBytes) actual = video_test_read_rgb (frames->pdata[i]);
      g_autoptr (GBytes) right = video_test_read_rgb (expected->pdata[i]);
      gsize n_planes;

      cug_assert_bytes_equal (actual, right);
      g_assert_cmpfloat (cug_frame_get_timestamp (frames->pdata[i]), ==,
                         cug_frame_get_timestamp (expected->pdata[i]));
      g_assert_cmpint (cug_frame_get_pitches (frames->pdata[i], &n_planes)[0] >= CUDA_PITCH, ==,
                       wanted->lends_memory);
    }
}

/* With a pool of two, the decoder has nothing ready when the consumer comes back. */
static void
test_pause_before_an_error (void)
{
  if (video_test_skip_unless_element ("cudaupload"))
    return;

  g_autoptr (CugContext) context = cug_test_get_default_context ();
  g_autoptr (GError) failure = NULL;
  guint n_frames = 0;

  mock_settings = (MockDecoderSettings){ .max_buffers = 2 };
  g_autoptr (CugGstReader) reader = CUG_OK (cug_gst_reader_new_for_pipeline (
      context,
      "videotestsrc ! video/x-raw,format=I420,width=64,height=48 ! jpegenc ! "
      "identity error-after=6 ! queue ! " MOCK_DECODER " ! identity sleep-time=20000",
      0, NULL, &error));

  /* Longer than a reader waits for the pictures from before an error. */
  g_usleep (2200 * G_TIME_SPAN_MILLISECOND);
  for (CugFrame *frame; (frame = cug_gst_reader_read (reader, NULL, &failure)) != NULL; n_frames++)
    g_object_unref (frame);
  g_assert_error (failure, CUG_GST_ERROR, CUG_GST_ERROR_PIPELINE);
  g_assert_cmpuint (n_frames, ==, 5);
}

#define THREE_JPEGS(size) "videotestsrc num-buffers=3 ! video/x-raw,format=I420," size " ! jpegenc"

static void
test_new_size_loses_no_frame (void)
{
  if (video_test_skip_unless_element ("cudaupload"))
    return;

  g_autoptr (CugContext) context = cug_test_get_default_context ();
  g_autofree char *description =
      g_strdup_printf ("%s ! all.sink_0 %s ! all.sink_1 concat name=all ! " MOCK_DECODER,
                       THREE_JPEGS ("width=64,height=48"), THREE_JPEGS ("width=64,height=64"));

  mock_settings = (MockDecoderSettings){ .delays = TRUE };
  g_autoptr (CugGstReader) reader =
      CUG_OK (cug_gst_reader_new_for_pipeline (context, description, 0, NULL, &error));
  g_autoptr (GPtrArray) frames = video_test_read_all (reader);
  g_assert_cmpuint (frames->len, ==, 6);
  for (guint i = 0; i < frames->len; i++)
    g_assert_cmpuint (cug_frame_get_height (frames->pdata[i]), ==, i < 3 ? 48 : 64);
}

static void
test_odd_size_goes_to_software (gconstpointer size)
{
  g_autoptr (CugContext) context = cug_test_get_default_context ();
  g_autofree char *description =
      g_strdup_printf (THREE_JPEGS ("%s") " ! decodebin", (const char *) size);

  mock_settings = (MockDecoderSettings){ 0 };
  g_autoptr (CugGstReader) reader =
      CUG_OK (cug_gst_reader_new_for_pipeline (context, description, 0, NULL, &error));
  g_autoptr (GPtrArray) frames = video_test_read_all (reader);
  g_assert_cmpuint (frames->len, ==, 3);
  g_assert_cmpstr (cug_gst_reader_get_decoder (reader), ==, "jpegdec");
}

static void
test_list (void)
{
  g_auto (GStrv) decoders = CUG_OK (cug_gst_list_decoders (&error));

  g_assert_true (g_strv_contains ((const char *const *) decoders, "jpegdec"));
  for (guint i = 0; !g_str_equal (decoders[i], MOCK_DECODER); i++)
    g_assert_true (g_str_has_prefix (decoders[i], "nv"));
}

int
main (int argc, char **argv)
{
  static const Case preferred = { .takes_mock = TRUE, .lends_memory = TRUE };
  static const Case in_pipeline = { .is_in_pipeline = TRUE,
                                    .takes_mock = TRUE,
                                    .lends_memory = TRUE };
  static const Case few_surfaces = { { .max_buffers = 2 }, .takes_mock = TRUE };
  static const Case failing = { { .fails = TRUE } };
  static const Case failing_in_pipeline = { { .fails = TRUE }, .is_in_pipeline = TRUE };
  static const Case other_gpu = { { .device = 1 } };

  /* The real one would come before the mock. */
  g_setenv ("GST_PLUGIN_FEATURE_RANK", "nvjpegdec:NONE", TRUE);
  video_test_init (&argc, &argv);
  mock_decoder_register ();
  g_test_add_data_func ("/decoders/nvdec-wins-over-a-higher-rank", &preferred, test_choice);
  g_test_add_data_func ("/decoders/also-in-a-pipeline", &in_pipeline, test_choice);
  g_test_add_data_func ("/decoders/few-surfaces-are-copied", &few_surfaces, test_choice);
  g_test_add_data_func ("/decoders/failure-falls-back", &failing, test_choice);
  g_test_add_data_func ("/decoders/failure-falls-back-in-a-pipeline", &failing_in_pipeline,
                        test_choice);
  g_test_add_data_func ("/decoders/not-that-of-another-gpu", &other_gpu, test_choice);
  g_test_add_func ("/decoders/pause-before-an-error", test_pause_before_an_error);
  g_test_add_func ("/decoders/new-size-loses-no-frame", test_new_size_loses_no_frame);
  g_test_add_data_func ("/decoders/odd-width", "width=71,height=64",
                        test_odd_size_goes_to_software);
  g_test_add_data_func ("/decoders/odd-height", "width=64,height=71",
                        test_odd_size_goes_to_software);
  g_test_add_func ("/decoders/list", test_list);

  int status = g_test_run ();
  cug_drain_releases ();
  return status;
}
