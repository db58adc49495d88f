/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "resource-kinds.h"

#define SIZE 4096

static gpointer
create_stream (CugContext *context, GError **error)
{
  return cug_stream_new (context, error);
}

static gboolean
use_stream (gpointer resource, CugStream *stream, GError **error)
{
  gboolean done;

  return stream != NULL ? cug_stream_wait (resource, stream, error)
                        : cug_stream_query (resource, &done, error);
}

static gboolean
stream_belongs_to (gpointer resource, CUcontext context)
{
  return cug_test_context_of_stream (cug_test_stream_handle (resource)) == context;
}

static gpointer
create_event (CugContext *context, GError **error)
{
  return cug_event_new (context, error);
}

static gboolean
use_event (gpointer resource, CugStream *stream, GError **error)
{
  return cug_event_record (resource, stream, error);
}

static gboolean
event_belongs_to (gpointer resource, CUcontext context)
{
  guint64 handle = CUG_OK (cug_event_get_handle (resource, &error));

  return cug_test_event_belongs_to (cug_test_to_pointer (handle), context);
}

static gpointer
create_pool (CugContext *context, GError **error)
{
  return cug_memory_pool_new (context, error);
}

static gboolean
use_pool (gpointer resource, CugStream *stream, GError **error)
{
  g_autoptr (CugBuffer) buffer = cug_memory_pool_allocate (resource, SIZE, stream, error);

  return buffer != NULL && cug_buffer_fill (buffer, 1, stream, error);
}

static gpointer
create_buffer (CugContext *context, GError **error)
{
  return cug_buffer_new (context, SIZE, error);
}

static gpointer
create_pinned (CugContext *context, GError **error)
{
  return cug_buffer_new_pinned (context, SIZE, error);
}

static gpointer
create_slice (CugContext *context, GError **error)
{
  g_autoptr (CugBuffer) whole = cug_buffer_new (context, SIZE, error);

  return whole != NULL ? cug_buffer_slice (whole, 16, 64, error) : NULL;
}

static gpointer
create_pooled (CugContext *context, GError **error)
{
  g_autoptr (CugMemoryPool) pool = cug_memory_pool_new (context, error);

  return pool != NULL ? cug_memory_pool_allocate (pool, SIZE, NULL, error) : NULL;
}

static gboolean
use_buffer (gpointer resource, CugStream *stream, GError **error)
{
  return cug_buffer_fill (resource, 1, stream, error);
}

static gboolean
pinned_belongs_to (gpointer resource, CUcontext context)
{
  return cug_test_context_of_address (CUG_OK (cug_buffer_get_address (resource, &error))) ==
         context;
}

static gpointer
create_tensor (CugContext *context, GError **error)
{
  return cug_tensor_new (context, CUG_DTYPE_FLOAT32, (gint64[]){ 8, 16 }, 2, error);
}

/* Streams that the library cannot see may use this one. */
static gpointer
create_shared_tensor (CugContext *context, GError **error)
{
  g_autoptr (CugTensor) tensor = create_tensor (context, error);

  if (tensor == NULL || cug_tensor_share_address (tensor, error) == 0)
    return NULL;
  return g_steal_pointer (&tensor);
}

static gboolean
use_tensor (gpointer resource, CugStream *stream, GError **error)
{
  g_autoptr (CugBuffer) buffer = cug_tensor_to_buffer (resource, error);

  return buffer != NULL && cug_buffer_fill (buffer, 1, stream, error);
}

static gpointer
create_array (CugContext *context, GError **error)
{
  return cug_array_new_2d (context, CUG_DTYPE_UINT8, 4, 8, 8, error);
}

static gboolean
use_array (gpointer resource, CugStream *stream, GError **error)
{
  if (cug_resource_is_closed (resource))
    return cug_array_copy_from (resource, resource, stream, error);

  g_autoptr (CugBuffer) buffer =
      cug_buffer_new (cug_resource_get_context (resource), cug_array_get_n_bytes (resource), error);
  return buffer != NULL && cug_array_copy_to_buffer (resource, buffer, stream, error);
}

