/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The fast kernels for rows that are no whole, aligned runs, as at a width of 1366. They load and
 * store as the sampling kernels do, a pixel at a time, but are compiled for one pair of forms. */

#pragma once

#include "cug-pixel-store.h"
#include "cug-pixel-variants.h"

/* Restates as constants what the host has checked. No access moves a pixel of three channels, so
 * those count as planes. */
CUG_PIXEL_FUNC CugPixelSide
assume_side (CugPixelSide side, CugPixelForm form)
{
  side.form = form;
  side.pitch = (int32_t) side.pitch;
  side.place =
      form.channels == 3 || side.place == CUG_PLACE_MEMORY ? CUG_PLACE_MEMORY : CUG_PLACE_SURFACE;
  side.pixel_stride = form.size;
  if (form.packing == CUG_PACKING_PACKED)
    {
      side.pixel_stride *= form.channels;
      side.channel_stride = form.size;
      side.form.packing = form.channels == 3 ? CUG_PACKING_PLANAR : CUG_PACKING_PACKED;
    }
  return side;
}

/* A store that covers only part of a memory sector is slow. So a row's threads move left until each
 * warp's first pixel has an address that is a multiple of the warp's size in pixels. */
CUG_PIXEL_FUNC int
count_leading_pixels (const CugPixelSide *target, int y)
{
  const uint32_t pixel_size = (uint32_t) target->pixel_stride;
  const uint32_t row = (uint32_t) target->address + (uint32_t) y * (uint32_t) target->pitch;

  if (target->place != CUG_PLACE_MEMORY)
    return 0;

  /* Modulo 32, multiplying by 11 divides by 3. */
  return (int) ((pixel_size == 3 ? row * 11 : row / pixel_size) % CUG_PIXEL_WARP_SIZE);
}

CUG_PIXEL_FUNC CugPatch
get_row_patch (CugThread thread, const CugPixelSide *target, int width, int y)
{
  const int first = (thread.x - thread.lane) * CUG_PIXEL_RUN - count_leading_pixels (target, y);
  const int end = clamp_index (first + thread.n_lanes * CUG_PIXEL_RUN, 0, width);
  CugPatch patch = { first + thread.lane, y, thread.n_lanes, 0 };

  if (patch.left < 0)
    patch.left += patch.step;
  CUG_FOR (i, CUG_PIXEL_RUN)
    patch.n_columns += get_patch_x (&patch, i) < end;
  return patch;
}

/* With a target in memory, a block is a warp wide, and the grid has as many spare columns. */
CUG_PIXEL_FUNC void
convert_unaligned (CugThread thread, const CugPixelParams *params, CugPixelVariant variant)
{
  const uint32_t steps = variant.required_steps | (params->steps & variant.optional_steps);
  const CugPixelSide target = assume_side (params->target, variant.target);
  CugSource source = { 0, assume_side (params->source, variant.source), variant.source,
                       params->yuv.chroma };
  CugPixel pixels[CUG_PIXEL_MAX_ROWS * CUG_PIXEL_RUN];
  CugPatch patches[CUG_PIXEL_MAX_ROWS];

  if (variant.source.packing == CUG_PACKING_NV12)
    assume_form (&source, CUG_SAMPLED_NV12);
  if (variant.target.channels == 3)
    thread.n_lanes = CUG_PIXEL_WARP_SIZE;

  CUG_FOR (row, variant.n_rows)
    {
      int columns[CUG_PIXEL_RUN];

      patches[row] =
          get_row_patch (thread, &target, params->width, get_row (thread, variant.n_rows, row));
      CUG_FOR (i, CUG_PIXEL_RUN)
        columns[i] = clamp_index (get_patch_x (&patches[row], i), 0, params->width - 1);
      begin_fetch (thread, &source, columns,
                   get_source_row (thread, params, variant.n_rows, row) - params->source.y,
                   pixels + (intptr_t) row * CUG_PIXEL_RUN);
    }

  CUG_FOR (row, variant.n_rows)
    finish_fetch (&source, pixels + (intptr_t) row * CUG_PIXEL_RUN);
  convert_pixels (params, steps, variant.source, variant.target, pixels,
                  variant.n_rows * CUG_PIXEL_RUN);

  CUG_FOR (row, variant.n_rows)
    if (patches[row].top < params->height)
      {
        patches[row].left += target.x;
        patches[row].top += target.y;
        store_row (thread, &target, &patches[row], pixels + (intptr_t) row * CUG_PIXEL_RUN);
      }
}
