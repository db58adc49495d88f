/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <cugraphics/memory/cug-dtype.h>
#include <glib-object.h>

G_BEGIN_DECLS

/**
 * CugLayout:
 * @CUG_LAYOUT_AUTO: what the tensor's shape suggests; where that leaves a choice, HWC
 * @CUG_LAYOUT_HW: rows, columns; one channel
 * @CUG_LAYOUT_HWC: rows, columns, channels
 * @CUG_LAYOUT_CHW: channels, rows, columns
 * @CUG_LAYOUT_NHWC: HWC in a batch of 1
 * @CUG_LAYOUT_NCHW: CHW in a batch of 1
 *
 * What the dimensions of a tensor mean, when it holds a picture.
 */
typedef enum
{
  CUG_LAYOUT_AUTO,
  CUG_LAYOUT_HW,
  CUG_LAYOUT_HWC,
  CUG_LAYOUT_CHW,
  CUG_LAYOUT_NHWC,
  CUG_LAYOUT_NCHW,
} CugLayout;

/**
 * CugChannelOrder:
 * @CUG_CHANNEL_ORDER_AUTO: RGB
 * @CUG_CHANNEL_ORDER_RGB: red, green, blue, then any alpha
 * @CUG_CHANNEL_ORDER_BGR: blue, green, red, then any alpha
 *
 * The order of the channels in a tensor that has three or four.
 */
typedef enum
{
  CUG_CHANNEL_ORDER_AUTO,
  CUG_CHANNEL_ORDER_RGB,
  CUG_CHANNEL_ORDER_BGR,
} CugChannelOrder;

/**
 * CugAlphaMode:
 * @CUG_ALPHA_MODE_AUTO: keep, except that a paintable premultiplies
 * @CUG_ALPHA_MODE_KEEP: leave colour and alpha as they are
 * @CUG_ALPHA_MODE_PREMULTIPLY: multiply the colour by alpha
 * @CUG_ALPHA_MODE_UNPREMULTIPLY: divide the colour by alpha
 * @CUG_ALPHA_MODE_OPAQUE: replace alpha by opaque
 *
 * What a conversion does with the fourth channel.
 */
typedef enum
{
  CUG_ALPHA_MODE_AUTO,
  CUG_ALPHA_MODE_KEEP,
  CUG_ALPHA_MODE_PREMULTIPLY,
  CUG_ALPHA_MODE_UNPREMULTIPLY,
  CUG_ALPHA_MODE_OPAQUE,
} CugAlphaMode;

/**
 * CugColorMap:
 * @CUG_COLOR_MAP_AUTO: none; one channel shows as grey
 * @CUG_COLOR_MAP_VIRIDIS: purple, green, yellow
 * @CUG_COLOR_MAP_MAGMA: black, pink, cream
 * @CUG_COLOR_MAP_INFERNO: black, red, yellow
 * @CUG_COLOR_MAP_PLASMA: blue, pink, yellow
 *
 * The colours that stand for the values 0 to 1 of a single channel.
 */
typedef enum
{
  CUG_COLOR_MAP_AUTO,
  CUG_COLOR_MAP_VIRIDIS,
  CUG_COLOR_MAP_MAGMA,
  CUG_COLOR_MAP_INFERNO,
  CUG_COLOR_MAP_PLASMA,
} CugColorMap;

#define CUG_TYPE_CONVERSION (cug_conversion_get_type ())
CUG_API
G_DECLARE_FINAL_TYPE (CugConversion, cug_conversion, CUG, CONVERSION, GObject)

CUG_API CugConversion *cug_conversion_new (void);
CUG_API CugConversion *cug_conversion_copy (CugConversion *self);

CUG_API CugDType cug_conversion_get_dtype (CugConversion *self);
CUG_API void cug_conversion_set_dtype (CugConversion *self, CugDType dtype);

CUG_API CugLayout cug_conversion_get_layout (CugConversion *self);
CUG_API void cug_conversion_set_layout (CugConversion *self, CugLayout layout);

CUG_API CugLayout cug_conversion_get_source_layout (CugConversion *self);
CUG_API void cug_conversion_set_source_layout (CugConversion *self, CugLayout source_layout);

CUG_API int cug_conversion_get_channels (CugConversion *self);
CUG_API void cug_conversion_set_channels (CugConversion *self, int channels);

CUG_API CugChannelOrder cug_conversion_get_order (CugConversion *self);
CUG_API void cug_conversion_set_order (CugConversion *self, CugChannelOrder order);

CUG_API gboolean cug_conversion_get_flip (CugConversion *self);
CUG_API void cug_conversion_set_flip (CugConversion *self, gboolean flip);

CUG_API CugAlphaMode cug_conversion_get_alpha (CugConversion *self);
CUG_API void cug_conversion_set_alpha (CugConversion *self, CugAlphaMode alpha);

CUG_API CugColorMap cug_conversion_get_color_map (CugConversion *self);
CUG_API void cug_conversion_set_color_map (CugConversion *self, CugColorMap color_map);

CUG_API double *cug_conversion_get_scale (CugConversion *self, gsize *n_values);
CUG_API void cug_conversion_set_scale (CugConversion *self, const double *values, gsize n_values);

CUG_API double *cug_conversion_get_bias (CugConversion *self, gsize *n_values);
CUG_API void cug_conversion_set_bias (CugConversion *self, const double *values, gsize n_values);

CUG_API void cug_conversion_get_range (CugConversion *self, double *low, double *high);
CUG_API void cug_conversion_set_range (CugConversion *self, double low, double high);

CUG_API void
cug_conversion_get_region (CugConversion *self, int *x, int *y, int *width, int *height);
CUG_API void cug_conversion_set_region (CugConversion *self, int x, int y, int width, int height);

G_END_DECLS
