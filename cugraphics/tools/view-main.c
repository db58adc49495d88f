/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "view.h"

#include <locale.h>

typedef struct
{
  char *layout;
  char *color_map;
  char *range;
  int ordinal;
} Options;

static void
options_clear (Options *self)
{
  g_free (self->layout);
  g_free (self->color_map);
  g_free (self->range);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Options, options_clear)

static void
viewer_clear (Viewer *self)
{
  if (self->view != NULL)
    cug_gtk_view_close (self->view);
  g_clear_pointer (&self->window, gtk_window_destroy);
  g_clear_pointer (&self->loop, g_main_loop_unref);
  g_clear_error (&self->error);
  g_clear_object (&self->conversion);
  g_clear_object (&self->context);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Viewer, viewer_clear)

/* The option has the name of the conversion's property. */
static gboolean
set_enum (CugConversion *conversion, const char *option, GType type, const char *nick)
{
  if (nick == NULL)
    return TRUE;

  g_autoptr (GEnumClass) members = g_type_class_ref (type);
  const GEnumValue *member = g_enum_get_value_by_nick (members, nick);
  if (member != NULL)
    {
      g_object_set (conversion, option, member->value, NULL);
      return TRUE;
    }

  g_autoptr (GString) choices = g_string_new (members->values[0].value_nick);
  for (guint i = 1; i < members->n_values; i++)
    g_string_append_printf (choices, ", %s", members->values[i].value_nick);
  tool_fail_usage (_ ("--%s cannot be \"%s\". Give one of: %s"), option, nick, choices->str);
  return FALSE;
}

static gboolean
set_range (CugConversion *conversion, const char *text)
{
  if (text == NULL)
    return TRUE;
  if (g_str_equal (text, "minmax"))
    {
      cug_conversion_set_range_mode (conversion, CUG_RANGE_MODE_MINMAX);
      return TRUE;
    }

  char *comma, *end = NULL;
  const double low = g_ascii_strtod (text, &comma);
  const double high = comma != text && *comma == ',' ? g_ascii_strtod (comma + 1, &end) : low;
  if (end == NULL || end == comma + 1 || *end != '\0' || low == high)
    {
      tool_fail_usage (
          _ ("--range cannot be \"%s\". Give two different numbers, as in -1,1, or minmax"), text);
      return FALSE;
    }
  cug_conversion_set_range (conversion, low, high);
  return TRUE;
}

static gboolean
on_close_request (GtkWindow *window, GMainLoop *loop)
{
  g_main_loop_quit (loop);
  return GDK_EVENT_STOP;
}

static void
follow_picture (GtkWindow *window)
{
  gtk_window_set_default_size (window, -1, -1);
  cug_gtk_view_realize_on_cpu (CUG_GTK_VIEW (gtk_window_get_child (window)));
  gtk_widget_set_visible (GTK_WIDGET (window), TRUE);
}

/* It appears with the first frame, whose size it takes. */
static void
make_window (Viewer *self, const char *title)
{
  GtkEventController *keys = gtk_shortcut_controller_new ();

  self->loop = g_main_loop_new (NULL, FALSE);
  self->view = CUG_GTK_VIEW (cug_gtk_view_new ());
  self->window = g_object_new (GTK_TYPE_WINDOW, "title", title, "child", self->view, NULL);
  gtk_shortcut_controller_add_shortcut (GTK_SHORTCUT_CONTROLLER (keys),
                                        gtk_shortcut_new (gtk_shortcut_trigger_parse_string (
                                                              "<Control>w|<Control>q"),
                                                          gtk_named_action_new ("window.close")));
  gtk_widget_add_controller (GTK_WIDGET (self->window), keys);
  gtk_widget_grab_focus (GTK_WIDGET (self->view));

  g_signal_connect (self->window, "close-request", G_CALLBACK (on_close_request), self->loop);
  g_signal_connect_swapped (self->view, "notify::picture-width", G_CALLBACK (follow_picture),
                            self->window);
  g_signal_connect_swapped (self->view, "notify::picture-height", G_CALLBACK (follow_picture),
                            self->window);
}

