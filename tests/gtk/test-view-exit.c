/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* How a view's thread ends, as when the process exits. The trace holds it in a driver call. */

#include <cugraphics/gtk/cug-gtk-view.h>
#include <pthread.h>
#include <stdlib.h>
#include <tests/support/cug-test.h>
#include <unistd.h>

typedef enum
{
  SLOW_CALL,
  SLOW_CALL_WHILE_CLOSING,
  SLOW_CALL_WHILE_COPYING,
  ENDLESS_CALL,
} Scene;

static Scene scene;
static GThread *main_thread;
static CugGtkView *view;

/* All atomic. */
static int has_call_begun;
static int has_call_ended;
static int may_call_end;

/* Besides the main thread, only the view's threads wait for a stream. */
static void
hold_call (const char *trace)
{
  if (g_thread_self () == main_thread || strstr (trace, "cuStreamSynchronize") == NULL ||
      !g_atomic_int_compare_and_exchange (&has_call_begun, FALSE, TRUE))
    return;

  cug_test_wait_for_count (scene == ENDLESS_CALL ? &has_call_ended : &may_call_end, TRUE);
  g_usleep (200 * G_TIME_SPAN_MILLISECOND);
  g_atomic_int_set (&has_call_ended, TRUE);
}

/* Registered before the view's handler, so it runs after it, as the driver's does. */
static void
check_call (void)
{
  g_assert_cmpint (g_atomic_int_get (&has_call_ended), ==, scene != ENDLESS_CALL);
}

static gpointer
close_view (gpointer unused)
{
  cug_gtk_view_close (view);
  return NULL;
}

static void
present_blank (CugContext *context, int height)
{
  g_autoptr (CugTensor) picture =
      CUG_OK (cug_tensor_new (context, CUG_DTYPE_UINT8, CUG_DIMS (height, 40, 3), &error));

  CUG_OK (cug_gtk_view_present (view, picture, NULL, NULL, &error));
}

/* The call to hold is the copy's, so the view's own thread must have done its painting. */
static void
start_copying (void)
{
  while (cug_gtk_view_get_picture_width (view) == 0)
    g_main_context_iteration (NULL, TRUE);
  g_atomic_int_set (&has_call_begun, FALSE);
  g_assert_true (gtk_widget_activate_action (GTK_WIDGET (view), "view.copy", NULL));
}

static void
test_exit (gconstpointer data)
{
  if (!cug_test_in_subprocess_with ("CUG_DEBUG", "trace", "*"))
    return;

  g_unsetenv ("FAKE_CUDA_LEAKS");
  scene = GPOINTER_TO_INT (data);
  main_thread = g_thread_self ();
  has_call_begun = scene == SLOW_CALL_WHILE_COPYING;
  g_set_printerr_handler (hold_call);
  gtk_init ();

  g_autoptr (CugContext) context = cug_test_get_default_context ();
  g_assert_cmpint (atexit (check_call), ==, 0);
  view = g_object_ref_sink (CUG_GTK_VIEW (cug_gtk_view_new ()));
  present_blank (context, 30);
  if (scene == SLOW_CALL_WHILE_COPYING)
    start_copying ();
  cug_test_wait_for_count (&has_call_begun, TRUE);

  if (scene == SLOW_CALL_WHILE_CLOSING)
    {
      g_thread_unref (g_thread_new ("closer", close_view, NULL));
      while (!cug_gtk_view_is_closed (view))
        g_usleep (G_TIME_SPAN_MILLISECOND);
    }
  g_atomic_int_set (&may_call_end, TRUE);
}

/* As a finalizing Python does to a thread whose unref of a context calls it. */
static void
end_calling_thread (gpointer has_ended, GObject *context)
{
  g_assert_true (g_thread_self () != main_thread);
  g_atomic_int_set ((int *) has_ended, TRUE);
  pthread_exit (NULL);
}

static void
test_thread_ended_by_binding (void)
{
  if (!cug_test_in_subprocess_with ("FAKE_CUDA_LEAKS", "0", "*"))
    return;

  CugContext *first = cug_test_new_context ();
  g_autoptr (CugContext) second = cug_test_get_default_context ();
  int has_ended = FALSE;

  main_thread = g_thread_self ();
  gtk_init ();
  view = g_object_ref_sink (CUG_GTK_VIEW (cug_gtk_view_new ()));
  present_blank (first, 30);
  g_object_weak_ref (G_OBJECT (first), end_calling_thread, &has_ended);
  g_object_unref (first);
  present_blank (second, 31);
  cug_test_wait_for_count (&has_ended, TRUE);

  cug_gtk_view_close (view);
  g_assert_true (cug_gtk_view_is_closed (view));
  /* What the thread held is lost, which a leak checker would report. */
  _exit (g_test_failed ());
}

