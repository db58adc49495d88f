/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* What a view puts on the screen, and how it gets along with its producers. */

#include "view-stage.h"

#include <math.h>

#define N_STEPS_AHEAD 12

static CugTensor *
new_plain (CugContext *context, guint32 color)
{
  return quarters_new_tensor ((Quarters){ { color, color, color, color } }, context, 8, 4);
}

static void
expect_centre (ViewStage *self, guint32 color)
{
  view_stage_expect_pixel (self, ROOM_WIDTH / 2, ROOM_HEIGHT / 2, color);
}

static void
test_sharp (void)
{
  g_autoptr (ViewStage) self = view_stage_new ();
  g_autoptr (CugTensor) picture = view_new_pattern (self->context, 12, 12);

  view_stage_show (self, picture, NULL);
  g_assert_cmpfloat (cug_gtk_view_get_zoom (self->view), ==, 20);
  view_stage_expect_pixel (self, 359, 239, view_pattern_color (11, 11));

  g_autoptr (Screenshot) shot = screenshot_take (self->stage->title);
  for (int y = 0; y < ROOM_HEIGHT; y++)
    for (int x = 0; x < ROOM_WIDTH; x++)
      g_assert_true (colors_match (shot->pixels[y * shot->width + x],
                                   x >= 120 && x < 360 ? view_pattern_color (x / 20 - 6, y / 20)
                                                       : VIEW_BACKGROUND));

  cug_gtk_view_set_zoom (self->view, 1);
  g_assert_false (cug_gtk_view_get_fit (self->view));
  view_stage_expect_pixel (self, 233, 114, VIEW_BACKGROUND);
  view_stage_expect_pixel (self, 234 + 5, 114 + 7, view_pattern_color (5, 7));

  g_autoptr (CugTensor) wide = view_new_pattern (self->context, 16, 4);
  view_stage_show (self, wide, NULL);
  g_assert_true (cug_gtk_view_get_fit (self->view));
  g_assert_cmpint (cug_gtk_view_get_picture_width (self->view), ==, 16);
  view_stage_expect_pixel (self, ROOM_WIDTH - 1, 179, view_pattern_color (15, 3));
}

/* One column in four is lit, which only a filter that takes every pixel shows as a quarter. */
static void
test_scaled_down (void)
{
  g_autoptr (ViewStage) self = view_stage_new ();
  const int width = 4 * ROOM_WIDTH, height = 64;
  g_autofree float *values = g_new (float, (gsize) width *height);

  for (int i = 0; i < width * height; i++)
    values[i] = i % 4 == 0 ? 1 : 0;
  values[33 * width + 401] = NAN;

  g_autoptr (CugTensor) picture = NEW_TENSOR (self->context, FLOAT32, values, height, width);
  view_stage_show (self, picture, NULL);
  expect_centre (self, 0x404040);
  view_stage_expect_pixel (self, 100, 120, NAN_COLOR);
}

static gboolean
row_has_color (const Screenshot *shot, int y, guint32 color)
{
  for (int x = 0; x < shot->width; x++)
    if (colors_match (shot->pixels[y * shot->width + x], color))
      return TRUE;
  return FALSE;
}

static gboolean
controls_have_color (ViewStage *self, guint32 color)
{
  g_autoptr (Screenshot) shot = screenshot_take (self->stage->title);

  for (int y = ROOM_HEIGHT; shot != NULL && y < shot->height; y++)
    if (row_has_color (shot, y, color))
      return TRUE;
  return FALSE;
}

static void
test_color_bar (void)
{
  g_autoptr (ViewStage) self = view_stage_new ();
  g_autoptr (CugTensor) field =
      NEW_TENSOR (self->context, FLOAT32, ((float[]){ 3, 4.5F, NAN, 6 }), 1, 4);
  g_autoptr (CugTensor) finite =
      NEW_TENSOR (self->context, FLOAT32, ((float[]){ -7, 1, 2, 3 }), 1, 4);
  g_autoptr (CugConversion) conversion = cug_conversion_new ();

  cug_conversion_set_color_map (conversion, CUG_COLOR_MAP_VIRIDIS);
  cug_conversion_set_range_mode (conversion, CUG_RANGE_MODE_MINMAX);
  view_stage_show (self, field, conversion);
  g_assert_cmpfloat (cug_gtk_view_get_range_low (self->view), ==, 3);
  g_assert_cmpfloat (cug_gtk_view_get_range_high (self->view), ==, 6);
  view_stage_expect_pixel (self, 60, 120, 0x440154);
  view_stage_expect_pixel (self, 180, 120, 0x21918c);
  view_stage_expect_pixel (self, 300, 120, NAN_COLOR);
  view_stage_expect_pixel (self, 420, 120, 0xfde725);
  STAGE_WAIT_UNTIL (controls_have_color (self, 0x21918c) && controls_have_color (self, NAN_COLOR));

  /* The range is that of the whole picture, whatever part is seen. */
  cug_gtk_view_set_zoom (self->view, 256);
  view_stage_expect_pixel (self, 10, 10, 0x21918c);

  view_stage_show (self, finite, conversion);
  g_assert_cmpfloat (cug_gtk_view_get_range_low (self->view), ==, -7);
  STAGE_WAIT_UNTIL (!controls_have_color (self, NAN_COLOR));
}

