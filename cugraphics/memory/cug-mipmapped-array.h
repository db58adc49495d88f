/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <cugraphics/memory/cug-array.h>

G_BEGIN_DECLS

#define CUG_TYPE_MIPMAPPED_ARRAY (cug_mipmapped_array_get_type ())
CUG_API
G_DECLARE_FINAL_TYPE (CugMipmappedArray, cug_mipmapped_array, CUG, MIPMAPPED_ARRAY, CugResource)

CUG_API CugMipmappedArray *cug_mipmapped_array_new (CugContext *context,
                                                    CugArrayKind kind,
                                                    CugDType dtype,
                                                    guint n_channels,
                                                    guint width,
                                                    guint height,
                                                    guint depth,
                                                    guint n_levels,
                                                    GError **error);

CUG_API guint cug_mipmapped_array_get_n_levels (CugMipmappedArray *self);
CUG_API CugArray *
cug_mipmapped_array_get_level (CugMipmappedArray *self, guint level, GError **error);
CUG_API guint64 cug_mipmapped_array_get_handle (CugMipmappedArray *self, GError **error);

G_END_DECLS
