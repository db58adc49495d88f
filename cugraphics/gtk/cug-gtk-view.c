/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include <cugraphics/cug-i18n-private.h>
#include <cugraphics/gtk/cug-gtk-view.h>
#include <cugraphics/gtk/view/cug-gtk-controls-private.h>
#include <cugraphics/gtk/view/cug-gtk-export-private.h>

#include <math.h>
#include <unistd.h>

#define UNREF_RETRY_MILLISECONDS 10

/**
 * CugGtkView:
 *
 * A widget for looking at data: it zooms, tells the values under the pointer, and has a colour bar.
 *
 * Present tensors and frames of any context, from any thread. A batch shows as a grid, and labels,
 * signed fields and NaN get colours that suit them. [GTK](../cugraphics-1.0/gtk.html#the-view) lists
 * the keys and the rules.
 *
 * ```python
 * view = CugGtk.View()
 * window.set_child(view)
 * view.present(batch, layout="nchw")
 * ```
 *
 * Make it on GTK's thread. Its last reference may be dropped on any, and GTK's main loop then frees
 * its frames.
 *
 * ## Actions
 *
 * `view.zoom-in`, `view.zoom-out`, `view.zoom-fit`, `view.zoom-original`, `view.pause`, `view.copy`
 * and `view.save`.
 *
 * ## CSS nodes
 *
 * The outermost is `cugraphicsview`.
 *
 * Since: 1.2
 */

enum
{
  PROP_PAUSED = 1,
  PROP_ZOOM,
  PROP_FIT,
  PROP_PICTURE_WIDTH,
  PROP_PICTURE_HEIGHT,
  PROP_RANGE_LOW,
  PROP_RANGE_HIGH,
  PROP_READOUT,
  PROP_N_SHOWN,
  PROP_N_DROPPED,
  N_PROPERTIES,
};

struct _CugGtkView
{
  GtkWidget parent_instance;
  CugGtkCanvas *canvas; /* held until finalize, since other threads reach its feed */
  GThread *thread;      /* only compared: the one that made the view */
  GPid process;
  GValue notified[N_PROPERTIES];
};

static GParamSpec *properties[N_PROPERTIES];

static void
presenter_iface_init (CugPresenterInterface *iface)
{
  iface->present = (gpointer) cug_gtk_view_present;
  iface->present_frame = (gpointer) cug_gtk_view_present_frame;
}

G_DEFINE_FINAL_TYPE_WITH_CODE (CugGtkView,
                               cug_gtk_view,
                               GTK_TYPE_WIDGET,
                               G_IMPLEMENT_INTERFACE (CUG_TYPE_PRESENTER, presenter_iface_init))

/* A child must touch neither the parent's display, nor locks that its other threads may have held. */
static gboolean
is_forked (CugGtkView *self)
{
  return self->process != getpid ();
}

/* Keys step through the powers of two, at which all the picture's pixels are alike. */
static void
zoom_in (GtkWidget *widget, const char *action, GVariant *unused)
{
  CugGtkView *self = CUG_GTK_VIEW (widget);

  cug_gtk_canvas_zoom_to (self->canvas, exp2 (floor (log2 (cug_gtk_view_get_zoom (self)) + 1.1)));
}

static void
zoom_out (GtkWidget *widget, const char *action, GVariant *unused)
{
  CugGtkView *self = CUG_GTK_VIEW (widget);

  cug_gtk_canvas_zoom_to (self->canvas, exp2 (ceil (log2 (cug_gtk_view_get_zoom (self)) - 1.1)));
}

static void
zoom_original (GtkWidget *widget, const char *action, GVariant *unused)
{
  cug_gtk_canvas_zoom_to (CUG_GTK_VIEW (widget)->canvas, 1);
}

static void
zoom_fit (GtkWidget *widget, const char *action, GVariant *unused)
{
  cug_gtk_view_set_fit (CUG_GTK_VIEW (widget), TRUE);
}

