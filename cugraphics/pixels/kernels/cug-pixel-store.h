/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* How the sampling kernels write: four columns of two rows, to any target. */

#pragma once

#include "cug-pixel-fetch.h"
#include "cug-pixel-yuv.h"

/* The pixels of a cell that one thread makes. */
typedef struct
{
  int left;
  int top;
  int step; /* from one column to the next */
  int n_columns;
  int n_rows;
  uint32_t covered; /* bit i is 0 if pixel i gets the fill */
} CugPatch;

CUG_PIXEL_FUNC int
get_patch_x (const CugPatch *patch, int column)
{
  return patch->left + column * patch->step;
}

/* Of the patch's top row. */
CUG_PIXEL_FUNC uint64_t
get_patch_address (const CugPixelSide *side, const CugPatch *patch, int column)
{
  return get_element_address (side, patch->left, patch->top, 0) +
         (uint64_t) (column * (patch->step * side->pixel_stride));
}

CUG_PIXEL_FUNC void
fill_uncovered (const CugPixelKind *kind, uint32_t covered, CugPixel *pixels)
{
  CUG_FOR (c, 4)
    {
      uint32_t fill = (uint32_t) kind->fill[c];

      if (kind->fill_encoding == CUG_ENCODING_HALF)
        fill = float_to_half (float_from_bits (fill));
      else if (kind->fill_encoding == CUG_ENCODING_BFLOAT)
        fill = float_to_bfloat (float_from_bits (fill));
      CUG_FOR (i, CUG_THREAD_PIXELS)
        if (!(covered >> i & 1))
          pixels[i].channels[c] = fill;
    }
}

CUG_PIXEL_FUNC void
store_pixels (CugThread thread,
              const CugPixelSide *side,
              int place,
              int size,
              const CugPatch *patch,
              const uint64_t *addresses,
              const CugPixel *words)
{
  CUG_FOR (i, CUG_PIXEL_RUN)
    if (i < patch->n_columns && place == CUG_PLACE_MEMORY)
      store_memory (thread, addresses[i], size, words[i].channels);
    else if (i < patch->n_columns)
      store_surface (thread, side, place, get_patch_x (patch, i) * size, patch->top, size,
                     words[i].channels);
}

/* Each pixel is one aligned access. */
CUG_PIXEL_FUNC void
store_packed (CugThread thread,
              const CugPixelSide *side,
              const CugPatch *patch,
              const uint64_t *addresses,
              CugPixel *pixels)
{
  const int pixel_size = side->form.size * side->form.channels;

  if (side->form.size == 1)
    CUG_FOR (i, CUG_PIXEL_RUN)
      pixels[i].channels[0] = join_elements (pixels[i].channels, 1, 0);
  else if (side->form.size == 2)
    CUG_FOR (i, CUG_PIXEL_RUN)
      CUG_FOR (word, 2)
        pixels[i].channels[word] = join_elements (pixels[i].channels, 2, word);

  CUG_DISPATCH_ACCESS (store_pixels, thread, side, pixel_size, patch, addresses, pixels);
}

CUG_PIXEL_FUNC uint64_t
widen_element (int widening, uint32_t element)
{
  if (widening == CUG_WIDENING_FROM_FLOAT)
    return (uint64_t) round_to_wide (float_from_bits (element));
  return widening == CUG_WIDENING_FROM_SIGNED ? (uint64_t) (int64_t) (int32_t) element : element;
}

CUG_PIXEL_FUNC void
store_elements (CugThread thread,
                const CugPixelSide *side,
                int size,
                const CugPatch *patch,
                const uint64_t *addresses,
                const CugPixel *pixels)
{
  CUG_FOR (i, CUG_PIXEL_RUN)
    CUG_FOR (c, 4)
      {
        const uint32_t words[4] = { pixels[i].channels[c], 0, 0, 0 };

        if (i < patch->n_columns && (c == 0 || c < side->form.channels))
          store_memory (thread, addresses[i] + (uint64_t) (c * side->channel_stride), size, words);
      }
}

/* This is rare, so it takes one channel at a time, which keeps the code short. */
CUG_PIXEL_FUNC void
store_wide (CugThread thread,
            const CugPixelKind *kind,
            const CugPixelSide *side,
            const CugPatch *patch,
            CugPixel *pixels)
{
  CUG_KEEP_LOOP
  for (int c = 0; c < side->form.channels; c++)
    CUG_FOR (i, CUG_PIXEL_RUN)
      {
        const uint64_t widened = widen_element (kind->widening, pixels[i].channels[0]);
        const uint64_t element = patch->covered >> i & 1 ? widened : kind->fill[c];
        const uint32_t words[4] = { (uint32_t) element, (uint32_t) (element >> 32), 0, 0 };

        if (i < patch->n_columns)
          store_memory (thread,
                        get_patch_address (side, patch, i) + (uint64_t) (c * side->channel_stride),
                        8, words);
        CUG_FOR (next, 3)
          pixels[i].channels[next] = pixels[i].channels[next + 1];
      }
}

/* Stores the top row of @patch, in elements of up to 32 bits. It may change the @pixels. */
CUG_PIXEL_FUNC void
store_row (CugThread thread, const CugPixelSide *side, const CugPatch *patch, CugPixel *pixels)
{
  uint64_t addresses[CUG_PIXEL_RUN];

  CUG_FOR (i, CUG_PIXEL_RUN)
    addresses[i] = get_patch_address (side, patch, i);

  if (side->form.packing == CUG_PACKING_PACKED)
    store_packed (thread, side, patch, addresses, pixels);
  else if (side->form.size == 1)
    store_elements (thread, side, 1, patch, addresses, pixels);
  else if (side->form.size == 2)
    store_elements (thread, side, 2, patch, addresses, pixels);
  else
    store_elements (thread, side, 4, patch, addresses, pixels);
}

/* @patch counts from the start of @side, and not of the cell. */
CUG_PIXEL_FUNC void
store_patch (CugThread thread,
             const CugSampling *sampling,
             const CugPixelKind *kind,
             const CugPixelSide *side,
             bool is_wide,
             CugPatch patch,
             CugPixel pixels[CUG_THREAD_PIXELS])
{
  const bool is_yuv = side->form.packing >= CUG_PACKING_NV12;

  if (patch.covered != (1U << CUG_THREAD_PIXELS) - 1)
    fill_uncovered (kind, patch.covered, pixels);
  if (is_yuv)
    encode_yuv (&sampling->yuv, side->form.packing, pixels);

  /* The second row moves into the place of the first, so that both share the code. */
  CUG_KEEP_LOOP
  for (int row = 0; row < CUG_PIXEL_ROWS && row < patch.n_rows; row++)
    {
      if (is_yuv)
        write_yuv_samples (thread, side, &sampling->yuv.chroma, patch.left, patch.top,
                           patch.n_columns, pixels);
      else if (is_wide)
        store_wide (thread, kind, side, &patch, pixels);
      else
        store_row (thread, side, &patch, pixels);

      CUG_FOR (i, CUG_PIXEL_RUN)
        pixels[i] = pixels[i + CUG_PIXEL_RUN];
      patch.covered >>= CUG_PIXEL_RUN;
      patch.top++;
    }
}
