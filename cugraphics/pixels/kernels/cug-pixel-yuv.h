/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Frames as targets. A thread has a run in each of two neighbouring rows, and so has every pixel
 * that its chroma samples cover. */

#pragma once

#include "cug-pixel-words.h"

CUG_PIXEL_FUNC uint32_t
encode_sample (const CugPixelYuvTarget *yuv, int component, const CugPixel *color, float weight)
{
  const float *row = yuv->matrix[component];
  float sum = 0;

  CUG_FOR (c, 3)
    sum = multiply_add (get_channel (color, c), row[c], sum);

  /* In full range, pure blue and red round up past the highest chroma. */
  const float value = multiply_add (sum, weight, row[3]);
  return float_to_bits ((component == 0 || value < yuv->highest ? value : yuv->highest) +
                        CUG_ROUNDER);
}

CUG_PIXEL_FUNC void
add_color (CugPixel *sum, const CugPixel *other)
{
  CUG_FOR (c, 3)
    set_channel (sum, c, get_channel (sum, c) + get_channel (other, c));
}

/* Turns RGB floats into Y, U and V, in the low 16 bits of each channel. A chroma sample is the
 * average of the pixels that it covers, and goes to the first of them. */
CUG_PIXEL_FUNC void
encode_yuv (const CugPixelYuvTarget *yuv, int packing, CugPixel pixels[CUG_THREAD_PIXELS])
{
  uint32_t luma[CUG_THREAD_PIXELS];
  float weight = 1;

  CUG_FOR (i, CUG_THREAD_PIXELS)
    {
      CUG_FOR (c, 3)
        set_channel (&pixels[i], c, clamp_to_unit (get_channel (&pixels[i], c)));
      luma[i] = encode_sample (yuv, 0, &pixels[i], 1);
    }

  if (CUG_CHROMA_X_SHIFT (packing))
    {
      CUG_FOR (i, CUG_THREAD_PIXELS)
        if (i % 2 == 0)
          add_color (&pixels[i], &pixels[i + 1]);
      weight /= 2;
    }
  if (CUG_CHROMA_Y_SHIFT (packing))
    {
      CUG_FOR (i, CUG_PIXEL_RUN)
        if (i % 2 == 0)
          add_color (&pixels[i], &pixels[i + CUG_PIXEL_RUN]);
      weight /= 2;
    }

  CUG_FOR (i, CUG_THREAD_PIXELS)
    {
      const CugPixel color = pixels[i];

      pixels[i].channels[0] = luma[i];
      CUG_FOR (c, 2)
        pixels[i].channels[c + 1] = encode_sample (yuv, c + 1, &color, weight);
    }
}

/* Stores encoded pixels in aligned rows of NV12 or I420. */
CUG_PIXEL_FUNC void
write_yuv_runs (CugThread thread,
                const CugPixelSide *side,
                const CugPixelChroma *chroma,
                int x,
                int y,
                bool has_second_row,
                const CugPixel pixels[CUG_THREAD_PIXELS])
{
  const uint32_t pairs[] = { pixels[0].channels[1], pixels[0].channels[2], pixels[2].channels[1],
                             pixels[2].channels[2] };
  uint32_t luma[CUG_THREAD_PIXELS];
  uint32_t word;

  CUG_FOR (i, CUG_THREAD_PIXELS)
    luma[i] = pixels[i].channels[0];
  CUG_FOR (row, CUG_PIXEL_ROWS)
    {
      word = join_elements (luma, 1, row);
      if (row == 0 || has_second_row)
        store_memory (thread, get_address (side->address, side->pitch, x, y + row), 4, &word);
    }

  if (side->form.packing == CUG_PACKING_NV12)
    {
      word = join_elements (pairs, 1, 0);
      store_memory (thread, get_address (chroma->addresses[0], chroma->pitches[0], x, y >> 1), 4,
                    &word);
      return;
    }
  CUG_FOR (c, 2)
    {
      word = pick_bytes (pairs[c], pairs[c + 2], 0x40);
      store_memory (thread, get_address (chroma->addresses[c], chroma->pitches[c], x >> 1, y >> 1),
                    2, &word);
    }
}

CUG_PIXEL_FUNC void
write_yuv_sample (CugThread thread, int packing, uint64_t address, uint32_t sample)
{
  const uint32_t words[4] = { sample << CUG_YUV_SAMPLE_SHIFT (packing), 0, 0, 0 };

  store_memory (thread, address, CUG_YUV_SAMPLE_SIZE (packing), words);
}

/* Stores the first @n_columns of a run of encoded pixels, in any format and at any alignment. */
CUG_PIXEL_FUNC void
write_yuv_samples (CugThread thread,
                   const CugPixelSide *side,
                   const CugPixelChroma *chroma,
                   int x,
                   int y,
                   int n_columns,
                   const CugPixel pixels[CUG_PIXEL_RUN])
{
  const int packing = side->form.packing;
  const int x_shift = CUG_CHROMA_X_SHIFT (packing);
  const int y_shift = CUG_CHROMA_Y_SHIFT (packing);
  const uint64_t luma = get_address (side->address, side->pitch, x * side->pixel_stride, y);

  CUG_FOR (i, CUG_PIXEL_RUN)
    if (i < n_columns)
      write_yuv_sample (thread, packing, add_product (luma, i, (int32_t) side->pixel_stride),
                        pixels[i].channels[0]);
  if ((y & y_shift) != 0)
    return;

  CUG_FOR (c, 2)
    {
      const uint64_t first = get_address (chroma->addresses[c], chroma->pitches[c],
                                          (x >> x_shift) * side->channel_stride, y >> y_shift);

      CUG_FOR (i, CUG_PIXEL_RUN)
        if (i < n_columns && (i & x_shift) == 0)
          write_yuv_sample (thread, packing,
                            add_product (first, i >> x_shift, (int32_t) side->channel_stride),
                            pixels[i].channels[c + 1]);
    }
}
