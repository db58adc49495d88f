/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* NVIDIA's GL gives a registered texture no new storage, and no base or maximum level, not even the
 * one that it has. This makes Mesa refuse those calls in the same way. */

#include "fake-gl-private.h"

/* Not the driver's lock, which is held during the driver's own GL calls. */
static GMutex lock;
static GSList *textures; /* the registered FakeGLObjects that GL has not deleted */
static _Thread_local bool is_lifted;

static GSList *
find_texture (GLuint name)
{
  for (GSList *each = textures; each != NULL; each = each->next)
    if (((FakeGLObject *) each->data)->name == name && fake_gl_object_is_in_group (each->data))
      return each;
  return NULL;
}

static bool
refuses (GLuint name)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);
  GLuint unused;

  if (is_lifted || find_texture (name) == NULL)
    return false;

  /* A harmless way to raise GL_INVALID_OPERATION. */
  glGetQueryObjectuiv (0, GL_QUERY_RESULT, &unused);
  return true;
}

static bool
is_level_range (GLenum parameter)
{
  return parameter == GL_TEXTURE_BASE_LEVEL || parameter == GL_TEXTURE_MAX_LEVEL;
}

/* In the parameters of each function, t is the target or the texture, and p the parameter. */
#define BOUND refuses (fake_gl_get_bound_texture (t))
#define NAMED refuses (t)
// clang-format off
#define REFUSALS(X) \
  X (TexImage2D, BOUND, (GLenum t, GLint l, GLint i, GLsizei w, GLsizei h, GLint b, GLenum f, \
     GLenum y, const void *v), (t, l, i, w, h, b, f, y, v)) \
  X (TexImage3D, BOUND, (GLenum t, GLint l, GLint i, GLsizei w, GLsizei h, GLsizei d, GLint b, \
     GLenum f, GLenum y, const void *v), (t, l, i, w, h, d, b, f, y, v)) \
  X (CopyTexImage2D, BOUND, (GLenum t, GLint l, GLenum i, GLint x, GLint y, GLsizei w, GLsizei h, \
     GLint b), (t, l, i, x, y, w, h, b)) \
  X (CompressedTexImage2D, BOUND, (GLenum t, GLint l, GLenum i, GLsizei w, GLsizei h, GLint b, \
     GLsizei n, const void *v), (t, l, i, w, h, b, n, v)) \
  STORAGE (X, Tex, BOUND) STORAGE (X, Texture, NAMED) \
  PARAMETERS (X, Tex, BOUND) PARAMETERS (X, Texture, NAMED)

#define STORAGE(X, prefix, is_registered) \
  X (prefix##Storage2D, is_registered, (GLenum t, GLsizei n, GLenum i, GLsizei w, GLsizei h), \
     (t, n, i, w, h)) \
  X (prefix##Storage3D, is_registered, (GLenum t, GLsizei n, GLenum i, GLsizei w, GLsizei h, \
     GLsizei d), (t, n, i, w, h, d))

#define PARAMETERS(X, prefix, is_registered) \
  PARAMETER (X, prefix##Parameteri, is_registered, GLint) \
  PARAMETER (X, prefix##Parameterf, is_registered, GLfloat) \
  PARAMETER (X, prefix##Parameteriv, is_registered, const GLint *) \
  PARAMETER (X, prefix##Parameterfv, is_registered, const GLfloat *)

#define PARAMETER(X, name, is_registered, type) \
  X (name, is_level_range (p) && (is_registered), (GLenum t, GLenum p, type v), (t, p, v))

#define DEFINE_CHECK(name, is_refused, parameters, arguments) \
  static void (*real_##name) parameters; \
  static void check_##name parameters { if (!(is_refused)) real_##name arguments; }

#define HOOK(name, ...) { "gl" #name, (FakeGLFunction) check_##name, (FakeGLFunction *) &real_##name },
// clang-format on

REFUSALS (DEFINE_CHECK)

static PFNGLDELETETEXTURESPROC real_DeleteTextures;

/* A later texture with one of these names is not the registered one, however alike they look. */
static void
check_DeleteTextures (GLsizei n_names, const GLuint *names)
{
  g_mutex_lock (&lock);
  for (GLsizei i = 0; i < n_names; i++)
    for (GSList *found; (found = find_texture (names[i])) != NULL;)
      {
        ((FakeGLObject *) found->data)->is_replaced = true;
        textures = g_slist_delete_link (textures, found);
      }
  g_mutex_unlock (&lock);
  real_DeleteTextures (n_names, names);
}

void
fake_gl_refusal_add (FakeGLObject *texture)
{
  static FakeGLHook hooks[] = { REFUSALS (HOOK) HOOK (DeleteTextures) };
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);

  fake_gl_intercept (hooks, G_N_ELEMENTS (hooks));
  textures = g_slist_prepend (textures, texture);
}

void
fake_gl_refusal_remove (FakeGLObject *texture)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);

  textures = g_slist_remove (textures, texture);
}

void
fake_gl_refusal_set_lifted (bool lifts)
{
  is_lifted = lifts;
}
