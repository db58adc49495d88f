/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Another library captures a graph in global mode, as PyTorch does, while our objects die. */

#include "resource-kinds.h"

#define SIZE 256

typedef struct
{
  CugContext *context;
  CUcontext handle;
  CUstream stream;
  CUdeviceptr memory;
} Fixture;

static void
set_up (Fixture *self, gconstpointer unused)
{
  self->context = cug_test_get_default_context ();
  self->handle = cug_test_context_handle (self->context);

  CUG_TEST_CU (CtxPushCurrent, self->handle);
  CUG_TEST_CU (StreamCreateWithPriority, &self->stream, CU_STREAM_NON_BLOCKING, 0);
  CUG_TEST_CU (MemAlloc, &self->memory, SIZE);
}

static void
tear_down (Fixture *self, gconstpointer unused)
{
  cug_drain_releases ();
  CUG_TEST_CU (MemFree, self->memory);
  CUG_TEST_CU (StreamDestroy, self->stream);
  cug_test_leave (&self->handle);
  g_object_unref (self->context);
}

static void
begin_capture (Fixture *self, CUstream stream)
{
  CUG_TEST_CU (StreamBeginCapture, stream, CU_STREAM_CAPTURE_MODE_GLOBAL);
  CUG_TEST_CU (MemsetD8Async, self->memory, 1, SIZE, stream);
}

static void
end_capture_and_replay (Fixture *self, CUstream stream)
{
  CUgraph graph;
  CUgraphExec executable;

  /* Time for the release thread to do its worst. */
  g_usleep (30 * G_TIME_SPAN_MILLISECOND);
  CUG_TEST_CU (MemsetD8Async, self->memory, 42, SIZE, stream);
  CUG_TEST_CU (StreamEndCapture, stream, &graph);
  CUG_TEST_CU (GraphInstantiateWithFlags, &executable, graph, 0);

  for (int i = 0; i < 2; i++)
    {
      CUG_TEST_CU (MemsetD8Async, self->memory, 0, SIZE, stream);
      CUG_TEST_CU (GraphLaunch, executable, stream);
      g_autoptr (GBytes) bytes = cug_test_download (stream, self->memory, SIZE);
      g_assert_true (cug_test_bytes_are_all (bytes, 42));
    }
  CUG_TEST_CU (GraphExecDestroy, executable);
  CUG_TEST_CU (GraphDestroy, graph);
}

static gpointer
drop (gpointer resource)
{
  g_object_unref (resource);
  return NULL;
}

static void
test_drop (Fixture *self, gconstpointer data)
{
  const ResourceKind *kind = data;
  CugStream *stream = cug_test_new_stream (self->context);
  gpointer resources[3];

  for (gsize i = 0; i < G_N_ELEMENTS (resources); i++)
    resources[i] = CUG_OK (kind->create (self->context, &error));
  CUG_OK (kind->use (resources[1], NULL, &error));
  CUG_OK (kind->use (resources[2], stream, &error));

  begin_capture (self, self->stream);
  g_object_unref (stream);
  g_object_unref (resources[0]);
  g_object_unref (resources[1]);
  g_thread_join (g_thread_new ("collector", drop, resources[2]));
  end_capture_and_replay (self, self->stream);
}

static void
test_drop_what_used_the_wrapped_stream (Fixture *self, gconstpointer unused)
{
  CugStream *wrapped =
      CUG_OK (cug_stream_new_wrapped (self->context, (guintptr) self->stream, NULL, NULL, &error));
  GPtrArray *resources = new_used_resources (self->context, wrapped, 1);

  begin_capture (self, self->stream);
  g_ptr_array_unref (resources);
  g_object_unref (wrapped);
  end_capture_and_replay (self, self->stream);
}

static void
test_drop_what_used_our_stream (Fixture *self, gconstpointer unused)
{
  g_autoptr (CugStream) stream = cug_test_new_stream (self->context);
  GPtrArray *resources = new_used_resources (self->context, stream, 1);
  CUstream handle = cug_test_stream_handle (stream);

  g_ptr_array_extend_and_steal (resources, new_used_resources (self->context, stream, 1));
  begin_capture (self, handle);
  g_ptr_array_unref (resources);
  end_capture_and_replay (self, handle);
}

static void
test_drop_another_context (Fixture *self, gconstpointer unused)
{
  CugContext *other = cug_test_new_context ();
  GPtrArray *resources = new_used_resources (other, NULL, 1);

  g_ptr_array_add (resources, other);
  begin_capture (self, self->stream);
  g_ptr_array_unref (resources);
  end_capture_and_replay (self, self->stream);
}

static void
test_work_on_another_stream (Fixture *self, gconstpointer unused)
{
  begin_capture (self, self->stream);
  g_autoptr (CugBuffer) buffer = cug_test_new_buffer (self->context, SIZE, 1);
  g_assert_true (cug_test_holds_pattern (buffer, 1, NULL));
  end_capture_and_replay (self, self->stream);
}

static void
test_wait_on_the_captured_stream (Fixture *self, gconstpointer unused)
{
  g_autoptr (CugStream) wrapped =
      CUG_OK (cug_stream_new_wrapped (self->context, (guintptr) self->stream, NULL, NULL, &error));
  g_autoptr (CugBuffer) buffer = cug_test_new_buffer (self->context, SIZE, 1);
  gboolean done;

  begin_capture (self, self->stream);
  CUG_FAILS (cug_stream_synchronize (wrapped, &error), NOT_SUPPORTED);
  CUG_FAILS (cug_stream_query (wrapped, &done, &error), NOT_SUPPORTED);
  CUG_FAILS (cug_buffer_read (buffer, 0, -1, wrapped, &error), NOT_SUPPORTED);
  end_capture_and_replay (self, self->stream);
}

static void
test_capture_mode_is_kept (Fixture *self, gconstpointer unused)
{
  CUstreamCaptureMode mode = CU_STREAM_CAPTURE_MODE_THREAD_LOCAL;

  CUG_TEST_CU (ThreadExchangeStreamCaptureMode, &mode);
  g_ptr_array_unref (new_used_resources (self->context, NULL, 1));
  CUG_TEST_CU (ThreadExchangeStreamCaptureMode, &mode);
  g_assert_cmpint (mode, ==, CU_STREAM_CAPTURE_MODE_THREAD_LOCAL);
}

static void
add (const char *name, void (*func) (Fixture *, gconstpointer), gconstpointer data)
{
  g_autofree char *path = g_strconcat ("/foreign-capture/", name, NULL);

  g_test_add (path, Fixture, data, set_up, func, tear_down);
}

int
main (int argc, char **argv)
{
  cug_test_init (&argc, &argv);

  for (const ResourceKind *kind = resource_kinds; kind->name != NULL; kind++)
    {
      g_autofree char *name = g_strconcat ("drop/", kind->name, NULL);

      add (name, test_drop, kind);
    }
  add ("drop/what-used-the-wrapped-stream", test_drop_what_used_the_wrapped_stream, NULL);
  add ("drop/what-used-our-stream", test_drop_what_used_our_stream, NULL);
  add ("drop/another-context", test_drop_another_context, NULL);
  add ("work-on-another-stream", test_work_on_another_stream, NULL);
  add ("wait-on-the-captured-stream", test_wait_on_the_captured_stream, NULL);
  add ("capture-mode-is-kept", test_capture_mode_is_kept, NULL);

  return g_test_run ();
}
