/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* A GObject's reference to its native, which any thread may use or close. */

#pragma once

#include <cugraphics/core/cug-native-private.h>
#include <glib-object.h>

typedef struct
{
  gpointer native; /* bit 0 is a lock */
  GList link;      /* in the list of its context */
} CugHandle;

/* A reference to the native. Fails with CLOSED or FORKED; @object names the type in the message. */
gpointer cug_handle_acquire (CugHandle *self, gpointer object, GError **error);

/* Takes the handle's own reference, or NULL. */
gpointer cug_handle_steal (CugHandle *self);

void cug_handle_close (CugHandle *self);
gboolean cug_handle_is_closed (CugHandle *self);

/* Fails unless a driver handle from the user is a mapped address: the driver reads it unchecked. */
gboolean cug_check_foreign_handle (guint64 handle, GError **error);

/* For the `_with_owner` constructors, whose @owner may be NULL. */
static inline gpointer
cug_owner_ref (GObject *owner)
{
  return owner != NULL ? g_object_ref (owner) : NULL;
}

/* Gives @made, and takes the reference back if that is NULL. */
static inline gpointer
cug_owner_settle (gpointer made, GObject *owner)
{
  if (made == NULL && owner != NULL)
    g_object_unref (owner);
  return made;
}

static inline GDestroyNotify
cug_owner_get_destroy (GObject *owner)
{
  return owner != NULL ? g_object_unref : NULL;
}

static inline gpointer
cug_address_to_pointer (guint64 address)
{
  return (gpointer) (guintptr) address; // NOLINT(performance-no-int-to-ptr)
}

/* Sets the CLOSED error for @object. Always FALSE. */
gboolean cug_fail_closed (gpointer object, GError **error);

/* For callback data and tables. */
GWeakRef *cug_weak_ref_new (gpointer object);
void cug_weak_ref_free (gpointer ref);
