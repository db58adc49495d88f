/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* How the sampling kernels read: any four columns of one row, from any source. Each branch holds
 * all four loads, so that the GPU overlaps them. */

#pragma once

#include "cug-pixel-sampling.h"
#include "cug-pixel-words.h"

/* A run is pending while its loads are under way. Several at once hide the memory's latency. */
#define CUG_MAX_PENDING_RUNS 4

/* With a bound that is not a plain constant, the compiler keeps the runs in memory. */
#define CUG_FOR_PENDING(index, n_pending) \
  CUG_FOR (index, CUG_MAX_PENDING_RUNS)   \
    if (index < (n_pending))

/* One picture of the source. */
typedef struct
{
  const CugPixelKind *kind;
  CugPixelSide side;
  CugPixelForm fetched;
  CugPixelChroma chroma;
  int width;
  int height;
  bool flips;
  bool interpolates_chroma;
  bool has_labels;
  int n_filtered_channels;
  int n_pending_runs; /* 1, 2 or 4: how many a filter loads before it uses the first */
} CugSource;

CUG_PIXEL_FUNC int
clamp_index (int index, int lowest, int highest)
{
  index = index < highest ? index : highest;
  return index > lowest ? index : lowest;
}

CUG_PIXEL_FUNC void
apply_item (CugSource *source, const CugPixelItem *item)
{
  source->side.address = item->address;
  source->side.pitch = item->pitch;
  source->side.z = item->z;
  source->width = item->width;
  source->height = item->height;
  if (source->side.form.packing < CUG_PACKING_NV12)
    {
      source->side.pixel_stride = item->more[0];
      source->side.channel_stride = item->more[1];
    }
  CUG_FOR (i, 2)
    {
      source->chroma.addresses[i] = (uint64_t) item->more[i];
      source->chroma.pitches[i] = item->chroma_pitch;
    }
}

/* Restates as constants what the host has checked, so that the compiler drops the other cases. */
CUG_PIXEL_FUNC void
assume_form (CugSource *source, int sampled_form)
{
  const CugPixelForm rgba8 = { CUG_ENCODING_UNORM, 1, 4, CUG_PACKING_PACKED };
  const CugPixelForm nv12 = { CUG_ENCODING_UNORM, 1, 3, CUG_PACKING_NV12 };

  if (sampled_form == CUG_SAMPLED_RGBA8)
    {
      source->side.form = source->fetched = rgba8;
      source->side.pixel_stride = 4;
      source->n_pending_runs = CUG_MAX_PENDING_RUNS;
    }
  else if (sampled_form == CUG_SAMPLED_NV12)
    {
      source->side.form = source->fetched = nv12;
      source->side.pixel_stride = 1;
      source->side.channel_stride = 2;
      source->interpolates_chroma = false;
      source->n_filtered_channels = 3;
      source->n_pending_runs = 2;
    }
}

CUG_PIXEL_FUNC CugSource
open_source (const CugSampling *sampling, int sampled_form, int picture)
{
  const bool has_item = sampling->has_items && picture < sampling->n_pictures;
  const int kind = has_item && sampled_form == CUG_SAMPLED_ANY ? sampling->items[picture].kind : 0;
  const CugPixelParams *params = &sampling->kinds[kind].params;
  CugSource source = {
    &sampling->kinds[kind],
    params->source,
    sampling->kinds[kind].fetched,
    params->yuv.chroma,
    params->width,
    params->height,
    sampling->flips != 0,
    sampling->interpolates_chroma != 0,
    sampling->shows_labels != 0,
    4, /* filtered channels */
    1, /* pending runs */
  };

  if (has_item)
    apply_item (&source, &sampling->items[picture]);
  else
    seek_picture (&source.side, &sampling->sources, picture, source.width, source.height);
  assume_form (&source, sampled_form);
  return source;
}

CUG_PIXEL_FUNC uint64_t
get_element_address (const CugPixelSide *side, int x, int y, int channel)
{
  const uint64_t row =
      side->address + (uint64_t) (y * side->pitch + channel * side->channel_stride);

  return row + (uint64_t) (x * side->pixel_stride);
}

CUG_PIXEL_FUNC void
load_pixels (CugThread thread,
             const CugPixelSide *side,
             int place,
             int size,
             const int *columns,
             int y,
             CugPixel *words)
{
  CUG_FOR (i, CUG_PIXEL_RUN)
    {
      const CugPixel zero = { { 0 } };
      const int x = side->x + columns[i];

      words[i] = zero;
      if (place == CUG_PLACE_MEMORY)
        load_memory (thread, get_element_address (side, x, y, 0), size, words[i].channels);
      else
        load_surface (thread, side, place, x * size, y, size, words[i].channels);
    }
}

