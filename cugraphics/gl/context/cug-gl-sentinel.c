/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include <cugraphics/gl/context/cug-gl-sentinel-private.h>
#include <epoxy/gl.h>

/* Reading a shader's source raises a GL error if another thread has deleted the shader since
 * glIsShader(). One lock serves all, because in another share group the name is another shader's. */
static GRWLock shaders_lock;

gboolean
cug_gl_sentinel_init (CugGLSentinel *self)
{
  static int n_made;
  const char *source = self->label;
  GLint bound = 0;

  /* The address tells two copies of the library apart. */
  g_snprintf (self->label, sizeof self->label, "// cugraphics sentinel %p %d", (gpointer) &n_made,
              g_atomic_int_add (&n_made, 1));

  /* A shader's source serves as a label without any extension. And only GL chooses shader names, so
   * the application cannot take this one by accident. */
  self->shader = glCreateShader (GL_VERTEX_SHADER);
  if (self->shader == 0)
    return FALSE;
  glShaderSource (self->shader, 1, &source, NULL);

  /* A vertex array exists once it has been bound. */
  glGetIntegerv (GL_VERTEX_ARRAY_BINDING, &bound);
  glGenVertexArrays (1, &self->vertex_array);
  glBindVertexArray (self->vertex_array);
  glBindVertexArray (bound);

  self->has_object_labels = epoxy_has_gl_extension ("GL_KHR_debug");
  if (self->has_object_labels)
    glObjectLabel (GL_VERTEX_ARRAY, self->vertex_array, -1, self->label);
  return TRUE;
}

gboolean
cug_gl_sentinel_is_in_group (const CugGLSentinel *self)
{
  char label[sizeof self->label] = "";

  g_rw_lock_reader_lock (&shaders_lock);
  if (glIsShader (self->shader))
    glGetShaderSource (self->shader, sizeof label, NULL, label);
  g_rw_lock_reader_unlock (&shaders_lock);
  return g_str_equal (label, self->label);
}

gboolean
cug_gl_sentinel_is_in_context (const CugGLSentinel *self)
{
  char label[sizeof self->label] = "";

  /* Check the share group first: an unrelated context may be too old to have vertex arrays. */
  if (!cug_gl_sentinel_is_in_group (self) || !glIsVertexArray (self->vertex_array))
    return FALSE;
  if (!self->has_object_labels)
    return TRUE;
  glGetObjectLabel (GL_VERTEX_ARRAY, self->vertex_array, sizeof label, NULL, label);
  return g_str_equal (label, self->label);
}

static void
delete_between_checks (void (*delete_name) (GLuint name), GLuint name)
{
  g_rw_lock_writer_lock (&shaders_lock);
  delete_name (name);
  /* A driver with a thread of its own may only have queued the call. A query waits for it. */
  glIsShader (name);
  g_rw_lock_writer_unlock (&shaders_lock);
}

void
cug_gl_sentinel_delete (const CugGLSentinel *self)
{
  if (cug_gl_sentinel_is_in_context (self))
    glDeleteVertexArrays (1, &self->vertex_array);
  if (cug_gl_sentinel_is_in_group (self))
    delete_between_checks (glDeleteShader, self->shader);
}

void
cug_gl_delete_program (guint name)
{
  delete_between_checks (glDeleteProgram, name);
}
