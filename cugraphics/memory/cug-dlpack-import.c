/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include <cugraphics/memory/cug-dlpack-private.h>

static void
delete_versioned (gpointer data)
{
  CugDLVersioned *managed = data;

  if (managed->deleter != NULL)
    managed->deleter (managed);
}

static void
delete_legacy (gpointer data)
{
  CugDLLegacy *managed = data;

  if (managed->deleter != NULL)
    managed->deleter (managed);
}

static CugDType
find_dtype (const CugDLTensor *tensor)
{
  for (CugDType dtype = CUG_DTYPE_BOOL; cug_dtype_get_size (dtype) != 0; dtype++)
    if (tensor->type_lanes == 1 && tensor->type_code == cug_dlpack_get_type_code (dtype) &&
        tensor->type_bits == cug_dtype_get_size (dtype) * 8)
      return dtype;
  return CUG_DTYPE_AUTO;
}

/* Fills in all of @view but its memory. */
static gboolean
read_description (const CugDLTensor *tensor, CugTensorView *view, GError **error)
{
  if (tensor->device_type != CUG_DL_DEVICE_CUDA && tensor->device_type != CUG_DL_DEVICE_PINNED &&
      tensor->device_type != CUG_DL_DEVICE_MANAGED)
    return CUG_FAIL (error, NOT_SUPPORTED,
                     _ ("The tensor is not in CUDA memory (its DLPack device type is %d). Copy it "
                        "in with write()."),
                     tensor->device_type);

  CugDType dtype = find_dtype (tensor);
  if (dtype == CUG_DTYPE_AUTO)
    return CUG_FAIL (error, NOT_SUPPORTED,
                     _ ("The DLPack type with code %u, %u bits and %u lanes is not supported. "
                        "Convert the tensor first."),
                     tensor->type_code, tensor->type_bits, tensor->type_lanes);
  if (tensor->n_dimensions < 0 || (tensor->n_dimensions > 0 && tensor->shape == NULL))
    return CUG_FAIL (error, INVALID_ARGUMENT,
                     _ ("The DLPack tensor has no valid shape. Report this to its producer."));

  view->address = (guintptr) tensor->data + tensor->byte_offset;
  return cug_tensor_layout_init (&view->layout, dtype, tensor->shape, tensor->n_dimensions,
                                 tensor->strides, error);
}

static CugContext *
find_context (CugMemory *ours, CUdeviceptr address, GError **error)
{
  if (ours != NULL)
    return cug_context_get_for_handle (ours->parent.context->handle, error);
  return cug_context_get_for_address (address, error);
}

/* Our own export keeps its native, and with it the ordering against the tensor that it came from. */
static gboolean
attach_memory (CugTensorView *view, CugContext *context, CugMemory *ours, GError **error)
{
  g_autoptr (CugNativeContext) native = cug_context_acquire (context, error);

  if (native == NULL || (ours != NULL && !cug_native_context_check_owns (native, ours, error)))
    return FALSE;
  view->memory = ours != NULL
                     ? cug_native_ref (ours)
                     : cug_memory_new_wrapped (native, view->address - view->layout.bytes_before,
                                               view->layout.extent, error);
  return view->memory != NULL;
}

/**
 * cug_tensor_new_from_dlpack: (skip)
 * @context: (nullable): the context; by default the one that owns the memory
 * @managed: a `DLManagedTensorVersioned` or a `DLManagedTensor` in device or pinned memory
 * @kind: which of the two
 * @stream: (nullable): the stream that the producer was given; by default the legacy default stream
 * @error: return location for an error
 *
 * Takes a tensor from another library without a copy.
 *
 * On success the library owns @managed, and calls its deleter, on the release thread, once the
 * tensor is closed and our work on it has run. Work on any stream waits for what is on @stream now.
 * In Python this is `Tensor.from_object()`.
 *
 * Returns: (transfer full): the tensor
 */
CugTensor *
cug_tensor_new_from_dlpack (CugContext *context,
                            gpointer managed,
                            CugDLPackKind kind,
                            CugStream *stream,
                            GError **error)
{
  g_return_val_if_fail (context == NULL || CUG_IS_CONTEXT (context), NULL);
  g_return_val_if_fail (managed != NULL, NULL);
  g_return_val_if_fail (kind == CUG_DLPACK_KIND_VERSIONED || kind == CUG_DLPACK_KIND_LEGACY, NULL);
  g_return_val_if_fail (stream == NULL || CUG_IS_STREAM (stream), NULL);

  const CugDLVersioned *versioned = kind == CUG_DLPACK_KIND_VERSIONED ? managed : NULL;
  if (versioned != NULL && versioned->major != CUG_DL_MAJOR_VERSION)
    return CUG_FAIL_NULL (error, NOT_SUPPORTED,
                          _ ("The tensor is of DLPack %u.%u. Ask its producer for version 1."),
                          versioned->major, versioned->minor);

  g_auto (CugTensorView) view = { 0 };
  if (!cug_driver_load (error) ||
      !read_description (versioned != NULL ? &versioned->tensor
                                           : &((CugDLLegacy *) managed)->tensor,
                         &view, error))
    return NULL;

  CugMemory *ours = cug_dlpack_peek_memory (managed, kind);
  g_autoptr (CugContext) owner =
      context != NULL ? g_object_ref (context) : find_context (ours, view.address, error);
  if (owner == NULL || !attach_memory (&view, owner, ours, error))
    return NULL;

  g_autoptr (CugNativeStream) producer = cug_dlpack_acquire_stream (stream, view.memory, error);
  if (producer == NULL || !cug_memory_order_with (view.memory, producer, CUG_ACCESS_WRITE, error))
    return NULL;

  gboolean read_only = versioned != NULL && (versioned->flags & CUG_DL_FLAG_READ_ONLY) != 0;
  GDestroyNotify deleter = versioned != NULL ? delete_versioned : delete_legacy;
  CugTensor *self = cug_tensor_new_for_view (owner, &view, read_only, error);
  if (self != NULL && ours != NULL)
    deleter (managed);
  else if (self != NULL)
    cug_native_set_owner (view.memory, managed, deleter);
  return self;
}
