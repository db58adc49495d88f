/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* What we know of one GL context. A live context has one native, however many objects wrap it,
 * so natives compare by address. */

#pragma once

#include <cugraphics/gl/cug-gl-context.h>

typedef struct _CugNativeGLContext CugNativeGLContext;

typedef struct
{
  CugGLApi api; /* never ANY */
  int version;  /* 33 for 3.3; at least 32, or 30 for GLES */
  char *vendor;
  char *renderer;
  char *version_string;
} CugGLInfo;

CugNativeGLContext *cug_native_gl_context_ref (CugNativeGLContext *self);

/* From any thread. Never waits, and runs no foreign code. */
void cug_native_gl_context_unref (CugNativeGLContext *self);

const CugGLInfo *cug_native_gl_context_get_info (CugNativeGLContext *self);

/* Whether this very context is current on this thread, which makes GL calls safe. Another one of
 * its share group does not count: it has other framebuffers and vertex arrays, and mapping under
 * it does not order this one's work. Raises no GL error. */
gboolean cug_native_gl_context_is_current (CugNativeGLContext *self);

/* Makes per-context data, with the context current. */
typedef gpointer (*CugGLAttachmentNew) (CugNativeGLContext *gl, GError **error);

/* Runs on any thread with any GL context, so it deletes by cug_native_gl_context_delete(). */
typedef void (*CugGLAttachmentFree) (CugNativeGLContext *gl, gpointer attachment);

/* The context's one attachment made by @make, borrowed for as long as the caller holds @self. The
 * context must be current. An attachment holds no reference to @self, and no CUDA object. */
gpointer cug_native_gl_context_get_attachment (CugNativeGLContext *self,
                                               CugGLAttachmentNew make,
                                               CugGLAttachmentFree destroy,
                                               GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (CugNativeGLContext, cug_native_gl_context_unref)
