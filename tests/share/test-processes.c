/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Peers in other processes, which are killed, stopped, forked, or simply exit. Each is this program,
 * started again with a role. */

#include "share-test.h"
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

/* On a GPU, each new process takes half a second to start. */
#define N_KILLS (cug_test_is_fake () || g_getenv ("CUG_TEST_THOROUGH") != NULL ? 200 : 20)
#define N_KEPT 6
#define BUFFER_SIZE 1000
#define PASSED_FD 3

/* The children's side. A byte on standard output says that the child is at work. */

static void
report_progress (void)
{
  g_assert_cmpint (write (STDOUT_FILENO, "", 1), ==, 1);
}

/* Keeps the last few frames, and checks each again before it lets go. */
typedef struct
{
  CugReceiver *receiver;
  CugTensor *tensors[N_KEPT];
  guint64 numbers[N_KEPT];
  guint n_received;
} Keeper;

static void
keeper_let_go (Keeper *self, guint index)
{
  if (self->tensors[index] != NULL)
    share_check_numbered (self->tensors[index], self->numbers[index]);
  g_clear_object (&self->tensors[index]);
}

static gboolean
keeper_receive (Keeper *self, GTimeSpan timeout)
{
  g_autoptr (GError) error = NULL;
  CugTensor *tensor = cug_receiver_receive (self->receiver, timeout, NULL, &error);

  if (tensor == NULL)
    {
      g_assert_error (error, G_IO_ERROR, G_IO_ERROR_TIMED_OUT);
      return FALSE;
    }

  const guint index = self->n_received++ % N_KEPT;
  keeper_let_go (self, index);
  self->tensors[index] = tensor;
  self->numbers[index] = cug_receiver_get_frame_number (self->receiver);
  share_check_numbered (tensor, self->numbers[index]);
  return TRUE;
}

static void
keeper_clear (Keeper *self)
{
  for (guint i = 0; i < N_KEPT; i++)
    keeper_let_go (self, i);
  g_clear_object (&self->receiver);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Keeper, keeper_clear)

static void
play_receiver (CugContext *context)
{
  Keeper of_parent = { CUG_OK (cug_receiver_new (context, "parent", &error)) };
  Keeper of_child = { CUG_OK (cug_receiver_new (context, "child", &error)) };

  for (;;)
    {
      if (keeper_receive (&of_parent, 2000) && of_parent.n_received == 1)
        report_progress ();
      keeper_receive (&of_child, 0);
    }
}

static void
play_sender (CugContext *context)
{
  CugSender *sender = CUG_OK (cug_sender_new (context, "child", &error));

  report_progress ();
  for (;;)
    {
      share_present_numbered (sender, NULL);
      CUG_OK (cug_context_synchronize (context, &error));
      g_usleep (2000);
    }
}

/* The worker ends when the test closes its input. */
static void
play_forking_sender (CugContext *context)
{
  CugSender *sender = CUG_OK (cug_sender_new (context, "child", &error));
  char byte;

  WAIT_UNTIL (cug_sender_get_n_receivers (sender) == 1);
  if (fork () == 0)
    {
      CUG_FAILS (cug_sender_present_lent (sender, &error), FORKED);
      g_object_unref (sender);
      report_progress ();
      _exit ((int) read (STDIN_FILENO, &byte, 1));
    }
  for (;;)
    {
      share_present_numbered (sender, NULL);
      g_usleep (2000);
    }
}

/* It closes nothing, and does not wait for the GPU. */
static void
play_exiting_sender (CugContext *context)
{
  /* LeakSanitizer finds them here. */
  static CugSender *volatile sender;
  static CugReceiver *volatile receiver;

  sender = CUG_OK (cug_sender_new (context, "child", &error));
  receiver = CUG_OK (cug_receiver_new (context, "child", &error));
  WAIT_UNTIL (cug_receiver_is_connected (receiver) && cug_sender_get_n_receivers (sender) == 2);
  share_present_numbered (sender, NULL);
}

static void
play_importer (CugContext *context)
{
  g_autoptr (CugBuffer) buffer =
      CUG_OK (cug_buffer_new_for_fd (context, PASSED_FD, BUFFER_SIZE, CUG_ACCESS_WRITE, &error));

  g_assert_true (cug_test_is_filled (buffer, 1, NULL));
  CUG_OK (cug_buffer_fill (buffer, 2, NULL, &error));
  CUG_OK (cug_context_synchronize (context, &error));
}

static int
play (const char *role)
{
  static const struct
  {
    const char *name;
    void (*play) (CugContext *context);
  } roles[] = {
    { "receiver", play_receiver },
    { "sender", play_sender },
    { "forking-sender", play_forking_sender },
    { "exiting-sender", play_exiting_sender },
    { "importer", play_importer },
  };

  prctl (PR_SET_PDEATHSIG, SIGKILL);
  g_autoptr (CugContext) context = cug_test_get_default_context ();
  for (gsize i = 0; i < G_N_ELEMENTS (roles); i++)
    if (g_str_equal (role, roles[i].name))
      roles[i].play (context);
  return 0;
}

