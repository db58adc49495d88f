/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Stream-ordered pools. What a pool keeps is only a number, but it does hand out addresses again. */

#include "fake-memory-private.h"
#include "fake-queue-private.h"

#define N_SPARE_RANGES 16

typedef struct
{
  uint64_t address;
  size_t capacity;
} Range;

typedef struct
{
  uint64_t stream;
  size_t capacity;
} Finished;

typedef struct
{
  FakeObject parent;
  cuuint64_t threshold;
  cuuint64_t used;
  cuuint64_t most_used;
  cuuint64_t reserved;
  cuuint64_t most_reserved;
  size_t held;     /* by blocks that are in use, or whose free is not retired */
  GQueue freeing;  /* blocks whose free has not run */
  GQueue finished; /* of Finished: frees that have run, and that no wait has retired */
  Range spare[N_SPARE_RANGES];
  unsigned next_spare;
} FakePool;

typedef struct
{
  FakeBlock parent;
  GList freeing_link;
  uint64_t freeing_stream; /* its handle; 0 while the block is in use */
  unsigned n_queued_frees;
} PoolBlock;

typedef struct
{
  FakeTask parent;
  size_t size; /* 0 to free */
} Change;

static GSList *pools;

static void
trim (FakePool *self, size_t keep)
{
  size_t reserved = MIN (self->reserved, MAX (keep, self->held));

  self->parent.context->gpu->used_bytes -= self->reserved - reserved;
  self->reserved = reserved;
}

static void
retire (FakePool *self, uint64_t stream)
{
  for (guint i = self->finished.length; i > 0; i--)
    {
      Finished *each = g_queue_pop_head (&self->finished);

      if (stream != 0 && each->stream != stream)
        g_queue_push_tail (&self->finished, each);
      else
        {
          self->held -= each->capacity;
          g_free (each);
        }
    }
}

void
fake_pools_retire_frees (uint64_t stream)
{
  for (const GSList *link = pools; link != NULL; link = link->next)
    {
      retire (link->data, stream);
      trim (link->data, ((FakePool *) link->data)->threshold);
    }
}

static void
end_pool (FakeObject *object)
{
  pools = g_slist_remove (pools, object);
  retire ((FakePool *) object, 0);
  trim ((FakePool *) object, 0);
}

static void
end_block (FakeObject *object)
{
  PoolBlock *block = (PoolBlock *) object;
  FakePool *self = (FakePool *) block->parent.pool;

  if (block->freeing_stream != 0)
    g_queue_unlink (&self->freeing, &block->freeing_link);
  self->used -= block->parent.size;
  if (fake_object_exists (FAKE_CUDA_STREAM, block->freeing_stream) && !self->parent.is_dead)
    g_queue_push_tail (&self->finished,
                       g_memdup2 (&(Finished){ block->freeing_stream, block->parent.capacity },
                                  sizeof (Finished)));
  else
    self->held -= block->parent.capacity;
  self->spare[self->next_spare++ % N_SPARE_RANGES] =
      (Range){ block->parent.address, block->parent.capacity };
  if (self->parent.is_dead)
    trim (self, 0);
  fake_block_end (object);
}

static const FakeClass pool_class = { FAKE_CUDA_POOL, sizeof (FakePool), true, end_pool };
static const FakeClass block_class = { FAKE_CUDA_MEMORY, sizeof (PoolBlock), true, end_block,
                                       fake_block_finalize };

CUresult
cuMemPoolCreate (CUmemoryPool *handle, const CUmemPoolProps *properties)
{
  FAKE_ENTER (CONTEXT);
  FakeContext *context = fake_context_get_current ();

  FAKE_REQUIRE (fake_get_attribute (CU_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED), NOT_SUPPORTED);
  FAKE_REQUIRE (properties->allocType == CU_MEM_ALLOCATION_TYPE_PINNED &&
                    properties->location.type == CU_MEM_LOCATION_TYPE_DEVICE,
                INVALID_VALUE);
  if (properties->location.id != context->gpu->ordinal)
    fake_abort ("wrong context: the pool is for another device");

  FakePool *self = fake_object_new (&pool_class, context);
  pools = g_slist_prepend (pools, self);
  *handle = FAKE_HANDLE (self);
  return CUDA_SUCCESS;
}

CUresult
cuMemPoolDestroy (CUmemoryPool handle)
{
  FAKE_ENTER (HEALTH);
  FAKE_TRY (fake_capture_check_unsafe_call ());
  FAKE_FIND (FakePool, self, POOL, handle);
  if (self->freeing.length > 0 || self->finished.length > 0)
    fake_abort ("use after free: no wait has covered a free, which can crash the real driver");
  return fake_object_release (FAKE_CUDA_POOL, (uintptr_t) handle);
}

CUresult
cuMemPoolTrimTo (CUmemoryPool handle, size_t keep)
{
  FAKE_ENTER (HEALTH);
  FAKE_FIND (FakePool, self, POOL, handle);
  FAKE_TRY (fake_capture_check_unsafe_call ());
  trim (self, keep);
  return CUDA_SUCCESS;
}

static cuuint64_t *
find_attribute (FakePool *self, CUmemPool_attribute attribute)
{
  switch (attribute)
    {
    case CU_MEMPOOL_ATTR_RELEASE_THRESHOLD:
      return &self->threshold;
    case CU_MEMPOOL_ATTR_RESERVED_MEM_CURRENT:
      return &self->reserved;
    case CU_MEMPOOL_ATTR_RESERVED_MEM_HIGH:
      return &self->most_reserved;
    case CU_MEMPOOL_ATTR_USED_MEM_CURRENT:
      return &self->used;
    case CU_MEMPOOL_ATTR_USED_MEM_HIGH:
      return &self->most_used;
    default:
      return NULL;
    }
}

