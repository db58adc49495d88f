/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Resampling. Pixel centres are at halves, and the filters are those of PyTorch's interpolate():
 * nearest-exact, and bilinear without and with antialias. */

#pragma once

#include "cug-pixel-fetch.h"

/* Boxes with larger coordinates count as invalid, so that no arithmetic on them overflows. */
#define CUG_LARGEST_COORDINATE 1e9F

/* How the columns, or the rows, of a cell map to those of the source. */
typedef struct
{
  CugPixelSpan span;
  float origin; /* in the source, of the span's start */
  float scale;  /* pixels of the source for each of the span */
  int size;     /* of the source */
} CugAxis;

typedef struct
{
  CugAxis x;
  CugAxis y;
} CugGeometry;

CUG_PIXEL_FUNC float
read_coordinate (CugThread thread, const CugPixelSide *boxes, int box, int index)
{
  const CugPixelForm form = boxes->form;
  uint32_t words[4] = { 0, 0, 0, 0 };

  load_memory (thread, get_element_address (boxes, box, 0, index), form.size, words);
  if (form.size == 8)
    return decode_wide (form.encoding, words);
  if (form.encoding == CUG_ENCODING_SIGNED)
    return (float) extend_sign (words[0], form.size);
  if (form.encoding == CUG_ENCODING_UNSIGNED)
    return (float) words[0];
  if (form.encoding == CUG_ENCODING_HALF)
    return float_from_half (words[0]);
  return float_from_bits (form.encoding == CUG_ENCODING_BFLOAT ? words[0] << 16 : words[0]);
}

CUG_PIXEL_FUNC void
fit_axis (CugAxis *axis,
          int fit,
          float start,
          float length,
          int room,
          float other_length,
          int other_room)
{
  axis->span = fit_side (fit, length, room, other_length, other_room);
  axis->origin = start;
  axis->scale = length / (float) axis->span.length;
}

/* The spans are empty for a cell without a picture, and for an invalid box. */
CUG_PIXEL_FUNC CugGeometry
get_geometry (CugThread thread, const CugSampling *sampling, const CugSource *source, int picture)
{
  CugGeometry geometry = { { { 0, 0 }, 0, 1, source->width }, { { 0, 0 }, 0, 1, source->height } };
  float box[4] = { 0, 0, (float) source->width, (float) source->height };
  bool is_valid = picture < sampling->n_pictures;

  if (is_valid && sampling->boxes.address != 0)
    {
      /* The coordinates move up, since an index that is no constant would put them in memory. */
      CUG_KEEP_LOOP
      for (int n = 0; n < 4; n++)
        {
          CUG_FOR (i, 3)
            box[i] = box[i + 1];
          box[3] = read_coordinate (thread, &sampling->boxes, sampling->sources.first + picture, n);
        }
      CUG_FOR (i, 2)
        is_valid = is_valid && box[i] >= -CUG_LARGEST_COORDINATE && box[i] < box[i + 2] &&
                   box[i + 2] <= CUG_LARGEST_COORDINATE;
    }

  const float width = box[2] - box[0];
  const float height = box[3] - box[1];
  if (is_valid && sampling->resizes)
    {
      fit_axis (&geometry.x, sampling->fit, box[0], width, sampling->width, height,
                sampling->height);
      fit_axis (&geometry.y, sampling->fit, box[1], height, sampling->height, width,
                sampling->width);
    }
  else if (is_valid)
    {
      geometry.x.span.length = source->width;
      geometry.y.span.length = source->height;
    }
  return geometry;
}

/* Where in the source the centre of pixel @index of the cell is. */
CUG_PIXEL_FUNC float
get_centre (const CugAxis *axis, int index)
{
  return multiply_add ((float) (index - axis->span.start) + 0.5F, axis->scale, axis->origin);
}

/* Whether pixel @index of the cell shows the source, and not the fill. */
CUG_PIXEL_FUNC bool
is_covered (const CugAxis *axis, int index)
{
  const float centre = get_centre (axis, index);

  return (uint32_t) (index - axis->span.start) < (uint32_t) axis->span.length && centre >= 0 &&
         centre <= (float) axis->size;
}

CUG_PIXEL_FUNC float
clamp_position (float position, int highest)
{
  return fminf (fmaxf (position, 0), (float) highest);
}

CUG_PIXEL_FUNC int
find_nearest (const CugAxis *axis, bool resizes, int index)
{
  if (!resizes)
    return index;
  return (int) clamp_position (get_centre (axis, index), axis->size - 1);
}

