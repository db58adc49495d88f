/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* From the source's numbers to the target's. Every kernel computes its values here, so all agree.
 * Each step is a loop of its own, which makes one branch serve all the pixels of a thread. */

#pragma once

#include "cug-color-maps.h"
#include "cug-pixel-platform.h"

/* Each channel holds an element's bits, or those of the float that it stands for. The alignment
 * makes a pixel in shared memory one access. */
typedef struct __attribute__ ((aligned (16)))
{
  uint32_t channels[4];
} CugPixel;

#define CUG_FOR(index, n) CUG_UNROLL for (int index = 0; index < (n); index++)

/* Adding this to a small positive float leaves the nearest integer in the low bits. */
#define CUG_ROUNDER 8388608.0F

CUG_PIXEL_FUNC float
get_channel (const CugPixel *pixel, int channel)
{
  return float_from_bits (pixel->channels[channel]);
}

CUG_PIXEL_FUNC void
set_channel (CugPixel *pixel, int channel, float value)
{
  pixel->channels[channel] = float_to_bits (value);
}

CUG_PIXEL_FUNC float
normalize (float value, float unit, float unit_rest)
{
  return multiply_add (value, unit, value * unit_rest);
}

CUG_PIXEL_FUNC int32_t
extend_sign (uint32_t bits, int size)
{
  int shift = 32 - 8 * size;

  return (int32_t) (bits << shift) >> shift;
}

CUG_PIXEL_FUNC uint32_t
float_to_bfloat (float value)
{
  uint32_t bits = float_to_bits (value);

  return value != value ? 0x7fff : (bits + 0x7fff + ((bits >> 16) & 1)) >> 16;
}

CUG_PIXEL_FUNC float
decode_element (const CugPixelParams *params, int encoding, int size, uint32_t bits)
{
  float value;

  switch (encoding)
    {
    case CUG_ENCODING_UNORM:
      return normalize ((float) bits, params->source_unit[0], params->source_unit[1]);
    case CUG_ENCODING_UNSIGNED:
      return (float) bits;
    case CUG_ENCODING_SIGNED:
      value = (float) extend_sign (bits, size);
      value = normalize (value, params->source_unit[0], params->source_unit[1]);
      return value < params->source_floor ? params->source_floor : value;
    case CUG_ENCODING_HALF:
      return float_from_half (bits);
    default:
      return float_from_bits (bits << 16);
    }
}

/* The bits of the result above the element's size are undefined. */
CUG_PIXEL_FUNC uint32_t
encode_element (const CugPixelParams *params, int encoding, float value)
{
  uint32_t natural;
  int32_t integer;

  switch (encoding)
    {
    case CUG_ENCODING_UNORM:
      return float_to_bits (multiply_add (clamp_to_unit (value), params->target_unit, CUG_ROUNDER));
    case CUG_ENCODING_UNSIGNED:
      natural = round_to_unsigned (value);
      return natural < (uint32_t) params->target_highest ? natural
                                                         : (uint32_t) params->target_highest;
    case CUG_ENCODING_SIGNED:
      integer = round_to_signed (value * params->target_unit);
      integer =
          integer > (int32_t) params->target_lowest ? integer : (int32_t) params->target_lowest;
      integer =
          integer < (int32_t) params->target_highest ? integer : (int32_t) params->target_highest;
      return (uint32_t) integer;
    case CUG_ENCODING_HALF:
      return float_to_half (value);
    default:
      return float_to_bfloat (value);
    }
}

CUG_PIXEL_FUNC void
decode_as (const CugPixelParams *params, int encoding, CugPixelForm form, CugPixel *pixels, int n)
{
  CUG_FOR (c, 4)
    if (c < form.channels)
      CUG_FOR (i, n)
        set_channel (&pixels[i], c,
                     decode_element (params, encoding, form.size, pixels[i].channels[c]));
}

CUG_PIXEL_FUNC void
encode_as (const CugPixelParams *params, int encoding, CugPixelForm form, CugPixel *pixels, int n)
{
  CUG_FOR (c, 4)
    if (c < form.channels)
      CUG_FOR (i, n)
        pixels[i].channels[c] = encode_element (params, encoding, get_channel (&pixels[i], c));
}

