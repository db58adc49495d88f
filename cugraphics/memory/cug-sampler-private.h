/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* What a CugTextureOptions says, and whether a texture can do it. */

#pragma once

#include <cugraphics/driver/cug-driver-private.h>
#include <cugraphics/memory/cug-dtype.h>
#include <cugraphics/memory/cug-texture-options.h>

/* All zero is the default. The enums are not checked yet. */
typedef struct
{
  CugTextureFilter filter;
  CugTextureFilter mipmap_filter;
  CugAddressMode address[3];
  gboolean normalized_coordinates;
  CugReadMode read_mode;
  double border_color[4];
} CugSampler;

const CugSampler *cug_texture_options_get_sampler (CugTextureOptions *self);

/* For a texture of @dtype over storage of @type, which has @n_levels. */
gboolean cug_sampler_describe (const CugSampler *self,
                               CUresourcetype type,
                               CugDType dtype,
                               guint n_levels,
                               CUDA_TEXTURE_DESC *descriptor,
                               GError **error);
