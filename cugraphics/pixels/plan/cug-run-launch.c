/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* kernels/cug-pixel-params.h defines side, form, element, run, piece and step. */

#include <cugraphics/pixels/kernels/cug-pixel-variants.h>
#include <cugraphics/pixels/plan/cug-pixel-sides-private.h>
#include <cugraphics/pixels/plan/cug-run-launch-private.h>
#include <string.h>

/* CUDA's limit on gridDim.y. Taller pictures continue along z. */
#define MAX_GRID_HEIGHT 65535

/* The fat binary of kernels/cug-run-kernels.cu. */
extern const unsigned long long cug_run_code[];

typedef struct
{
  const char *name;
  CugPixelVariant variant;
  gboolean is_unaligned;
} Kernel;

enum
{
  KERNEL_ANY_TO_YUV,
  KERNEL_RGBA8_TO_YUV,
  KERNEL_RGB8_TO_YUV,
  KERNEL_COPY,     /* bytes, unchanged */
  KERNEL_ANY_RUNS, /* runs, for conversions that no variant fits */
  FIRST_VARIANT,
};

#define VARIANT_KERNEL(...) \
  { G_STRINGIFY (CUG_VARIANT_NAME (__VA_ARGS__)), CUG_VARIANT (__VA_ARGS__) },
#define UNALIGNED_KERNEL(...) \
  { G_STRINGIFY (CUG_UNALIGNED_NAME (__VA_ARGS__)), CUG_VARIANT (__VA_ARGS__), TRUE },

// clang-format off
static const Kernel kernels[] = {
  [KERNEL_ANY_TO_YUV] = { "cug_pixels_any_to_yuv", { .n_rows = CUG_PIXEL_ROWS } },
  [KERNEL_RGBA8_TO_YUV] = { "cug_pixels_u8_rgba_to_yuv", { { CUG_ELEMENT_u8, CUG_SHAPE_rgba }, .n_rows = CUG_PIXEL_ROWS } },
  [KERNEL_RGB8_TO_YUV] = { "cug_pixels_u8_rgb_to_yuv", { { CUG_ELEMENT_u8, CUG_SHAPE_rgb }, .n_rows = CUG_PIXEL_ROWS } },
  [KERNEL_COPY] = { "cug_pixels_copy", { .n_rows = CUG_PIXEL_ROWS } },
  [KERNEL_ANY_RUNS] = { "cug_pixels_any_runs", { .n_rows = CUG_PIXEL_ROWS } },
  CUG_PIXEL_VARIANTS (VARIANT_KERNEL)
  CUG_UNALIGNED_VARIANTS (UNALIGNED_KERNEL)
};
// clang-format on

static const char *
get_kernel_name (guint index)
{
  return kernels[index].name;
}

const CugBuiltInModule cug_run_module =
    CUG_BUILT_IN_MODULE ("run kernels", cug_run_code, G_N_ELEMENTS (kernels), get_kernel_name);

static gboolean
can_read_runs (const CugPixelParams *params)
{
  return params->width % CUG_PIXEL_RUN == 0 &&
         cug_pixel_side_allows_runs (&params->source, &params->yuv.chroma);
}

static gboolean
allows_runs (const CugPixelParams *params)
{
  return can_read_runs (params) && cug_pixel_side_allows_runs (&params->target, NULL);
}

static gboolean
is_row_of_elements (const CugPixelSide *side)
{
  return side->form.packing == CUG_PACKING_PACKED &&
         side->pixel_stride == (gint64) side->form.size * side->form.channels;
}

static gboolean
treats_elements_alike (const CugPixelParams *params)
{
  const guint per_element_steps = CUG_STEP_SATURATE | CUG_STEP_SCALE_SOURCE | CUG_STEP_SCALE_TARGET;

  for (int c = 1; c < params->source.form.channels; c++)
    if (params->scale[c] != params->scale[0] || params->bias[c] != params->bias[0])
      return FALSE;
  return is_row_of_elements (&params->source) && is_row_of_elements (&params->target) &&
         params->source.form.channels == params->target.form.channels &&
         !(params->steps & ~per_element_steps);
}

