/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Conversions of random pictures, each held against plain arithmetic. */

#include "pixel-case.h"

#include <cugraphics/pixels/kernels/cug-pixel-variants.h>

#define N_RANDOM_CASES 1500

static const CugDType dtypes[] = {
  CUG_DTYPE_UINT8,  CUG_DTYPE_FLOAT32, CUG_DTYPE_FLOAT16, CUG_DTYPE_UINT16,   CUG_DTYPE_INT32,
  CUG_DTYPE_UINT32, CUG_DTYPE_INT8,    CUG_DTYPE_INT16,   CUG_DTYPE_BFLOAT16, CUG_DTYPE_FLOAT64,
  CUG_DTYPE_INT64,  CUG_DTYPE_UINT64,  CUG_DTYPE_BOOL,
};

/* Images and targets have the first few. */
#define N_IMAGE_DTYPES 8
#define N_TARGET_DTYPES 9

static CugStream *stream;

/* At a width that the fast kernels take, with more than one block each way, and at an odd one. */
static void
check_at_both_widths (PixelCase test)
{
  test.width = 144;
  test.height = 19;
  pixel_case_check (stream, &test);
  test.width = 7;
  test.height = 5;
  pixel_case_check (stream, &test);
}

static void
check_both_ways (PixelCase test)
{
  const Side source = test.source;

  pixel_case_check (stream, &test);
  test.source = test.target;
  test.target = source;
  pixel_case_check (stream, &test);
}

static void
test_types (void)
{
  for (gsize from = 0; from < G_N_ELEMENTS (dtypes); from++)
    for (gsize to = 0; to < N_TARGET_DTYPES; to++)
      for (int width = 7; width <= 8; width++)
        pixel_case_check (stream, &(PixelCase){ { SIDE_TENSOR, dtypes[from], 3, CUG_LAYOUT_HWC },
                                                { SIDE_TENSOR, dtypes[to], 4, CUG_LAYOUT_CHW },
                                                width,
                                                9 });
}

static void
test_channels (void)
{
  for (gsize type = 0; type < 3; type++)
    for (CugLayout layout = CUG_LAYOUT_HWC; layout <= CUG_LAYOUT_CHW; layout++)
      for (int i = 0; i < 16; i++)
        check_both_ways ((PixelCase){ { SIDE_SURFACE, CUG_DTYPE_UINT8, 1 + i / 4 },
                                      { SIDE_TENSOR, dtypes[type], 1 + i % 4, layout },
                                      144,
                                      5 });
}

static void
test_strides (void)
{
  static const int widths[] = { 1, 3, 16, 1773 };
  const Side tensors[] = { TENSOR (UINT8, HWC, 3), TENSOR (UINT8, NHWC, 4),
                           TENSOR (FLOAT32, NCHW, 3), TENSOR (FLOAT16, HW, 1) };

  for (gsize i = 0; i < G_N_ELEMENTS (widths) * G_N_ELEMENTS (tensors); i++)
    for (Spacing spacing = 0; spacing < N_SPACINGS; spacing++)
      {
        PixelCase test = { IMAGE (UINT8, 4), tensors[i % G_N_ELEMENTS (tensors)],
                           widths[i / G_N_ELEMENTS (tensors)], 3, .flip = spacing % 2 };

        test.target.spacing = spacing;
        check_both_ways (test);
      }
}

static void
test_images (void)
{
  for (SideKind kind = SIDE_SURFACE; kind <= SIDE_LINEAR_IMAGE; kind++)
    for (gsize type = 0; type < N_IMAGE_DTYPES; type++)
      for (int channels = 1; channels <= 4; channels++)
        {
          PixelCase test = { { kind, dtypes[type], channels },
                             { SIDE_TENSOR, dtypes[type], channels, CUG_LAYOUT_HWC },
                             48,
                             5 };

          check_both_ways (test);
          test.region = (CugRegion){ 16, 1, 16, 3 };
          check_both_ways (test);
          test.region = (CugRegion){ 3, 2, 8, 3 };
          test.flip = TRUE;
          check_both_ways (test);
        }
}

static void
test_frames (void)
{
  static const int sizes[][2] = { { 1, 1 }, { 3, 5 }, { 132, 19 }, { 1773, 3 } };

  for (CugFrameFormat format = 0; format <= CUG_FRAME_FORMAT_YUY2; format++)
    for (CugColorSpace space = 0; space <= CUG_COLOR_SPACE_BT709_FULL; space++)
      for (gsize i = 0; i < G_N_ELEMENTS (sizes); i++)
        {
          PixelCase test = { side_for_frame (format, space), IMAGE (UINT8, 4), sizes[i][0],
                             sizes[i][1] };

          test.source.spacing = (Spacing) space;
          pixel_case_check (stream, &test);
          test.source.spacing = SPACING_ALIGNED_ROWS;
          test.target = TENSOR (FLOAT32, CHW, 3);
          test.flip = TRUE;
          pixel_case_check (stream, &test);
        }
}

