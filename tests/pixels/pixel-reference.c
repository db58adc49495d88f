/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "pixel-reference.h"

#include <cugraphics/pixels/kernels/cug-color-maps.h>
#include <math.h>
#include <string.h>

/* A few roundings to float32. */
#define SLACK 2.5e-7

typedef struct
{
  double lowest;
  double highest; /* 0 for a float */
  int precision;  /* of a float, in bits */
  int min_exponent;
} Limits;

static const Limits limits[] = {
  [CUG_DTYPE_BOOL] = { 0, 1 },
  [CUG_DTYPE_INT8] = { -128, 127 },
  [CUG_DTYPE_UINT8] = { 0, 255 },
  [CUG_DTYPE_INT16] = { -32768, 32767 },
  [CUG_DTYPE_UINT16] = { 0, 65535 },
  [CUG_DTYPE_INT32] = { -0x1p31, 0x1p31 - 1 },
  [CUG_DTYPE_UINT32] = { 0, 0x1p32 - 1 },
  [CUG_DTYPE_INT64] = { -0x1p63, 0x1p63 },
  [CUG_DTYPE_UINT64] = { 0, 0x1p64 },
  [CUG_DTYPE_FLOAT16] = { .precision = 11, .min_exponent = -14 },
  [CUG_DTYPE_BFLOAT16] = { .precision = 8, .min_exponent = -126 },
  [CUG_DTYPE_FLOAT32] = { .precision = 24, .min_exponent = -126 },
  [CUG_DTYPE_FLOAT64] = { .precision = 53, .min_exponent = -1022 },
};

typedef union
{
  gint8 int8;
  gint16 int16;
  gint32 int32;
  gint64 int64;
  guint64 bits;
  float float32;
  double float64;
} Element;

static gboolean
is_float (const Side *side)
{
  return limits[side->dtype].precision != 0;
}

static gboolean
is_normalized (const Side *side)
{
  return !is_float (side) && limits[side->dtype].highest <= 65535 && !side->is_plain;
}

static double
load_short_float (CugDType dtype, guint bits)
{
  const int fraction_bits = limits[dtype].precision - 1;
  const int exponent = (int) (bits & 0x7fff) >> fraction_bits;
  const guint fraction = bits & ((1U << fraction_bits) - 1);
  double value = ldexp (fraction + (exponent != 0 ? 1U << fraction_bits : 0),
                        MAX (exponent, 1) - 1 + limits[dtype].min_exponent - fraction_bits);

  if (exponent == 0x7fff >> fraction_bits)
    value = fraction == 0 ? INFINITY : NAN;
  return bits & 0x8000 ? -value : value;
}

double
number_load (CugDType dtype, gconstpointer element)
{
  Element value = { .bits = 0 };

  memcpy (&value, element, cug_dtype_get_size (dtype));
  switch (dtype)
    {
    case CUG_DTYPE_INT8:
      return value.int8;
    case CUG_DTYPE_INT16:
      return value.int16;
    case CUG_DTYPE_INT32:
      return value.int32;
    case CUG_DTYPE_INT64:
      return (double) value.int64;
    case CUG_DTYPE_FLOAT16:
    case CUG_DTYPE_BFLOAT16:
      return load_short_float (dtype, (guint) value.bits);
    case CUG_DTYPE_FLOAT32:
      return value.float32;
    case CUG_DTYPE_FLOAT64:
      return value.float64;
    default:
      return (double) value.bits;
    }
}

void
number_store_random (const Side *side, gpointer element, GRand *random)
{
  const Limits *type = &limits[side->dtype];
  const guint32 choice = g_rand_int (random);
  const double colour =
      choice % 16 == 0 ? choice / 16 % 2 : g_rand_double_range (random, -0.2, 1.2);
  Element value = { .bits = g_rand_int (random) };

  if (side->dtype == CUG_DTYPE_BOOL)
    value.bits &= 1;
  else if (side->dtype == CUG_DTYPE_FLOAT64)
    value.float64 = colour;
  else if (side->dtype == CUG_DTYPE_FLOAT32)
    value.float32 = (float) (choice % 16 == 1 ? colour * 300 : colour);
  else if (is_float (side))
    {
      /* From 1/32 to 2, or zero; an eighth of them negative. */
      const guint binade = 1U << (type->precision - 1);

      value.bits = (-4 - type->min_exponent) * binade + value.bits % (6 * (guint64) binade);
      value.bits = choice % 16 == 1 ? 0 : value.bits | (choice % 8 == 0 ? 0x8000 : 0);
    }
  else if (type->highest > 65535)
    value.int64 = choice % 4 != 0 ? (gint64) (value.bits % 320) - 20
                                  : ((gint64) value.bits - G_MAXINT32) * (1 << (choice / 4 % 3));
  memcpy (element, &value, cug_dtype_get_size (side->dtype));
}

static Bounds
exactly (double value)
{
  return (Bounds){ value, value };
}

static Bounds
widen (double a, double b, double magnitude)
{
  return (Bounds){ MIN (a, b) - SLACK * magnitude, MAX (a, b) + SLACK * magnitude };
}

