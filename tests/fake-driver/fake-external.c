/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Another API's memory and semaphores, which are files here. Memory is any file that can be mapped,
 * or what lavapipe exports; images lie in it with packed rows. A semaphore is a file of 8 bytes,
 * which hold its value. */

#include "fake-memory-private.h"
#include "fake-queue-private.h"

#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct
{
  FakeObject parent;
  GBytes *storage;
  bool is_timeline;
} Import;

typedef struct
{
  FakeBlock block;
  Import *memory; /* held */
} MappedBuffer;

typedef struct
{
  FakeMipmap mipmap;
  Import *memory; /* held */
} MappedImage;

typedef struct
{
  FakeTask parent;
  uint64_t value;
} SemaphoreTask;

typedef struct
{
  void *start;
  size_t size;
} FileMapping;

static void
unmap_file (void *data)
{
  g_autofree FileMapping *mapping = data;

  munmap (mapping->start, mapping->size);
}

/* NULL unless @fd is a file with contents, for reading and writing. */
static GBytes *
map_file (int fd)
{
  struct stat status;

  if (fstat (fd, &status) != 0 || !S_ISREG (status.st_mode))
    return NULL;

  FileMapping mapping = { mmap (NULL, status.st_size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0),
                          status.st_size };
  if (mapping.start == MAP_FAILED)
    return NULL;
  return g_bytes_new_with_free_func (mapping.start, mapping.size, unmap_file,
                                     g_memdup2 (&mapping, sizeof mapping));
}

/* Lavapipe's file begins with its own size and the offset of the data, and repeats that offset just
 * before the data. Any other file is data from its start. */
static size_t
find_data (GBytes *file)
{
  size_t size;
  const size_t *words = g_bytes_get_data (file, &size);

  if (size < 2 * sizeof *words || words[0] != size)
    return 0;

  const size_t offset = words[1];
  const size_t index = offset / sizeof *words;
  return index > 2 && offset < size && words[index - 1] == offset ? offset : 0;
}

static void
finalize_import (FakeObject *object)
{
  g_bytes_unref (((Import *) object)->storage);
}

/* Buffers and images hold their memory until they are freed. */
static void
end_memory (FakeObject *object)
{
  if (object->is_borrowed && object->references > 1)
    fake_abort ("use after free: the external memory %#lx still has a buffer or an image",
                object->handle);
}

static const FakeClass memory_class = { FAKE_CUDA_EXTERNAL_MEMORY, sizeof (Import), false,
                                        end_memory, finalize_import };
static const FakeClass semaphore_class = { FAKE_CUDA_SEMAPHORE, sizeof (Import),
                                           .finalize = finalize_import };

CUresult
cuImportExternalMemory (CUexternalMemory *handle, const CUDA_EXTERNAL_MEMORY_HANDLE_DESC *wanted)
{
  static FakeCounter *counter;
  FAKE_GUARD = fake_enter (&counter, __func__, FAKE_NEEDS_CONTEXT);

  /* The descriptor goes with each UNKNOWN, also one that a test has asked for. */
  if (guard == CUDA_ERROR_UNKNOWN)
    close (wanted->handle.fd);
  FAKE_TRY (guard);
  FAKE_REQUIRE (wanted->type == CU_EXTERNAL_MEMORY_HANDLE_TYPE_OPAQUE_FD && wanted->size > 0 &&
                    wanted->flags <= CUDA_EXTERNAL_MEMORY_DEDICATED,
                INVALID_VALUE);
  g_autoptr (GBytes) file = map_file (wanted->handle.fd);

  if (file == NULL)
    close (wanted->handle.fd);
  FAKE_REQUIRE (file != NULL, UNKNOWN);
  const size_t offset = find_data (file);
  FAKE_REQUIRE (wanted->size <= g_bytes_get_size (file) - offset, INVALID_VALUE);

  Import *self = fake_object_new (&memory_class, fake_context_get_current ());
  self->storage = g_bytes_new_from_bytes (file, offset, wanted->size);
  close (wanted->handle.fd);
  *handle = FAKE_HANDLE (self);
  return CUDA_SUCCESS;
}