static void
test_alpha (void)
{
  for (CugAlphaMode alpha = 0; alpha <= CUG_ALPHA_MODE_OPAQUE; alpha++)
    {
      check_at_both_widths (
          (PixelCase){ TENSOR (UINT8, HWC, 4), IMAGE (UINT8, 4), .alpha = alpha });
      check_at_both_widths ((PixelCase){ TENSOR (FLOAT32, CHW, 4), IMAGE (UINT8, 3), .alpha = alpha,
                                         .range = { -1, 1 } });
      check_at_both_widths ((PixelCase){ IMAGE (UINT8, 4), TENSOR (FLOAT32, HWC, 4), .alpha = alpha,
                                         .order = CUG_CHANNEL_ORDER_BGR,
                                         .bias = { 3, { 1, 2, 3 } } });
    }
}

static void
test_color_maps (void)
{
  for (CugColorMap map = CUG_COLOR_MAP_VIRIDIS; map <= CUG_COLOR_MAP_PLASMA; map++)
    {
      check_at_both_widths (
          (PixelCase){ TENSOR (FLOAT32, HW, 1), IMAGE (UINT8, 4), .color_map = map });
      check_at_both_widths ((PixelCase){ IMAGE (UINT16, 1), TENSOR (FLOAT16, CHW, 3),
                                         .color_map = map, .order = CUG_CHANNEL_ORDER_BGR,
                                         .range = { 50000, 9000 } });
    }
}

static Side
side_for_form (CugPixelForm form, gboolean prefers_image)
{
  Side side = { SIDE_TENSOR, CUG_DTYPE_FLOAT32, form.channels, CUG_LAYOUT_HWC };

  if (form.packing >= CUG_PACKING_NV12)
    return side_for_frame (form.packing - CUG_PACKING_NV12, CUG_COLOR_SPACE_BT709);
  if (form.encoding == CUG_ENCODING_UNORM)
    side.dtype = form.size == 1 ? CUG_DTYPE_UINT8 : CUG_DTYPE_UINT16;
  else if (form.size == 2)
    side.dtype = form.encoding == CUG_ENCODING_HALF ? CUG_DTYPE_FLOAT16 : CUG_DTYPE_BFLOAT16;

  if (form.packing == CUG_PACKING_PLANAR)
    side.layout = CUG_LAYOUT_CHW;
  else if (prefers_image && form.channels != 3 && side.dtype != CUG_DTYPE_BFLOAT16)
    side.kind = SIDE_SURFACE;
  return side;
}

#define LIST_VARIANT(...) CUG_VARIANT (__VA_ARGS__),

/* A case for each of @variants, without and with its optional steps. */
static void
check_variants (const CugPixelVariant *variants, gsize n_variants, int width)
{
  for (gsize i = 0; i < 2 * n_variants; i++)
    {
      const CugPixelVariant *variant = &variants[i / 2];
      const guint steps = variant->required_steps | (i % 2 ? variant->optional_steps : 0);
      PixelCase test = { side_for_form (variant->source, i % 2),
                         side_for_form (variant->target, i % 2 == 0), width, 19 };

      test.order = steps & CUG_STEP_SWAP ? CUG_CHANNEL_ORDER_BGR : CUG_CHANNEL_ORDER_RGB;
      test.color_map = steps & CUG_STEP_COLOR_MAP ? CUG_COLOR_MAP_PLASMA : CUG_COLOR_MAP_AUTO;
      if (steps & CUG_STEP_SCALE_SOURCE)
        test.scale = (CugChannelValues){ 1, { 0.75 } };
      if (steps & (CUG_STEP_PREMULTIPLY | CUG_STEP_UNPREMULTIPLY))
        test.alpha = steps & CUG_STEP_PREMULTIPLY ? CUG_ALPHA_MODE_PREMULTIPLY
                                                  : CUG_ALPHA_MODE_UNPREMULTIPLY;
      pixel_case_check (stream, &test);
    }
}

static void
test_variants (void)
{
  static const CugPixelVariant variants[] = { CUG_PIXEL_VARIANTS (LIST_VARIANT) };

  check_variants (variants, G_N_ELEMENTS (variants), 140);
}

/* The rows start at every place in a sector, and end on either side of a block's edge. */
static void
test_unaligned_variants (void)
{
  static const CugPixelVariant variants[] = { CUG_UNALIGNED_VARIANTS (LIST_VARIANT) };
  static const int widths[] = { 1, 31, 101, 127, 129, 254, 261 };

  for (gsize i = 0; i < G_N_ELEMENTS (widths); i++)
    check_variants (variants, G_N_ELEMENTS (variants), widths[i]);
}

/* More rows than one dimension of a grid can count. */
static void
test_tall (void)
{
  if (!cug_test_skip_unless_real ("the host takes long over so many threads"))
    pixel_case_check (stream, &(PixelCase){ TENSOR (UINT8, HW, 1), TENSOR (FLOAT16, HW, 1), 1,
                                            1100000, .flip = TRUE });
}

