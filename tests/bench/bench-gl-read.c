/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* From GL to CUDA: the copy inside a mapping, whole frames, many views, and the staged route. */

#include <epoxy/gl.h>
#include <tests/bench/cug-bench.h>

#define FEW_VIEWS 8
#define MANY_VIEWS 80
#define FREE_FRAMES_PER_SAMPLE 25
#define STAGED_FRAMES_PER_SAMPLE 8

static CugContext *context;
static CugGLContext *gl;
static CugStream *stream;

/* An image with a framebuffer on it, and a tensor for its pixels. */
typedef struct
{
  CugGLImage *image;
  CugTensor *tensor;
  GLuint framebuffer;
  int width;
  int height;
  gsize size;
} Picture;

static Picture
picture_new (int width, int height, CugGLFormat format, CugGLFlags flags)
{
  gboolean is_color = format == CUG_GL_FORMAT_RGBA8;
  Picture self = { .width = width, .height = height, .size = (gsize) width * height * 4 };
  g_autoptr (GBytes) pixels = cug_test_new_pattern (self.size, 1);

  self.image =
      CUG_OK (cug_gl_image_new_allocated (context, gl, width, height, format, flags, &error));
  GLuint name = cug_gl_resource_get_name (CUG_GL_RESOURCE (self.image));
  glGenFramebuffers (1, &self.framebuffer);
  glBindFramebuffer (GL_FRAMEBUFFER, self.framebuffer);
  glFramebufferTexture2D (GL_FRAMEBUFFER, is_color ? GL_COLOR_ATTACHMENT0 : GL_DEPTH_ATTACHMENT,
                          GL_TEXTURE_2D, name, 0);
  glBindTexture (GL_TEXTURE_2D, name);
  if (is_color)
    glTexSubImage2D (GL_TEXTURE_2D, 0, 0, 0, width, height, GL_RGBA, GL_UNSIGNED_BYTE,
                     g_bytes_get_data (pixels, NULL));
  else
    glClearBufferfv (GL_DEPTH, 0, &(float){ 0.25F });

  self.tensor = CUG_OK (cug_tensor_new (context, cug_gl_image_get_dtype (self.image),
                                        (gint64[]){ height, width, is_color ? 4 : 1 }, 3, &error));
  return self;
}

static void
picture_clear (Picture *self)
{
  glDeleteFramebuffers (1, &self->framebuffer);
  g_clear_object (&self->image);
  g_clear_object (&self->tensor);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Picture, picture_clear)

static void
check_picture (const Picture *self)
{
  g_autoptr (GBytes) found = CUG_OK (cug_tensor_read (self->tensor, stream, &error));
  g_autoptr (GBytes) pixels = cug_test_new_pattern (self->size, 1);
  const float *depths = g_bytes_get_data (found, NULL);

  if (cug_gl_image_get_format (self->image) == CUG_GL_FORMAT_RGBA8)
    g_assert_true (g_bytes_equal (found, pixels));
  else
    g_assert_cmpfloat_with_epsilon (depths[self->size / 4 - 1], 0.25, 1e-6);
}

static void
synchronize (void)
{
  CUG_OK (cug_stream_synchronize (stream, &error));
}

static void
read_picture (gpointer data)
{
  Picture *self = data;

  CUG_OK (cug_gl_image_read_into (self->image, self->tensor, NULL, stream, &error));
}

static void
read_and_wait (gpointer data)
{
  read_picture (data);
  synchronize ();
}

/* What the driver's own calls work with. */
typedef struct
{
  const Picture *picture;
  CUstream stream;
  CUarray array;
  CUdeviceptr source;
  CUdeviceptr target;
} Raw;

