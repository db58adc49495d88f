/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Objects under a sibling: another context of the share group that they were made in. */

#include <cugraphics/memory/foreign/cug-dlpack-abi-private.h>
#include <tests/gl/scene.h>

#define SIDE 8
#define N_RACES 100
#define N_BYTES ((gsize) SIDE * SIDE * 4)

static CugTestGL *
enter_new_sibling (void)
{
  CugTestGL *sibling = scene_new_gl (scene.foreign);

  cug_test_gl_make_current (sibling);
  return sibling;
}

/* Releases what the library has in the sibling, and destroys it. */
static void
end_sibling (CugTestGL *sibling)
{
  cug_test_gl_make_current (sibling);
  scene_settle ();
  assert_no_gl_error ();
  cug_test_gl_free (sibling);
  scene_return ();
}

typedef CugTestGL Sibling;
G_DEFINE_AUTOPTR_CLEANUP_FUNC (Sibling, end_sibling)

/* GL leaves it to the application to order its own commands between contexts. */
static GLuint
new_finished_texture (guint32 seed)
{
  GLuint name = scene_new_texture (SIDE, SIDE, seed);

  glFinish ();
  return name;
}

static void
write_image (CugGLImage *image, guint32 seed, CugStream *stream)
{
  g_autoptr (CugTensor) tensor = scene_new_pattern (SIDE, SIDE, seed);

  CUG_OK (cug_gl_image_write (image, tensor, NULL, stream, &error));
}

static gboolean
reads (CugGLImage *image, guint32 seed)
{
  return scene_is_pattern (scene_read_image (image, NULL), seed);
}

static gboolean
gl_sees (GLuint texture, guint32 seed)
{
  glBindTexture (GL_TEXTURE_2D, texture);
  return scene_is_pattern (scene_read_texture (texture, SIDE, SIDE), seed);
}

static CugMapping *
map (gpointer first, gpointer second, CugStream *stream, GError **error)
{
  return cug_mapping_new ((CugGLResource *[]){ first, second }, second != NULL ? 2 : 1,
                          CUG_MAP_ACCESS_READ_WRITE, stream, error);
}

static void
assert_n_registered (int n_registered)
{
  scene_settle ();
  scene_settle ();
  if (cug_test_is_fake ())
    g_assert_cmpint (cug_test_get_fake ()->count_live (FAKE_CUDA_REGISTRATION), ==, n_registered);
}

static void
test_in_turns (CugGLFlags flags)
{
  GLuint texture = new_finished_texture (0);
  GLuint name = scene_new_buffer (N_BYTES, 0);
  g_autoptr (Sibling) sibling = scene_new_gl (scene.foreign);
  g_autoptr (CugGLImage) image = scene_new_image (texture, flags);
  g_autoptr (CugGLBuffer) buffer =
      CUG_OK (cug_gl_buffer_new (scene.context, scene.gl, name, flags, &error));

  glFinish ();
  for (guint32 turn = 1; turn <= 6; turn++)
    {
      g_autoptr (CugTensor) tensor = scene_new_pattern (SIDE, SIDE, turn);

      cug_test_gl_make_current (turn % 2 == 1 ? sibling : scene.foreign);
      g_assert_true (reads (image, turn - 1));
      g_autoptr (CugTensor) bytes = CUG_OK (cug_gl_buffer_read (buffer, 0, 0, -1, NULL, &error));
      g_assert_true (scene_is_pattern (CUG_OK (cug_tensor_read (bytes, NULL, &error)), turn - 1));

      write_image (image, turn, NULL);
      CUG_OK (cug_gl_buffer_write (buffer, tensor, 0, NULL, &error));
      assert_no_gl_error ();
    }
  g_assert_true (gl_sees (texture, 6));
  g_assert_true (scene_is_pattern (scene_read_buffer (name, N_BYTES), 6));
  g_assert_true (cug_gl_resource_get_gl_context (CUG_GL_RESOURCE (image)) == scene.gl);
}

