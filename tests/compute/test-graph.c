/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "compute-test.h"

#define N 100
#define MOST_OVERTAKING_CALLS 100000

typedef struct
{
  CugKernel *scale;
  CugKernel *saxpy;
  CugTensor *x;
  CugStream *stream;
  CugGraph *graph; /* recording, with a launch that doubles x */
} Fixture;

static void
set_up (Fixture *self, gconstpointer unused)
{
  self->scale = get_test_kernel ("scale");
  self->saxpy = get_test_kernel ("saxpy");
  self->x = new_ramp (N, 0);
  self->stream = cug_test_new_stream (get_context ());
  self->graph = CUG_OK (cug_graph_begin (self->stream, &error));
  CUG_OK (LAUNCH (self->scale, N, self->stream, OBJECT (self->x), REAL (2), INT (N)));
}

static void
tear_down (Fixture *self, gconstpointer unused)
{
  g_assert_finalize_object (self->stream);
  g_assert_finalize_object (self->x);
  g_assert_finalize_object (self->scale);
  g_assert_finalize_object (self->saxpy);
  g_assert_finalize_object (self->graph);
}

static void
test_replay (Fixture *self, gconstpointer unused)
{
  g_assert_true (cug_graph_is_capturing (self->graph));
  CUG_FAILS_WITH (cug_graph_launch (self->graph, NULL, &error), INVALID_ARGUMENT, "end()");
  CUG_OK (cug_graph_end (self->graph, &error));
  g_assert_false (cug_graph_is_capturing (self->graph));
  CUG_FAILS (cug_graph_end (self->graph, &error), INVALID_ARGUMENT);
  assert_ramp (self->x, 0, 1);

  CUG_OK (cug_graph_launch (self->graph, self->stream, &error));
  CUG_OK (cug_graph_launch (self->graph, NULL, &error));
  CUG_OK (cug_graph_launch (self->graph, self->stream, &error));
  assert_ramp (self->x, 0, 8);
}

static void
test_copies (Fixture *self, gconstpointer unused)
{
  g_autoptr (CugTensor) y = new_ramp (N, 7);
  g_autoptr (CugBuffer) from = CUG_OK (cug_tensor_to_buffer (self->x, &error));
  g_autoptr (CugBuffer) to = CUG_OK (cug_tensor_to_buffer (y, &error));

  CUG_OK (cug_buffer_copy_from (to, from, self->stream, &error));
  CUG_OK (cug_buffer_fill (from, 0, self->stream, &error));
  CUG_OK (cug_graph_end (self->graph, &error));
  CUG_OK (cug_graph_launch (self->graph, self->stream, &error));
  assert_ramp (y, 0, 2);
  assert_ramp (self->x, 0, 0);
}

static void
test_holds_what_it_uses (Fixture *self, gconstpointer unused)
{
  CugModule *module = compile (get_test_source (), NULL);
  CugKernel *saxpy = CUG_OK (cug_module_get_kernel (module, "saxpy", &error));
  CugTensor *addend = new_ramp (N, 0);

  CUG_OK (LAUNCH (saxpy, N, self->stream, OBJECT (self->x), OBJECT (addend), REAL (3), INT (N)));
  g_assert_finalize_object (addend);
  g_assert_finalize_object (saxpy);
  g_assert_finalize_object (module);
  CUG_OK (cug_graph_end (self->graph, &error));
  cug_drain_releases ();

  /* This would get the same memory. */
  g_autoptr (CugTensor) usurper = new_ramp (N, 1000);
  g_autoptr (CugTestGate) gate = cug_test_gate_new (self->stream);
  CUG_OK (cug_graph_launch (self->graph, self->stream, &error));
  cug_resource_close (CUG_RESOURCE (self->graph));
  cug_test_gate_open_soon (gate);
  assert_ramp (self->x, 0, 5);
}

static void
test_ordering (Fixture *self, gconstpointer unused)
{
  g_autoptr (CugStream) other = cug_test_new_stream (get_context ());
  g_autoptr (CugTensor) addend = new_ramp (N, 0);
  float step = 1;

  CUG_OK (cug_graph_end (self->graph, &error));
  for (int i = 0; i < 3; i++)
    {
      g_autoptr (CugTestGate) gate = cug_test_gate_new (other);

      CUG_OK (LAUNCH (self->saxpy, N, other, OBJECT (self->x), OBJECT (addend), REAL (1), INT (N)));
      CUG_OK (cug_graph_launch (self->graph, self->stream, &error));
      cug_test_gate_open_soon (gate);
      step = (step + 1) * 2;
      assert_ramp (self->x, 0, step);
    }
}

