/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The library's pixel kernels on the host: their own per-thread code, over a platform that checks
 * each access. */

#include "fake-twin.h"

#include <cugraphics/pixels/kernels/cug-pixel-runs.h>
#include <cugraphics/pixels/kernels/cug-pixel-sample.h>
#include <cugraphics/pixels/kernels/cug-pixel-unaligned.h>
#include <math.h>
#include <string.h>

CUG_PIXEL_FUNC void
load_words (uint32_t *words, const void *bytes, int size)
{
  words[0] = 0;
  memcpy (words, bytes, size);
}

CUG_PIXEL_FUNC void
load_memory (CugThread thread, uint64_t address, int size, uint32_t *words)
{
  load_words (words, fake_launch_element (thread.host, address, size), size);
}

CUG_PIXEL_FUNC void
store_memory (CugThread thread, uint64_t address, int size, const uint32_t *words)
{
  memcpy (fake_launch_element (thread.host, address, size), words, size);
}

CUG_PIXEL_FUNC void
load_surface (CugThread thread,
              const CugPixelSide *side,
              int place,
              int offset,
              int y,
              int size,
              uint32_t *words)
{
  const int z = place == CUG_PLACE_SURFACE ? 0 : side->z;

  load_words (words, fake_launch_texels (thread.host, side->address, offset, y, z, size), size);
}

CUG_PIXEL_FUNC void
store_surface (CugThread thread,
               const CugPixelSide *side,
               int place,
               int offset,
               int y,
               int size,
               const uint32_t *words)
{
  const int z = place == CUG_PLACE_SURFACE ? 0 : side->z;

  memcpy (fake_launch_texels (thread.host, side->address, offset, y, z, size), words, size);
}

/* Threads run one after another here, so each keeps its own pieces. */
CUG_PIXEL_FUNC void
exchange_pieces (CugThread thread,
                 uint32_t *words,
                 int piece_size,
                 int n_pieces,
                 int *first,
                 int *step)
{
  const FakeLaunch *launch = thread.host;

  g_assert_cmpuint (launch->shared_bytes, >=,
                    (guint64) CUG_PIXEL_SHARED_PIECES (n_pieces) * piece_size);
  *first = thread.lane * n_pieces;
  *step = 1;
}

CUG_PIXEL_FUNC int
get_first_lane (CugThread thread)
{
  g_assert_cmpint (thread.n_lanes, ==, CUG_PIXEL_WARP_SIZE);
  return 0;
}

CUG_PIXEL_FUNC int
count_turns (CugThread thread)
{
  return thread.lane == 0 ? CUG_PIXEL_WARP_SIZE : 0;
}

CUG_PIXEL_FUNC void
synchronize_warp (void)
{
}

/* The lanes of a warp run one after another, and the first finds the memory undefined. */
CUG_PIXEL_FUNC void *
get_warp_memory (CugThread thread, int size)
{
  static __thread CugWarpMemory memory;
  const FakeLaunch *launch = thread.host;

  g_assert_cmpuint (launch->shared_bytes, >=, (guint64) thread.block_height * size);
  if (thread.lane == 0)
    memset (&memory, 0xdb, sizeof memory);
  return &memory;
}

CUG_PIXEL_FUNC void
raise_word (CugThread thread, uint64_t address, uint32_t value)
{
  uint32_t *word = fake_launch_element (thread.host, address, sizeof value);

  *word = MAX (*word, value);
}

CUG_PIXEL_FUNC uint64_t
add_product (uint64_t address, int32_t a, int32_t b)
{
  return address + (uint64_t) ((int64_t) a * b);
}

CUG_PIXEL_FUNC uint32_t
pick_bytes (uint32_t low, uint32_t high, uint32_t selector)
{
  const uint64_t bytes = (uint64_t) high << 32 | low;
  uint32_t result = 0;

  for (int i = 0; i < 4; i++)
    result |= (uint32_t) (bytes >> (8 * (selector >> (4 * i) & 7)) & 0xff) << (8 * i);
  return result;
}

CUG_PIXEL_FUNC uint32_t
join_halves (uint32_t low, uint32_t high)
{
  return (low & 0xffff) | high << 16;
}

