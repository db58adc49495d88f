/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <cugraphics/memory/cug-mipmapped-array.h>
#include <cugraphics/memory/cug-texture-options.h>

G_BEGIN_DECLS

#define CUG_TYPE_TEXTURE (cug_texture_get_type ())
CUG_API
G_DECLARE_FINAL_TYPE (CugTexture, cug_texture, CUG, TEXTURE, CugResource)

CUG_API CugTexture *cug_texture_new (CugArray *array, CugTextureOptions *options, GError **error);
CUG_API CugTexture *
cug_texture_new_for_mipmap (CugMipmappedArray *mipmap, CugTextureOptions *options, GError **error);
CUG_API CugTexture *cug_texture_new_for_buffer (CugBuffer *buffer,
                                                CugDType dtype,
                                                guint n_channels,
                                                CugTextureOptions *options,
                                                GError **error);
CUG_API CugTexture *
cug_texture_new_for_tensor (CugTensor *tensor, CugTextureOptions *options, GError **error);

CUG_API gboolean cug_texture_get_alignment (CugContext *context,
                                            gsize *address_alignment,
                                            gsize *row_alignment,
                                            GError **error);

CUG_API guint64 cug_texture_get_handle (CugTexture *self, GError **error);

G_END_DECLS
