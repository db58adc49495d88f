/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Each conversion kernel at 4K, against a device copy that reads and writes as many bytes. */

#include "cug-bench.h"

#include <tests/pixels/pixel-case.h>

#define REPEATS 10
#define CHECKED_ROW_STEP 431

typedef struct
{
  CugBuffer *from;
  CugBuffer *to;
} Copy;

static CugStream *stream;

static void
run_conversion (gpointer run)
{
  pixel_run_queue (run);
}

static void
run_copy (gpointer data)
{
  Copy *copy = data;

  CUG_OK (cug_buffer_copy_from (copy->to, copy->from, stream, &error));
}

static void
compare_with_target (PixelCase test, const char *remark, CugBenchTarget target)
{
  g_autofree char *description = pixel_case_describe (&test);
  g_autofree char *name = g_strconcat (description, remark, NULL);

  if (!cug_bench_wants (name))
    return;
  if (test.width == 0)
    test.width = 3840;
  test.height = 2160;
  if (!cug_bench_is_measuring ())
    {
      test.width %= 112;
      test.height = 6;
    }

  g_autoptr (PixelRun) run = pixel_run_new (stream, &test, g_str_hash (name));
  const gsize size = pixel_run_count_bytes (run) / 2;
  g_autoptr (CugBuffer) from = cug_bench_new_random_buffer (stream, size);
  g_autoptr (CugBuffer) to = cug_bench_new_random_buffer (stream, size);
  Copy copy = { from, to };
  CugBenchSide sides[] = { { "cugraphics", run_conversion, run },
                           { "device copy", run_copy, &copy } };

  cug_bench_time_device (stream, sides, G_N_ELEMENTS (sides), REPEATS);
  pixel_run_check (run, cug_bench_is_measuring () ? CHECKED_ROW_STEP : 1);
  cug_bench_report (name, &sides[0], &sides[1], target);
}

static void
compare (PixelCase test)
{
  compare_with_target (test, "", CUG_BENCH_WITHIN (1.25));
}

static void
compare_both_ways (Side a, Side b)
{
  compare ((PixelCase){ a, b });
  compare ((PixelCase){ b, a });
}

static void
compare_images (void)
{
  static const CugDType dtypes[] = { CUG_DTYPE_UINT8, CUG_DTYPE_UINT16, CUG_DTYPE_FLOAT16,
                                     CUG_DTYPE_BFLOAT16, CUG_DTYPE_FLOAT32 };

  for (gsize i = 0; i < G_N_ELEMENTS (dtypes); i++)
    {
      for (int channels = 3; channels <= 4; channels++)
        for (CugLayout layout = CUG_LAYOUT_HWC; layout <= CUG_LAYOUT_CHW; layout++)
          compare_both_ways (IMAGE (UINT8, 4), (Side){ SIDE_TENSOR, dtypes[i], channels, layout });
      compare_both_ways (IMAGE (UINT8, 4), (Side){ SIDE_TENSOR, dtypes[i], 1, CUG_LAYOUT_HW });
    }

  compare_both_ways (IMAGE (UINT8, 4), TENSOR (INT32, HWC, 4));
  compare_both_ways (IMAGE (UINT8, 3), TENSOR (UINT8, HWC, 3));
  compare_both_ways (IMAGE (UINT8, 2), TENSOR (FLOAT32, CHW, 2));
  compare_both_ways (IMAGE (UINT8, 1), TENSOR (UINT8, HW, 1));
  compare_both_ways (IMAGE (UINT8, 1), TENSOR (FLOAT16, HW, 1));
  compare_both_ways (IMAGE (UINT8, 1), TENSOR (FLOAT32, HW, 1));
  compare_both_ways (IMAGE (UINT16, 1), TENSOR (FLOAT32, HW, 1));
  compare_both_ways (IMAGE (UINT16, 4), TENSOR (FLOAT32, CHW, 3));
  compare_both_ways (IMAGE (INT32, 1), TENSOR (UINT32, HW, 1));
  compare_both_ways (IMAGE (FLOAT16, 2), TENSOR (FLOAT32, HWC, 2));
  compare_both_ways (IMAGE (FLOAT16, 4), TENSOR (UINT8, HWC, 3));
  compare_both_ways (IMAGE (FLOAT16, 4), TENSOR (FLOAT16, CHW, 3));
  compare_both_ways (IMAGE (FLOAT16, 4), TENSOR (FLOAT32, CHW, 3));
  compare_both_ways (IMAGE (FLOAT32, 1), TENSOR (FLOAT32, HW, 1));
  compare_both_ways (IMAGE (FLOAT32, 4), TENSOR (UINT8, HWC, 4));
  compare_both_ways (IMAGE (FLOAT32, 4), TENSOR (FLOAT32, HWC, 4));
  compare_both_ways (IMAGE (FLOAT32, 4), TENSOR (FLOAT32, CHW, 3));
}

