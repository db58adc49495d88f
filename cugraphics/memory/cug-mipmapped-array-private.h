/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <cugraphics/memory/cug-array-private.h>
#include <cugraphics/memory/cug-mipmapped-array.h>

/* What cug_resource_acquire() gives for a CugMipmappedArray. */
typedef struct
{
  CugNative parent;
  CUmipmappedArray handle;
  CugArrayLayout layout; /* of level 0 */
  guint n_levels;
  gsize size;
  gboolean allows_surface;
} CugNativeMipmap;

G_DEFINE_AUTOPTR_CLEANUP_FUNC (CugNativeMipmap, cug_native_unref)
