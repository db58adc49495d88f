/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The C side of bench-javascript.js. It compiles the saxpy in its argument. For each number that
 * it reads, it launches that many times, and prints the microseconds for one launch. */

#include <stdio.h>
#include <tests/support/cug-test.h>

static void
launch_many (CugKernel *kernel, CugTensor *y, CugTensor *x, guint64 n_launches)
{
  for (guint64 i = 0; i < n_launches; i++)
    CUG_OK (cug_kernel_launch_with (kernel, CUG_DIMS (1), CUG_DIMS (32), 0, NULL, &error,
                                    CUG_TYPE_TENSOR, y, CUG_TYPE_TENSOR, x, G_TYPE_DOUBLE, 1.0,
                                    G_TYPE_INT, 1, G_TYPE_INVALID));
  CUG_OK (cug_context_synchronize (cug_resource_get_context (CUG_RESOURCE (y)), &error));
}

int
main (int argc, char **argv)
{
  g_assert_cmpint (argc, ==, 2);

  g_autoptr (CugContext) context = cug_test_get_default_context ();
  g_autoptr (CugModule) module = CUG_OK (cug_module_compile (context, argv[1], &error));
  g_autoptr (CugKernel) kernel = CUG_OK (cug_module_get_kernel (module, "saxpy", &error));
  g_autoptr (CugTensor) x =
      CUG_OK (cug_tensor_new (context, CUG_DTYPE_FLOAT32, CUG_DIMS (1), &error));
  g_autoptr (CugTensor) y =
      CUG_OK (cug_tensor_new (context, CUG_DTYPE_FLOAT32, CUG_DIMS (1), &error));
  char line[32];

  while (fgets (line, sizeof line, stdin) != NULL)
    {
      guint64 n_launches = g_ascii_strtoull (line, NULL, 10);

      /* The GPU's switch from the other process is not part of a launch. */
      launch_many (kernel, y, x, 1);
      gint64 start = g_get_monotonic_time ();
      launch_many (kernel, y, x, n_launches);
      g_print ("%f\n", (double) (g_get_monotonic_time () - start) / (double) n_launches);
    }
  return 0;
}
