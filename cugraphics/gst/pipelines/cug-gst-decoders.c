/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include <cugraphics/gst/buffers/cug-gst-cuda-private.h>
#include <cugraphics/gst/pipelines/cug-gst-decoders-private.h>

/* A JPEG decoder, which also plays Motion JPEG, has the class of an image decoder. */
#define VIDEO_DECODER                                                        \
  (GST_ELEMENT_FACTORY_TYPE_DECODER | GST_ELEMENT_FACTORY_TYPE_MEDIA_VIDEO | \
   GST_ELEMENT_FACTORY_TYPE_MEDIA_IMAGE)

/* The full range and the matrix of BT.601, as jpegdec writes them. */
#define JPEG_COLORIMETRY "1:4:0:0"

gboolean
cug_gst_is_video_decoder (GstElementFactory *factory)
{
  return factory != NULL && gst_element_factory_list_is_type (factory, VIDEO_DECODER);
}

gboolean
cug_gst_is_nvdec (GstElementFactory *decoder)
{
  for (const GList *each = gst_element_factory_get_static_pad_templates (decoder); each != NULL;
       each = each->next)
    {
      GstStaticPadTemplate *pad = each->data;
      g_autoptr (GstCaps) caps = gst_static_pad_template_get_caps (pad);

      if (pad->direction == GST_PAD_SRC && cug_gst_cuda_is_in_caps (caps))
        return TRUE;
    }
  return FALSE;
}

gboolean
cug_gst_nvdec_is_on_device (GstElementFactory *decoder, CugDevice *device)
{
  g_autoptr (GstElement) element = gst_element_factory_create (decoder, NULL);
  guint ordinal = 0;

  if (element == NULL)
    return FALSE;
  gst_object_ref_sink (element);
  if (g_object_class_find_property (G_OBJECT_GET_CLASS (element), "cuda-device-id") != NULL)
    g_object_get (element, "cuda-device-id", &ordinal, NULL);
  return (int) ordinal == cug_device_get_ordinal (device);
}

static int
compare_decoders (gconstpointer first, gconstpointer second)
{
  int order = cug_gst_is_nvdec ((gpointer) second) - cug_gst_is_nvdec ((gpointer) first);

  return order != 0 ? order : gst_plugin_feature_rank_compare_func (first, second);
}

GList *
cug_gst_list_video_decoders (void)
{
  return g_list_sort (gst_element_factory_list_get_elements (VIDEO_DECODER, GST_RANK_MARGINAL),
                      compare_decoders);
}

static gboolean
is_odd (GstCaps *caps, const char *field)
{
  int value;

  return gst_structure_get_int (gst_caps_get_structure (caps, 0), field, &value) && value % 2 != 0;
}

gboolean
cug_gst_nvdec_can_decode (GstCaps *caps, CugDevice *device)
{
  /* NVDEC's elements take such a video, but leave out its last column or row. */
  if (is_odd (caps, "width") || is_odd (caps, "height"))
    return FALSE;

  GList *decoders = cug_gst_list_video_decoders ();
  gboolean can = FALSE;

  for (GList *each = decoders; !can && each != NULL && cug_gst_is_nvdec (each->data);
       each = each->next)
    can = gst_element_factory_can_sink_all_caps (each->data, caps) &&
          cug_gst_nvdec_is_on_device (each->data, device);
  gst_plugin_feature_list_free (decoders);
  return can;
}

static GstCaps *
get_new_caps (GstPadProbeInfo *info)
{
  GstCaps *caps = NULL;

  if (GST_EVENT_TYPE (info->data) == GST_EVENT_CAPS)
    gst_event_parse_caps (info->data, &caps);
  return caps;
}

/* JPEG is BT.601 in the full range, but nvjpegdec only passes on what its input claims. */
static GstPadProbeReturn
tag_jpeg (GstPad *output, GstPadProbeInfo *info, gpointer input)
{
  GstCaps *caps = get_new_caps (info);
  g_autoptr (GstCaps) coded = caps != NULL ? gst_pad_get_current_caps (input) : NULL;

  if (coded == NULL || !gst_structure_has_name (gst_caps_get_structure (coded, 0), "image/jpeg"))
    return GST_PAD_PROBE_OK;

  g_autoptr (GstCaps) tagged = gst_caps_copy (caps);
  gst_caps_set_simple (tagged, "colorimetry", G_TYPE_STRING, JPEG_COLORIMETRY, NULL);
  gst_event_take ((GstEvent **) &info->data, gst_event_new_caps (tagged));
  return GST_PAD_PROBE_OK;
}

static gboolean
differ_in (GstCaps *first, GstCaps *second, const char *field)
{
  int values[2];

  return gst_structure_get_int (gst_caps_get_structure (first, 0), field, &values[0]) &&
         gst_structure_get_int (gst_caps_get_structure (second, 0), field, &values[1]) &&
         values[0] != values[1];
}

/* At new caps, the elements that rest on NVIDIA's parser drop the pictures that they have not shown
 * yet. A still frame makes a decoder give them. It may also forget its reference pictures, which
 * is harmless only before a new size. */
static GstPadProbeReturn
drain_before_new_size (GstPad *input, GstPadProbeInfo *info, gpointer unused)
{
  GstCaps *caps = get_new_caps (info);
  g_autoptr (GstCaps) old = caps != NULL ? gst_pad_get_current_caps (input) : NULL;

  if (old != NULL && (differ_in (old, caps, "width") || differ_in (old, caps, "height")))
    {
      gst_pad_send_event (input, gst_video_event_new_still_frame (TRUE));
      gst_pad_send_event (input, gst_video_event_new_still_frame (FALSE));
    }
  return GST_PAD_PROBE_OK;
}

static void
on_element_added (GstBin *bin, GstBin *parent, GstElement *element, gpointer unused)
{
  GstElementFactory *factory = gst_element_get_factory (element);

  if (!cug_gst_is_video_decoder (factory) || !cug_gst_is_nvdec (factory))
    return;

  g_autoptr (GstPad) input = gst_element_get_static_pad (element, "sink");
  g_autoptr (GstPad) output = gst_element_get_static_pad (element, "src");
  if (input == NULL || output == NULL)
    return;
  gst_pad_add_probe (input, GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM, drain_before_new_size, NULL, NULL);
  gst_pad_add_probe (output, GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM, tag_jpeg, input, NULL);
}

static void
correct_child (const GValue *value, gpointer unused)
{
  on_element_added (NULL, NULL, g_value_get_object (value), NULL);
}

void
cug_gst_correct_nvdec (GstBin *bin)
{
  g_autoptr (GstIterator) children = gst_bin_iterate_recurse (bin);

  gst_iterator_foreach (children, correct_child, NULL);
  g_signal_connect (bin, "deep-element-added", G_CALLBACK (on_element_added), NULL);
}

static int
compare_with_decoder (gconstpointer value, gconstpointer unused)
{
  return !cug_gst_is_video_decoder (gst_element_get_factory (g_value_get_object (value)));
}

GstElementFactory *
cug_gst_find_video_decoder (GstBin *bin)
{
  g_autoptr (GstIterator) children = gst_bin_iterate_recurse (bin);
  g_auto (GValue) found = G_VALUE_INIT;

  return gst_iterator_find_custom (children, compare_with_decoder, &found, NULL)
             ? gst_element_get_factory (g_value_get_object (&found))
             : NULL;
}
