/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* A paintable in a real window, beside a download into a GdkMemoryTexture. */

#include <malloc.h>
#include <tests/bench/cug-bench.h>
#include <tests/gtk/stage.h>

#define FRAME_MICROSECONDS (1e6 / 60)

static const char fill_source[] = "__global__ void fill (int *words, int value, int n) {\n"
                                  "  int i = blockIdx.x * blockDim.x + threadIdx.x;\n"
                                  "  if (i < n) words[i] = value;\n"
                                  "}";

typedef struct
{
  CugContext *context;
  CugGtkPaintable *paintable;
  Stage *stage;
  CugConversion *as_is; /* the download does not premultiply either */
  CugKernel *fill;
  CugTensor *pixels;
  GdkTexture *downloaded;
} Bench;

static CugTensor *
new_noise (CugContext *context, int width, int height)
{
  g_autoptr (CugBuffer) buffer = cug_test_new_buffer (context, (gsize) width * height * 4, width);

  return CUG_OK (cug_tensor_new_for_buffer (buffer, 0, CUG_DTYPE_UINT8, CUG_DIMS (height, width, 4),
                                            NULL, 0, &error));
}

static void
present (gpointer data)
{
  Bench *self = data;

  CUG_OK (cug_gtk_paintable_present (self->paintable, self->pixels, self->as_is, NULL, &error));
}

static void
download (gpointer data)
{
  Bench *self = data;
  const gint64 *shape = cug_tensor_get_shape (self->pixels, NULL);
  g_autoptr (GBytes) bytes = CUG_OK (cug_tensor_read (self->pixels, NULL, &error));

  g_clear_object (&self->downloaded);
  self->downloaded =
      gdk_memory_texture_new ((int) shape[1], (int) shape[0], GDK_MEMORY_R8G8B8A8_PREMULTIPLIED,
                              bytes, shape[1] * 4);
}

static void
wait_until_drawn (Bench *self)
{
  guint64 n_shown = cug_gtk_paintable_get_n_shown (self->paintable);

  while (cug_gtk_paintable_get_n_shown (self->paintable) == n_shown)
    g_main_context_iteration (NULL, TRUE);
}

/* A call after this is the first to use CUDA for a sixtieth of a second, and meets cold caches. */
static void
draw_a_frame (gpointer data)
{
  present (data);
  wait_until_drawn (data);
}

/* As in an application. The download waits for the kernel, so that writes one row only. */
static void
draw_and_produce (gpointer data)
{
  Bench *self = data;
  g_autoptr (CugBuffer) words = CUG_OK (cug_tensor_to_buffer (self->pixels, &error));
  int width = (int) cug_tensor_get_shape (self->pixels, NULL)[1];

  draw_a_frame (self);
  CUG_OK (cug_kernel_launch_over_with (self->fill, CUG_DIMS (width), 0, NULL, &error,
                                       CUG_TYPE_BUFFER, words, G_TYPE_INT, -1, G_TYPE_INT, width,
                                       G_TYPE_INVALID));
}

static void
assert_same_pixels (Bench *self)
{
  g_autoptr (GdkPaintable) shown =
      gdk_paintable_get_current_image (GDK_PAINTABLE (self->paintable));
  gsize size = cug_tensor_get_n_bytes (self->pixels);
  gsize stride = (gsize) gdk_texture_get_width (self->downloaded) * 4;
  g_autofree guchar *ours = g_malloc (size);
  g_autofree guchar *theirs = g_malloc (size);

  gdk_texture_download (GDK_TEXTURE (shown), ours, stride);
  gdk_texture_download (self->downloaded, theirs, stride);
  g_assert_cmpmem (ours, size, theirs, size);
}

static void
compare_cost (Bench *self, const char *name, void (*prepare) (gpointer), int width, int height)
{
  CugBenchSide sides[] = { { "present", present, self, prepare },
                           { "a download into a GdkMemoryTexture", download, self, prepare } };
  if (!cug_bench_wants (name))
    return;

  g_autoptr (CugTensor) pixels = self->pixels = new_noise (self->context, width, height);
  cug_bench_time_host (sides, G_N_ELEMENTS (sides), 1);
  assert_same_pixels (self);
  cug_bench_report (name, &sides[0], &sides[1], CUG_BENCH_FASTER (5));
}

static gint64 slept;

static int
poll_and_count (GPollFD *descriptors, guint n_descriptors, int timeout)
{
  gint64 start = g_get_monotonic_time ();
  int result = g_poll (descriptors, n_descriptors, timeout);

  slept += g_get_monotonic_time () - start;
  return result;
}

static void
wait_for_redraw (Bench *self)
{
  GdkFrameClock *clock = gtk_widget_get_frame_clock (self->stage->child);
  gint64 frame = gdk_frame_clock_get_frame_counter (clock);

  while (gdk_frame_clock_get_frame_counter (clock) == frame)
    g_main_context_iteration (NULL, TRUE);
}

static void
show_presented (gpointer data)
{
  Bench *self = data;

  gtk_picture_set_paintable (GTK_PICTURE (self->stage->child), GDK_PAINTABLE (self->paintable));
  draw_a_frame (self);
}