/* The parent's side. */

typedef struct
{
  GPid pid;
  int input;
  int output;
} Child;

static Child
start_child_with_fd (const char *role, int fd)
{
  g_autofree char *program = CUG_OK (g_file_read_link ("/proc/self/exe", &error));
  g_auto (GStrv) environment = g_environ_unsetenv (g_get_environ (), "FAKE_CUDA_LEAKS");
  const char *const command[] = { program, "--role", role, NULL };
  Child child;

  CUG_OK (
      g_spawn_async_with_pipes_and_fds (NULL, command, (const char *const *) environment,
                                        G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_LEAVE_DESCRIPTORS_OPEN |
                                            G_SPAWN_CLOEXEC_PIPES,
                                        NULL, NULL, -1, -1, -1, &fd, (int[]){ PASSED_FD }, fd >= 0,
                                        &child.pid, &child.input, &child.output, NULL, &error));
  return child;
}

static Child
start_child (const char *role)
{
  return start_child_with_fd (role, -1);
}

/* Also true once it has died, which reap() then finds out. */
static gboolean
is_at_work (const Child *child)
{
  return poll (&(struct pollfd){ child->output, POLLIN }, 1, 0) == 1;
}

/* A child that had failed a check of its own has another status. */
static void
reap (const Child *child, int expected_status)
{
  int status;

  g_assert_cmpint (waitpid (child->pid, &status, 0), ==, child->pid);
  g_assert_cmphex (status, ==, expected_status);
  close (child->input);
  close (child->output);
}

static void
kill_child (const Child *child)
{
  g_assert_no_errno (kill (child->pid, SIGKILL));
  reap (child, SIGKILL);
}

static void
stop_child (const Child *child)
{
  g_assert_no_errno (kill (child->pid, SIGSTOP));
  g_assert_cmpint (waitpid (child->pid, NULL, WUNTRACED), ==, child->pid);
}

static gboolean
present_until_at_work (CugSender *sender, const Child *child)
{
  share_present_numbered (sender, NULL);
  CUG_OK (cug_context_synchronize (cug_resource_get_context (CUG_RESOURCE (sender)), &error));
  g_usleep (2000);
  return is_at_work (child);
}

static gsize
get_free_memory (CugContext *context)
{
  CUG_TEST_ENTER (cug_test_context_handle (context));
  size_t free_bytes, total_bytes;

  cug_drain_releases ();
  CUG_TEST_CU (MemGetInfo, &free_bytes, &total_bytes);
  return free_bytes;
}

/* On a GPU this covers the other processes' memory too. */
static void
check_memory_returns (CugContext *context, gsize free_before)
{
  if (cug_test_is_fake () || g_getenv ("CUG_TEST_EXCLUSIVE") != NULL)
    WAIT_UNTIL (get_free_memory (context) + (2 << 20) >= free_before);
}

static gboolean
has_few_slots_after_a_frame (CugSender *sender, int n_buffers_before)
{
  share_present_numbered (sender, NULL);
  CUG_OK (cug_context_synchronize (cug_resource_get_context (CUG_RESOURCE (sender)), &error));
  return cug_test_count_natives (FAKE_CUDA_MEMORY) - n_buffers_before <= 3;
}

static void
kill_at_random (CugContext *context)
{
  const char *const roles[] = { "sender", "receiver", "receiver" };
  const int n_buffers = cug_test_count_natives (FAKE_CUDA_MEMORY);
  g_autoptr (CugSender) sender = CUG_OK (cug_sender_new (context, "parent", &error));
  g_auto (Keeper) keeper = { CUG_OK (cug_receiver_new (context, "child", &error)) };
  Child children[G_N_ELEMENTS (roles)];

  for (gsize i = 0; i < G_N_ELEMENTS (roles); i++)
    children[i] = start_child (roles[i]);
  for (int n_kills = 0; n_kills < N_KILLS; n_kills++)
    {
      const int victim = g_test_rand_int_range (0, G_N_ELEMENTS (roles));

      /* Some are killed while they start. */
      if (g_test_rand_int_range (0, 8) != 0)
        WAIT_UNTIL (present_until_at_work (sender, &children[victim]));
      for (int i = g_test_rand_int_range (0, 8); i > 0; i--)
        {
          share_present_numbered (sender, NULL);
          keeper_receive (&keeper, g_test_rand_int_range (0, 2000));
        }
      kill_child (&children[victim]);
      children[victim] = start_child (roles[victim]);
    }

  /* The survivors still work, and when their peers have gone, the slots go too. */
  g_assert_true (keeper_receive (&keeper, PATIENCE));
  g_test_message ("%u frames received, and %" G_GUINT64_FORMAT " presented", keeper.n_received,
                  cug_sender_get_n_presented (sender));
  for (gsize i = 0; i < G_N_ELEMENTS (roles); i++)
    {
      WAIT_UNTIL (present_until_at_work (sender, &children[i]));
      kill_child (&children[i]);
    }
  keeper_clear (&keeper);
  WAIT_UNTIL (cug_sender_get_n_receivers (sender) == 0);
  WAIT_UNTIL (has_few_slots_after_a_frame (sender, n_buffers));
}

