/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The demuxers of MPEG-TS and MPEG-PS know no key frames, and go on from any frame after a seek.
 * Decoders such as FFmpeg's then give damaged pictures until the next key frame, and do not say so. */

#pragma once

#include <gst/gst.h>

/* Call it before each seek. If @bin has such a demuxer, its decoders then get nothing before a key
 * frame. */
void cug_gst_resume_at_key_frames (GstBin *bin);