/* Calls @func with a constant in the place of @size, which is a power of two up to 16. */
#define CUG_DISPATCH_SIZE(size, func, thread, side, place, ...) \
  if ((size) == 4)                                              \
    func (thread, side, place, 4, __VA_ARGS__);                 \
  else if ((size) == 16)                                        \
    func (thread, side, place, 16, __VA_ARGS__);                \
  else if ((size) == 8)                                         \
    func (thread, side, place, 8, __VA_ARGS__);                 \
  else if ((size) == 2)                                         \
    func (thread, side, place, 2, __VA_ARGS__);                 \
  else                                                          \
    func (thread, side, place, 1, __VA_ARGS__)

/* The same with a constant place as well. */
#define CUG_DISPATCH_ACCESS(func, thread, side, size, ...)                           \
  if ((side)->place == CUG_PLACE_MEMORY)                                             \
    CUG_DISPATCH_SIZE (size, func, thread, side, CUG_PLACE_MEMORY, __VA_ARGS__);     \
  else if ((side)->place == CUG_PLACE_SURFACE)                                       \
    CUG_DISPATCH_SIZE (size, func, thread, side, CUG_PLACE_SURFACE, __VA_ARGS__);    \
  else if ((side)->place == CUG_PLACE_SURFACE_3D)                                    \
    CUG_DISPATCH_SIZE (size, func, thread, side, CUG_PLACE_SURFACE_3D, __VA_ARGS__); \
  else                                                                               \
    CUG_DISPATCH_SIZE (size, func, thread, side, CUG_PLACE_SURFACE_LAYERED, __VA_ARGS__)

CUG_PIXEL_FUNC void
unpack_pixels (int size, CugPixel *pixels)
{
  CUG_FOR (i, CUG_PIXEL_RUN)
    {
      const CugPixel words = pixels[i];

      CUG_FOR (c, 4)
        pixels[i].channels[c] = get_element (words.channels, size, c);
    }
}

CUG_PIXEL_FUNC float
decode_wide (int encoding, const uint32_t *words)
{
  const uint64_t bits = (uint64_t) words[1] << 32 | words[0];

  if (encoding == CUG_ENCODING_FLOAT)
    return (float) double_from_bits (bits);
  return encoding == CUG_ENCODING_SIGNED ? (float) (int64_t) bits : (float) bits;
}

/* Brings an element of 64 bits down to 32. */
CUG_PIXEL_FUNC uint32_t
narrow_element (const CugSource *source, const uint32_t *words)
{
  const CugPixelParams *params = &source->kind->params;
  const int encoding = source->side.form.encoding;
  const int64_t value = (int64_t) ((uint64_t) words[1] << 32 | words[0]);

  if (source->has_labels && encoding != CUG_ENCODING_FLOAT)
    return words[0];
  if (params->is_arithmetic)
    return float_to_bits (decode_wide (encoding, words));
  if (value > params->target_highest || (value < 0 && encoding != CUG_ENCODING_SIGNED))
    return (uint32_t) params->target_highest;
  return (uint32_t) (value < params->target_lowest ? params->target_lowest : value);
}

CUG_PIXEL_FUNC void
fetch_elements (CugThread thread,
                const CugSource *source,
                int size,
                const int *columns,
                int y,
                CugPixel *pixels)
{
  const CugPixelSide *side = &source->side;

  CUG_FOR (c, 4)
    CUG_FOR (i, CUG_PIXEL_RUN)
      {
        uint32_t words[4] = { 0, 0, 0, 0 };

        pixels[i].channels[c] = 0;
        if (c > 0 && c >= side->form.channels)
          continue;
        load_memory (thread, get_element_address (side, side->x + columns[i], y, c), size, words);
        pixels[i].channels[c] = size == 8 ? narrow_element (source, words) : words[0];
      }
}

/* Neither factor is negative or large, which spares the GPU a signed product of 64 bits. */
CUG_PIXEL_FUNC uint64_t
locate_sample (uint64_t row, int column, int64_t stride)
{
  return row + (uint64_t) (uint32_t) column * (uint32_t) stride;
}

CUG_PIXEL_FUNC uint32_t
fetch_sample (CugThread thread, int packing, uint64_t address)
{
  uint32_t words[4];

  load_memory (thread, address, CUG_YUV_SAMPLE_SIZE (packing), words);
  return words[0] >> CUG_YUV_SAMPLE_SHIFT (packing);
}

/* The chroma sample of a column or row, or the next nearest one within the picture. */
CUG_PIXEL_FUNC int
locate_chroma (int position, int shift, bool is_next, int first, int length)
{
  if (!is_next)
    return position >> shift;
  return clamp_index (position + (position % 2 * 2 - 1) * shift, first, first + length - 1) >>
         shift;
}