typedef union
{
  float value;
  uint32_t bits;
} FloatBits;

CUG_PIXEL_FUNC float
float_from_bits (uint32_t bits)
{
  return (FloatBits){ .bits = bits }.value;
}

CUG_PIXEL_FUNC uint32_t
float_to_bits (float value)
{
  return (FloatBits){ .value = value }.bits;
}

CUG_PIXEL_FUNC float
float_from_half (uint32_t bits)
{
  const uint32_t sign = (bits & 0x8000) << 16;
  const uint32_t rest = (bits & 0x7fff) << 13;

  if ((bits & 0x7c00) == 0x7c00)
    return float_from_bits (sign | 0x7f800000 | rest);
  return float_from_bits (sign | rest) * 0x1p112F;
}

CUG_PIXEL_FUNC uint32_t
float_to_half (float value)
{
  const uint32_t sign = float_to_bits (value) >> 16 & 0x8000;
  const float magnitude = fabsf (value);

  if (isnan (value))
    return 0x7fff;
  if (magnitude >= 65520.0F)
    return sign | 0x7c00;
  if (magnitude < 0x1p-14F)
    return sign | (uint32_t) rintf (magnitude * 0x1p24F);

  const uint32_t bits = float_to_bits (magnitude) - (112U << 23);
  return sign | (bits + 0xfff + (bits >> 13 & 1)) >> 13;
}

CUG_PIXEL_FUNC double
double_from_bits (uint64_t bits)
{
  double value;

  memcpy (&value, &bits, sizeof value);
  return value;
}

CUG_PIXEL_FUNC float
multiply_add (float a, float b, float c)
{
  return fmaf (a, b, c);
}

CUG_PIXEL_FUNC float
reciprocal (float value)
{
  return 1 / value;
}

CUG_PIXEL_FUNC float
clamp_to_unit (float value)
{
  return value > 0 ? MIN (value, 1.0F) : 0.0F;
}

CUG_PIXEL_FUNC int32_t
round_to_signed (float value)
{
  return isnan (value) ? 0 : (int32_t) rint (CLAMP ((double) value, INT32_MIN, INT32_MAX));
}

CUG_PIXEL_FUNC uint32_t
round_to_unsigned (float value)
{
  return value > 0 ? (uint32_t) rint (MIN ((double) value, UINT32_MAX)) : 0;
}

CUG_PIXEL_FUNC int64_t
round_to_wide (float value)
{
  if (fabsf (value) < 0x1p63F)
    return (int64_t) rintf (value);
  return isnan (value) ? 0 : value > 0 ? INT64_MAX : INT64_MIN;
}

static void
for_each_thread (FakeLaunch *launch, void (*run) (CugThread thread, const CugPixelParams *params))
{
  const int n_lanes = (int) launch->block.x;
  const int block_height = (int) launch->block.y;
  const int width = (int) launch->grid.x * n_lanes;
  const int height = (int) (launch->grid.y * launch->grid.z) * block_height;

  g_assert_cmpint (n_lanes * block_height, ==, CUG_PIXEL_BLOCK_SIZE);
  for (int y = 0; y < height; y++)
    for (int x = 0; x < width; x++)
      run ((CugThread){ x, x % n_lanes, n_lanes, y % block_height, y / block_height, block_height,
                        launch },
           &FAKE_PARAMETER (launch, 0, CugPixelParams));
}

/* One copy of the code serves every variant, which keeps the build short. */
__attribute__ ((noinline)) static void
convert_variant (CugThread thread,
                 const CugPixelParams *params,
                 const CugPixelVariant *variant,
                 bool is_unaligned)
{
  if (is_unaligned)
    convert_unaligned (thread, params, *variant);
  else
    convert_runs (thread, params, *variant);
}

#define DEFINE_TWIN(name, run) \
  static void name (FakeLaunch *launch) { for_each_thread (launch, run); }

#define DEFINE_NAMED_TWIN(name, is_unaligned, ...)                                                \
  static void G_PASTE (name, _thread) (CugThread thread, const CugPixelParams *params)            \
  {                                                                                               \
    convert_variant (thread, params, &(CugPixelVariant) CUG_VARIANT (__VA_ARGS__), is_unaligned); \
  }                                                                                               \
  DEFINE_TWIN (name, G_PASTE (name, _thread))
