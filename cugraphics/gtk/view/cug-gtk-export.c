/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include <cugraphics/cug-i18n-private.h>
#include <cugraphics/gtk/view/cug-gtk-exit-private.h>
#include <cugraphics/gtk/view/cug-gtk-export-private.h>

#define JPEG_QUALITY "95"

/* JPEG has no alpha. Downloaded pixels are premultiplied, which puts them on black. */
static GBytes *
encode_jpeg (GdkTexture *texture, GError **error)
{
  const int width = gdk_texture_get_width (texture);
  const int height = gdk_texture_get_height (texture);
  const gsize n_pixels = (gsize) width * height;
  g_autofree guint32 *argb = g_new (guint32, n_pixels);
  g_autofree guint8 *rgb = g_malloc_n (n_pixels, 3);
  char *data;
  gsize size;

  gdk_texture_download (texture, (guchar *) argb, width * sizeof *argb);
  for (gsize i = 0; i < n_pixels * 3; i++)
    rgb[i] = argb[i / 3] >> (16 - 8 * (i % 3));

  g_autoptr (GdkPixbuf) pixbuf = gdk_pixbuf_new_from_data (rgb, GDK_COLORSPACE_RGB, FALSE, 8, width,
                                                           height, width * 3, NULL, NULL);
  if (!gdk_pixbuf_save_to_buffer (pixbuf, &data, &size, "jpeg", error, "quality", JPEG_QUALITY,
                                  NULL))
    return NULL;
  return g_bytes_new_take (data, size);
}

/* GDK's encoders give NULL and no reason, as when libpng refuses a side of over a million pixels. */
static GBytes *
check_encoded (GBytes *bytes, GdkTexture *texture, GError **error)
{
  if (bytes == NULL)
    g_set_error (error, CUG_ERROR, CUG_ERROR_NOT_SUPPORTED,
                 _ ("GTK cannot encode a picture of %d×%d pixels. Make it smaller."),
                 gdk_texture_get_width (texture), gdk_texture_get_height (texture));
  return bytes;
}

GBytes *
cug_gtk_encode_png (GdkTexture *texture, GError **error)
{
  return check_encoded (gdk_texture_save_to_png_bytes (texture), texture, error);
}

static GBytes *
encode (GdkTexture *texture, GFile *file, GError **error)
{
  g_autofree char *name = g_file_get_basename (file);
  const char *dot = name != NULL ? strrchr (name, '.') : NULL;
  g_autofree char *extension = g_ascii_strdown (dot != NULL ? dot : ".png", -1);

  if (g_str_equal (extension, ".png"))
    return cug_gtk_encode_png (texture, error);
  if (g_str_equal (extension, ".tif") || g_str_equal (extension, ".tiff"))
    return check_encoded (gdk_texture_save_to_tiff_bytes (texture), texture, error);
  if (g_str_equal (extension, ".jpg") || g_str_equal (extension, ".jpeg"))
    return encode_jpeg (texture, error);

  g_autofree char *shown = g_filename_display_name (name);
  g_set_error (error, CUG_ERROR, CUG_ERROR_NOT_SUPPORTED,
               _ ("The view cannot save a file such as “%s”. End its name in .png, .jpg or .tif."),
               shown);
  return NULL;
}

gboolean
cug_gtk_save_texture (GdkTexture *texture, GFile *file, GError **error)
{
  g_autoptr (GBytes) bytes = encode (texture, file, error);

  return bytes != NULL &&
         g_file_replace_contents (file, g_bytes_get_data (bytes, NULL), g_bytes_get_size (bytes),
                                  NULL, FALSE, G_FILE_CREATE_NONE, NULL, NULL, error);
}

static GtkWindow *
get_window (gpointer widget)
{
  GtkRoot *root = gtk_widget_get_root (widget);

  return GTK_IS_WINDOW (root) ? GTK_WINDOW (root) : NULL;
}

static void
report (gpointer widget, const char *heading, const GError *error)
{
#if GTK_CHECK_VERSION(4, 10, 0)
  g_autoptr (GtkAlertDialog) dialog = gtk_alert_dialog_new ("%s", heading);

  gtk_alert_dialog_set_detail (dialog, error->message);
  gtk_alert_dialog_show (dialog, get_window (widget));
#else
  GtkWidget *dialog = gtk_message_dialog_new (get_window (widget),
                                              GTK_DIALOG_MODAL | GTK_DIALOG_DESTROY_WITH_PARENT,
                                              GTK_MESSAGE_ERROR, GTK_BUTTONS_CLOSE, "%s", heading);

  gtk_message_dialog_format_secondary_text (GTK_MESSAGE_DIALOG (dialog), "%s", error->message);
  g_signal_connect (dialog, "response", G_CALLBACK (gtk_window_destroy), NULL);
  gtk_window_present (GTK_WINDOW (dialog));
#endif
}

static void
paint_in_thread (GTask *task, gpointer widget, gpointer still, GCancellable *cancellable)
{
  GError *error = NULL;
  GdkTexture *texture = cug_gtk_paint_whole (still, &error);

  cug_gtk_exit_release ();
  if (texture != NULL)
    g_task_return_pointer (task, texture, g_object_unref);
  else
    g_task_return_error (task, error);
}

