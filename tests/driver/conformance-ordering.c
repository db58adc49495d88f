/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "raw-driver.h"

#define LARGE (8 << 20)

static CugTestGate *
shut (CUstream stream)
{
  return cug_test_gate_new_raw (cug_test_current_context (), stream);
}

/* Asserts that @call waits for the work on @stream, or that it does not. */
#define ASSERT_WAITS(waits, stream, call)                      \
  G_STMT_START                                                 \
  {                                                            \
    g_autoptr (CugTestGate) gate = shut (stream);              \
    if (waits)                                                 \
      cug_test_gate_open_soon (gate);                          \
    call;                                                      \
    g_assert_cmpint (cug_test_gate_is_open (gate), ==, waits); \
    cug_test_gate_open (gate);                                 \
    CU (StreamSynchronize, stream);                            \
  }                                                            \
  G_STMT_END

static void
test_releases_that_wait (void)
{
  CUstream stream = raw_new_stream (CU_STREAM_NON_BLOCKING);
  CUdeviceptr address = raw_new_memory (16);
  void *pinned = raw_new_pinned (16);
  CUarray array = raw_new_array (CU_AD_FORMAT_FLOAT, 0);
  CUmodule module = raw_new_module ();
  CUmipmappedArray mipmap;

  CU (MipmappedArrayCreate, &mipmap, &(CUDA_ARRAY3D_DESCRIPTOR){ 8, 8, 0, CU_AD_FORMAT_FLOAT, 1 },
      2);
  ASSERT_WAITS (TRUE, stream, CU (MemFree, address));
  ASSERT_WAITS (TRUE, stream, CU (MemFreeHost, pinned));
  ASSERT_WAITS (TRUE, stream, CU (ArrayDestroy, array));
  ASSERT_WAITS (TRUE, stream, CU (MipmappedArrayDestroy, mipmap));
  ASSERT_WAITS (TRUE, stream, CU (ModuleUnload, module));
  CU (StreamDestroy, stream);
}

static void
test_calls_that_do_not_wait (void)
{
  CUstream stream = raw_new_stream (CU_STREAM_NON_BLOCKING);
  CUstream other = raw_new_stream (CU_STREAM_NON_BLOCKING);
  CUevent event = raw_new_event (CU_EVENT_DEFAULT);
  CUmemoryPool pool = raw_new_pool ();
  CUDA_RESOURCE_DESC resource = { CU_RESOURCE_TYPE_ARRAY };
  CUsurfObject surface;
  CUtexObject texture;
  CUdeviceptr address;
  CUarray array;
  void *pinned;

  ASSERT_WAITS (FALSE, stream, address = raw_new_memory (16));
  CU (MemFree, address);
  ASSERT_WAITS (FALSE, stream, pinned = raw_new_pinned (16));
  CU (MemFreeHost, pinned);
  ASSERT_WAITS (FALSE, stream,
                array = raw_new_array (CU_AD_FORMAT_FLOAT, CUDA_ARRAY3D_SURFACE_LDST));
  resource.res.array.hArray = array;
  ASSERT_WAITS (FALSE, stream, CU (SurfObjectCreate, &surface, &resource));
  ASSERT_WAITS (FALSE, stream, CU (SurfObjectDestroy, surface));
  ASSERT_WAITS (FALSE, stream,
                CU (TexObjectCreate, &texture, &resource, &(CUDA_TEXTURE_DESC){ 0 }, NULL));
  ASSERT_WAITS (FALSE, stream, CU (TexObjectDestroy, texture));
  CU (ArrayDestroy, array);

  ASSERT_WAITS (FALSE, stream, CU (MemAllocFromPoolAsync, &address, 16, pool, other));
  CU (StreamSynchronize, other);
  ASSERT_WAITS (FALSE, stream, CU (MemFree, address));
  ASSERT_WAITS (FALSE, stream, CU (MemPoolTrimTo, pool, 0));
  ASSERT_WAITS (FALSE, stream, CU (MemPoolDestroy, pool));
  ASSERT_WAITS (FALSE, stream,
                (CU (EventRecord, event, stream), CU (StreamWaitEvent, other, event, 0),
                 CU (StreamDestroy, other)));
  ASSERT_WAITS (FALSE, stream, (CU (EventRecord, event, stream), CU (EventDestroy, event)));
  CU (StreamDestroy, stream);
}

static void
test_loading (void)
{
  CUstream stream = raw_new_stream (CU_STREAM_NON_BLOCKING);
  CUfunction function;
  CUmodule module;

  ASSERT_WAITS (TRUE, stream, module = raw_new_module ());
  ASSERT_WAITS (FALSE, stream, CU (ModuleGetFunction, &function, module, "empty"));
  CU (ModuleUnload, module);
  CU (StreamDestroy, stream);
}

