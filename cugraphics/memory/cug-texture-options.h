/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <cugraphics/cug-version.h>
#include <glib-object.h>

G_BEGIN_DECLS

/**
 * CugTextureFilter:
 * @CUG_TEXTURE_FILTER_NEAREST: the nearest texel, or level
 * @CUG_TEXTURE_FILTER_LINEAR: a blend of the nearest ones; the texture must give floats
 *
 * What a texture gives between its texels, or between its levels.
 */
typedef enum
{
  CUG_TEXTURE_FILTER_NEAREST,
  CUG_TEXTURE_FILTER_LINEAR,
} CugTextureFilter;

/**
 * CugAddressMode:
 * @CUG_ADDRESS_MODE_CLAMP: the texel at the edge
 * @CUG_ADDRESS_MODE_BORDER: the border colour
 * @CUG_ADDRESS_MODE_WRAP: the texture repeats; needs normalized coordinates
 * @CUG_ADDRESS_MODE_MIRROR: it repeats, every other time mirrored; needs normalized coordinates
 *
 * What a texture gives beyond its edges.
 */
typedef enum
{
  CUG_ADDRESS_MODE_CLAMP,
  CUG_ADDRESS_MODE_BORDER,
  CUG_ADDRESS_MODE_WRAP,
  CUG_ADDRESS_MODE_MIRROR,
} CugAddressMode;

/**
 * CugReadMode:
 * @CUG_READ_MODE_ELEMENT: the stored values; float16 comes as `float`
 * @CUG_READ_MODE_NORMALIZED: 8-bit and 16-bit integers as floats in 0..1, or -1..1 if signed
 * @CUG_READ_MODE_SRGB: uint8 as floats in 0..1, with the colours decoded from sRGB
 *
 * The values that a kernel gets from a texture.
 */
typedef enum
{
  CUG_READ_MODE_ELEMENT,
  CUG_READ_MODE_NORMALIZED,
  CUG_READ_MODE_SRGB,
} CugReadMode;

#define CUG_TYPE_TEXTURE_OPTIONS (cug_texture_options_get_type ())
CUG_API
G_DECLARE_FINAL_TYPE (CugTextureOptions, cug_texture_options, CUG, TEXTURE_OPTIONS, GObject)

CUG_API CugTextureOptions *cug_texture_options_new (void);

CUG_API CugTextureFilter cug_texture_options_get_filter (CugTextureOptions *self);
CUG_API void cug_texture_options_set_filter (CugTextureOptions *self, CugTextureFilter filter);
CUG_API CugTextureFilter cug_texture_options_get_mipmap_filter (CugTextureOptions *self);
CUG_API void cug_texture_options_set_mipmap_filter (CugTextureOptions *self,
                                                    CugTextureFilter filter);

CUG_API CugAddressMode cug_texture_options_get_address_x (CugTextureOptions *self);
CUG_API void cug_texture_options_set_address_x (CugTextureOptions *self, CugAddressMode mode);
CUG_API CugAddressMode cug_texture_options_get_address_y (CugTextureOptions *self);
CUG_API void cug_texture_options_set_address_y (CugTextureOptions *self, CugAddressMode mode);
CUG_API CugAddressMode cug_texture_options_get_address_z (CugTextureOptions *self);
CUG_API void cug_texture_options_set_address_z (CugTextureOptions *self, CugAddressMode mode);
CUG_API void cug_texture_options_set_address_mode (CugTextureOptions *self, CugAddressMode mode);

CUG_API gboolean cug_texture_options_get_normalized_coordinates (CugTextureOptions *self);
CUG_API void cug_texture_options_set_normalized_coordinates (CugTextureOptions *self,
                                                             gboolean normalized);

CUG_API CugReadMode cug_texture_options_get_read_mode (CugTextureOptions *self);
CUG_API void cug_texture_options_set_read_mode (CugTextureOptions *self, CugReadMode mode);

CUG_API void cug_texture_options_get_border_color (CugTextureOptions *self,
                                                   double *red,
                                                   double *green,
                                                   double *blue,
                                                   double *alpha);
CUG_API void cug_texture_options_set_border_color (CugTextureOptions *self,
                                                   double red,
                                                   double green,
                                                   double blue,
                                                   double alpha);

G_END_DECLS