static void
copy_2d (gpointer data)
{
  const Raw *raw = data;
  const CUDA_MEMCPY2D copy = {
    .srcMemoryType = CU_MEMORYTYPE_ARRAY,
    .srcArray = raw->array,
    .dstMemoryType = CU_MEMORYTYPE_DEVICE,
    .dstDevice = raw->target,
    .dstPitch = (gsize) raw->picture->width * 4,
    .WidthInBytes = (gsize) raw->picture->width * 4,
    .Height = raw->picture->height,
  };

  CUG_TEST_CU (Memcpy2DAsync, &copy, raw->stream);
}

static void
copy_linear (gpointer data)
{
  const Raw *raw = data;

  CUG_TEST_CU (MemcpyAsync, raw->target, raw->source, raw->picture->size, raw->stream);
}

static void
read_back_and_upload (gpointer data)
{
  const Raw *raw = data;

  glReadPixels (0, 0, raw->picture->width, raw->picture->height, GL_RGBA, GL_UNSIGNED_BYTE,
                cug_test_to_pointer (raw->source));
  copy_linear (data);
  CUG_TEST_CU (StreamSynchronize, raw->stream);
}

static Raw
raw_new (const Picture *picture, CugBuffer *source, CugBuffer *target)
{
  CUG_OK (cug_context_synchronize (context, &error));
  return (Raw){ picture, cug_test_stream_handle (stream),
                .source = CUG_OK (cug_buffer_get_address (source, &error)),
                .target = CUG_OK (cug_buffer_get_address (target, &error)) };
}

static int
scale (int size)
{
  return cug_bench_is_measuring () ? size : size / 120;
}

static void
compare_copies (void)
{
  const char *name = "4K RGBA8 mapped GL texture to linear memory";
  if (!cug_bench_wants (name))
    return;

  g_auto (Picture) picture = picture_new (scale (3840), scale (2160), CUG_GL_FORMAT_RGBA8, 0);
  g_autoptr (CugBuffer) source = cug_test_new_buffer (context, picture.size, 1);
  g_autoptr (CugBuffer) target = CUG_OK (cug_buffer_new (context, picture.size, &error));
  g_autoptr (CugMapping) mapping = CUG_OK (
      cug_mapping_new ((CugGLResource **) &picture.image, 1, CUG_MAP_ACCESS_READ, stream, &error));
  g_autoptr (CugArray) array = CUG_OK (cug_mapping_get_array (mapping, picture.image, &error));
  Raw raw = raw_new (&picture, source, target);
  CugBenchSide sides[] = {
    { "cugraphics", read_picture, &picture },
    { "a device copy", copy_linear, &raw },
    { "cuMemcpy2DAsync", copy_2d, &raw },
  };

  raw.array = cug_test_to_pointer (CUG_OK (cug_array_get_handle (array, &error)));
  read_and_wait (&picture);
  cug_bench_time_device (stream, sides, G_N_ELEMENTS (sides), 20);
  check_picture (&picture);
  g_assert_true (cug_test_holds_pattern (target, 1, stream));
  cug_bench_report (name, &sides[0], &sides[2], CUG_BENCH_NO_TARGET);
  cug_bench_report (name, &sides[0], &sides[1], CUG_BENCH_WITHIN (1.15));
}

static void
clear_and_finish (gpointer data)
{
  glClear (GL_COLOR_BUFFER_BIT);
  glFinish ();
}

static void
clear_and_read (gpointer data)
{
  glClear (GL_COLOR_BUFFER_BIT);
  read_and_wait (data);
}

/* Tells GL's share of a frame from that of the switches and the kernel. */
static void
profile_frame (void)
{
  const char *name = "4K GL frame, cleared and read";
  if (!cug_bench_wants (name))
    return;

  g_auto (Picture) picture = picture_new (scale (3840), scale (2160), CUG_GL_FORMAT_RGBA8, 0);
  CugBenchSide sides[] = {
    { "cugraphics", clear_and_read, &picture },
    { "the clear alone", clear_and_finish },
    { "the read alone", read_and_wait, &picture },
  };

  glClearColor (1, 1, 1, 1);
  cug_bench_time_host (sides, G_N_ELEMENTS (sides), 5);
  g_autoptr (GBytes) found = CUG_OK (cug_tensor_read (picture.tensor, stream, &error));
  g_assert_true (cug_test_bytes_are_all (found, 255));
  cug_bench_report (name, &sides[0], &sides[1], CUG_BENCH_NO_TARGET);
  cug_bench_report (name, &sides[0], &sides[2], CUG_BENCH_NO_TARGET);
}

