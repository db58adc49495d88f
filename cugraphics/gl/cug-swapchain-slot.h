/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <cugraphics/cug-version.h>
#include <glib-object.h>

G_BEGIN_DECLS

#define CUG_TYPE_SWAPCHAIN_SLOT (cug_swapchain_slot_get_type ())
CUG_API
G_DECLARE_FINAL_TYPE (CugSwapchainSlot, cug_swapchain_slot, CUG, SWAPCHAIN_SLOT, GObject)

CUG_API void cug_swapchain_slot_close (CugSwapchainSlot *self);
CUG_API gboolean cug_swapchain_slot_is_closed (CugSwapchainSlot *self);

CUG_API guint cug_swapchain_slot_get_texture (CugSwapchainSlot *self);
CUG_API guint cug_swapchain_slot_get_width (CugSwapchainSlot *self);
CUG_API guint cug_swapchain_slot_get_height (CugSwapchainSlot *self);
CUG_API guint64 cug_swapchain_slot_get_sync (CugSwapchainSlot *self, GError **error);

G_END_DECLS
