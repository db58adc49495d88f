/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* A variant is a kernel compiled for one pair of forms and one set of steps. The conversions
 * listed here move so few bytes a pixel that the run-time branches of cug_pixels_any_runs would
 * slow them. */

#pragma once

#include "cug-pixel-params.h"

typedef struct
{
  CugPixelForm source;
  CugPixelForm target;
  uint32_t required_steps;
  uint32_t optional_steps;
  int32_t n_rows; /* for each thread */
} CugPixelVariant;

// clang-format off
#define CUG_ELEMENT_u8 CUG_ENCODING_UNORM, 1
#define CUG_ELEMENT_u16 CUG_ENCODING_UNORM, 2
#define CUG_ELEMENT_f16 CUG_ENCODING_HALF, 2
#define CUG_ELEMENT_bf16 CUG_ENCODING_BFLOAT, 2
#define CUG_ELEMENT_f32 CUG_ENCODING_FLOAT, 4

#define CUG_SHAPE_r 1, CUG_PACKING_PACKED
#define CUG_SHAPE_rgb 3, CUG_PACKING_PACKED
#define CUG_SHAPE_rgba 4, CUG_PACKING_PACKED
#define CUG_SHAPE_planes3 3, CUG_PACKING_PLANAR
#define CUG_SHAPE_planes4 4, CUG_PACKING_PLANAR
#define CUG_SHAPE_nv12 3, CUG_PACKING_NV12
#define CUG_SHAPE_i420 3, CUG_PACKING_I420
#define CUG_SHAPE_p010 3, CUG_PACKING_P010
#define CUG_SHAPE_yuy2 3, CUG_PACKING_YUY2

#define CUG_STEPS_plain 0, 0
#define CUG_STEPS_swap 0, CUG_STEP_SWAP | CUG_STEP_MAKE_OPAQUE
#define CUG_STEPS_scale 0, CUG_STEP_SWAP | CUG_STEP_SCALE_SOURCE | CUG_STEP_SCALE_TARGET
#define CUG_STEPS_map CUG_STEP_COLOR_MAP, CUG_STEP_SWAP | CUG_STEP_SCALE_SOURCE
#define CUG_STEPS_premultiply CUG_STEP_PREMULTIPLY, CUG_STEP_SWAP
#define CUG_STEPS_unpremultiply CUG_STEP_UNPREMULTIPLY, 0

/* What the kernels from RGB and RGBA bytes to a frame can take. */
#define CUG_BYTES_TO_YUV_STEPS (CUG_STEP_SWAP | CUG_STEP_MAKE_OPAQUE)

/* From 8-bit YUV to packed RGB, computing addresses takes many instructions, so a thread spreads
 * that cost over more rows. */
#define CUG_ROWS_FOR(a_encoding, a_size, a_channels, a_packing, b_encoding, b_size, b_channels, b_packing) \
  ((a_size) == 1 && (a_packing) >= CUG_PACKING_NV12 && \
   (b_size) * (b_channels) == 3 && (b_packing) == CUG_PACKING_PACKED ? CUG_PIXEL_MAX_ROWS : CUG_PIXEL_ROWS)
#define CUG_ROWS(...) CUG_ROWS_FOR (__VA_ARGS__)