CUresult
cuDestroyExternalMemory (CUexternalMemory handle)
{
  FAKE_ENTER (HEALTH);
  return fake_object_release (FAKE_CUDA_EXTERNAL_MEMORY, (uintptr_t) handle);
}

static bool
has_room (const Import *self, size_t offset, size_t size)
{
  const size_t room = g_bytes_get_size (self->storage);

  return offset <= room && size <= room - offset;
}

static void
end_buffer (FakeObject *object)
{
  fake_block_end (object);
  fake_object_unref (((MappedBuffer *) object)->memory);
}

CUresult
cuExternalMemoryGetMappedBuffer (CUdeviceptr *address,
                                 CUexternalMemory handle,
                                 const CUDA_EXTERNAL_MEMORY_BUFFER_DESC *wanted)
{
  static const FakeClass buffer_class = { FAKE_CUDA_MEMORY, sizeof (MappedBuffer),
                                          .end = end_buffer };
  FAKE_ENTER (CONTEXT);
  FAKE_FIND (Import, self, EXTERNAL_MEMORY, handle);

  fake_object_check_current (self);
  FAKE_REQUIRE (wanted->flags == 0 && wanted->size > 0 &&
                    has_room (self, wanted->offset, wanted->size),
                INVALID_VALUE);

  uint8_t *data = (uint8_t *) g_bytes_get_data (self->storage, NULL) + wanted->offset;
  MappedBuffer *buffer =
      (MappedBuffer *) fake_block_new_for_data (&buffer_class, self->parent.context, 0, data,
                                                wanted->size);
  buffer->memory = fake_object_ref (self);
  *address = buffer->block.address;
  return CUDA_SUCCESS;
}

static void
end_image (FakeObject *object)
{
  MappedImage *self = (MappedImage *) object;

  g_ptr_array_unref (self->mipmap.levels);
  fake_object_unref (self->memory);
}

CUresult
cuExternalMemoryGetMappedMipmappedArray (CUmipmappedArray *mipmap,
                                         CUexternalMemory handle,
                                         const CUDA_EXTERNAL_MEMORY_MIPMAPPED_ARRAY_DESC *wanted)
{
  static const FakeClass image_class = { FAKE_CUDA_MIPMAP, sizeof (MappedImage), .end = end_image };
  FAKE_ENTER (CONTEXT);
  FAKE_FIND (Import, self, EXTERNAL_MEMORY, handle);
  g_autoptr (GPtrArray) levels = g_ptr_array_new_with_free_func (fake_object_end_part);
  CUDA_ARRAY3D_DESCRIPTOR shape = wanted->arrayDesc;
  size_t offset = wanted->offset;

  fake_object_check_current (self);
  FAKE_REQUIRE (fake_array_shape_is_valid (&shape) && wanted->numLevels > 0 &&
                    offset % FAKE_ALIGNMENT == 0,
                INVALID_VALUE);
  for (unsigned i = 0; i < wanted->numLevels; i++)
    {
      FAKE_REQUIRE (has_room (self, offset, fake_array_shape_get_size (&shape)), INVALID_VALUE);
      g_ptr_array_add (levels, fake_object_ref (fake_array_new_view (self->parent.context, &shape,
                                                                     self->storage, offset)));
      offset += fake_array_shape_get_size (&shape);
      fake_array_shape_halve (&shape);
    }

  MappedImage *image = fake_object_new (&image_class, self->parent.context);
  image->mipmap.levels = g_steal_pointer (&levels);
  image->memory = fake_object_ref (self);
  *mipmap = FAKE_HANDLE (image);
  return CUDA_SUCCESS;
}

