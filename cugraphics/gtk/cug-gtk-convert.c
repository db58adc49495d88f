/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Between GDK's pictures in host memory and tensors. None of it needs a display. */

#include <cugraphics/gtk/cug-gtk-convert.h>
#include <cugraphics/gtk/view/cug-gtk-axes-private.h>
#include <cugraphics/gtk/view/cug-gtk-export-private.h>

#define RGBA_SIZE 4

/* The last row may end without its padding, as a pixbuf's does. */
typedef struct
{
  const guint8 *data;
  int width;
  int height;
  int n_channels;
  gsize stride;
} Rows;

/* Uploads the padding too, and leaves it to the kernel to skip. */
static CugTensor *
upload (CugContext *context,
        Rows rows,
        CugConversion *conversion,
        CugStream *stream,
        GError **error)
{
  const gint64 shape[] = { rows.height, rows.width, rows.n_channels };
  const gint64 strides[] = { (gint64) rows.stride, rows.n_channels, 1 };
  const gsize size = (rows.height - 1) * rows.stride + (gsize) rows.width * rows.n_channels;
  g_autoptr (CugMemoryPool) pool = cug_memory_pool_get_default (context, error);
  g_autoptr (CugBuffer) buffer =
      pool != NULL ? cug_memory_pool_allocate (pool, size, stream, error) : NULL;

  if (buffer == NULL || !cug_buffer_write_data (buffer, rows.data, size, 0, stream, error))
    return NULL;

  g_autoptr (CugTensor) pixels =
      cug_tensor_new_for_buffer (buffer, 0, CUG_DTYPE_UINT8, shape, 3, strides, 3, error);
  g_autoptr (CugConversion) settings =
      conversion != NULL ? cug_conversion_copy (conversion) : cug_conversion_new ();
  cug_conversion_set_source_layout (settings, CUG_LAYOUT_HWC);
  return pixels != NULL ? cug_tensor_convert (pixels, settings, stream, error) : NULL;
}

static Rows
get_pixbuf_rows (GdkPixbuf *pixbuf)
{
  return (Rows){ gdk_pixbuf_read_pixels (pixbuf), gdk_pixbuf_get_width (pixbuf),
                 gdk_pixbuf_get_height (pixbuf), gdk_pixbuf_get_n_channels (pixbuf),
                 gdk_pixbuf_get_rowstride (pixbuf) };
}

#if GTK_CHECK_VERSION(4, 10, 0)

static gboolean
download_straight (GdkTexture *texture, guint8 *rgba, GError **error)
{
  g_autoptr (GdkTextureDownloader) downloader = gdk_texture_downloader_new (texture);

  gdk_texture_downloader_set_format (downloader, GDK_MEMORY_R8G8B8A8);
  gdk_texture_downloader_download_into (downloader, rgba,
                                        (gsize) gdk_texture_get_width (texture) * RGBA_SIZE);
  return TRUE;
}

#else

/* GTK 4.8 gives straight alpha only in a PNG file. */
static gboolean
download_through_png (GdkTexture *texture, guint8 *rgba, GError **error)
{
  g_autoptr (GBytes) png = cug_gtk_encode_png (texture, error);
  if (png == NULL)
    return FALSE;

  /* To guess the type, gdk-pixbuf would need a MIME database, which containers often lack. */
  g_autoptr (GdkPixbufLoader) loader = gdk_pixbuf_loader_new_with_type ("png", error);
  if (loader == NULL || !gdk_pixbuf_loader_write_bytes (loader, png, error) ||
      !gdk_pixbuf_loader_close (loader, error))
    return FALSE;

  const Rows rows = get_pixbuf_rows (gdk_pixbuf_loader_get_pixbuf (loader));
  const gsize row_size = (gsize) rows.width * RGBA_SIZE;
  for (int y = 0; y < rows.height; y++)
    memcpy (rgba + y * row_size, rows.data + y * rows.stride, row_size);
  return TRUE;
}