/* Takes a weak pointer. */
static void
wait_for_finalization (gpointer *object)
{
  for (int i = 0; i < 10000 && *object != NULL; i++)
    if (!g_main_context_iteration (NULL, FALSE))
      g_usleep (G_TIME_SPAN_MILLISECOND);
  g_assert_null (*object);
}

static void
close_and_unref (gpointer object)
{
  cug_gtk_view_close (object);
  g_object_unref (object);
}

static void
test_dropped_by_thread (gconstpointer closes_first)
{
  if (!cug_test_in_subprocess ())
    return;

  CugContext *first = cug_test_new_context ();
  g_autoptr (CugContext) second = cug_test_get_default_context ();

  gtk_init ();
  view = g_object_ref_sink (CUG_GTK_VIEW (cug_gtk_view_new ()));
  g_object_add_weak_pointer (G_OBJECT (view), (gpointer *) &view);
  g_object_set_data_full (G_OBJECT (first), "view", view,
                          GPOINTER_TO_INT (closes_first) ? close_and_unref : g_object_unref);
  present_blank (first, 30);
  g_object_unref (first);

  /* The thread drops the first picture for this one, and with it the context and the view. */
  present_blank (second, 31);
  wait_for_finalization ((gpointer *) &view);
}

static gpointer
unref_view (gpointer unused)
{
  g_object_unref (view);
  return NULL;
}

/* The view's thread may be waiting for the one that drops the view: for the release thread, or for
 * the lock of a Python that is finalizing. */
static void
test_dropped_during_a_call (gconstpointer is_on_gtks_thread)
{
  if (!cug_test_in_subprocess_with ("CUG_DEBUG", "trace", "*"))
    return;

  main_thread = g_thread_self ();
  g_set_printerr_handler (hold_call);
  gtk_init ();

  gpointer context = cug_test_new_context ();
  view = g_object_ref_sink (CUG_GTK_VIEW (cug_gtk_view_new ()));
  g_object_add_weak_pointer (G_OBJECT (view), (gpointer *) &view);
  g_object_add_weak_pointer (context, &context);
  present_blank (context, 30);
  g_object_unref (context);
  cug_test_wait_for_count (&has_call_begun, TRUE);

  if (GPOINTER_TO_INT (is_on_gtks_thread))
    g_object_unref (view);
  else
    g_thread_join (g_thread_new ("dropper", unref_view, NULL));
  g_assert_false (g_atomic_int_get (&has_call_ended));
  g_atomic_int_set (&may_call_end, TRUE);
  wait_for_finalization ((gpointer *) &view);
  wait_for_finalization (&context);
}

int
main (int argc, char **argv)
{
  cug_test_init (&argc, &argv);
  g_test_add_data_func ("/view-exit/waits", GINT_TO_POINTER (SLOW_CALL), test_exit);
  g_test_add_data_func ("/view-exit/waits-while-closing", GINT_TO_POINTER (SLOW_CALL_WHILE_CLOSING),
                        test_exit);
  g_test_add_data_func ("/view-exit/waits-while-copying", GINT_TO_POINTER (SLOW_CALL_WHILE_COPYING),
                        test_exit);
  g_test_add_data_func ("/view-exit/gives-up", GINT_TO_POINTER (ENDLESS_CALL), test_exit);
  g_test_add_func ("/view-exit/thread-ended-by-binding", test_thread_ended_by_binding);
  g_test_add_data_func ("/view-exit/dropped-by-thread", GINT_TO_POINTER (FALSE),
                        test_dropped_by_thread);
  g_test_add_data_func ("/view-exit/closed-by-thread", GINT_TO_POINTER (TRUE),
                        test_dropped_by_thread);
  g_test_add_data_func ("/view-exit/dropped-during-a-call", GINT_TO_POINTER (FALSE),
                        test_dropped_during_a_call);
  g_test_add_data_func ("/view-exit/closing-gives-up", GINT_TO_POINTER (TRUE),
                        test_dropped_during_a_call);
  return g_test_run ();
}
