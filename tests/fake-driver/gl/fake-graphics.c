/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* GL interop. A registration has a copy of the GL object's storage: a map fills it from GL, and an
 * unmap waits for its stream and gives it back. Once the object is gone or has new storage, the
 * copy is all there is, just as the real driver goes on with the old storage. */

#include "fake-gl-private.h"
#include "fake-queue-private.h"

#include <string.h>
#include <sys/prctl.h>

#define ACCESS_FLAGS \
  (CU_GRAPHICS_REGISTER_FLAGS_READ_ONLY | CU_GRAPHICS_REGISTER_FLAGS_WRITE_DISCARD)

typedef struct
{
  FakeObject parent;
  FakeGLObject gl;
  unsigned access; /* a CUgraphicsMapResourceFlags */
  bool is_mapped;
  bool was_refused; /* its unregistering */
  uint64_t n_unmaps;

  FakeBlock *block; /* held; of a buffer */
  GBytes *storage[FAKE_GL_MAX_LEVELS];
  GBytes *fetched[FAKE_GL_MAX_LEVELS]; /* as the map found it, where there are several pictures */
  GPtrArray *arrays;                   /* held; by level, then by layer */
  unsigned n_layers;
} Registration;

typedef struct
{
  FakeTask parent;
  uint64_t n_unmaps;
} Map;

static CUresult gl_refusal;
static CUresult registration_refusal;
static bool has_gl_refusal;
static int gl_gpu;

static void
end_registration (FakeObject *object)
{
  Registration *self = (Registration *) object;

  fake_gl_refusal_remove (&self->gl);
  g_clear_pointer (&self->block, fake_object_end_part);
  g_clear_pointer (&self->arrays, g_ptr_array_unref);
  for (unsigned i = 0; i < FAKE_GL_MAX_LEVELS; i++)
    {
      g_clear_pointer (&self->storage[i], g_bytes_unref);
      g_clear_pointer (&self->fetched[i], g_bytes_unref);
    }
}

static const FakeClass registration_class = { FAKE_CUDA_REGISTRATION, sizeof (Registration),
                                              .end = end_registration };

static CUresult
check_gl_is_ours (void)
{
  FAKE_REQUIRE (fake_gl_is_current (), INVALID_GRAPHICS_CONTEXT);
  if (has_gl_refusal)
    return gl_refusal;
  FAKE_REQUIRE (g_strcmp0 (g_getenv ("FAKE_CUDA_GL"), "foreign") != 0, OPERATING_SYSTEM);
  return CUDA_SUCCESS;
}

CUresult
cuGLGetDevices (unsigned *count, CUdevice *devices, unsigned capacity, int which)
{
  FAKE_ENTER (INIT);
  FAKE_TRY (check_gl_is_ours ());
  FAKE_REQUIRE (fake_gpu_get (gl_gpu)->ordinal >= 0, NO_DEVICE);
  *count = 1;
  if (capacity > 0)
    devices[0] = fake_gpu_get (gl_gpu)->ordinal;
  return CUDA_SUCCESS;
}

static void
add_arrays (Registration *self, unsigned index, unsigned flags)
{
  const FakeGLLevel *level = &self->gl.levels[index];
  CUDA_ARRAY3D_DESCRIPTOR shape = {
    .Width = level->width,
    .Height = level->height,
    .Depth = self->gl.target == GL_TEXTURE_3D ? level->depth : 0,
    .Format = fake_gl_format_get_array_format (&self->gl.format),
    .NumChannels = fake_gl_format_get_array_channels (&self->gl.format),
    .Flags = flags & CU_GRAPHICS_REGISTER_FLAGS_SURFACE_LDST ? CUDA_ARRAY3D_SURFACE_LDST : 0,
  };
  size_t layer_size =
      shape.Width * shape.Height * fake_get_texel_size (shape.Format, shape.NumChannels);
  size_t size = layer_size * level->depth;

  self->n_layers = shape.Depth > 0 ? 1 : level->depth;
  self->storage[index] = g_bytes_new_take (g_malloc (size), size);
  for (unsigned i = 0; i < self->n_layers; i++)
    g_ptr_array_add (self->arrays,
                     fake_object_ref (fake_array_new_view (self->parent.context, &shape,
                                                           self->storage[index], i * layer_size)));
}

static uint8_t *
get_data (const Registration *self, unsigned level)
{
  return self->block != NULL ? self->block->data
                             : (uint8_t *) g_bytes_get_data (self->storage[level], NULL);
}

/* For work that runs from now on. */
static void
set_usable (Registration *self, bool is_usable)
{
  if (self->block != NULL)
    self->block->usable_size = is_usable ? self->gl.levels[0].width : 0;
  for (guint i = 0; i < self->arrays->len; i++)
    ((FakeArray *) self->arrays->pdata[i])->is_unmapped = !is_usable;
}

/* For calls. */
static void
set_mapped (Registration *self, bool is_mapped)
{
  self->is_mapped = is_mapped;
  if (self->block != NULL)
    self->block->size = is_mapped ? self->gl.levels[0].width : 0;
}

