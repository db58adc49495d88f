/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include <tests/support/cug-test.h>

static void
test_library_matches_headers (void)
{
  g_autofree char *text = g_strdup_printf ("%u.%u.%u", cug_get_major_version (),
                                           cug_get_minor_version (), cug_get_micro_version ());

  g_assert_cmpstr (text, ==, CUG_VERSION_STRING);
}

static void
test_check (void)
{
  int major = (int) cug_get_major_version ();
  int minor = (int) cug_get_minor_version ();
  int micro = (int) cug_get_micro_version ();

  g_assert_true (CUG_CHECK_VERSION (major, minor, micro));
  g_assert_true (CUG_CHECK_VERSION (major, minor - 1, micro + 1));
  g_assert_true (CUG_CHECK_VERSION (major - 1, minor + 1, micro + 1));
  g_assert_false (CUG_CHECK_VERSION (major, minor, micro + 1));
  g_assert_false (CUG_CHECK_VERSION (major, minor + 1, 0));
  g_assert_false (CUG_CHECK_VERSION (major + 1, 0, 0));
}

int
main (int argc, char **argv)
{
  cug_test_init (&argc, &argv);
  g_test_add_func ("/version/library-matches-headers", test_library_matches_headers);
  g_test_add_func ("/version/check", test_check);
  return g_test_run ();
}
