/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include <cugraphics/cug-version.h>

/**
 * cug_get_major_version:
 *
 * Gets the major version of the library that is running.
 *
 * Returns: the major version
 */
guint
cug_get_major_version (void)
{
  return CUG_MAJOR_VERSION;
}

/**
 * cug_get_minor_version:
 *
 * Gets the minor version of the library that is running.
 *
 * Returns: the minor version
 */
guint
cug_get_minor_version (void)
{
  return CUG_MINOR_VERSION;
}

/**
 * cug_get_micro_version:
 *
 * Gets the micro version of the library that is running.
 *
 * Returns: the micro version
 */
guint
cug_get_micro_version (void)
{
  return CUG_MICRO_VERSION;
}
