/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <cugraphics/cug-error.h>
#include <cugraphics/cug-i18n-private.h>

void cug_set_error (GError **error, CugError code, const char *format, ...) G_GNUC_PRINTF (3, 4)
    __attribute__ ((cold));

/* Sets @error and gives FALSE: `return CUG_FAIL (error, BUSY, _("..."), ...);` */
#define CUG_FAIL(error, code, ...) (cug_set_error (error, CUG_ERROR_##code, __VA_ARGS__), FALSE)

/* The same for a function that returns a pointer. */
#define CUG_FAIL_NULL(error, code, ...) (cug_set_error (error, CUG_ERROR_##code, __VA_ARGS__), NULL)
