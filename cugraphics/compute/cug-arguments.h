/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <cugraphics/compute/cug-kernel.h>

G_BEGIN_DECLS

#define CUG_TYPE_ARGUMENTS (cug_arguments_get_type ())
CUG_API
G_DECLARE_FINAL_TYPE (CugArguments, cug_arguments, CUG, ARGUMENTS, GObject)

CUG_API CugArguments *cug_arguments_new (CugKernel *kernel, GError **error);

CUG_API CugKernel *cug_arguments_get_kernel (CugArguments *self);

CUG_API gboolean cug_arguments_set_resource (CugArguments *self,
                                             guint index,
                                             CugResource *resource,
                                             GError **error);
CUG_API gboolean cug_arguments_set_address (CugArguments *self,
                                            guint index,
                                            guint64 address,
                                            GError **error);
CUG_API gboolean cug_arguments_set_boolean (CugArguments *self,
                                            guint index,
                                            gboolean value,
                                            GError **error);
CUG_API gboolean cug_arguments_set_int (CugArguments *self,
                                        guint index,
                                        gint64 value,
                                        GError **error);
CUG_API gboolean cug_arguments_set_uint (CugArguments *self,
                                         guint index,
                                         guint64 value,
                                         GError **error);
CUG_API gboolean cug_arguments_set_float (CugArguments *self,
                                          guint index,
                                          double value,
                                          GError **error);
CUG_API gboolean cug_arguments_set_vector (CugArguments *self,
                                           guint index,
                                           const double *components,
                                           gsize n_components,
                                           GError **error);
CUG_API gboolean cug_arguments_set_bytes (CugArguments *self,
                                          guint index,
                                          GBytes *data,
                                          GError **error);
CUG_API gboolean cug_arguments_set_bytes_data (CugArguments *self,
                                               guint index,
                                               gconstpointer data,
                                               gsize size,
                                               GError **error);
CUG_API gboolean cug_arguments_set_value (CugArguments *self,
                                          guint index,
                                          const GValue *value,
                                          GError **error);

CUG_API void cug_arguments_set_shared_bytes (CugArguments *self, gsize shared_bytes);
CUG_API gsize cug_arguments_get_shared_bytes (CugArguments *self);

CUG_API gboolean cug_arguments_set_grid (CugArguments *self,
                                         const gint64 *grid,
                                         gsize n_grid,
                                         const gint64 *block,
                                         gsize n_block,
                                         GError **error);
CUG_API gboolean cug_arguments_set_extent (CugArguments *self,
                                           const gint64 *extent,
                                           gsize n_extent,
                                           GError **error);

CUG_API void cug_arguments_clear (CugArguments *self);

G_END_DECLS
