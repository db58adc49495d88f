/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Copies between the caller's host memory and linear memory. */

#include <cugraphics/memory/cug-memory-private.h>

/* The driver takes a smaller upload to the device without waiting for the stream. */
#define LARGE_UPLOAD ((gsize) 1 << 20)

/* A copy with pageable memory that waits for its stream does so inside the driver's lock, and other
 * threads can then not even record an event. Waiting beforehand holds up nobody else. */
gboolean
cug_work_prepare_host_copy (CugWork *work,
                            const CugMemory *memory,
                            CugAccess access,
                            gsize size,
                            GError **error)
{
  gboolean would_wait =
      access == CUG_ACCESS_READ || size >= LARGE_UPLOAD || (memory != NULL && memory->is_pinned);

  return !would_wait || cug_work_synchronize (work, error);
}

gboolean
cug_work_finish_upload (CugWork *work, gconstpointer data, GError **error)
{
  CUpointer_attribute attribute = CU_POINTER_ATTRIBUTE_MEMORY_TYPE;
  unsigned int type = 0;
  void *value = &type;

  /* The driver copies pageable memory before it returns, and reads pinned memory later. */
  if (!CUG_CALL (work->context, error, PointerGetAttributes, 1, &attribute, &value,
                 (guintptr) data))
    {
      cug_work_synchronize (work, NULL);
      return FALSE;
    }
  return type == 0 || cug_work_synchronize (work, error);
}

gboolean
cug_work_upload (CugWork *work, CUdeviceptr address, gconstpointer data, gsize size, GError **error)
{
  return CUG_CALL (work->context, error, MemcpyAsync, address, (guintptr) data, size,
                   work->handle) &&
         cug_work_finish_upload (work, data, error);
}

gboolean
cug_work_download (CugWork *work, gpointer data, CUdeviceptr address, gsize size, GError **error)
{
  if (!CUG_CALL (work->context, error, MemcpyAsync, (guintptr) data, address, size, work->handle))
    return FALSE;
  if (cug_work_synchronize (work, error))
    return TRUE;

  /* The caller is about to free @data, so the copy must not be left running. */
  cug_work_synchronize (work, NULL);
  return FALSE;
}
