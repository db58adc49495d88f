/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The one parameter of the sampling kernels, which resize, take batches, and work at any alignment.
 *
 * Each picture of the source goes to a cell: a picture of the target's batch, or a part of its
 * grid. A block's z counts the cells. */

#pragma once

#include "cug-pixel-fit.h"

/* As many as fit in the 4 KiB that CUDA allows a kernel's parameters. */
#define CUG_MAX_LAUNCH_KINDS 3
#define CUG_MAX_LAUNCH_ITEMS 64

/* The columns that a warp filters at a time, and the most that it writes. */
#define CUG_WARP_COLUMNS (CUG_PIXEL_WARP_SIZE * CUG_PIXEL_RUN)

/* With antialias, a warp has for each of those columns a weight, and two pixels in each row. */
#define CUG_WARP_MEMORY_SIZE (CUG_WARP_COLUMNS * (4 + 2 * CUG_PIXEL_ROWS * 16))

typedef enum
{
  CUG_PIXEL_FILTER_NEAREST,
  CUG_PIXEL_FILTER_LINEAR,
  CUG_PIXEL_FILTER_ANTIALIAS,
} CugPixelFilter;

/* The sources that have kernels of their own, for when their values are colours. */
typedef enum
{
  CUG_SAMPLED_ANY,
  CUG_SAMPLED_RGBA8, /* with no gaps between the pixels */
  CUG_SAMPLED_NV12,  /* without interpolated chroma */
} CugSampledForm;

/* The targets that have kernels of their own, for those sources. */
typedef enum
{
  CUG_SAMPLED_TO_ANY,
  CUG_SAMPLED_TO_RGB, /* three channels of up to 32 bits in memory, as a model takes them */
} CugSampledTarget;

/* The steps that a kernel for CUG_SAMPLED_TO_RGB can take. None needs alpha. */
#define CUG_RGB_STEPS (CUG_STEP_SCALE_SOURCE | CUG_STEP_SCALE_TARGET | CUG_STEP_SWAP)

/* What one sampling kernel is compiled for. */
typedef struct
{
  int32_t filter; /* CugPixelFilter */
  int32_t source; /* CugSampledForm */
  int32_t target; /* CugSampledTarget */
} CugSamplingVariant;

/* X (filter, source, target) */
// clang-format off
#define CUG_FILTER_VARIANTS(X, filter) \
  X (filter, ANY, ANY) \
  X (filter, RGBA8, ANY) X (filter, NV12, ANY) \
  X (filter, RGBA8, RGB) X (filter, NV12, RGB)
#define CUG_SAMPLING_VARIANTS(X) \
  CUG_FILTER_VARIANTS (X, NEAREST) CUG_FILTER_VARIANTS (X, LINEAR) CUG_FILTER_VARIANTS (X, ANTIALIAS)
#define CUG_SAMPLING_VARIANT(filter, source, target) \
  { CUG_PIXEL_FILTER_##filter, CUG_SAMPLED_##source, CUG_SAMPLED_TO_##target }
// clang-format on
#define CUG_SAMPLING_NAME(filter, source, target) \
  cug_pixels_sample_##filter##_##source##_to_##target

/* How a result of 32 bits becomes an int64. */
typedef enum
{
  CUG_WIDENING_NONE,
  CUG_WIDENING_FROM_FLOAT,
  CUG_WIDENING_FROM_SIGNED,
  CUG_WIDENING_FROM_UNSIGNED,
} CugWidening;

/* The conversion of the sources that share a type, a layout and their channels. The width and
 * height of @params are those of one source picture. */
typedef struct
{
  CugPixelParams params;

  /* The form of the elements once they are fetched, which narrows those of 64 bits, and once they
   * are interpreted. */
  CugPixelForm fetched;
  CugPixelForm interpreted;

  uint64_t fill[4];      /* for each channel of the target, an integer or a float32's bits */
  int32_t fill_encoding; /* CugEncoding; for a float, what it is still to be rounded to */
  int32_t widening;      /* CugWidening */
} CugPixelKind;

/* One of several unrelated pictures: how it differs from the source of its kind. */
typedef struct
{
  uint64_t address;
  int64_t more[2]; /* the addresses of U and V, or else the pixel and channel strides */
  int32_t pitch;
  int32_t chroma_pitch;
  uint16_t width;
  uint16_t height;
  uint16_t z;
  uint16_t kind;
} CugPixelItem;

/* How the pictures of one side follow each other: in memory, in a volume, or as tiles. */
typedef struct
{
  int64_t stride;
  int32_t layer_step;
  int32_t n_columns; /* 0 unless they are tiles */
  int32_t first;     /* the picture for block 0 */
} CugPixelSequence;

typedef struct
{
  int32_t width; /* of a cell */
  int32_t height;
  int32_t block_columns; /* how many of a cell's columns each block takes */
  int32_t first_row;     /* of block 0 */
  int32_t n_pictures;    /* further cells get only the fill */
  int32_t has_items;
  int32_t fit; /* CugPixelFit */
  int32_t resizes;
  int32_t flips;
  int32_t interpolates_chroma;
  int32_t shows_labels;
  int32_t has_depth;
  float inverse_planes[2]; /* 1 / near and 1 / far */

  /* The address of two words, or 0: the highest key and the inverted lowest key of the source's
   * values. See get_key(). */
  uint64_t extremes;

  CugPixelSide boxes; /* as one row of pixels with four channels; address 0 for none */
  CugPixelSequence sources;
  CugPixelSequence targets;
  CugPixelYuvTarget yuv;
  CugPixelKind kinds[CUG_MAX_LAUNCH_KINDS];
  CugPixelItem items[CUG_MAX_LAUNCH_ITEMS];
} CugSampling;

/* Interpolated chroma is fetched as a sum with whole weights that add up to this. */
#define CUG_CHROMA_WEIGHTS 16

/* Points @side at picture @index of @sequence, counted from its first. */
CUG_PIXEL_FUNC void
seek_picture (CugPixelSide *side,
              const CugPixelSequence *sequence,
              int index,
              int width,
              int height)
{
  index += sequence->first;
  side->address += (uint64_t) (index * sequence->stride);
  side->z += index * sequence->layer_step;
  if (sequence->n_columns != 0)
    {
      side->x += index % sequence->n_columns * width;
      side->y += index / sequence->n_columns * height;
    }
}
