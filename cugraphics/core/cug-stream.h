/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <cugraphics/core/cug-resource.h>
#include <gio/gio.h>

G_BEGIN_DECLS

#define CUG_TYPE_STREAM (cug_stream_get_type ())
CUG_API
G_DECLARE_FINAL_TYPE (CugStream, cug_stream, CUG, STREAM, CugResource)

CUG_API CugStream *cug_stream_get_default (CugContext *context, GError **error);
CUG_API CugStream *cug_stream_new (CugContext *context, GError **error);
CUG_API CugStream *cug_stream_new_with_priority (CugContext *context, int priority, GError **error);
CUG_API CugStream *cug_stream_new_wrapped (CugContext *context,
                                           guint64 handle,
                                           gpointer owner,
                                           GDestroyNotify destroy,
                                           GError **error);
CUG_API CugStream *cug_stream_new_wrapped_with_owner (CugContext *context,
                                                      guint64 handle,
                                                      GObject *owner,
                                                      GError **error);

CUG_API gboolean cug_stream_get_priority_range (CugContext *context,
                                                int *least,
                                                int *greatest,
                                                GError **error);

CUG_API int cug_stream_get_priority (CugStream *self);
CUG_API guint64 cug_stream_get_handle (CugStream *self, GError **error);

CUG_API gboolean cug_stream_wait (CugStream *self, CugStream *other, GError **error);
CUG_API gboolean cug_stream_query (CugStream *self, gboolean *done, GError **error);
CUG_API gboolean cug_stream_synchronize (CugStream *self, GError **error);
CUG_API void cug_stream_synchronize_async (CugStream *self,
                                           GCancellable *cancellable,
                                           GAsyncReadyCallback callback,
                                           gpointer user_data);
CUG_API gboolean cug_stream_synchronize_finish (CugStream *self,
                                                GAsyncResult *result,
                                                GError **error);

G_END_DECLS