static void
copy_or_save (GtkWidget *widget, const char *action, GVariant *unused)
{
  g_autoptr (CugGtkStill) still =
      cug_gtk_feed_dup_still (CUG_GTK_VIEW (widget)->canvas->feed, FALSE);

  if (still == NULL)
    gtk_widget_error_bell (widget);
  else if (g_str_equal (action, "view.copy"))
    cug_gtk_copy_to_clipboard (widget, still);
  else
    cug_gtk_ask_and_save (widget, still);
}

static void
cug_gtk_view_get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  CugGtkView *self = CUG_GTK_VIEW (object);

  switch (id)
    {
    case PROP_PAUSED:
      g_value_set_boolean (value, cug_gtk_view_get_paused (self));
      break;
    case PROP_ZOOM:
      g_value_set_double (value, cug_gtk_view_get_zoom (self));
      break;
    case PROP_FIT:
      g_value_set_boolean (value, cug_gtk_view_get_fit (self));
      break;
    case PROP_PICTURE_WIDTH:
      g_value_set_int (value, cug_gtk_view_get_picture_width (self));
      break;
    case PROP_PICTURE_HEIGHT:
      g_value_set_int (value, cug_gtk_view_get_picture_height (self));
      break;
    case PROP_RANGE_LOW:
      g_value_set_double (value, cug_gtk_view_get_range_low (self));
      break;
    case PROP_RANGE_HIGH:
      g_value_set_double (value, cug_gtk_view_get_range_high (self));
      break;
    case PROP_READOUT:
      g_value_set_string (value, cug_gtk_view_get_readout (self));
      break;
    case PROP_N_SHOWN:
      g_value_set_uint64 (value, cug_gtk_view_get_n_shown (self));
      break;
    case PROP_N_DROPPED:
      g_value_set_uint64 (value, cug_gtk_view_get_n_dropped (self));
      break;
    default:
      G_OBJECT_WARN_INVALID_PROPERTY_ID (object, id, pspec);
    }
}

static void
cug_gtk_view_set_property (GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  CugGtkView *self = CUG_GTK_VIEW (object);

  switch (id)
    {
    case PROP_PAUSED:
      cug_gtk_view_set_paused (self, g_value_get_boolean (value));
      break;
    case PROP_ZOOM:
      cug_gtk_view_set_zoom (self, g_value_get_double (value));
      break;
    case PROP_FIT:
      cug_gtk_view_set_fit (self, g_value_get_boolean (value));
      break;
    default:
      G_OBJECT_WARN_INVALID_PROPERTY_ID (object, id, pspec);
    }
}

/* All the properties are the canvas's state. */
static void
notify_changes (CugGtkView *self)
{
  g_object_freeze_notify (G_OBJECT (self));
  for (guint id = 1; id < N_PROPERTIES; id++)
    {
      g_auto (GValue) value = G_VALUE_INIT;

      g_value_init (&value, properties[id]->value_type);
      cug_gtk_view_get_property (G_OBJECT (self), id, &value, properties[id]);
      if (g_param_values_cmp (properties[id], &value, &self->notified[id]) == 0)
        continue;
      g_value_copy (&value, &self->notified[id]);
      g_object_notify_by_pspec (G_OBJECT (self), properties[id]);
    }
  g_object_thaw_notify (G_OBJECT (self));
}

/* The other thread's g_object_unref() may not have returned yet. If it took the count to 0, it would
 * finalize the view there. */
static gboolean
drop_last_reference (gpointer object)
{
  if (g_atomic_int_get (&G_OBJECT (object)->ref_count) > 1)
    return G_SOURCE_CONTINUE;
  g_object_unref (object);
  return G_SOURCE_REMOVE;
}

