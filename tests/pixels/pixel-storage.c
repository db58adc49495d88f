/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "pixel-storage.h"

#include "pixel-reference.h"

#include <string.h>

/* A prime, so that no two rows, planes or runs are alike. */
#define PATTERN_ELEMENTS 8191
#define PAGE_SIZE 65536
#define MARGIN 64

static gint64
pad_row (gint64 n_elements, Spacing spacing)
{
  if (spacing == SPACING_ALIGNED_ROWS)
    return n_elements / 16 * 16 + 32;
  return spacing == SPACING_PADDED_ROWS ? n_elements + 3 : n_elements;
}

static gboolean
is_planar (const Side *side)
{
  return side->layout == CUG_LAYOUT_CHW || side->layout == CUG_LAYOUT_NCHW;
}

static void
reverse (PixelStorage *self, gint64 *stride, int length)
{
  self->first += (length - 1) * *stride;
  *stride = -*stride;
}

/* Gives the bytes that the picture spans. */
static gsize
lay_out_elements (PixelStorage *self)
{
  const Spacing spacing = self->side.spacing;
  const int channels = side_get_stored_channels (&self->side);
  const gboolean is_transposed = spacing == SPACING_TRANSPOSED;
  const gint64 step = spacing == SPACING_SPARSE ? 2 : 1;
  const gint64 inner = is_planar (&self->side) ? step : step * channels;
  const gint64 outer = pad_row (inner * (is_transposed ? self->height : self->width), spacing);
  const gint64 plane = outer * (is_transposed ? self->width : self->height);

  self->column_stride = is_transposed ? outer : inner;
  self->row_stride = is_transposed ? inner : outer;
  self->channel_stride = is_planar (&self->side) ? plane : 1;
  self->first = MARGIN + (spacing == SPACING_SHIFTED);

  if (spacing == SPACING_BOTTOM_UP || spacing == SPACING_REVERSED)
    reverse (self, &self->row_stride, self->height);
  if (spacing == SPACING_REVERSED)
    {
      reverse (self, &self->column_stride, self->width);
      reverse (self, &self->channel_stride, channels);
    }
  return (2 * MARGIN + plane * (is_planar (&self->side) ? channels : 1)) * self->element_size;
}

static gsize
count_planes (CugFrameFormat format)
{
  return format == CUG_FRAME_FORMAT_YUY2 ? 1 : format == CUG_FRAME_FORMAT_I420 ? 3 : 2;
}

static gsize
lay_out_planes (PixelStorage *self)
{
  const CugFrameFormat format = self->side.frame_format;
  const gint64 n_pairs = (self->width + 1) / 2;
  gsize end = self->side.spacing == SPACING_SHIFTED ? self->element_size : 0;

  for (gsize i = 0; i < count_planes (format); i++)
    {
      gint64 row = format == CUG_FRAME_FORMAT_YUY2 ? 4 * n_pairs : self->width;

      if (i > 0)
        row = format == CUG_FRAME_FORMAT_I420 ? n_pairs : 2 * n_pairs;
      self->pitches[i] = pad_row (row, self->side.spacing) * self->element_size;
      self->plane_starts[i] = end;
      end += self->pitches[i] * (i == 0 ? self->height : (self->height + 1) / 2);
    }
  return end;
}

static void
fill_buffer (PixelStorage *self, gsize size, GRand *random)
{
  CugContext *context = cug_resource_get_context (CUG_RESOURCE (self->stream));

  self->period = MIN (size, PATTERN_ELEMENTS * self->element_size);
  self->pattern = g_malloc (self->period);
  for (gsize i = 0; i < self->period; i += self->element_size)
    number_store_random (&self->side, self->pattern + i, random);

  self->buffer = CUG_OK (cug_buffer_new (context, size, &error));
  CUG_OK (
      cug_buffer_write_data (self->buffer, self->pattern, self->period, 0, self->stream, &error));
  cug_test_repeat_start (self->buffer, self->period, self->stream);
}

