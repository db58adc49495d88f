/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <cugraphics/core/cug-context-private.h>

/* A new object of @type with its own reference to @native. Fails if @context has been closed. */
gpointer cug_resource_new (GType type, CugContext *context, gpointer native, GError **error);

/* A reference to the native, which every call takes first.
 * Fails with CLOSED, FORKED, CONTEXT_LOST or NOT_MAPPED. */
gpointer cug_resource_acquire (gpointer resource, GError **error);