gboolean
viewer_run (Viewer *self, GError **error)
{
  g_main_loop_run (self->loop);
  if (self->error == NULL)
    return TRUE;
  g_propagate_error (error, g_steal_pointer (&self->error));
  return FALSE;
}

static gboolean
is_running (const char *name)
{
  g_auto (GStrv) names = cug_receiver_list (NULL);

  return names != NULL && g_strv_contains ((const char *const *) names, name);
}

static gboolean
show (Viewer *self, const char *argument, int ordinal, GError **error)
{
  const gboolean has_sender = is_running (argument);
  const gboolean is_file = !has_sender && g_file_test (argument, G_FILE_TEST_IS_REGULAR);
  g_autofree char *name = g_filename_display_name (argument);
  g_autofree char *title = g_filename_display_basename (argument);

  if (!has_sender && !is_file && strchr (argument, G_DIR_SEPARATOR) != NULL)
    {
      g_set_error (error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND, _ ("%s is no file. Check the path."),
                   name);
      return FALSE;
    }
  if (!gtk_init_check ())
    {
      g_set_error_literal (
          error, CUG_ERROR, CUG_ERROR_NOT_SUPPORTED,
          _ ("There is no display for the window. Set DISPLAY or WAYLAND_DISPLAY."));
      return FALSE;
    }

  CugDevice *device = cug_device_get (ordinal, error);
  self->context = device != NULL ? cug_context_get_default_for_device (device, error) : NULL;
  if (self->context == NULL)
    return FALSE;

  make_window (self, is_file ? title : name);
  if (is_file)
    return (view_is_picture (argument) ? view_picture : view_video) (self, argument, error);
  if (!has_sender)
    g_printerr (_ ("There is no file \"%s\", and no sender of that name yet.\n"), name);
  return view_sender (self, argument, error);
}

int
main (int argc, char **argv)
{
  (void) setlocale (LC_ALL, "");
  cug_bind_text_domain ();
  g_set_prgname ("cugraphics view");

  g_auto (Options) given = { 0 };
  const GOptionEntry entries[] = {
    { "layout", 0, 0, G_OPTION_ARG_STRING, &given.layout,
      N_ ("What a sender's dimensions mean, such as nchw"), N_ ("LAYOUT") },
    { "color-map", 0, 0, G_OPTION_ARG_STRING, &given.color_map,
      N_ ("Show one channel in these colours, such as viridis"), N_ ("NAME") },
    { "range", 0, 0, G_OPTION_ARG_STRING, &given.range,
      N_ ("The numbers at the ends of the colour bar, or minmax"), N_ ("LOW,HIGH") },
    { "device", 'd', 0, G_OPTION_ARG_INT, &given.ordinal, N_ ("Use this CUDA device, instead of 0"),
      N_ ("NUMBER") },
    G_OPTION_ENTRY_NULL,
  };
  g_autoptr (GOptionContext) options = g_option_context_new (_ ("NAME | FILE"));
  g_auto (Viewer) viewer = { .conversion = cug_conversion_new () };
  g_autoptr (GError) error = NULL;

  g_option_context_set_summary (options, _ ("Show the frames of a sender, a picture or a video."));
  g_option_context_add_main_entries (options, entries, GETTEXT_PACKAGE);
  if (!tool_parse (options, 1, &argc, &argv) ||
      !set_enum (viewer.conversion, "layout", CUG_TYPE_LAYOUT, given.layout) ||
      !set_enum (viewer.conversion, "color-map", CUG_TYPE_COLOR_MAP, given.color_map) ||
      !set_range (viewer.conversion, given.range))
    return TOOL_EXIT_USAGE;
  if (argc < 2)
    return tool_fail_usage (
        _ ("Name a file, or a sender. \"cugraphics list\" prints those that are running."));

  if (show (&viewer, argv[1], given.ordinal, &error))
    return EXIT_SUCCESS;
  g_printerr ("cugraphics: %s\n", error->message);
  return EXIT_FAILURE;
}
