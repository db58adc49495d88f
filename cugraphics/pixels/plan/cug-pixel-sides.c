/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include <cugraphics/pixels/plan/cug-pixel-sides-private.h>

static int
get_pixel_size (const CugPixelSide *side)
{
  return side->form.size * side->form.channels;
}

static gboolean
is_aligned (guint64 bits, int size)
{
  return (bits & (size - 1)) == 0;
}

static void
place_in_memory (CugPixelSide *side, CUdeviceptr address, gint64 pitch, const CugRegion *region)
{
  side->address = address + region->y * pitch + region->x * side->pixel_stride;
  side->pitch = pitch;
}

static void
place_image (CugPixelSide *side, const CugImageStorage *storage, const CugRegion *region)
{
  static const CugPlace places[] = {
    [CUG_STORAGE_LINEAR] = CUG_PLACE_MEMORY,
    [CUG_STORAGE_SURFACE] = CUG_PLACE_SURFACE,
    [CUG_STORAGE_SURFACE_3D] = CUG_PLACE_SURFACE_3D,
    [CUG_STORAGE_SURFACE_LAYERED] = CUG_PLACE_SURFACE_LAYERED,
  };

  side->place = places[storage->kind];
  side->pixel_stride = get_pixel_size (side);
  side->channel_stride = side->form.size;
  if (storage->kind == CUG_STORAGE_LINEAR)
    {
      place_in_memory (side, storage->address, (gint64) storage->pitch, region);
      return;
    }

  side->address = storage->surface;
  side->x = region->x;
  side->y = region->y;
  side->z = storage->layer;
}

static void
place_frame (CugPixelSide *side, CugPixelChroma *chroma, const CugPicture *frame)
{
  /* For U and V, the plane and the first byte; and the bytes from one sample to the next. */
  static const struct
  {
    CugPacking packing;
    int planes[2];
    int offsets[2];
    int luma_stride;
    int chroma_stride;
  } formats[] = {
    [CUG_FRAME_FORMAT_NV12] = { CUG_PACKING_NV12, { 1, 1 }, { 0, 1 }, 1, 2 },
    [CUG_FRAME_FORMAT_I420] = { CUG_PACKING_I420, { 1, 2 }, { 0, 0 }, 1, 1 },
    [CUG_FRAME_FORMAT_P010] = { CUG_PACKING_P010, { 1, 1 }, { 0, 2 }, 2, 4 },
    [CUG_FRAME_FORMAT_YUY2] = { CUG_PACKING_YUY2, { 0, 0 }, { 1, 3 }, 2, 4 },
    [CUG_FRAME_FORMAT_I444] = { CUG_PACKING_I444, { 1, 2 }, { 0, 0 }, 1, 1 },
  };
  const CugFrameFormat format = frame->frame_format;

  side->form.packing = formats[format].packing;
  side->address = frame->planes[0].address;
  side->pitch = frame->planes[0].pitch;
  side->pixel_stride = formats[format].luma_stride;
  side->channel_stride = formats[format].chroma_stride;
  side->x = frame->region.x;
  side->y = frame->region.y;
  for (int i = 0; i < 2; i++)
    {
      const CugPlane *plane = &frame->planes[formats[format].planes[i]];

      chroma->addresses[i] = plane->address + formats[format].offsets[i];
      chroma->pitches[i] = plane->pitch;
    }
}

void
cug_pixel_side_init (CugPixelSide *side,
                     CugPixelChroma *chroma,
                     const CugPicture *picture,
                     const CugImageStorage *storage)
{
  const CugRegion *region = &picture->region;

  *side = (CugPixelSide){ 0 };
  side->form.size = (int) cug_dtype_get_size (picture->format.dtype);
  side->form.channels = picture->format.stored_channels;

  if (picture->kind == CUG_PICTURE_IMAGE)
    place_image (side, picture->array != NULL ? &picture->array_storage : storage, region);
  else if (picture->kind == CUG_PICTURE_FRAME)
    place_frame (side, chroma, picture);
  else
    {
      side->pixel_stride = picture->pixel_stride;
      side->channel_stride = picture->channel_stride;
      if (side->channel_stride != side->form.size)
        side->form.packing = CUG_PACKING_PLANAR;
      place_in_memory (side, picture->planes[0].address, picture->planes[0].pitch, region);
    }
}

gboolean
cug_pixel_side_has_aligned_rows (const CugPixelSide *side, int size)
{
  if (side->place == CUG_PLACE_MEMORY)
    return is_aligned (side->address | side->pitch, size) && side->pitch == (gint32) side->pitch;
  return side->place == CUG_PLACE_SURFACE &&
         is_aligned ((guint64) side->x * get_pixel_size (side), size);
}

gboolean
cug_pixel_side_allows_runs (const CugPixelSide *side, const CugPixelChroma *chroma)
{
  const int run_size = CUG_PIXEL_RUN * side->form.size;

  if (side->form.size > 4 || side->x % CUG_PIXEL_RUN != 0)
    return FALSE;

  switch (side->form.packing)
    {
    case CUG_PACKING_PACKED:
      return side->pixel_stride == get_pixel_size (side) &&
             cug_pixel_side_has_aligned_rows (side, CUG_PIXEL_PIECE_SIZE (get_pixel_size (side)));
    case CUG_PACKING_PLANAR:
      return side->pixel_stride == side->form.size && is_aligned (side->channel_stride, run_size) &&
             cug_pixel_side_has_aligned_rows (side, run_size);
    case CUG_PACKING_YUY2:
      return cug_pixel_side_has_aligned_rows (side, 2 * run_size);
    case CUG_PACKING_I420:
      return cug_pixel_side_has_aligned_rows (side, run_size) &&
             is_aligned (chroma->addresses[0] | chroma->addresses[1] | chroma->pitches[0] |
                             chroma->pitches[1],
                         run_size / 2);
    case CUG_PACKING_I444:
      return FALSE;
    default:
      return cug_pixel_side_has_aligned_rows (side, run_size) &&
             is_aligned (chroma->addresses[0] | chroma->pitches[0], run_size);
    }
}

gboolean
cug_pixel_side_has_dense_rows (const CugPixelSide *side)
{
  const gboolean is_packed = side->form.packing == CUG_PACKING_PACKED;
  const int pixel_stride = is_packed ? get_pixel_size (side) : side->form.size;

  return side->pixel_stride == pixel_stride &&
         cug_pixel_side_has_aligned_rows (side, side->form.channels == 3 ? side->form.size
                                                                         : pixel_stride);
}

void
cug_pixel_side_prepare_for_sampling (CugPixelSide *side, gint64 batch_stride)
{
  if (side->form.packing == CUG_PACKING_PACKED && side->place == CUG_PLACE_MEMORY &&
      (side->form.channels == 3 || side->form.size > 4 ||
       !is_aligned (side->address | side->pitch | side->pixel_stride | batch_stride,
                    get_pixel_size (side))))
    side->form.packing = CUG_PACKING_PLANAR;
}
