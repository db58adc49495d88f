/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include <cugraphics/cug-i18n-private.h>
#include <cugraphics/gtk/view/cug-gtk-controls-private.h>
#include <cugraphics/gtk/view/cug-gtk-legend-private.h>

#define SPACING 6

/* An error may be longer than the label, so the tooltip has all of it. */
static void
update_readout (GtkLabel *label, CugGtkCanvas *canvas)
{
  const CugGtkPainting *painting = canvas->painting;

  if (painting == NULL)
    return;
  gtk_label_set_label (label, painting->readout);
  gtk_widget_set_tooltip_text (GTK_WIDGET (label),
                               painting->palette == NULL ? painting->readout : NULL);
}

static void
update_zoom (GtkLabel *label, CugGtkCanvas *canvas)
{
  const CugGtkViewport *viewport = &canvas->request.viewport;
  g_autofree char *text = g_strdup_printf (_ ("%d×%d at %.0f%%"), viewport->x.size,
                                           viewport->y.size, MAX (viewport->zoom * 100, 1));

  gtk_label_set_label (label, cug_gtk_viewport_is_empty (viewport) ? "" : text);
}

static void
update_legend (CugGtkLegend *legend, CugGtkCanvas *canvas)
{
  if (canvas->painting != NULL && canvas->painting->palette != NULL)
    cug_gtk_legend_update (legend, canvas->painting);
}

static void
add_follower (GtkWidget *row, GtkWidget *child, CugGtkCanvas *canvas, GCallback update)
{
  g_signal_connect_object (canvas, "changed", update, child, G_CONNECT_SWAPPED);
  gtk_box_append (GTK_BOX (row), child);
}

static GtkWidget *
new_status_row (CugGtkCanvas *canvas)
{
  GtkWidget *row = g_object_new (GTK_TYPE_BOX, "spacing", 2 * SPACING, "margin-start", SPACING,
                                 "margin-end", SPACING, "margin-top", SPACING, NULL);

  /* With max-width-chars, the text has no say in the window's width. */
  GtkWidget *readout = g_object_new (GTK_TYPE_LABEL, "xalign", 0.0, "hexpand", TRUE, "ellipsize",
                                     PANGO_ELLIPSIZE_END, "max-width-chars", 1, NULL);
  GtkWidget *zoom = gtk_label_new (NULL);

  gtk_widget_add_css_class (row, "numeric");
  gtk_widget_add_css_class (zoom, "dim-label");
  add_follower (row, readout, canvas, G_CALLBACK (update_readout));
  add_follower (row, zoom, canvas, G_CALLBACK (update_zoom));
  return row;
}

static GtkWidget *
new_button_row (CugGtkCanvas *canvas)
{
  /* Only icons that GTK itself has, since a container or a conda environment may have no theme. */
  static const struct
  {
    GType (*get_type) (void);
    const char *action;
    const char *icon; /* NULL shows the label */
    const char *label;
  } buttons[] = {
    { gtk_toggle_button_get_type, "view.pause", "media-playback-pause-symbolic", N_ ("Pause") },
    { gtk_button_get_type, "view.zoom-fit", NULL, N_ ("Fit") },
    { gtk_button_get_type, "view.zoom-original", NULL, N_ ("1:1") },
    { gtk_button_get_type, "view.copy", "edit-copy-symbolic", N_ ("Copy") },
    { gtk_button_get_type, "view.save", "document-save-symbolic", N_ ("Save As…") },
  };
  GtkWidget *row = gtk_box_new (GTK_ORIENTATION_HORIZONTAL, 0);

  add_follower (row,
                g_object_new (CUG_GTK_TYPE_LEGEND, "margin-start", SPACING, "margin-end", SPACING,
                              NULL),
                canvas, G_CALLBACK (update_legend));
  for (gsize i = 0; i < G_N_ELEMENTS (buttons); i++)
    {
      const char *label = _ (buttons[i].label);
      GtkWidget *button = g_object_new (buttons[i].get_type (), "action-name", buttons[i].action,
                                        "has-frame", FALSE, "focus-on-click", FALSE, NULL);

      if (buttons[i].icon != NULL)
        g_object_set (button, "icon-name", buttons[i].icon, "tooltip-text", label, NULL);
      else
        gtk_button_set_label (GTK_BUTTON (button), label);
      gtk_accessible_update_property (GTK_ACCESSIBLE (button), GTK_ACCESSIBLE_PROPERTY_LABEL, label,
                                      -1);
      gtk_box_append (GTK_BOX (row), button);
    }
  return row;
}

GtkWidget *
cug_gtk_controls_new (CugGtkCanvas *canvas)
{
  GtkWidget *box = gtk_box_new (GTK_ORIENTATION_VERTICAL, 0);

  gtk_widget_add_css_class (box, "background");
  gtk_box_append (GTK_BOX (box), new_status_row (canvas));
  gtk_box_append (GTK_BOX (box), new_button_row (canvas));
  return box;
}