static void
make_tensor (PixelStorage *self, GRand *random)
{
  const CugLayout layout = self->side.layout;
  const int channel = is_planar (&self->side) ? 1 : 3;
  const int row = is_planar (&self->side) ? 2 : 1;
  const int first = layout == CUG_LAYOUT_NHWC || layout == CUG_LAYOUT_NCHW ? 0 : 1;
  const gsize n = layout == CUG_LAYOUT_HW ? 2 : 4 - first;
  gint64 shape[4] = { 1 }, strides[4] = { 7 };

  fill_buffer (self, lay_out_elements (self), random);
  shape[channel] = self->side.channels;
  shape[row] = self->height;
  shape[row + 1] = self->width;
  strides[channel] = self->channel_stride;
  strides[row] = self->row_stride;
  strides[row + 1] = self->column_stride;
  self->object = CUG_RESOURCE (CUG_OK (
      cug_tensor_new_for_buffer (self->buffer, self->first * self->element_size, self->side.dtype,
                                 shape + first, n, strides + first, n, &error)));
}

static void
make_frame (PixelStorage *self, GRand *random)
{
  const Side *side = &self->side;

  fill_buffer (self, lay_out_planes (self), random);

  g_autoptr (CugBuffer) planes =
      CUG_OK (cug_buffer_slice (self->buffer, self->plane_starts[0], -1, &error));
  const gsize n_pitches = side->spacing == SPACING_TIGHT ? 0 : count_planes (side->frame_format);
  self->object = CUG_RESOURCE (
      CUG_OK (cug_frame_new_for_buffer (planes, side->frame_format, side->color_space, self->width,
                                        self->height, self->pitches, n_pitches, &error)));
}

static void
make_linear_image (PixelStorage *self, GRand *random)
{
  fill_buffer (self, lay_out_elements (self), random);
  self->image = (CugImageStorage){
    CUG_STORAGE_LINEAR,
    .address =
        CUG_OK (cug_buffer_get_address (self->buffer, &error)) + self->first * self->element_size,
    .pitch = self->row_stride * self->element_size,
  };
}

static void
make_surface (PixelStorage *self, GRand *random)
{
  static const struct
  {
    CugArrayKind array;
    CugStorageKind storage;
    int depth;
  } kinds[] = {
    [SIDE_SURFACE] = { CUG_ARRAY_KIND_IMAGE_2D, CUG_STORAGE_SURFACE, 1 },
    [SIDE_VOLUME] = { CUG_ARRAY_KIND_IMAGE_3D, CUG_STORAGE_SURFACE_3D, 3 },
    [SIDE_LAYERS] = { CUG_ARRAY_KIND_LAYERED_2D, CUG_STORAGE_SURFACE_LAYERED, 3 },
  };
  const SideKind kind = self->side.kind;
  CugContext *context = cug_resource_get_context (CUG_RESOURCE (self->stream));

  self->array = CUG_OK (cug_array_new (context, kinds[kind].array, self->side.dtype,
                                       self->format.stored_channels, self->width, self->height,
                                       kinds[kind].depth, &error));
  fill_buffer (self, cug_array_get_n_bytes (self->array), random);
  CUG_OK (cug_array_copy_from_buffer (self->array, self->buffer, self->stream, &error));

  CugSurface *surface = CUG_OK (cug_surface_new (self->array, &error));
  self->object = CUG_RESOURCE (surface);
  self->image =
      (CugImageStorage){ kinds[kind].storage, CUG_OK (cug_surface_get_handle (surface, &error)),
                         kinds[kind].depth / 2 };
  self->channel_stride = 1;
  self->column_stride = self->format.stored_channels;
  self->row_stride = self->column_stride * self->width;
  self->first = self->row_stride * self->height * self->image.layer;
}