static void
cug_gtk_view_dispose (GObject *object)
{
  CugGtkView *self = CUG_GTK_VIEW (object);

  /* A producer may hold the last reference, but only GTK's thread may take a widget apart. A new
   * reference keeps the view alive until then, and in a forked child for ever. */
  if (is_forked (self))
    {
      g_object_ref (self);
      return;
    }
  if (self->thread != g_thread_self () && !g_main_context_is_owner (g_main_context_default ()))
    {
      /* No wait: this may be the feed's thread, or the release thread, which that one waits for. */
      cug_gtk_feed_stop (self->canvas->feed);
      g_timeout_add (UNREF_RETRY_MILLISECONDS, drop_last_reference, g_object_ref (self));
      return;
    }

  cug_gtk_view_close (self);
  for (GtkWidget *child; (child = gtk_widget_get_first_child (GTK_WIDGET (self))) != NULL;)
    gtk_widget_unparent (child);
  g_signal_handlers_disconnect_by_data (self->canvas, self);
  G_OBJECT_CLASS (cug_gtk_view_parent_class)->dispose (object);
}

static void
cug_gtk_view_finalize (GObject *object)
{
  CugGtkView *self = CUG_GTK_VIEW (object);

  for (guint id = 1; id < N_PROPERTIES; id++)
    g_value_unset (&self->notified[id]);
  g_object_unref (self->canvas);
  G_OBJECT_CLASS (cug_gtk_view_parent_class)->finalize (object);
}

static gboolean
cug_gtk_view_grab_focus (GtkWidget *widget)
{
  return gtk_widget_grab_focus (GTK_WIDGET (CUG_GTK_VIEW (widget)->canvas));
}

static void
install_properties (GObjectClass *object_class)
{
  const GParamFlags readable = G_PARAM_READABLE | G_PARAM_STATIC_STRINGS;
  const GParamFlags writable = readable | G_PARAM_WRITABLE | G_PARAM_EXPLICIT_NOTIFY;

  /**
   * CugGtkView:paused:
   *
   * Whether the view stays on its frame. Presenting goes on, and the latest frame shows afterwards.
   *
   * Since: 1.2
   */
  properties[PROP_PAUSED] = g_param_spec_boolean ("paused", NULL, NULL, FALSE, writable);

  /**
   * CugGtkView:zoom:
   *
   * How many of the screen's pixels stand for one of the picture's, in each direction.
   *
   * Since: 1.2
   */
  properties[PROP_ZOOM] =
      g_param_spec_double ("zoom", NULL, NULL, CUG_GTK_MIN_ZOOM, G_MAXDOUBLE, 1, writable);

  /**
   * CugGtkView:fit:
   *
   * Whether the zoom follows the widget's size. A frame of a new size sets it.
   *
   * Since: 1.2
   */
  properties[PROP_FIT] = g_param_spec_boolean ("fit", NULL, NULL, TRUE, writable);

  /**
   * CugGtkView:picture-width:
   *
   * The width of the picture, or of the whole grid; 0 before the first frame.
   *
   * Since: 1.2
   */
  properties[PROP_PICTURE_WIDTH] =
      g_param_spec_int ("picture-width", NULL, NULL, 0, G_MAXINT, 0, readable);

  /**
   * CugGtkView:picture-height:
   *
   * The height of the picture, or of the whole grid; 0 before the first frame.
   *
   * Since: 1.2
   */
  properties[PROP_PICTURE_HEIGHT] =
      g_param_spec_int ("picture-height", NULL, NULL, 0, G_MAXINT, 0, readable);

  /**
   * CugGtkView:range-low:
   *
   * The source's number at the left end of the colour bar.
   *
   * Since: 1.2
   */
  properties[PROP_RANGE_LOW] =
      g_param_spec_double ("range-low", NULL, NULL, -INFINITY, INFINITY, 0, readable);

  /**
   * CugGtkView:range-high:
   *
   * The source's number at the right end of the colour bar.
   *
   * Since: 1.2
   */
  properties[PROP_RANGE_HIGH] =
      g_param_spec_double ("range-high", NULL, NULL, -INFINITY, INFINITY, 0, readable);

  /**
   * CugGtkView:readout:
   *
   * The text below the picture: the position and the values under the pointer, or why a frame
   * could not be shown. It is empty when the pointer is elsewhere.
   *
   * Since: 1.2
   */
  properties[PROP_READOUT] = g_param_spec_string ("readout", NULL, NULL, "", readable);

  /**
   * CugGtkView:n-shown:
   *
   * How many frames have been drawn.
   *
   * Since: 1.2
   */
  properties[PROP_N_SHOWN] =
      g_param_spec_uint64 ("n-shown", NULL, NULL, 0, G_MAXUINT64, 0, readable);

  /**
   * CugGtkView:n-dropped:
   *
   * How many frames before the one on screen were never drawn.
   *
   * Since: 1.2
   */
  properties[PROP_N_DROPPED] =
      g_param_spec_uint64 ("n-dropped", NULL, NULL, 0, G_MAXUINT64, 0, readable);

  g_object_class_install_properties (object_class, N_PROPERTIES, properties);
}