static void
test_pageable_copies (void)
{
  CUstream stream = raw_new_stream (CU_STREAM_NON_BLOCKING);
  CUdeviceptr address = raw_new_memory (LARGE);
  guint8 *pinned = raw_new_pinned (LARGE);
  g_autofree guint8 *host = g_malloc0 (LARGE);

  ASSERT_WAITS (TRUE, stream, CU (MemcpyAsync, address, (guintptr) host, LARGE, stream));
  ASSERT_WAITS (TRUE, stream, CU (MemcpyAsync, (guintptr) host, address, 1, stream));
  ASSERT_WAITS (FALSE, stream, CU (MemcpyAsync, address, (guintptr) pinned, LARGE, stream));
  ASSERT_WAITS (FALSE, stream, CU (MemcpyAsync, (guintptr) pinned, address, LARGE, stream));
  ASSERT_WAITS (TRUE, stream,
                CU (MemcpyAsync, (guintptr) pinned, (guintptr) pinned + 1000, 1000, stream));
  ASSERT_WAITS (TRUE, stream, CU (MemcpyAsync, (guintptr) pinned, (guintptr) host, 1000, stream));
  ASSERT_WAITS (FALSE, stream, CU (MemsetD8Async, (guintptr) pinned, 3, 1000, stream));
  g_assert_cmpint (pinned[999], ==, 3);

  /* A small upload has its data when it returns. */
  host[0] = 1;
  ASSERT_WAITS (FALSE, stream,
                (CU (MemcpyAsync, address, (guintptr) host, 1000, stream), host[0] = 2));
  g_assert_cmpint (raw_read_byte (address, stream), ==, 1);

  CU (MemFreeHost, pinned);
  CU (MemFree, address);
  CU (StreamDestroy, stream);
}

static void
test_legacy_stream (void)
{
  CUstream blocking = raw_new_stream (CU_STREAM_DEFAULT);
  CUstream apart = raw_new_stream (CU_STREAM_NON_BLOCKING);
  CUevent event = raw_new_event (CU_EVENT_DISABLE_TIMING);

  ASSERT_WAITS (FALSE, CU_STREAM_LEGACY, CU (StreamQuery, blocking));
  ASSERT_WAITS (FALSE, CU_STREAM_LEGACY, CU (StreamSynchronize, blocking));
  ASSERT_WAITS (TRUE, CU_STREAM_LEGACY,
                (CU (EventRecord, event, blocking), CU (EventSynchronize, event)));
  ASSERT_WAITS (TRUE, CU_STREAM_LEGACY,
                (CU (EventRecord, event, CU_STREAM_PER_THREAD), CU (EventSynchronize, event)));
  ASSERT_WAITS (FALSE, CU_STREAM_LEGACY,
                (CU (EventRecord, event, apart), CU (EventSynchronize, event)));
  ASSERT_WAITS (FALSE, blocking, GIVES (NOT_READY, StreamQuery, CU_STREAM_LEGACY));
  ASSERT_WAITS (TRUE, blocking, CU (StreamSynchronize, CU_STREAM_LEGACY));
  ASSERT_WAITS (FALSE, apart, CU (StreamSynchronize, CU_STREAM_LEGACY));
  ASSERT_WAITS (TRUE, apart,
                (CU (EventRecord, event, apart), CU (StreamWaitEvent, blocking, event, 0),
                 CU (EventRecord, event, CU_STREAM_LEGACY), CU (EventSynchronize, event)));

  CU (EventDestroy, event);
  CU (StreamDestroy, apart);
  CU (StreamDestroy, blocking);
}

static void
test_events (void)
{
  CUstream stream = raw_new_stream (CU_STREAM_NON_BLOCKING);
  CUevent start = raw_new_event (CU_EVENT_DEFAULT);
  CUevent end = raw_new_event (CU_EVENT_DEFAULT);
  CUevent untimed = raw_new_event (CU_EVENT_DISABLE_TIMING);
  float milliseconds = -1;

  CU (EventQuery, start);
  CU (EventSynchronize, start);
  CU (StreamWaitEvent, stream, start, 0);
  GIVES (INVALID_HANDLE, EventElapsedTime, &milliseconds, start, end);

  CU (EventRecord, start, stream);
  CU (EventRecord, untimed, stream);
  ASSERT_WAITS (FALSE, stream,
                (CU (EventRecord, end, stream), GIVES (NOT_READY, EventQuery, end),
                 GIVES (NOT_READY, EventElapsedTime, &milliseconds, start, end)));
  CU (EventElapsedTime, &milliseconds, start, end);
  g_assert_cmpfloat (milliseconds, >, 0);
  GIVES (INVALID_HANDLE, EventElapsedTime, &milliseconds, start, untimed);

  CU (EventDestroy, untimed);
  CU (EventDestroy, end);
  CU (EventDestroy, start);
  CU (StreamDestroy, stream);
}

void
conformance_add_ordering_tests (void)
{
  conformance_add ("/ordering/releases-that-wait", test_releases_that_wait);
  conformance_add ("/ordering/calls-that-do-not-wait", test_calls_that_do_not_wait);
  conformance_add ("/ordering/loading", test_loading);
  conformance_add ("/ordering/pageable-copies", test_pageable_copies);
  conformance_add ("/ordering/legacy-stream", test_legacy_stream);
  conformance_add ("/ordering/events", test_events);
}
