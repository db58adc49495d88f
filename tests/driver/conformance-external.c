/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "raw-driver.h"

#include <fcntl.h>
#include <tests/support/cug-test-export.h>
#include <unistd.h>

#define SIZE (2 << 20)

static CUexternalMemory
import_memory (int fd)
{
  const CUDA_EXTERNAL_MEMORY_HANDLE_DESC wanted = { CU_EXTERNAL_MEMORY_HANDLE_TYPE_OPAQUE_FD,
                                                    .handle.fd = fd, .size = SIZE };
  CUexternalMemory memory = NULL;

  CU (ImportExternalMemory, &memory, &wanted);
  return memory;
}

static CUdeviceptr
map_whole (CUexternalMemory memory)
{
  CUdeviceptr address = 0;

  CU (ExternalMemoryGetMappedBuffer, &address, memory,
      &(CUDA_EXTERNAL_MEMORY_BUFFER_DESC){ 0, SIZE });
  return address;
}

/* Each import takes its descriptor, and duplicates of one name the same memory. */
static void
test_duplicates_share_memory (void)
{
  if (cug_test_skip_unless_exports ())
    return;

  const int fd = cug_test_export_memory (SIZE);
  CUexternalMemory memories[] = { import_memory (dup (fd)), NULL };
  g_assert_no_errno (fcntl (fd, F_GETFD));
  memories[1] = import_memory (fd);

  const CUdeviceptr addresses[] = { map_whole (memories[0]), map_whole (memories[1]) };
  CUstream stream = raw_new_stream (CU_STREAM_NON_BLOCKING);
  CU (MemsetD8Async, addresses[0], 7, SIZE, stream);
  CU (StreamSynchronize, stream);
  g_assert_cmpuint (raw_read_byte (addresses[1] + SIZE - 1, stream), ==, 7);

  for (gsize i = 0; i < G_N_ELEMENTS (memories); i++)
    {
      CU (MemFree, addresses[i]);
      CU (DestroyExternalMemory, memories[i]);
    }
  CU (StreamDestroy, stream);
}

static void
test_refused_descriptor (void)
{
  const CUDA_EXTERNAL_MEMORY_HANDLE_DESC as_memory = { CU_EXTERNAL_MEMORY_HANDLE_TYPE_OPAQUE_FD,
                                                       .handle.fd =
                                                           open ("/dev/null", O_RDWR | O_CLOEXEC),
                                                       .size = SIZE };
  const CUDA_EXTERNAL_SEMAPHORE_HANDLE_DESC as_semaphore = {
    CU_EXTERNAL_SEMAPHORE_HANDLE_TYPE_OPAQUE_FD, .handle.fd = open ("/dev/null", O_RDWR | O_CLOEXEC)
  };
  CUexternalMemory memory;
  CUexternalSemaphore semaphore;

  GIVES (UNKNOWN, ImportExternalMemory, &memory, &as_memory);
  g_assert_cmpint (fcntl (as_memory.handle.fd, F_GETFD), ==, -1);
  GIVES (UNKNOWN, ImportExternalSemaphore, &semaphore, &as_semaphore);
  g_assert_no_errno (close (as_semaphore.handle.fd));
}

static void
test_image_allows_surface (void)
{
  if (cug_test_skip_unless_exports ())
    return;

  CUexternalMemory memory = import_memory (cug_test_export_memory (SIZE));
  const CUDA_EXTERNAL_MEMORY_MIPMAPPED_ARRAY_DESC wanted = {
    .arrayDesc = { 64, 64, 0, CU_AD_FORMAT_UNSIGNED_INT8, 4,
                   CUDA_ARRAY3D_SURFACE_LDST | CUDA_ARRAY3D_COLOR_ATTACHMENT },
    .numLevels = 1,
  };
  CUDA_RESOURCE_DESC resource = { CU_RESOURCE_TYPE_ARRAY };
  CUmipmappedArray image = NULL;
  CUsurfObject surface = 0;

  CU (ExternalMemoryGetMappedMipmappedArray, &image, memory, &wanted);
  CU (MipmappedArrayGetLevel, &resource.res.array.hArray, image, 0);
  CU (SurfObjectCreate, &surface, &resource);
  CU (SurfObjectDestroy, surface);
  CU (MipmappedArrayDestroy, image);
  CU (DestroyExternalMemory, memory);
}

/* The signal is queued first, behind a gate, so that the wait is sure to end. */
static void
check_semaphore_orders_streams (gboolean is_timeline)
{
  const CUDA_EXTERNAL_SEMAPHORE_HANDLE_DESC wanted = {
    is_timeline ? CU_EXTERNAL_SEMAPHORE_HANDLE_TYPE_TIMELINE_SEMAPHORE_FD
                : CU_EXTERNAL_SEMAPHORE_HANDLE_TYPE_OPAQUE_FD,
    .handle.fd = cug_test_export_semaphore (is_timeline),
  };
  const CUDA_EXTERNAL_SEMAPHORE_SIGNAL_PARAMS signalled = { .params.fence.value =
                                                                is_timeline ? 5 : 0 };
  const CUDA_EXTERNAL_SEMAPHORE_WAIT_PARAMS awaited = { .params.fence.value = is_timeline ? 3 : 0 };
  CUstream signaller = raw_new_stream (CU_STREAM_NON_BLOCKING);
  CUstream waiter = raw_new_stream (CU_STREAM_NON_BLOCKING);
  CUexternalSemaphore semaphore = NULL;

  CU (ImportExternalSemaphore, &semaphore, &wanted);
  g_autoptr (CugTestGate) gate = cug_test_gate_new_raw (cug_test_current_context (), signaller);
  CU (SignalExternalSemaphoresAsync, &semaphore, &signalled, 1, signaller);
  CU (WaitExternalSemaphoresAsync, &semaphore, &awaited, 1, waiter);
  GIVES (NOT_READY, StreamQuery, waiter);
  cug_test_gate_open (gate);
  CU (StreamSynchronize, signaller);
  CU (StreamSynchronize, waiter);

  CU (DestroyExternalSemaphore, semaphore);
  CU (StreamDestroy, waiter);
  CU (StreamDestroy, signaller);
}

static void
test_semaphores_order_streams (void)
{
  if (cug_test_skip_unless_exports ())
    return;

  check_semaphore_orders_streams (TRUE);
  check_semaphore_orders_streams (FALSE);
}

void
conformance_add_external_tests (void)
{
  conformance_add ("/external/duplicates-share-memory", test_duplicates_share_memory);
  conformance_add ("/external/refused-descriptor", test_refused_descriptor);
  conformance_add ("/external/image-allows-surface", test_image_allows_surface);
  conformance_add ("/external/semaphores-order-streams", test_semaphores_order_streams);
}