/* Calls @func with the form's encoding as a constant. 32-bit floats need no call. */
#define CUG_DISPATCH_ENCODING(func, params, form, pixels, n) \
  if ((form).encoding == CUG_ENCODING_UNORM)                 \
    func (params, CUG_ENCODING_UNORM, form, pixels, n);      \
  else if ((form).encoding == CUG_ENCODING_HALF)             \
    func (params, CUG_ENCODING_HALF, form, pixels, n);       \
  else if ((form).encoding == CUG_ENCODING_BFLOAT)           \
    func (params, CUG_ENCODING_BFLOAT, form, pixels, n);     \
  else if ((form).encoding == CUG_ENCODING_UNSIGNED)         \
    func (params, CUG_ENCODING_UNSIGNED, form, pixels, n);   \
  else if ((form).encoding == CUG_ENCODING_SIGNED)           \
  func (params, CUG_ENCODING_SIGNED, form, pixels, n)

CUG_PIXEL_FUNC void
decode_yuv (const CugPixelYuv *yuv, CugPixel *pixels, int n)
{
  CUG_FOR (i, n)
    {
      const float y = (float) pixels[i].channels[0];
      const float u = (float) pixels[i].channels[1] - yuv->neutral;
      const float v = (float) pixels[i].channels[2] - yuv->neutral;
      const float terms[3] = {
        multiply_add (v, yuv->red_from_v, yuv->luma_bias),
        multiply_add (u, yuv->green_from_u, multiply_add (v, yuv->green_from_v, yuv->luma_bias)),
        multiply_add (u, yuv->blue_from_u, yuv->luma_bias),
      };

      CUG_FOR (c, 3)
        set_channel (&pixels[i], c, clamp_to_unit (multiply_add (y, yuv->luma_scale, terms[c])));
    }
}

CUG_PIXEL_FUNC void
decode_pixels (const CugPixelParams *params, CugPixelForm form, CugPixel *pixels, int n)
{
  if (form.packing >= CUG_PACKING_NV12)
    decode_yuv (&params->yuv, pixels, n);
  else
    CUG_DISPATCH_ENCODING (decode_as, params, form, pixels, n);
}

CUG_PIXEL_FUNC void
encode_pixels (const CugPixelParams *params, CugPixelForm form, CugPixel *pixels, int n)
{
  CUG_DISPATCH_ENCODING (encode_as, params, form, pixels, n);
}

CUG_PIXEL_FUNC void
set_alpha (CugPixel *pixels, int n, uint32_t alpha)
{
  CUG_FOR (i, n)
    pixels[i].channels[3] = alpha;
}

CUG_PIXEL_FUNC void
fill_missing_channels (const CugPixelParams *params, int channels, CugPixel *pixels, int n)
{
  if (channels == 1)
    CUG_FOR (i, n)
      pixels[i].channels[1] = pixels[i].channels[2] = pixels[i].channels[0];
  if (channels == 2)
    CUG_FOR (i, n)
      pixels[i].channels[2] = 0;
  if (channels < 4)
    set_alpha (pixels, n, params->opaque);
}

CUG_PIXEL_FUNC void
swap_red_and_blue (CugPixel *pixels, int n)
{
  CUG_FOR (i, n)
    {
      uint32_t red = pixels[i].channels[0];

      pixels[i].channels[0] = pixels[i].channels[2];
      pixels[i].channels[2] = red;
    }
}

CUG_PIXEL_FUNC void
map_colors (const CugPixelParams *params, CugPixelForm target, CugPixel *pixels, int n)
{
  const uint32_t *colors = cug_color_maps[params->color_map];
  uint32_t red_byte = params->steps & CUG_STEP_SWAP ? 0 : 2;

  CUG_FOR (i, n)
    {
      float value = multiply_add (get_channel (&pixels[i], 0), params->scale[0], params->bias[0]);
      uint32_t index = float_to_bits (multiply_add (clamp_to_unit (value), 255.0F, CUG_ROUNDER));
      uint32_t color = colors[index & 0xff];

      pixels[i].channels[0] = pick_bytes (color, 0, 0x4440 + red_byte);
      pixels[i].channels[1] = pick_bytes (color, 0, 0x4441);
      pixels[i].channels[2] = pick_bytes (color, 0, 0x4442 - red_byte);
      pixels[i].channels[3] = 0xff;
    }

  if (target.encoding == CUG_ENCODING_UNORM && target.size == 1)
    return;

  const float unit = (float) (1.0 / 255);
  const float unit_rest = (float) (1.0 / 255 - (double) unit);
  CUG_FOR (i, n)
    CUG_FOR (c, 4)
      set_channel (&pixels[i], c, normalize ((float) pixels[i].channels[c], unit, unit_rest));
  encode_pixels (params, target, pixels, n);
}

