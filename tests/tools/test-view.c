/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* `cugraphics view`, as another process whose window is read from the screen. */

#include <glib/gstdio.h>
#include <tests/gtk/stage.h>

#ifdef HAVE_VIDEO
#include <cugraphics/gst/cugraphics-gst.h>
#endif

#define RED 0xc02020
#define BLUE 0x2020c0
#define VIRIDIS_MIDDLE 0x21918c

static CugContext *context;

static GSubprocess *
start (const char *argument, const char *option)
{
  const char *command = g_getenv ("CUG_TEST_COMMAND");

  return CUG_OK (g_subprocess_new (G_SUBPROCESS_FLAGS_STDOUT_PIPE | G_SUBPROCESS_FLAGS_STDERR_PIPE,
                                   &error, command != NULL ? command : "cugraphics", "view",
                                   argument, option, NULL));
}

/* Takes @process, and checks that it ends with @status and has printed @words. */
static void
finish (GSubprocess *process, int status, const char *words)
{
  g_autofree char *output = NULL;
  g_autofree char *complaints = NULL;

  CUG_OK (g_subprocess_communicate_utf8 (process, NULL, NULL, &output, &complaints, &error));
  g_test_message ("%s", complaints);
  g_assert_cmpint (g_subprocess_get_exit_status (process), ==, status);
  g_assert_true (strstr (output, words) != NULL || strstr (complaints, words) != NULL);
  g_object_unref (process);
}

/* Below the title bar that GTK may draw, and above the controls. */
static gboolean
shows (const char *title, guint32 color)
{
  g_autoptr (Screenshot) shot = screenshot_take (title);

  return shot != NULL && colors_match (screenshot_get_pixel (shot, 0.5, 0.45), color);
}

static gboolean
is_open (const char *title)
{
  g_autoptr (Screenshot) shot = screenshot_take (title);

  return shot != NULL;
}

static CugTensor *
new_plain (guint32 color)
{
  return quarters_new_tensor ((Quarters){ { color, color, color, color } }, context, 64, 64);
}

static CugSender *
send (const char *name, guint32 color)
{
  g_autoptr (CugTensor) picture = new_plain (color);
  CugSender *sender = CUG_OK (cug_sender_new (context, name, &error));

  CUG_OK (cug_sender_present (sender, picture, NULL, NULL, &error));
  return sender;
}

static void
test_running_sender (void)
{
  g_autoptr (CugSender) sender = send ("running job", RED);
  g_autoptr (CugTensor) next = new_plain (BLUE);

  GSubprocess *process = start ("running job", NULL);
  STAGE_WAIT_UNTIL (shows ("running job", RED));
  CUG_OK (cug_sender_present (sender, next, NULL, NULL, &error));
  STAGE_WAIT_UNTIL (shows ("running job", BLUE));

  screen_set_key ("running job", GDK_KEY_Control_L, TRUE);
  screen_set_key ("running job", GDK_KEY_w, TRUE);
  screen_set_key ("running job", GDK_KEY_w, FALSE);
  screen_set_key ("running job", GDK_KEY_Control_L, FALSE);
  finish (process, 0, "");
}

static void
test_name_with_a_slash (void)
{
  g_autoptr (CugSender) sender = send ("run 3/camera", RED);

  GSubprocess *process = start ("run 3/camera", NULL);
  STAGE_WAIT_UNTIL (shows ("run 3/camera", RED));
  screen_close_window ("run 3/camera");
  finish (process, 0, "");
}

static void
test_later_senders (void)
{
  GSubprocess *process = start ("later", NULL);

  STAGE_WAIT_UNTIL (is_open ("later (not running)"));
  CugSender *first = send ("later", RED);
  STAGE_WAIT_UNTIL (shows ("later", RED));
  g_object_unref (first);
  STAGE_WAIT_UNTIL (shows ("later (not running)", RED));
  g_autoptr (CugSender) second = send ("later", BLUE);
  STAGE_WAIT_UNTIL (shows ("later", BLUE));

  screen_close_window ("later");
  finish (process, 0, "no sender of that name");
}

static void
test_wrong_frames (void)
{
  g_autoptr (CugSender) sender = send ("colour", RED);

  finish (start ("colour", "--color-map=magma"), 1, "one channel");
}

static void
check_file (const char *path, const char *option, guint32 color)
{
  g_autofree char *title = g_path_get_basename (path);
  GSubprocess *process = start (path, option);

  STAGE_WAIT_UNTIL (shows (title, color));
  screen_close_window (title);
  finish (process, 0, "");
  g_assert_no_errno (g_remove (path));
}

static char *
save (const char *folder, const char *name, guint32 color)
{
  g_autoptr (CugTensor) picture = new_plain (color);
  g_autoptr (GdkPixbuf) pixbuf = CUG_OK (cug_gtk_tensor_to_pixbuf (picture, NULL, NULL, &error));
  char *path = g_build_filename (folder, name, NULL);

  CUG_OK (gdk_pixbuf_save (pixbuf, path, "png", &error, NULL));
  return path;
}

static void
test_pictures (void)
{
  g_autofree char *folder = CUG_OK (g_dir_make_tmp (NULL, &error));
  g_autofree char *photo = save (folder, "a photo", RED);
  g_autofree char *grey = save (folder, "grey.png", 0x808080);

  check_file (photo, NULL, RED);
  check_file (grey, "--color-map=viridis", VIRIDIS_MIDDLE);
  g_assert_no_errno (g_rmdir (folder));
}

static void
test_video (void)
{
#ifdef HAVE_VIDEO
  const int fps = 2, n_frames = 4;
  g_autofree char *folder = CUG_OK (g_dir_make_tmp (NULL, &error));
  g_autofree char *path = g_build_filename (folder, "a clip!.mp4", NULL);
  g_autoptr (GError) failure = NULL;
  g_autoptr (CugGstWriter) writer = cug_gst_writer_new (context, path, fps, 0, NULL, &failure);

  if (writer == NULL)
    g_test_skip (failure->message);
  for (int i = 1; writer != NULL && i <= n_frames; i++)
    {
      g_autoptr (CugTensor) frame = new_plain (i < n_frames ? 0 : 0x808080);

      CUG_OK (cug_gst_writer_present (writer, frame, NULL, NULL, &error));
    }
  if (writer != NULL)
    {
      CUG_OK (cug_gst_writer_close (writer, NULL, &error));

      /* The last frame does not come before its time. */
      const gint64 started = g_get_monotonic_time ();
      check_file (path, NULL, 0x808080);
      g_assert_cmpint (g_get_monotonic_time () - started, >, (n_frames - 1) * G_USEC_PER_SEC / fps);
    }
  g_assert_no_errno (g_rmdir (folder));
#else
  g_test_skip ("this build has no video library");
#endif
}

int
main (int argc, char **argv)
{
  cug_test_use_private_runtime_dir ();
  cug_test_init (&argc, &argv);
  g_test_add_func ("/view/running-sender", test_running_sender);
  g_test_add_func ("/view/name-with-a-slash", test_name_with_a_slash);
  g_test_add_func ("/view/later-senders", test_later_senders);
  g_test_add_func ("/view/wrong-frames", test_wrong_frames);
  g_test_add_func ("/view/pictures", test_pictures);
  g_test_add_func ("/view/video", test_video);

  /* GTK complains of a missing session bus, which is no fault of the command's. */
  g_setenv ("G_DEBUG", "fatal-criticals", TRUE);
  context = cug_test_get_default_context ();
  int status = g_test_run ();
  g_object_unref (context);
  return status;
}