/* A plain download is premultiplied, which loses the colours of pixels that are not opaque. */
static gboolean
download_straight (GdkTexture *texture, guint8 *rgba, GError **error)
{
  const gsize stride = (gsize) gdk_texture_get_width (texture) * RGBA_SIZE;
  const guint8 *end = rgba + stride * gdk_texture_get_height (texture);

  gdk_texture_download (texture, rgba, stride);
  for (guint8 *pixel = rgba; pixel < end; pixel += RGBA_SIZE)
    {
      guint32 argb;

      memcpy (&argb, pixel, sizeof argb);
      if (argb >> 24 != G_MAXUINT8)
        return download_through_png (texture, rgba, error);
      memcpy (pixel, (guint8[]){ argb >> 16, argb >> 8, argb, G_MAXUINT8 }, RGBA_SIZE);
    }
  return TRUE;
}

#endif

/**
 * cug_gtk_texture_to_tensor:
 * @context: the context of the new tensor
 * @texture: a texture in any format
 * @conversion: (nullable): what is to change, as for [method@CuGraphics.Tensor.convert]
 * @stream: (nullable): the stream, or the context's own
 * @error: return location for an error
 *
 * Uploads a texture, as four channels of `uint8` with straight alpha, and converts it.
 *
 * GDK can download a GL texture only on GTK's thread.
 *
 * Returns: (transfer full): a new tensor, which is contiguous, and HWC by default
 *
 * Since: 1.2
 */
CugTensor *
cug_gtk_texture_to_tensor (CugContext *context,
                           GdkTexture *texture,
                           CugConversion *conversion,
                           CugStream *stream,
                           GError **error)
{
  g_return_val_if_fail (CUG_IS_CONTEXT (context), NULL);
  g_return_val_if_fail (GDK_IS_TEXTURE (texture), NULL);
  g_return_val_if_fail (conversion == NULL || CUG_IS_CONVERSION (conversion), NULL);
  g_return_val_if_fail (stream == NULL || CUG_IS_STREAM (stream), NULL);

  const int width = gdk_texture_get_width (texture);
  const int height = gdk_texture_get_height (texture);
  const gsize stride = (gsize) width * RGBA_SIZE;
  g_autofree guint8 *rgba = g_malloc_n (height, stride);

  if (!download_straight (texture, rgba, error))
    return NULL;
  return upload (context, (Rows){ rgba, width, height, RGBA_SIZE, stride }, conversion, stream,
                 error);
}

/**
 * cug_gtk_pixbuf_to_tensor:
 * @context: the context of the new tensor
 * @pixbuf: a pixbuf with any row stride
 * @conversion: (nullable): what is to change, as for [method@CuGraphics.Tensor.convert]
 * @stream: (nullable): the stream, or the context's own
 * @error: return location for an error
 *
 * Uploads a pixbuf, as its three or four channels of `uint8`, and converts it. Its alpha is straight.
 *
 * Returns: (transfer full): a new tensor, which is contiguous, and HWC by default
 *
 * Since: 1.2
 */
CugTensor *
cug_gtk_pixbuf_to_tensor (CugContext *context,
                          GdkPixbuf *pixbuf,
                          CugConversion *conversion,
                          CugStream *stream,
                          GError **error)
{
  g_return_val_if_fail (CUG_IS_CONTEXT (context), NULL);
  g_return_val_if_fail (GDK_IS_PIXBUF (pixbuf), NULL);
  g_return_val_if_fail (conversion == NULL || CUG_IS_CONVERSION (conversion), NULL);
  g_return_val_if_fail (stream == NULL || CUG_IS_STREAM (stream), NULL);

  return upload (context, get_pixbuf_rows (pixbuf), conversion, stream, error);
}

static CugTensor *
drop_alpha (CugTensor *rgba, CugStream *stream, GError **error)
{
  g_autoptr (CugConversion) conversion = cug_conversion_new ();

  cug_conversion_set_source_layout (conversion, CUG_LAYOUT_HWC);
  cug_conversion_set_channels (conversion, 3);
  return cug_tensor_convert (rgba, conversion, stream, error);
}

