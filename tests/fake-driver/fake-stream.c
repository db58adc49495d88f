/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "fake-memory-private.h"
#include "fake-queue-private.h"

#define GREATEST_PRIORITY (-5)

typedef struct
{
  FakeTask parent;
  CUhostFn function;
  CUstreamCallback callback;
  CUstream stream;
  void *data;
} HostCall;

typedef struct
{
  FakeTask parent;
  CUdeviceptr address;
  uint32_t value;
  unsigned flags;
} ValueWait;

static void
end_stream (FakeObject *object)
{
  fake_capture_forget_stream ((FakeStream *) object);
}

static const FakeClass stream_class = { FAKE_CUDA_STREAM, sizeof (FakeStream), .end = end_stream };

/* With a @thread of 0, the legacy one. */
static FakeStream *
get_default_stream (FakeContext *context, unsigned thread)
{
  for (const GSList *link = context->default_streams; link != NULL; link = link->next)
    if (((FakeStream *) link->data)->thread == thread)
      return link->data;

  FakeStream *self = fake_object_new (&stream_class, context);
  self->parent.is_borrowed = true;
  self->is_legacy = thread == 0;
  self->thread = thread;
  context->default_streams = g_slist_append (context->default_streams, self);
  return self;
}

FakeStream *
fake_stream_get_legacy (FakeContext *context)
{
  return get_default_stream (context, 0);
}

CUresult
fake_stream_find (CUstream handle, FakeStream **stream)
{
  if (handle != NULL && handle != CU_STREAM_LEGACY && handle != CU_STREAM_PER_THREAD)
    {
      *stream = fake_object_find (FAKE_CUDA_STREAM, (uintptr_t) handle);
      return CUDA_SUCCESS;
    }

  FAKE_TRY (fake_context_check_current ());
  fake_thread ()->has_own_stream |= handle == CU_STREAM_PER_THREAD;
  *stream = get_default_stream (fake_context_get_current (),
                                handle == CU_STREAM_PER_THREAD ? fake_thread ()->id : 0);
  return CUDA_SUCCESS;
}

CUresult
fake_stream_find_current (CUstream handle, FakeStream **stream)
{
  FAKE_TRY (fake_stream_find (handle, stream));
  fake_object_check_current (*stream);
  return CUDA_SUCCESS;
}

CUresult
fake_stream_submit (FakeStream *self, void *task)
{
  CUresult result = fake_capture_check_stream (self);

  if (result != CUDA_SUCCESS)
    fake_task_unref (task);
  else if (self->capture != NULL)
    fake_capture_add (self, task);
  else
    fake_queue_push (self, task, NULL);
  return result;
}

#define ENTER_FOR_STREAM(handle) \
  FAKE_ENTER (HEALTH);           \
  FakeStream *self;              \
  FAKE_TRY (fake_stream_find (handle, &self))

static CUresult
create_stream (CUstream *handle, unsigned flags, int priority)
{
  FAKE_REQUIRE (handle != NULL && flags <= CU_STREAM_NON_BLOCKING, INVALID_VALUE);
  FakeStream *self = fake_object_new (&stream_class, fake_context_get_current ());

  self->flags = flags;
  self->priority = CLAMP (priority, GREATEST_PRIORITY, 0);
  *handle = FAKE_HANDLE (self);
  return CUDA_SUCCESS;
}

CUresult
cuStreamCreate (CUstream *handle, unsigned flags)
{
  FAKE_ENTER (CONTEXT);
  return create_stream (handle, flags, 0);
}

CUresult
cuStreamCreateWithPriority (CUstream *handle, unsigned flags, int priority)
{
  FAKE_ENTER (CONTEXT);
  return create_stream (handle, flags, priority);
}

CUresult
cuCtxGetStreamPriorityRange (int *least, int *greatest)
{
  FAKE_ENTER (CONTEXT);
  if (least != NULL)
    *least = 0;
  if (greatest != NULL)
    *greatest = GREATEST_PRIORITY;
  return CUDA_SUCCESS;
}

CUresult
cuStreamDestroy (CUstream handle)
{
  FAKE_ENTER (HEALTH);
  fake_pools_retire_frees ((uintptr_t) handle);
  return fake_object_release (FAKE_CUDA_STREAM, (uintptr_t) handle);
}

