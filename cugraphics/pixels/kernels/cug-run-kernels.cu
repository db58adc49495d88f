/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The entry points of the run kernels. */

#include "cug-pixel-gpu.cuh"
#include "cug-pixel-runs.h"
#include "cug-pixel-unaligned.h"

CUG_KERNEL (CugPixelYuvParams, cug_pixels_any_to_yuv)
{
  convert_runs_to_yuv (get_thread (), &params, params.params.source.form, UINT32_MAX);
}

CUG_KERNEL (CugPixelYuvParams, cug_pixels_u8_rgba_to_yuv)
{
  convert_runs_to_yuv (get_thread (), &params, { CUG_ELEMENT_u8, CUG_SHAPE_rgba },
                       CUG_BYTES_TO_YUV_STEPS);
}

CUG_KERNEL (CugPixelYuvParams, cug_pixels_u8_rgb_to_yuv)
{
  convert_runs_to_yuv (get_thread (), &params, { CUG_ELEMENT_u8, CUG_SHAPE_rgb },
                       CUG_BYTES_TO_YUV_STEPS);
}

CUG_KERNEL (CugPixelParams, cug_pixels_copy) { copy_rows (get_thread (), &params); }

CUG_KERNEL (CugPixelParams, cug_pixels_any_runs) { convert_any_runs (get_thread (), &params); }

#define CUG_VARIANT_KERNEL(...)                                       \
  CUG_KERNEL (CugPixelParams, CUG_VARIANT_NAME (__VA_ARGS__))         \
  {                                                                   \
    convert_runs (get_thread (), &params, CUG_VARIANT (__VA_ARGS__)); \
  }

CUG_PIXEL_VARIANTS (CUG_VARIANT_KERNEL)

#define CUG_UNALIGNED_KERNEL(...)                                          \
  CUG_KERNEL (CugPixelParams, CUG_UNALIGNED_NAME (__VA_ARGS__))            \
  {                                                                        \
    convert_unaligned (get_thread (), &params, CUG_VARIANT (__VA_ARGS__)); \
  }

CUG_UNALIGNED_VARIANTS (CUG_UNALIGNED_KERNEL)