/* Bit 0 of @tap takes the next nearest column, and bit 1 the next nearest row. */
CUG_PIXEL_FUNC void
add_chroma (CugThread thread,
            const CugSource *source,
            const int *columns,
            int y,
            int tap,
            uint32_t weight,
            CugPixel *pixels)
{
  const CugPixelSide *side = &source->side;
  const int packing = side->form.packing;
  const int row = locate_chroma (y, CUG_CHROMA_Y_SHIFT (packing), tap & 2, side->y, source->height);
  uint64_t rows[2];

  CUG_FOR (c, 2)
    rows[c] = get_address (source->chroma.addresses[c], source->chroma.pitches[c], 0, row);
  CUG_FOR (i, CUG_PIXEL_RUN)
    {
      const int column = locate_chroma (side->x + columns[i], CUG_CHROMA_X_SHIFT (packing), tap & 1,
                                        side->x, source->width);
      const uint64_t u = locate_sample (rows[0], column, side->channel_stride);
      const uint64_t v = packing == CUG_PACKING_NV12
                             ? u + 1
                             : locate_sample (rows[1], column, side->channel_stride);

      pixels[i].channels[1] += weight * fetch_sample (thread, packing, u);
      pixels[i].channels[2] += weight * fetch_sample (thread, packing, v);
    }
}

CUG_PIXEL_FUNC void
fetch_yuv (CugThread thread, const CugSource *source, const int *columns, int y, CugPixel *pixels)
{
  const CugPixelSide *side = &source->side;
  const uint64_t row = get_address (side->address, side->pitch, 0, y);

  CUG_FOR (i, CUG_PIXEL_RUN)
    {
      const uint64_t address = locate_sample (row, side->x + columns[i], side->pixel_stride);
      const CugPixel luma = { { fetch_sample (thread, side->form.packing, address), 0, 0, 0 } };

      pixels[i] = luma;
    }

  /* A chroma sample lies amid its pixels, so the nearest counts 3/4 in each direction. */
  const bool interpolates = source->interpolates_chroma;
  CUG_KEEP_LOOP
  for (int tap = 0; tap < (interpolates ? 4 : 1); tap++)
    add_chroma (thread, source, columns, y, tap,
                interpolates ? (tap & 1 ? 1 : 3) * (tap & 2 ? 1 : 3) : 1, pixels);
}

/* Starts to read the pixels at @columns of @row, which must all lie within the picture. The GPU
 * does not wait for them until finish_fetch(). */
CUG_PIXEL_FUNC void
begin_fetch (CugThread thread,
             const CugSource *source,
             const int columns[CUG_PIXEL_RUN],
             int row,
             CugPixel pixels[CUG_PIXEL_RUN])
{
  const CugPixelForm form = source->side.form;
  const int y = source->side.y + (source->flips ? source->height - 1 - row : row);

  if (form.packing == CUG_PACKING_PACKED)
    CUG_DISPATCH_ACCESS (load_pixels, thread, &source->side, form.size * form.channels, columns, y,
                         pixels);
  else if (form.packing != CUG_PACKING_PLANAR)
    fetch_yuv (thread, source, columns, y, pixels);
  else if (form.size == 1)
    fetch_elements (thread, source, 1, columns, y, pixels);
  else if (form.size == 2)
    fetch_elements (thread, source, 2, columns, y, pixels);
  else if (form.size == 4)
    fetch_elements (thread, source, 4, columns, y, pixels);
  else
    fetch_elements (thread, source, 8, columns, y, pixels);
}

CUG_PIXEL_FUNC void
finish_fetch (const CugSource *source, CugPixel pixels[CUG_PIXEL_RUN])
{
  const CugPixelForm form = source->side.form;

  if (form.packing == CUG_PACKING_PACKED && form.size == 1)
    unpack_pixels (1, pixels);
  else if (form.packing == CUG_PACKING_PACKED && form.size == 2)
    unpack_pixels (2, pixels);
}

/* Reads the pixels at @columns of each of @rows. */
CUG_PIXEL_FUNC void
fetch_pixels (CugThread thread,
              const CugSource *source,
              const int columns[CUG_PIXEL_RUN],
              const int rows[CUG_PIXEL_ROWS],
              CugPixel pixels[CUG_THREAD_PIXELS])
{
  CUG_FOR (row, CUG_PIXEL_ROWS)
    begin_fetch (thread, source, columns, rows[row], pixels + (intptr_t) row * CUG_PIXEL_RUN);
  CUG_FOR (row, CUG_PIXEL_ROWS)
    finish_fetch (source, pixels + (intptr_t) row * CUG_PIXEL_RUN);
}
