/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Finds the open context objects: the defaults, and those on a given CUDA context. */

#pragma once

#include <cugraphics/core/cug-context-private.h>

void cug_context_registry_add (CugContext *context, CUcontext handle);

/* At close. Drops the reference that a default context has. */
void cug_context_registry_remove (CugContext *context);
