/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The parameters of a conversion between two pictures. This folder is compiled as CUDA, and also as plain C
 * for the fake driver of the tests. Its words:
 *
 * A side is the source or the target. An element is one channel of one pixel, and a side's form
 * says how its elements are stored. A run is CUG_PIXEL_RUN neighbouring pixels of a row. A piece
 * is the part of a run that one load or store moves. A step is one operation on a pixel's
 * values. */

#pragma once

#include <stdbool.h>
#include <stdint.h>

/* In the fast kernels, a thread converts one run in each of a few rows. */
#define CUG_PIXEL_RUN 4
#define CUG_PIXEL_ROWS 2
#define CUG_PIXEL_MAX_ROWS 4
#define CUG_THREAD_PIXELS (CUG_PIXEL_RUN * CUG_PIXEL_ROWS)
#define CUG_PIXEL_BLOCK_SIZE 128
#define CUG_PIXEL_WARP_SIZE 32
#define CUG_PIXEL_WIDEST_ACCESS 16

/* How an element's bits stand for a value. */
typedef enum
{
  CUG_ENCODING_UNORM,
  CUG_ENCODING_UNSIGNED,
  CUG_ENCODING_SIGNED, /* normalized or not */
  CUG_ENCODING_HALF,
  CUG_ENCODING_BFLOAT,
  CUG_ENCODING_FLOAT,
} CugEncoding;

typedef enum
{
  CUG_PACKING_PACKED, /* the channels of a pixel lie together */
  CUG_PACKING_PLANAR,
  CUG_PACKING_NV12,
  CUG_PACKING_I420,
  CUG_PACKING_P010,
  CUG_PACKING_YUY2,
  CUG_PACKING_I444,
} CugPacking;

/* Whether a side is reached by address, or by one of CUDA's surface functions. */
typedef enum
{
  CUG_PLACE_MEMORY,
  CUG_PLACE_SURFACE,
  CUG_PLACE_SURFACE_3D,
  CUG_PLACE_SURFACE_LAYERED,
} CugPlace;

/* How a side's elements are stored. A variant fixes both forms at compile time, so the compiler
 * drops the code for all others. */
typedef struct
{
  int32_t encoding; /* CugEncoding */
  int32_t size;     /* of one channel, in bytes */
  int32_t channels; /* as stored */
  int32_t packing;  /* CugPacking */
} CugPixelForm;

typedef struct
{
  uint64_t address; /* or the CUsurfObject */
  int64_t pitch;
  int64_t pixel_stride;   /* of YUV, from one Y to the next */
  int64_t channel_stride; /* of YUV, from one U or V to the next */
  CugPixelForm form;
  int32_t place; /* CugPlace */

  /* The first pixel to convert, and the layer of a surface. In memory, x and y are already part
   * of the address, except for YUV; a flip then adds to y. */
  int32_t x;
  int32_t y;
  int32_t z;
} CugPixelSide;

/* Where the first U and the first V of a frame are. */
typedef struct
{
  uint64_t addresses[2];
  int64_t pitches[2];
} CugPixelChroma;

typedef struct
{
  CugPixelChroma chroma;
  float luma_scale;
  float luma_bias;
  float neutral;
  float red_from_v;
  float green_from_u;
  float green_from_v;
  float blue_from_u;
} CugPixelYuv;

/* For a frame that is the target. Each row of @matrix gives Y, U or V from R, G, B and 1. */
typedef struct
{
  CugPixelChroma chroma;
  float matrix[3][4];
  float highest;
} CugPixelYuvTarget;

/* By how many bits a pixel's column and row are shifted, to give those of its chroma. */
#define CUG_CHROMA_X_SHIFT(packing) ((packing) != CUG_PACKING_I444)
#define CUG_CHROMA_Y_SHIFT(packing) ((packing) < CUG_PACKING_YUY2)

/* P010 has its 10 bits at the top of 16. */
#define CUG_YUV_SAMPLE_SIZE(packing) ((packing) == CUG_PACKING_P010 ? 2 : 1)
#define CUG_YUV_SAMPLE_SHIFT(packing) ((packing) == CUG_PACKING_P010 ? 6 : 0)

/* What happens between reading and writing, in this order. */
typedef enum
{
  CUG_STEP_COLOR_MAP = 1 << 0, /* scales and swaps by itself, and ends the steps */
  CUG_STEP_SATURATE = 1 << 1,  /* between int32 and uint32 */
  CUG_STEP_SCALE_SOURCE = 1 << 2,
  CUG_STEP_PREMULTIPLY = 1 << 3,
  CUG_STEP_UNPREMULTIPLY = 1 << 4,
  CUG_STEP_MAKE_OPAQUE = 1 << 5,
  CUG_STEP_SCALE_TARGET = 1 << 6,
  CUG_STEP_SWAP = 1 << 7,
} CugPixelStep;

/* The steps that need no conversion to float, and so keep the bits of any type. */
#define CUG_BIT_STEPS (CUG_STEP_SATURATE | CUG_STEP_MAKE_OPAQUE | CUG_STEP_SWAP)

typedef struct
{
  CugPixelSide source;
  CugPixelSide target;
  CugPixelYuv yuv;
  int32_t width;
  int32_t height;
  int32_t row_step; /* through the source: 1 or -1 */

  /* Whether elements are decoded to floats and encoded again. Otherwise they keep their bits. */
  int32_t is_arithmetic;
  uint32_t steps;

  /* 1 / the source's largest value, as a float and its rounding error, so that multiplying by
   * the pair gives the correctly rounded quotient. */
  float source_unit[2];
  float source_floor;

  float scale[4];
  float bias[4];
  int32_t color_map;
  uint32_t opaque;    /* an opaque alpha: a float's bits if @is_arithmetic, else an element's */
  float alpha_unit;   /* 1 / opaque */
  uint32_t saturated; /* what replaces an integer whose top bit is set */

  float target_unit;
  int64_t target_lowest;
  int64_t target_highest;
} CugPixelParams;

/* The parameter of the run kernels whose target is a frame. */
typedef struct
{
  CugPixelParams params;
  CugPixelYuvTarget yuv;
} CugPixelYuvParams;

#ifdef __CUDACC__
#define CUG_PIXEL_FUNC static __device__ __forceinline__
#define CUG_UNROLL _Pragma ("unroll")
#define CUG_KEEP_LOOP _Pragma ("unroll 1")
#else
#define CUG_PIXEL_FUNC static inline
#define CUG_UNROLL
#define CUG_KEEP_LOOP
#endif

/* The widest access that divides a run of packed pixels of @pixel_size bytes. */
#define CUG_PIXEL_PIECE_SIZE(pixel_size) \
  ((pixel_size) % 4 == 0 ? 16 : (pixel_size) % 2 == 0 ? 8 : 4)

/* The shared memory, in pieces, through which a block writes runs of @n_pieces. Every eighth piece
 * is followed by a gap, which spreads the threads over the banks. */
#define CUG_PIXEL_SHARED_PIECES(n_pieces) (CUG_PIXEL_BLOCK_SIZE * (n_pieces) *9 / 8)

/* Runs of three-byte pixels are stored in small pieces. Blocks that store them are always a warp
 * wide, which lets the compiler work out where each piece goes. */
#define CUG_PIXEL_FIXES_BLOCK_WIDTH(target) \
  ((target).packing == CUG_PACKING_PACKED && (target).size * (target).channels == 3)
