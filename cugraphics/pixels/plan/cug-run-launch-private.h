/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Picks and launches the run kernels, which convert one picture at its own size. */

#pragma once

#include <cugraphics/core/native/cug-built-in-module-private.h>
#include <cugraphics/pixels/kernels/cug-pixel-params.h>
#include <cugraphics/pixels/plan/cug-picture-private.h>

extern const CugBuiltInModule cug_run_module;

/* In both, the part for YUV counts only if the target is a frame. */
gboolean cug_run_can_launch (const CugPixelYuvParams *params);

/* Launches the fastest kernel that can do the conversion, and may rewrite @params for it. */
gboolean cug_run_launch (CugWork *work, CugPixelYuvParams *params, GError **error);
