/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <cugraphics/core/cug-resource-private.h>
#include <cugraphics/memory/cug-texture.h>

/* What cug_resource_acquire() gives for a CugTexture. A kernel that is given it reads the backing:
 * an array, a mipmapped array or linear memory. */
typedef struct
{
  CugNative parent;
  CUtexObject handle;
} CugNativeTexture;

G_DEFINE_AUTOPTR_CLEANUP_FUNC (CugNativeTexture, cug_native_unref)