static void
test_registers_once_in_each (void)
{
  if (cug_test_skip_unless_fake ("It counts driver calls"))
    return;

  const FakeCuda *fake = cug_test_get_fake ();
  guint64 n_before = fake->count_calls ("cuGraphicsGLRegisterImage");
  g_autoptr (Sibling) sibling = scene_new_gl (scene.foreign);
  g_autoptr (CugGLImage) image = scene_new_image (new_finished_texture (1), 0);

  for (int turn = 0; turn < 6; turn++)
    {
      cug_test_gl_make_current (turn % 2 == 0 ? sibling : scene.foreign);
      g_assert_true (reads (image, 1));
    }
  g_assert_cmpuint (fake->count_calls ("cuGraphicsGLRegisterImage") - n_before, ==, 2);

  /* Qt makes a widget a new context whenever it moves to another window. */
  for (int i = 0; i < 8; i++)
    {
      g_autoptr (CugTestGL) passing = enter_new_sibling ();

      g_assert_true (reads (image, 1));
    }
  scene_return ();
  assert_n_registered (4);
}

/* The fake driver's unmap waits for its stream, so only a GPU can get this wrong. */
static void
test_follows_late_write (CugGLFlags flags)
{
  GLuint texture = new_finished_texture (1);
  g_autoptr (Sibling) sibling = scene_new_gl (scene.foreign);
  g_autoptr (CugStream) stream = cug_test_new_stream (scene.context);
  g_autoptr (CugGLImage) image = scene_new_image (texture, flags);
  g_autoptr (CugTensor) late = scene_new_pattern (SIDE, SIDE, 3);

  /* The first calls load kernels, which would wait for the gate. */
  write_image (image, 2, stream);
  g_assert_true (reads (image, 2));

  g_autoptr (CugTestGate) gate = cug_test_gate_new (stream);
  cug_test_gate_open_soon (gate);
  CUG_OK (cug_gl_image_write (image, late, NULL, stream, &error));
  cug_test_gl_make_current (sibling);
  g_assert_true (reads (image, 3));
}

static void
test_unmap_under_sibling (CugGLFlags flags)
{
  GLuint texture = new_finished_texture (1);
  g_autoptr (Sibling) sibling = scene_new_gl (scene.foreign);
  g_autoptr (CugStream) stream = cug_test_new_stream (scene.context);
  g_autoptr (CugGLImage) image = scene_new_image (texture, flags);
  g_autoptr (CugTensor) late = scene_new_pattern (SIDE, SIDE, 3);

  write_image (image, 2, stream);
  g_autoptr (CugMapping) mapping = CUG_OK (map (image, NULL, stream, &error));
  cug_test_gl_make_current (sibling);
  g_object_unref (CUG_OK (cug_mapping_get_array (mapping, image, &error)));

  g_autoptr (CugTestGate) gate = cug_test_gate_new (stream);
  cug_test_gate_open_soon (gate);
  CUG_OK (cug_gl_image_write (image, late, NULL, stream, &error));
  CUG_OK (cug_mapping_unmap (mapping, &error));
  g_assert_true (gl_sees (texture, 3));
}

static void
test_one_mapping_for_both (CugGLFlags flags)
{
  g_autoptr (CugGLImage) first = scene_new_image (new_finished_texture (1), flags);
  g_autoptr (Sibling) sibling = enter_new_sibling ();
  g_autoptr (CugGLContext) gl = CUG_OK (cug_gl_context_get_current (&error));
  GLuint texture = new_finished_texture (2);

  scene_return ();
  g_autoptr (CugGLImage) second = CUG_OK (
      cug_gl_image_new (scene.context, gl, texture, CUG_GL_TARGET_TEXTURE_2D, flags, &error));
  g_autoptr (CugMapping) mapping = CUG_OK (map (first, second, NULL, &error));
  g_autoptr (CugTensor) pixels = CUG_OK (cug_gl_image_read (first, NULL, NULL, &error));
  CUG_OK (cug_gl_image_write (second, pixels, NULL, NULL, &error));
  CUG_OK (cug_mapping_unmap (mapping, &error));
  g_assert_true (gl_sees (texture, 1));
}

static void
test_unrelated (void)
{
  g_autoptr (CugGLImage) ours = scene_new_image (new_finished_texture (1), 0);
  g_autoptr (Sibling) unrelated = scene_new_gl (NULL);

  cug_test_gl_make_current (unrelated);
  g_autoptr (CugGLContext) gl = CUG_OK (cug_gl_context_get_current (&error));
  g_autoptr (CugGLImage) theirs = CUG_OK (
      cug_gl_image_new_allocated (scene.context, gl, SIDE, SIDE, CUG_GL_FORMAT_RGBA8, 0, &error));

  CUG_FAILS_WITH (cug_gl_image_read (ours, NULL, NULL, &error), GL_NOT_CURRENT,
                  "shares no objects");
  CUG_FAILS_WITH (map (ours, theirs, NULL, &error), WRONG_CONTEXT, "share no objects");
  CUG_FAILS_WITH (map (theirs, ours, NULL, &error), WRONG_CONTEXT, "share no objects");
  g_assert_false (cug_gl_resource_is_mapped (CUG_GL_RESOURCE (theirs)));
}

