/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The sampling kernels: fetch, filter, convert and store. A thread makes four pixels in each of two
 * neighbouring rows. Neighbouring threads take neighbouring columns, so their accesses coalesce at
 * any alignment. */

#pragma once

#include "cug-pixel-antialias.h"
#include "cug-pixel-meanings.h"
#include "cug-pixel-store.h"

/* @right ends the block's columns. For a frame, the columns are neighbours too. */
CUG_PIXEL_FUNC CugPatch
get_patch (CugThread thread, const CugSampling *sampling, bool is_yuv, int left, int right)
{
  CugPatch patch = {
    left + thread.lane * (is_yuv ? CUG_PIXEL_RUN : 1),
    sampling->first_row + (thread.block_y * thread.block_height + thread.y) * CUG_PIXEL_ROWS,
    is_yuv ? 1 : thread.n_lanes,
    0,
    0,
    0,
  };

  CUG_FOR (i, CUG_PIXEL_RUN)
    patch.n_columns += get_patch_x (&patch, i) < right;
  patch.n_rows = sampling->height - patch.top;
  return patch;
}

/* Turns depths, labels and values of an unknown range into floats for the steps. */
CUG_PIXEL_FUNC void
interpret_pixels (CugThread thread,
                  const CugSampling *sampling,
                  const CugSource *source,
                  bool is_decoded,
                  CugPixel *pixels)
{
  const CugPixelParams *params = &source->kind->params;

  if (!is_decoded && sampling->shows_labels)
    place_labels (params, source->fetched, pixels, CUG_THREAD_PIXELS);
  else if (!is_decoded && (sampling->has_depth || sampling->extremes != 0))
    decode_pixels (params, source->fetched, pixels, CUG_THREAD_PIXELS);

  if (sampling->has_depth)
    measure_depths (sampling, pixels, CUG_THREAD_PIXELS);
  if (sampling->extremes != 0)
    stretch_to_extremes (thread, sampling, pixels, CUG_THREAD_PIXELS);
}

/* Restates as constants what the host has checked, so that the compiler drops the other cases. */
CUG_PIXEL_FUNC CugPixelForm
get_target_form (const CugPixelKind *kind, CugSamplingVariant variant)
{
  CugPixelForm form = kind->params.target.form;

  if (variant.target == CUG_SAMPLED_TO_RGB)
    {
      form.channels = 3;
      form.packing = CUG_PACKING_PLANAR;
    }
  return form;
}

CUG_PIXEL_FUNC void
convert_samples (CugThread thread,
                 const CugSampling *sampling,
                 const CugSource *source,
                 CugSamplingVariant variant,
                 CugPixel *pixels)
{
  const CugPixelParams *params = &source->kind->params;
  const bool is_filtered = variant.filter != CUG_PIXEL_FILTER_NEAREST;
  const uint32_t steps =
      params->steps & (variant.target == CUG_SAMPLED_TO_RGB ? CUG_RGB_STEPS : UINT32_MAX);
  CugPixelForm form =
      variant.source == CUG_SAMPLED_ANY ? source->kind->interpreted : source->fetched;

  if (is_filtered)
    {
      finish_filtering (source, pixels, CUG_THREAD_PIXELS);
      form.encoding = CUG_ENCODING_FLOAT;
      form.size = 4;
      form.packing = CUG_PACKING_PACKED;
    }
  if (variant.source == CUG_SAMPLED_ANY)
    interpret_pixels (thread, sampling, source, is_filtered, pixels);
  convert_pixels (params, steps, form, get_target_form (source->kind, variant), pixels,
                  CUG_THREAD_PIXELS);
}

/* @left is the block's first column. @variant is a constant on the GPU. */
CUG_PIXEL_FUNC void
sample_cell (CugThread thread,
             const CugSampling *sampling,
             CugSamplingVariant variant,
             int left,
             int picture)
{
  const int filter = variant.filter;
  const bool is_yuv = get_target_form (sampling->kinds, variant).packing >= CUG_PACKING_NV12;
  const int right = clamp_index (left + sampling->block_columns, 0, sampling->width);
  CugPatch patch = get_patch (thread, sampling, is_yuv, left, right);

  /* With antialias, a thread that has no columns still helps its warp. */
  if (patch.n_rows <= 0 || (patch.n_columns == 0 && filter != CUG_PIXEL_FILTER_ANTIALIAS))
    return;

  CugSource source = open_source (sampling, variant.source, picture);
  if (variant.target == CUG_SAMPLED_TO_RGB)
    source.n_filtered_channels = 3;

  const CugGeometry geometry = get_geometry (thread, sampling, &source, picture);
  CugPixel pixels[CUG_THREAD_PIXELS] = { { { 0 } } };
  int columns[CUG_PIXEL_RUN];
  int rows[CUG_PIXEL_ROWS];

  /* Past the cell's edge, the last column and row repeat. That keeps the loads within the picture,
   * and the chroma of an odd size right. */
  CUG_FOR (i, CUG_PIXEL_RUN)
    columns[i] = clamp_index (get_patch_x (&patch, i), 0, sampling->width - 1);
  CUG_FOR (i, CUG_PIXEL_ROWS)
    rows[i] = clamp_index (patch.top + i, 0, sampling->height - 1);
  CUG_FOR (i, CUG_THREAD_PIXELS)
    {
      const uint32_t in_x = is_covered (&geometry.x, columns[i % CUG_PIXEL_RUN]);
      const uint32_t in_y = is_covered (&geometry.y, rows[i / CUG_PIXEL_RUN]);

      patch.covered |= (in_x & in_y) << i;
    }

  if (filter == CUG_PIXEL_FILTER_ANTIALIAS)
    sample_antialiased (thread, &source, &geometry, left, right, columns, rows, pixels);
  else if (patch.covered != 0 && filter == CUG_PIXEL_FILTER_NEAREST)
    sample_nearest (thread, &source, &geometry, sampling->resizes, columns, rows, pixels);
  else if (patch.covered != 0)
    CUG_FOR (row, CUG_PIXEL_ROWS)
      sample_linear (thread, &source, &geometry, columns, rows[row],
                     pixels + (intptr_t) row * CUG_PIXEL_RUN);
  if (patch.n_columns == 0)
    return;

  if (patch.covered != 0)
    convert_samples (thread, sampling, &source, variant, pixels);

  CugPixelSide target = source.kind->params.target;
  target.form = get_target_form (source.kind, variant);
  seek_picture (&target, &sampling->targets, picture, sampling->width, sampling->height);
  patch.left += target.x;
  patch.top += target.y;
  store_patch (thread, sampling, source.kind, &target,
               variant.target == CUG_SAMPLED_TO_ANY && source.kind->widening != CUG_WIDENING_NONE,
               patch, pixels);
}
