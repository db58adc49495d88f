/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Ends with an object of each kind alive, a GL image and buffer mapped, and waits pending. */

#include <tests/support/cug-test.h>

#define KEEP(call) keep (CUG_OK (call))

static GPtrArray *alive;

static gpointer
keep (gpointer object)
{
  g_ptr_array_add (alive, object);
  return object;
}

int
main (void)
{
  alive = g_ptr_array_new ();

  CugContext *context = KEEP (cug_context_get_default (&error));
  CugStream *stream = KEEP (cug_stream_new (context, &error));
  CugEvent *event = KEEP (cug_event_new (context, &error));
  CugMemoryPool *pool = KEEP (cug_memory_pool_new (context, &error));
  CugBuffer *buffer = KEEP (cug_memory_pool_allocate (pool, 1 << 20, NULL, &error));
  CugArray *array = KEEP (cug_array_new_2d (context, CUG_DTYPE_UINT8, 4, 8, 8, &error));
  KEEP (cug_buffer_new_pinned (context, 4096, &error));
  KEEP (cug_texture_new (array, NULL, &error));
  CugModule *module = KEEP (cug_module_compile (context, "__global__ void empty () {}", &error));
  CugKernel *kernel = KEEP (cug_module_get_kernel (module, "empty", &error));

  CugGraph *graph = KEEP (cug_graph_begin (stream, &error));
  CUG_OK (cug_kernel_launch (kernel, CUG_DIMS (1), CUG_DIMS (1), NULL, stream, &error));
  CUG_OK (cug_graph_end (graph, &error));

  CugGLContext *gl = KEEP (cug_gl_context_new_headless (cug_context_get_device (context), &error));
  CUG_OK (cug_gl_context_make_current (gl, &error));
  CugGLResource *resources[] = {
    KEEP (cug_gl_image_new_allocated (context, gl, 8, 8, CUG_GL_FORMAT_RGBA8, 0, &error)),
    KEEP (cug_gl_buffer_new_allocated (context, gl, 4096, 0, &error)),
  };
  CugTensor *tensor = KEEP (cug_gl_image_read (CUG_GL_IMAGE (resources[0]), NULL, NULL, &error));
  CugSwapchain *swapchain = KEEP (cug_swapchain_new (context, gl, &error));
  CUG_OK (cug_swapchain_present (swapchain, tensor, NULL, NULL, &error));
  CugMapping *mapping =
      KEEP (cug_mapping_new (resources, 2, CUG_MAP_ACCESS_READ_WRITE, stream, &error));
  KEEP (cug_mapping_get_surface (mapping, CUG_GL_IMAGE (resources[0]), &error));

  CUG_OK (cug_graph_launch (graph, stream, &error));
  CUG_OK (cug_buffer_fill (buffer, 1, stream, &error));
  CUG_OK (cug_event_record (event, stream, &error));
  cug_buffer_read_async (buffer, 0, -1, stream, NULL, NULL, NULL);
  cug_stream_synchronize_async (stream, NULL, NULL, NULL);
  cug_module_compile_async (context, "__global__ void unfinished () {}", NULL, NULL, NULL, NULL);
  return 0;
}
