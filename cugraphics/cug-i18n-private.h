/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <glib.h>

/* Finds the catalogues in CUG_LOCALEDIR, or where they were installed. */
void cug_bind_text_domain (void);

/* Binds the text domain on first use. */
const char *cug_translate (const char *message) G_GNUC_FORMAT (1);

#define _(message) cug_translate (message)
#define N_(message) (message)