static void
test_resize_under_sibling (CugGLFlags flags)
{
  GLuint texture = new_finished_texture (1);
  g_autoptr (Sibling) sibling = scene_new_gl (scene.foreign);
  g_autoptr (CugGLImage) image = scene_new_image (texture, flags);

  cug_test_gl_make_current (sibling);
  g_assert_true (reads (image, 1));
  CUG_OK (cug_gl_resource_unregister (CUG_GL_RESOURCE (image), &error));
  scene_specify_texture (texture, 5, 3, 2);
  assert_no_gl_error ();
  glFinish ();

  scene_return ();
  g_assert_true (reads (image, 2));
  g_assert_cmpuint (cug_gl_image_get_width (image), ==, 5);

  cug_test_gl_make_current (sibling);
  g_clear_object (&image);
  scene_specify_texture (texture, SIDE, SIDE, 3);
  g_assert_true (gl_sees (texture, 3));
}

static void
present (CugSwapchain *swapchain, guint32 seed)
{
  g_autoptr (CugTensor) tensor = scene_new_pattern (SIDE, SIDE, seed);

  CUG_OK (cug_swapchain_present (swapchain, tensor, NULL, NULL, &error));
}

static void
test_swapchain (CugGLFlags flags)
{
  g_autoptr (Sibling) sibling = scene_new_gl (scene.foreign);
  g_autoptr (CugSwapchain) swapchain = CUG_OK (
      cug_swapchain_new_full (scene.context, scene.gl, CUG_GL_FORMAT_RGBA8, 0, flags, &error));

  for (guint32 frame = 0; frame < 9; frame++)
    {
      cug_test_gl_make_current (frame % 3 == 0 ? scene.foreign : sibling);
      present (swapchain, frame);
      g_assert_true (gl_sees (cug_swapchain_get_texture (swapchain), frame));
    }

  present (swapchain, 9);
  scene_return ();
  g_autoptr (CugSwapchainSlot) slot = CUG_OK (cug_swapchain_hold (swapchain, &error));
  glWaitSync (cug_test_to_pointer (CUG_OK (cug_swapchain_slot_get_sync (slot, &error))), 0,
              GL_TIMEOUT_IGNORED);
  g_assert_true (gl_sees (cug_swapchain_slot_get_texture (slot), 9));
}

/* As when the first of pyglet's windows is closed. Its CugGLContext stays open, and GLX never tells
 * that the context has gone. */
static void
test_first_context_dies (CugGLFlags flags)
{
  CugTestGL *first = enter_new_sibling ();
  g_autoptr (CugGLContext) gl = CUG_OK (cug_gl_context_get_current (&error));
  CugGLImage *image = CUG_OK (cug_gl_image_new_allocated (scene.context, gl, SIDE, SIDE,
                                                          CUG_GL_FORMAT_RGBA8, flags, &error));
  CugSwapchain *swapchain =
      CUG_OK (cug_swapchain_new_full (scene.context, gl, CUG_GL_FORMAT_RGBA8, 0, flags, &error));
  GLuint texture = cug_gl_resource_get_name (CUG_GL_RESOURCE (image));

  write_image (image, 1, NULL);
  present (swapchain, 1);
  present (swapchain, 2);
  cug_test_gl_free (first);

  scene_return ();
  g_assert_true (reads (image, 1));
  write_image (image, 2, NULL);
  g_assert_true (gl_sees (texture, 2));
  for (guint32 frame = 3; frame < 6; frame++)
    {
      present (swapchain, frame);
      g_assert_true (gl_sees (cug_swapchain_get_texture (swapchain), frame));
    }

  g_assert_finalize_object (image);
  g_assert_false (glIsTexture (texture));
  g_assert_finalize_object (swapchain);
  assert_n_registered (0);
}