static void
test_uncapturable (Fixture *self, gconstpointer unused)
{
  g_autoptr (CugBuffer) buffer = CUG_OK (cug_tensor_to_buffer (self->x, &error));
  g_autoptr (CugStream) other = cug_test_new_stream (get_context ());
  g_autoptr (CugGraph) inner = CUG_OK (cug_graph_begin (other, &error));

  CUG_OK (cug_graph_end (inner, &error));
  CUG_FAILS (cug_graph_launch (inner, self->stream, &error), NOT_SUPPORTED);
  CUG_FAILS (cug_stream_synchronize (self->stream, &error), NOT_SUPPORTED);
  CUG_FAILS (cug_buffer_read (buffer, 0, -1, self->stream, &error), NOT_SUPPORTED);
  CUG_FAILS (cug_buffer_write_data (buffer, "abcd", 4, 0, self->stream, &error), NOT_SUPPORTED);
  CUG_FAILS (cug_graph_begin (self->stream, &error), BUSY);
  CUG_FAILS (LAUNCH (self->scale, N, self->stream, OBJECT (self->x)), INVALID_ARGUMENT);

  /* Other streams go on meanwhile. */
  CUG_OK (LAUNCH (self->scale, N, other, OBJECT (self->x), REAL (5), INT (N)));
  assert_ramp (self->x, 0, 5);

  CUG_OK (LAUNCH (self->scale, N, self->stream, OBJECT (self->x), REAL (3), INT (N)));
  CUG_OK (cug_graph_end (self->graph, &error));
  CUG_OK (cug_graph_launch (self->graph, self->stream, &error));
  assert_ramp (self->x, 0, 30);
}

static gpointer
close_resource (gpointer resource)
{
  cug_resource_close (resource);
  return NULL;
}

static void
test_abandoned (Fixture *self, gconstpointer unused)
{
  g_thread_join (g_thread_new ("close", close_resource, self->graph));
  g_assert_false (cug_graph_is_capturing (self->graph));
  CUG_FAILS (cug_graph_end (self->graph, &error), CLOSED);
  CUG_FAILS (cug_graph_launch (self->graph, NULL, &error), CLOSED);

  CUG_OK (LAUNCH (self->scale, N, self->stream, OBJECT (self->x), REAL (3), INT (N)));
  assert_ramp (self->x, 0, 3);
}

/* The fake driver reports whatever this leaks. */
static void
test_dropped_while_recording (Fixture *self, gconstpointer unused)
{
  cug_resource_close (CUG_RESOURCE (self->stream));
  g_assert_true (cug_graph_is_capturing (self->graph));
}

static void
test_variable (void)
{
  g_autoptr (CugModule) module = compile (get_test_source (), NULL);
  g_autoptr (CugKernel) advance = CUG_OK (cug_module_get_kernel (module, "advance", &error));
  g_autoptr (CugStream) stream = cug_test_new_stream (get_context ());
  g_autoptr (CugGraph) graph = CUG_OK (cug_graph_begin (stream, &error));

  CUG_OK (LAUNCH (advance, 1, stream));
  CUG_OK (cug_graph_end (graph, &error));
  g_autoptr (CugBuffer) step = CUG_OK (cug_module_get_global (module, "step", &error));
  g_autoptr (CugBuffer) counter = CUG_OK (cug_module_get_global (module, "counter", &error));
  CUG_OK (cug_buffer_write_data (step, &(int){ 3 }, sizeof (int), 0, NULL, &error));

  g_autoptr (CugTestGate) gate = cug_test_gate_new (stream);
  CUG_OK (cug_graph_launch (graph, stream, &error));
  cug_test_gate_open_soon (gate);
  g_assert_cmpint (read_int (counter, NULL), ==, 3);
}

static gpointer
begin_graph (gpointer data)
{
  Fixture *self = data;

  self->graph = CUG_OK (cug_graph_begin (self->stream, &error));
  return NULL;
}

/* The fill began as plain work, so a graph that recorded it would not hold its buffer. */
static void
test_begun_during_call (void)
{
  if (!cug_test_in_interruptible_subprocess ())
    return;

  g_autoptr (CugStream) stream = cug_test_new_stream (get_context ());
  g_autoptr (CugBuffer) buffer = CUG_OK (cug_buffer_new (get_context (), N, &error));
  Fixture shared = { .stream = stream };

  CUG_OK (cug_buffer_fill (buffer, 1, NULL, &error));
  cug_test_interrupt_after ("cuStreamWaitEvent", begin_graph, &shared);
  CUG_OK (cug_buffer_fill (buffer, 5, stream, &error));
  g_assert_false (cug_test_finish_interruption ());

  g_autoptr (CugGraph) graph = shared.graph;
  CUG_OK (cug_graph_end (graph, &error));
  g_assert_true (cug_test_is_filled (buffer, 5, NULL));
}

