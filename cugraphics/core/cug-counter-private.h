/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Atomic counters that have one value at which they are closed. */

#pragma once

#include <glib.h>

/* Adds one to @counter unless it stands at @floor. */
static inline gboolean
cug_counter_increment_unless (int *counter, int floor)
{
  int value = g_atomic_int_get (counter);

  while (value != floor)
    if (g_atomic_int_compare_and_exchange_full (counter, value, value + 1, &value))
      return TRUE;
  return FALSE;
}