static CUresult
register_object (CUgraphicsResource *handle, GLuint name, GLenum target, unsigned flags)
{
  FakeContext *context = fake_context_get_current ();
  FakeGLObject gl;

  FAKE_TRY (check_gl_is_ours ());
  FAKE_TRY (registration_refusal);
  FAKE_REQUIRE (context->gpu->index == gl_gpu, INVALID_DEVICE);
  FAKE_REQUIRE (flags < 16 && (flags & ACCESS_FLAGS) != ACCESS_FLAGS, INVALID_VALUE);
  FAKE_TRY (fake_gl_object_init (&gl, name, target));

  Registration *self = fake_object_new (&registration_class, context);
  self->gl = gl;
  if (target != GL_COPY_READ_BUFFER && target != GL_RENDERBUFFER)
    fake_gl_refusal_add (&self->gl);
  self->access = flags & ACCESS_FLAGS;
  self->arrays = g_ptr_array_new_with_free_func (fake_object_end_part);
  for (unsigned i = 0; i < gl.n_levels; i++)
    {
      if (target == GL_COPY_READ_BUFFER)
        self->block = fake_object_ref (fake_block_new_borrowed (context, gl.levels[0].width));
      else
        add_arrays (self, i, flags);
      fake_gl_object_download (&gl, i, get_data (self, i));
    }
  set_mapped (self, false);
  set_usable (self, false);
  *handle = FAKE_HANDLE (self);
  return CUDA_SUCCESS;
}

CUresult
cuGraphicsGLRegisterBuffer (CUgraphicsResource *handle, unsigned name, unsigned flags)
{
  FAKE_ENTER (CONTEXT);
  FAKE_REQUIRE ((flags & ~ACCESS_FLAGS) == 0, INVALID_VALUE);
  return register_object (handle, name, GL_COPY_READ_BUFFER, flags);
}

CUresult
cuGraphicsGLRegisterImage (CUgraphicsResource *handle,
                           unsigned name,
                           unsigned target,
                           unsigned flags)
{
  FAKE_ENTER (CONTEXT);
  return register_object (handle, name, target, flags);
}

CUresult
cuGraphicsUnregisterResource (CUgraphicsResource handle)
{
  FAKE_ENTER (HEALTH);
  FAKE_FIND (Registration, self, REGISTRATION, handle);
  fake_object_check_current (self);
  if (self->was_refused)
    fake_abort ("double free: the real driver crashes when a refused call is made again");
  self->was_refused = true;
  FAKE_REQUIRE (!self->is_mapped, ALREADY_MAPPED);
  FAKE_REQUIRE (fake_gl_is_current (), INVALID_GRAPHICS_CONTEXT);
  /* First, or another thread's GL call could look at the fence that is being deleted. */
  fake_gl_refusal_remove (&self->gl);
  fake_gl_object_clear (&self->gl);
  fake_object_end (self);
  return CUDA_SUCCESS;
}

CUresult
cuGraphicsResourceSetMapFlags (CUgraphicsResource handle, unsigned flags)
{
  FAKE_ENTER (HEALTH);
  FAKE_FIND (Registration, self, REGISTRATION, handle);
  FAKE_REQUIRE (flags <= CU_GRAPHICS_MAP_RESOURCE_FLAGS_WRITE_DISCARD, INVALID_VALUE);
  FAKE_REQUIRE (!self->is_mapped, ALREADY_MAPPED);
  self->access = flags;
  return CUDA_SUCCESS;
}

static Registration *
get_registration (CUgraphicsResource handle)
{
  return fake_object_find (FAKE_CUDA_REGISTRATION, (uintptr_t) handle);
}

static CUresult
check_batch (unsigned count,
             CUgraphicsResource *handles,
             bool must_be_mapped,
             CUstream stream_handle,
             FakeStream **stream)
{
  FAKE_REQUIRE (count > 0 && handles != NULL, INVALID_VALUE);
  for (unsigned i = 0; i < count; i++)
    {
      FAKE_FIND (Registration, self, REGISTRATION, handles[i]);
      FAKE_TRY (fake_context_check_current ());
      fake_object_check_current (self);
      for (unsigned j = 0; j < i; j++)
        if (handles[j] == handles[i])
          fake_abort ("a resource is listed twice");
      if (self->is_mapped != must_be_mapped)
        return must_be_mapped ? CUDA_ERROR_NOT_MAPPED : CUDA_ERROR_ALREADY_MAPPED;
    }
  FAKE_TRY (fake_stream_find_current (stream_handle, stream));
  return fake_capture_check_none (*stream);
}

static void
run_map (FakeTask *task)
{
  Registration *self = (Registration *) task->object;

  if (!task->object->is_dead && self->n_unmaps == ((Map *) task)->n_unmaps)
    set_usable (self, true);
}

static void
fetch (Registration *self)
{
  for (unsigned i = 0; i < self->gl.n_levels; i++)
    if (self->access == CU_GRAPHICS_MAP_RESOURCE_FLAGS_WRITE_DISCARD)
      memset (get_data (self, i), FAKE_POISON,
              self->block != NULL ? self->block->capacity : g_bytes_get_size (self->storage[i]));
    else
      {
        fake_gl_object_download (&self->gl, i, get_data (self, i));
        if (self->gl.n_levels > 1 || self->gl.levels[0].depth > 1)
          self->fetched[i] = g_bytes_new (get_data (self, i), g_bytes_get_size (self->storage[i]));
      }
}

