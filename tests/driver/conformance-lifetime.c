/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "raw-driver.h"

#include <sys/wait.h>
#include <unistd.h>

static void
test_no_context (void)
{
  CUcontext context = cug_test_current_context ();
  CUstream stream = raw_new_stream (CU_STREAM_NON_BLOCKING);
  CUevent event = raw_new_event (CU_EVENT_DEFAULT);
  CUdeviceptr address;
  CUdevice device;
  unsigned long long id;

  CU (CtxPopCurrent, NULL);
  g_assert_null (cug_test_current_context ());
  GIVES (INVALID_CONTEXT, CtxPopCurrent, NULL);
  GIVES (INVALID_CONTEXT, CtxGetDevice, &device);
  GIVES (INVALID_CONTEXT, CtxGetId, NULL, &id);
  GIVES (INVALID_CONTEXT, MemAlloc, &address, 1);
  GIVES (INVALID_CONTEXT, StreamSynchronize, CU_STREAM_LEGACY);
  CU (CtxGetId, context, &id);
  CU (EventRecord, event, stream);
  CU (EventSynchronize, event);
  CU (StreamSynchronize, stream);
  g_assert_true (cug_test_context_of_stream (stream) == context);

  CU (CtxPushCurrent, context);
  CU (EventDestroy, event);
  CU (StreamDestroy, stream);
}

static void
test_second_context (void)
{
  CUcontext primary = cug_test_current_context ();
  CUstream stream = raw_new_stream (CU_STREAM_NON_BLOCKING);
  CUcontext other;
  CUdeviceptr address;
  unsigned long long id;

  CU (CtxCreate, &other, 0, 0);
  g_assert_true (cug_test_current_context () == other);
  CUevent event = raw_new_event (CU_EVENT_DISABLE_TIMING);
  CUmemoryPool pool = raw_new_pool ();
  CU (MemAllocFromPoolAsync, &address, 100, pool, CU_STREAM_LEGACY);
  CU (MemsetD8Async, address, 7, 100, CU_STREAM_LEGACY);
  GIVES (INVALID_HANDLE, EventRecord, event, stream);
  CU (EventRecord, event, CU_STREAM_LEGACY);
  CU (StreamWaitEvent, stream, event, 0);
  CU (CtxSynchronize);

  CU (CtxDestroy, other);
  g_assert_true (cug_test_current_context () == primary);
  GIVES (CONTEXT_IS_DESTROYED, CtxGetId, other, &id);
  GIVES (INVALID_CONTEXT, CtxDestroy, primary);

  /* A pool and its memory outlive the context, and serve any other of the device. */
  g_assert_cmpint (raw_read_byte (address, stream), ==, 7);
  CU (MemFreeAsync, address, stream);
  CU (MemAllocFromPoolAsync, &address, 100, pool, stream);
  CU (StreamSynchronize, stream);
  CU (MemPoolDestroy, pool);
  CU (MemsetD8Async, address, 8, 100, stream);
  g_assert_cmpint (raw_read_byte (address, stream), ==, 8);
  CU (MemFree, address);
  CU (StreamDestroy, stream);
}

static void
test_primary_reset (void)
{
  if (!cug_test_in_subprocess ())
    return;

  CUcontext context = raw_enter_primary ();
  CUcontext again;
  CUdeviceptr address;
  CUdevice device;
  unsigned long long old_id;
  unsigned long long id;
  unsigned flags;
  int is_active;

  CU (CtxGetId, context, &old_id);
  raw_new_memory (16);
  CU (DevicePrimaryCtxReset, 0);
  CU (DevicePrimaryCtxGetState, 0, &flags, &is_active);
  g_assert_false (is_active);
  g_assert_true (cug_test_current_context () == context);
  GIVES (CONTEXT_IS_DESTROYED, CtxGetId, context, &id);
  CU (CtxGetDevice, &device);
  GIVES (CONTEXT_IS_DESTROYED, MemAlloc, &address, 16);
  CU (CtxPopCurrent, NULL);
  CU (CtxPushCurrent, context);

  CU (DevicePrimaryCtxRetain, &again, 0);
  CU (CtxGetId, again, &id);
  g_assert_true (again == context);
  g_assert_cmpuint (id, !=, old_id);

  /* The retain from before the reset still counts. */
  CU (DevicePrimaryCtxRelease, 0);
  CU (DevicePrimaryCtxGetState, 0, &flags, &is_active);
  g_assert_true (is_active);
  raw_leave_primary ();
}

