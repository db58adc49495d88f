/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Windows, widgets, contexts and threads that come and go under a paintable. */

#include "stage.h"

static void
show_seed (Stage *stage, CugGtkPaintable *paintable, guint32 seed)
{
  g_autoptr (CugTensor) tensor =
      quarters_new_tensor (quarters_from_seed (seed), cug_gtk_paintable_get_context (paintable), 40,
                           30);

  CUG_OK (cug_gtk_paintable_present (paintable, tensor, NULL, NULL, &error));
  stage_expect (stage, quarters_from_seed (seed));
}

static CugGtkPaintable *
new_paintable (void)
{
  g_autoptr (CugContext) context = cug_test_get_default_context ();

  return CUG_OK (cug_gtk_paintable_new (context, &error));
}

static void
test_first_of_two_closes (void)
{
  g_autoptr (CugGtkPaintable) first = new_paintable ();
  g_autoptr (CugGtkPaintable) second = new_paintable ();
  Stage *first_stage = stage_new (first);

  show_seed (first_stage, first, 1);
  show_seed (first_stage, first, 2);
  g_autoptr (Stage) second_stage = stage_new (second);
  show_seed (second_stage, second, 3);

  /* Each is given its frame with the other's GL context current. */
  for (int i = 10; i < 14; i++)
    {
      gtk_window_present (first_stage->window);
      show_seed (first_stage, first, i);
      gtk_window_present (second_stage->window);
      show_seed (second_stage, second, i + 10);
    }

  stage_free (first_stage);
  g_clear_object (&first);
  for (int i = 4; i < 10; i++)
    show_seed (second_stage, second, i);
}

static void
test_realized_again (void)
{
  g_autoptr (CugGtkPaintable) paintable = new_paintable ();
  g_autoptr (Stage) stage = stage_new (paintable);

  for (int i = 0; i < 3; i++)
    {
      show_seed (stage, paintable, 2 * i);
      show_seed (stage, paintable, 2 * i + 1);
      gtk_widget_set_visible (GTK_WIDGET (stage->window), FALSE);
      gtk_widget_unrealize (GTK_WIDGET (stage->window));
      g_assert_false (gtk_widget_get_realized (stage->child));
      cug_test_iterate_for (20);
      gtk_window_present (stage->window);
      stage_expect (stage, quarters_from_seed (2 * i + 1));
    }
}

static void
test_closes_during_a_loan (void)
{
  g_autoptr (CugGtkPaintable) paintable = new_paintable ();
  Stage *stage = stage_new (paintable);

  show_seed (stage, paintable, 1);
  show_seed (stage, paintable, 2);
  g_object_unref (CUG_OK (cug_gtk_paintable_lend_surface (paintable, 7, 5, NULL, &error)));
  stage_free (stage);
  g_autoptr (Stage) second = stage_new (paintable);
  stage_expect (second, quarters_from_seed (2));

  CUG_OK (cug_gtk_paintable_present_surface (paintable, &error));
  g_assert_cmpint (gdk_paintable_get_intrinsic_width (GDK_PAINTABLE (paintable)), ==, 7);
  show_seed (second, paintable, 3);
}

static void
test_context_closes_first (void)
{
  g_autoptr (CugContext) context = cug_test_new_context ();
  g_autoptr (CugGtkPaintable) paintable = CUG_OK (cug_gtk_paintable_new (context, &error));
  g_autoptr (Stage) stage = stage_new (paintable);

  show_seed (stage, paintable, 1);
  show_seed (stage, paintable, 2);
  cug_context_close (context);
  CUG_FAILS (cug_gtk_paintable_lend_surface (paintable, 4, 4, NULL, &error), CLOSED);
  cug_test_iterate_for (50);

  g_autoptr (Stage) second = stage_new (paintable);
  stage_expect (second, quarters_from_seed (2));
}

typedef struct
{
  CugGtkPaintable *paintable; /* the worker's own reference */
  int n_presented;
  int pause_at_seed; /* 0 runs freely */
  int has_ended;
} Producer;

