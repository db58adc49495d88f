/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "stress.h"

static gboolean
new_stream (Step *step, GError **error)
{
  if (step_one_in (step, 8))
    return step_make (step, cug_stream_get_default (step->context, error));
  return step_make (step,
                    cug_stream_new_with_priority (step->context, -step_one_in (step, 4), error));
}

static gboolean
wrap_default_stream (Step *step, GError **error)
{
  return step_make (step, cug_stream_new_wrapped (step->context, 1 + step_one_in (step, 2), NULL,
                                                  NULL, error));
}

static gboolean
wait_for_stream (Step *step, GError **error)
{
  return cug_stream_wait (step->stream != NULL ? step->stream : step->source, step->source, error);
}

static gboolean
synchronize_stream (Step *step, GError **error)
{
  gboolean done;

  return step_one_in (step, 2) ? cug_stream_synchronize (step->source, error)
                               : cug_stream_query (step->source, &done, error);
}

static gboolean
await_stream (Step *step, GError **error)
{
  g_autoptr (GCancellable) cancellable = g_cancellable_new ();
  g_autoptr (GAsyncResult) result = NULL;

  cug_stream_synchronize_async (step->source, cancellable, cug_test_store_result, &result);
  if (step_one_in (step, 4))
    g_cancellable_cancel (cancellable);
  cug_test_wait_for_result (&result);
  return g_cancellable_is_cancelled (cancellable) ||
         cug_stream_synchronize_finish (step->source, result, error);
}

static gboolean
new_event (Step *step, GError **error)
{
  return step_make (step, step_one_in (step, 2) ? cug_event_new (step->context, error)
                                                : cug_event_new_timed (step->context, error));
}

static gboolean
record_event (Step *step, GError **error)
{
  return cug_event_record (step->source, step->stream, error);
}

static gboolean
wait_for_event (Step *step, GError **error)
{
  return step->stream != NULL ? cug_stream_wait_event (step->stream, step->source, error)
                              : cug_event_synchronize (step->source, error);
}

static gboolean
await_event (Step *step, GError **error)
{
  g_autoptr (GAsyncResult) result = NULL;

  cug_event_synchronize_async (step->source, NULL, cug_test_store_result, &result);
  return cug_event_synchronize_finish (step->source, cug_test_wait_for_result (&result), error);
}

static gboolean
synchronize_context (Step *step, GError **error)
{
  if (cug_context_synchronize (step->context, error))
    return TRUE;

  /* Another thread captures a graph. */
  return g_error_matches (*error, CUG_ERROR, CUG_ERROR_NOT_SUPPORTED) && step_refuse (error);
}

const Operation core_operations[] = {
  { "new stream", 12, .makes = STREAM, .run = new_stream },
  { "wrap a default stream", 1, .makes = STREAM, .run = wrap_default_stream },
  { "wait for a stream", 6, STREAM, .run = wait_for_stream },
  { "synchronize a stream", 4, STREAM, .run = synchronize_stream },
  { "await a stream", 2, STREAM, .run = await_stream },
  { "new event", 4, .makes = EVENT, .run = new_event },
  { "record an event", 6, EVENT, .run = record_event },
  { "wait for an event", 4, EVENT, .run = wait_for_event },
  { "await an event", 1, EVENT, .run = await_event },
  { "synchronize a context", 1, .run = synchronize_context },
  { NULL },
};