static int
pick (int n)
{
  return g_test_rand_int_range (0, n);
}

static Side
pick_side (SideKind kind, gboolean is_source, gboolean is_aligned)
{
  const int n_dtypes = kind != SIDE_TENSOR ? N_IMAGE_DTYPES
                       : is_source         ? G_N_ELEMENTS (dtypes)
                                           : N_TARGET_DTYPES;
  Side side = { kind, dtypes[pick (pick (2) ? 3 : n_dtypes)],
                pick (2) ? 3 + pick (2) : 1 + pick (4) };

  if (kind == SIDE_FRAME)
    side = side_for_frame (pick (4), pick (4));
  if (kind == SIDE_TENSOR)
    side.layout = side.channels == 1 && pick (2) ? CUG_LAYOUT_HW : CUG_LAYOUT_HWC + pick (4);
  side.spacing = pick (is_aligned ? 2 : kind == SIDE_TENSOR ? N_SPACINGS : SPACING_BOTTOM_UP);
  side.is_plain = side_is_image (&side) && pick (5) == 0;
  return side;
}

static CugChannelValues
pick_values (int n_channels, double low, double high)
{
  CugChannelValues values = { pick (4) != 0 ? 0 : pick (2) ? 1 : n_channels };

  for (gsize i = 0; i < values.n_values; i++)
    values.values[i] = g_test_rand_double_range (low, high);
  return values;
}

static void
pick_settings (PixelCase *test)
{
  static const CugValueRange ranges[] = { { -1, 1 }, { 0, 255 }, { 1, 0.25 }, { 16, 235 } };
  const Side *target = &test->target;
  const gboolean takes_colors = target->channels >= 3 && !target->is_plain &&
                                target->dtype != CUG_DTYPE_INT32 &&
                                target->dtype != CUG_DTYPE_UINT32;

  test->flip = pick (2);
  test->order = pick (3);
  test->alpha = pick (5);
  if (test->source.channels == 1 && takes_colors && pick (2))
    test->color_map = 1 + pick (4);
  if (pick (4) == 0)
    test->range = ranges[pick (G_N_ELEMENTS (ranges))];

  const int n_channels = test->color_map ? 1 : (pick (2) ? test->source : *target).channels;
  test->scale = pick_values (n_channels, -0.5, 2);
  test->bias = pick_values (n_channels, -0.5, 0.5);
}

static PixelCase
pick_case (void)
{
  const gboolean is_aligned = pick (3) != 0;
  const int grain = is_aligned ? 4 << pick (3) : 1;
  const int n_grains = 1 + pick ((pick (8) == 0 ? 300 : 40) / grain);
  const SideKind image = pick (2) ? SIDE_SURFACE : SIDE_SURFACE + pick (4);
  const SideKind source = pick (3) == 0 ? image : pick (5) == 0 ? SIDE_FRAME : SIDE_TENSOR;
  const SideKind target = source == image || pick (2) ? SIDE_TENSOR : image;
  PixelCase test = { pick_side (source, TRUE, is_aligned), pick_side (target, FALSE, is_aligned),
                     n_grains * grain, 1 + pick (pick (8) == 0 ? 40 : 6) };

  if (pick (3) == 0)
    {
      const int x = pick (n_grains), y = pick (test.height);

      test.region = (CugRegion){ x * grain, y, (1 + pick (n_grains - x)) * grain,
                                 1 + pick (test.height - y) };
    }
  if (pick (4) != 0)
    pick_settings (&test);
  return test;
}

/* --seed repeats a run, and -m thorough makes it longer. */
static void
test_random (void)
{
  for (int i = 0; i < N_RANDOM_CASES * (g_test_thorough () ? 20 : 1); i++)
    {
      const PixelCase test = pick_case ();

      pixel_case_check (stream, &test);
    }
}

int
main (int argc, char **argv)
{
  cug_test_init (&argc, &argv);

  g_autoptr (CugContext) context = cug_test_get_default_context ();
  g_autoptr (CugStream) own_stream = stream = cug_test_new_stream (context);

  g_test_add_func ("/pixels/matrix/types", test_types);
  g_test_add_func ("/pixels/matrix/channels", test_channels);
  g_test_add_func ("/pixels/matrix/strides", test_strides);
  g_test_add_func ("/pixels/matrix/images", test_images);
  g_test_add_func ("/pixels/matrix/frames", test_frames);
  g_test_add_func ("/pixels/matrix/alpha", test_alpha);
  g_test_add_func ("/pixels/matrix/color-maps", test_color_maps);
  g_test_add_func ("/pixels/matrix/variants", test_variants);
  g_test_add_func ("/pixels/matrix/unaligned-variants", test_unaligned_variants);
  g_test_add_func ("/pixels/matrix/tall", test_tall);
  g_test_add_func ("/pixels/matrix/random", test_random);
  return g_test_run ();
}
