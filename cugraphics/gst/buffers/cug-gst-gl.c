/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include <cugraphics/gl/context/cug-gl-drain-private.h>
#include <cugraphics/gst/buffers/cug-gst-gl-private.h>
#include <gst/gl/gl.h>

/* A pool sends the same few textures round, so each keeps its image. */
typedef struct
{
  GstGLContext *gl;
  CugGLImage *image; /* made, read from and dropped on the thread of @gl */
} Link;

typedef struct
{
  CugContext *context;
  GstBuffer *buffer;
  GstGLMemory *memory;
  CugTensor *result;
  GError **error;
} Read;

gboolean
cug_gst_gl_is_memory (GstMemory *memory)
{
  return gst_is_gl_memory (memory);
}

/* An unref alone would leave a busy registration for a later call under this GL context, which
 * GStreamer may be about to destroy. */
static void
drop_image (GstGLContext *gl, gpointer link)
{
  g_clear_object (&((Link *) link)->image);
  cug_private_drain_current_gl_context ();
}

/* This runs before GStreamer deletes the texture. The image can go only with its context current. */
static void
free_link (gpointer data)
{
  g_autofree Link *link = data;
  /* Kept past the GL thread's work: its last unref may need Python's GIL, which our caller may hold. */
  g_autoptr (CugContext) context =
      link->image != NULL ? g_object_ref (cug_resource_get_context (CUG_RESOURCE (link->image)))
                          : NULL;

  gst_gl_context_thread_add (link->gl, drop_image, link);
  gst_object_unref (link->gl);
}

static Link *
get_link (GstGLMemory *memory)
{
  GQuark key = g_quark_from_static_string ("cugraphics-link");
  Link *link = gst_mini_object_get_qdata (GST_MINI_OBJECT (memory), key);

  if (link == NULL)
    {
      link = g_new0 (Link, 1);
      link->gl = gst_object_ref (memory->mem.context);
      gst_mini_object_set_qdata (GST_MINI_OBJECT (memory), key, link, free_link);
    }
  return link;
}

static CugGLImage *
get_image (const Read *read)
{
  Link *link = get_link (read->memory);

  if (link->image != NULL && cug_resource_get_context (CUG_RESOURCE (link->image)) == read->context)
    return link->image;

  g_clear_object (&link->image);
  g_autoptr (CugGLContext) gl = cug_gl_context_get_current (read->error);
  /* NVIDIA's GL refuses some calls on a registered texture, and other elements may make them. */
  if (gl != NULL)
    link->image = cug_gl_image_new (read->context, gl, read->memory->tex_id,
                                    gst_gl_texture_target_to_gl (read->memory->tex_target),
                                    CUG_GL_FLAGS_FORCE_SHADER, read->error);
  return link->image;
}

static void
read_on_gl_thread (GstGLContext *gl, gpointer data)
{
  Read *read = data;
  GstMemory *memory = GST_MEMORY_CAST (read->memory);
  GstGLSyncMeta *sync = gst_buffer_get_gl_sync_meta (read->buffer);
  GstMapInfo map;

  /* The map uploads what was written through system memory. */
  if (!gst_memory_map (memory, &map, GST_MAP_READ | GST_MAP_GL))
    {
      g_set_error_literal (read->error, CUG_ERROR, CUG_ERROR_BUSY,
                           _ ("The buffer cannot be mapped. Unmap it first."));
      return;
    }
  if (sync != NULL)
    gst_gl_sync_meta_wait (sync, gl);

  CugGLImage *image = get_image (read);
  if (image != NULL)
    read->result = cug_gl_image_read (image, NULL, NULL, read->error);
  gst_memory_unmap (memory, &map);
}

CugTensor *
cug_gst_gl_read (CugContext *context, GstBuffer *buffer, GstMemory *memory, GError **error)
{
  Read read = { context, buffer, GST_GL_MEMORY_CAST (memory), .error = error };

  gst_gl_context_thread_add (read.memory->mem.context, read_on_gl_thread, &read);
  return read.result;
}
