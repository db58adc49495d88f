/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* A gate holds back what is queued on a stream after it, until the test opens it. It turns a race
 * into a certain order. A gate that stays shut for 10 seconds fails the test: something waited that
 * must not.
 *
 * While one is shut, the real driver also blocks in calls that wait for the whole context, such as
 * cuMemFree(), cuMemFreeHost(), cuCtxDestroy() and the loading of a module or a kernel. */

#pragma once

#include <cuda.h>
#include <cugraphics/cugraphics.h>

typedef struct _CugTestGate CugTestGate;

/* It never asks for the handle of @stream, which would make the library treat it as shared. */
CugTestGate *cug_test_gate_new (CugStream *stream);
CugTestGate *cug_test_gate_new_raw (CUcontext context, CUstream stream);

void cug_test_gate_open (CugTestGate *self);

/* Opens it from another thread a little later, for a call that is to block until then. */
void cug_test_gate_open_soon (CugTestGate *self);
gboolean cug_test_gate_is_open (CugTestGate *self);

/* Opens it too. */
void cug_test_gate_free (CugTestGate *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (CugTestGate, cug_test_gate_free)