static void
install_actions (GtkWidgetClass *widget_class)
{
  /* Each also works with Ctrl. */
  static const struct
  {
    guint key;
    const char *action;
  } zoom_keys[] = {
    { GDK_KEY_plus, "view.zoom-in" },         { GDK_KEY_equal, "view.zoom-in" },
    { GDK_KEY_KP_Add, "view.zoom-in" },       { GDK_KEY_minus, "view.zoom-out" },
    { GDK_KEY_KP_Subtract, "view.zoom-out" }, { GDK_KEY_0, "view.zoom-fit" },
    { GDK_KEY_KP_0, "view.zoom-fit" },        { GDK_KEY_1, "view.zoom-original" },
    { GDK_KEY_KP_1, "view.zoom-original" },
  };

  gtk_widget_class_install_action (widget_class, "view.zoom-in", NULL, zoom_in);
  gtk_widget_class_install_action (widget_class, "view.zoom-out", NULL, zoom_out);
  gtk_widget_class_install_action (widget_class, "view.zoom-fit", NULL, zoom_fit);
  gtk_widget_class_install_action (widget_class, "view.zoom-original", NULL, zoom_original);
  gtk_widget_class_install_action (widget_class, "view.copy", NULL, copy_or_save);
  gtk_widget_class_install_action (widget_class, "view.save", NULL, copy_or_save);
  gtk_widget_class_install_property_action (widget_class, "view.pause", "paused");

  for (gsize i = 0; i < G_N_ELEMENTS (zoom_keys); i++)
    {
      gtk_widget_class_add_binding_action (widget_class, zoom_keys[i].key, 0, zoom_keys[i].action,
                                           NULL);
      gtk_widget_class_add_binding_action (widget_class, zoom_keys[i].key, GDK_CONTROL_MASK,
                                           zoom_keys[i].action, NULL);
    }
  gtk_widget_class_add_binding_action (widget_class, GDK_KEY_space, 0, "view.pause", NULL);
  gtk_widget_class_add_binding_action (widget_class, GDK_KEY_c, GDK_CONTROL_MASK, "view.copy",
                                       NULL);
  gtk_widget_class_add_binding_action (widget_class, GDK_KEY_s, GDK_CONTROL_MASK, "view.save",
                                       NULL);
}

static void
cug_gtk_view_class_init (CugGtkViewClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  object_class->dispose = cug_gtk_view_dispose;
  object_class->finalize = cug_gtk_view_finalize;
  object_class->get_property = cug_gtk_view_get_property;
  object_class->set_property = cug_gtk_view_set_property;
  widget_class->grab_focus = cug_gtk_view_grab_focus;

  install_properties (object_class);
  install_actions (widget_class);
  gtk_widget_class_set_css_name (widget_class, "cugraphicsview");
  gtk_widget_class_set_accessible_role (widget_class, GTK_ACCESSIBLE_ROLE_GROUP);
  gtk_widget_class_set_layout_manager_type (widget_class, GTK_TYPE_BOX_LAYOUT);
}

