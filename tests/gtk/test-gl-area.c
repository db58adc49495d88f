/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* An application's own GL objects in a GtkGLArea. */

#include "stage.h"

#include <epoxy/gl.h>

typedef struct
{
  CugContext *context;
  CugGLImage *image;
  CugGLBuffer *buffer;
  guint32 seed;
} Scene;

static void
on_realize (GtkGLArea *area, Scene *self)
{
  g_autoptr (CugGLContext) gl =
      CUG_OK (cug_gtk_get_gl_context (gtk_gl_area_get_context (area), &error));
  g_autoptr (CugGLContext) again =
      CUG_OK (cug_gtk_get_gl_context (gtk_gl_area_get_context (area), &error));

  g_assert_true (gl == again);
  gtk_gl_area_make_current (area);
  g_assert_true (cug_gl_context_is_current (gl));

  /* The objects of the previous realization are dropped under this one's context. */
  g_clear_object (&self->image);
  g_clear_object (&self->buffer);
  self->image = CUG_OK (cug_gl_image_new_allocated (self->context, gl, 32, 32, CUG_GL_FORMAT_RGBA8,
                                                    CUG_GL_FLAGS_NONE, &error));
  self->buffer =
      CUG_OK (cug_gl_buffer_new_allocated (self->context, gl, 4096, CUG_GL_FLAGS_NONE, &error));
}

static gboolean
on_render (GtkGLArea *area, GdkGLContext *gdk, Scene *self)
{
  g_autoptr (CugTensor) tensor =
      quarters_new_tensor (quarters_from_seed (self->seed), self->context, 32, 32);
  GLuint framebuffer;

  CUG_OK (cug_gl_image_write (self->image, tensor, NULL, NULL, &error));
  CUG_OK (cug_gl_buffer_write (self->buffer, tensor, 0, NULL, &error));
  glGenFramebuffers (1, &framebuffer);
  glBindFramebuffer (GL_READ_FRAMEBUFFER, framebuffer);
  glFramebufferTexture2D (GL_READ_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D,
                          cug_gl_resource_get_name (CUG_GL_RESOURCE (self->image)), 0);
  glBlitFramebuffer (0, 0, 32, 32, 0, gtk_widget_get_height (GTK_WIDGET (area)),
                     gtk_widget_get_width (GTK_WIDGET (area)), 0, GL_COLOR_BUFFER_BIT, GL_NEAREST);
  glDeleteFramebuffers (1, &framebuffer);
  glFinish ();
  g_assert_cmphex (glGetError (), ==, GL_NO_ERROR);
  return TRUE;
}

static Stage *
new_stage (Scene *scene)
{
  GtkWidget *area = gtk_gl_area_new ();

  g_signal_connect_after (area, "realize", G_CALLBACK (on_realize), scene);
  g_signal_connect (area, "render", G_CALLBACK (on_render), scene);
  return stage_new_for_widget (area);
}

static gpointer
drop_objects (gpointer data)
{
  Scene *self = data;

  g_clear_object (&self->image);
  g_clear_object (&self->buffer);
  return NULL;
}

static void
test_realized_again (void)
{
  g_autoptr (CugContext) context = cug_test_get_default_context ();
  Scene scene = { context };
  g_autoptr (Stage) stage = new_stage (&scene);

  for (scene.seed = 0; scene.seed < 3; scene.seed++)
    {
      g_autoptr (GtkWidget) area = g_object_ref (stage->child);

      gtk_overlay_remove_overlay (GTK_OVERLAY (stage->overlay), area);
      g_assert_false (gtk_widget_get_realized (area));
      gtk_overlay_add_overlay (GTK_OVERLAY (stage->overlay), area);
      stage_expect (stage, quarters_from_seed (scene.seed));
    }
  drop_objects (&scene);
}

static gboolean
is_texture (GdkGLContext *gdk, guint name)
{
  gdk_gl_context_make_current (gdk);
  return glIsTexture (name);
}

static void
test_dropped_after_window (void)
{
  g_autoptr (CugContext) context = cug_test_get_default_context ();
  g_autoptr (GdkGLContext) witness =
      CUG_OK (gdk_display_create_gl_context (gdk_display_get_default (), &error));
  Scene scene = { context };
  Stage *stage = new_stage (&scene);

  stage_expect (stage, quarters_from_seed (0));
  guint name = cug_gl_resource_get_name (CUG_GL_RESOURCE (scene.image));
  stage_free (stage);
  cug_test_iterate_for (20);
  g_assert_true (is_texture (witness, name));

  stage_run_on_worker (drop_objects, &scene);
  STAGE_WAIT_UNTIL (cug_test_count_live (FAKE_CUDA_REGISTRATION) == 0);
  g_assert_true (gdk_gl_context_get_current () == witness);
  STAGE_WAIT_UNTIL (!is_texture (witness, name));
  gdk_gl_context_clear_current ();
}

static gpointer
make_current_elsewhere (gpointer gl)
{
  CUG_FAILS (cug_gl_context_make_current (gl, &error), GL_NOT_CURRENT);
  g_assert_null (gdk_gl_context_get_current ());
  return NULL;
}

static void
test_only_on_gtk_thread (void)
{
  g_autoptr (GdkGLContext) gdk =
      CUG_OK (gdk_display_create_gl_context (gdk_display_get_default (), &error));
  g_autoptr (CugGLContext) gl = CUG_OK (cug_gtk_get_gl_context (gdk, &error));

  stage_run_on_worker (make_current_elsewhere, gl);
  CUG_OK (cug_gl_context_make_current (gl, &error));
  g_assert_true (gdk_gl_context_get_current () == gdk);
  CUG_OK (cug_gl_context_release_current (gl, &error));
  g_assert_true (gdk_gl_context_get_current () != gdk);
}

int
main (int argc, char **argv)
{
  cug_test_init (&argc, &argv);
  g_test_add_func ("/gl-area/realized-again", test_realized_again);
  g_test_add_func ("/gl-area/dropped-after-window", test_dropped_after_window);
  g_test_add_func ("/gl-area/only-on-gtk-thread", test_only_on_gtk_thread);
  return stage_run_tests ();
}
