/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Lets many calls overlap, and something rare happen between them. Unlike a writer of a GRWLock,
 * that never holds up new calls while it waits, so calls may nest and take several in any order. */

#pragma once

#include <cugraphics/core/cug-counter-private.h>

#define CUG_CALL_LOCK_EXCLUDED (-1)
#define CUG_CALL_LOCK_PAUSE 50

typedef struct
{
  int n_calls;
} CugCallLock;

static inline void
cug_call_lock_enter (CugCallLock *self)
{
  while (G_UNLIKELY (!cug_counter_increment_unless (&self->n_calls, CUG_CALL_LOCK_EXCLUDED)))
    g_usleep (CUG_CALL_LOCK_PAUSE);
}

static inline void
cug_call_lock_leave (CugCallLock *self)
{
  g_atomic_int_add (&self->n_calls, -1);
}

/* Waits for a moment with no call, and keeps new ones out until cug_call_lock_admit(). */
static inline void
cug_call_lock_exclude (CugCallLock *self)
{
  while (!g_atomic_int_compare_and_exchange (&self->n_calls, 0, CUG_CALL_LOCK_EXCLUDED))
    g_usleep (CUG_CALL_LOCK_PAUSE);
}

static inline void
cug_call_lock_admit (CugCallLock *self)
{
  g_atomic_int_set (&self->n_calls, 0);
}