static void
test_kills (CugContext *context)
{
  /* The frames that a greedy receiver gets as copies come from this pool. */
  g_autoptr (CugMemoryPool) pool = CUG_OK (cug_memory_pool_get_default (context, &error));

  CUG_OK (cug_memory_pool_trim (pool, 0, &error));
  const gsize free_before = get_free_memory (context);
  kill_at_random (context);
  cug_drain_releases ();
  CUG_OK (cug_memory_pool_trim (pool, 0, &error));
  check_memory_returns (context, free_before);
}

static void
test_stopped_receiver (CugContext *context)
{
  const int n_buffers = cug_test_count_natives (FAKE_CUDA_MEMORY);
  g_autoptr (CugSender) sender = CUG_OK (cug_sender_new (context, "parent", &error));
  g_autoptr (CugReceiver) receiver = share_connect (context, sender);
  const Child child = start_child ("receiver");

  WAIT_UNTIL (present_until_at_work (sender, &child));
  stop_child (&child);
  for (int i = 0; i < 100; i++)
    {
      share_present_numbered (sender, NULL);
      g_object_unref (share_receive_numbered (receiver, cug_sender_get_n_presented (sender)));
    }

  /* It checks the frames that it holds when it goes on. */
  g_assert_no_errno (kill (child.pid, SIGCONT));
  for (int i = 0; i < 4 * N_KEPT; i++)
    present_until_at_work (sender, &child);
  kill_child (&child);
  g_clear_object (&receiver);
  WAIT_UNTIL (has_few_slots_after_a_frame (sender, n_buffers));
}

static void
test_stopped_sender (CugContext *context)
{
  g_auto (Keeper) keeper = { CUG_OK (cug_receiver_new (context, "child", &error)) };
  const Child child = start_child ("sender");

  g_assert_true (keeper_receive (&keeper, PATIENCE));
  stop_child (&child);
  while (keeper_receive (&keeper, 10000))
    ;
  share_check_names ("child");
  IO_FAILS (cug_sender_new (context, "child", &error), ADDRESS_IN_USE, "");
  g_autoptr (CugReceiver) second = CUG_OK (cug_receiver_new (context, "child", &error));

  g_assert_no_errno (kill (child.pid, SIGCONT));
  g_object_unref (share_receive_numbered (second, 1));
  g_assert_true (keeper_receive (&keeper, PATIENCE));
  kill_child (&child);
}

static void
test_forked_worker (CugContext *context)
{
  g_auto (Keeper) keeper = { CUG_OK (cug_receiver_new (context, "child", &error)) };
  const Child child = start_child ("forking-sender");
  const int worker_input = fcntl (child.input, F_DUPFD_CLOEXEC, 0);

  /* Dropping the sender in the worker has not touched the real one. */
  WAIT_UNTIL (is_at_work (&child));
  share_check_names ("child");
  g_assert_true (keeper_receive (&keeper, PATIENCE));

  /* The worker lives on, but has neither the socket nor the name. */
  kill_child (&child);
  WAIT_UNTIL (!cug_receiver_is_connected (keeper.receiver));
  g_object_unref (CUG_OK (cug_sender_new (context, "child", &error)));
  close (worker_input);
}

static void
test_exit (CugContext *context)
{
  g_autoptr (CugReceiver) receiver = CUG_OK (cug_receiver_new (context, "child", &error));
  const Child child = start_child ("exiting-sender");

  reap (&child, 0);
  share_check_names ("");
  g_object_unref (share_receive_numbered (receiver, 1));
}

static void
test_buffer (CugContext *context)
{
  g_autoptr (CugBuffer) buffer = CUG_OK (cug_buffer_new_shareable (context, BUFFER_SIZE, &error));
  const int fd = CUG_OK (cug_buffer_export_fd (buffer, &error));

  CUG_OK (cug_buffer_fill (buffer, 1, NULL, &error));
  CUG_OK (cug_context_synchronize (context, &error));

  const Child child = start_child_with_fd ("importer", fd);
  close (fd);
  reap (&child, 0);
  g_assert_true (cug_test_is_filled (buffer, 2, NULL));
}

int
main (int argc, char **argv)
{
  if (argc == 3 && g_str_equal (argv[1], "--role"))
    return play (argv[2]);

  cug_test_init (&argc, &argv);
  cug_test_use_private_runtime_dir ();
  share_add_test ("/processes/buffer", test_buffer);
  share_add_test ("/processes/exit", test_exit);
  share_add_test ("/processes/stopped-receiver", test_stopped_receiver);
  share_add_test ("/processes/stopped-sender", test_stopped_sender);
  share_add_test ("/processes/forked-worker", test_forked_worker);
  share_add_test ("/processes/kills", test_kills);
  return g_test_run ();
}
