/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <cugraphics/memory/cug-array.h>

G_BEGIN_DECLS

#define CUG_TYPE_SURFACE (cug_surface_get_type ())
CUG_API
G_DECLARE_FINAL_TYPE (CugSurface, cug_surface, CUG, SURFACE, CugResource)

CUG_API CugSurface *cug_surface_new (CugArray *array, GError **error);

CUG_API CugArrayKind cug_surface_get_kind (CugSurface *self);
CUG_API CugDType cug_surface_get_dtype (CugSurface *self);
CUG_API guint cug_surface_get_n_channels (CugSurface *self);
CUG_API guint cug_surface_get_width (CugSurface *self);
CUG_API guint cug_surface_get_height (CugSurface *self);
CUG_API guint cug_surface_get_depth (CugSurface *self);
CUG_API guint64 cug_surface_get_handle (CugSurface *self, GError **error);

G_END_DECLS
