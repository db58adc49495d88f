/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* A GObject's reference to its native, which any thread may use or close. */

#pragma once

#include <cugraphics/core/cug-native-private.h>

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

/* Sets the CLOSED error for @object. Always FALSE. */
gboolean cug_fail_closed (gpointer object, GError **error);