static void
paint_async (GtkWidget *widget, CugGtkStill *still, GAsyncReadyCallback callback)
{
  g_autoptr (GTask) task = g_task_new (widget, NULL, callback, NULL);

  g_task_set_task_data (task, cug_gtk_still_ref (still), cug_gtk_still_unref);
  cug_gtk_exit_hold ();
  g_task_run_in_thread (task, paint_in_thread);
}

static void
on_painted_to_copy (GObject *widget, GAsyncResult *result, gpointer unused)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (GdkTexture) texture = g_task_propagate_pointer (G_TASK (result), &error);

  if (texture != NULL)
    gdk_clipboard_set_texture (gtk_widget_get_clipboard (GTK_WIDGET (widget)), texture);
  else
    report (widget, _ ("Could Not Copy the Picture"), error);
}

void
cug_gtk_copy_to_clipboard (GtkWidget *widget, CugGtkStill *still)
{
  paint_async (widget, still, on_painted_to_copy);
}

/* The data of the task that lasts from the dialog to the end of the write. */
typedef struct
{
  GdkTexture *texture;
  GFile *file;
} Saving;

static void
free_saving (gpointer data)
{
  Saving *saving = data;

  g_object_unref (saving->texture);
  g_clear_object (&saving->file);
  g_free (saving);
}

static void
save_in_thread (GTask *task, gpointer widget, gpointer data, GCancellable *cancellable)
{
  Saving *saving = data;
  GError *error = NULL;
  gboolean is_saved = cug_gtk_save_texture (saving->texture, saving->file, &error);

  cug_gtk_exit_release ();
  if (is_saved)
    g_task_return_boolean (task, TRUE);
  else
    g_task_return_error (task, error);
}

static void
on_saved (GObject *widget, GAsyncResult *result, gpointer unused)
{
  g_autoptr (GError) error = NULL;

  if (!g_task_propagate_boolean (G_TASK (result), &error))
    report (widget, _ ("Could Not Save the Picture"), error);
}

/* Takes @task, and @file, which is NULL if the user chose none. */
static void
save_to (GTask *task, GFile *file)
{
  ((Saving *) g_task_get_task_data (task))->file = file;
  if (file != NULL)
    {
      cug_gtk_exit_hold ();
      g_task_run_in_thread (task, save_in_thread);
    }
  else
    g_task_return_boolean (task, TRUE);
  g_object_unref (task);
}

#if GTK_CHECK_VERSION(4, 10, 0)

static void
on_chosen (GObject *dialog, GAsyncResult *result, gpointer task)
{
  save_to (task, gtk_file_dialog_save_finish (GTK_FILE_DIALOG (dialog), result, NULL));
}

static void
ask_for_file (GtkWindow *parent, const char *title, const char *name, GTask *task)
{
  g_autoptr (GtkFileDialog) dialog = gtk_file_dialog_new ();

  gtk_file_dialog_set_title (dialog, title);
  gtk_file_dialog_set_initial_name (dialog, name);
  gtk_file_dialog_save (dialog, parent, NULL, on_chosen, task);
}

#else

static void
on_chosen (GtkFileChooser *dialog, int response, gpointer task)
{
  save_to (task, response == GTK_RESPONSE_ACCEPT ? gtk_file_chooser_get_file (dialog) : NULL);
  g_object_unref (dialog);
}

static void
ask_for_file (GtkWindow *parent, const char *title, const char *name, GTask *task)
{
  GtkFileChooserNative *dialog =
      gtk_file_chooser_native_new (title, parent, GTK_FILE_CHOOSER_ACTION_SAVE, NULL, NULL);

  gtk_file_chooser_set_current_name (GTK_FILE_CHOOSER (dialog), name);
  gtk_native_dialog_set_modal (GTK_NATIVE_DIALOG (dialog), TRUE);
  g_signal_connect (dialog, "response", G_CALLBACK (on_chosen), task);
  gtk_native_dialog_show (GTK_NATIVE_DIALOG (dialog));
}

#endif

static void
on_painted_to_save (GObject *widget, GAsyncResult *result, gpointer unused)
{
  g_autoptr (GError) error = NULL;
  GdkTexture *texture = g_task_propagate_pointer (G_TASK (result), &error);

  if (texture == NULL)
    {
      report (widget, _ ("Could Not Save the Picture"), error);
      return;
    }

  g_autofree char *name = g_strconcat (_ ("Picture"), ".png", NULL);
  GTask *task = g_task_new (widget, NULL, on_saved, NULL);
  g_task_set_task_data (task, g_memdup2 (&(Saving){ texture }, sizeof (Saving)), free_saving);
  ask_for_file (get_window (widget), _ ("Save Picture"), name, task);
}

void
cug_gtk_ask_and_save (GtkWidget *widget, CugGtkStill *still)
{
  paint_async (widget, still, on_painted_to_save);
}
