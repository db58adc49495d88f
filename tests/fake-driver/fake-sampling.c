/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* What the GPU's texture units do. */

#include "fake-memory-private.h"

#include <math.h>

typedef struct
{
  FakeImage image;
  size_t pitch;
  unsigned n_axes; /* that are filtered; layers are not */
} Level;

static float
decode_half (uint16_t bits)
{
  int exponent = (bits >> 10) & 31;
  int fraction = bits & 1023;
  float magnitude = exponent == 31  ? (fraction != 0 ? NAN : INFINITY)
                    : exponent == 0 ? ldexpf (fraction, -24)
                                    : ldexpf (fraction + 1024, exponent - 25);

  return bits & 0x8000 ? -magnitude : magnitude;
}

static float
decode (const uint8_t *texel, CUarray_format format, unsigned channel, bool normalizes)
{
#define VALUE(type) ((float) ((const type *) texel)[channel])
#define SCALED(type, most) (normalizes ? fmaxf (VALUE (type) / (most), -1) : VALUE (type))
  switch (format)
    {
    case CU_AD_FORMAT_UNSIGNED_INT8:
      return SCALED (uint8_t, UINT8_MAX);
    case CU_AD_FORMAT_SIGNED_INT8:
      return SCALED (int8_t, INT8_MAX);
    case CU_AD_FORMAT_UNSIGNED_INT16:
      return SCALED (uint16_t, UINT16_MAX);
    case CU_AD_FORMAT_SIGNED_INT16:
      return SCALED (int16_t, INT16_MAX);
    case CU_AD_FORMAT_UNSIGNED_INT32:
      return VALUE (uint32_t);
    case CU_AD_FORMAT_SIGNED_INT32:
      return VALUE (int32_t);
    case CU_AD_FORMAT_HALF:
      return decode_half (((const uint16_t *) texel)[channel]);
    default:
      return VALUE (float);
    }
}

static float
decode_srgb (float value)
{
  return value <= 0.04045F ? value / 12.92F : powf ((value + 0.055F) / 1.055F, 2.4F);
}

/* The border of an integer texture holds integers in place of its floats. */
static float
decode_integer_border (const float *border, CUarray_format format)
{
  int32_t bits;

  memcpy (&bits, border, sizeof bits);
  if (format == CU_AD_FORMAT_FLOAT || format == CU_AD_FORMAT_HALF)
    return *border;
  return format == CU_AD_FORMAT_UNSIGNED_INT32 ? (float) (uint32_t) bits : (float) bits;
}

/* With no @texel, adds the border's colour. */
static void
add_texel (const FakeSampler *self,
           const FakeImage *image,
           const uint8_t *texel,
           float weight,
           float sum[4])
{
  unsigned flags = self->options.flags;

  for (unsigned c = 0; c < image->n_channels; c++)
    {
      float value = self->options.borderColor[c];

      if (texel == NULL && (flags & CU_TRSF_READ_AS_INTEGER))
        value = decode_integer_border (&self->options.borderColor[c], image->format);
      if (texel != NULL)
        value = decode (texel, image->format, c, !(flags & CU_TRSF_READ_AS_INTEGER));
      if (texel != NULL && c < 3 && (flags & CU_TRSF_SRGB))
        value = decode_srgb (value);
      sum[c] += weight * value;
    }
}

static bool
is_normalized (const FakeSampler *self)
{
  return (self->options.flags & CU_TRSF_NORMALIZED_COORDINATES) ||
         self->resource.resType == CU_RESOURCE_TYPE_MIPMAPPED_ARRAY;
}

/* The texel that stands for @index, or -1 for the border. */
static long
address (const FakeSampler *self, unsigned axis, long index, long extent)
{
  CUaddress_mode mode = self->options.addressMode[axis];
  long folded = (index % (2 * extent) + 2 * extent) % (2 * extent);

  if (mode == CU_TR_ADDRESS_MODE_BORDER)
    return index >= 0 && index < extent ? index : -1;
  if (mode == CU_TR_ADDRESS_MODE_CLAMP || !is_normalized (self))
    return CLAMP (index, 0, extent - 1);
  if (mode == CU_TR_ADDRESS_MODE_WRAP)
    return folded % extent;
  return folded < extent ? folded : 2 * extent - 1 - folded;
}

/* The hardware keeps eight bits of a weight. */
static float
quantize (float weight)
{
  return roundf (weight * 256) / 256;
}

