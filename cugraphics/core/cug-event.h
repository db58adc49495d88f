/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <cugraphics/core/cug-stream.h>

G_BEGIN_DECLS

#define CUG_TYPE_EVENT (cug_event_get_type ())
CUG_API
G_DECLARE_FINAL_TYPE (CugEvent, cug_event, CUG, EVENT, CugResource)

CUG_API CugEvent *cug_event_new (CugContext *context, GError **error);
CUG_API CugEvent *cug_event_new_timed (CugContext *context, GError **error);

CUG_API gboolean cug_event_is_timed (CugEvent *self);
CUG_API guint64 cug_event_get_handle (CugEvent *self, GError **error);

CUG_API gboolean cug_event_record (CugEvent *self, CugStream *stream, GError **error);
CUG_API gboolean cug_event_query (CugEvent *self, gboolean *done, GError **error);
CUG_API double cug_event_get_milliseconds_since (CugEvent *self, CugEvent *start, GError **error);
CUG_API gboolean cug_event_synchronize (CugEvent *self, GError **error);
CUG_API void cug_event_synchronize_async (CugEvent *self,
                                          GCancellable *cancellable,
                                          GAsyncReadyCallback callback,
                                          gpointer user_data);
CUG_API gboolean cug_event_synchronize_finish (CugEvent *self,
                                               GAsyncResult *result,
                                               GError **error);

CUG_API gboolean cug_stream_wait_event (CugStream *self, CugEvent *event, GError **error);

G_END_DECLS
