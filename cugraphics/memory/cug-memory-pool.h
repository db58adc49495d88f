/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <cugraphics/memory/cug-buffer.h>

G_BEGIN_DECLS

#define CUG_TYPE_MEMORY_POOL (cug_memory_pool_get_type ())
CUG_API
G_DECLARE_FINAL_TYPE (CugMemoryPool, cug_memory_pool, CUG, MEMORY_POOL, CugResource)

CUG_API CugMemoryPool *cug_memory_pool_get_default (CugContext *context, GError **error);
CUG_API CugMemoryPool *cug_memory_pool_new (CugContext *context, GError **error);

CUG_API CugBuffer *
cug_memory_pool_allocate (CugMemoryPool *self, gsize size, CugStream *stream, GError **error);
CUG_API gboolean cug_memory_pool_trim (CugMemoryPool *self, gsize keep_bytes, GError **error);

CUG_API gint64 cug_memory_pool_get_release_threshold (CugMemoryPool *self, GError **error);
CUG_API gboolean cug_memory_pool_set_release_threshold (CugMemoryPool *self,
                                                        gint64 bytes,
                                                        GError **error);
CUG_API gboolean cug_memory_pool_get_statistics (CugMemoryPool *self,
                                                 guint64 *used_bytes,
                                                 guint64 *reserved_bytes,
                                                 guint64 *peak_bytes,
                                                 GError **error);

G_END_DECLS