/* The usual way, by the driver's own calls on one stream: map RGBA8 textures, copy each, unmap. */
typedef struct
{
  Picture pictures[2 * MANY_VIEWS];
  Raw copies[2 * MANY_VIEWS];
  CUgraphicsResource registrations[2 * MANY_VIEWS];
  int n_pictures;
} Recipe;

static Recipe *
recipe_new (int n_pictures, int width, int height)
{
  Recipe *self = g_new0 (Recipe, 1);

  self->n_pictures = n_pictures;
  for (int i = 0; i < n_pictures; i++)
    {
      Picture *picture = &self->pictures[i];

      /* The library does not register a staged image, which leaves its texture to us. */
      *picture = picture_new (width, height, CUG_GL_FORMAT_RGBA8, CUG_GL_FLAGS_FORCE_STAGED);
      self->copies[i] =
          (Raw){ picture, cug_test_stream_handle (stream),
                 .target = CUG_OK (cug_tensor_get_address (picture->tensor, &error)) };
      CUG_TEST_CU (GraphicsGLRegisterImage, &self->registrations[i],
                   cug_gl_resource_get_name (CUG_GL_RESOURCE (picture->image)), GL_TEXTURE_2D,
                   CU_GRAPHICS_REGISTER_FLAGS_READ_ONLY);
    }
  CUG_OK (cug_context_synchronize (context, &error));
  return self;
}

static void
recipe_free (Recipe *self)
{
  for (int i = 0; i < self->n_pictures; i++)
    {
      CUG_TEST_CU (GraphicsUnregisterResource, self->registrations[i]);
      picture_clear (&self->pictures[i]);
    }
  g_free (self);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Recipe, recipe_free)

static void
recipe_run (gpointer data)
{
  Recipe *self = data;

  CUG_TEST_CU (GraphicsMapResources, self->n_pictures, self->registrations, self->copies->stream);
  for (int i = 0; i < self->n_pictures; i++)
    {
      CUG_TEST_CU (GraphicsSubResourceGetMappedArray, &self->copies[i].array,
                   self->registrations[i], 0, 0);
      copy_2d (&self->copies[i]);
    }
  CUG_TEST_CU (GraphicsUnmapResources, self->n_pictures, self->registrations, self->copies->stream);
}

static void
finish_sample (gpointer unused)
{
  synchronize ();
}

static void
clear_picture_in_gl (const Picture *picture)
{
  glBindFramebuffer (GL_FRAMEBUFFER, picture->framebuffer);
  glClear (GL_COLOR_BUFFER_BIT);
}

static void
clear_and_read_freely (gpointer picture)
{
  clear_picture_in_gl (picture);
  read_picture (picture);
}

static void
clear_and_run_recipe (gpointer recipe)
{
  clear_picture_in_gl (((Recipe *) recipe)->pictures);
  recipe_run (recipe);
}