/* Another registration of the texture may have written another of its pictures meanwhile. */
static void
give_back (Registration *self, unsigned level, GBytes *fetched)
{
  uint8_t *data = get_data (self, level);

  if (fetched != NULL)
    {
      size_t size;
      const uint8_t *before = g_bytes_get_data (fetched, &size);
      g_autofree uint8_t *now = g_malloc (size);

      fake_gl_object_download (&self->gl, level, now);
      for (size_t i = 0; i < size; i++)
        if (data[i] == before[i])
          data[i] = now[i];
    }
  fake_gl_object_upload (&self->gl, level, data);
}

/* It unmaps only for a GL context that nobody can use again, and an upload there could crash
 * llvmpipe beside the test's own draws. */
static bool
is_on_release_thread (void)
{
  char name[16] = "";

  return prctl (PR_GET_NAME, name) == 0 && strcmp (name, "cug-release") == 0;
}

CUresult
cuGraphicsMapResources (unsigned count, CUgraphicsResource *handles, CUstream stream_handle)
{
  FAKE_ENTER (HEALTH);
  FakeStream *stream;

  FAKE_TRY (check_batch (count, handles, false, stream_handle, &stream));
  FAKE_REQUIRE (fake_gl_is_current (), INVALID_GRAPHICS_CONTEXT);
  fake_gl_stall_begin_map (stream);
  for (unsigned i = 0; i < count; i++)
    {
      Registration *self = get_registration (handles[i]);
      Map *map = fake_task_new (sizeof *map, FAKE_TASK_QUICK, run_map, self);

      if (fake_gl_object_is_reachable (&self->gl))
        fetch (self);
      set_mapped (self, true);
      map->n_unmaps = self->n_unmaps;
      fake_queue_push (stream, &map->parent, NULL);
    }
  return CUDA_SUCCESS;
}

CUresult
cuGraphicsUnmapResources (unsigned count, CUgraphicsResource *handles, CUstream stream_handle)
{
  FAKE_ENTER (HEALTH);
  FakeStream *stream;

  FAKE_TRY (check_batch (count, handles, true, stream_handle, &stream));
  fake_gl_stall_note_unmap ();
  fake_queue_push (stream, NULL, NULL);
  FAKE_TRY (fake_queue_run (fake_stream_get_end (stream)));

  if (!fake_gl_is_current ())
    fake_abort ("wrong context: without GL, the real driver fails and can never unregister");
  for (unsigned i = 0; i < count; i++)
    {
      Registration *self = get_registration (handles[i]);

      self->n_unmaps++;
      set_mapped (self, false);
      set_usable (self, false);
      for (unsigned level = 0; level < self->gl.n_levels; level++)
        {
          g_autoptr (GBytes) fetched = g_steal_pointer (&self->fetched[level]);

          if (self->access != CU_GRAPHICS_MAP_RESOURCE_FLAGS_READ_ONLY &&
              fake_gl_object_is_reachable (&self->gl) && !is_on_release_thread ())
            give_back (self, level, fetched);
        }
    }
  return CUDA_SUCCESS;
}

CUresult
cuGraphicsResourceGetMappedPointer (CUdeviceptr *address, size_t *size, CUgraphicsResource handle)
{
  FAKE_ENTER (CONTEXT);
  FAKE_FIND (Registration, self, REGISTRATION, handle);
  FAKE_REQUIRE (self->is_mapped, NOT_MAPPED);
  FAKE_REQUIRE (self->block != NULL, NOT_MAPPED_AS_POINTER);
  if (address != NULL)
    *address = self->block->address;
  if (size != NULL)
    *size = self->block->size;
  return CUDA_SUCCESS;
}

CUresult
cuGraphicsSubResourceGetMappedArray (CUarray *array,
                                     CUgraphicsResource handle,
                                     unsigned layer,
                                     unsigned level)
{
  FAKE_ENTER (CONTEXT);
  FAKE_FIND (Registration, self, REGISTRATION, handle);
  FAKE_REQUIRE (self->is_mapped, NOT_MAPPED);
  FAKE_REQUIRE (self->block == NULL, NOT_MAPPED_AS_ARRAY);
  FAKE_REQUIRE (layer < self->n_layers && level < self->gl.n_levels, INVALID_VALUE);
  *array = FAKE_HANDLE (self->arrays->pdata[level * self->n_layers + layer]);
  return CUDA_SUCCESS;
}

void
fake_cuda_refuse_gl (CUresult result)
{
  FAKE_LOCK ();
  gl_refusal = result;
  has_gl_refusal = true;
}

void
fake_cuda_refuse_registration (CUresult result)
{
  FAKE_LOCK ();
  registration_refusal = result;
}

void
fake_cuda_set_gl_gpu (int gpu)
{
  FAKE_LOCK ();
  gl_gpu = fake_gpu_get (gpu)->index;
}
