/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "tool-picture.h"

#include "tool-texture.h"

/* gdk-pixbuf's own guess needs the MIME database, which a container often lacks. */
static const char *
find_type (const char *contents)
{
  if (g_str_has_prefix (contents, "\x89PNG"))
    return "png";
  return g_str_has_prefix (contents, "\xff\xd8") ? "jpeg" : NULL;
}

static GdkPixbuf *
decode (const char *contents, gsize size, GError **error)
{
  const char *type = find_type (contents);
  if (type == NULL)
    {
      g_set_error_literal (error, GDK_PIXBUF_ERROR, GDK_PIXBUF_ERROR_UNKNOWN_TYPE,
                           _ ("It is neither a PNG nor a JPEG file. Convert it to one."));
      return NULL;
    }

  g_autoptr (GdkPixbufLoader) loader = gdk_pixbuf_loader_new_with_type (type, error);
  if (loader == NULL || !gdk_pixbuf_loader_write (loader, (const guchar *) contents, size, error) ||
      !gdk_pixbuf_loader_close (loader, error))
    return NULL;

  GdkPixbuf *stored = gdk_pixbuf_loader_get_pixbuf (loader);
  g_autoptr (GdkPixbuf) upright =
      stored != NULL ? gdk_pixbuf_apply_embedded_orientation (stored) : NULL;
  GdkPixbuf *rgba = upright != NULL ? gdk_pixbuf_add_alpha (upright, FALSE, 0, 0, 0) : NULL;
  if (rgba == NULL)
    g_set_error_literal (error, GDK_PIXBUF_ERROR, GDK_PIXBUF_ERROR_FAILED,
                         _ ("The picture is incomplete, or too large. Try another."));
  return rgba;
}

GdkPixbuf *
tool_picture_load (const char *path, GError **error)
{
  g_autofree char *name = g_filename_display_name (path);
  g_autofree char *contents = NULL;
  gsize size;

  if (!g_file_get_contents (path, &contents, &size, error))
    return NULL;

  GdkPixbuf *picture = decode (contents, size, error);
  if (picture == NULL)
    g_prefix_error (error, "%s: ", name);
  return picture;
}

gboolean
tool_picture_save (CugGLImage *image, const char *path, GError **error)
{
  int width = (int) cug_gl_image_get_width (image);
  g_autoptr (GBytes) pixels = tool_texture_download (image);
  g_autoptr (GdkPixbuf) picture =
      gdk_pixbuf_new_from_bytes (pixels, GDK_COLORSPACE_RGB, TRUE, 8, width,
                                 (int) cug_gl_image_get_height (image), width * 4);

  return gdk_pixbuf_save (picture, path, "png", error, NULL);
}
