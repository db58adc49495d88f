/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The fast kernels, for aligned rows in memory or on a 2D surface. A thread converts one run in
 * each of a few rows. The if-else chains turn run-time sizes into constant arguments, so that
 * the compiler unrolls the loops and keeps the pixels in registers. */

#pragma once

#include "cug-pixel-variants.h"
#include "cug-pixel-yuv.h"

#define CUG_RUN_WORDS (4 * CUG_PIXEL_RUN)

/* A thread past the end of the row cannot return early, since it takes part in
 * exchange_pieces(). It reads the row's first run instead. */
CUG_PIXEL_FUNC int
get_source_column (CugThread thread, const CugPixelParams *params)
{
  int x = thread.x * CUG_PIXEL_RUN;

  return params->source.x + (x < params->width ? x : 0);
}

CUG_PIXEL_FUNC void
load_runs (CugThread thread,
           const CugPixelParams *params,
           int place,
           int pixel_size,
           uint32_t words[][CUG_RUN_WORDS])
{
  const int piece_size = CUG_PIXEL_PIECE_SIZE (pixel_size);
  const uint32_t offset = get_source_column (thread, params) * pixel_size;

  CUG_FOR (row, thread.n_rows)
    CUG_FOR (piece, CUG_PIXEL_RUN * pixel_size / piece_size)
      load_from_row (thread, &params->source, place, (int64_t) offset + piece * piece_size,
                     get_source_row (thread, params, thread.n_rows, row), piece_size,
                     &words[row][piece * piece_size / 4]);
}

CUG_PIXEL_FUNC void
read_packed_runs (CugThread thread,
                  const CugPixelParams *params,
                  int size,
                  int channels,
                  CugPixel *pixels)
{
  uint32_t words[CUG_PIXEL_MAX_ROWS][CUG_RUN_WORDS];

  if (channels != 3 && params->source.place != CUG_PLACE_MEMORY)
    load_runs (thread, params, CUG_PLACE_SURFACE, size * channels, words);
  else
    load_runs (thread, params, CUG_PLACE_MEMORY, size * channels, words);

  CUG_FOR (i, thread.n_rows * CUG_PIXEL_RUN)
    CUG_FOR (c, channels)
      pixels[i].channels[c] =
          get_element (words[i / CUG_PIXEL_RUN], size, i % CUG_PIXEL_RUN * channels + c);
}

CUG_PIXEL_FUNC void
read_planar_runs (CugThread thread,
                  const CugPixelParams *params,
                  int size,
                  int channels,
                  CugPixel *pixels)
{
  const CugPixelSide *side = &params->source;
  const int offset = get_source_column (thread, params) * size;
  uint32_t words[CUG_PIXEL_MAX_ROWS][4][CUG_PIXEL_RUN] = { { { 0 } } };

  CUG_FOR (row, thread.n_rows)
    CUG_FOR (c, 4)
      if (c < 2 || c < channels)
        load_memory (thread,
                     get_address (side->address, side->pitch, offset + c * side->channel_stride,
                                  get_source_row (thread, params, thread.n_rows, row)),
                     CUG_PIXEL_RUN * size, words[row][c]);

  CUG_FOR (i, thread.n_rows * CUG_PIXEL_RUN)
    CUG_FOR (c, 4)
      pixels[i].channels[c] = get_element (words[i / CUG_PIXEL_RUN][c], size, i % CUG_PIXEL_RUN);
}

CUG_PIXEL_FUNC void
read_sized_runs (CugThread thread,
                 const CugPixelParams *params,
                 CugPixelForm form,
                 int size,
                 CugPixel *pixels)
{
  if (form.packing == CUG_PACKING_PLANAR)
    read_planar_runs (thread, params, size, form.channels, pixels);
  else if (form.channels == 4)
    read_packed_runs (thread, params, size, 4, pixels);
  else if (form.channels == 3)
    read_packed_runs (thread, params, size, 3, pixels);
  else if (form.channels == 2)
    read_packed_runs (thread, params, size, 2, pixels);
  else
    read_packed_runs (thread, params, size, 1, pixels);
}

CUG_PIXEL_FUNC void
read_yuv_runs (CugThread thread, const CugPixelParams *params, int packing, CugPixel *pixels)
{
  CUG_FOR (row, thread.n_rows)
    read_yuv (thread, params, packing, get_source_column (thread, params),
              get_source_row (thread, params, thread.n_rows, row),
              pixels + (intptr_t) row * CUG_PIXEL_RUN);
}