static void
cug_gtk_view_init (CugGtkView *self)
{
  GtkWidget *widget = GTK_WIDGET (self);

  self->thread = g_thread_self ();
  self->process = getpid ();
  for (guint id = 1; id < N_PROPERTIES; id++)
    g_param_value_set_default (properties[id],
                               g_value_init (&self->notified[id], properties[id]->value_type));

  self->canvas = g_object_ref_sink (g_object_new (CUG_GTK_TYPE_CANVAS, NULL));
  gtk_orientable_set_orientation (GTK_ORIENTABLE (gtk_widget_get_layout_manager (widget)),
                                  GTK_ORIENTATION_VERTICAL);
  gtk_widget_set_hexpand (widget, TRUE);
  gtk_widget_set_vexpand (widget, TRUE);
  gtk_widget_set_parent (GTK_WIDGET (self->canvas), widget);
  gtk_widget_set_parent (cug_gtk_controls_new (self->canvas), widget);
  g_signal_connect_swapped (self->canvas, "changed", G_CALLBACK (notify_changes), self);
}

/**
 * cug_gtk_view_new:
 *
 * Makes a view, which is empty until the first frame.
 *
 * Returns: the view
 *
 * Since: 1.2
 */
GtkWidget *
cug_gtk_view_new (void)
{
  return g_object_new (CUG_GTK_TYPE_VIEW, NULL);
}

static gboolean
check_open (CugGtkView *self, GError **error)
{
  if (is_forked (self))
    g_set_error_literal (error, CUG_ERROR, CUG_ERROR_FORKED,
                         _ ("The view belongs to the process that this one was forked from. Send "
                            "the frames there with a Sender."));
  else if (cug_gtk_view_is_closed (self))
    g_set_error (
        error, CUG_ERROR, CUG_ERROR_CLOSED,
        _ ("The %s is closed, or was not made by one of its constructors. Make a new one."),
        G_OBJECT_TYPE_NAME (self));
  else
    return TRUE;
  return FALSE;
}

static gboolean
present (CugGtkView *self,
         gpointer source,
         CugConversion *conversion,
         CugStream *stream,
         GError **error)
{
  g_return_val_if_fail (CUG_GTK_IS_VIEW (self), FALSE);
  g_return_val_if_fail (conversion == NULL || CUG_IS_CONVERSION (conversion), FALSE);
  g_return_val_if_fail (stream == NULL || CUG_IS_STREAM (stream), FALSE);

  g_autoptr (CugGtkStill) still =
      check_open (self, error) ? cug_gtk_still_new (source, conversion, stream, error) : NULL;
  if (still != NULL)
    cug_gtk_feed_push (self->canvas->feed, still);
  return still != NULL;
}

/**
 * cug_gtk_view_present:
 * @self: a view
 * @source: a picture or a batch, with one to four channels
 * @conversion: (nullable): how to read it; the view chooses what is left automatic
 * @stream: (nullable): the stream to copy it on
 * @error: return location for an error
 *
 * Shows a tensor, from any thread. The tensor may be changed or dropped at once.
 *
 * This queues a copy of the tensor in its own type, and does not wait. Alpha is taken as straight;
 * for a picture that is premultiplied already, set the conversion's alpha mode to `KEEP`.
 *
 * Returns: whether the frame was taken
 *
 * Since: 1.2
 */
gboolean
cug_gtk_view_present (CugGtkView *self,
                      CugTensor *source,
                      CugConversion *conversion,
                      CugStream *stream,
                      GError **error)
{
  g_return_val_if_fail (CUG_IS_TENSOR (source), FALSE);

  return present (self, source, conversion, stream, error);
}