/* When all channels get the same treatment, a row can be read as pixels of four channels, which
 * gives each thread more bytes to move. */
static void
regroup_into_four_channels (CugPixelParams *params)
{
  const int channels = params->source.form.channels;

  if (channels == 4 || !treats_elements_alike (params) ||
      ((params->width * channels) | (params->source.x * channels) | (params->target.x * channels)) %
              4 !=
          0)
    return;

  CugPixelParams regrouped = *params;
  CugPixelSide *sides[] = { &regrouped.source, &regrouped.target };

  regrouped.width = params->width * channels / 4;
  for (gsize i = 0; i < G_N_ELEMENTS (sides); i++)
    {
      sides[i]->x = sides[i]->x * channels / 4;
      sides[i]->form.channels = 4;
      sides[i]->pixel_stride = 4 * (gint64) sides[i]->form.size;
    }
  for (int c = 1; c < 4; c++)
    {
      regrouped.scale[c] = params->scale[0];
      regrouped.bias[c] = params->bias[0];
    }
  if (allows_runs (&regrouped))
    *params = regrouped;
}

static gboolean
is_plain_copy (const CugPixelParams *params)
{
  return !params->is_arithmetic && params->steps == 0 &&
         params->source.form.size == params->target.form.size && treats_elements_alike (params) &&
         params->width * params->source.pixel_stride % CUG_PIXEL_WIDEST_ACCESS == 0 &&
         cug_pixel_side_has_aligned_rows (&params->source, CUG_PIXEL_WIDEST_ACCESS) &&
         cug_pixel_side_has_aligned_rows (&params->target, CUG_PIXEL_WIDEST_ACCESS);
}

/* Gives KERNEL_ANY_RUNS if none fits. */
static guint
find_variant (const CugPixelParams *params, gboolean is_unaligned)
{
  for (guint i = FIRST_VARIANT; i < G_N_ELEMENTS (kernels); i++)
    {
      const CugPixelVariant *variant = &kernels[i].variant;

      if (kernels[i].is_unaligned == is_unaligned &&
          memcmp (&variant->source, &params->source.form, sizeof (CugPixelForm)) == 0 &&
          memcmp (&variant->target, &params->target.form, sizeof (CugPixelForm)) == 0 &&
          (params->steps & ~variant->optional_steps) == variant->required_steps)
        return i;
    }
  return KERNEL_ANY_RUNS;
}

static gboolean
has_unaligned_variant (const CugPixelParams *params)
{
  return cug_pixel_side_has_dense_rows (&params->source) &&
         cug_pixel_side_has_dense_rows (&params->target) &&
         find_variant (params, TRUE) != KERNEL_ANY_RUNS;
}

static guint
find_kernel_for_yuv (const CugPixelParams *params)
{
  for (guint i = KERNEL_RGBA8_TO_YUV; i <= KERNEL_RGB8_TO_YUV; i++)
    if (memcmp (&kernels[i].variant.source, &params->source.form, sizeof (CugPixelForm)) == 0 &&
        !(params->steps & ~CUG_BYTES_TO_YUV_STEPS))
      return i;
  return KERNEL_ANY_TO_YUV;
}

/* A warp trades pieces through shared memory, so that its stores leave no gaps. */
static guint
count_shared_bytes (const CugPixelForm *target)
{
  const int pixel_size = target->size * target->channels;
  const int piece_size = CUG_PIXEL_PIECE_SIZE (pixel_size);
  const int n_pieces = CUG_PIXEL_RUN * pixel_size / piece_size;

  if (target->packing != CUG_PACKING_PACKED || n_pieces == 1)
    return 0;
  return CUG_PIXEL_SHARED_PIECES (n_pieces) * piece_size;
}

/* A CUDA surface is tiled, and is fastest when a warp covers several rows of a tile. Stores along a
 * single row take up to three times as long. */
