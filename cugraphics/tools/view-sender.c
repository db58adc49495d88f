/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "view.h"

static void
on_received (GObject *receiver, GAsyncResult *result, gpointer data)
{
  Viewer *self = data;
  g_autoptr (CugTensor) frame =
      cug_receiver_receive_finish (CUG_RECEIVER (receiver), result, &self->error);

  if (frame != NULL &&
      cug_gtk_view_present (self->view, frame, self->conversion, NULL, &self->error))
    cug_receiver_receive_async (CUG_RECEIVER (receiver), NULL, on_received, self);
  else
    g_main_loop_quit (self->loop);
}

static void
update_title (GtkWindow *window, GParamSpec *pspec, CugReceiver *receiver)
{
  const char *name = cug_receiver_get_name (receiver);
  g_autofree char *waiting = g_strdup_printf (_ ("%s (not running)"), name);

  gtk_window_set_title (window, cug_receiver_is_connected (receiver) ? name : waiting);
}

gboolean
view_sender (Viewer *self, const char *name, GError **error)
{
  g_autoptr (CugReceiver) receiver = cug_receiver_new (self->context, name, error);
  if (receiver == NULL)
    return FALSE;

  g_signal_connect_object (receiver, "notify::connected", G_CALLBACK (update_title), self->window,
                           G_CONNECT_SWAPPED);
  update_title (self->window, NULL, receiver);
  cug_gtk_view_realize_on_cpu (self->view);
  gtk_window_present (self->window);
  cug_receiver_receive_async (receiver, NULL, on_received, self);

  const gboolean ok = viewer_run (self, error);
  cug_resource_close (CUG_RESOURCE (receiver));

  /* Unless an error ended the loop, a wait is under way, and now ends with CLOSED. */
  while (ok && self->error == NULL)
    g_main_context_iteration (NULL, TRUE);
  return ok;
}