static void
test_mapping_dropped_under_sibling (CugGLFlags flags)
{
  GLuint texture = new_finished_texture (1);
  g_autoptr (Sibling) sibling = scene_new_gl (scene.foreign);
  g_autoptr (CugGLImage) image = scene_new_image (texture, flags);
  CugMapping *mapping = CUG_OK (map (image, NULL, NULL, &error));

  cug_test_gl_make_current (sibling);
  write_image (image, 2, NULL);
  g_assert_finalize_object (mapping);
  g_assert_true (gl_sees (texture, 2));
}

typedef struct
{
  CugTestGL *sibling;
  CugGLImage *image;
  CugGLImage *other_image;
  CugSwapchain *swapchain;
  guint32 seed;
  int n_made;
} Visit;

static gpointer
read_under_sibling (gpointer data)
{
  const Visit *visit = data;

  cug_test_gl_make_current (visit->sibling);
  g_assert_true (reads (visit->image, visit->seed));
  g_assert_false (cug_gl_resource_is_mapped (CUG_GL_RESOURCE (visit->image)));
  cug_test_gl_clear_current ();
  return NULL;
}

static gpointer
drop (gpointer object)
{
  g_object_unref (object);
  return NULL;
}

/* The first context stays current, and is never flushed by the test. */
static void
test_other_thread (CugGLFlags flags)
{
  g_autoptr (Sibling) sibling = scene_new_gl (scene.foreign);
  g_autoptr (CugGLImage) image = scene_new_image (new_finished_texture (1), flags);

  write_image (image, 2, NULL);
  g_thread_join (g_thread_new (NULL, read_under_sibling, &(Visit){ sibling, image, .seed = 2 }));

  CugMapping *mapping = CUG_OK (map (image, NULL, NULL, &error));
  write_image (image, 3, NULL);
  g_thread_join (g_thread_new (NULL, drop, mapping));
  g_thread_join (g_thread_new (NULL, read_under_sibling, &(Visit){ sibling, image, .seed = 3 }));
  g_assert_true (reads (image, 3));
}

static gpointer
resize_under_sibling (gpointer data)
{
  const Visit *visit = data;
  CugGLResource *resource = CUG_GL_RESOURCE (visit->image);

  cug_test_gl_make_current (visit->sibling);
  CUG_OK (cug_gl_resource_refresh (resource, &error));
  CUG_OK (cug_gl_resource_unregister (resource, &error));
  scene_specify_texture (cug_gl_resource_get_name (resource), 5, 3, visit->seed);
  assert_no_gl_error ();
  glFinish ();
  cug_test_gl_clear_current ();
  return NULL;
}

static void
test_resize_on_other_thread (void)
{
  g_autoptr (Sibling) sibling = scene_new_gl (scene.foreign);
  g_autoptr (CugGLImage) image = scene_new_image (new_finished_texture (1), 0);

  g_thread_join (g_thread_new (NULL, resize_under_sibling, &(Visit){ sibling, image, .seed = 2 }));
  g_assert_true (reads (image, 2));
}

static gpointer
present_under_sibling (gpointer data)
{
  const Visit *visit = data;

  cug_test_gl_make_current (visit->sibling);
  present (visit->swapchain, visit->seed);
  g_assert_cmpuint (cug_swapchain_get_n_dropped (visit->swapchain), ==, 0);
  g_assert_true (gl_sees (cug_swapchain_get_texture (visit->swapchain), visit->seed));
  cug_test_gl_clear_current ();
  return NULL;
}

/* The first thread makes no more calls, so it cannot be the one to unmap the abandoned frame. */
static void
test_frame_abandoned_on_other_thread (CugGLFlags flags)
{
  g_autoptr (Sibling) sibling = scene_new_gl (scene.foreign);
  g_autoptr (CugSwapchain) swapchain = CUG_OK (
      cug_swapchain_new_full (scene.context, scene.gl, CUG_GL_FORMAT_RGBA8, 1, flags, &error));
  Visit visit = { sibling, .swapchain = swapchain, .seed = 1 };

  g_object_unref (CUG_OK (cug_swapchain_lend_surface (swapchain, SIDE, SIDE, NULL, &error)));
  g_thread_join (g_thread_new (NULL, present_under_sibling, &visit));
}

