/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* What CUDA holds for a GL object of one size and format: a registration, or a copy.
 * Work on the object is ordered by using its link. */

#pragma once

#include <cugraphics/gl/cug-gl-box-private.h>
#include <cugraphics/gl/cug-gl-resource.h>
#include <cugraphics/gl/cug-gl-texels-private.h>
#include <cugraphics/memory/cug-memory-private.h>

typedef struct
{
  CugNative parent; /* when staged, its backing is the copy on the device */
  CugNativeGLContext *gl;
  CugRoute route;

  /* What the array or the memory holds of the GL object. */
  CugGLBox extent;

  /* NULL when staged. */
  CUgraphicsResource registration;
  unsigned int map_flags;
  gboolean registers_more; /* the registration has levels or layers beyond the extent */

  CugMemory *pinned; /* only when staged */

  /* Of a registration, these hold while it is mapped. */
  CUarray array;
  CUsurfObject surface;
  CUdeviceptr address;

  /* Textures of ours, or name 0: one in the format that CUDA sees, and one in the object's own for
   * what a shader cannot sample. */
  CugGLTexels proxy;
  CugGLTexels resolved;
  gboolean is_known_writable;
} CugGLLink;

G_DEFINE_AUTOPTR_CLEANUP_FUNC (CugGLLink, cug_native_unref)

/* A staged link, until something is registered. */
CugGLLink *cug_gl_link_new (CugNativeContext *context, CugNativeGLContext *gl);

/* @target is 0 for a buffer. Fails with NOT_SUPPORTED if the driver refuses this object, or all. */
gboolean cug_gl_link_register (CugGLLink *self, GLuint name, GLenum target, GError **error);
