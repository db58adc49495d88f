/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Replays the fuzzers' seeds, and every prefix of each. A seed called bad-* must be refused. */

#include "fuzz/fuzz.h"

#include <tests/support/cug-test.h>

typedef struct
{
  const char *name;
  gboolean (*run) (GBytes *input);
} Target;

static void
replay (const Target *target, const char *folder, const char *name)
{
  g_autofree char *path = g_build_filename (folder, name, NULL);
  g_autoptr (GMappedFile) file = CUG_OK (g_mapped_file_new (path, FALSE, &error));
  g_autoptr (GBytes) seed = g_mapped_file_get_bytes (file);

  g_test_message ("%s", name);
  g_assert_cmpint (target->run (seed), ==, !g_str_has_prefix (name, "bad-"));
  for (gsize size = 0; size < g_bytes_get_size (seed); size++)
    {
      g_autoptr (GBytes) prefix = g_bytes_new (g_bytes_get_data (seed, NULL), size);
      target->run (prefix);
    }
}

static void
test_corpus (gconstpointer data)
{
  const Target *target = data;
  g_autofree char *folder =
      g_test_build_filename (G_TEST_DIST, "fuzz", "corpus", target->name, NULL);
  g_autoptr (GDir) listing = CUG_OK (g_dir_open (folder, 0, &error));
  guint n_seeds = 0;

  for (const char *name; (name = g_dir_read_name (listing)) != NULL; n_seeds++)
    replay (target, folder, name);
  g_assert_cmpuint (n_seeds, >, 0);
}

int
main (int argc, char **argv)
{
  static const Target targets[] = {
    { "signature", fuzz_signature },
    { "source", fuzz_source },
    { "image", fuzz_image },
    { "cache", fuzz_cache },
  };

  cug_test_init (&argc, &argv);
  for (gsize i = 0; i < G_N_ELEMENTS (targets); i++)
    {
      g_autofree char *path = g_strconcat ("/corpus/", targets[i].name, NULL);
      g_test_add_data_func (path, &targets[i], test_corpus);
    }
  return g_test_run ();
}
