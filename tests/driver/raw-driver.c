/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "raw-driver.h"

const char raw_ptx[] = ".version 7.0\n.target sm_50\n.address_size 64\n"
                       ".visible .global .align 4 .u32 answer = 42;\n"
                       ".visible .entry empty (.param .u8 a, .param .u64 b,\n"
                       "                       .param .align 4 .b8 c[12]) .maxntid 256, 1, 1\n"
                       "{ ret; }\n";

CUcontext
raw_enter_primary (void)
{
  CUcontext context = NULL;

  CU (DevicePrimaryCtxRetain, &context, 0);
  CU (CtxPushCurrent, context);
  return context;
}

void
raw_leave_primary (void)
{
  CU (CtxPopCurrent, NULL);
  CU (DevicePrimaryCtxRelease, 0);
}

CUcontext
raw_new_context (void)
{
  CUcontext context = NULL;

  CU (CtxCreate, &context, 0, 0);
  CU (CtxPopCurrent, NULL);
  return context;
}

CUstream
raw_new_stream (CUstream_flags flags)
{
  CUstream stream = NULL;

  CU (StreamCreateWithPriority, &stream, flags, 0);
  return stream;
}

CUevent
raw_new_event (CUevent_flags flags)
{
  CUevent event = NULL;

  CU (EventCreate, &event, flags);
  return event;
}

CUdeviceptr
raw_new_memory (size_t size)
{
  CUdeviceptr address = 0;

  CU (MemAlloc, &address, size);
  return address;
}

guint8 *
raw_new_pinned (size_t size)
{
  void *pointer = NULL;

  CU (MemHostAlloc, &pointer, size, 0);
  return pointer;
}

CUmemoryPool
raw_new_pool (void)
{
  CUmemPoolProps properties = {
    .allocType = CU_MEM_ALLOCATION_TYPE_PINNED,
    .location.type = CU_MEM_LOCATION_TYPE_DEVICE,
  };
  CUmemoryPool pool = NULL;

  CU (MemPoolCreate, &pool, &properties);
  return pool;
}

CUarray
raw_new_array (CUarray_format format, unsigned flags)
{
  CUarray array = NULL;

  CU (Array3DCreate, &array, &(CUDA_ARRAY3D_DESCRIPTOR){ 8, 4, 0, format, 4, flags });
  return array;
}

CUmodule
raw_new_module (void)
{
  CUmodule module = NULL;

  CU (ModuleLoadDataEx, &module, raw_ptx, 0, NULL, NULL);
  return module;
}

guint8
raw_read_byte (CUdeviceptr address, CUstream stream)
{
  guint8 value = 0;

  CU (MemcpyAsync, (guintptr) &value, address, 1, stream);
  CU (StreamSynchronize, stream);
  return value;
}