static gboolean
has_alpha (CugTensor *tensor, CugConversion *conversion)
{
  gsize n_fill;

  g_free (cug_conversion_get_fill (conversion, &n_fill));
  return n_fill == RGBA_SIZE ||
         (cug_gtk_get_axis_size (tensor, cug_gtk_find_axes (tensor, conversion).channel) ==
              RGBA_SIZE &&
          cug_conversion_get_alpha (conversion) != CUG_ALPHA_MODE_OPAQUE);
}

/* RGB, or RGBA with straight alpha. @rows gets all but the data. */
static GBytes *
download (CugTensor *tensor,
          CugConversion *conversion,
          CugStream *stream,
          Rows *rows,
          GError **error)
{
  g_return_val_if_fail (CUG_IS_TENSOR (tensor), NULL);
  g_return_val_if_fail (conversion == NULL || CUG_IS_CONVERSION (conversion), NULL);
  g_return_val_if_fail (stream == NULL || CUG_IS_STREAM (stream), NULL);

  g_autoptr (CugConversion) settings = cug_gtk_copy_for_straight_alpha (conversion);
  g_autoptr (CugTensor) rgba = cug_tensor_to_rgba (tensor, settings, stream, error);
  if (rgba == NULL)
    return NULL;

  g_autoptr (CugTensor) pixels =
      has_alpha (tensor, settings) ? g_object_ref (rgba) : drop_alpha (rgba, stream, error);
  if (pixels == NULL)
    return NULL;

  const gint64 *shape = cug_tensor_get_shape (pixels, NULL);
  *rows = (Rows){ NULL, (int) shape[1], (int) shape[0], (int) shape[2], shape[1] * shape[2] };
  return cug_tensor_read (pixels, stream, error);
}

/**
 * cug_gtk_tensor_to_texture:
 * @tensor: a picture, or a batch if the conversion has tiles
 * @conversion: (nullable): how to read it, as for [method@CuGraphics.Tensor.to_rgba]
 * @stream: (nullable): the stream, or the context's own
 * @error: return location for an error
 *
 * Converts a tensor to 8-bit colours, and waits for their download.
 *
 * The tensor's alpha is taken as straight; if it is premultiplied, set the conversion's alpha mode to
 * `KEEP`, as for a paintable.
 *
 * Returns: (transfer full): a texture in host memory
 *
 * Since: 1.2
 */
GdkTexture *
cug_gtk_tensor_to_texture (CugTensor *tensor,
                           CugConversion *conversion,
                           CugStream *stream,
                           GError **error)
{
  Rows rows;
  g_autoptr (GBytes) bytes = download (tensor, conversion, stream, &rows, error);

  if (bytes == NULL)
    return NULL;
  return gdk_memory_texture_new (rows.width, rows.height,
                                 rows.n_channels == RGBA_SIZE ? GDK_MEMORY_R8G8B8A8
                                                              : GDK_MEMORY_R8G8B8,
                                 bytes, rows.stride);
}

/**
 * cug_gtk_tensor_to_pixbuf:
 * @tensor: a picture, or a batch if the conversion has tiles
 * @conversion: (nullable): how to read it, as for [method@CuGraphics.Tensor.to_rgba]
 * @stream: (nullable): the stream, or the context's own
 * @error: return location for an error
 *
 * Like [func@CuGraphicsGtk.tensor_to_texture], for a pixbuf. That has alpha only if the tensor or the
 * conversion's fill has, so that a photograph can be saved as JPEG.
 *
 * Returns: (transfer full): a new pixbuf
 *
 * Since: 1.2
 */
GdkPixbuf *
cug_gtk_tensor_to_pixbuf (CugTensor *tensor,
                          CugConversion *conversion,
                          CugStream *stream,
                          GError **error)
{
  Rows rows;
  g_autoptr (GBytes) bytes = download (tensor, conversion, stream, &rows, error);

  if (bytes == NULL)
    return NULL;
  return gdk_pixbuf_new_from_bytes (bytes, GDK_COLORSPACE_RGB, rows.n_channels == RGBA_SIZE, 8,
                                    rows.width, rows.height, (int) rows.stride);
}
