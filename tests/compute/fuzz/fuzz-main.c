/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* libFuzzer's entry point, for the function that FUZZ_TARGET names. */

#include "fuzz.h"

#ifndef FUZZ_TARGET
#define FUZZ_TARGET fuzz_image
#endif

int LLVMFuzzerTestOneInput (const guint8 *data, gsize size);

int
LLVMFuzzerTestOneInput (const guint8 *data, gsize size)
{
  g_autoptr (GBytes) input = g_bytes_new (data, size);

  FUZZ_TARGET (input);
  return 0;
}