static gpointer
produce (gpointer data)
{
  Producer *self = data;
  g_autoptr (CugGtkPaintable) paintable = self->paintable;
  CugContext *context = cug_gtk_paintable_get_context (paintable);
  g_autoptr (CugStream) stream = cug_test_new_stream (context);
  g_autoptr (GError) error = NULL;

  for (int i = 0; error == NULL; i++)
    {
      int seed = g_atomic_int_get (&self->pause_at_seed);
      g_autoptr (CugTensor) tensor =
          quarters_new_tensor (quarters_from_seed (seed != 0 ? seed : 1000 + i), context,
                               20 + i / 5 % 7 * 9, 24);

      if (cug_gtk_paintable_present (paintable, tensor, NULL, stream, &error))
        g_atomic_int_inc (&self->n_presented);
      g_usleep (500);

      /* Under a sanitizer the fake driver is slower than this loop, and would fall ever further behind. */
      if (i % 8 == 7)
        cug_stream_synchronize (stream, NULL);
    }
  g_assert_error (error, CUG_ERROR, CUG_ERROR_CLOSED);
  g_atomic_int_set (&self->has_ended, TRUE);
  return NULL;
}

static void
assert_on_thread (GThread *thread)
{
  g_assert_true (g_thread_self () == thread);
}

static void
test_worker_through_resize_and_close (void)
{
  static const char *const signals[] = { "invalidate-contents", "invalidate-size", "notify" };
  CugGtkPaintable *paintable = new_paintable ();
  Stage *stage = stage_new (paintable);
  Producer producer = { g_object_ref (paintable) };

  for (gsize i = 0; i < G_N_ELEMENTS (signals); i++)
    g_signal_connect_swapped (paintable, signals[i], G_CALLBACK (assert_on_thread),
                              g_thread_self ());
  GThread *thread = g_thread_new ("producer", produce, &producer);

  for (int i = 1; i <= 5; i++)
    {
      guint64 n_shown = cug_gtk_paintable_get_n_shown (paintable);

      g_atomic_int_set (&producer.pause_at_seed, 0);
      gtk_window_set_default_size (stage->window, 100 + i * 11, 140 - i * 9);
      STAGE_WAIT_UNTIL (gtk_widget_get_width (stage->child) == 100 + i * 11 &&
                        cug_gtk_paintable_get_n_shown (paintable) > n_shown + 2);
      g_atomic_int_set (&producer.pause_at_seed, i);
      stage_expect (stage, quarters_from_seed (i));
    }

  stage_free (stage);
  int n_before = g_atomic_int_get (&producer.n_presented);
  STAGE_WAIT_UNTIL (g_atomic_int_get (&producer.n_presented) > n_before + 20);
  g_assert_cmpuint (cug_gtk_paintable_get_n_dropped (paintable), >=, 19);

  /* The last reference usually dies on the worker. */
  cug_gtk_paintable_close (paintable);
  g_object_unref (paintable);
  STAGE_WAIT_UNTIL (g_atomic_int_get (&producer.has_ended));
  g_thread_join (thread);
}

static gpointer
finalize (gpointer object)
{
  g_assert_finalize_object (object);
  return NULL;
}

static void
test_dropped_on_worker (void)
{
  CugGtkPaintable *paintable = new_paintable ();
  Stage *stage = stage_new (paintable);

  show_seed (stage, paintable, 1);
  show_seed (stage, paintable, 2);
  stage_free (stage);
  cug_test_iterate_for (20);
  g_thread_join (g_thread_new ("dropper", finalize, paintable));
  STAGE_WAIT_UNTIL (cug_test_count_live (FAKE_CUDA_REGISTRATION) == 0);
}

/* On a GPU this includes what GL holds, and other processes. */
static gint64
count_device_bytes (CugContext *context)
{
  guint64 free_bytes;
  guint64 total_bytes;

  cug_test_iterate_for (30);
  cug_drain_releases ();
  CUG_OK (cug_context_get_memory_info (context, &free_bytes, &total_bytes, &error));
  return (gint64) (total_bytes - free_bytes);
}

/* Not paced by the frame clock: most frames are taken as a redraw would, without one. */
static void
present_resized (Stage *stage, CugGtkPaintable *paintable, CugTensor **sizes, int n_frames)
{
  for (int i = 0; i < n_frames; i++)
    {
      CUG_OK (cug_gtk_paintable_present (paintable, sizes[i / 25 % 4], NULL, NULL, &error));
      g_object_unref (gdk_paintable_get_current_image (GDK_PAINTABLE (paintable)));
      if (i % 100 == 0)
        {
          gtk_window_set_default_size (stage->window, 96 + i / 100 % 2 * 40, 64);
          cug_test_iterate_for (20);
        }
    }
}