static void
add_level (const FakeSampler *self,
           const Level *level,
           const float position[3],
           float level_weight,
           float sum[4])
{
  const FakeImage *image = &level->image;
  const long extents[3] = { image->width, image->height, image->depth };
  bool blends = self->options.filterMode == CU_TR_FILTER_MODE_LINEAR;

  for (unsigned corner = 0; corner < (blends ? 1U << level->n_axes : 1); corner++)
    {
      long at[3] = { 0, 0, CLAMP ((long) position[2], 0, extents[2] - 1) };
      float weight = level_weight;

      for (unsigned axis = 0; axis < MIN (level->n_axes, 3); axis++)
        {
          float x =
              position[axis] * (is_normalized (self) ? extents[axis] : 1) - (blends ? 0.5F : 0);
          bool is_upper = corner & (1U << axis);

          at[axis] = address (self, axis, (long) floorf (x) + is_upper, extents[axis]);
          if (blends)
            weight *= is_upper ? quantize (x - floorf (x)) : 1 - quantize (x - floorf (x));
        }

      const uint8_t *texel = NULL;
      if (at[0] >= 0 && at[1] >= 0 && at[2] >= 0)
        texel =
            image->data + (at[2] * extents[1] + at[1]) * level->pitch + at[0] * image->texel_size;
      if (weight > 0)
        add_texel (self, image, texel, weight, sum);
    }
}

static Level
get_array_level (const FakeSampler *self, unsigned index)
{
  const FakeArray *array = self->levels->pdata[MIN (index, self->levels->len - 1)];
  const CUDA_ARRAY3D_DESCRIPTOR *shape = &array->descriptor;
  bool is_volume = shape->Depth > 0 && !(shape->Flags & CUDA_ARRAY3D_LAYERED);

  if (shape->Flags & CUDA_ARRAY3D_CUBEMAP)
    fake_abort ("sampling a cube map is not modelled");
  return (Level){ array->image, array->image.width * array->image.texel_size,
                  1 + (shape->Height > 0) + is_volume };
}

static Level
get_linear_level (const FakeSampler *self, uint8_t *memory)
{
  const __typeof__ (self->resource.res.linear) *linear = &self->resource.res.linear;
  const __typeof__ (self->resource.res.pitch2D) *rows = &self->resource.res.pitch2D;
  size_t texel_size = fake_get_texel_size (linear->format, linear->numChannels);
  Level level = { { memory, 0, 1, 1, texel_size, linear->format, linear->numChannels } };

  /* The two kinds of description begin alike. */
  if (self->resource.resType == CU_RESOURCE_TYPE_LINEAR)
    level.image.width = linear->sizeInBytes / texel_size;
  else
    {
      level.image.width = rows->width;
      level.image.height = rows->height;
      level.pitch = rows->pitchInBytes;
      level.n_axes = 2;
    }
  return level;
}

size_t
fake_sampler_get_linear_size (const FakeSampler *self)
{
  Level level = get_linear_level (self, NULL);

  return (level.image.height - 1) * level.pitch + level.image.width * level.image.texel_size;
}

void
fake_sampler_sample (const FakeSampler *self,
                     uint8_t *memory,
                     const float position[3],
                     float level,
                     float result[4])
{
  const CUDA_TEXTURE_DESC *options = &self->options;

  memset (result, 0, 4 * sizeof *result);
  if (self->resource.resType == CU_RESOURCE_TYPE_LINEAR)
    fake_abort ("a texture over linear memory can only be fetched from");
  if (self->levels->len == 0)
    {
      Level rows = get_linear_level (self, memory);

      add_level (self, &rows, position, 1, result);
      return;
    }

  level = fminf (level + options->mipmapLevelBias, options->maxMipmapLevelClamp);
  level = fmaxf (level, fmaxf (options->minMipmapLevelClamp, 0));
  if (options->mipmapFilterMode == CU_TR_FILTER_MODE_POINT)
    level = floorf (level + 0.5F);

  Level finer = get_array_level (self, (unsigned) level);
  Level coarser = get_array_level (self, (unsigned) level + 1);
  float blend = quantize (level - floorf (level));
  add_level (self, &finer, position, 1 - blend, result);
  add_level (self, &coarser, position, blend, result);
}

void
fake_sampler_fetch (const FakeSampler *self, const uint8_t *memory, int index, float result[4])
{
  if (self->resource.resType != CU_RESOURCE_TYPE_LINEAR)
    fake_abort ("only a texture over linear memory can be fetched from");

  Level level = get_linear_level (self, NULL);
  memset (result, 0, 4 * sizeof *result);
  if (index >= 0 && (size_t) index < level.image.width)
    add_texel (self, &level.image, memory + index * level.image.texel_size, 1, result);
}