/**
 * cug_gtk_view_present_frame:
 * @self: a view
 * @frame: a YUV picture
 * @conversion: (nullable): how to read it; the view chooses what is left automatic
 * @stream: (nullable): the stream to copy it on
 * @error: return location for an error
 *
 * Shows a video frame, as [method@CuGraphicsGtk.View.present] shows a tensor. Its values are RGB.
 *
 * Returns: whether the frame was taken
 *
 * Since: 1.2
 */
gboolean
cug_gtk_view_present_frame (CugGtkView *self,
                            CugFrame *frame,
                            CugConversion *conversion,
                            CugStream *stream,
                            GError **error)
{
  g_return_val_if_fail (CUG_IS_FRAME (frame), FALSE);

  return present (self, frame, conversion, stream, error);
}

/**
 * cug_gtk_view_to_texture:
 * @self: a view
 * @error: return location for an error
 *
 * Gives the whole of the latest frame in the view's colours and at its own size, from any thread.
 *
 * It waits for that frame, which a paused view does not show yet. Before the first frame, this is
 * `NOT_MAPPED`.
 *
 * Returns: (transfer full): a texture in host memory
 *
 * Since: 1.2
 */
GdkTexture *
cug_gtk_view_to_texture (CugGtkView *self, GError **error)
{
  g_return_val_if_fail (CUG_GTK_IS_VIEW (self), NULL);

  if (!check_open (self, error))
    return NULL;

  g_autoptr (CugGtkStill) still = cug_gtk_feed_dup_still (self->canvas->feed, TRUE);
  if (still != NULL)
    return cug_gtk_paint_whole (still, error);
  g_set_error_literal (error, CUG_ERROR, CUG_ERROR_NOT_MAPPED,
                       _ ("The view has no frame yet. Present one first."));
  return NULL;
}

/**
 * cug_gtk_view_save:
 * @self: a view
 * @path: (type filename): ends in `.png`, `.jpg` or `.tif`; with no extension, it is a PNG file
 * @error: return location for an error
 *
 * Saves what [method@CuGraphicsGtk.View.to_texture] gives, from any thread.
 *
 * Returns: whether the file was written
 *
 * Since: 1.2
 */
gboolean
cug_gtk_view_save (CugGtkView *self, const char *path, GError **error)
{
  g_return_val_if_fail (CUG_GTK_IS_VIEW (self), FALSE);
  g_return_val_if_fail (path != NULL, FALSE);

  g_autoptr (GdkTexture) texture = cug_gtk_view_to_texture (self, error);
  g_autoptr (GFile) file = g_file_new_for_path (path);
  return texture != NULL && cug_gtk_save_texture (texture, file, error);
}

/**
 * cug_gtk_view_realize_on_cpu:
 * @self: a view
 *
 * Realizes the view's window with GTK's Cairo renderer. Call it just before the window is first shown.
 *
 * Each frame that GTK draws with GL or Vulkan takes the GPU from CUDA for a while, and a view's
 * pixels are in host memory already. So this suits a window that holds only a view, beside a
 * long computation.
 *
 * It does nothing if the view is in no window, the window is realized, or `GSK_RENDERER` is set.
 *
 * Since: 1.2
 */
void
cug_gtk_view_realize_on_cpu (CugGtkView *self)
{
  g_return_if_fail (CUG_GTK_IS_VIEW (self));

  /* GTK has no call for this, but asks the display first, for the sake of its inspector. */
  static const char key[] = "gsk-renderer";
  static char name[] = "cairo";
  GtkRoot *window = gtk_widget_get_root (GTK_WIDGET (self));
  GObject *display = G_OBJECT (gtk_widget_get_display (GTK_WIDGET (self)));

  if (window == NULL || g_getenv ("GSK_RENDERER") != NULL ||
      g_object_get_data (display, key) != NULL)
    return;
  g_object_set_data (display, key, name);
  gtk_widget_realize (GTK_WIDGET (window));
  g_object_set_data (display, key, NULL);
}

