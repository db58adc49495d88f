/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include <cugraphics/cug-i18n-private.h>
#include <libintl.h>

void
cug_bind_text_domain (void)
{
  static gsize bound;

  if (g_once_init_enter (&bound))
    {
      const char *folder = g_getenv ("CUG_LOCALEDIR");

      bindtextdomain (GETTEXT_PACKAGE, folder != NULL ? folder : LOCALEDIR);
      bind_textdomain_codeset (GETTEXT_PACKAGE, "UTF-8");
      g_once_init_leave (&bound, TRUE);
    }
}

const char *
cug_translate (const char *message)
{
  cug_bind_text_domain ();
  return g_dgettext (GETTEXT_PACKAGE, message);
}