static guint
choose_block_width (const CugPixelParams *params, guint kernel)
{
  const gboolean reads_surface = params->source.place != CUG_PLACE_MEMORY;

  const gboolean writes_planes = params->target.form.packing == CUG_PACKING_PLANAR;

  if (kernels[kernel].is_unaligned)
    return params->target.place == CUG_PLACE_MEMORY ? CUG_PIXEL_WARP_SIZE : 16;
  if ((!reads_surface && params->target.place == CUG_PLACE_MEMORY) ||
      CUG_PIXEL_FIXES_BLOCK_WIDTH (params->target.form))
    return CUG_PIXEL_WARP_SIZE;
  if (kernel <= KERNEL_COPY || !reads_surface)
    return 16;

  /* Source pixels of many bytes favour a narrow block, as long as the block's stores still fill
   * the GPU's memory sectors. */
  if (writes_planes)
    return params->source.pixel_stride == 4 || params->target.form.size == 1 ? 16 : 8;
  return params->source.pixel_stride == 16 && params->target.pixel_stride >= 4 ? 4 : 8;
}

gboolean
cug_run_can_launch (const CugPixelYuvParams *params)
{
  CugPixelSide target = params->params.target;

  if (target.form.packing < CUG_PACKING_NV12)
    return is_plain_copy (&params->params) || allows_runs (&params->params) ||
           has_unaligned_variant (&params->params);

  /* The form of a frame is that of the RGB floats that become its bytes. */
  target.form.size = 1;
  return target.form.packing <= CUG_PACKING_I420 && can_read_runs (&params->params) &&
         cug_pixel_side_allows_runs (&target, &params->yuv.chroma);
}

gboolean
cug_run_launch (CugWork *work, CugPixelYuvParams *yuv_params, GError **error)
{
  const CUfunction *functions =
      cug_built_in_module_get_kernels (&cug_run_module, work->context, error);
  CugPixelParams *params = &yuv_params->params;
  guint kernel;
  guint n_columns = params->width / CUG_PIXEL_RUN;
  guint shared_bytes = 0;

  if (functions == NULL)
    return FALSE;

  if (params->target.form.packing >= CUG_PACKING_NV12)
    kernel = find_kernel_for_yuv (params);
  else if (is_plain_copy (params))
    {
      const int pixel_size = (int) params->source.pixel_stride;

      /* cug_pixels_copy takes the width and x in bytes. */
      kernel = KERNEL_COPY;
      params->width *= pixel_size;
      params->source.x *= pixel_size;
      params->target.x *= pixel_size;
      n_columns = params->width / CUG_PIXEL_WIDEST_ACCESS;
    }
  else if (!allows_runs (params))
    {
      kernel = find_variant (params, TRUE);
      n_columns =
          cug_divide_up (params->width +
                             (params->target.place == CUG_PLACE_MEMORY ? CUG_PIXEL_WARP_SIZE : 0),
                         CUG_PIXEL_RUN);
    }
  else
    {
      regroup_into_four_channels (params);
      kernel = find_variant (params, FALSE);
      n_columns = params->width / CUG_PIXEL_RUN;
      shared_bytes = count_shared_bytes (&params->target.form);
    }

  const guint block_width = choose_block_width (params, kernel);
  const guint block_height = CUG_PIXEL_BLOCK_SIZE / block_width;
  const guint n_block_rows =
      cug_divide_up (params->height, block_height * kernels[kernel].variant.n_rows);
  const guint grid_depth = cug_divide_up (n_block_rows, MAX_GRID_HEIGHT);

  /* The driver copies as many bytes as the kernel takes, which for most is only the first part. */
  void *parameters[] = { yuv_params };

  return CUG_CALL (work->context, error, LaunchKernel, functions[kernel],
                   cug_divide_up (n_columns, block_width), cug_divide_up (n_block_rows, grid_depth),
                   grid_depth, block_width, block_height, 1, shared_bytes, work->handle, parameters,
                   NULL);
}
