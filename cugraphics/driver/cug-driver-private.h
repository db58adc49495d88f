/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <cugraphics/cug-error-private.h>
#include <cugraphics/driver/cug-debug-private.h>
#include <cugraphics/driver/cug-driver-symbols-private.h>

typedef struct
{
#define CUG_DRIVER_MEMBER(name, version) PFN_cu##name##_v##version name;
  CUG_DRIVER_REQUIRED (CUG_DRIVER_MEMBER)
  CUG_DRIVER_OPTIONAL (CUG_DRIVER_MEMBER)
#undef CUG_DRIVER_MEMBER
  int version; /* 13000 for CUDA 13.0 */
} CugDriver;

/* Filled by cug_driver_load(). An optional entry that the driver lacks is NULL. */
extern CugDriver cug_driver;

/* Opens and starts the driver on first use; later calls repeat the first verdict. */
gboolean cug_driver_load (GError **error);

enum
{
  CUG_DRIVER_USABLE,
  CUG_DRIVER_SHUT_DOWN,
  CUG_DRIVER_FORKED,
};

extern int cug_driver_state; /* atomic */

gboolean cug_driver_fail_unusable (GError **error);

/* FALSE in a forked child and after shutdown. Takes no lock, so ask before taking one. */
static inline gboolean
cug_driver_check_usable (GError **error)
{
  if (G_LIKELY (g_atomic_int_get (&cug_driver_state) == CUG_DRIVER_USABLE))
    return TRUE;
  cug_driver_fail_unusable (error);
  return FALSE;
}

static inline gboolean
cug_driver_is_forked (void)
{
  return g_atomic_int_get (&cug_driver_state) == CUG_DRIVER_FORKED;
}

void cug_driver_mark_shut_down (void);

void cug_driver_trace (const char *call, CUresult result);

static inline CUresult
cug_driver_traced (const char *call, CUresult result)
{
  if (G_UNLIKELY (cug_debug_flags & CUG_DEBUG_TRACE))
    cug_driver_trace (call, result);
  return result;
}

/* Every driver call goes through here: CUG_CU (MemAlloc, &address, size) gives the CUresult. */
#define CUG_CU(name, ...) cug_driver_traced ("cu" #name, cug_driver.name (__VA_ARGS__))

/* TRUE for CUDA_SUCCESS; otherwise sets an error that names @call, the cause and the cure. */
gboolean cug_driver_check (CUresult result, const char *call, GError **error);

/* For calls that involve no context. In a context, use CUG_CALL. */
#define CUG_DRIVER_CALL(error, name, ...) \
  cug_driver_check (CUG_CU (name, __VA_ARGS__), "cu" #name, error)

const char *cug_driver_get_result_name (CUresult result);

/* Whether every later call in the context will fail too. */
gboolean cug_driver_result_loses_context (CUresult result);