static double
get_magnitude (Bounds value)
{
  return MAX (fabs (value.low), fabs (value.high));
}

static Bounds
stretch (Bounds value, double factor, double term)
{
  return widen (value.low * factor + term, value.high * factor + term,
                get_magnitude (value) * fabs (factor) + fabs (term));
}

static Bounds
multiply (Bounds a, Bounds b)
{
  const Bounds by_low = stretch (a, b.low, 0);
  const Bounds by_high = stretch (a, b.high, 0);

  return (Bounds){ MIN (by_low.low, by_high.low), MAX (by_low.high, by_high.high) };
}

static Bounds
clamp (Bounds value, double low, double high)
{
  return (Bounds){ CLAMP (value.low, low, high), CLAMP (value.high, low, high) };
}

static void
decode_yuv (const Side *frame, const double yuv[4], Bounds rgb[4])
{
  const CugColorSpace space = frame->color_space;
  const gboolean is_601 = space == CUG_COLOR_SPACE_BT601 || space == CUG_COLOR_SPACE_BT601_FULL;
  const gboolean is_limited = space == CUG_COLOR_SPACE_BT601 || space == CUG_COLOR_SPACE_BT709;
  const double kr = is_601 ? 0.299 : 0.2126, kb = is_601 ? 0.114 : 0.0722;
  const double levels = frame->frame_format == CUG_FRAME_FORMAT_P010 ? 1024 : 256;
  const double y = is_limited ? (yuv[0] * 256 / levels - 16) / 219 : yuv[0] / (levels - 1);
  const double chroma_span = is_limited ? 224 * levels / 256 : levels - 1;
  const double r = y + (yuv[2] - levels / 2) / chroma_span * (2 - 2 * kr);
  const double b = y + (yuv[1] - levels / 2) / chroma_span * (2 - 2 * kb);
  const double values[] = { r, (y - kr * r - kb * b) / (1 - kr - kb), b };

  for (int c = 0; c < 3; c++)
    rgb[c] = clamp (widen (values[c], values[c], 2), 0, 1);
}

/* The choices that the guide describes in words. */
typedef struct
{
  double source_full; /* the stored number that counts as 1 */
  double target_full;
  double opaque;
  gboolean keeps_integers;
  gboolean scales_source;
  gboolean is_write;
} Rules;

static Rules
get_rules (const PixelCase *test)
{
  const Side *source = &test->source, *target = &test->target;
  const gboolean has_plain = (!is_float (source) && !is_normalized (source)) ||
                             (!is_float (target) && !is_normalized (target));
  Rules rules = {
    .source_full = is_normalized (source) ? limits[source->dtype].highest : 1,
    .target_full = is_normalized (target) ? limits[target->dtype].highest : 1,
    .opaque = 1,
    .keeps_integers = has_plain && !test->color_map && test->range.low == test->range.high,
    .scales_source = source->kind == SIDE_TENSOR,
    .is_write = source->kind == SIDE_TENSOR && side_is_image (target),
  };

  if (is_normalized (source) != is_normalized (target))
    rules.scales_source = !is_normalized (source);
  if (test->color_map)
    rules.scales_source = TRUE;

  if (rules.keeps_integers)
    {
      for (int i = 0; i < 2; i++)
        {
          const Side *side = i == 0 ? source : target;

          if (!is_float (side) && cug_dtype_get_size (side->dtype) <= 2)
            rules.opaque = limits[side->dtype].highest;
        }
      rules.source_full = rules.target_full = 1;
    }
  if (rules.keeps_integers && source->kind == SIDE_FRAME)
    {
      rules.target_full = rules.opaque;
      rules.opaque = 1;
    }
  return rules;
}

static Bounds
apply_scale (const PixelCase *test, Bounds value, int channel)
{
  const gsize n_scales = test->scale.n_values, n_biases = test->bias.n_values;
  const gsize scale = n_scales == 1 ? 0 : channel, bias = n_biases == 1 ? 0 : channel;

  if (n_scales == 0 && n_biases == 0)
    return value;
  return stretch (value, scale < n_scales ? test->scale.values[scale] : 1,
                  bias < n_biases ? test->bias.values[bias] : 0);
}

static void
swap_red_and_blue (Bounds pixel[4])
{
  const Bounds red = pixel[0];

  pixel[0] = pixel[2];
  pixel[2] = red;
}

static void
decode (const PixelCase *test, const Rules *rules, const double stored[4], Bounds pixel[4])
{
  const Side *source = &test->source;

  if (source->kind == SIDE_FRAME)
    decode_yuv (source, stored, pixel);
  else
    for (int c = 0; c < 3 + (source->channels == 4); c++)
      {
        const double value = source->channels == 1  ? stored[0]
                             : c < source->channels ? stored[c]
                                                    : 0;

        pixel[c] = exactly (rules->source_full > 1 ? MAX (value / rules->source_full, -1) : value);
      }
  if (source->channels < 4)
    pixel[3] = exactly (rules->opaque);
}

