/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* DLPack's capsules. Arrays with only the CUDA array interface come in the same way. */

#include "helper.h"

#include <cugraphics/memory/cug-dlpack-abi-private.h>

static const char *const fresh_names[] = {
  [CUG_DLPACK_KIND_VERSIONED] = "dltensor_versioned",
  [CUG_DLPACK_KIND_LEGACY] = "dltensor",
};
static const char *const used_names[] = {
  [CUG_DLPACK_KIND_VERSIONED] = "used_dltensor_versioned",
  [CUG_DLPACK_KIND_LEGACY] = "used_dltensor",
};

/* The library knows its own exports by their deleters, so those must reach it as they are. */
static GCallback own_deleters[G_N_ELEMENTS (fresh_names)];

/* Stands in for a producer's struct, whose deleter may take the GIL, or for a Python owner. */
typedef struct
{
  CugDLVersioned managed;
  gpointer original;
  CugDLPackKind kind;
  gint64 shape[CUG_MAX_DIMENSIONS];
  gint64 strides[CUG_MAX_DIMENSIONS];
} Proxy;

static GCallback
get_deleter (gpointer managed, CugDLPackKind kind)
{
  return kind == CUG_DLPACK_KIND_VERSIONED ? G_CALLBACK (((CugDLVersioned *) managed)->deleter)
                                           : G_CALLBACK (((CugDLLegacy *) managed)->deleter);
}

static void
call_deleter (gpointer managed, CugDLPackKind kind)
{
  if (get_deleter (managed, kind) == NULL)
    return;
  if (kind == CUG_DLPACK_KIND_VERSIONED)
    ((CugDLVersioned *) managed)->deleter (managed);
  else
    ((CugDLLegacy *) managed)->deleter (managed);
}

/* NULL, with no exception, unless @capsule holds a tensor that nobody has taken. */
static gpointer
peek_capsule (PyObject *capsule, CugDLPackKind *kind)
{
  *kind = PyCapsule_IsValid (capsule, fresh_names[CUG_DLPACK_KIND_LEGACY])
              ? CUG_DLPACK_KIND_LEGACY
              : CUG_DLPACK_KIND_VERSIONED;
  if (!PyCapsule_IsValid (capsule, fresh_names[*kind]))
    return NULL;
  return PyCapsule_GetPointer (capsule, fresh_names[*kind]);
}

static gpointer
open_capsule (PyObject *capsule, CugDLPackKind *kind)
{
  CugDLVersioned *managed = peek_capsule (capsule, kind);

  if (managed == NULL)
    return helper_raise_new (
        CUG_ERROR_INVALID_ARGUMENT, "%s",
        _ ("This is no DLPack capsule, or it was used before. Pass the array itself."));
  if (*kind == CUG_DLPACK_KIND_VERSIONED && managed->major != CUG_DL_MAJOR_VERSION)
    return helper_raise_new (CUG_ERROR_NOT_SUPPORTED,
                             _ ("The tensor is of DLPack %u.%u. Ask its producer for version 1."),
                             managed->major, managed->minor);
  return managed;
}

static const CugDLTensor *
get_description (gpointer managed, CugDLPackKind kind)
{
  return kind == CUG_DLPACK_KIND_VERSIONED ? &((CugDLVersioned *) managed)->tensor
                                           : &((CugDLLegacy *) managed)->tensor;
}

static void
destroy_capsule (PyObject *capsule)
{
  CugDLPackKind kind;
  gpointer managed = peek_capsule (capsule, &kind);

  if (managed != NULL)
    call_deleter (managed, kind);
}

static PyObject *
export_capsule (PyObject *module, PyObject *args)
{
  PyObject *object;
  int is_versioned, is_copy;
  CugStream *consumer;
  CugTensor *tensor;
  gpointer managed;
  GError *error = NULL;

  if (!PyArg_ParseTuple (args, "OppO&", &object, &is_versioned, &is_copy, helper_to_stream,
                         &consumer) ||
      (tensor = helper_unwrap (object, CUG_TYPE_TENSOR)) == NULL)
    return NULL;

  CugDLPackKind kind = is_versioned ? CUG_DLPACK_KIND_VERSIONED : CUG_DLPACK_KIND_LEGACY;
  WITHOUT_GIL (managed = cug_tensor_to_dlpack (tensor, kind, consumer, &error));
  if (managed == NULL)
    return helper_raise (error);

  own_deleters[kind] = get_deleter (managed, kind);
  if (is_versioned && is_copy)
    ((CugDLVersioned *) managed)->flags |= CUG_DL_FLAG_COPIED;

  PyObject *capsule = PyCapsule_New (managed, fresh_names[kind], destroy_capsule);
  if (capsule == NULL)
    call_deleter (managed, kind);
  return capsule;
}

static void
delete_proxy (CugDLVersioned *managed)
{
  Proxy *proxy = (Proxy *) managed;

  if (proxy->original != NULL && helper_begin_callout ())
    {
      call_deleter (proxy->original, proxy->kind);
      helper_end_callout ();
    }
  helper_release_owner (managed->manager);
  g_free (proxy);
}

