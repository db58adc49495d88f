/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Host data by the buffer protocol. PyGObject would convert it one byte at a time. */

#include "helper.h"

typedef enum
{
  UPLOAD,
  DOWNLOAD,
} Direction;

static gboolean
transfer (Direction direction,
          gpointer resource,
          gpointer data,
          gsize size,
          gsize offset,
          CugStream *stream,
          GError **error)
{
  if (CUG_IS_BUFFER (resource))
    return direction == UPLOAD ? cug_buffer_write_data (resource, data, size, offset, stream, error)
                               : cug_buffer_read_data (resource, data, size, offset, stream, error);
  if (CUG_IS_TENSOR (resource))
    return direction == UPLOAD ? cug_tensor_write_data (resource, data, size, stream, error)
                               : cug_tensor_read_data (resource, data, size, stream, error);
  return direction == UPLOAD ? cug_array_write_data (resource, data, size, stream, error)
                             : cug_array_read_data (resource, data, size, stream, error);
}

static int
to_memory (PyObject *object, void *result)
{
  gpointer memory = helper_peek (object, CUG_TYPE_TENSOR);

  if (memory == NULL)
    memory = helper_peek (object, CUG_TYPE_ARRAY);
  if (memory == NULL)
    memory = helper_unwrap (object, CUG_TYPE_BUFFER);
  return (*(gpointer *) result = memory) != NULL;
}

static PyObject *
transfer_view (Direction direction, const char *format, PyObject *args)
{
  g_auto (Py_buffer) view = { 0 };
  gpointer resource;
  gsize offset;
  CugStream *stream;
  GError *error = NULL;

  if (!PyArg_ParseTuple (args, format, to_memory, &resource, &view, helper_to_size, &offset,
                         helper_to_stream, &stream))
    return NULL;
  WITHOUT_GIL (transfer (direction, resource, view.buf, view.len, offset, stream, &error));
  return helper_return_none (error);
}

static PyObject *
upload (PyObject *module, PyObject *args)
{
  return transfer_view (UPLOAD, "O&y*O&O&", args);
}

static PyObject *
download_into (PyObject *module, PyObject *args)
{
  return transfer_view (DOWNLOAD, "O&w*O&O&", args);
}

static PyObject *
download (PyObject *module, PyObject *args)
{
  gpointer resource;
  Py_ssize_t size;
  gsize offset;
  CugStream *stream;
  GError *error = NULL;

  if (!PyArg_ParseTuple (args, "O&nO&O&", to_memory, &resource, &size, helper_to_size, &offset,
                         helper_to_stream, &stream))
    return NULL;

  g_autoptr (PyObject) bytes = PyBytes_FromStringAndSize (NULL, size);
  if (bytes == NULL)
    return NULL;

  char *data = PyBytes_AsString (bytes);
  WITHOUT_GIL (transfer (DOWNLOAD, resource, data, size, offset, stream, &error));
  return error != NULL ? helper_raise (error) : g_steal_pointer (&bytes);
}

static PyObject *
copy_to_gbytes (PyObject *module, PyObject *data)
{
  g_auto (Py_buffer) view = { 0 };
  gpointer copy;

  if (PyObject_GetBuffer (data, &view, PyBUF_SIMPLE) < 0)
    return NULL;
  if ((copy = g_try_malloc (MAX (view.len, 1))) == NULL)
    return PyErr_NoMemory ();
  WITHOUT_GIL (memcpy (copy, view.buf, view.len));
  return pyg_boxed_new (G_TYPE_BYTES, g_bytes_new_take (copy, view.len), FALSE, TRUE);
}

static PyObject *
copy_from_gbytes (PyObject *module, PyObject *object)
{
  if (!pyg_boxed_check (object, G_TYPE_BYTES))
    return helper_raise_wrong_type (object, "GLib", "Bytes");

  gsize size;
  const char *data = g_bytes_get_data (pyg_boxed_get (object, GBytes), &size);
  return PyBytes_FromStringAndSize (data, (Py_ssize_t) size);
}

PyMethodDef helper_transfer_functions[] = {
  { "upload", upload, METH_VARARGS },
  { "download", download, METH_VARARGS },
  { "download_into", download_into, METH_VARARGS },
  { "copy_to_gbytes", copy_to_gbytes, METH_O },
  { "copy_from_gbytes", copy_from_gbytes, METH_O },
  { NULL },
};
