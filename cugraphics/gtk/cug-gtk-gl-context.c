/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include <cugraphics/core/cug-weak-ref-private.h>
#include <cugraphics/cug-i18n-private.h>
#include <cugraphics/gtk/cug-gtk-gl-context-private.h>
#include <dlfcn.h>

/* GDK remembers which context it made current, so every switch goes through it. */
typedef struct
{
  GdkGLContext *context;
  GThread *thread;
  GSList *entries; /* innermost first */
} Hooks;

typedef struct
{
  gboolean has_switched;
  GdkGLContext *previous;
} Entry;

/* Asks only a library that is loaded: libepoxy aborts when it cannot load one. */
static gboolean
has_current_context (const char *library_name, const char *getter_name)
{
  void *library = dlopen (library_name, RTLD_LAZY | RTLD_NOLOAD);
  if (library == NULL)
    return FALSE;

  gpointer (*get_current) (void) = dlsym (library, getter_name);
  gboolean has_one = get_current != NULL && get_current () != NULL;
  dlclose (library);
  return has_one;
}

gboolean
cug_gtk_foreign_gl_is_current (void)
{
  return gdk_gl_context_get_current () == NULL &&
         (has_current_context ("libEGL.so.1", "eglGetCurrentContext") ||
          has_current_context ("libGLX.so.0", "glXGetCurrentContext"));
}

static gboolean
can_switch (Hooks *self)
{
  GdkDisplay *display = gdk_gl_context_get_display (self->context);

  return display != NULL && !gdk_display_is_closed (display) && !cug_gtk_foreign_gl_is_current ();
}

static void
enter (gpointer data)
{
  Hooks *self = data;
  if (self->thread != g_thread_self ())
    return;

  Entry *entry = g_new0 (Entry, 1);
  self->entries = g_slist_prepend (self->entries, entry);
  entry->has_switched = gdk_gl_context_get_current () != self->context && can_switch (self);
  if (entry->has_switched)
    {
      g_set_object (&entry->previous, gdk_gl_context_get_current ());
      gdk_gl_context_make_current (self->context);
    }
}

static void
free_entry (gpointer entry)
{
  g_clear_object (&((Entry *) entry)->previous);
  g_free (entry);
}

static void
leave (gpointer data)
{
  Hooks *self = data;
  if (self->thread != g_thread_self () || self->entries == NULL)
    return;

  Entry *entry = self->entries->data;
  self->entries = g_slist_delete_link (self->entries, self->entries);
  if (entry->previous != NULL)
    gdk_gl_context_make_current (entry->previous);
  else if (entry->has_switched)
    gdk_gl_context_clear_current ();
  free_entry (entry);
}

static void
free_hooks (gpointer data)
{
  Hooks *self = data;

  g_slist_free_full (self->entries, free_entry);
  g_object_unref (self->context);
  g_free (self);
}

/* GDK's objects must die on GTK's thread. */
static void
free_hooks_later (gpointer data)
{
  g_idle_add_once (free_hooks, data);
}

/* Weak, because the wrapper's hooks hold @gdk_context. */
static GWeakRef *
get_wrapper_slot (GdkGLContext *gdk_context)
{
  static const char key[] = "cugraphics-gl-context";
  GWeakRef *slot = g_object_get_data (G_OBJECT (gdk_context), key);

  if (slot == NULL)
    {
      slot = cug_weak_ref_new (NULL);
      g_object_set_data_full (G_OBJECT (gdk_context), key, slot, cug_weak_ref_free);
    }
  return slot;
}

/**
 * cug_gtk_get_gl_context:
 * @gdk_context: a context, such as that of a [class@Gtk.GLArea]
 * @error: return location for an error
 *
 * Gets the [class@CuGraphics.GLContext] for a context of GDK's. Call it on GTK's thread.
 *
 * Images and buffers that are registered with it may be dropped at any time and on any thread, also
 * after their widget was unrealized. They are then released from the main context, with
 * @gdk_context made current through GDK and the previous one put back.
 *
 * ```python
 * def on_realize(area):
 *     area.make_current()
 *     gl = CugGtk.get_gl_context(area.get_context())
 *     vertices = Cug.GLBuffer.new_allocated(context, gl, 1 << 20)
 * ```
 *
 * Returns: (transfer full): the context; the same object while that is alive and open
 */
CugGLContext *
cug_gtk_get_gl_context (GdkGLContext *gdk_context, GError **error)
{
  g_return_val_if_fail (GDK_IS_GL_CONTEXT (gdk_context), NULL);

  GWeakRef *slot = get_wrapper_slot (gdk_context);
  g_autoptr (CugGLContext) known = g_weak_ref_get (slot);
  if (known != NULL && !cug_gl_context_is_closed (known))
    return g_steal_pointer (&known);

  g_autoptr (GError) cause = NULL;
  if (!gdk_gl_context_realize (gdk_context, &cause))
    {
      g_set_error (error, CUG_ERROR, CUG_ERROR_NOT_SUPPORTED,
                   _ ("GDK has no working GL context: %s. Check the GL driver with "
                      "`cugraphics info`."),
                   cause->message);
      return NULL;
    }

  Hooks *hooks = g_new (Hooks, 1);
  *hooks = (Hooks){ g_object_ref (gdk_context), g_thread_self () };
  CugGLContext *gl =
      cug_gl_context_new_wrapped (enter, hooks, free_hooks_later, leave, hooks, NULL, error);
  g_weak_ref_set (slot, gl);
  return gl;
}

static void
clear_shared (CugGtkSharedGL *shared)
{
  if (shared->gl != NULL)
    cug_gl_context_close (shared->gl);
  g_clear_object (&shared->gl);
  g_clear_object (&shared->gdk);
}

static void
on_display_closed (GdkDisplay *display, gboolean is_error, gpointer shared)
{
  clear_shared (shared);
}

static CugGtkSharedGL *
new_shared (GdkDisplay *display)
{
  CugGtkSharedGL *shared = g_new0 (CugGtkSharedGL, 1);
  g_autoptr (GdkGLContext) previous = NULL;
  g_autoptr (GError) error = NULL;

  /* GDK leaves its own first context current when it sets up GL. */
  g_set_object (&previous, gdk_gl_context_get_current ());
  shared->gdk = gdk_display_create_gl_context (display, &error);
  if (shared->gdk != NULL)
    shared->gl = cug_gtk_get_gl_context (shared->gdk, &error);
  if (previous != NULL)
    gdk_gl_context_make_current (previous);
  else
    gdk_gl_context_clear_current ();

  if (shared->gl == NULL)
    {
      g_message (_ ("Pictures go through host memory, because GTK has no usable GL: %s"),
                 error->message);
      clear_shared (shared);
    }
  g_signal_connect (display, "closed", G_CALLBACK (on_display_closed), shared);
  return shared;
}

const CugGtkSharedGL *
cug_gtk_get_shared_gl (GdkDisplay *display)
{
  static const char key[] = "cugraphics-shared-gl";
  CugGtkSharedGL *shared = g_object_get_data (G_OBJECT (display), key);

  if (shared == NULL)
    {
      shared = new_shared (display);
      g_object_set_data_full (G_OBJECT (display), key, shared, g_free);
    }
  return shared->gl != NULL ? shared : NULL;
}