static void
compare_free_running_frames (void)
{
  const char *name = "4K GL frame, cleared and read, free-running";
  if (!cug_bench_wants (name))
    return;

  g_auto (Picture) picture = picture_new (scale (3840), scale (2160), CUG_GL_FORMAT_RGBA8, 0);
  g_autoptr (Recipe) recipe = recipe_new (1, picture.width, picture.height);
  CugBenchSide sides[] = {
    { "cugraphics", clear_and_read_freely, &picture, .finish = finish_sample },
    { "clear, map, copy, unmap", clear_and_run_recipe, recipe, .finish = finish_sample },
  };

  glClearColor (1, 1, 1, 1);
  cug_bench_time_host (sides, G_N_ELEMENTS (sides), FREE_FRAMES_PER_SAMPLE);
  g_autoptr (GBytes) ours = CUG_OK (cug_tensor_read (picture.tensor, stream, &error));
  g_autoptr (GBytes) usual = CUG_OK (cug_tensor_read (recipe->pictures->tensor, stream, &error));
  g_assert_true (cug_test_bytes_are_all (ours, 255));
  g_assert_true (cug_test_bytes_are_all (usual, 255));
  cug_bench_report (name, &sides[0], &sides[1], CUG_BENCH_WITHIN (1.15));
}

typedef struct
{
  Picture *pictures;
  int n_pictures;
  int n_per_mapping; /* 0 for no mapping */
} Batch;

static void
read_batch_freely (gpointer data)
{
  const Batch *batch = data;
  int step = batch->n_per_mapping > 0 ? batch->n_per_mapping : batch->n_pictures;
  CugGLResource *resources[2 * MANY_VIEWS];

  for (int first = 0; first < batch->n_pictures; first += step)
    {
      g_autoptr (CugMapping) mapping = NULL;

      for (int i = 0; i < step; i++)
        resources[i] = CUG_GL_RESOURCE (batch->pictures[first + i].image);
      if (batch->n_per_mapping > 0)
        mapping = CUG_OK (cug_mapping_new (resources, step, CUG_MAP_ACCESS_READ, stream, &error));
      for (int i = 0; i < step; i++)
        read_picture (&batch->pictures[first + i]);
    }
}

static void
read_batch (gpointer batch)
{
  read_batch_freely (batch);
  synchronize ();
}

static void
compare_views (void)
{
  const char *few = "Colour and depth of 8 views at 480x360 in one Mapping";
  const char *many = "Colour and depth of 80 views at 480x360 in one Mapping";
  Picture pictures[2 * MANY_VIEWS];

  if (!cug_bench_wants (few) && !cug_bench_wants (many))
    return;
  for (int i = 0; i < 2 * MANY_VIEWS; i++)
    pictures[i] =
        picture_new (scale (480), scale (360),
                     i % 2 == 0 ? CUG_GL_FORMAT_RGBA8 : CUG_GL_FORMAT_DEPTH_COMPONENT24, 0);

  CugBenchSide sides[] = {
    { "one by one", read_batch, &(Batch){ pictures, 2 * FEW_VIEWS, 0 } },
    { "cugraphics", read_batch, &(Batch){ pictures, 2 * FEW_VIEWS, 2 * FEW_VIEWS } },
    { "ten mappings of 8", read_batch, &(Batch){ pictures, 2 * MANY_VIEWS, 2 * FEW_VIEWS } },
    { "cugraphics", read_batch, &(Batch){ pictures, 2 * MANY_VIEWS, 2 * MANY_VIEWS } },
  };
  cug_bench_time_host (sides, G_N_ELEMENTS (sides), 2);
  for (int i = 0; i < 2 * MANY_VIEWS; i++)
    {
      check_picture (&pictures[i]);
      picture_clear (&pictures[i]);
    }
  cug_bench_report (few, &sides[1], &sides[0], CUG_BENCH_FASTER (1));
  cug_bench_report (many, &sides[3], &sides[2], CUG_BENCH_WITHIN (1));
}

/* The driver cannot register depth, so beside depth the recipe reads a second colour texture. That is
 * less work, and sets no target. */
