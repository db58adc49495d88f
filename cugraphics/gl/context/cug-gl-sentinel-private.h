/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Context handles and GL names get reused, so neither is an identity. A sentinel is two objects
 * that carry a unique label: a shader, which a whole share group sees, and a vertex array, which
 * only its context does. Every call needs a current context, and raises no GL error. */

#pragma once

#include <glib.h>

typedef struct
{
  char label[64];
  guint shader;
  guint vertex_array;
  gboolean has_object_labels;
} CugGLSentinel;

/* FALSE if the context has been lost. */
gboolean cug_gl_sentinel_init (CugGLSentinel *self);

gboolean cug_gl_sentinel_is_in_group (const CugGLSentinel *self);
gboolean cug_gl_sentinel_is_in_context (const CugGLSentinel *self);

/* Deletes those of the two objects that the current context can see. */
void cug_gl_sentinel_delete (const CugGLSentinel *self);

/* In place of glDeleteProgram(), which deletes shaders that a check on another thread may be
 * reading. */
void cug_gl_delete_program (guint name);
