/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <cugraphics/compute/cug-arguments.h>

G_BEGIN_DECLS

/**
 * CUG_DIMS: (skip)
 * @...: one to three sizes
 *
 * Gives the two arguments, an array and its length, for a grid, a block or an extent in C.
 */
#define CUG_DIMS(...) \
  ((const gint64[]){ __VA_ARGS__ }), (sizeof ((const gint64[]){ __VA_ARGS__ }) / sizeof (gint64))

CUG_API gboolean cug_kernel_launch (CugKernel *self,
                                    const gint64 *grid,
                                    gsize n_grid,
                                    const gint64 *block,
                                    gsize n_block,
                                    CugArguments *arguments,
                                    CugStream *stream,
                                    GError **error);
CUG_API gboolean cug_kernel_launch_values (CugKernel *self,
                                           const gint64 *grid,
                                           gsize n_grid,
                                           const gint64 *block,
                                           gsize n_block,
                                           gsize shared_bytes,
                                           const GValue *values,
                                           gsize n_values,
                                           CugStream *stream,
                                           GError **error);
CUG_API gboolean cug_kernel_launch_with (CugKernel *self,
                                         const gint64 *grid,
                                         gsize n_grid,
                                         const gint64 *block,
                                         gsize n_block,
                                         gsize shared_bytes,
                                         CugStream *stream,
                                         GError **error,
                                         GType first_type,
                                         ...);

CUG_API gboolean cug_kernel_launch_over (CugKernel *self,
                                         const gint64 *extent,
                                         gsize n_extent,
                                         CugArguments *arguments,
                                         CugStream *stream,
                                         GError **error);
CUG_API gboolean cug_kernel_launch_over_values (CugKernel *self,
                                                const gint64 *extent,
                                                gsize n_extent,
                                                gsize shared_bytes,
                                                const GValue *values,
                                                gsize n_values,
                                                CugStream *stream,
                                                GError **error);
CUG_API gboolean cug_kernel_launch_over_with (CugKernel *self,
                                              const gint64 *extent,
                                              gsize n_extent,
                                              gsize shared_bytes,
                                              CugStream *stream,
                                              GError **error,
                                              GType first_type,
                                              ...);

CUG_API gboolean cug_arguments_launch (CugArguments *self, CugStream *stream, GError **error);
CUG_API gboolean cug_arguments_update_and_launch (CugArguments *self,
                                                  guint32 changed,
                                                  CugResource *resource0,
                                                  CugResource *resource1,
                                                  CugResource *resource2,
                                                  CugResource *resource3,
                                                  double number0,
                                                  double number1,
                                                  double number2,
                                                  double number3,
                                                  CugStream *stream,
                                                  GError **error);

G_END_DECLS