static void
map_color (CugColorMap map, Bounds pixel[4])
{
  const Bounds index = clamp (stretch (pixel[0], 255, 0), 0, 255);

  for (int c = 0; c < 3; c++)
    {
      const guint32 *colors = cug_color_maps[map - CUG_COLOR_MAP_VIRIDIS];
      const guint first = colors[lround (index.low)] >> (16 - 8 * c) & 0xff;
      const guint last = colors[lround (index.high)] >> (16 - 8 * c) & 0xff;

      pixel[c] = widen (first / 255.0, last / 255.0, MAX (first, last) / 255.0);
    }
}

static void
apply_alpha (const PixelCase *test, const Rules *rules, Bounds pixel[4])
{
  Bounds alpha = pixel[3];

  pixel[3] = stretch (alpha, 1, 0);
  if (rules->opaque != 1)
    alpha = stretch (alpha, 1 / rules->opaque, 0);
  alpha = clamp (alpha, 0, 1);

  for (int c = 0; c < 3; c++)
    if (test->alpha == CUG_ALPHA_MODE_PREMULTIPLY)
      {
        const gboolean clamps = rules->target_full > 1 && limits[test->target.dtype].lowest == 0;

        pixel[c] = multiply (clamps ? clamp (pixel[c], 0, 1) : pixel[c], alpha);
      }
    else if (alpha.low > 0)
      pixel[c] = multiply (pixel[c], widen (1 / alpha.high, 1 / alpha.low, 1 / alpha.low));
    else
      pixel[c] = alpha.high == 0 ? exactly (0) : (Bounds){ -1e30, 1e30 };
}

static Bounds
encode (const PixelCase *test, const Rules *rules, Bounds value)
{
  const Limits *type = &limits[test->target.dtype];
  const gboolean is_exact =
      value.low == value.high && rules->source_full == rules->target_full &&
      (test->source.dtype == test->target.dtype ||
       (rules->keeps_integers && !is_float (&test->source) && !is_float (&test->target)));

  if (is_exact && is_float (&test->target))
    return value;
  value =
      is_exact ? exactly (value.low * rules->target_full) : stretch (value, rules->target_full, 0);

  if (is_float (&test->target))
    {
      const int exponent = MAX (ilogb (get_magnitude (value)), type->min_exponent);
      const double half_step = ldexp (1, exponent - type->precision);
      const double largest = ldexp (2 - ldexp (1, 1 - type->precision), 1 - type->min_exponent);

      return (Bounds){ value.low < -largest  ? -INFINITY
                       : value.low > largest ? largest
                                             : value.low - half_step,
                       value.high > largest    ? INFINITY
                       : value.high < -largest ? -largest
                                               : value.high + half_step };
    }

  /* Both of the two lowest numbers stand for -1, and a copy keeps them apart. */
  const gboolean is_signed_unit =
      rules->target_full > 1 && type->lowest < 0 && is_normalized (&test->target);
  value = clamp ((Bounds){ ceil (value.low - 0.5), floor (value.high + 0.5) },
                 type->lowest + is_signed_unit, type->highest);
  if (is_signed_unit && is_exact && value.low == type->lowest + 1)
    value.low = type->lowest;
  return value;
}

void
reference_convert (const PixelCase *test, const double stored[4], Bounds result[4])
{
  const Rules rules = get_rules (test);
  const gboolean has_range = test->range.low != test->range.high;
  const double full = rules.scales_source ? rules.source_full : rules.target_full;
  const double low = test->range.low / full, span = (test->range.high - test->range.low) / full;
  const gboolean has_alpha = test->source.channels == 4;
  const gboolean keeps_alpha =
      has_alpha && test->target.channels == 4 && test->alpha != CUG_ALPHA_MODE_OPAQUE;
  const gboolean swaps = test->order == CUG_CHANNEL_ORDER_BGR &&
                         (rules.is_write ? test->source : test->target).channels >= 3;
  Bounds *pixel = result;

  /* Until the end, the channels are in the order that the scale and bias are given in. */
  decode (test, &rules, stored, pixel);
  if (swaps && !rules.is_write)
    swap_red_and_blue (pixel);

  for (int c = 0; rules.scales_source && c < 3 + has_alpha; c++)
    pixel[c] =
        apply_scale (test, has_range ? stretch (pixel[c], 1 / span, -low / span) : pixel[c], c);

  if (test->color_map)
    map_color (test->color_map, pixel);
  if (has_alpha &&
      (test->alpha == CUG_ALPHA_MODE_PREMULTIPLY || test->alpha == CUG_ALPHA_MODE_UNPREMULTIPLY))
    apply_alpha (test, &rules, pixel);
  if (!keeps_alpha)
    pixel[3] = exactly (rules.opaque);

  for (int c = 0; !rules.scales_source && c < 4; c++)
    {
      if (c < 3 || keeps_alpha)
        pixel[c] = apply_scale (test, pixel[c], c);
      if (has_range)
        pixel[c] = stretch (pixel[c], span, low);
    }

  if (swaps && (rules.is_write || test->color_map))
    swap_red_and_blue (pixel);
  for (int c = 0; c < 4; c++)
    result[c] = encode (test, &rules, pixel[c]);
}