static void
show_downloaded (gpointer data)
{
  Bench *self = data;

  download (self);
  gtk_picture_set_paintable (GTK_PICTURE (self->stage->child), GDK_PAINTABLE (self->downloaded));
  wait_for_redraw (self);
}

/* Work that a side leaves for the redraw counts here. Only the main loop's sleep does not. */
static void
compare_whole_cost (Bench *self, const char *name, int width, int height)
{
  CugBenchSide sides[] = { { "present", show_presented },
                           { "a download and GTK's upload", show_downloaded } };
  if (!cug_bench_wants (name))
    return;

  g_autoptr (CugTensor) pixels = self->pixels = new_noise (self->context, width, height);
  /* Newer GTK makes mipmaps of a picture that it draws at less than half its size. */
  gtk_picture_set_can_shrink (GTK_PICTURE (self->stage->child), FALSE);
  g_main_context_set_poll_func (NULL, poll_and_count);
  for (int round = 0; round < (cug_bench_is_measuring () ? CUG_BENCH_ROUNDS : 1); round++)
    for (gsize i = 0; i < G_N_ELEMENTS (sides); i++)
      {
        sides[i].run (self);

        gint64 start = g_get_monotonic_time () - slept;
        sides[i].run (self);
        sides[i].samples[round] = (double) (g_get_monotonic_time () - slept - start);
      }
  g_main_context_set_poll_func (NULL, NULL);
  gtk_picture_set_can_shrink (GTK_PICTURE (self->stage->child), TRUE);
  show_presented (self);
  assert_same_pixels (self);
  cug_bench_report (name, &sides[0], &sides[1], CUG_BENCH_FASTER (5));
}

static gboolean
present_each_tick (GtkWidget *widget, GdkFrameClock *clock, gpointer data)
{
  present (data);
  return G_SOURCE_CONTINUE;
}

static void
run_until_drawn (gpointer data)
{
  wait_until_drawn (data);
}

/* GTK's clock ticks at 60 Hz, so the allowance is for its jitter: one frame lost in 50 misses it. */
static void
compare_rate (Bench *self, const char *name, int width, int height)
{
  CugBenchSide ours = { "a drawn frame", run_until_drawn, self };
  CugBenchSide clock = { "a sixtieth of a second" };
  if (!cug_bench_wants (name))
    return;

  g_autoptr (CugTensor) pixels = self->pixels = new_noise (self->context, width, height);
  gtk_window_set_default_size (self->stage->window, width, height);
  guint tick = gtk_widget_add_tick_callback (self->stage->child, present_each_tick, self, NULL);
  STAGE_WAIT_UNTIL (gtk_widget_get_width (self->stage->child) == width);
  cug_bench_time_host (&ours, 1, 10);
  gtk_widget_remove_tick_callback (self->stage->child, tick);

  for (int i = 0; i < CUG_BENCH_ROUNDS; i++)
    clock.samples[i] = FRAME_MICROSECONDS;
  cug_bench_report (name, &ours, &clock, CUG_BENCH_WITHIN (1.02));
}

/* The download at its best: where the heap gives each frame back, page faults take most of its time. */
static void
keep_freed_frames (void)
{
  mallopt (M_MMAP_THRESHOLD, 32 << 20);
  mallopt (M_TRIM_THRESHOLD, 1 << 30);
}

int
main (int argc, char **argv)
{
  int divisor = cug_bench_is_measuring () ? 1 : 40;

  keep_freed_frames ();
  gtk_init ();
  g_autoptr (CugContext) context = cug_test_get_default_context ();
  g_autoptr (CugGtkPaintable) paintable = CUG_OK (cug_gtk_paintable_new (context, &error));
  g_autoptr (CugConversion) as_is = cug_conversion_new ();
  g_autoptr (CugModule) module = CUG_OK (cug_module_compile (context, fill_source, &error));
  g_autoptr (CugKernel) fill = CUG_OK (cug_module_get_kernel (module, "fill", &error));
  Bench bench = { context, paintable, stage_new (paintable), as_is, fill };

  cug_conversion_set_alpha (as_is, CUG_ALPHA_MODE_KEEP);
  compare_cost (&bench, "1080p present, main thread", draw_a_frame, 1920 / divisor, 1080 / divisor);
  compare_cost (&bench, "4K present, main thread", draw_a_frame, 3840 / divisor, 2160 / divisor);
  compare_cost (&bench, "1080p present, after a kernel", draw_and_produce, 1920 / divisor,
                1080 / divisor);
  compare_whole_cost (&bench, "1080p present and redraw", 1920 / divisor, 1080 / divisor);
  compare_whole_cost (&bench, "4K present and redraw", 3840 / divisor, 2160 / divisor);
  compare_rate (&bench, "1080p present in a 1080p window", 1920 / divisor, 1080 / divisor);

  stage_free (bench.stage);
  g_clear_object (&bench.downloaded);
  g_clear_object (&paintable);
  stage_settle ();
  return 0;
}