static gpointer
close_graph (gpointer graph)
{
  cug_resource_close (graph);
  return NULL;
}

/* What the call queued after the close would really run, with nothing to hold its memory. */
static void
test_closed_during_call (void)
{
  if (!cug_test_in_interruptible_subprocess ())
    return;

  g_autoptr (CugStream) stream = cug_test_new_stream (get_context ());
  g_autoptr (CugBuffer) buffer = cug_test_new_buffer (get_context (), N, 1);
  g_autoptr (CugGraph) graph = CUG_OK (cug_graph_begin (stream, &error));

  cug_test_interrupt_after ("cuMemsetD8Async", close_graph, graph);
  CUG_OK (cug_buffer_fill (buffer, 5, stream, &error));
  g_assert_false (cug_test_finish_interruption ());
  g_assert_true (cug_test_holds_pattern (buffer, 1, stream));
}

typedef struct
{
  CugStream *stream;
  int n_calls;
  int may_stop;
} Crowd;

static gpointer
keep_stream_busy (gpointer data)
{
  Crowd *crowd = data;
  g_autoptr (CugBuffer) buffer = CUG_OK (cug_buffer_new (get_context (), N, &error));

  while (!g_atomic_int_get (&crowd->may_stop))
    {
      /* Refused once the capture has begun. */
      g_autoptr (GBytes) bytes = cug_buffer_read (buffer, 0, -1, crowd->stream, NULL);

      if (bytes == NULL)
        break;
      if (g_atomic_int_add (&crowd->n_calls, 1) == MOST_OVERTAKING_CALLS)
        g_atomic_int_set (&crowd->may_stop, TRUE);
    }
  return NULL;
}

/* The calls overlap, so no moment without one comes by itself. */
static void
test_begun_in_a_crowd (void)
{
  g_autoptr (CugStream) stream = cug_test_new_stream (get_context ());
  Crowd crowd = { stream };
  GThread *threads[6];

  for (gsize i = 0; i < G_N_ELEMENTS (threads); i++)
    threads[i] = g_thread_new ("caller", keep_stream_busy, &crowd);
  while (g_atomic_int_get (&crowd.n_calls) < 100)
    g_usleep (100);

  g_autoptr (CugGraph) graph = CUG_OK (cug_graph_begin (stream, &error));
  g_assert_false (g_atomic_int_exchange (&crowd.may_stop, TRUE));
  for (gsize i = 0; i < G_N_ELEMENTS (threads); i++)
    g_thread_join (threads[i]);
}

static void
test_wrong_objects (void)
{
  g_autoptr (CugStream) own = CUG_OK (cug_stream_get_default (get_context (), &error));
  g_autoptr (CugGraph) blank = g_object_new (CUG_TYPE_GRAPH, NULL);

  CUG_FAILS_WITH (cug_graph_begin (own, &error), INVALID_ARGUMENT, "default stream");
  CUG_FAILS (cug_graph_end (blank, &error), CLOSED);
  CUG_FAILS (cug_graph_launch (blank, NULL, &error), CLOSED);
}

#define ADD(path, function) g_test_add (path, Fixture, NULL, set_up, function, tear_down)

int
main (int argc, char **argv)
{
  compute_test_init (&argc, &argv);
  ADD ("/graph/replay", test_replay);
  ADD ("/graph/copies", test_copies);
  ADD ("/graph/holds-what-it-uses", test_holds_what_it_uses);
  ADD ("/graph/ordering", test_ordering);
  ADD ("/graph/uncapturable", test_uncapturable);
  ADD ("/graph/abandoned", test_abandoned);
  ADD ("/graph/dropped-while-recording", test_dropped_while_recording);
  g_test_add_func ("/graph/variable", test_variable);
  g_test_add_func ("/graph/begun-during-call", test_begun_during_call);
  g_test_add_func ("/graph/closed-during-call", test_closed_during_call);
  g_test_add_func ("/graph/begun-in-a-crowd", test_begun_in_a_crowd);
  g_test_add_func ("/graph/wrong-objects", test_wrong_objects);
  return compute_test_run ();
}