/**
 * cug_gtk_view_close:
 * @self: a view
 *
 * Frees the frames, from any thread. What is on screen stays there.
 *
 * Presenting then fails with `CLOSED`, which is one way to tell a worker that its window has gone.
 *
 * It waits up to 5 s for a frame that is being painted. If that takes longer, the frames are freed
 * with the view.
 *
 * Since: 1.2
 */
void
cug_gtk_view_close (CugGtkView *self)
{
  g_return_if_fail (CUG_GTK_IS_VIEW (self));

  if (!is_forked (self))
    cug_gtk_feed_close (self->canvas->feed);
}

/**
 * cug_gtk_view_is_closed:
 * @self: a view
 *
 * Tells whether the view was closed, from any thread.
 *
 * Returns: whether presenting fails with `CLOSED`
 *
 * Since: 1.2
 */
gboolean
cug_gtk_view_is_closed (CugGtkView *self)
{
  g_return_val_if_fail (CUG_GTK_IS_VIEW (self), TRUE);

  return cug_gtk_feed_is_closed (self->canvas->feed);
}

/**
 * cug_gtk_view_get_n_shown: (get-property n-shown)
 * @self: a view
 *
 * Gets how many frames have been drawn, from any thread.
 *
 * Returns: the count
 *
 * Since: 1.2
 */
guint64
cug_gtk_view_get_n_shown (CugGtkView *self)
{
  g_return_val_if_fail (CUG_GTK_IS_VIEW (self), 0);

  return __atomic_load_n (&self->canvas->n_shown, __ATOMIC_RELAXED);
}

/**
 * cug_gtk_view_get_n_dropped: (get-property n-dropped)
 * @self: a view
 *
 * Gets how many frames before the one on screen were never drawn, from any thread.
 *
 * Returns: the count
 *
 * Since: 1.2
 */
guint64
cug_gtk_view_get_n_dropped (CugGtkView *self)
{
  g_return_val_if_fail (CUG_GTK_IS_VIEW (self), 0);

  return __atomic_load_n (&self->canvas->n_dropped, __ATOMIC_RELAXED);
}

/**
 * cug_gtk_view_get_paused: (get-property paused)
 * @self: a view
 *
 * Tells whether the view stays on its frame.
 *
 * Returns: whether it is paused
 *
 * Since: 1.2
 */
gboolean
cug_gtk_view_get_paused (CugGtkView *self)
{
  g_return_val_if_fail (CUG_GTK_IS_VIEW (self), FALSE);

  return self->canvas->request.is_paused;
}

/**
 * cug_gtk_view_set_paused: (set-property paused)
 * @self: a view
 * @paused: whether to stay on the frame that is shown
 *
 * Pauses the view, or has it go on with the latest frame.
 *
 * Since: 1.2
 */
void
cug_gtk_view_set_paused (CugGtkView *self, gboolean paused)
{
  g_return_if_fail (CUG_GTK_IS_VIEW (self));

  cug_gtk_canvas_set_paused (self->canvas, !!paused);
}

/**
 * cug_gtk_view_get_zoom: (get-property zoom)
 * @self: a view
 *
 * Gets how many of the screen's pixels stand for one of the picture's.
 *
 * Returns: the zoom
 *
 * Since: 1.2
 */
double
cug_gtk_view_get_zoom (CugGtkView *self)
{
  g_return_val_if_fail (CUG_GTK_IS_VIEW (self), 1);

  return self->canvas->request.viewport.zoom;
}

/**
 * cug_gtk_view_set_zoom: (set-property zoom)
 * @self: a view
 * @zoom: 1 for the picture's own size. It is brought within 2⁻²⁴ and 256, or the zoom that fits
 *
 * Zooms about the centre, and unsets [property@CuGraphicsGtk.View:fit].
 *
 * Since: 1.2
 */