CUG_PIXEL_FUNC void
read_runs (CugThread thread, const CugPixelParams *params, CugPixelForm form, CugPixel *pixels)
{
  if (form.packing < CUG_PACKING_NV12)
    {
      if (form.size == 1)
        read_sized_runs (thread, params, form, 1, pixels);
      else if (form.size == 2)
        read_sized_runs (thread, params, form, 2, pixels);
      else
        read_sized_runs (thread, params, form, 4, pixels);
    }
  else if (form.packing == CUG_PACKING_NV12)
    read_yuv_runs (thread, params, CUG_PACKING_NV12, pixels);
  else if (form.packing == CUG_PACKING_I420)
    read_yuv_runs (thread, params, CUG_PACKING_I420, pixels);
  else if (form.packing == CUG_PACKING_P010)
    read_yuv_runs (thread, params, CUG_PACKING_P010, pixels);
  else
    read_yuv_runs (thread, params, CUG_PACKING_YUY2, pixels);
}

CUG_PIXEL_FUNC void
write_packed_runs (CugThread thread,
                   const CugPixelParams *params,
                   int size,
                   int channels,
                   const CugPixel *pixels)
{
  const CugPixelSide *side = &params->target;
  const int pixel_size = size * channels;
  const int piece_size = CUG_PIXEL_PIECE_SIZE (pixel_size);
  const int n_pieces = CUG_PIXEL_RUN * pixel_size / piece_size;
  const int block_offset = (thread.x - thread.lane) * CUG_PIXEL_RUN * pixel_size;

  CUG_FOR (row, thread.n_rows)
    {
      const int y = get_row (thread, thread.n_rows, row);
      uint32_t elements[CUG_RUN_WORDS];
      uint32_t words[CUG_RUN_WORDS];
      int first = thread.lane;
      int step = 0;

      CUG_FOR (i, CUG_PIXEL_RUN * channels)
        elements[i] = pixels[row * CUG_PIXEL_RUN + i / channels].channels[i % channels];
      CUG_FOR (i, pixel_size)
        words[i] = join_elements (elements, size, i);

      /* Stores with gaps between the threads would write each memory sector in several parts. */
      if (n_pieces > 1)
        exchange_pieces (thread, words, piece_size, n_pieces, &first, &step);

      const int start = block_offset + first * piece_size;
      const uint64_t address = get_address (side->address, side->pitch, (uint32_t) start, y);

      CUG_FOR (piece, n_pieces)
        {
          const uint32_t distance = piece * step * piece_size;
          const int offset = start + (int) distance;

          if (y >= params->height || offset >= params->width * pixel_size)
            continue;
          if (channels != 3 && side->place != CUG_PLACE_MEMORY)
            store_in_row (thread, side, CUG_PLACE_SURFACE, side->x * pixel_size + offset,
                          side->y + y, piece_size, &words[piece * piece_size / 4]);
          else
            store_memory (thread, address + distance, piece_size, &words[piece * piece_size / 4]);
        }
    }
}

CUG_PIXEL_FUNC void
write_planar_runs (CugThread thread,
                   const CugPixelParams *params,
                   int size,
                   int channels,
                   const CugPixel *pixels)
{
  const CugPixelSide *side = &params->target;
  const int offset = thread.x * CUG_PIXEL_RUN * size;

  CUG_FOR (row, thread.n_rows)
    {
      const int y = get_row (thread, thread.n_rows, row);

      if (y >= params->height || offset >= params->width * size)
        continue;

      CUG_FOR (c, 4)
        {
          uint32_t elements[CUG_PIXEL_RUN];
          uint32_t words[CUG_PIXEL_RUN];

          if (c >= 2 && c >= channels)
            continue;
          CUG_FOR (i, CUG_PIXEL_RUN)
            elements[i] = pixels[row * CUG_PIXEL_RUN + i].channels[c];
          CUG_FOR (i, size)
            words[i] = join_elements (elements, size, i);
          store_memory (thread,
                        get_address (side->address, side->pitch, offset + c * side->channel_stride,
                                     y),
                        CUG_PIXEL_RUN * size, words);
        }
    }
}

CUG_PIXEL_FUNC void
write_sized_runs (CugThread thread,
                  const CugPixelParams *params,
                  CugPixelForm form,
                  int size,
                  const CugPixel *pixels)
{
  if (form.packing == CUG_PACKING_PLANAR)
    write_planar_runs (thread, params, size, form.channels, pixels);
  else if (form.channels == 4)
    write_packed_runs (thread, params, size, 4, pixels);
  else if (form.channels == 3)
    write_packed_runs (thread, params, size, 3, pixels);
  else if (form.channels == 2)
    write_packed_runs (thread, params, size, 2, pixels);
  else
    write_packed_runs (thread, params, size, 1, pixels);
}

