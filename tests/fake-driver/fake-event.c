/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "fake-memory-private.h"
#include "fake-queue-private.h"

#include <time.h>

typedef struct
{
  FakeObject parent;
  unsigned flags;
  FakePoint point;
  uint64_t n_records;
  double milliseconds;

  FakeCapture *capture; /* held, if that is where it was last recorded */
  FakeClock clock;
} FakeEvent;

typedef struct
{
  FakeTask parent;
  uint64_t number;
} Record;

static void
forget_record (FakeObject *object)
{
  FakeEvent *self = (FakeEvent *) object;

  fake_point_set (&self->point, NULL);
  g_clear_pointer (&self->capture, fake_capture_unref);
}

static const FakeClass event_class = { FAKE_CUDA_EVENT, sizeof (FakeEvent), .end = forget_record };

CUresult
cuEventCreate (CUevent *handle, unsigned flags)
{
  FAKE_ENTER (CONTEXT);
  FAKE_REQUIRE (flags <= (CU_EVENT_BLOCKING_SYNC | CU_EVENT_DISABLE_TIMING), INVALID_VALUE);
  FakeEvent *self = fake_object_new (&event_class, fake_context_get_current ());

  self->flags = flags;
  *handle = FAKE_HANDLE (self);
  return CUDA_SUCCESS;
}

CUresult
cuEventDestroy (CUevent handle)
{
  FAKE_ENTER (HEALTH);
  return fake_object_release (FAKE_CUDA_EVENT, (uintptr_t) handle);
}

static void
run_record (FakeTask *task)
{
  FakeEvent *self = (FakeEvent *) task->object;
  struct timespec now;

  clock_gettime (CLOCK_MONOTONIC, &now);
  if (((Record *) task)->number == self->n_records)
    self->milliseconds = (double) now.tv_sec * 1e3 + (double) now.tv_nsec / 1e6;
}

CUresult
cuEventRecord (CUevent handle, CUstream stream_handle)
{
  FAKE_ENTER (HEALTH);
  FAKE_FIND (FakeEvent, self, EVENT, handle);
  FakeStream *stream;

  FAKE_TRY (fake_stream_find (stream_handle, &stream));
  FAKE_REQUIRE (stream->parent.context == self->parent.context, INVALID_HANDLE);
  FAKE_TRY (fake_capture_check_stream (stream));

  forget_record (&self->parent);
  if (stream->capture != NULL)
    {
      self->capture = g_rc_box_acquire (stream->capture);
      self->clock = stream->clock;
      return CUDA_SUCCESS;
    }

  Record *record = fake_task_new (sizeof *record, FAKE_TASK_QUICK, run_record, self);
  record->number = ++self->n_records;
  fake_queue_push (stream, &record->parent, NULL);
  fake_point_set (&self->point, stream);
  return CUDA_SUCCESS;
}

static CUresult
check_not_captured (const FakeEvent *self)
{
  if (self->capture == NULL)
    return CUDA_SUCCESS;
  FAKE_REQUIRE (!fake_capture_is_over (self->capture), INVALID_VALUE);
  return fake_capture_invalidate (self->capture, CUDA_ERROR_CAPTURED_EVENT);
}

CUresult
cuEventQuery (CUevent handle)
{
  FAKE_ENTER (HEALTH);
  FAKE_FIND (FakeEvent, self, EVENT, handle);
  FAKE_TRY (check_not_captured (self));
  FAKE_TRY (fake_capture_check_unsafe_call ());
  return fake_queue_poll (self->point);
}

CUresult
cuEventSynchronize (CUevent handle)
{
  FAKE_ENTER (HEALTH);
  FAKE_FIND (FakeEvent, self, EVENT, handle);
  FAKE_TRY (check_not_captured (self));
  FAKE_TRY (fake_capture_check_unsafe_call ());

  uint64_t stream = self->point.stream != NULL ? self->point.stream->parent.handle : 0;
  FAKE_TRY (fake_queue_wait (self->point));
  if (stream != 0)
    fake_pools_retire_frees (stream);
  return CUDA_SUCCESS;
}

CUresult
cuEventElapsedTime (float *milliseconds, CUevent start_handle, CUevent end_handle)
{
  FAKE_ENTER (HEALTH);
  FAKE_FIND (FakeEvent, start, EVENT, start_handle);
  FAKE_FIND (FakeEvent, end, EVENT, end_handle);

  FAKE_TRY (check_not_captured (start));
  FAKE_TRY (check_not_captured (end));
  FAKE_REQUIRE (start->parent.context == end->parent.context && start->point.stream != NULL &&
                    end->point.stream != NULL &&
                    !((start->flags | end->flags) & CU_EVENT_DISABLE_TIMING),
                INVALID_HANDLE);
  FAKE_TRY (fake_queue_poll (end->point));
  FAKE_TRY (fake_queue_poll (start->point));
  *milliseconds = (float) (end->milliseconds - start->milliseconds);
  return CUDA_SUCCESS;
}

CUresult
cuStreamWaitEvent (CUstream stream_handle, CUevent handle, unsigned flags)
{
  FAKE_ENTER (HEALTH);
  FAKE_FIND (FakeEvent, self, EVENT, handle);
  FakeStream *stream;

  FAKE_TRY (fake_stream_find (stream_handle, &stream));
  FAKE_REQUIRE (flags == 0, NOT_SUPPORTED);
  FAKE_TRY (fake_capture_check_stream (stream));

  if (self->capture != NULL)
    return fake_capture_join (self->capture, &self->clock, stream);
  if (stream->capture == NULL)
    fake_queue_push (stream, NULL, &self->point);
  else if (self->point.stream != NULL)
    return fake_capture_invalidate (stream->capture, CUDA_ERROR_STREAM_CAPTURE_ISOLATION);
  return CUDA_SUCCESS;
}