CUresult
cuImportExternalSemaphore (CUexternalSemaphore *handle,
                           const CUDA_EXTERNAL_SEMAPHORE_HANDLE_DESC *wanted)
{
  FAKE_ENTER (CONTEXT);
  const bool is_timeline = wanted->type == CU_EXTERNAL_SEMAPHORE_HANDLE_TYPE_TIMELINE_SEMAPHORE_FD;

  FAKE_REQUIRE (is_timeline || wanted->type == CU_EXTERNAL_SEMAPHORE_HANDLE_TYPE_OPAQUE_FD,
                INVALID_VALUE);
  g_autoptr (GBytes) file = map_file (wanted->handle.fd);
  FAKE_REQUIRE (file != NULL && g_bytes_get_size (file) == sizeof (uint64_t), UNKNOWN);

  Import *self = fake_object_new (&semaphore_class, fake_context_get_current ());
  self->storage = g_steal_pointer (&file);
  self->is_timeline = is_timeline;
  close (wanted->handle.fd);
  *handle = FAKE_HANDLE (self);
  return CUDA_SUCCESS;
}

CUresult
cuDestroyExternalSemaphore (CUexternalSemaphore handle)
{
  FAKE_ENTER (HEALTH);
  return fake_object_release (FAKE_CUDA_SEMAPHORE, (uintptr_t) handle);
}

static uint64_t *
access_counter (const Import *self)
{
  if (self->parent.is_dead)
    fake_abort ("use after free: when the work ran, the semaphore %#lx was destroyed",
                self->parent.handle);
  return (uint64_t *) g_bytes_get_data (self->storage, NULL);
}

static bool
try_to_pass (const SemaphoreTask *wait)
{
  const Import *self = (Import *) wait->parent.object;
  uint64_t *counter = access_counter (self);

  return self->is_timeline ? __atomic_load_n (counter, __ATOMIC_SEQ_CST) >= wait->value
                           : __atomic_exchange_n (counter, 0, __ATOMIC_SEQ_CST) != 0;
}

static void
run_wait (FakeTask *task)
{
  while (fake_get_health () == CUDA_SUCCESS && !try_to_pass ((SemaphoreTask *) task))
    {
      fake_unlock (NULL);
      g_usleep (500);
      fake_lock ();
    }
}

static void
run_signal (FakeTask *task)
{
  const Import *self = (Import *) task->object;

  __atomic_store_n (access_counter (self), self->is_timeline ? ((SemaphoreTask *) task)->value : 1,
                    __ATOMIC_SEQ_CST);
}

static CUresult
submit (CUexternalSemaphore handle, uint64_t value, bool is_wait, CUstream stream_handle)
{
  FAKE_FIND (Import, self, SEMAPHORE, handle);
  FakeStream *stream;

  fake_object_check_current (self);
  FAKE_TRY (fake_stream_find_current (stream_handle, &stream));

  SemaphoreTask *task = is_wait ? fake_task_new (sizeof *task, FAKE_TASK_HOST, run_wait, self)
                                : fake_task_new (sizeof *task, FAKE_TASK_QUICK, run_signal, self);
  task->value = value;
  return fake_stream_submit (stream, task);
}

CUresult
cuWaitExternalSemaphoresAsync (const CUexternalSemaphore *handles,
                               const CUDA_EXTERNAL_SEMAPHORE_WAIT_PARAMS *parameters,
                               unsigned n,
                               CUstream stream)
{
  FAKE_ENTER (CONTEXT);
  for (unsigned i = 0; i < n; i++)
    FAKE_TRY (submit (handles[i], parameters[i].params.fence.value, true, stream));
  return CUDA_SUCCESS;
}

CUresult
cuSignalExternalSemaphoresAsync (const CUexternalSemaphore *handles,
                                 const CUDA_EXTERNAL_SEMAPHORE_SIGNAL_PARAMS *parameters,
                                 unsigned n,
                                 CUstream stream)
{
  FAKE_ENTER (CONTEXT);
  for (unsigned i = 0; i < n; i++)
    FAKE_TRY (submit (handles[i], parameters[i].params.fence.value, false, stream));
  return CUDA_SUCCESS;
}
