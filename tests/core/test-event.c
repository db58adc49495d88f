/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include <tests/support/cug-test.h>

static gboolean
is_reached (CugEvent *event)
{
  gboolean done;

  CUG_OK (cug_event_query (event, &done, &error));
  return done;
}

static void
test_record (void)
{
  g_autoptr (CugContext) context = cug_test_get_default_context ();
  g_autoptr (CugStream) stream = cug_test_new_stream (context);
  g_autoptr (CugEvent) event = CUG_OK (cug_event_new (context, &error));

  g_assert_false (cug_event_is_timed (event));
  g_assert_true (is_reached (event));
  CUG_OK (cug_event_synchronize (event, &error));

  g_autoptr (CugTestGate) gate = cug_test_gate_new (stream);
  CUG_OK (cug_event_record (event, stream, &error));
  g_assert_false (is_reached (event));
  cug_test_gate_open_soon (gate);
  CUG_OK (cug_event_synchronize (event, &error));
  g_assert_true (cug_test_gate_is_open (gate));
  g_assert_true (is_reached (event));
}

static void
test_time (void)
{
  g_autoptr (CugContext) context = cug_test_get_default_context ();
  g_autoptr (CugStream) stream = cug_test_new_stream (context);
  g_autoptr (CugEvent) start = CUG_OK (cug_event_new_timed (context, &error));
  g_autoptr (CugEvent) end = CUG_OK (cug_event_new_timed (context, &error));
  g_autoptr (GTimer) outside = g_timer_new ();

  g_assert_true (cug_event_is_timed (start));
  CUG_OK (cug_event_record (start, stream, &error));
  CUG_OK (cug_event_synchronize (start, &error));
  g_autoptr (CugTestGate) gate = cug_test_gate_new (stream);
  CUG_OK (cug_event_record (end, stream, &error));
  g_usleep (20 * G_TIME_SPAN_MILLISECOND);
  cug_test_gate_open_soon (gate);

  double milliseconds = CUG_OK (cug_event_get_milliseconds_since (end, start, &error));
  g_assert_cmpfloat (milliseconds, >=, 19);
  g_assert_cmpfloat (milliseconds, <=, 1000 * g_timer_elapsed (outside, NULL) + 1);
}

static void
test_no_time (void)
{
  g_autoptr (CugContext) context = cug_test_get_default_context ();
  g_autoptr (CugContext) other = cug_test_get_spare_context (0);
  g_autoptr (CugEvent) timed = CUG_OK (cug_event_new_timed (context, &error));
  g_autoptr (CugEvent) unrecorded = CUG_OK (cug_event_new_timed (context, &error));
  g_autoptr (CugEvent) untimed = CUG_OK (cug_event_new (context, &error));
  g_autoptr (CugEvent) foreign = CUG_OK (cug_event_new_timed (other, &error));

  CUG_OK (cug_event_record (timed, NULL, &error));
  CUG_OK (cug_event_record (untimed, NULL, &error));
  CUG_OK (cug_event_record (foreign, NULL, &error));
  CUG_FAILS (cug_event_get_milliseconds_since (timed, unrecorded, &error), INVALID_ARGUMENT);
  CUG_FAILS_WITH (cug_event_get_milliseconds_since (untimed, timed, &error), INVALID_ARGUMENT,
                  "new_timed");
  CUG_FAILS (cug_event_get_milliseconds_since (timed, foreign, &error), WRONG_CONTEXT);
}

static void
test_closed (void)
{
  g_autoptr (CugContext) context = cug_test_get_default_context ();
  g_autoptr (CugStream) stream = cug_test_new_stream (context);
  g_autoptr (CugEvent) open = CUG_OK (cug_event_new_timed (context, &error));
  g_autoptr (CugEvent) event = CUG_OK (cug_event_new_timed (context, &error));
  gboolean done;

  cug_resource_close (CUG_RESOURCE (event));
  CUG_FAILS (cug_event_query (event, &done, &error), CLOSED);
  CUG_FAILS (cug_event_synchronize (event, &error), CLOSED);
  CUG_FAILS (cug_event_get_handle (event, &error), CLOSED);
  CUG_FAILS (cug_event_get_milliseconds_since (open, event, &error), CLOSED);
  CUG_FAILS (cug_event_get_milliseconds_since (event, open, &error), CLOSED);
  CUG_FAILS (cug_stream_wait_event (stream, event, &error), CLOSED);
}

int
main (int argc, char **argv)
{
  cug_test_init (&argc, &argv);

  g_test_add_func ("/event/record", test_record);
  g_test_add_func ("/event/time", test_time);
  g_test_add_func ("/event/no-time", test_no_time);
  g_test_add_func ("/event/closed", test_closed);

  return g_test_run ();
}
