/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <cugraphics/memory/cug-tensor.h>

G_BEGIN_DECLS

/**
 * CugArrayKind:
 * @CUG_ARRAY_KIND_IMAGE_1D: one row; the height and the depth are 1
 * @CUG_ARRAY_KIND_IMAGE_2D: one picture; the depth is 1
 * @CUG_ARRAY_KIND_IMAGE_3D: a volume
 * @CUG_ARRAY_KIND_LAYERED_1D: rows; the height is 1, and the depth counts the layers
 * @CUG_ARRAY_KIND_LAYERED_2D: pictures; the depth counts the layers
 * @CUG_ARRAY_KIND_CUBE: square faces in the order +X, -X, +Y, -Y, +Z, -Z; the depth is 6
 * @CUG_ARRAY_KIND_LAYERED_CUBE: cubes; the depth counts their faces, 6 for each
 *
 * How the texels of an array are arranged, which decides the calls that a kernel reads it with.
 */
typedef enum
{
  CUG_ARRAY_KIND_IMAGE_1D,
  CUG_ARRAY_KIND_IMAGE_2D,
  CUG_ARRAY_KIND_IMAGE_3D,
  CUG_ARRAY_KIND_LAYERED_1D,
  CUG_ARRAY_KIND_LAYERED_2D,
  CUG_ARRAY_KIND_CUBE,
  CUG_ARRAY_KIND_LAYERED_CUBE,
} CugArrayKind;

#define CUG_TYPE_ARRAY (cug_array_get_type ())
CUG_API
G_DECLARE_FINAL_TYPE (CugArray, cug_array, CUG, ARRAY, CugResource)

CUG_API CugArray *cug_array_new (CugContext *context,
                                 CugArrayKind kind,
                                 CugDType dtype,
                                 guint n_channels,
                                 guint width,
                                 guint height,
                                 guint depth,
                                 GError **error);
CUG_API CugArray *cug_array_new_2d (CugContext *context,
                                    CugDType dtype,
                                    guint n_channels,
                                    guint width,
                                    guint height,
                                    GError **error);

CUG_API CugArrayKind cug_array_get_kind (CugArray *self);
CUG_API CugDType cug_array_get_dtype (CugArray *self);
CUG_API guint cug_array_get_n_channels (CugArray *self);
CUG_API guint cug_array_get_width (CugArray *self);
CUG_API guint cug_array_get_height (CugArray *self);
CUG_API guint cug_array_get_depth (CugArray *self);
CUG_API gsize cug_array_get_n_bytes (CugArray *self);
CUG_API guint64 cug_array_get_handle (CugArray *self, GError **error);

CUG_API gboolean cug_array_write (CugArray *self, GBytes *data, CugStream *stream, GError **error);
CUG_API gboolean cug_array_write_data (CugArray *self,
                                       gconstpointer data,
                                       gsize size,
                                       CugStream *stream,
                                       GError **error);
CUG_API GBytes *cug_array_read (CugArray *self, CugStream *stream, GError **error);
CUG_API gboolean
cug_array_read_data (CugArray *self, gpointer data, gsize size, CugStream *stream, GError **error);

CUG_API gboolean cug_array_copy_from (CugArray *self,
                                      CugArray *source,
                                      CugStream *stream,
                                      GError **error);
CUG_API gboolean cug_array_copy_from_buffer (CugArray *self,
                                             CugBuffer *source,
                                             CugStream *stream,
                                             GError **error);
CUG_API gboolean cug_array_copy_to_buffer (CugArray *self,
                                           CugBuffer *target,
                                           CugStream *stream,
                                           GError **error);
CUG_API gboolean cug_array_copy_from_tensor (CugArray *self,
                                             CugTensor *source,
                                             CugStream *stream,
                                             GError **error);
CUG_API gboolean cug_array_copy_to_tensor (CugArray *self,
                                           CugTensor *target,
                                           CugStream *stream,
                                           GError **error);

G_END_DECLS