#define CUG_VARIANT(a, a_shape, b, b_shape, steps) \
  { { CUG_ELEMENT_##a, CUG_SHAPE_##a_shape }, { CUG_ELEMENT_##b, CUG_SHAPE_##b_shape }, \
    CUG_STEPS_##steps, CUG_ROWS (CUG_ELEMENT_##a, CUG_SHAPE_##a_shape, CUG_ELEMENT_##b, CUG_SHAPE_##b_shape) }
#define CUG_VARIANT_NAME(a, a_shape, b, b_shape, steps) \
  cug_pixels_##a##_##a_shape##_to_##b##_##b_shape##_##steps

#define CUG_BYTE_VARIANTS(X) \
  X (u8, rgba, u8, rgba, swap) \
  X (u8, rgba, u8, rgba, premultiply) \
  X (u8, rgba, u8, rgba, unpremultiply) \
  X (u8, rgba, u8, rgb, swap) \
  X (u8, rgba, u8, planes3, swap) \
  X (u8, rgba, u8, planes4, plain) \
  X (u8, rgb, u8, rgba, swap) \
  X (u8, rgb, u8, rgb, swap) \
  X (u8, rgb, u8, planes3, swap) \
  X (u8, rgb, u8, r, plain) \
  X (u8, planes3, u8, rgba, swap) \
  X (u8, planes3, u8, rgb, plain) \
  X (u8, planes4, u8, rgba, plain) \
  X (u8, r, u8, rgb, plain)

#define CUG_GREY_VARIANTS(X, type) \
  X (type, r, u8, rgba, plain) \
  X (type, r, u8, rgba, map) \
  X (u8, rgba, type, r, plain)

#define CUG_16_BIT_VARIANTS(X, type) \
  X (u8, rgba, type, rgb, plain) \
  X (u8, rgba, type, rgba, plain) \
  X (u8, rgba, type, planes3, scale) \
  X (u8, rgba, type, planes4, plain) \
  X (type, rgb, u8, rgba, plain) \
  X (type, planes3, u8, rgba, scale)

#define CUG_FRAME_VARIANTS(X, type, shape) \
  X (type, shape, u8, rgba, plain) \
  X (type, shape, u8, rgb, plain) \
  X (type, shape, u8, planes3, plain) \
  X (type, shape, f16, rgba, plain) \
  X (type, shape, f16, planes3, scale)

/* X (source type, shape, target type, shape, steps). The first that fits is taken. */
#define CUG_PIXEL_VARIANTS(X) \
  CUG_BYTE_VARIANTS (X) \
  CUG_GREY_VARIANTS (X, u8) \
  CUG_GREY_VARIANTS (X, u16) \
  CUG_GREY_VARIANTS (X, f16) \
  CUG_GREY_VARIANTS (X, bf16) \
  CUG_GREY_VARIANTS (X, f32) \
  CUG_16_BIT_VARIANTS (X, u16) \
  CUG_16_BIT_VARIANTS (X, f16) \
  CUG_16_BIT_VARIANTS (X, bf16) \
  CUG_FRAME_VARIANTS (X, u8, nv12) \
  CUG_FRAME_VARIANTS (X, u8, i420) \
  CUG_FRAME_VARIANTS (X, u16, p010) \
  CUG_FRAME_VARIANTS (X, u8, yuy2) \
  X (u8, nv12, u8, rgb, swap) \
  X (u16, r, u8, rgba, scale) \
  X (f32, r, u8, rgba, scale) \
  X (u8, planes3, f16, planes3, scale) \
  X (u8, rgb, f16, rgba, plain) \
  X (u8, rgb, f16, planes3, scale) \
  X (u8, rgb, bf16, planes3, scale)

#define CUG_UNALIGNED_NAME(a, a_shape, b, b_shape, steps) \
  cug_pixels_unaligned_##a##_##a_shape##_to_##b##_##b_shape##_##steps

#define CUG_UNALIGNED_FLOAT_VARIANTS(X, type) \
  X (u8, rgba, type, planes3, scale) \
  X (u8, nv12, type, planes3, scale) \
  X (type, planes3, u8, rgba, scale)

/* The same for cug-pixel-unaligned.h. Other conversions of such rows go to the sampling kernels. */
#define CUG_UNALIGNED_VARIANTS(X) \
  X (u8, rgba, u8, rgba, swap) \
  X (u8, rgba, u8, rgb, swap) \
  X (u8, rgb, u8, rgba, swap) \
  X (u8, nv12, u8, rgba, swap) \
  X (u8, nv12, u8, rgb, swap) \
  CUG_UNALIGNED_FLOAT_VARIANTS (X, f16) \
  CUG_UNALIGNED_FLOAT_VARIANTS (X, f32)
// clang-format on