static gboolean
can_measure_memory (void)
{
  if (cug_test_is_fake () || g_getenv ("CUG_TEST_EXCLUSIVE") != NULL)
    return TRUE;
  g_test_skip ("It measures the whole GPU; set CUG_TEST_EXCLUSIVE=1 if nothing else uses that");
  return FALSE;
}

static gboolean
bears_large_frames (CugContext *context)
{
  return !cug_test_is_fake () && stage_find_route (context) == CUG_ROUTE_DIRECT;
}

static void
test_memory_is_flat (void)
{
  if (!can_measure_memory ())
    return;

  g_autoptr (CugGtkPaintable) paintable = new_paintable ();
  g_autoptr (Stage) stage = stage_new (paintable);
  g_autoptr (GPtrArray) sizes = g_ptr_array_new_with_free_func (g_object_unref);
  CugContext *context = cug_gtk_paintable_get_context (paintable);
  gboolean is_fast = bears_large_frames (context);
  int height = is_fast ? 720 : 16;

  for (int i = 0; i < 4; i++)
    g_ptr_array_add (sizes,
                     quarters_new_tensor (quarters_from_seed (i), context, height + i * 8, height));
  show_seed (stage, paintable, 0);
  present_resized (stage, paintable, (CugTensor **) sizes->pdata, 200);
  gint64 before = count_device_bytes (context);
  present_resized (stage, paintable, (CugTensor **) sizes->pdata, is_fast ? 2000 : 300);
  gint64 growth = count_device_bytes (context) - before;

  /* A texture lost at each resize would be several times this. */
  g_test_message ("Device memory grew by %" G_GINT64_FORMAT " bytes", growth);
  g_assert_cmpint (growth, <=, (gint64) height * height * 4 * 8);
  stage_expect (stage, quarters_from_seed (3));
}

static void
open_and_close_windows (CugTensor *tensor, int n_windows)
{
  for (int i = 0; i < n_windows; i++)
    {
      g_autoptr (CugGtkPaintable) paintable = new_paintable ();
      g_autoptr (Stage) stage = stage_new (paintable);

      for (guint64 frame = 0; frame < 4; frame++)
        {
          CUG_OK (cug_gtk_paintable_present (paintable, tensor, NULL, NULL, &error));
          STAGE_WAIT_UNTIL (cug_gtk_paintable_get_n_shown (paintable) > frame);
        }
    }
  stage_settle ();
}

/* The textures are released after their window has gone, in the GL context that drew it. */
static void
test_memory_returns_with_windows (void)
{
  if (!can_measure_memory ())
    return;

  g_autoptr (CugContext) context = cug_test_get_default_context ();
  int side = bears_large_frames (context) ? 2048 : 16;
  g_autoptr (CugTensor) tensor = quarters_new_tensor (quarters_from_seed (1), context, side, side);

  open_and_close_windows (tensor, 3);
  gint64 before = count_device_bytes (context);
  open_and_close_windows (tensor, 12);
  gint64 growth = count_device_bytes (context) - before;

  g_test_message ("Device memory grew by %" G_GINT64_FORMAT " bytes", growth);
  g_assert_cmpint (growth, <=, (gint64) side * side * 4 * 4);
}

int
main (int argc, char **argv)
{
  cug_test_init (&argc, &argv);
  g_test_add_func ("/windows/first-of-two-closes", test_first_of_two_closes);
  g_test_add_func ("/windows/realized-again", test_realized_again);
  g_test_add_func ("/windows/closes-during-a-loan", test_closes_during_a_loan);
  g_test_add_func ("/windows/context-closes-first", test_context_closes_first);
  g_test_add_func ("/windows/worker-through-resize-and-close",
                   test_worker_through_resize_and_close);
  g_test_add_func ("/windows/dropped-on-worker", test_dropped_on_worker);
  g_test_add_func ("/windows/memory-is-flat", test_memory_is_flat);
  g_test_add_func ("/windows/memory-returns-with-windows", test_memory_returns_with_windows);
  return stage_run_tests ();
}
