/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <cugraphics/core/cug-device.h>

G_BEGIN_DECLS

#define CUG_TYPE_CONTEXT (cug_context_get_type ())
CUG_API
G_DECLARE_FINAL_TYPE (CugContext, cug_context, CUG, CONTEXT, GObject)

CUG_API CugContext *cug_context_get_default (GError **error);
CUG_API CugContext *cug_context_get_default_for_device (CugDevice *device, GError **error);
CUG_API CugContext *cug_context_new (CugDevice *device, GError **error);
CUG_API CugContext *cug_context_new_primary (CugDevice *device, GError **error);
CUG_API CugContext *
cug_context_new_partition (CugDevice *device, guint n_multiprocessors, GError **error);
CUG_API CugContext *
cug_context_new_wrapped (guint64 handle, gpointer owner, GDestroyNotify destroy, GError **error);
CUG_API CugContext *
cug_context_new_wrapped_with_owner (guint64 handle, GObject *owner, GError **error);

CUG_API void cug_context_close (CugContext *self);
CUG_API gboolean cug_context_is_closed (CugContext *self);
CUG_API gboolean cug_context_is_lost (CugContext *self);
CUG_API gboolean cug_context_is_primary (CugContext *self);

CUG_API CugDevice *cug_context_get_device (CugContext *self);
CUG_API guint cug_context_get_n_multiprocessors (CugContext *self);
CUG_API guint64 cug_context_get_handle (CugContext *self, GError **error);
CUG_API gboolean cug_context_get_memory_info (CugContext *self,
                                              guint64 *free_bytes,
                                              guint64 *total_bytes,
                                              GError **error);

CUG_API gboolean cug_context_push (CugContext *self, GError **error);
CUG_API gboolean cug_context_pop (CugContext *self, GError **error);
CUG_API gboolean cug_context_synchronize (CugContext *self, GError **error);

CUG_API void cug_drain_releases (void);

G_END_DECLS
