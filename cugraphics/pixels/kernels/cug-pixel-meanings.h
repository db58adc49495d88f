/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Sources whose numbers are no colours: depths, labels, and values of an unknown range. */

#pragma once

#include "cug-pixel-fetch.h"

#define CUG_SIGN_BIT 0x80000000U
#define CUG_LABEL_COLORS 255

CUG_PIXEL_FUNC bool
is_finite (float value)
{
  return fabsf (value) < float_from_bits (0x7f800000);
}

/* A key is an unsigned integer that sorts as its float does, for the GPU's atomic maximum. No
 * finite float has the key 0, or its inverse. */
CUG_PIXEL_FUNC uint32_t
get_key (float value)
{
  const uint32_t bits = float_to_bits (value);

  return bits & CUG_SIGN_BIT ? ~bits : bits | CUG_SIGN_BIT;
}

CUG_PIXEL_FUNC float
float_from_key (uint32_t key)
{
  return float_from_bits (key & CUG_SIGN_BIT ? key & ~CUG_SIGN_BIT : ~key);
}

/* A perspective projection stores a value that is linear in 1 / distance. */
CUG_PIXEL_FUNC void
measure_depths (const CugSampling *sampling, CugPixel *pixels, int n)
{
  CUG_FOR (i, n)
    {
      const float depth = get_channel (&pixels[i], 0);

      set_channel (&pixels[i], 0,
                   reciprocal (multiply_add (1 - depth, sampling->inverse_planes[0],
                                             depth * sampling->inverse_planes[1])));
    }
}

/* Maps the colours from their extremes to 0 and 1, or to 0 if they are all alike. */
CUG_PIXEL_FUNC void
stretch_to_extremes (CugThread thread, const CugSampling *sampling, CugPixel *pixels, int n)
{
  uint32_t keys[4];

  load_memory (thread, sampling->extremes, 8, keys);

  /* Halves, because the difference of two finite floats can overflow. */
  const float low = float_from_key (~keys[1]) / 2;
  const float span = float_from_key (keys[0]) / 2 - low;
  const float factor = span > 0 ? 1 / span : 0;
  CUG_FOR (i, n)
    CUG_FOR (c, 3)
      {
        const float value = get_channel (&pixels[i], c);
        const float stretched = clamp_to_unit (multiply_add (value, 0.5F, -low) * factor);

        set_channel (&pixels[i], c, is_finite (value) ? stretched : value);
      }
}

/* Turns labels into places in their colour map. Only 0 gets the first colour; the others repeat.
 * Integers do not go through float, where large neighbours would become alike. */
CUG_PIXEL_FUNC void
place_labels (const CugPixelParams *params, CugPixelForm form, CugPixel *pixels, int n)
{
  const bool is_float = form.encoding >= CUG_ENCODING_HALF;

  if (is_float)
    {
      decode_pixels (params, form, pixels, n);
      CUG_FOR (i, n)
        pixels[i].channels[0] = (uint32_t) round_to_signed (get_channel (&pixels[i], 0));
    }
  else if (form.encoding == CUG_ENCODING_SIGNED)
    CUG_FOR (i, n)
      pixels[i].channels[0] = (uint32_t) extend_sign (pixels[i].channels[0], form.size);

  CUG_FOR (i, n)
    {
      const uint32_t label = pixels[i].channels[0];
      const uint32_t index = (label - 1) % CUG_LABEL_COLORS + 1;

      set_channel (&pixels[i], 0, (float) (label != 0 ? index : 0) * (1.0F / CUG_LABEL_COLORS));
    }
}

/* The kernel that runs before a conversion whose range is the source's own. A block is a warp
 * wide, and the two words at sampling->extremes start as 0. */
CUG_PIXEL_FUNC void
find_extremes (CugThread thread, const CugSampling *sampling, int picture)
{
  const CugSource source = open_source (sampling, CUG_SAMPLED_ANY, picture);
  const CugPixelForm form = source.fetched;
  const int left = (thread.x - thread.lane) * CUG_PIXEL_RUN;
  const int top =
      sampling->first_row + (thread.block_y * thread.block_height + thread.y) * CUG_PIXEL_ROWS;
  CugPixel pixels[CUG_THREAD_PIXELS];
  int columns[CUG_PIXEL_RUN];
  int rows[CUG_PIXEL_ROWS];
  uint32_t keys[2] = { 0, 0 };

  if (left >= source.width || top >= source.height)
    return;

  CUG_FOR (i, CUG_PIXEL_RUN)
    columns[i] = clamp_index (left + i * CUG_PIXEL_WARP_SIZE + thread.lane, 0, source.width - 1);
  CUG_FOR (row, CUG_PIXEL_ROWS)
    rows[row] = clamp_index (top + row, 0, source.height - 1);
  fetch_pixels (thread, &source, columns, rows, pixels);
  decode_pixels (&source.kind->params, form, pixels, CUG_THREAD_PIXELS);
  if (sampling->has_depth)
    measure_depths (sampling, pixels, CUG_THREAD_PIXELS);

  CUG_FOR (i, CUG_THREAD_PIXELS)
    CUG_FOR (c, 3)
      if (c < form.channels && is_finite (get_channel (&pixels[i], c)))
        {
          const uint32_t key = get_key (get_channel (&pixels[i], c));

          keys[0] = key > keys[0] ? key : keys[0];
          keys[1] = ~key > keys[1] ? ~key : keys[1];
        }
  CUG_FOR (i, 2)
    raise_word (thread, sampling->extremes + i * sizeof *keys, keys[i]);
}
