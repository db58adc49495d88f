/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <cugraphics/cug-version.h>
#include <glib-object.h>

G_BEGIN_DECLS

#define CUG_TYPE_COMPILE_OPTIONS (cug_compile_options_get_type ())
CUG_API
G_DECLARE_FINAL_TYPE (CugCompileOptions, cug_compile_options, CUG, COMPILE_OPTIONS, GObject)

CUG_API CugCompileOptions *cug_compile_options_new (void);

CUG_API void cug_compile_options_add_flag (CugCompileOptions *self, const char *flag);
CUG_API void
cug_compile_options_define (CugCompileOptions *self, const char *name, const char *value);
CUG_API void cug_compile_options_add_include_path (CugCompileOptions *self, const char *folder);
CUG_API void
cug_compile_options_add_header (CugCompileOptions *self, const char *name, const char *source);
CUG_API void cug_compile_options_add_name_expression (CugCompileOptions *self,
                                                      const char *expression);

CUG_API void cug_compile_options_set_file_name (CugCompileOptions *self, const char *file_name);
CUG_API void cug_compile_options_set_use_cache (CugCompileOptions *self, gboolean use_cache);

G_END_DECLS