/* A deleted object stays bound in the other contexts, but its name cannot be bound again. */
static void
test_bound_object_deleted_under_sibling (CugGLFlags flags)
{
  g_autoptr (Sibling) sibling = scene_new_gl (scene.foreign);
  g_autoptr (CugGLImage) image = scene_new_image (new_finished_texture (1), flags);
  CugGLImage *drawn = CUG_OK (cug_gl_image_new_allocated (scene.context, scene.gl, SIDE, SIDE,
                                                          CUG_GL_FORMAT_RGBA8, flags, &error));
  GLuint texture = cug_gl_resource_get_name (CUG_GL_RESOURCE (drawn));

  g_assert_true (reads (image, 1));
  glBindTexture (GL_TEXTURE_2D, texture);
  cug_test_gl_make_current (sibling);
  write_image (drawn, 2, NULL);
  g_assert_finalize_object (drawn);

  scene_return ();
  g_assert_true (reads (image, 1));
  assert_no_gl_error ();
  g_assert_false (glIsTexture (texture));
}

static PFNGLISVERTEXARRAYPROC real_is_vertex_array;
static int n_context_checks;

static GLboolean
count_context_check (GLuint name)
{
  n_context_checks++;
  return real_is_vertex_array (name);
}

/* Each check costs system calls and GL queries, and ends at the sentinel's vertex array. */
static void
test_checks_context_once (void)
{
  g_autoptr (CugGLImage) image = scene_new_image (new_finished_texture (1), 0);
  g_autoptr (CugSwapchain) swapchain = CUG_OK (cug_swapchain_new (scene.context, scene.gl, &error));

  for (guint32 frame = 0; frame < 4; frame++)
    present (swapchain, frame);
  scene_settle ();

  n_context_checks = 0;
  real_is_vertex_array = epoxy_glIsVertexArray;
  epoxy_glIsVertexArray = count_context_check;
  write_image (image, 2, NULL);
  g_assert_cmpint (n_context_checks, ==, 1);
  g_assert_true (reads (image, 2));
  g_assert_cmpint (n_context_checks, ==, 2);
  present (swapchain, 4);
  g_assert_cmpint (n_context_checks, ==, 3);
  epoxy_glIsVertexArray = real_is_vertex_array;
}

static gpointer
find_busy (gpointer data)
{
  const Visit *visit = data;

  cug_test_gl_make_current (visit->sibling);
  if (visit->swapchain != NULL)
    CUG_FAILS_WITH (cug_swapchain_present_surface (visit->swapchain, &error), BUSY, "take turns");
  else
    {
      CUG_FAILS_WITH (cug_gl_image_read (visit->image, NULL, NULL, &error), BUSY, "take turns");
      CUG_FAILS (cug_gl_resource_unregister (CUG_GL_RESOURCE (visit->image), &error), BUSY);
      CUG_FAILS (map (visit->other_image, visit->image, NULL, &error), BUSY);
    }
  CUG_OK (cug_gl_resource_refresh (CUG_GL_RESOURCE (visit->other_image), &error));
  cug_test_gl_clear_current ();
  return NULL;
}

static void
visit_during_call (Visit *visit)
{
  g_thread_join (g_thread_new (NULL, find_busy, visit));
  visit->n_made++;
}

/* A notify handler runs inside the call, so the two threads meet there for certain. */
static void
test_two_threads_meet (void)
{
  GLuint texture = new_finished_texture (1);
  g_autoptr (Sibling) sibling = scene_new_gl (scene.foreign);
  g_autoptr (CugGLImage) image = scene_new_image (texture, CUG_GL_FLAGS_FORCE_SHADER);
  g_autoptr (CugGLImage) other = scene_new_image (new_finished_texture (2), 0);
  g_autoptr (CugSwapchain) swapchain = CUG_OK (cug_swapchain_new (scene.context, scene.gl, &error));
  Visit visit = { sibling, image, other };

  g_signal_connect_swapped (image, "notify::width", G_CALLBACK (visit_during_call), &visit);
  scene_specify_texture (texture, 5, 3, 3);
  g_assert_true (reads (image, 3));

  visit.swapchain = swapchain;
  g_signal_connect_swapped (swapchain, "notify::width", G_CALLBACK (visit_during_call), &visit);
  present (swapchain, 4);
  g_assert_cmpint (visit.n_made, ==, 2);
}

static gboolean
is_busy (const GError *error)
{
  return g_error_matches (error, CUG_ERROR, CUG_ERROR_BUSY) ||
         g_error_matches (error, CUG_ERROR, CUG_ERROR_ALREADY_MAPPED) ||
         g_error_matches (error, CUG_ERROR, CUG_ERROR_NOT_MAPPED);
}

