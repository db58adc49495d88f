/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Primary, private and green contexts, and each thread's stack of them. */

#include "fake-memory-private.h"
#include "fake-queue-private.h"

#include <stdio.h>

static GHashTable *
get_contexts (void)
{
  static GHashTable *contexts;

  if (contexts == NULL)
    contexts = g_hash_table_new (NULL, NULL);
  return contexts;
}

static FakeContext *
new_context (FakeGpu *gpu)
{
  FakeContext *self = g_new0 (FakeContext, 1);

  self->handle = (CUcontext) (uintptr_t) fake_new_handle ();
  self->gpu = gpu;
  self->n_multiprocessors = fake_get_attribute (CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT);
  g_hash_table_insert (get_contexts (), self->handle, self);
  return self;
}

static void
activate (FakeContext *self)
{
  static unsigned long long last_id;

  if (!self->is_active)
    self->id = ++last_id;
  self->is_active = true;
}

static void
deactivate (FakeContext *self, bool is_reset)
{
  fake_queue_wait_for_context (self);

  /* Another thread may have retained it during the wait. */
  if (self->n_retains > 0 && !is_reset)
    return;
  self->is_active = false;
  self->has_had_callback = false;
  g_clear_pointer (&self->default_streams, g_slist_free);
  fake_objects_end_with_context (self, is_reset);
}

void
fake_contexts_end_thread (unsigned thread)
{
  g_autoptr (GList) contexts = g_hash_table_get_values (get_contexts ());

  for (const GList *each = contexts; each != NULL; each = each->next)
    {
      const FakeContext *context = each->data;

      for (const GSList *link = context->default_streams; link != NULL; link = link->next)
        {
          const FakeStream *stream = link->data;

          if (stream->thread == thread && stream->n_done < stream->n_queued &&
              !context->has_had_callback)
            fake_abort ("a thread ended before it, in a context that has had no stream callback");
        }
    }
}

static FakeContext *
look_up (CUcontext handle)
{
  FakeContext *self = g_hash_table_lookup (get_contexts (), handle);

  if (self == NULL)
    fake_abort ("dead handle: %p never was a context", (void *) handle);
  return self;
}

FakeContext *
fake_context_get_current (void)
{
  const FakeThread *thread = fake_thread ();

  return thread->depth > 0 ? thread->stack[thread->depth - 1] : NULL;
}

CUresult
fake_context_find (CUcontext handle, FakeContext **context)
{
  *context = handle != NULL ? look_up (handle) : fake_context_get_current ();
  FAKE_REQUIRE (*context != NULL, INVALID_CONTEXT);
  FAKE_REQUIRE ((*context)->is_active, CONTEXT_IS_DESTROYED);
  return CUDA_SUCCESS;
}

CUresult
fake_context_check_current (void)
{
  FakeContext *current;

  return fake_context_find (NULL, &current);
}

int
fake_contexts_count (bool print)
{
  GHashTableIter iter;
  FakeContext *context;
  int count = 0;

  g_hash_table_iter_init (&iter, get_contexts ());
  while (g_hash_table_iter_next (&iter, NULL, (void **) &context))
    {
      if (!context->is_active)
        continue;
      count++;
      if (print)
        fprintf (stderr, "fake CUDA driver: live %scontext %p\n",
                 context == context->gpu->primary ? "primary " : "", (void *) context->handle);
    }
  return count;
}

static void
push (FakeContext *self)
{
  FakeThread *thread = fake_thread ();

  if (thread->depth == FAKE_MAX_CONTEXT_DEPTH)
    fake_abort ("contexts are pushed and never popped");
  thread->stack[thread->depth++] = self;
}

static FakeContext *
retain_primary (FakeGpu *gpu)
{
  if (gpu->primary == NULL)
    gpu->primary = new_context (gpu);
  gpu->primary->n_retains++;
  activate (gpu->primary);
  return gpu->primary;
}

static void
release_primary (FakeGpu *gpu)
{
  if (gpu->primary == NULL || gpu->primary->n_retains == 0)
    fake_abort ("double free: the primary context is not retained");
  if (--gpu->primary->n_retains == 0)
    deactivate (gpu->primary, false);
}

