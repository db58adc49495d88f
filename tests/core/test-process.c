/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "resource-kinds.h"
#include <stdio.h>
#include <sys/wait.h>

static CugContext *context;
static CugStream *stream;
static CugMemoryPool *pool;
static CugBuffer *buffer;
static GPtrArray *resources;

static void
create_globals (void)
{
  context = cug_test_get_default_context ();
  stream = cug_test_new_stream (context);
  pool = CUG_OK (cug_memory_pool_new (context, &error));
  buffer = CUG_OK (cug_memory_pool_allocate (pool, 1 << 20, stream, &error));
  resources = new_used_resources (context, stream, 2);
  CUG_OK (cug_buffer_fill (buffer, 7, stream, &error));
}

static void
drop_globals (void)
{
  cug_resource_close (CUG_RESOURCE (pool));
  g_clear_object (&pool);
  g_clear_object (&buffer);
  g_clear_pointer (&resources, g_ptr_array_unref);
  cug_context_close (context);
  g_clear_object (&context);
  g_clear_object (&stream);
  cug_drain_releases ();
}

typedef enum
{
  EXIT_ALIVE,
  EXIT_TRIMMED,
  EXIT_WAITING,
  EXIT_RELEASING,
  EXIT_DROPPED_BEFORE_THE_DRIVER,
  EXIT_DROPPED_AFTER_THE_DRIVER,
} ExitKind;

static void
test_exit (gconstpointer data)
{
  ExitKind kind = GPOINTER_TO_INT (data);

  if (!cug_test_in_subprocess_with ("FAKE_CUDA_LEAKS", "0", ""))
    return;

  /* Exit handlers run last to first. */
  if (kind == EXIT_DROPPED_AFTER_THE_DRIVER)
    atexit (drop_globals);
  create_globals ();
  if (kind == EXIT_DROPPED_BEFORE_THE_DRIVER)
    atexit (drop_globals);

  if (kind == EXIT_TRIMMED)
    CUG_OK (cug_memory_pool_trim (pool, 0, &error));
  if (kind == EXIT_WAITING)
    cug_buffer_read_async (buffer, 0, -1, stream, NULL, NULL, NULL);
  if (kind == EXIT_RELEASING)
    g_ptr_array_set_size (resources, 0);
  exit (0);
}

static void
run_in_child (void (*func) (void))
{
  int status;

  fflush (NULL);
  pid_t child = fork ();
  g_assert_cmpint (child, >=, 0);
  if (child == 0)
    {
      alarm (20);
      func ();
      _exit (0);
    }
  g_assert_cmpint (waitpid (child, &status, 0), ==, child);
  g_assert_cmpint (status, ==, 0);
}

static void
use_in_child (void)
{
  g_autoptr (GAsyncResult) result = NULL;
  CugDevice *device = cug_context_get_device (context);

  assert_resources_fail (resources, CUG_ERROR_FORKED);
  for (const ResourceKind *kind = resource_kinds; kind->name != NULL; kind++)
    CUG_FAILS (kind->create (context, &error), FORKED);
  CUG_FAILS_WITH (cug_buffer_read (buffer, 0, -1, NULL, &error), FORKED, "Spawn");
  CUG_FAILS (cug_context_synchronize (context, &error), FORKED);
  CUG_FAILS (cug_context_push (context, &error), FORKED);
  CUG_FAILS (cug_context_get_default (&error), FORKED);
  CUG_FAILS (cug_context_get_default_for_device (device, &error), FORKED);
  CUG_FAILS (cug_context_new (device, &error), FORKED);
  CUG_FAILS (cug_context_new_primary (device, &error), FORKED);
  CUG_FAILS (cug_context_new_partition (device, 8, &error), FORKED);
  CUG_FAILS (cug_device_list (&error), FORKED);
  CUG_FAILS (cug_device_get_attribute (device, CU_DEVICE_ATTRIBUTE_WARP_SIZE, &error) != -1,
             FORKED);

  cug_stream_synchronize_async (stream, NULL, cug_test_store_result, &result);
  cug_test_wait_for_result (&result);
  CUG_FAILS (cug_stream_synchronize_finish (stream, result, &error), FORKED);
}

static void
drop_in_child (void)
{
  const FakeCuda *fake = cug_test_get_fake ();
  guint64 n_calls = fake != NULL ? fake->count_calls (NULL) : 0;

  drop_globals ();
  if (fake != NULL)
    g_assert_cmpuint (fake->count_calls (NULL), ==, n_calls);
}

static void
exit_in_child (void)
{
  drop_globals ();
  exit (0);
}

static void
test_fork (gconstpointer func)
{
  /* A forked child frees nothing, on purpose. */
  if (!cug_test_in_subprocess_with ("LSAN_OPTIONS", "detect_leaks=0", ""))
    return;

  /* The release thread has work in hand at the fork, and the child has no such thread. */
  create_globals ();
  g_ptr_array_unref (new_used_resources (context, stream, 2));
  run_in_child ((void (*) (void)) func);

  g_assert_true (cug_test_is_filled (buffer, 7, NULL));
  g_ptr_array_unref (new_used_resources (context, stream, 1));
  drop_globals ();
}

static void
start_in_child (void)
{
  create_globals ();
  g_assert_true (cug_test_is_filled (buffer, 7, NULL));
}

static void
test_fork_before_first_use (void)
{
  if (cug_test_in_subprocess ())
    run_in_child (start_in_child);
}

int
main (int argc, char **argv)
{
  cug_test_init (&argc, &argv);

  g_test_add_data_func ("/exit/alive", GINT_TO_POINTER (EXIT_ALIVE), test_exit);
  g_test_add_data_func ("/exit/trimmed", GINT_TO_POINTER (EXIT_TRIMMED), test_exit);
  g_test_add_data_func ("/exit/waiting", GINT_TO_POINTER (EXIT_WAITING), test_exit);
  g_test_add_data_func ("/exit/releasing", GINT_TO_POINTER (EXIT_RELEASING), test_exit);
  g_test_add_data_func ("/exit/dropped-before-the-driver",
                        GINT_TO_POINTER (EXIT_DROPPED_BEFORE_THE_DRIVER), test_exit);
  g_test_add_data_func ("/exit/dropped-after-the-driver",
                        GINT_TO_POINTER (EXIT_DROPPED_AFTER_THE_DRIVER), test_exit);
  g_test_add_data_func ("/fork/use", use_in_child, test_fork);
  g_test_add_data_func ("/fork/drop", drop_in_child, test_fork);
  g_test_add_data_func ("/fork/exit", exit_in_child, test_fork);
  g_test_add_func ("/fork/before-first-use", test_fork_before_first_use);

  return g_test_run ();
}
