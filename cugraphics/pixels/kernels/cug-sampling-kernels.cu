/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The entry points of the sampling kernels. They are a module of their own, so that a program loads
 * only the kind of kernel that it uses. */

#include "cug-pixel-gpu.cuh"
#include "cug-pixel-sample.h"

/* Here blockIdx.z counts pictures. */
CUG_PIXEL_FUNC CugThread
get_thread_in_picture (void)
{
  CugThread thread = get_thread ();

  thread.block_y = (int) blockIdx.y;
  return thread;
}

static_assert (sizeof (CugSampling) <= 4096, "CUDA's limit on parameters");

/* Left to itself, the compiler takes so many registers that few warps hide the loads' latency.
 * With more blocks than these, it spills registers. */
static constexpr __device__ int
count_resident_blocks (CugSamplingVariant variant)
{
  if (variant.target == CUG_SAMPLED_TO_RGB)
    return variant.source == CUG_SAMPLED_RGBA8 ? 6 : 5;
  return variant.source == CUG_SAMPLED_ANY ? 3 : 4;
}

#define CUG_SAMPLING_KERNEL(...)                                                              \
  extern "C" __global__ void __launch_bounds__ (CUG_PIXEL_BLOCK_SIZE,                         \
                                                count_resident_blocks (                       \
                                                    CUG_SAMPLING_VARIANT (__VA_ARGS__)))      \
      CUG_SAMPLING_NAME (__VA_ARGS__) (const CugSampling params)                              \
  {                                                                                           \
    const int left = (int) blockIdx.x * params.block_columns;                                 \
                                                                                              \
    sample_cell (get_thread_in_picture (), &params, CUG_SAMPLING_VARIANT (__VA_ARGS__), left, \
                 (int) blockIdx.z);                                                           \
  }

CUG_SAMPLING_VARIANTS (CUG_SAMPLING_KERNEL)

CUG_KERNEL (CugSampling, cug_pixels_find_extremes)
{
  find_extremes (get_thread_in_picture (), &params, (int) blockIdx.z);
}
