/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Lets another thread run at a known point inside a call of the library. */

#pragma once

#include <glib.h>

/* cug_test_in_subprocess(), for a test that interrupts. */
gboolean cug_test_in_interruptible_subprocess (void);

/* Once the library has made @driver_call on this thread, @func runs on another. This one goes on
 * when @func has ended, or seems to be waiting for it. */
void cug_test_interrupt_after (const char *driver_call, GThreadFunc func, gpointer data);

/* Waits for @func, which must have begun. Gives whether it ended while the call stood still. */
gboolean cug_test_finish_interruption (void);
