/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* One function for each parser. It takes any bytes, asserts what must hold of the result, and tells
 * whether the parser accepted them. */

#pragma once

#include <glib.h>

gboolean fuzz_signature (GBytes *input);
gboolean fuzz_source (GBytes *input);
gboolean fuzz_image (GBytes *input);
gboolean fuzz_cache (GBytes *input);
