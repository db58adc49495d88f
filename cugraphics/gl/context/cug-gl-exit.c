/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include <cugraphics/core/native/cug-release-private.h>
#include <cugraphics/core/process/cug-exit-private.h>
#include <cugraphics/gl/context/cug-gl-drain-private.h>
#include <cugraphics/gl/context/cug-gl-exit-private.h>
#include <cugraphics/gl/context/cug-gl-headless-private.h>
#include <cugraphics/gl/context/cug-gl-release-private.h>

static int has_begun; /* atomic */

gboolean
cug_gl_exit_has_begun (void)
{
  return g_atomic_int_get (&has_begun);
}

static void
finish_gl_work (void)
{
  if (cug_gl_exit_has_begun ())
    return;

  cug_gl_headless_finish_at_exit ();
  cug_release_drain_at_exit ();
  cug_private_drain_current_gl_context ();
  g_atomic_int_set (&has_begun, TRUE);
}

/* Mesa registers atexit() handlers at any time, such as at its first upload, so no handler of ours
 * is sure to run before Mesa's. */
void
cug_gl_exit_prepare_thread (void)
{
  cug_exit_run_before_all_handlers (CUG_EXIT_FINISH_GL);
}

/* When another thread than the main one calls exit(), only an atexit() handler can finish the GL
 * work. A GL driver has registered most of its own handlers by the time it has made a context. */
void
cug_gl_exit_prepare_driver (CugNativeGLContext *gl)
{
  g_autofree char *name = g_strdup_printf ("GL %d %s", gl->binding.platform, gl->info.renderer);

  cug_exit_add_step (CUG_EXIT_FINISH_GL, finish_gl_work);
  cug_exit_add_step (CUG_EXIT_DROP_REFERENCES, cug_gl_release_discard_deletions);
  cug_release_prepare_for_exit ();
  cug_exit_run_before_driver (name);
}
