/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Texture and surface objects. */

#include "fake-memory-private.h"

static void
finalize_sampler (FakeObject *object)
{
  g_ptr_array_unref (((FakeSampler *) object)->levels);
}

static const FakeClass texture_class = { FAKE_CUDA_TEXTURE, sizeof (FakeSampler),
                                         .finalize = finalize_sampler };
static const FakeClass surface_class = { FAKE_CUDA_SURFACE, sizeof (FakeSampler),
                                         .finalize = finalize_sampler };

void
fake_sampler_check (const FakeSampler *self)
{
  if (self->parent.is_dead)
    fake_abort ("use after free: a texture or surface was destroyed under a kernel");
  for (guint i = 0; i < self->levels->len; i++)
    fake_array_access (self->levels->pdata[i]);
}

static CUresult
check_linear (uint64_t address, size_t size, CUarray_format format, unsigned n_channels)
{
  FAKE_REQUIRE (fake_get_texel_size (format, n_channels) > 0 && size > 0 &&
                    address % fake_get_attribute (CU_DEVICE_ATTRIBUTE_TEXTURE_ALIGNMENT) == 0,
                INVALID_VALUE);
  return fake_memory_check (address, size);
}

static CUresult
add_level (GPtrArray *levels, FakeArray *array, CUarray_format *format)
{
  FAKE_REQUIRE (array != NULL, INVALID_HANDLE);
  fake_object_check_current (array);
  g_ptr_array_add (levels, fake_object_ref (array));
  *format = array->descriptor.Format;
  return CUDA_SUCCESS;
}

static CUresult
resolve (const CUDA_RESOURCE_DESC *resource, GPtrArray *levels, CUarray_format *format)
{
  const __typeof__ (resource->res.linear) *linear = &resource->res.linear;
  const __typeof__ (resource->res.pitch2D) *rows = &resource->res.pitch2D;
  size_t row_size;

  switch (resource->resType)
    {
    case CU_RESOURCE_TYPE_ARRAY:
      return add_level (levels,
                        fake_object_find (FAKE_CUDA_ARRAY, (uintptr_t) resource->res.array.hArray),
                        format);
    case CU_RESOURCE_TYPE_MIPMAPPED_ARRAY:
      {
        FAKE_FIND (FakeMipmap, mipmap, MIPMAP, resource->res.mipmap.hMipmappedArray);
        for (guint i = 0; i < mipmap->levels->len; i++)
          FAKE_TRY (add_level (levels, mipmap->levels->pdata[i], format));
        return CUDA_SUCCESS;
      }
    case CU_RESOURCE_TYPE_LINEAR:
      *format = linear->format;
      return check_linear (linear->devPtr, linear->sizeInBytes, *format, linear->numChannels);
    case CU_RESOURCE_TYPE_PITCH2D:
      *format = rows->format;
      row_size = rows->width * fake_get_texel_size (*format, rows->numChannels);
      FAKE_REQUIRE (rows->height > 0 && row_size > 0 && row_size <= rows->pitchInBytes &&
                        rows->pitchInBytes %
                                fake_get_attribute (CU_DEVICE_ATTRIBUTE_TEXTURE_PITCH_ALIGNMENT) ==
                            0,
                    INVALID_VALUE);
      return check_linear (rows->devPtr, (rows->height - 1) * rows->pitchInBytes + row_size,
                           *format, rows->numChannels);
    default:
      return CUDA_ERROR_INVALID_VALUE;
    }
}

static FakeSampler *
new_sampler (const FakeClass *klass, const CUDA_RESOURCE_DESC *resource, GPtrArray *levels)
{
  FakeSampler *self = fake_object_new (klass, fake_context_get_current ());

  self->resource = *resource;
  self->levels = g_ptr_array_ref (levels);
  return self;
}

CUresult
cuTexObjectCreate (CUtexObject *handle,
                   const CUDA_RESOURCE_DESC *resource,
                   const CUDA_TEXTURE_DESC *options,
                   const CUDA_RESOURCE_VIEW_DESC *view)
{
  FAKE_ENTER (CONTEXT);
  g_autoptr (GPtrArray) levels = g_ptr_array_new_with_free_func (fake_object_unref);
  CUarray_format format = 0;

  FAKE_REQUIRE (view == NULL, NOT_SUPPORTED);
  FAKE_TRY (resolve (resource, levels, &format));

  bool gives_floats =
      format == CU_AD_FORMAT_FLOAT || format == CU_AD_FORMAT_HALF ||
      (!(options->flags & CU_TRSF_READ_AS_INTEGER) && fake_get_texel_size (format, 1) < 4);
  FAKE_REQUIRE (gives_floats || options->filterMode == CU_TR_FILTER_MODE_POINT ||
                    resource->resType == CU_RESOURCE_TYPE_LINEAR,
                INVALID_VALUE);

  FakeSampler *self = new_sampler (&texture_class, resource, levels);
  self->options = *options;
  *handle = self->parent.handle;
  return CUDA_SUCCESS;
}

CUresult
cuSurfObjectCreate (CUsurfObject *handle, const CUDA_RESOURCE_DESC *resource)
{
  FAKE_ENTER (CONTEXT);
  g_autoptr (GPtrArray) levels = g_ptr_array_new_with_free_func (fake_object_unref);
  CUarray_format format;

  FAKE_REQUIRE (resource->resType == CU_RESOURCE_TYPE_ARRAY, INVALID_VALUE);
  FAKE_TRY (resolve (resource, levels, &format));
  FAKE_REQUIRE (((FakeArray *) levels->pdata[0])->descriptor.Flags & CUDA_ARRAY3D_SURFACE_LDST,
                INVALID_VALUE);
  *handle = new_sampler (&surface_class, resource, levels)->parent.handle;
  return CUDA_SUCCESS;
}

CUresult
cuTexObjectDestroy (CUtexObject handle)
{
  FAKE_ENTER (HEALTH);
  return fake_object_release (FAKE_CUDA_TEXTURE, handle);
}

CUresult
cuSurfObjectDestroy (CUsurfObject handle)
{
  FAKE_ENTER (HEALTH);
  return fake_object_release (FAKE_CUDA_SURFACE, handle);
}