CUG_PIXEL_FUNC void
saturate (const CugPixelParams *params, CugPixel *pixels, int n)
{
  CUG_FOR (i, n)
    CUG_FOR (c, 4)
      if (pixels[i].channels[c] > INT32_MAX)
        pixels[i].channels[c] = params->saturated;
}

CUG_PIXEL_FUNC void
scale_channels (const CugPixelParams *params, CugPixel *pixels, int n)
{
  CUG_FOR (i, n)
    CUG_FOR (c, 4)
      set_channel (&pixels[i], c,
                   multiply_add (get_channel (&pixels[i], c), params->scale[c], params->bias[c]));
}

CUG_PIXEL_FUNC void
premultiply (const CugPixelParams *params, bool clamps, CugPixel *pixels, int n)
{
  CUG_FOR (i, n)
    {
      float alpha = clamp_to_unit (get_channel (&pixels[i], 3) * params->alpha_unit);

      /* Clamping first keeps each colour at or below its alpha. */
      CUG_FOR (c, 3)
        {
          float color = get_channel (&pixels[i], c);

          set_channel (&pixels[i], c, (clamps ? clamp_to_unit (color) : color) * alpha);
        }
    }
}

CUG_PIXEL_FUNC void
unpremultiply (const CugPixelParams *params, CugPixel *pixels, int n)
{
  CUG_FOR (i, n)
    {
      float alpha = clamp_to_unit (get_channel (&pixels[i], 3) * params->alpha_unit);
      float factor = alpha > 1e-30F ? reciprocal (alpha) : 0.0F;

      CUG_FOR (c, 3)
        set_channel (&pixels[i], c, get_channel (&pixels[i], c) * factor);
    }
}

CUG_PIXEL_FUNC void
take_steps (const CugPixelParams *params,
            uint32_t steps,
            CugPixelForm source,
            CugPixelForm target,
            CugPixel *pixels,
            int n)
{
  if (source.size == 4 && target.size == 4 && steps & CUG_STEP_SATURATE)
    saturate (params, pixels, n);
  if (steps & CUG_STEP_SCALE_SOURCE)
    scale_channels (params, pixels, n);
  if (source.channels == 4 && steps & CUG_STEP_PREMULTIPLY)
    premultiply (params, target.encoding == CUG_ENCODING_UNORM, pixels, n);
  if (source.channels == 4 && steps & CUG_STEP_UNPREMULTIPLY)
    unpremultiply (params, pixels, n);
  if (steps & CUG_STEP_MAKE_OPAQUE)
    set_alpha (pixels, n, params->opaque);
  if (steps & CUG_STEP_SCALE_TARGET)
    scale_channels (params, pixels, n);
  if (steps & CUG_STEP_SWAP)
    swap_red_and_blue (pixels, n);
}

/* @steps are those of @params, masked by the variant so that the compiler drops the others. */
CUG_PIXEL_FUNC void
convert_pixels (const CugPixelParams *params,
                uint32_t steps,
                CugPixelForm source,
                CugPixelForm target,
                CugPixel *pixels,
                int n)
{
  bool is_arithmetic = steps & ~CUG_BIT_STEPS || source.encoding != target.encoding ||
                       source.size != target.size || source.packing >= CUG_PACKING_NV12;

  if (is_arithmetic)
    decode_pixels (params, source, pixels, n);

  if (source.channels == 1 && steps & CUG_STEP_COLOR_MAP)
    {
      map_colors (params, target, pixels, n);
      return;
    }

  fill_missing_channels (params, source.channels, pixels, n);
  if (steps != 0)
    take_steps (params, steps, source, target, pixels, n);
  if (is_arithmetic)
    encode_pixels (params, target, pixels, n);
}