static void
test_alpha (void)
{
  g_autoptr (ViewStage) self = view_stage_new ();
  g_autoptr (CugTensor) picture =
      NEW_TENSOR (self->context, UINT8, ((guint8[]){ 255, 0, 0, 0, 255, 0, 0, 255 }), 1, 2, 4);

  view_stage_show (self, picture, NULL);
  view_stage_expect_pixel (self, 4, 4, 0x999999);
  view_stage_expect_pixel (self, 12, 4, 0x666666);
  view_stage_expect_pixel (self, 300, 4, 0xff0000);
}

static void
test_pause (void)
{
  g_autoptr (ViewStage) self = view_stage_new ();
  g_autoptr (CugTensor) red = new_plain (self->context, 0xff0000);
  g_autoptr (CugTensor) blue = new_plain (self->context, 0x0000ff);
  int n_notifications = 0;

  view_stage_show (self, red, NULL);
  g_signal_connect_swapped (self->view, "notify::paused", G_CALLBACK (cug_test_count),
                            &n_notifications);
  cug_gtk_view_set_paused (self->view, TRUE);
  cug_gtk_view_set_paused (self->view, TRUE);
  g_assert_cmpint (n_notifications, ==, 1);

  for (int i = 0; i < 3; i++)
    CUG_OK (cug_gtk_view_present (self->view, blue, NULL, NULL, &error));
  CUG_OK (cug_context_synchronize (self->context, &error));
  cug_gtk_view_set_zoom (self->view, 2);
  view_stage_expect_pixel (self, 10, 10, VIEW_BACKGROUND);
  expect_centre (self, 0xff0000);

  g_autoptr (GdkTexture) texture = CUG_OK (cug_gtk_view_to_texture (self->view, &error));
  g_assert_cmphex (view_texture_get_pixel (texture, 0, 0), ==, 0xff0000ff);

  cug_gtk_view_set_paused (self->view, FALSE);
  expect_centre (self, 0x0000ff);
  STAGE_WAIT_UNTIL (
      cug_gtk_view_get_n_shown (self->view) + cug_gtk_view_get_n_dropped (self->view) == 4);
}

/* A training loop queues its steps long before they run. Each is shown when it has run, and the view
 * answers meanwhile. More steps are queued than a stream has markers. */
static void
test_steps_ahead (gconstpointer is_own_stream)
{
  g_autoptr (ViewStage) self = view_stage_new ();
  g_autoptr (CugStream) stream = is_own_stream
                                     ? CUG_OK (cug_stream_get_default (self->context, &error))
                                     : cug_test_new_stream (self->context);
  g_autoptr (CugTensor) output = new_plain (self->context, 0xffffff);
  g_autoptr (CugBuffer) bytes = CUG_OK (cug_tensor_to_buffer (output, &error));
  CugTestGate *gates[N_STEPS_AHEAD];

  /* Loading kernels would wait for the gates. */
  view_stage_show (self, output, NULL);

  for (int step = 0; step < N_STEPS_AHEAD; step++)
    {
      gates[step] = cug_test_gate_new (stream);
      CUG_OK (cug_buffer_fill (bytes, 20 * step, stream, &error));
      CUG_OK (cug_gtk_view_present (self->view, output, NULL, stream, &error));
    }
  cug_gtk_view_set_zoom (self->view, 3);
  view_stage_expect_pixel (self, ROOM_WIDTH / 2 - 13, ROOM_HEIGHT / 2, VIEW_BACKGROUND);

  for (int step = 0; step < N_STEPS_AHEAD; step++)
    {
      cug_test_gate_open (gates[step]);
      STAGE_WAIT_UNTIL (cug_gtk_view_get_n_shown (self->view) == 2U + step);
      /* Weston's screenshots are slow, and the later gates must not stay shut for long. */
      if (screen_is_x11 () || step == N_STEPS_AHEAD - 1)
        expect_centre (self, 20 * step * 0x010101);
    }
  g_assert_cmpuint (cug_gtk_view_get_n_shown (self->view), ==, 1 + N_STEPS_AHEAD);
  g_assert_cmpuint (cug_gtk_view_get_n_dropped (self->view), ==, 0);
  for (int step = 0; step < N_STEPS_AHEAD; step++)
    cug_test_gate_free (gates[step]);
}

static gpointer
present_many (gpointer data)
{
  ViewStage *self = data;
  g_autoptr (CugStream) stream = cug_test_new_stream (self->context);

  for (int i = 0; i <= 200; i++)
    {
      g_autoptr (CugTensor) picture = new_plain (self->context, i);

      CUG_OK (cug_presenter_present (CUG_PRESENTER (self->view), picture, NULL, stream, &error));
    }
  return NULL;
}

static void
test_worker (void)
{
  g_autoptr (ViewStage) self = view_stage_new ();

  stage_run_on_worker (present_many, self);
  STAGE_WAIT_UNTIL (
      cug_gtk_view_get_n_shown (self->view) + cug_gtk_view_get_n_dropped (self->view) == 201);
  expect_centre (self, 200);
}

