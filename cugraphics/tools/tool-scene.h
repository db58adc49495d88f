/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "tool.h"

#define TOOL_SCENE_WIDTH 1280
#define TOOL_SCENE_HEIGHT 720

/* Draws three balls on a chequered floor, top row first. */
gboolean tool_scene_render (CugGLImage *image, GError **error);