static void
store_status (CUstream stream, CUresult status, void *slot)
{
  g_atomic_int_set ((int *) slot, status);
}

static void
test_fault (void)
{
  if (cug_test_skip_unless_may_fault () || !cug_test_in_subprocess ())
    return;

  CUcontext other = raw_new_context ();
  CUcontext context = raw_enter_primary ();
  CUfunction function = cug_test_load_faulting_kernel (context);
  CUstream stream = raw_new_stream (CU_STREAM_NON_BLOCKING);
  CUevent event = raw_new_event (CU_EVENT_DEFAULT);
  CUdeviceptr address = raw_new_memory (16);
  CUstreamCaptureMode mode = CU_STREAM_CAPTURE_MODE_RELAXED;
  unsigned long long id;
  CUdevice device;
  int n_host_calls = 0;
  int status = 0;

  g_autoptr (CugTestGate) gate = cug_test_gate_new_raw (context, stream);
  CU (LaunchKernel, function, 1, 1, 1, 1, 1, 1, 0, stream, NULL, NULL);
  CU (StreamAddCallback, stream, store_status, &status, 0);
  CU (LaunchHostFunc, stream, cug_test_count, &n_host_calls);
  cug_test_gate_open (gate);
  cug_test_wait_for_count (&status, CUDA_ERROR_ILLEGAL_ADDRESS);

  GIVES (ILLEGAL_ADDRESS, StreamSynchronize, stream);
  GIVES (ILLEGAL_ADDRESS, StreamAddCallback, stream, store_status, &status, 0);
  GIVES (ILLEGAL_ADDRESS, EventQuery, event);
  GIVES (ILLEGAL_ADDRESS, MemFree, address);
  GIVES (ILLEGAL_ADDRESS, MemAlloc, &address, 16);
  GIVES (ILLEGAL_ADDRESS, EventDestroy, event);
  GIVES (ILLEGAL_ADDRESS, StreamDestroy, stream);
  CU (CtxGetId, context, &id);
  CU (CtxGetDevice, &device);
  CU (ThreadExchangeStreamCaptureMode, &mode);
  CU (CtxPopCurrent, NULL);

  CU (CtxPushCurrent, other);
  GIVES (ILLEGAL_ADDRESS, MemAlloc, &address, 16);
  GIVES (ILLEGAL_ADDRESS, CtxSynchronize);
  CU (CtxPopCurrent, NULL);
  CU (DevicePrimaryCtxRetain, &context, 0);
  GIVES (ILLEGAL_ADDRESS, CtxCreate, &other, 0, 0);
  g_assert_cmpint (g_atomic_int_get (&n_host_calls), ==, 0);
}

static void
test_fork (void)
{
  const CugTestCuda *cuda = cug_test_cuda ();
  CUdeviceptr address = raw_new_memory (16);
  CUcontext context;
  int status;

  pid_t child = fork ();
  if (child == 0)
    _exit ((cuda->MemFree (address) != CUDA_ERROR_NOT_INITIALIZED) |
           (cuda->CtxGetCurrent (&context) != CUDA_ERROR_NOT_INITIALIZED) << 1 |
           (cuda->Init (0) != CUDA_ERROR_NOT_INITIALIZED) << 2);
  g_assert_cmpint (waitpid (child, &status, 0), ==, child);
  g_assert_cmphex (status, ==, 0);
  CU (MemFree, address);
}

