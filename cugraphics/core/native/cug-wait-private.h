/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* How the host waits for the GPU. The driver's own waits cannot be interrupted, so a thread that
 * has a wait hook polls instead. A wait whose @error is NULL is never interrupted. */

#pragma once

#include <cugraphics/core/cug-wait.h>
#include <cugraphics/core/native/cug-native-context-private.h>

#define CUG_WAIT_FOREVER G_MAXINT64
#define CUG_WAIT_HOOK_INTERVAL (20 * G_TIME_SPAN_MILLISECOND)

/* Whether a wait on this thread, given @error, has to poll and to call the wait hook. */
gboolean cug_wait_is_interruptible (GError **error);

/* Polls until @is_over or until @limit has passed. FALSE only if the hook has ended the wait. */
gboolean cug_wait_until (gboolean (*is_over) (gpointer data),
                         gpointer data,
                         GTimeSpan limit,
                         GError **error);

/* Between these two calls, the wait hook cannot interrupt this thread. That is for the middle of an
 * operation that cannot be undone. */
void cug_wait_block_hook (void);
void cug_wait_unblock_hook (void);

/* Calls @func, which blocks in a driver call that cannot be polled, such as cuCtxSynchronize(). If
 * the wait is interruptible, @func runs on a pool thread, which holds @native (or NULL) and
 * finishes the call even after an interruption. The exit waits half a second for that. */
gboolean cug_wait_for_call (gboolean (*func) (gpointer native, GError **error),
                            gpointer native,
                            GError **error);