static Proxy *
new_proxy (void)
{
  Proxy *proxy = g_new0 (Proxy, 1);

  proxy->managed.major = CUG_DL_MAJOR_VERSION;
  proxy->managed.deleter = delete_proxy;
  helper_note_owner ();
  return proxy;
}

static PyObject *
import_capsule (PyObject *module, PyObject *args)
{
  PyObject *capsule;
  CugContext *context;
  CugStream *stream;
  CugDLPackKind kind;
  gpointer managed;

  if (!PyArg_ParseTuple (args, "OO&O&", &capsule, helper_to_context, &context, helper_to_stream,
                         &stream) ||
      (managed = open_capsule (capsule, &kind)) == NULL)
    return NULL;

  Proxy *proxy = NULL;
  if (own_deleters[kind] == NULL || get_deleter (managed, kind) != own_deleters[kind])
    {
      proxy = new_proxy ();
      proxy->original = managed;
      proxy->kind = kind;
      proxy->managed.tensor = *get_description (managed, kind);
      proxy->managed.flags =
          kind == CUG_DLPACK_KIND_VERSIONED ? ((CugDLVersioned *) managed)->flags : 0;
    }

  /* Renamed first, so that no other thread takes it meanwhile. */
  CugTensor *tensor;
  GError *error = NULL;
  PyCapsule_SetName (capsule, used_names[kind]);
  WITHOUT_GIL (tensor =
                   cug_tensor_new_from_dlpack (context, proxy != NULL ? proxy : managed,
                                               proxy != NULL ? CUG_DLPACK_KIND_VERSIONED : kind,
                                               stream, &error));
  if (tensor == NULL)
    {
      PyCapsule_SetName (capsule, fresh_names[kind]);
      g_free (proxy);
    }
  return helper_return_object (tensor, error);
}

static PyObject *
get_capsule_address (PyObject *module, PyObject *capsule)
{
  CugDLPackKind kind;
  gpointer managed = open_capsule (capsule, &kind);

  return managed != NULL ? PyLong_FromVoidPtr (get_description (managed, kind)->data) : NULL;
}

static gboolean
read_numbers (PyObject *tuple, gint64 *numbers, Py_ssize_t n_numbers)
{
  for (Py_ssize_t i = 0; i < n_numbers; i++)
    {
      PyObject *item = PyTuple_GetItem (tuple, i);

      if (item == NULL || ((numbers[i] = PyLong_AsLongLong (item)) == -1 && PyErr_Occurred ()))
        return FALSE;
    }
  return TRUE;
}

static PyObject *
import_address (PyObject *module, PyObject *args)
{
  g_autofree Proxy *proxy = new_proxy ();
  CugDLTensor *description = &proxy->managed.tensor;
  PyObject *owner, *shape, *strides;
  int is_read_only;
  CugContext *context;
  CugStream *stream;

  if (!PyArg_ParseTuple (args, "OO&p(bb)O!OO&O&", &owner, helper_to_handle,
                         &description->byte_offset, &is_read_only, &description->type_code,
                         &description->type_bits, &PyTuple_Type, &shape, &strides,
                         helper_to_context, &context, helper_to_stream, &stream))
    return NULL;

  Py_ssize_t n_dimensions = PyTuple_Size (shape);
  if (n_dimensions > CUG_MAX_DIMENSIONS)
    return helper_raise_new (CUG_ERROR_INVALID_ARGUMENT,
                             _ ("A tensor has at most %d dimensions. Reshape the array."),
                             CUG_MAX_DIMENSIONS);
  if (!read_numbers (shape, proxy->shape, n_dimensions) ||
      (strides != Py_None && !read_numbers (strides, proxy->strides, n_dimensions)))
    return NULL;

  description->device_type = CUG_DL_DEVICE_CUDA;
  description->n_dimensions = (gint32) n_dimensions;
  description->type_lanes = 1;
  description->shape = proxy->shape;
  description->strides = strides != Py_None ? proxy->strides : NULL;
  proxy->managed.flags = is_read_only ? CUG_DL_FLAG_READ_ONLY : 0;
  proxy->managed.manager = Py_NewRef (owner);

  CugTensor *tensor;
  GError *error = NULL;
  WITHOUT_GIL (tensor = cug_tensor_new_from_dlpack (context, proxy, CUG_DLPACK_KIND_VERSIONED,
                                                    stream, &error));
  if (tensor != NULL)
    proxy = NULL;
  else
    Py_DECREF (owner);
  return helper_return_object (tensor, error);
}

PyMethodDef helper_dlpack_functions[] = {
  { "export_capsule", export_capsule, METH_VARARGS },
  { "import_capsule", import_capsule, METH_VARARGS },
  { "get_capsule_address", get_capsule_address, METH_O },
  { "import_address", import_address, METH_VARARGS },
  { NULL },
};
