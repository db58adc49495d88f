/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The native behind a swapchain. A slot is free, mapped (one at most) or shown: held, or the latest.
 * Only the thread where the GL context is current changes the ring, and so reads it unlocked. */

#pragma once

#include <cugraphics/gl/cug-swapchain-slot-private.h>
#include <cugraphics/memory/cug-surface-private.h>

typedef struct
{
  guint texture; /* of the latest frame, or 0 */
  guint width;
  guint height;
  guint n_slots;
  gboolean is_full;
} CugRingState;

typedef struct
{
  CugNative parent;
  CugNativeGLContext *gl;
  CugGLFormat format;
  CugGLFlags flags;
  guint max_slots;
  CugRoute route;
  CugImageFormat image_format; /* but for the size */
  gboolean is_size_steady;

  GMutex lock;
  GQueue slots; /* each held, the longest unused first */
  CugNativeSlot *latest;

  CugNativeSlot *mapped; /* one of those, or the spare */
  CugNativeMapping *mapping;
  CugNativeStream *lent_to; /* held */
  CugNativeSlot *spare;     /* lent when the ring is full, and never shown */
} CugSlotRing;

G_DEFINE_AUTOPTR_CLEANUP_FUNC (CugSlotRing, cug_native_unref)

CugSlotRing *cug_slot_ring_new (CugNativeContext *context,
                                CugNativeGLContext *gl,
                                CugGLFormat format,
                                guint max_slots,
                                CugGLFlags flags,
                                GError **error);

/* Fills the next slot, and makes it the latest. When the ring is full, @is_shown is FALSE. */
gboolean cug_slot_ring_present (CugSlotRing *self,
                                CugResource *source,
                                CugConversion *conversion,
                                CugNativeStream *stream,
                                gboolean *is_shown,
                                GError **error);

/* The same in two steps. Beginning another frame abandons a lent one. */
CugNativeSurface *cug_slot_ring_lend (CugSlotRing *self,
                                      guint width,
                                      guint height,
                                      CugNativeStream *stream,
                                      GError **error);
gboolean cug_slot_ring_present_lent (CugSlotRing *self, gboolean *is_shown, GError **error);

/* These two work on any thread. The first gives a reference and a hold, or NULL. */
CugNativeSlot *cug_slot_ring_hold (CugSlotRing *self);
CugRingState cug_slot_ring_get_state (CugSlotRing *self);
