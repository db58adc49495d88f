/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include <tests/support/cug-test-gl.h>
#include <tests/support/cug-test.h>

typedef struct
{
  CugTestGL *foreign; /* NULL once it has gone */
  int n_enters;
  int n_leaves;
  int n_frees;
} Toolkit;

static void
enter (gpointer data)
{
  Toolkit *toolkit = data;

  toolkit->n_enters++;
  if (toolkit->foreign != NULL)
    cug_test_gl_make_current (toolkit->foreign);
}

static void
leave (gpointer data)
{
  ((Toolkit *) data)->n_leaves++;
  cug_test_gl_clear_current ();
}

static void
count_free (gpointer data)
{
  ((Toolkit *) data)->n_frees++;
}

static CugGLContext *
wrap (Toolkit *toolkit, GError **error)
{
  return cug_gl_context_new_wrapped (enter, toolkit, count_free, leave, toolkit, count_free, error);
}

static void
run_main_context (void)
{
  while (g_main_context_iteration (NULL, FALSE))
    ;
}

static void
test_hooks (void)
{
  g_autoptr (CugTestGL) foreign = cug_test_gl_new_egl (CUG_GL_API_CORE, NULL);
  Toolkit toolkit = { foreign };
  g_autoptr (CugGLContext) gl = CUG_OK (wrap (&toolkit, &error));

  g_assert_cmpuint (cug_test_gl_get_current_handle (), ==, 0);
  CUG_OK (cug_gl_context_make_current (gl, &error));
  g_autoptr (CugGLContext) current = CUG_OK (cug_gl_context_get_current (&error));
  g_assert_true (current == gl);
  CUG_OK (cug_gl_context_release_current (gl, &error));
  g_assert_cmpuint (cug_test_gl_get_current_handle (), ==, 0);
  g_assert_cmpint (toolkit.n_enters, ==, 2);

  cug_gl_context_close (gl);
  g_assert_cmpint (toolkit.n_leaves, ==, toolkit.n_enters);
  g_assert_cmpint (toolkit.n_frees, ==, 2);
}

static gpointer
close_context (gpointer gl)
{
  cug_gl_context_close (gl);
  return NULL;
}

static void
test_ends_on_main_context (gconstpointer closes_on_thread)
{
  g_autoptr (CugTestGL) foreign = cug_test_gl_new_egl (CUG_GL_API_CORE, NULL);
  Toolkit toolkit = { foreign };
  CugGLContext *gl = CUG_OK (wrap (&toolkit, &error));

  if (closes_on_thread)
    g_thread_join (g_thread_new (NULL, close_context, gl));
  g_assert_finalize_object (gl);
  g_assert_cmpint (toolkit.n_enters, ==, 1);
  g_assert_cmpint (toolkit.n_frees, ==, 0);

  run_main_context ();
  g_assert_cmpint (toolkit.n_enters, ==, 2);
  g_assert_cmpint (toolkit.n_leaves, ==, 2);
  g_assert_cmpint (toolkit.n_frees, ==, 2);
}

static void
test_enter_does_nothing (void)
{
  Toolkit toolkit = { NULL };

  CUG_FAILS (wrap (&toolkit, &error), GL_NOT_CURRENT);
  g_assert_cmpint (toolkit.n_frees, ==, 2);

  toolkit.foreign = cug_test_gl_new_egl (CUG_GL_API_CORE, NULL);
  g_autoptr (CugGLContext) gl = CUG_OK (wrap (&toolkit, &error));
  g_clear_pointer (&toolkit.foreign, cug_test_gl_free);
  CUG_FAILS_WITH (cug_gl_context_make_current (gl, &error), GL_NOT_CURRENT, "enter hook");
  cug_gl_context_close (gl);
  g_assert_cmpint (toolkit.n_leaves, ==, toolkit.n_enters);
  g_assert_cmpint (toolkit.n_frees, ==, 4);
}

int
main (int argc, char **argv)
{
  cug_test_init (&argc, &argv);
  g_test_add_func ("/gl/wrapped/hooks", test_hooks);
  g_test_add_data_func ("/gl/wrapped/dropped", NULL, test_ends_on_main_context);
  g_test_add_data_func ("/gl/wrapped/closed-on-thread", "", test_ends_on_main_context);
  g_test_add_func ("/gl/wrapped/enter-does-nothing", test_enter_does_nothing);
  return g_test_run ();
}
