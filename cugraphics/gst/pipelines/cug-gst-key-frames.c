/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include <cugraphics/gst/pipelines/cug-gst-decoders-private.h>
#include <cugraphics/gst/pipelines/cug-gst-key-frames-private.h>

#define GATE_KEY "cugraphics-gate"

typedef enum
{
  PASS_ALL,
  DROP_FIRST, /* A parser marks the first frame after a seek as a key frame, whatever it is. */
  DROP_UNTIL_KEY_FRAME,
  DROP_LEADING_FRAMES, /* They follow the key frame, but show before it and need earlier frames. */
} Mode;

/* Before a decoder. */
typedef struct
{
  _Atomic Mode mode;
  _Atomic Mode mode_after_flush;
  GstClockTime key_frame_time;
} Gate;

static GstPadProbeReturn
on_event (GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
  Gate *gate = data;
  GstEvent *event = gst_pad_probe_info_get_event (info);
  gint64 position;

  if (GST_EVENT_TYPE (event) == GST_EVENT_SEEK)
    {
      gst_event_parse_seek (event, NULL, NULL, NULL, NULL, &position, NULL, NULL);
      gate->mode_after_flush = position > 0 ? DROP_FIRST : PASS_ALL;
    }
  else if (GST_EVENT_TYPE (event) == GST_EVENT_FLUSH_STOP)
    gate->mode = gate->mode_after_flush;
  return GST_PAD_PROBE_OK;
}

static GstPadProbeReturn
on_buffer (GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
  Gate *gate = data;
  GstBuffer *frame = gst_pad_probe_info_get_buffer (info);

  if (gate->mode == DROP_UNTIL_KEY_FRAME &&
      !GST_BUFFER_FLAG_IS_SET (frame, GST_BUFFER_FLAG_DELTA_UNIT))
    {
      gate->key_frame_time = GST_BUFFER_PTS (frame);
      gate->mode = GST_BUFFER_PTS_IS_VALID (frame) ? DROP_LEADING_FRAMES : PASS_ALL;
      return GST_PAD_PROBE_OK;
    }

  if (gate->mode == DROP_FIRST)
    gate->mode = DROP_UNTIL_KEY_FRAME;
  else if (gate->mode == DROP_LEADING_FRAMES && GST_BUFFER_PTS (frame) >= gate->key_frame_time)
    gate->mode = PASS_ALL;
  return gate->mode == PASS_ALL ? GST_PAD_PROBE_OK : GST_PAD_PROBE_DROP;
}

static void
add_gate_to_decoder (const GValue *value, gpointer unused)
{
  GstElement *element = g_value_get_object (value);
  g_autoptr (GstPad) pad = gst_element_get_static_pad (element, "sink");

  if (pad == NULL || !cug_gst_is_video_decoder (gst_element_get_factory (element)) ||
      g_object_get_data (G_OBJECT (pad), GATE_KEY) != NULL)
    return;

  Gate *gate = g_new0 (Gate, 1);
  g_object_set_data_full (G_OBJECT (pad), GATE_KEY, gate, g_free);
  gst_pad_add_probe (pad, GST_PAD_PROBE_TYPE_EVENT_BOTH | GST_PAD_PROBE_TYPE_EVENT_FLUSH, on_event,
                     gate, NULL);
  gst_pad_add_probe (pad, GST_PAD_PROBE_TYPE_BUFFER, on_buffer, gate, NULL);
}

static gboolean
has_element (GstBin *bin, const char *factory)
{
  g_autoptr (GstIterator) elements = gst_bin_iterate_all_by_element_factory_name (bin, factory);
  g_auto (GValue) first = G_VALUE_INIT;

  return gst_iterator_next (elements, &first) == GST_ITERATOR_OK;
}

void
cug_gst_resume_at_key_frames (GstBin *bin)
{
  g_autoptr (GstIterator) children = gst_bin_iterate_recurse (bin);

  if (has_element (bin, "tsdemux") || has_element (bin, "mpegpsdemux"))
    gst_iterator_foreach (children, add_gate_to_decoder, NULL);
}