static gpointer
create_mipmap (CugContext *context, GError **error)
{
  return cug_mipmapped_array_new (context, CUG_ARRAY_KIND_IMAGE_2D, CUG_DTYPE_UINT8, 4, 8, 8, 1, 0,
                                  error);
}

static gboolean
use_mipmap (gpointer resource, CugStream *stream, GError **error)
{
  g_autoptr (CugArray) level = cug_mipmapped_array_get_level (resource, 1, error);

  return level != NULL && use_array (level, stream, error);
}

static gpointer
create_texture (CugContext *context, GError **error)
{
  g_autoptr (CugArray) array = create_array (context, error);

  return array != NULL ? cug_texture_new (array, NULL, error) : NULL;
}

static gpointer
create_surface (CugContext *context, GError **error)
{
  g_autoptr (CugArray) array = create_array (context, error);

  return array != NULL ? cug_surface_new (array, error) : NULL;
}

/* As other code would: it takes the handle, and queues work that the library does not tie to it. */
static gboolean
use_handle (gpointer resource, CugStream *stream, GError **error)
{
  if ((CUG_IS_TEXTURE (resource) ? cug_texture_get_handle (resource, error)
                                 : cug_surface_get_handle (resource, error)) == 0)
    return FALSE;

  g_autoptr (CugBuffer) buffer = create_buffer (cug_resource_get_context (resource), error);
  return buffer != NULL && use_buffer (buffer, stream, error);
}

const ResourceKind resource_kinds[] = {
  { "stream", cug_stream_get_type, create_stream, use_stream, stream_belongs_to },
  { "event", cug_event_get_type, create_event, use_event, event_belongs_to },
  { "pool", cug_memory_pool_get_type, create_pool, use_pool },
  { "buffer", cug_buffer_get_type, create_buffer, use_buffer },
  { "pinned", cug_buffer_get_type, create_pinned, use_buffer, pinned_belongs_to },
  { "slice", cug_buffer_get_type, create_slice, use_buffer },
  { "pooled", cug_buffer_get_type, create_pooled, use_buffer },
  { "tensor", cug_tensor_get_type, create_tensor, use_tensor },
  { "shared-tensor", cug_tensor_get_type, create_shared_tensor, use_tensor },
  { "array", cug_array_get_type, create_array, use_array },
  { "mipmap", cug_mipmapped_array_get_type, create_mipmap, use_mipmap },
  { "texture", cug_texture_get_type, create_texture, use_handle },
  { "surface", cug_surface_get_type, create_surface, use_handle },
  { NULL },
};

#define N_KINDS (G_N_ELEMENTS (resource_kinds) - 1)

void
add_test_for_each_kind (const char *path, GTestDataFunc func)
{
  for (const ResourceKind *kind = resource_kinds; kind->name != NULL; kind++)
    {
      g_autofree char *full_path = g_strjoin ("/", path, kind->name, NULL);

      g_test_add_data_func (full_path, kind, func);
    }
}

GPtrArray *
new_used_resources (CugContext *context, CugStream *stream, guint n_each)
{
  GPtrArray *resources = g_ptr_array_new_with_free_func (g_object_unref);

  for (gsize i = 0; i < n_each * N_KINDS; i++)
    {
      const ResourceKind *kind = &resource_kinds[i % N_KINDS];
      gpointer resource = CUG_OK (kind->create (context, &error));

      CUG_OK (kind->use (resource, stream, &error));
      g_ptr_array_add (resources, resource);
    }
  return resources;
}

void
assert_resources_fail (GPtrArray *resources, CugError code)
{
  for (guint i = 0; i < resources->len; i++)
    {
      const ResourceKind *kind = &resource_kinds[i % N_KINDS];
      GError *error = NULL;
      gboolean used = kind->use (resources->pdata[i], NULL, &error);

      cug_test_check_failure (!used, error, code, "", kind->name, __FILE__, __LINE__);
    }
}