CUG_PIXEL_FUNC void
convert_runs (CugThread thread, const CugPixelParams *params, CugPixelVariant variant)
{
  const CugPixelForm source = variant.source;
  const CugPixelForm target = variant.target;
  const uint32_t steps = variant.required_steps | (params->steps & variant.optional_steps);
  CugPixel pixels[CUG_PIXEL_MAX_ROWS * CUG_PIXEL_RUN];

  thread.n_rows = variant.n_rows;
  if (CUG_PIXEL_FIXES_BLOCK_WIDTH (target))
    thread.n_lanes = CUG_PIXEL_WARP_SIZE;

  read_runs (thread, params, source, pixels);
  convert_pixels (params, steps, source, target, pixels, thread.n_rows * CUG_PIXEL_RUN);

  if (target.size == 1)
    write_sized_runs (thread, params, target, 1, pixels);
  else if (target.size == 2)
    write_sized_runs (thread, params, target, 2, pixels);
  else
    write_sized_runs (thread, params, target, 4, pixels);
}

CUG_PIXEL_FUNC void
convert_any_runs (CugThread thread, const CugPixelParams *params)
{
  const CugPixelVariant any = { params->source.form, params->target.form, 0, UINT32_MAX,
                                CUG_PIXEL_ROWS };

  convert_runs (thread, params, any);
}

/* To NV12 or I420, from a source of the form @source, with at most the @steps. */
CUG_PIXEL_FUNC void
convert_runs_to_yuv (CugThread thread,
                     const CugPixelYuvParams *to_yuv,
                     CugPixelForm source,
                     uint32_t steps)
{
  const CugPixelParams *params = &to_yuv->params;
  const CugPixelForm floats = { CUG_ENCODING_FLOAT, 4, 3, CUG_PACKING_NV12 };
  CugPixel pixels[CUG_THREAD_PIXELS];

  /* A thread's two rows share their chroma, so they must be neighbours. */
  thread.block_y = thread.block_y * thread.block_height + thread.y;
  thread.block_height = 1;
  thread.y = 0;
  thread.n_rows = CUG_PIXEL_ROWS;

  const int x = thread.x * CUG_PIXEL_RUN;
  const int y = thread.block_y * CUG_PIXEL_ROWS;
  if (x >= params->width || y >= params->height)
    return;

  read_runs (thread, params, source, pixels);
  convert_pixels (params, params->steps & steps, source, floats, pixels, CUG_THREAD_PIXELS);
  encode_yuv (&to_yuv->yuv, CUG_PACKING_NV12, pixels);
  write_yuv_runs (thread, &params->target, &to_yuv->yuv.chroma, x, y, y + 1 < params->height,
                  pixels);
}

/* A plain copy between sides of one form. Here the width and both x of @params count bytes. */
CUG_PIXEL_FUNC void
copy_rows (CugThread thread, const CugPixelParams *params)
{
  const int size = CUG_PIXEL_WIDEST_ACCESS;
  const int offset = thread.x * size;
  uint32_t words[CUG_PIXEL_ROWS][CUG_PIXEL_WIDEST_ACCESS / 4];

  if (offset >= params->width)
    return;

  if (params->source.place != CUG_PLACE_MEMORY)
    CUG_FOR (row, CUG_PIXEL_ROWS)
      load_from_row (thread, &params->source, CUG_PLACE_SURFACE, params->source.x + offset,
                     get_source_row (thread, params, CUG_PIXEL_ROWS, row), size, words[row]);
  else
    CUG_FOR (row, CUG_PIXEL_ROWS)
      load_from_row (thread, &params->source, CUG_PLACE_MEMORY, offset,
                     get_source_row (thread, params, CUG_PIXEL_ROWS, row), size, words[row]);

  CUG_FOR (row, CUG_PIXEL_ROWS)
    {
      const int y = get_row (thread, CUG_PIXEL_ROWS, row);

      if (y >= params->height)
        continue;
      if (params->target.place != CUG_PLACE_MEMORY)
        store_in_row (thread, &params->target, CUG_PLACE_SURFACE, params->target.x + offset,
                      params->target.y + y, size, words[row]);
      else
        store_in_row (thread, &params->target, CUG_PLACE_MEMORY, offset, y, size, words[row]);
    }
}