typedef struct
{
  CugTestGL *gl;
  CugGLBuffer *buffer;
} Racer;

/* Maps the buffer, and unmaps it whoever has mapped it. */
static gpointer
race (gpointer data)
{
  const Racer *racer = data;

  cug_test_gl_make_current (racer->gl);
  for (int n_done = 0; n_done < N_RACES; g_thread_yield ())
    {
      g_autoptr (GError) read_error = NULL;
      g_autoptr (GError) map_error = NULL;
      g_autoptr (GError) unmap_error = NULL;
      g_autoptr (CugTensor) read = cug_gl_buffer_read (racer->buffer, 0, 0, -1, NULL, &read_error);
      g_autoptr (CugMapping) mapping = map (racer->buffer, NULL, NULL, &map_error);

      g_assert_true (mapping != NULL || is_busy (map_error));
      g_assert_true (cug_gl_buffer_unmap (racer->buffer, &unmap_error) || is_busy (unmap_error));
      g_assert_true (read != NULL
                         ? scene_is_pattern (CUG_OK (cug_tensor_read (read, NULL, &error)), 1)
                         : is_busy (read_error));
      n_done += read != NULL;
    }
  cug_test_gl_clear_current ();
  return NULL;
}

/* With a buffer, because llvmpipe cannot move pixels on two threads at once. */
static void
test_two_threads_race (CugGLFlags flags)
{
  g_autoptr (Sibling) sibling = scene_new_gl (scene.foreign);
  g_autoptr (CugGLBuffer) buffer = CUG_OK (
      cug_gl_buffer_new (scene.context, scene.gl, scene_new_buffer (N_BYTES, 1), flags, &error));

  glFinish ();
  GThread *thread = g_thread_new (NULL, race, &(Racer){ sibling, buffer });
  race (&(Racer){ scene.foreign, buffer });
  g_thread_join (thread);
  scene_return ();
}

typedef struct
{
  CugTestGL *gl;
  CugGLBuffer *buffer;
  CugDLVersioned *array; /* atomic; set once the reads are done */
} Exporter;

static gpointer
read_while_exported (gpointer data)
{
  Exporter *exporter = data;

  cug_test_gl_make_current (exporter->gl);
  g_autoptr (CugTensor) target = scene_new_pattern (SIDE, SIDE, 2);
  CugMapping *mapping = CUG_OK (map (exporter->buffer, NULL, NULL, &error));
  g_autoptr (CugBuffer) view = CUG_OK (cug_mapping_get_buffer (mapping, exporter->buffer, &error));
  g_autoptr (CugTensor) tensor =
      CUG_OK (cug_tensor_new_for_buffer (view, 0, CUG_DTYPE_UINT8, CUG_DIMS (8), NULL, 0, &error));
  CugDLVersioned *array =
      CUG_OK (cug_tensor_to_dlpack (tensor, CUG_DLPACK_KIND_VERSIONED, NULL, &error));

  g_object_unref (mapping);
  for (int i = 0; i < N_RACES * 10; i++)
    CUG_OK (cug_gl_buffer_read_into (exporter->buffer, target, 0, NULL, &error));
  cug_test_gl_clear_current ();
  g_atomic_pointer_set (&exporter->array, array);
  return NULL;
}

/* Each drain retries the dropped mapping, which must not get in the way of the buffer's only user. */
static void
test_drain_leaves_other_thread_alone (void)
{
  g_autoptr (Sibling) sibling = scene_new_gl (scene.foreign);
  g_autoptr (CugGLBuffer) buffer = CUG_OK (
      cug_gl_buffer_new (scene.context, scene.gl, scene_new_buffer (N_BYTES, 1), 0, &error));
  Exporter exporter = { sibling, buffer };

  glFinish ();
  GThread *thread = g_thread_new (NULL, read_while_exported, &exporter);
  while (g_atomic_pointer_get (&exporter.array) == NULL)
    g_assert_true (cug_gl_context_is_current (scene.gl));
  g_thread_join (thread);

  exporter.array->deleter (exporter.array);
  scene_settle ();
  g_assert_false (cug_gl_resource_is_mapped (CUG_GL_RESOURCE (buffer)));
}

typedef struct
{
  CugTestGL *gl;
  GAsyncQueue *done;
  GLuint shader; /* of the sentinel of @gl */
  GThread *thread;
} Drainer;

