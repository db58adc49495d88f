/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "raw-driver.h"

typedef struct
{
  CUcontext context;
  unsigned type;
  int ordinal;
  CUdeviceptr start;
  size_t size;
} Pointer;

static Pointer
describe (guint64 address)
{
  CUpointer_attribute attributes[] = {
    CU_POINTER_ATTRIBUTE_CONTEXT,        CU_POINTER_ATTRIBUTE_MEMORY_TYPE,
    CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL, CU_POINTER_ATTRIBUTE_RANGE_START_ADDR,
    CU_POINTER_ATTRIBUTE_RANGE_SIZE,
  };
  Pointer pointer = { 0 };
  void *slots[] = { &pointer.context, &pointer.type, &pointer.ordinal, &pointer.start,
                    &pointer.size };

  CU (PointerGetAttributes, G_N_ELEMENTS (slots), attributes, slots, address);
  return pointer;
}

static void
assert_allocation (guint64 address, CUcontext context, CUmemorytype type)
{
  Pointer pointer = describe (address + 10);

  g_assert_true (pointer.context == context);
  g_assert_cmpuint (pointer.type, ==, type);
  g_assert_cmpint (pointer.ordinal, ==, 0);
  g_assert_cmphex (pointer.start, ==, address);
  g_assert_cmpuint (pointer.size, ==, 1000);
}

static void
test_pointers (void)
{
  CUdeviceptr plain = raw_new_memory (1000);
  void *pinned = raw_new_pinned (1000);
  CUmemoryPool pool = raw_new_pool ();
  CUdeviceptr pooled;

  CU (MemAllocFromPoolAsync, &pooled, 1000, pool, CU_STREAM_LEGACY);
  assert_allocation (plain, cug_test_current_context (), CU_MEMORYTYPE_DEVICE);
  assert_allocation ((guintptr) pinned, cug_test_current_context (), CU_MEMORYTYPE_HOST);
  assert_allocation (pooled, NULL, CU_MEMORYTYPE_DEVICE);
  g_assert_cmpuint (describe ((guintptr) &pool).type, ==, 0);
  g_assert_cmpint (describe ((guintptr) &pool).ordinal, ==, CU_DEVICE_INVALID);

  GIVES (INVALID_VALUE, MemsetD8Async, plain, 0, 1001, CU_STREAM_LEGACY);
  GIVES (INVALID_VALUE, MemsetD32Async, plain + 2, 0, 1, CU_STREAM_LEGACY);
  GIVES (INVALID_VALUE, MemcpyAsync, plain + 1, pooled, 1000, CU_STREAM_LEGACY);
  CU (MemcpyAsync, plain, pooled, 0, CU_STREAM_LEGACY);

  CU (MemFreeAsync, pooled, CU_STREAM_LEGACY);
  CU (StreamSynchronize, CU_STREAM_LEGACY);
  CU (MemPoolDestroy, pool);
  CU (MemFreeHost, pinned);
  CU (MemFree, plain);
  g_assert_cmpuint (describe (plain).type, ==, 0);
  GIVES (INVALID_VALUE, MemAlloc, &plain, 0);
}

static void
test_arrays (void)
{
  CUDA_ARRAY3D_DESCRIPTOR shape = { 8, 4, 0, CU_AD_FORMAT_FLOAT, 3 };
  CUmipmappedArray mipmap;
  CUarray array;
  CUarray level;

  GIVES (INVALID_VALUE, Array3DCreate, &array, &shape);
  shape.NumChannels = 1;
  CU (MipmappedArrayCreate, &mipmap, &shape, 4);
  CU (MipmappedArrayGetLevel, &level, mipmap, 3);
  CU (Array3DGetDescriptor, &shape, level);
  g_assert_cmpuint (shape.Width, ==, 1);
  g_assert_cmpuint (shape.Height, ==, 1);
  GIVES (INVALID_VALUE, MipmappedArrayGetLevel, &level, mipmap, 4);
  CU (MipmappedArrayDestroy, mipmap);
}

static void
test_modules (void)
{
  CUmodule module = raw_new_module ();
  guint64 arguments[2] = { 0 };
  void *parameters[] = { arguments, arguments, arguments };
  CUfunction function;
  CUdeviceptr address;
  size_t size;
  int value;

  GIVES (NOT_FOUND, ModuleGetFunction, &function, module, "missing");
  GIVES (NOT_FOUND, ModuleGetGlobal, &address, &size, module, "missing");
  CU (ModuleGetGlobal, &address, &size, module, "answer");
  g_assert_cmpuint (size, ==, 4);
  g_assert_cmpint (raw_read_byte (address, CU_STREAM_LEGACY), ==, 42);

  CU (ModuleGetFunction, &function, module, "empty");
  CU (FuncGetAttribute, &value, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, function);
  g_assert_cmpint (value, ==, 256);
#if CUDA_VERSION >= 12040
  if (cug_test_cuda ()->FuncGetParamInfo != NULL)
    {
      size_t offset;

      CU (FuncGetParamInfo, function, 2, &offset, &size);
      g_assert_cmpuint (offset, ==, 16);
      g_assert_cmpuint (size, ==, 12);
      GIVES (INVALID_VALUE, FuncGetParamInfo, function, 3, &offset, &size);
    }
#endif

  CU (LaunchKernel, function, 1, 1, 1, 256, 1, 1, 48 << 10, NULL, parameters, NULL);
  GIVES (INVALID_VALUE, LaunchKernel, function, 0, 1, 1, 1, 1, 1, 0, NULL, parameters, NULL);
  GIVES (INVALID_VALUE, LaunchKernel, function, 1, 65536, 1, 1, 1, 1, 0, NULL, parameters, NULL);
  GIVES (INVALID_VALUE, LaunchKernel, function, 1, 1, 1, 257, 1, 1, 0, NULL, parameters, NULL);
  GIVES (INVALID_VALUE, LaunchKernel, function, 1, 1, 1, 1, 1, 1, 49 << 10, NULL, parameters, NULL);
  CU (ModuleUnload, module);

  GIVES (INVALID_IMAGE, ModuleLoadDataEx, &module, "not a module", 0, NULL, NULL);
  GIVES (INVALID_PTX, ModuleLoadDataEx, &module, ".version 7.0\n.target sm_50\n.entry a () {", 0,
         NULL, NULL);
  GIVES (UNSUPPORTED_PTX_VERSION, ModuleLoadDataEx, &module, ".version 99.0\n.target sm_50\n", 0,
         NULL, NULL);
}

static void
test_symbols (void)
{
  PFN_cuGetProcAddress_v12000 get_address =
      dlsym (dlopen ("libcuda.so.1", RTLD_LAZY), "cuGetProcAddress_v2");
  CUdriverProcAddressQueryResult status;
  void *function = &status;

  g_assert_cmpint (get_address ("cuMissing", &function, 12000, 0, &status), ==, CUDA_SUCCESS);
  g_assert_cmpint (status, ==, CU_GET_PROC_ADDRESS_SYMBOL_NOT_FOUND);
  g_assert_null (function);
  g_assert_cmpint (get_address ("cuInit", &function, 99000, 0, &status), ==,
                   CUDA_ERROR_INVALID_VALUE);
}

void
conformance_add_argument_tests (void)
{
  conformance_add ("/arguments/pointers", test_pointers);
  conformance_add ("/arguments/arrays", test_arrays);
  conformance_add ("/arguments/modules", test_modules);
  conformance_add ("/arguments/symbols", test_symbols);
}