CUresult
cuStreamGetCtx (CUstream handle, CUcontext *context)
{
  ENTER_FOR_STREAM (handle);
  *context = self->parent.context->handle;
  return CUDA_SUCCESS;
}

CUresult
cuStreamGetFlags (CUstream handle, unsigned *flags)
{
  ENTER_FOR_STREAM (handle);
  *flags = self->flags;
  return CUDA_SUCCESS;
}

CUresult
cuStreamGetPriority (CUstream handle, int *priority)
{
  ENTER_FOR_STREAM (handle);
  *priority = self->priority;
  return CUDA_SUCCESS;
}

/* The legacy stream is idle only when the streams that order with it are. */
static CUresult
prepare_to_wait (FakeStream *self)
{
  FAKE_TRY (fake_capture_check_none (self));
  FAKE_TRY (fake_capture_check_unsafe_call ());
  if (self->is_legacy && fake_queue_has_blocking_work (self->parent.context))
    fake_queue_push (self, NULL, NULL);
  return CUDA_SUCCESS;
}

CUresult
cuStreamQuery (CUstream handle)
{
  ENTER_FOR_STREAM (handle);
  FAKE_TRY (prepare_to_wait (self));
  return fake_queue_poll (fake_stream_get_end (self));
}

CUresult
cuStreamSynchronize (CUstream handle)
{
  ENTER_FOR_STREAM (handle);
  FAKE_TRY (prepare_to_wait (self));
  FAKE_TRY (fake_queue_wait (fake_stream_get_end (self)));
  fake_pools_retire_frees (self->parent.handle);
  return CUDA_SUCCESS;
}

static void
run_host_call (FakeTask *task)
{
  const HostCall *call = (HostCall *) task;
  CUresult status = fake_get_health ();

  fake_thread ()->is_in_callback = true;
  fake_unlock (NULL);
  if (call->callback != NULL)
    call->callback (call->stream, status, call->data);
  else
    call->function (call->data);
  fake_lock ();
  fake_thread ()->is_in_callback = false;
}

CUresult
cuLaunchHostFunc (CUstream handle, CUhostFn function, void *data)
{
  ENTER_FOR_STREAM (handle);
  FAKE_REQUIRE (function != NULL, INVALID_VALUE);
  HostCall *call = fake_task_new (sizeof *call, FAKE_TASK_HOST, run_host_call, NULL);

  call->function = function;
  call->data = data;
  return fake_stream_submit (self, call);
}

CUresult
cuStreamAddCallback (CUstream handle, CUstreamCallback callback, void *data, unsigned flags)
{
  ENTER_FOR_STREAM (handle);
  FAKE_REQUIRE (callback != NULL && flags == 0, INVALID_VALUE);
  FAKE_TRY (fake_capture_check_none (self));
  HostCall *call = fake_task_new (sizeof *call, FAKE_TASK_CALLBACK, run_host_call, NULL);

  self->parent.context->has_had_callback = true;
  call->callback = callback;
  call->stream = handle;
  call->data = data;
  return fake_stream_submit (self, call);
}

static bool
has_value (const ValueWait *wait)
{
  uint32_t value = g_atomic_int_get ((int *) fake_memory_access (wait->address, 4, NULL));

  return wait->flags == CU_STREAM_WAIT_VALUE_EQ ? value == wait->value
                                                : (int32_t) (value - wait->value) >= 0;
}

static void
run_value_wait (FakeTask *task)
{
  while (fake_get_health () == CUDA_SUCCESS && !has_value ((ValueWait *) task))
    {
      fake_unlock (NULL);
      g_usleep (500);
      fake_lock ();
    }
}

CUresult
cuStreamWaitValue32 (CUstream handle, CUdeviceptr address, cuuint32_t value, unsigned flags)
{
  ENTER_FOR_STREAM (handle);
  FAKE_REQUIRE (flags <= CU_STREAM_WAIT_VALUE_EQ, NOT_SUPPORTED);
  FAKE_TRY (fake_memory_check (address, 4));
  ValueWait *wait = fake_task_new (sizeof *wait, FAKE_TASK_HOST, run_value_wait, NULL);

  wait->address = address;
  wait->value = value;
  wait->flags = flags;
  return fake_stream_submit (self, wait);
}
