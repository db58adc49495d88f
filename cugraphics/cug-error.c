/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include <cugraphics/cug-error-private.h>

/**
 * cug_error_quark:
 *
 * Gets the error domain of the library.
 *
 * Returns: the domain
 */
GQuark
cug_error_quark (void)
{
  return g_quark_from_static_string ("cug-error-quark");
}

void
cug_set_error (GError **error, CugError code, const char *format, ...)
{
  if (error == NULL)
    return;

  va_list arguments;
  va_start (arguments, format);
  g_propagate_error (error, g_error_new_valist (CUG_ERROR, (int) code, format, arguments));
  va_end (arguments);
}
