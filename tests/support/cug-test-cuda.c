/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include <tests/support/cug-test.h>

static void
load (CugTestCuda *cuda)
{
  void *library = dlopen ("libcuda.so.1", RTLD_LAZY | RTLD_LOCAL);
  if (library == NULL)
    g_error ("No CUDA driver, real or fake, is on the library path: %s", dlerror ());

  PFN_cuGetProcAddress_v12000 get_address = dlsym (library, "cuGetProcAddress_v2");
  g_assert_nonnull (get_address);

#define LOOK_UP(name, version) \
  get_address ("cu" #name, (void **) &cuda->name, version, CU_GET_PROC_ADDRESS_LEGACY_STREAM, NULL);
  CUG_DRIVER_REQUIRED (LOOK_UP)
  CUG_DRIVER_OPTIONAL (LOOK_UP)
  CUG_TEST_EXTRA_SYMBOLS (LOOK_UP)
#undef LOOK_UP

  g_assert_cmpint (cuda->Init (0), ==, CUDA_SUCCESS);
}

const CugTestCuda *
cug_test_cuda (void)
{
  static gsize loaded;
  static CugTestCuda cuda;

  if (g_once_init_enter (&loaded))
    {
      load (&cuda);
      g_once_init_leave (&loaded, TRUE);
    }
  return &cuda;
}

static const char *
get_result_name (CUresult result)
{
  const char *name = NULL;

  cug_test_cuda ()->GetErrorName (result, &name);
  return name != NULL ? name : "an unknown result";
}

void
cug_test_check_cu (CUresult result, CUresult expected, const char *call, const char *file, int line)
{
  if (result == expected)
    return;

  g_autofree char *complaint =
      g_strdup_printf ("%s gave %s, not %s", call, get_result_name (result),
                       get_result_name (expected));
  g_assertion_message (NULL, file, line, "", complaint);
}

CUcontext
cug_test_context_handle (CugContext *context)
{
  return cug_test_to_pointer (CUG_OK (cug_context_get_handle (context, &error)));
}

CUstream
cug_test_stream_handle (CugStream *stream)
{
  return cug_test_to_pointer (CUG_OK (cug_stream_get_handle (stream, &error)));
}

CUstream
cug_test_new_raw_stream (CugContext *context)
{
  CUstream stream;
  CUG_TEST_ENTER (cug_test_context_handle (context));

  CUG_TEST_CU (StreamCreateWithPriority, &stream, CU_STREAM_NON_BLOCKING, 0);
  return stream;
}

CUcontext
cug_test_current_context (void)
{
  CUcontext context;

  CUG_TEST_CU (CtxGetCurrent, &context);
  return context;
}

CUcontext
cug_test_context_of_stream (CUstream stream)
{
  CUcontext context;

  CUG_TEST_CU (StreamGetCtx, stream, &context);
  return context;
}

CUcontext
cug_test_context_of_address (guint64 address)
{
  CUpointer_attribute attribute = CU_POINTER_ATTRIBUTE_CONTEXT;
  CUcontext context = NULL;
  void *slot = &context;

  CUG_TEST_CU (PointerGetAttributes, 1, &attribute, &slot, address);
  return context;
}

gboolean
cug_test_event_belongs_to (CUevent event, CUcontext context)
{
  CUG_TEST_ENTER (context);

  /* The driver records an event only on a stream of the event's own context. */
  return cug_test_cuda ()->EventRecord (event, CU_STREAM_LEGACY) == CUDA_SUCCESS;
}

CUcontext
cug_test_enter (CUcontext context)
{
  CUG_TEST_CU (CtxPushCurrent, context);
  return context;
}

void
cug_test_leave (CUcontext *context)
{
  CUcontext popped;

  CUG_TEST_CU (CtxPopCurrent, &popped);
  g_assert_true (popped == *context);
}

GBytes *
cug_test_download (CUstream stream, guint64 address, gsize size)
{
  guint8 *data = g_malloc (size);
  CUG_TEST_ENTER (cug_test_context_of_stream (stream));

  CUG_TEST_CU (MemcpyAsync, (guintptr) data, address, size, stream);
  CUG_TEST_CU (StreamSynchronize, stream);
  return g_bytes_new_take (data, size);
}

CUfunction
cug_test_load_faulting_kernel (CUcontext context)
{
  static const char source[] = ".version 7.0\n.target sm_50\n.address_size 64\n"
                               ".visible .entry fault () {\n"
                               "  .reg .b64 address;\n"
                               "  mov.u64 address, 8;\n"
                               "  st.volatile.global.u64 [address], address;\n"
                               "  ret;\n"
                               "}\n";
  CUmodule module;
  CUfunction function;
  CUG_TEST_ENTER (context);

  g_assert_false (cug_test_skip_unless_may_fault ());
  CUG_TEST_CU (ModuleLoadDataEx, &module, source, 0, NULL, NULL);
  CUG_TEST_CU (ModuleGetFunction, &function, module, "fault");
  return function;
}

void
cug_test_fault (CUcontext context)
{
  CUstream stream;

  if (cug_test_is_fake ())
    {
      cug_test_get_fake ()->fault (context);
      return;
    }

  CUfunction function = cug_test_load_faulting_kernel (context);
  CUG_TEST_CU (CtxPushCurrent, context);
  CUG_TEST_CU (StreamCreateWithPriority, &stream, CU_STREAM_NON_BLOCKING, 0);
  CUG_TEST_CU (LaunchKernel, function, 1, 1, 1, 1, 1, 1, 0, stream, NULL, NULL);
  CUG_TEST_CU_GIVES (CUDA_ERROR_ILLEGAL_ADDRESS, StreamSynchronize, stream);
  cug_test_cuda ()->CtxPopCurrent (&context);
}