#define DEFINE_VARIANT_TWIN(...) \
  DEFINE_NAMED_TWIN (CUG_VARIANT_NAME (__VA_ARGS__), false, __VA_ARGS__)
#define DEFINE_UNALIGNED_TWIN(...) \
  DEFINE_NAMED_TWIN (CUG_UNALIGNED_NAME (__VA_ARGS__), true, __VA_ARGS__)

static void
convert_to_yuv (CugThread thread, const CugPixelParams *params)
{
  convert_runs_to_yuv (thread, (const CugPixelYuvParams *) params, params->source.form, UINT32_MAX);
}

/* With no @variant, it finds the extremes. */
__attribute__ ((noinline)) static void
sample_each_thread (FakeLaunch *launch, const CugSamplingVariant *variant)
{
  const CugSampling *sampling = &FAKE_PARAMETER (launch, 0, CugSampling);
  const int n_lanes = (int) launch->block.x;
  const int block_height = (int) launch->block.y;

  g_assert_cmpint (n_lanes * block_height, ==, CUG_PIXEL_BLOCK_SIZE);
  for (int z = 0; z < (int) launch->grid.z; z++)
    for (int y = 0; y < (int) launch->grid.y * block_height; y++)
      for (int x = 0; x < (int) launch->grid.x * n_lanes; x++)
        {
          const CugThread thread = {
            x, x % n_lanes, n_lanes, y % block_height, y / block_height, block_height, launch
          };

          if (variant == NULL)
            find_extremes (thread, sampling, z);
          else
            sample_cell (thread, sampling, *variant, x / n_lanes * sampling->block_columns, z);
        }
}

static void
cug_pixels_find_extremes (FakeLaunch *launch)
{
  sample_each_thread (launch, NULL);
}

#define DEFINE_SAMPLING_TWIN(...)                                                          \
  static void CUG_SAMPLING_NAME (__VA_ARGS__) (FakeLaunch * launch)                        \
  {                                                                                        \
    sample_each_thread (launch, &(CugSamplingVariant) CUG_SAMPLING_VARIANT (__VA_ARGS__)); \
  }

CUG_SAMPLING_VARIANTS (DEFINE_SAMPLING_TWIN)
DEFINE_TWIN (to_yuv, convert_to_yuv)
DEFINE_TWIN (cug_pixels_copy, copy_rows)
DEFINE_TWIN (cug_pixels_any_runs, convert_any_runs)
CUG_PIXEL_VARIANTS (DEFINE_VARIANT_TWIN)
CUG_UNALIGNED_VARIANTS (DEFINE_UNALIGNED_TWIN)

#define TWIN(function) { G_STRINGIFY (function), function, { sizeof (CugPixelParams) } },
#define SAMPLING_TWIN(...)                         \
  { G_STRINGIFY (CUG_SAMPLING_NAME (__VA_ARGS__)), \
    CUG_SAMPLING_NAME (__VA_ARGS__),               \
    { sizeof (CugSampling) } },
#define VARIANT_TWIN(...) TWIN (CUG_VARIANT_NAME (__VA_ARGS__))
#define UNALIGNED_TWIN(...) TWIN (CUG_UNALIGNED_NAME (__VA_ARGS__))

// clang-format off
const FakeTwin fake_pixel_twins[] = {
  { "cug_pixels_any_to_yuv", to_yuv, { sizeof (CugPixelYuvParams) } },
  { "cug_pixels_u8_rgba_to_yuv", to_yuv, { sizeof (CugPixelYuvParams) } },
  { "cug_pixels_u8_rgb_to_yuv", to_yuv, { sizeof (CugPixelYuvParams) } },
  { "cug_pixels_find_extremes", cug_pixels_find_extremes, { sizeof (CugSampling) } },
  CUG_SAMPLING_VARIANTS (SAMPLING_TWIN)
  TWIN (cug_pixels_copy)
  TWIN (cug_pixels_any_runs)
  CUG_PIXEL_VARIANTS (VARIANT_TWIN)
  CUG_UNALIGNED_VARIANTS (UNALIGNED_TWIN)
  { NULL },
};
// clang-format on