CUresult
cuMemPoolGetAttribute (CUmemoryPool handle, CUmemPool_attribute attribute, void *value)
{
  FAKE_ENTER (HEALTH);
  FAKE_FIND (FakePool, self, POOL, handle);
  const cuuint64_t *field = find_attribute (self, attribute);

  FAKE_REQUIRE (field != NULL, NOT_SUPPORTED);
  *(cuuint64_t *) value = *field;
  return CUDA_SUCCESS;
}

CUresult
cuMemPoolSetAttribute (CUmemoryPool handle, CUmemPool_attribute attribute, void *value)
{
  FAKE_ENTER (HEALTH);
  FAKE_FIND (FakePool, self, POOL, handle);
  const cuuint64_t *field = find_attribute (self, attribute);

  /* The others only forbid kinds of reuse between streams, of which there is none here. */
  if (field == NULL)
    return CUDA_SUCCESS;
  if (field == &self->threshold)
    self->threshold = *(cuuint64_t *) value;
  else if (field == &self->most_used && *(cuuint64_t *) value == 0)
    self->most_used = self->used;
  else if (field == &self->most_reserved && *(cuuint64_t *) value == 0)
    self->most_reserved = self->reserved;
  else
    return CUDA_ERROR_INVALID_VALUE;
  return CUDA_SUCCESS;
}

static void
run_change (FakeTask *task)
{
  PoolBlock *block = (PoolBlock *) task->object;
  size_t size = ((Change *) task)->size;

  if (task->object->is_dead)
    fake_abort ("use after free: the free of %#lx was not ordered after its allocation",
                block->parent.address);
  block->parent.usable_size = size;
  fake_poison (block->parent.data, size);
  if (size == 0 && --block->n_queued_frees == 0 && block->freeing_stream != 0)
    fake_object_end (block);
}

static void
queue_change (PoolBlock *block, size_t size, FakeStream *stream)
{
  Change *change = fake_task_new (sizeof *change, FAKE_TASK_QUICK, run_change, block);

  change->size = block->parent.size = size;
  fake_queue_push (stream, &change->parent, NULL);
}

static CUresult
find_stream (CUstream handle, FakeStream **stream)
{
  FAKE_TRY (fake_stream_find_current (handle, stream));
  if ((*stream)->capture != NULL)
    fake_abort ("the memory of a graph is not modelled");
  FAKE_TRY (fake_capture_check_stream (*stream));
  return fake_capture_check_unsafe_call ();
}

/* Memory whose free is still queued may serve the same stream at once. */
static PoolBlock *
take_freeing_block (FakePool *self, size_t capacity, const FakeStream *stream)
{
  for (GList *link = self->freeing.head; link != NULL; link = link->next)
    {
      PoolBlock *block = link->data;

      if (block->parent.capacity == capacity && block->freeing_stream == stream->parent.handle)
        {
          g_queue_unlink (&self->freeing, link);
          block->freeing_stream = 0;
          block->parent.parent.is_borrowed = false;
          block->parent.id = fake_new_handle ();
          return block;
        }
    }
  return NULL;
}

static PoolBlock *
new_block (FakePool *self, size_t size)
{
  uint64_t address = 0;

  for (unsigned age = 1; age <= N_SPARE_RANGES && address == 0; age++)
    {
      Range *range = &self->spare[(self->next_spare - age) % N_SPARE_RANGES];

      if (range->capacity == fake_round_size (size))
        {
          address = range->address;
          range->capacity = 0;
        }
    }

  PoolBlock *block = fake_block_new (&block_class, fake_context_get_current (), address, size);
  block->parent.pool = fake_object_ref (self);
  block->freeing_link.data = block;
  self->held += block->parent.capacity;
  return block;
}

CUresult
cuMemAllocFromPoolAsync (CUdeviceptr *address,
                         size_t size,
                         CUmemoryPool handle,
                         CUstream stream_handle)
{
  FAKE_ENTER (CONTEXT);
  FAKE_FIND (FakePool, self, POOL, handle);
  FakeStream *stream;

  fake_object_check_current (self);
  FAKE_TRY (find_stream (stream_handle, &stream));
  *address = 0;
  if (size == 0)
    return CUDA_SUCCESS;

  FAKE_REQUIRE (size <= fake_get_memory_limit (), OUT_OF_MEMORY);
  size_t needed = fake_round_size (self->used + size);
  if (needed > self->reserved)
    {
      FAKE_TRY (fake_gpu_reserve (self->parent.context->gpu, needed - self->reserved));
      self->reserved = needed;
    }
  self->used += size;
  self->most_used = MAX (self->most_used, self->used);
  self->most_reserved = MAX (self->most_reserved, self->reserved);

  PoolBlock *block = take_freeing_block (self, fake_round_size (size), stream);
  if (block == NULL)
    block = new_block (self, size);
  queue_change (block, size, stream);
  *address = block->parent.address;
  return CUDA_SUCCESS;
}

CUresult
cuMemFreeAsync (CUdeviceptr address, CUstream stream_handle)
{
  FAKE_ENTER (CONTEXT);
  PoolBlock *block = (PoolBlock *) fake_block_find_to_free (FAKE_CUDA_MEMORY, address);
  FakePool *self = (FakePool *) block->parent.pool;
  FakeStream *stream;

  if (self == NULL)
    fake_abort ("the memory at %#llx is not from a pool", address);
  FAKE_TRY (find_stream (stream_handle, &stream));
  fake_object_claim (block);

  self->used -= block->parent.size;
  block->freeing_stream = stream->parent.handle;
  block->n_queued_frees++;
  g_queue_push_head_link (&self->freeing, &block->freeing_link);
  queue_change (block, 0, stream);
  return CUDA_SUCCESS;
}