PixelStorage *
pixel_storage_new (CugStream *stream, const Side *side, int width, int height, GRand *random)
{
  PixelStorage *self = g_new (PixelStorage, 1);

  *self = (PixelStorage){
    *side,
    width,
    height,
    stream,
    .format = { width, height, side->dtype, !side->is_plain, side_get_stored_channels (side),
                side->channels },
    .element_size = cug_dtype_get_size (side->dtype),
    .pages = g_ptr_array_new_with_free_func (g_free),
  };

  if (side->kind == SIDE_TENSOR)
    make_tensor (self, random);
  else if (side->kind == SIDE_FRAME)
    make_frame (self, random);
  else if (side->kind == SIDE_LINEAR_IMAGE)
    make_linear_image (self, random);
  else
    make_surface (self, random);
  return self;
}

void
pixel_storage_free (PixelStorage *self)
{
  g_clear_object (&self->object);
  g_clear_object (&self->array);
  g_object_unref (self->buffer);
  g_ptr_array_unref (self->pages);
  g_free (self->pattern);
  g_free (self);
}

static gsize
locate (const PixelStorage *self, int x, int y, int channel)
{
  return (self->first + y * self->row_stride + x * self->column_stride +
          channel * self->channel_stride) *
         self->element_size;
}

static gsize
locate_sample (const PixelStorage *self, gsize x, gsize y, int component)
{
  const CugFrameFormat format = self->side.frame_format;
  const gsize plane = MIN ((gsize) component, count_planes (format) - 1);
  const gsize row = self->plane_starts[plane] + (plane == 0 ? y : y / 2) * self->pitches[plane];

  if (format == CUG_FRAME_FORMAT_YUY2)
    return row + (component == 0 ? 2 * x : x / 2 * 4 + 2 * (gsize) component - 1);
  if (component > 0)
    x = format == CUG_FRAME_FORMAT_I420 ? x / 2 : x / 2 * 2 + component - 1;
  return row + x * self->element_size;
}

void
pixel_storage_get_original (const PixelStorage *self, int x, int y, double stored[4])
{
  const gboolean is_frame = self->side.kind == SIDE_FRAME;

  for (int c = 0; c < self->side.channels; c++)
    {
      const gsize offset = is_frame ? locate_sample (self, x, y, c) : locate (self, x, y, c);

      stored[c] = number_load (self->side.dtype, self->pattern + offset % self->period);
      if (is_frame && self->side.frame_format == CUG_FRAME_FORMAT_P010)
        stored[c] = (int) stored[c] >> 6;
    }
}

void
pixel_storage_fetch (PixelStorage *self)
{
  if (self->array != NULL)
    CUG_OK (cug_array_copy_to_buffer (self->array, self->buffer, self->stream, &error));
  g_ptr_array_set_size (self->pages, 0);
  g_ptr_array_set_size (self->pages, (int) (cug_buffer_get_size (self->buffer) / PAGE_SIZE + 1));
}

static guint8 *
get_byte (PixelStorage *self, gsize offset)
{
  const gsize start = offset / PAGE_SIZE * PAGE_SIZE;
  gpointer *page = &self->pages->pdata[offset / PAGE_SIZE];

  if (*page == NULL)
    {
      const gsize size = MIN (PAGE_SIZE, cug_buffer_get_size (self->buffer) - start);

      *page = g_malloc (size);
      CUG_OK (cug_buffer_read_data (self->buffer, *page, size, start, self->stream, &error));
    }
  return (guint8 *) *page + (offset - start);
}

double
pixel_storage_take (PixelStorage *self, int x, int y, int channel)
{
  const gsize offset = locate (self, x, y, channel);
  guint8 *element = get_byte (self, offset);
  const double value = number_load (self->side.dtype, element);

  memcpy (element, self->pattern + offset % self->period, self->element_size);
  return value;
}

gboolean
pixel_storage_rest_is_unchanged (PixelStorage *self)
{
  const gsize size = cug_buffer_get_size (self->buffer);

  for (gsize i = 0, length; i < size; i += length)
    {
      length = MIN (size - i, MIN (PAGE_SIZE - i % PAGE_SIZE, self->period - i % self->period));
      if (memcmp (get_byte (self, i), self->pattern + i % self->period, length) != 0)
        return FALSE;
    }
  return TRUE;
}