static void
test_contexts (void)
{
  g_autoptr (ViewStage) self = view_stage_new ();
  g_autoptr (CugContext) other = cug_test_get_spare_context (0);
  g_autoptr (CugTensor) red = new_plain (self->context, 0xff0000);
  g_autoptr (CugTensor) green = new_plain (other, 0x00ff00);

  view_stage_show (self, green, NULL);
  expect_centre (self, 0x00ff00);

  /* The last frame stays, and the readout says why it cannot be painted again. */
  cug_context_close (other);
  cug_gtk_view_set_zoom (self->view, 8);
  STAGE_WAIT_UNTIL (strstr (cug_gtk_view_get_readout (self->view), "closed") != NULL);
  expect_centre (self, 0x00ff00);

  view_stage_show (self, red, NULL);
  expect_centre (self, 0xff0000);
}

static void
test_close (void)
{
  g_autoptr (ViewStage) self = view_stage_new ();
  g_autoptr (CugTensor) red = new_plain (self->context, 0xff0000);
  const int n_buffers = cug_test_count_natives (FAKE_CUDA_ANY);

  view_stage_show (self, red, NULL);
  cug_gtk_view_close (self->view);
  g_assert_cmpint (cug_test_count_natives (FAKE_CUDA_ANY), ==, n_buffers);
  CUG_FAILS (cug_gtk_view_present (self->view, red, NULL, NULL, &error), CLOSED);
  CUG_FAILS (cug_gtk_view_to_texture (self->view, &error), CLOSED);
  gtk_widget_queue_draw (GTK_WIDGET (self->view));
  expect_centre (self, 0xff0000);
}

static gpointer
drop (gpointer view)
{
  g_object_unref (view);
  return NULL;
}

static void
note_thread (GtkWidget *view, GThread **thread)
{
  *thread = g_thread_self ();
}

static void
test_dropped_by_worker (void)
{
  g_autoptr (CugContext) context = cug_test_get_default_context ();
  g_autoptr (CugTensor) red = new_plain (context, 0xff0000);
  CugGtkView *view = g_object_ref_sink (CUG_GTK_VIEW (cug_gtk_view_new ()));
  GThread *destroyer = NULL;

  g_signal_connect (view, "destroy", G_CALLBACK (note_thread), &destroyer);
  CUG_OK (cug_gtk_view_present (view, red, NULL, NULL, &error));
  g_thread_join (g_thread_new ("worker", drop, view));
  STAGE_WAIT_UNTIL (g_atomic_pointer_get (&destroyer) != NULL);
  g_assert_true (destroyer == g_thread_self ());
}

static guint
check_buttons (GtkWidget *widget)
{
  g_autoptr (GPtrArray) widgets = g_ptr_array_new ();
  guint n_buttons = 0;

  g_ptr_array_add (widgets, widget);
  for (guint i = 0; i < widgets->len; i++)
    {
      GtkWidget *each = widgets->pdata[i];

      for (GtkWidget *child = gtk_widget_get_first_child (each); child != NULL;
           child = gtk_widget_get_next_sibling (child))
        g_ptr_array_add (widgets, child);
      if (!GTK_IS_BUTTON (each))
        continue;
      g_assert_true (gtk_widget_is_sensitive (each));
      g_assert_true (
          gtk_test_accessible_has_property (GTK_ACCESSIBLE (each), GTK_ACCESSIBLE_PROPERTY_LABEL));
      n_buttons++;
    }
  return n_buttons;
}

static void
test_accessible (void)
{
  g_autoptr (ViewStage) self = view_stage_new ();
  GtkWidget *canvas = gtk_widget_get_first_child (GTK_WIDGET (self->view));

  g_assert_cmpuint (check_buttons (GTK_WIDGET (self->view)), ==, 5);
  g_assert_true (
      gtk_test_accessible_has_property (GTK_ACCESSIBLE (canvas), GTK_ACCESSIBLE_PROPERTY_LABEL));
  g_assert_true (gtk_window_get_focus (self->stage->window) == canvas);
}

int
main (int argc, char **argv)
{
  g_setenv ("GTK_A11Y", "test", TRUE);
  cug_test_init (&argc, &argv);
  g_test_add_func ("/view/sharp", test_sharp);
  g_test_add_func ("/view/scaled-down", test_scaled_down);
  g_test_add_func ("/view/color-bar", test_color_bar);
  g_test_add_func ("/view/alpha", test_alpha);
  g_test_add_func ("/view/pause", test_pause);
  g_test_add_data_func ("/view/steps-ahead/own-stream", GINT_TO_POINTER (TRUE), test_steps_ahead);
  g_test_add_data_func ("/view/steps-ahead/side-stream", NULL, test_steps_ahead);
  g_test_add_func ("/view/worker", test_worker);
  g_test_add_func ("/view/contexts", test_contexts);
  g_test_add_func ("/view/close", test_close);
  g_test_add_func ("/view/dropped-by-worker", test_dropped_by_worker);
  g_test_add_func ("/view/accessible", test_accessible);
  return stage_run_tests ();
}