#define ENTER_FOR_GPU(needs, device)     \
  FAKE_ENTER (needs);                    \
  FakeGpu *gpu = fake_gpu_find (device); \
  FAKE_REQUIRE (gpu != NULL, INVALID_DEVICE)

CUresult
cuDevicePrimaryCtxRetain (CUcontext *handle, CUdevice device)
{
  ENTER_FOR_GPU (INIT, device);
  if (gpu->primary == NULL || !gpu->primary->is_active)
    FAKE_TRY (fake_get_health ());
  *handle = retain_primary (gpu)->handle;
  return CUDA_SUCCESS;
}

CUresult
cuDevicePrimaryCtxRelease (CUdevice device)
{
  ENTER_FOR_GPU (INIT, device);
  release_primary (gpu);
  return CUDA_SUCCESS;
}

CUresult
cuDevicePrimaryCtxReset (CUdevice device)
{
  ENTER_FOR_GPU (INIT, device);
  if (gpu->primary != NULL)
    deactivate (gpu->primary, true);
  return CUDA_SUCCESS;
}

CUresult
cuDevicePrimaryCtxGetState (CUdevice device, unsigned *flags, int *is_active)
{
  ENTER_FOR_GPU (INIT, device);
  *flags = 0;
  *is_active = gpu->primary != NULL && gpu->primary->is_active;
  return CUDA_SUCCESS;
}

CUresult
cuCtxCreate (CUcontext *handle, unsigned flags, CUdevice device)
{
  ENTER_FOR_GPU (HEALTH, device);
  FakeContext *self = new_context (gpu);

  activate (self);
  push (self);
  *handle = self->handle;
  return CUDA_SUCCESS;
}

CUresult
cuCtxDestroy (CUcontext handle)
{
  FAKE_ENTER (INIT);
  FAKE_REQUIRE (handle != NULL, INVALID_VALUE);
  FakeContext *self = look_up (handle);

  FAKE_REQUIRE (self != self->gpu->primary && !self->is_green, INVALID_CONTEXT);
  if (!self->is_active)
    fake_abort ("double free: the context was destroyed already");
  deactivate (self, false);
  if (fake_context_get_current () == self)
    fake_thread ()->depth--;
  return CUDA_SUCCESS;
}

CUresult
cuCtxGetCurrent (CUcontext *handle)
{
  FAKE_ENTER (INIT);
  const FakeContext *current = fake_context_get_current ();

  *handle = current != NULL ? current->handle : NULL;
  return CUDA_SUCCESS;
}

static FakeContext *
look_up_to_enter (CUcontext handle)
{
  FakeContext *self = look_up (handle);

  if (!self->is_active && self != self->gpu->primary)
    fake_abort ("dead handle: the context %p was destroyed", (void *) handle);
  return self;
}

CUresult
cuCtxPushCurrent (CUcontext handle)
{
  FAKE_ENTER (INIT);
  FAKE_REQUIRE (handle != NULL, INVALID_VALUE);
  push (look_up_to_enter (handle));
  return CUDA_SUCCESS;
}

CUresult
cuCtxPopCurrent (CUcontext *handle)
{
  FAKE_ENTER (INIT);
  const FakeContext *current = fake_context_get_current ();

  FAKE_REQUIRE (current != NULL, INVALID_CONTEXT);
  fake_thread ()->depth--;
  if (handle != NULL)
    *handle = current->handle;
  return CUDA_SUCCESS;
}

CUresult
cuCtxSetCurrent (CUcontext handle)
{
  FAKE_ENTER (INIT);
  if (fake_context_get_current () != NULL)
    fake_thread ()->depth--;
  if (handle != NULL)
    push (look_up_to_enter (handle));
  return CUDA_SUCCESS;
}

CUresult
cuCtxGetDevice (CUdevice *device)
{
  FAKE_ENTER (INIT);
  FAKE_REQUIRE (fake_context_get_current () != NULL, INVALID_CONTEXT);
  *device = fake_context_get_current ()->gpu->ordinal;
  return CUDA_SUCCESS;
}

