/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* GL contexts made without the library, as an application or another library makes them.
 * A process uses either EGL or GLX: see cug_test_in_subprocess(). */

#pragma once

#include <cugraphics/gl/cug-gl-context.h>
#include <epoxy/gl.h>

typedef struct _CugTestGL CugTestGL;

/* On the first EGL device: the GPU where there is one. Not current. @share may be NULL. */
CugTestGL *cug_test_gl_new_egl (CugGLApi api, CugTestGL *share);

/* In the share group of a headless context on that device. */
CugTestGL *cug_test_gl_new_egl_beside (CugGLContext *gl);

/* On DISPLAY, with a small window as its drawable. Not current. */
CugTestGL *cug_test_gl_new_glx (CugGLApi api, CugTestGL *share);

/* Skips the test and gives TRUE when there is no X display with GLX. */
gboolean cug_test_gl_skip_unless_glx (void);

/* Destroys the context, after releasing it if it is current on this thread. */
void cug_test_gl_free (CugTestGL *self);

void cug_test_gl_make_current (CugTestGL *self);

/* Leaves this thread with no context, whoever made the current one. */
void cug_test_gl_clear_current (void);

guint64 cug_test_gl_get_handle (CugTestGL *self);
guint64 cug_test_gl_get_display_handle (CugTestGL *self);

/* What EGL or GLX says is current on this thread, or 0. */
guint64 cug_test_gl_get_current_handle (void);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (CugTestGL, cug_test_gl_free)