static PFNGLISSHADERPROC real_is_shader;
static _Thread_local Drainer *drainer;

/* A call checks its own context first, and may then drain others. */
static GLboolean
note_first_shader (GLuint name)
{
  if (drainer != NULL && drainer->shader == 0)
    drainer->shader = name;
  return real_is_shader (name);
}

static gpointer
drain_sibling (gpointer data)
{
  Drainer *self = data;

  cug_test_gl_make_current (self->gl);
  g_object_unref (CUG_OK (cug_gl_context_get_current (&error)));
  glFinish ();
  cug_test_gl_clear_current ();
  g_async_queue_push (self->done, self);
  return NULL;
}

/* Gives another thread time to delete the shader that GL has just vouched for. */
static GLboolean
drain_after_answer (GLuint name)
{
  GLboolean is_shader = real_is_shader (name);

  if (drainer != NULL && name == drainer->shader && drainer->thread == NULL)
    {
      drainer->thread = g_thread_new (NULL, drain_sibling, drainer);
      g_async_queue_timeout_pop (drainer->done, 200 * G_TIME_SPAN_MILLISECOND);
    }
  return is_shader;
}

static void
test_sentinel_deleted_during_check (void)
{
  g_autoptr (GAsyncQueue) done = g_async_queue_new ();
  g_autoptr (Sibling) sibling = enter_new_sibling ();
  CugGLContext *gl = CUG_OK (cug_gl_context_get_current (&error));
  Drainer other = { sibling, done };

  real_is_shader = epoxy_glIsShader;
  epoxy_glIsShader = note_first_shader;
  drainer = &other;
  g_assert_true (cug_gl_context_is_current (gl));
  drainer = NULL;
  glFinish ();
  scene_return ();
  epoxy_glIsShader = drain_after_answer;

  /* The sentinel now awaits the sibling's next drain, and a drain here looks for it. */
  g_object_unref (gl);
  drainer = &other;
  scene_settle ();
  drainer = NULL;
  g_assert_nonnull (other.thread);
  g_thread_join (other.thread);
  epoxy_glIsShader = real_is_shader;

  assert_no_gl_error ();
  g_assert_false (glIsShader (other.shader));
}

int
main (int argc, char **argv)
{
  cug_test_init (&argc, &argv);
  scene_add_for_routes ("/gl/share-group/in-turns", test_in_turns);
  g_test_add_func ("/gl/share-group/registers-once-in-each", test_registers_once_in_each);
  scene_add_for_routes ("/gl/share-group/follows-late-write", test_follows_late_write);
  scene_add_for_routes ("/gl/share-group/unmap-under-sibling", test_unmap_under_sibling);
  scene_add_for_routes ("/gl/share-group/one-mapping-for-both", test_one_mapping_for_both);
  g_test_add_func ("/gl/share-group/unrelated", test_unrelated);
  scene_add_for_routes ("/gl/share-group/resize-under-sibling", test_resize_under_sibling);
  scene_add_for_routes ("/gl/share-group/swapchain", test_swapchain);
  scene_add_for_routes ("/gl/share-group/first-context-dies", test_first_context_dies);
  scene_add_for_routes ("/gl/share-group/mapping-dropped-under-sibling",
                        test_mapping_dropped_under_sibling);
  scene_add_for_routes ("/gl/share-group/other-thread", test_other_thread);
  g_test_add_func ("/gl/share-group/resize-on-other-thread", test_resize_on_other_thread);
  scene_add_for_routes ("/gl/share-group/frame-abandoned-on-other-thread",
                        test_frame_abandoned_on_other_thread);
  scene_add_for_routes ("/gl/share-group/bound-object-deleted-under-sibling",
                        test_bound_object_deleted_under_sibling);
  g_test_add_func ("/gl/share-group/checks-context-once", test_checks_context_once);
  g_test_add_func ("/gl/share-group/two-threads-meet", test_two_threads_meet);
  scene_add_for_routes ("/gl/share-group/two-threads-race", test_two_threads_race);
  g_test_add_func ("/gl/share-group/drain-leaves-other-thread-alone",
                   test_drain_leaves_other_thread_alone);
  g_test_add_func ("/gl/share-group/sentinel-deleted-during-check",
                   test_sentinel_deleted_during_check);
  return scene_run ();
}
