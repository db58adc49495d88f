/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The exit stops the views' threads, so that none uses CUDA while it shuts down, and lets a picture
 * that is being saved reach its file. */

#pragma once

#include <glib.h>

/* Call it once CUDA has started, so that this handler runs before the driver's. */
void cug_gtk_exit_arrange (void);

/* The exit waits up to 30 s for each hold's release, which may come from any thread. */
void cug_gtk_exit_hold (void);
void cug_gtk_exit_release (void);