CUG_PIXEL_FUNC void
sample_nearest (CugThread thread,
                const CugSource *source,
                const CugGeometry *geometry,
                bool resizes,
                const int *columns,
                const int *rows,
                CugPixel *pixels)
{
  int nearest_columns[CUG_PIXEL_RUN];
  int nearest_rows[CUG_PIXEL_ROWS];

  CUG_FOR (i, CUG_PIXEL_RUN)
    nearest_columns[i] = find_nearest (&geometry->x, resizes, columns[i]);
  CUG_FOR (i, CUG_PIXEL_ROWS)
    nearest_rows[i] = find_nearest (&geometry->y, resizes, rows[i]);
  fetch_pixels (thread, source, nearest_columns, nearest_rows, pixels);
}

/* Finishes a fetch, and makes floats of the pixels. Normalized integers stay whole numbers:
 * finish_filtering() divides their weighted sum, which spares a division for each tap. */
CUG_PIXEL_FUNC void
decode_taps (const CugSource *source, CugPixel *taps)
{
  CugPixelForm form = source->fetched;

  if (form.encoding == CUG_ENCODING_UNORM)
    form.encoding = CUG_ENCODING_UNSIGNED;
  finish_fetch (source, taps);
  decode_pixels (&source->kind->params, form, taps, CUG_PIXEL_RUN);
}

CUG_PIXEL_FUNC void
finish_filtering (const CugSource *source, CugPixel *pixels, int n)
{
  const float *unit = source->kind->params.source_unit;
  const CugPixelForm form = source->side.form;

  if (form.encoding == CUG_ENCODING_UNORM && form.packing < CUG_PACKING_NV12)
    CUG_FOR (i, n)
      CUG_FOR (c, 4)
        set_channel (&pixels[i], c, normalize (get_channel (&pixels[i], c), unit[0], unit[1]));
}

CUG_PIXEL_FUNC void
add_tap (const CugSource *source, CugPixel *sum, const CugPixel *tap, float weight)
{
  CUG_FOR (c, 4)
    if (c < source->n_filtered_channels)
      set_channel (sum, c, multiply_add (get_channel (tap, c), weight, get_channel (sum, c)));
}

/* The two pixels that a centre lies between, and the weight of the second. A centre on a pixel gives
 * that one twice, so that shrinking by 3 reads only a third of the rows. */
CUG_PIXEL_FUNC float
find_neighbours (const CugAxis *axis, int index, int *first, int *second)
{
  const float position = clamp_position (get_centre (axis, index) - 0.5F, axis->size - 1);

  *first = (int) position;
  *second = *first + (position > (float) *first);
  return position - (float) *first;
}

/* Adds to @pixels, which start as zero. */
CUG_PIXEL_FUNC void
sample_linear (CugThread thread,
               const CugSource *source,
               const CugGeometry *geometry,
               const int *columns,
               int row,
               CugPixel *pixels)
{
  int neighbours[2][CUG_PIXEL_RUN];
  float rightness[CUG_PIXEL_RUN];
  int upper, lower;
  const float lowness = find_neighbours (&geometry->y, row, &upper, &lower);

  CUG_FOR (i, CUG_PIXEL_RUN)
    rightness[i] = find_neighbours (&geometry->x, columns[i], &neighbours[0][i], &neighbours[1][i]);

  /* Bit 0 of a corner is set on the right, and bit 1 in the lower row. */
  CUG_KEEP_LOOP
  for (int first = 0; first < 4; first += source->n_pending_runs)
    {
      CugPixel taps[CUG_MAX_PENDING_RUNS][CUG_PIXEL_RUN];

      CUG_FOR_PENDING (n, source->n_pending_runs)
        {
          const int corner = first | n;
          int chosen[CUG_PIXEL_RUN];

          CUG_FOR (i, CUG_PIXEL_RUN)
            chosen[i] = corner & 1 ? neighbours[1][i] : neighbours[0][i];
          begin_fetch (thread, source, chosen, corner & 2 ? lower : upper, taps[n]);
        }
      CUG_FOR_PENDING (n, source->n_pending_runs)
        {
          const int corner = first | n;

          decode_taps (source, taps[n]);
          CUG_FOR (i, CUG_PIXEL_RUN)
            add_tap (source, &pixels[i], &taps[n][i],
                     (corner & 2 ? lowness : 1 - lowness) *
                         (corner & 1 ? rightness[i] : 1 - rightness[i]));
        }
    }
}
