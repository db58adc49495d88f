/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <cugraphics/cug-version.h>

/* Runs the releases of the current GL context, and waits about 0.4 s at most for those that are busy.
 * It is exported for libcugraphics-gst, and is no part of the API. */
CUG_API void cug_private_drain_current_gl_context (void);