void
cug_gtk_view_set_zoom (CugGtkView *self, double zoom)
{
  g_return_if_fail (CUG_GTK_IS_VIEW (self));

  CugGtkViewport viewport = self->canvas->request.viewport;
  viewport.zoom = fmin (fmax (zoom, CUG_GTK_MIN_ZOOM), G_MAXDOUBLE);
  viewport.fits = FALSE;
  cug_gtk_canvas_set_viewport (self->canvas, viewport);
}

/**
 * cug_gtk_view_get_fit: (get-property fit)
 * @self: a view
 *
 * Tells whether the zoom follows the widget's size.
 *
 * Returns: whether the picture is fitted
 *
 * Since: 1.2
 */
gboolean
cug_gtk_view_get_fit (CugGtkView *self)
{
  g_return_val_if_fail (CUG_GTK_IS_VIEW (self), FALSE);

  return self->canvas->request.viewport.fits;
}

/**
 * cug_gtk_view_set_fit: (set-property fit)
 * @self: a view
 * @fit: whether the zoom is to follow the widget's size
 *
 * Fits the whole picture into the widget, or keeps the zoom as it is now.
 *
 * Since: 1.2
 */
void
cug_gtk_view_set_fit (CugGtkView *self, gboolean fit)
{
  g_return_if_fail (CUG_GTK_IS_VIEW (self));

  CugGtkViewport viewport = self->canvas->request.viewport;
  viewport.fits = !!fit;
  cug_gtk_canvas_set_viewport (self->canvas, viewport);
}

/**
 * cug_gtk_view_get_picture_width: (get-property picture-width)
 * @self: a view
 *
 * Gets the width of the picture, or of the whole grid.
 *
 * Returns: the pixels; 0 before the first frame
 *
 * Since: 1.2
 */
int
cug_gtk_view_get_picture_width (CugGtkView *self)
{
  g_return_val_if_fail (CUG_GTK_IS_VIEW (self), 0);

  return self->canvas->request.viewport.x.size;
}

/**
 * cug_gtk_view_get_picture_height: (get-property picture-height)
 * @self: a view
 *
 * Gets the height of the picture, or of the whole grid.
 *
 * Returns: the pixels; 0 before the first frame
 *
 * Since: 1.2
 */
int
cug_gtk_view_get_picture_height (CugGtkView *self)
{
  g_return_val_if_fail (CUG_GTK_IS_VIEW (self), 0);

  return self->canvas->request.viewport.y.size;
}

/**
 * cug_gtk_view_get_range_low: (get-property range-low)
 * @self: a view
 *
 * Gets the source's number at the left end of the colour bar.
 *
 * Returns: the number; 0 before the first frame
 *
 * Since: 1.2
 */
double
cug_gtk_view_get_range_low (CugGtkView *self)
{
  g_return_val_if_fail (CUG_GTK_IS_VIEW (self), 0);

  return self->canvas->painting != NULL ? self->canvas->painting->low : 0;
}

/**
 * cug_gtk_view_get_range_high: (get-property range-high)
 * @self: a view
 *
 * Gets the source's number at the right end of the colour bar.
 *
 * Returns: the number; 0 before the first frame
 *
 * Since: 1.2
 */
double
cug_gtk_view_get_range_high (CugGtkView *self)
{
  g_return_val_if_fail (CUG_GTK_IS_VIEW (self), 0);

  return self->canvas->painting != NULL ? self->canvas->painting->high : 0;
}

/**
 * cug_gtk_view_get_readout: (get-property readout)
 * @self: a view
 *
 * Gets the text for the pixel under the pointer, such as “x 3, y 7: 0.25”.
 *
 * Returns: the text, which is translated
 *
 * Since: 1.2
 */
const char *
cug_gtk_view_get_readout (CugGtkView *self)
{
  g_return_val_if_fail (CUG_GTK_IS_VIEW (self), "");

  return self->canvas->painting != NULL ? self->canvas->painting->readout : "";
}
