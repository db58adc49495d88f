/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <cugraphics/compute/cug-compile-options.h>
#include <cugraphics/memory/cug-buffer.h>

G_BEGIN_DECLS

#define CUG_TYPE_MODULE (cug_module_get_type ())
CUG_API
G_DECLARE_FINAL_TYPE (CugModule, cug_module, CUG, MODULE, CugResource)

CUG_API CugModule *cug_module_compile (CugContext *context, const char *source, GError **error);
CUG_API CugModule *cug_module_compile_with_options (CugContext *context,
                                                    const char *source,
                                                    CugCompileOptions *options,
                                                    GError **error);
CUG_API CugModule *cug_module_compile_file (CugContext *context,
                                            const char *path,
                                            CugCompileOptions *options,
                                            GError **error);
CUG_API void cug_module_compile_async (CugContext *context,
                                       const char *source,
                                       CugCompileOptions *options,
                                       GCancellable *cancellable,
                                       GAsyncReadyCallback callback,
                                       gpointer user_data);
CUG_API CugModule *cug_module_compile_finish (GAsyncResult *result, GError **error);

CUG_API CugModule *cug_module_new_from_bytes (CugContext *context, GBytes *image, GError **error);
CUG_API CugModule *cug_module_new_from_file (CugContext *context, const char *path, GError **error);
CUG_API CugModule *
cug_module_new_from_resource (CugContext *context, const char *resource_path, GError **error);

CUG_API const char *cug_module_get_log (CugModule *self);
CUG_API const char *cug_module_get_architecture (CugModule *self);
CUG_API gboolean cug_module_is_from_cache (CugModule *self);
CUG_API GBytes *cug_module_get_image (CugModule *self, GError **error);

CUG_API char **cug_module_list_kernels (CugModule *self, GError **error);
CUG_API CugBuffer *cug_module_get_global (CugModule *self, const char *name, GError **error);

CUG_API gboolean cug_get_compiler_version (int *major, int *minor, GError **error);
CUG_API const char *cug_get_compiler_path (GError **error);

G_END_DECLS