CUresult
cuCtxGetId (CUcontext handle, unsigned long long *id)
{
  FAKE_ENTER (INIT);
  FakeContext *self;

  FAKE_TRY (fake_context_find (handle, &self));
  *id = self->id;
  return CUDA_SUCCESS;
}

CUresult
cuCtxSynchronize (void)
{
  FAKE_ENTER (CONTEXT);
  FAKE_TRY (fake_capture_check_context_wait (fake_context_get_current ()));
  FAKE_TRY (fake_queue_wait_for_context (fake_context_get_current ()));
  fake_pools_retire_frees (0);
  return CUDA_SUCCESS;
}

#if CUDA_VERSION >= 12040

#define PARTITION_STEP 8

CUresult
cuDeviceGetDevResource (CUdevice device, CUdevResource *resource, CUdevResourceType type)
{
  ENTER_FOR_GPU (INIT, device);
  FAKE_REQUIRE (type == CU_DEV_RESOURCE_TYPE_SM, INVALID_RESOURCE_TYPE);
  *resource = (CUdevResource){ .type = type };
  resource->sm.smCount = fake_get_attribute (CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT);
  return CUDA_SUCCESS;
}

CUresult
cuDevSmResourceSplitByCount (CUdevResource *groups,
                             unsigned *n_groups,
                             const CUdevResource *whole,
                             CUdevResource *remainder,
                             unsigned flags,
                             unsigned at_least)
{
  FAKE_ENTER (INIT);
  FAKE_REQUIRE (whole->type == CU_DEV_RESOURCE_TYPE_SM, INVALID_RESOURCE_TYPE);
  FAKE_REQUIRE (at_least <= whole->sm.smCount, INVALID_RESOURCE_CONFIGURATION);
  CUdevResource group = *whole;

  group.sm.smCount = (MAX (at_least, 1) + PARTITION_STEP - 1) / PARTITION_STEP * PARTITION_STEP;
  *n_groups = MIN (groups != NULL ? *n_groups : G_MAXUINT, whole->sm.smCount / group.sm.smCount);
  for (unsigned i = 0; groups != NULL && i < *n_groups; i++)
    groups[i] = group;
  if (remainder != NULL)
    {
      *remainder = *whole;
      remainder->sm.smCount -= *n_groups * group.sm.smCount;
    }
  return CUDA_SUCCESS;
}

/* Nothing frees a description, so it is just the number of multiprocessors. */
CUresult
cuDevResourceGenerateDesc (CUdevResourceDesc *description, CUdevResource *resources, unsigned n)
{
  FAKE_ENTER (INIT);
  uintptr_t n_multiprocessors = 0;

  for (unsigned i = 0; i < n; i++)
    n_multiprocessors += resources[i].sm.smCount;
  FAKE_REQUIRE (n_multiprocessors > 0, INVALID_VALUE);
  *description = (CUdevResourceDesc) n_multiprocessors;
  return CUDA_SUCCESS;
}

/* A green context's two handles differ in their lowest bit, so that neither passes for the other. */
static void *
other_handle (void *handle)
{
  return (void *) ((uintptr_t) handle ^ 1);
}

CUresult
cuGreenCtxCreate (CUgreenCtx *handle,
                  CUdevResourceDesc description,
                  CUdevice device,
                  unsigned flags)
{
  ENTER_FOR_GPU (HEALTH, device);
  FAKE_REQUIRE (description != NULL && flags == CU_GREEN_CTX_DEFAULT_STREAM, INVALID_VALUE);
  FakeContext *self = new_context (gpu);

  retain_primary (gpu);
  self->is_green = true;
  self->n_multiprocessors = (uintptr_t) description;
  activate (self);
  *handle = other_handle (self->handle);
  return CUDA_SUCCESS;
}

CUresult
cuGreenCtxDestroy (CUgreenCtx handle)
{
  FAKE_ENTER (INIT);
  FakeContext *self = look_up_to_enter (other_handle (handle));

  deactivate (self, false);
  release_primary (self->gpu);
  return CUDA_SUCCESS;
}

CUresult
cuCtxFromGreenCtx (CUcontext *context, CUgreenCtx handle)
{
  FAKE_ENTER (INIT);
  *context = look_up_to_enter (other_handle (handle))->handle;
  return CUDA_SUCCESS;
}

#endif