static void
compare_tensors (void)
{
  compare_both_ways (TENSOR (UINT8, HWC, 3), TENSOR (UINT8, HWC, 4));
  compare_both_ways (TENSOR (UINT8, HWC, 3), TENSOR (UINT8, CHW, 3));
  compare_both_ways (TENSOR (UINT8, HWC, 3), TENSOR (FLOAT16, CHW, 3));
  compare_both_ways (TENSOR (UINT8, HWC, 3), TENSOR (BFLOAT16, CHW, 3));
  compare_both_ways (TENSOR (UINT8, HWC, 3), TENSOR (FLOAT32, CHW, 3));
  compare_both_ways (TENSOR (UINT8, HWC, 3), TENSOR (FLOAT32, HWC, 3));
  compare_both_ways (TENSOR (UINT8, CHW, 3), TENSOR (FLOAT16, CHW, 3));
  compare_both_ways (TENSOR (UINT8, HW, 1), TENSOR (UINT8, HWC, 3));
  compare_both_ways (TENSOR (UINT8, HW, 1), TENSOR (UINT16, HW, 1));
  compare_both_ways (TENSOR (FLOAT16, CHW, 3), TENSOR (FLOAT32, HWC, 3));
  compare_both_ways (TENSOR (FLOAT32, CHW, 3), TENSOR (FLOAT32, HWC, 3));
}

static void
compare_frames (void)
{
  const Side targets[] = { IMAGE (UINT8, 4), IMAGE (FLOAT16, 4), TENSOR (UINT8, HWC, 3),
                           TENSOR (FLOAT16, CHW, 3), TENSOR (FLOAT32, CHW, 3) };

  for (CugFrameFormat format = 0; format <= CUG_FRAME_FORMAT_YUY2; format++)
    for (gsize i = 0; i < G_N_ELEMENTS (targets); i++)
      compare ((PixelCase){ side_for_frame (format, CUG_COLOR_SPACE_BT709), targets[i] });
}

static void
compare_settings (void)
{
  const Side rgba = IMAGE (UINT8, 4);

  compare ((PixelCase){ rgba, TENSOR (FLOAT32, NCHW, 3), .flip = TRUE,
                        .scale = { 3, { 4.37, 4.46, 4.44 } },
                        .bias = { 3, { -2.12, -2.04, -1.8 } } });
  compare ((PixelCase){ TENSOR (FLOAT16, NCHW, 3), rgba, .flip = TRUE, .range = { -1, 1 } });
  compare (
      (PixelCase){ rgba, TENSOR (UINT8, HWC, 3), .flip = TRUE, .order = CUG_CHANNEL_ORDER_BGR });
  compare ((PixelCase){ TENSOR (UINT8, HWC, 4), rgba, .order = CUG_CHANNEL_ORDER_BGR });
  compare ((PixelCase){ TENSOR (UINT8, HWC, 4), rgba, .alpha = CUG_ALPHA_MODE_PREMULTIPLY });
  compare ((PixelCase){ rgba, TENSOR (UINT8, HWC, 4), .alpha = CUG_ALPHA_MODE_UNPREMULTIPLY });
  compare ((PixelCase){ TENSOR (UINT8, HWC, 3), TENSOR (UINT8, HWC, 3),
                        .order = CUG_CHANNEL_ORDER_BGR });
  compare ((PixelCase){ TENSOR (FLOAT32, HW, 1), rgba, .color_map = CUG_COLOR_MAP_VIRIDIS });
  compare ((PixelCase){ TENSOR (UINT8, HW, 1), rgba, .color_map = CUG_COLOR_MAP_MAGMA });
}

static void
compare_odd_widths (void)
{
  const Side rgba = IMAGE (UINT8, 4);
  const Side tensors[] = { TENSOR (UINT8, HWC, 4), TENSOR (UINT8, HWC, 3),
                           TENSOR (FLOAT32, CHW, 3) };

  for (gsize i = 0; i < G_N_ELEMENTS (tensors); i++)
    {
      compare_with_target ((PixelCase){ rgba, tensors[i], 3839 }, ", odd width",
                           CUG_BENCH_NO_TARGET);
      compare_with_target ((PixelCase){ tensors[i], rgba, 3839 }, ", odd width",
                           CUG_BENCH_NO_TARGET);
    }
}

int
main (void)
{
  g_autoptr (CugContext) context = cug_test_get_default_context ();
  g_autoptr (CugStream) own_stream = stream = cug_test_new_stream (context);

  compare_images ();
  compare_tensors ();
  compare_frames ();
  compare_settings ();
  compare_odd_widths ();
  return 0;
}