static void
compare_free_running_views (int n_views, gboolean has_depth)
{
  g_autofree char *name = g_strdup_printf ("%s of %d views at 480x360 in one Mapping, free-running",
                                           has_depth ? "Colour and depth" : "Colour", n_views);
  int n_pictures = has_depth ? 2 * n_views : n_views;
  Picture pictures[2 * MANY_VIEWS];

  if (!cug_bench_wants (name))
    return;
  for (int i = 0; i < n_pictures; i++)
    pictures[i] = picture_new (scale (480), scale (360),
                               has_depth && i % 2 == 1 ? CUG_GL_FORMAT_DEPTH_COMPONENT24
                                                       : CUG_GL_FORMAT_RGBA8,
                               0);

  g_autoptr (Recipe) recipe = recipe_new (n_pictures, scale (480), scale (360));
  CugBenchSide sides[] = {
    { "cugraphics", read_batch_freely, &(Batch){ pictures, n_pictures, n_pictures },
      .finish = finish_sample },
    { "map, copy, unmap of colour", recipe_run, recipe, .finish = finish_sample },
  };
  cug_bench_time_host (sides, G_N_ELEMENTS (sides), FREE_FRAMES_PER_SAMPLE);
  for (int i = 0; i < n_pictures; i++)
    {
      check_picture (&recipe->pictures[i]);
      check_picture (&pictures[i]);
      picture_clear (&pictures[i]);
    }
  cug_bench_report (name, &sides[0], &sides[1],
                    has_depth ? CUG_BENCH_NO_TARGET : CUG_BENCH_WITHIN (1.15));
}

static void
compare_staged (const char *name, int width, int height)
{
  g_autofree char *free_running = g_strconcat (name, ", free-running", NULL);

  if (!cug_bench_wants (free_running))
    return;

  g_auto (Picture) picture =
      picture_new (scale (width), scale (height), CUG_GL_FORMAT_RGBA8, CUG_GL_FLAGS_FORCE_STAGED);
  g_autoptr (CugBuffer) pinned = CUG_OK (cug_buffer_new_pinned (context, picture.size, &error));
  g_autoptr (CugBuffer) target = CUG_OK (cug_buffer_new (context, picture.size, &error));
  Raw raw = raw_new (&picture, pinned, target);
  CugBenchSide sides[] = {
    { "cugraphics", read_and_wait, &picture },
    { "cugraphics", read_picture, &picture, .finish = finish_sample },
    /* It waits in either form, since the next frame goes into the same memory. */
    { "glReadPixels and an upload", read_back_and_upload, &raw },
  };

  cug_bench_time_host (sides, G_N_ELEMENTS (sides), STAGED_FRAMES_PER_SAMPLE);
  check_picture (&picture);
  g_assert_true (cug_test_holds_pattern (target, 1, stream));
  cug_bench_report (name, &sides[0], &sides[2], CUG_BENCH_WITHIN (1));
  cug_bench_report (free_running, &sides[1], &sides[2], CUG_BENCH_WITHIN (1));
}

int
main (void)
{
  g_autoptr (GError) verdict = NULL;

  context = cug_test_get_default_context ();
  stream = cug_test_new_stream (context);
  gl = CUG_OK (cug_gl_context_new_headless (cug_context_get_device (context), &error));
  CUG_OK (cug_gl_context_make_current (gl, &error));
  CUG_OK (cug_context_push (context, &error));

  if (cug_gl_context_check_interop (gl, cug_context_get_device (context), &verdict))
    {
      compare_copies ();
      profile_frame ();
      compare_free_running_frames ();
      compare_views ();
      compare_free_running_views (FEW_VIEWS, FALSE);
      compare_free_running_views (FEW_VIEWS, TRUE);
      compare_free_running_views (MANY_VIEWS, TRUE);
    }
  else
    cug_bench_skip ("Reading from GL on the GPU", verdict->message);
  compare_staged ("1080p RGBA8 staged read", 1920, 1080);
  compare_staged ("4K RGBA8 staged read", 3840, 2160);

  CUG_OK (cug_context_pop (context, &error));
  g_clear_object (&gl);
  g_clear_object (&stream);
  g_clear_object (&context);
  return 0;
}
