/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Fills in the addresses and strides of each side, and tells how wide an access their alignment
 * allows. */

#pragma once

#include <cugraphics/pixels/kernels/cug-pixel-params.h>
#include <cugraphics/pixels/plan/cug-picture-private.h>

/* Points @side at the region of @picture's first picture. An image needs @storage, and a frame
 * @chroma. */
void cug_pixel_side_init (CugPixelSide *side,
                          CugPixelChroma *chroma,
                          const CugPicture *picture,
                          const CugImageStorage *storage);

/* Whether each row of @side starts at a multiple of @size bytes, on a 2D surface or in memory
 * whose pitch fits 32 bits. */
gboolean cug_pixel_side_has_aligned_rows (const CugPixelSide *side, int size);

/* Whether @side is aligned enough for the kernels of cug-pixel-runs.h. */
gboolean cug_pixel_side_allows_runs (const CugPixelSide *side, const CugPixelChroma *chroma);

/* Whether the pixels of a row have no gaps, and suit the kernels of cug-pixel-unaligned.h. */
gboolean cug_pixel_side_has_dense_rows (const CugPixelSide *side);

/* For the sampling kernels: marks a packed side as planar if its pixels cannot be one aligned
 * access, so that the kernel goes channel by channel. */
void cug_pixel_side_prepare_for_sampling (CugPixelSide *side, gint64 batch_stride);