static void
test_green_context (void)
{
#if CUDA_VERSION >= 12040
  if (cug_test_cuda ()->GreenCtxCreate != NULL)
    {
      CUcontext primary = cug_test_current_context ();
      CUdevResource whole = { 0 };
      CUdevResource share = { 0 };
      CUdevResourceDesc description;
      CUgreenCtx green;
      CUcontext context;
      unsigned n_shares = 1;
      unsigned long long ids[2];

      CU (DeviceGetDevResource, 0, &whole, CU_DEV_RESOURCE_TYPE_SM);
      CU (DevSmResourceSplitByCount, &share, &n_shares, &whole, NULL, 0, 10);
      g_assert_cmpuint (share.sm.smCount, >=, 10);
      g_assert_cmpuint (share.sm.smCount, <=, 16);
      CU (DevResourceGenerateDesc, &description, &share, 1);
      CU (GreenCtxCreate, &green, description, 0, CU_GREEN_CTX_DEFAULT_STREAM);
      CU (CtxFromGreenCtx, &context, green);
      CU (CtxGetId, primary, &ids[0]);
      CU (CtxGetId, context, &ids[1]);
      g_assert_true (context != primary);
      g_assert_cmpuint (ids[0], !=, ids[1]);

      CU (CtxPushCurrent, context);
      CUdeviceptr address = raw_new_memory (16);
      CUstream stream = raw_new_stream (CU_STREAM_DEFAULT);
      g_assert_true (cug_test_context_of_address (address) == primary);
      g_assert_true (cug_test_context_of_stream (stream) == context);
      CU (StreamDestroy, stream);
      CU (MemFree, address);
      CU (CtxPopCurrent, NULL);
      CU (GreenCtxDestroy, green);
      return;
    }
#endif
  g_test_skip ("Needs CUDA 12.4");
}

static cuuint64_t
get_statistic (CUmemoryPool pool, CUmemPool_attribute attribute)
{
  cuuint64_t value = 0;

  CU (MemPoolGetAttribute, pool, attribute, &value);
  return value;
}

static void
test_pool (void)
{
  CUstream stream = raw_new_stream (CU_STREAM_NON_BLOCKING);
  CUmemoryPool pool = raw_new_pool ();
  cuuint64_t threshold = G_MAXUINT64;
  CUdeviceptr first;
  CUdeviceptr second;

  CU (MemAllocFromPoolAsync, &first, 1000, pool, stream);
  g_assert_cmpuint (get_statistic (pool, CU_MEMPOOL_ATTR_USED_MEM_CURRENT), ==, 1000);
  CU (MemFreeAsync, first, stream);
  g_assert_cmpuint (get_statistic (pool, CU_MEMPOOL_ATTR_USED_MEM_CURRENT), ==, 0);
  CU (MemAllocFromPoolAsync, &second, 1000, pool, stream);
  g_assert_cmphex (second, ==, first);
  CU (MemFreeAsync, second, stream);
  CU (StreamSynchronize, stream);
  g_assert_cmpuint (get_statistic (pool, CU_MEMPOOL_ATTR_RESERVED_MEM_CURRENT), ==, 0);

  CU (MemPoolSetAttribute, pool, CU_MEMPOOL_ATTR_RELEASE_THRESHOLD, &threshold);
  CU (MemAllocFromPoolAsync, &first, 1000, pool, stream);
  CU (MemFreeAsync, first, stream);
  CU (StreamSynchronize, stream);
  g_assert_cmpuint (get_statistic (pool, CU_MEMPOOL_ATTR_RESERVED_MEM_CURRENT), >=, 1000);
  CU (MemPoolTrimTo, pool, 0);
  g_assert_cmpuint (get_statistic (pool, CU_MEMPOOL_ATTR_RESERVED_MEM_CURRENT), ==, 0);
  CU (MemPoolDestroy, pool);
  CU (StreamDestroy, stream);
}

void
conformance_add_lifetime_tests (void)
{
  conformance_add ("/lifetime/no-context", test_no_context);
  conformance_add ("/lifetime/second-context", test_second_context);
  conformance_add ("/lifetime/green-context", test_green_context);
  conformance_add ("/lifetime/pool", test_pool);
  conformance_add ("/lifetime/fork", test_fork);
  g_test_add_func ("/lifetime/primary-reset", test_primary_reset);
}

void
conformance_add_fault_test (void)
{
  g_test_add_func ("/fault/sticks", test_fault);
}
