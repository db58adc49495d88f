/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include <math.h>
#include <tests/gl/canvas.h>

#define MAX_VALUES (CANVAS_WIDTH * CANVAS_WIDTH * 4)

// clang-format off
#define ROW(name, kind, dtype, route, ...) \
  { #name, CUG_GL_FORMAT_##name, KIND_##kind, CUG_DTYPE_##dtype, CUG_ROUTE_##route, { __VA_ARGS__ } }
#define ROWS(suffix, kind, dtype, route, rgb_route, n) \
  ROW (R##suffix, kind, dtype, route, n), ROW (RG##suffix, kind, dtype, route, n, n), \
  ROW (RGB##suffix, kind, dtype, rgb_route, n, n, n), ROW (RGBA##suffix, kind, dtype, route, n, n, n, n)

const Format formats[] = {
  ROWS (8, UNORM, UINT8, DIRECT, DIRECT, 8),
  ROWS (16, UNORM, UINT16, DIRECT, SHADER, 16),
  ROWS (16F, FLOAT, FLOAT16, DIRECT, SHADER, 16),
  ROWS (32F, FLOAT, FLOAT32, DIRECT, DIRECT, 32),
  ROWS (8UI, UINT, UINT8, DIRECT, SHADER, 8),
  ROWS (8I, INT, INT8, DIRECT, SHADER, 8),
  ROWS (16UI, UINT, UINT16, DIRECT, SHADER, 16),
  ROWS (16I, INT, INT16, DIRECT, SHADER, 16),
  ROWS (32UI, UINT, UINT32, DIRECT, SHADER, 32),
  ROWS (32I, INT, INT32, DIRECT, SHADER, 32),
  ROWS (8_SNORM, SNORM, FLOAT32, SHADER, SHADER, 8),
  ROWS (16_SNORM, SNORM, FLOAT32, SHADER, SHADER, 16),
  ROW (SRGB8, UNORM, UINT8, DIRECT, 8, 8, 8),
  ROW (SRGB8_ALPHA8, UNORM, UINT8, DIRECT, 8, 8, 8, 8),
  ROW (RGB565, UNORM, UINT8, SHADER, 5, 6, 5),
  ROW (RGBA4, UNORM, UINT8, SHADER, 4, 4, 4, 4),
  ROW (RGB5_A1, UNORM, UINT8, SHADER, 5, 5, 5, 1),
  ROW (RGB10_A2, UNORM, UINT16, SHADER, 10, 10, 10, 2),
  ROW (RGB10_A2UI, UINT, UINT16, SHADER, 10, 10, 10, 2),
  ROW (R11F_G11F_B10F, FLOAT, FLOAT16, SHADER, 11, 11, 10),
  ROW (RGB9_E5, FLOAT, FLOAT16, SHADER, 9, 9, 9),
  ROW (DEPTH_COMPONENT16, DEPTH, FLOAT32, SHADER, 16),
  ROW (DEPTH_COMPONENT24, DEPTH, FLOAT32, SHADER, 24),
  ROW (DEPTH_COMPONENT32, DEPTH, FLOAT32, SHADER, 32),
  ROW (DEPTH_COMPONENT32F, DEPTH, FLOAT32, SHADER, 32),
  ROW (DEPTH24_STENCIL8, DEPTH, FLOAT32, SHADER, 24),
  ROW (DEPTH32F_STENCIL8, DEPTH, FLOAT32, SHADER, 32),
};
// clang-format on

const gsize n_formats = G_N_ELEMENTS (formats);

const Format *
format_find (CugGLFormat format)
{
  for (gsize i = 0; i < n_formats; i++)
    if (formats[i].format == format)
      return &formats[i];
  g_assert_not_reached ();
}

int
format_count_channels (const Format *self)
{
  int n = 0;

  while (n < 4 && self->bits[n] > 0)
    n++;
  return n;
}

gboolean
target_is_possible (const Target *self)
{
  GLint max_samples = 0;

  glGetIntegerv (GL_MAX_SAMPLES, &max_samples);
  return self->n_samples <= max_samples &&
         (self->target != CUG_GL_TARGET_TEXTURE_RECTANGLE || scene.api != CUG_GL_API_GLES);
}

static gboolean
is_integer (const Format *format)
{
  return format->kind == KIND_UINT || format->kind == KIND_INT;
}

static gboolean
is_srgb (const Format *format)
{
  return format->format == CUG_GL_FORMAT_SRGB8 || format->format == CUG_GL_FORMAT_SRGB8_ALPHA8;
}

static double
get_largest (int bits)
{
  return ldexp (1, bits) - 1;
}

/* As a shader would see it, sRGB aside. */
static double
get_value (const Format *format, guint32 seed, int pixel, int channel)
{
  guint32 noise = (seed * 977 + pixel * 4 + channel + 1) * 2654435761U;
  int bits = format->bits[channel];
  double whole = ldexp (1, bits);
  double step = floor (ldexp ((noise ^ noise << 13) | 1U, -32) * whole);

  switch (format->kind)
    {
    case KIND_UNORM:
      return step / get_largest (bits);
    case KIND_SNORM:
      return MAX ((step - whole / 2) / get_largest (bits - 1), -1);
    case KIND_UINT:
      return step;
    case KIND_INT:
      return step - whole / 2;
    case KIND_DEPTH:
      return (noise >> 16) / get_largest (16);
    default:
      if (bits == 32)
        return (float) ((step - whole / 2) / 3e5);
      return bits == 16 ? ((noise >> 21) - 1000.) / 8 : (noise >> 27) / 16.;
    }
}

static double
load_half (guint16 bits)
{
  int exponent = bits >> 10 & 31;
  double size = ldexp ((bits & 1023) + (exponent > 0 ? 1024 : 0), MAX (exponent, 1) - 25);

  return bits >> 15 ? -size : size;
}

static guint16
store_half (double value)
{
  int exponent;
  double fraction = frexp (fabs (value), &exponent);

  if (value == 0)
    return 0;
  return (value < 0) << 15 | (exponent + 14) << 10 | ((int) (fraction * 2048) & 1023);
}

#define FOR_EACH_PLAIN_TYPE(X) \
  X (UINT8, guint8)            \
  X (INT8, gint8)              \
  X (UINT16, guint16) X (INT16, gint16) X (UINT32, guint32) X (INT32, gint32) X (FLOAT32, float)

static double
load (CugDType dtype, gconstpointer data, int index)
{
#define LOAD(name, type)         \
  if (dtype == CUG_DTYPE_##name) \
    return ((const type *) data)[index];
  FOR_EACH_PLAIN_TYPE (LOAD)
  return load_half (((const guint16 *) data)[index]);
}

static void
store (CugDType dtype, gpointer data, int index, double value)
{
#define STORE(name, type)        \
  if (dtype == CUG_DTYPE_##name) \
    ((type *) data)[index] = (type) value;
  FOR_EACH_PLAIN_TYPE (STORE)
  if (dtype == CUG_DTYPE_FLOAT16)
    ((guint16 *) data)[index] = store_half (value);
}

/* What 1 is in @dtype. */
static double
get_unit (const Format *format, CugDType dtype)
{
  if (is_integer (format) || dtype == CUG_DTYPE_FLOAT16 || dtype == CUG_DTYPE_FLOAT32)
    return 1;
  return get_largest (8 * (int) cug_dtype_get_size (dtype) - (format->kind == KIND_SNORM));
}

static void
fill (const Canvas *self, guint32 seed, CugDType dtype, gpointer data)
{
  int n_channels = format_count_channels (self->format);
  double unit = get_unit (self->format, dtype);

  for (int i = 0; i < self->width * self->height * n_channels; i++)
    {
      double value = get_value (self->format, seed, i / n_channels, i % n_channels);

      store (dtype, data, i, unit == 1 ? value : round (value * unit));
    }
}

static void
compare (const Canvas *self,
         const char *what,
         guint32 seed,
         CugDType dtype,
         int stride,
         gconstpointer data)
{
  const Format *format = self->format;
  int n_channels = format_count_channels (format);
  double unit = get_unit (format, dtype);
  double tolerance = is_integer (format) || format->kind == KIND_FLOAT ? 0 : 3e-7;

  /* GL may widen a packed channel by repeating its bits, truncate a depth, and encode a clear. */
  if (format->kind == KIND_UNORM && format->bits[0] % 8 != 0)
    tolerance = 1.001 / MIN (get_unit (format, format->dtype), 1023);
  if (format->format == CUG_GL_FORMAT_DEPTH_COMPONENT16)
    tolerance = 1.01 / 65535;
  if (is_srgb (format) && scene.api == CUG_GL_API_GLES)
    tolerance = 1.001 / 255;

  for (int i = 0; i < self->width * self->height * n_channels; i++)
    {
      double expected = get_value (format, seed, i / n_channels, i % n_channels);
      double found = load (dtype, data, i / n_channels * stride + i % n_channels) / unit;

      if (!(fabs (found - expected) <= tolerance))
        {
          g_test_message ("%s %s: %s has %.9g for %.9g in channel %d of pixel %d",
                          self->target.name, format->name, what, found, expected, i % n_channels,
                          i / n_channels);
          g_test_fail ();
          return;
        }
    }
}

CugTensor *
canvas_new_tensor (const Canvas *self, guint32 seed)
{
  guint32 data[MAX_VALUES];

  fill (self, seed, self->format->dtype, data);
  return scene_new_tensor (self->format->dtype, self->width, self->height,
                           format_count_channels (self->format), data);
}

void
canvas_check_tensor (const Canvas *self, CugTensor *tensor, guint32 seed)
{
  int n_channels = format_count_channels (self->format);
  g_autoptr (GBytes) bytes = CUG_OK (cug_tensor_read (tensor, NULL, &error));

  g_assert_cmpint (cug_tensor_get_dtype (tensor), ==, self->format->dtype);
  g_assert_cmpuint (cug_tensor_get_n_elements (tensor), ==,
                    (gsize) self->width * self->height * n_channels);
  compare (self, "the tensor", seed, self->format->dtype, n_channels,
           g_bytes_get_data (bytes, NULL));
}

static gboolean
has_depth (const Canvas *self)
{
  return self->target.target == CUG_GL_TARGET_TEXTURE_3D ||
         self->target.target == CUG_GL_TARGET_TEXTURE_2D_ARRAY;
}

static GLenum
get_face (const Canvas *self, int layer)
{
  return self->target.target == CUG_GL_TARGET_TEXTURE_CUBE_MAP
             ? GL_TEXTURE_CUBE_MAP_POSITIVE_X + (GLenum) layer
             : self->target.target;
}

static void
allocate_texture (Canvas *self)
{
  const Target *target = &self->target;
  int width = self->width << target->level;
  int height = self->height << target->level;

  glGenTextures (1, &self->name);
  glBindTexture (target->target, self->name);
  if (has_depth (self))
    glTexStorage3D (target->target, target->level + 1, self->format->format, width, height, 6);
  else if (target->n_samples > 0)
    glTexStorage2DMultisample (target->target, target->n_samples, self->format->format, width,
                               height, GL_TRUE);
  else
    glTexStorage2D (target->target, target->level + 1, self->format->format, width, height);
}

gboolean
canvas_init (Canvas *self, const Target *target, const Format *format)
{
  gboolean is_square = target->target == CUG_GL_TARGET_TEXTURE_CUBE_MAP;

  assert_no_gl_error ();
  *self = (Canvas){ format, *target, 0, CANVAS_WIDTH, is_square ? CANVAS_WIDTH : CANVAS_HEIGHT };
  if (target->target == CUG_GL_TARGET_RENDERBUFFER)
    {
      glGenRenderbuffers (1, &self->name);
      glBindRenderbuffer (GL_RENDERBUFFER, self->name);
      glRenderbufferStorageMultisample (GL_RENDERBUFFER, target->n_samples, format->format,
                                        self->width, self->height);
    }
  else
    allocate_texture (self);

  gboolean exists = TRUE;
  while (glGetError () != GL_NO_ERROR)
    exists = FALSE;
  return exists && ((target->target != CUG_GL_TARGET_RENDERBUFFER && target->n_samples == 0) ||
                    canvas_is_renderable (self));
}

void
canvas_clear (Canvas *self)
{
  if (self->target.target == CUG_GL_TARGET_RENDERBUFFER)
    glDeleteRenderbuffers (1, &self->name);
  else
    glDeleteTextures (1, &self->name);
}

CugGLImage *
canvas_new_image (const Canvas *self, CugGLFlags flags)
{
  return CUG_OK (cug_gl_image_new_for_layer (scene.context, scene.gl, self->name,
                                             self->target.target, self->target.level,
                                             self->target.layer, flags, &error));
}

/* A new framebuffer, bound for reading and drawing. */
static GLuint
attach (const Canvas *self, int layer)
{
  GLenum point = self->format->kind == KIND_DEPTH ? GL_DEPTH_ATTACHMENT : GL_COLOR_ATTACHMENT0;
  GLuint framebuffer;

  glGenFramebuffers (1, &framebuffer);
  glBindFramebuffer (GL_FRAMEBUFFER, framebuffer);
  if (self->target.target == CUG_GL_TARGET_RENDERBUFFER)
    glFramebufferRenderbuffer (GL_FRAMEBUFFER, point, GL_RENDERBUFFER, self->name);
  else if (has_depth (self))
    glFramebufferTextureLayer (GL_FRAMEBUFFER, point, self->name, self->target.level, layer);
  else
    glFramebufferTexture2D (GL_FRAMEBUFFER, point, get_face (self, layer), self->name,
                            self->target.level);
  return framebuffer;
}

gboolean
canvas_is_renderable (const Canvas *self)
{
  GLuint framebuffer = attach (self, 0);
  GLenum status = glCheckFramebufferStatus (GL_FRAMEBUFFER);

  glDeleteFramebuffers (1, &framebuffer);
  return status == GL_FRAMEBUFFER_COMPLETE;
}

static void
clear_pixel (const Format *format, guint32 seed, int pixel)
{
  float floats[4] = { 0 };
  guint32 integers[4] = { 0 };

  for (int i = 0; i < format_count_channels (format); i++)
    {
      double value = get_value (format, seed, pixel, i);

      if (is_srgb (format) && scene.api == CUG_GL_API_GLES && i < 3)
        value = value < 0.04045 ? value / 12.92 : pow ((value + 0.055) / 1.055, 2.4);
      floats[i] = (float) value;
      integers[i] = (guint32) (gint64) value;
    }
  if (format->kind == KIND_UINT)
    glClearBufferuiv (GL_COLOR, 0, integers);
  else if (format->kind == KIND_INT)
    glClearBufferiv (GL_COLOR, 0, (const GLint *) integers);
  else
    glClearBufferfv (format->kind == KIND_DEPTH ? GL_DEPTH : GL_COLOR, 0, floats);
}

static void
paint_by_clears (const Canvas *self, int layer, guint32 seed)
{
  GLuint framebuffer = attach (self, layer);

  glDisable (GL_DITHER);
  glEnable (GL_SCISSOR_TEST);
  for (int pixel = 0; pixel < self->width * self->height; pixel++)
    {
      glScissor (pixel % self->width, pixel / self->width, 1, 1);
      clear_pixel (self->format, seed, pixel);
    }
  glDisable (GL_SCISSOR_TEST);
  glDeleteFramebuffers (1, &framebuffer);
}

static GLenum
get_gl_type (CugDType dtype)
{
  static const GLenum types[] = {
    [CUG_DTYPE_UINT8] = GL_UNSIGNED_BYTE,   [CUG_DTYPE_INT8] = GL_BYTE,
    [CUG_DTYPE_UINT16] = GL_UNSIGNED_SHORT, [CUG_DTYPE_INT16] = GL_SHORT,
    [CUG_DTYPE_UINT32] = GL_UNSIGNED_INT,   [CUG_DTYPE_INT32] = GL_INT,
    [CUG_DTYPE_FLOAT16] = GL_HALF_FLOAT,    [CUG_DTYPE_FLOAT32] = GL_FLOAT,
  };

  return types[dtype];
}

static GLenum
get_gl_format (const Format *format, int n_channels)
{
  static const GLenum names[2][4] = {
    { GL_RED, GL_RG, GL_RGB, GL_RGBA },
    { GL_RED_INTEGER, GL_RG_INTEGER, GL_RGB_INTEGER, GL_RGBA_INTEGER },
  };

  return format->kind == KIND_DEPTH ? GL_DEPTH_COMPONENT
                                    : names[is_integer (format)][n_channels - 1];
}

static CugDType
get_stored_type (const Format *format)
{
  if (format->kind == KIND_SNORM)
    return format->bits[0] == 8 ? CUG_DTYPE_INT8 : CUG_DTYPE_INT16;
  return format->dtype;
}

void
canvas_paint (const Canvas *self, int layer, guint32 seed)
{
  const Format *format = self->format;
  const Target *target = &self->target;
  GLenum gl_format = get_gl_format (format, format_count_channels (format));
  CugDType dtype = get_stored_type (format);
  guint32 data[MAX_VALUES];

  if (target->target == CUG_GL_TARGET_RENDERBUFFER || target->n_samples > 0 ||
      format->kind == KIND_DEPTH || format->bits[3] == 2)
    {
      paint_by_clears (self, layer, seed);
      return;
    }

  fill (self, seed, dtype, data);
  glBindTexture (target->target, self->name);
  glPixelStorei (GL_UNPACK_ALIGNMENT, 1);
  if (has_depth (self))
    glTexSubImage3D (target->target, target->level, 0, 0, layer, self->width, self->height, 1,
                     gl_format, get_gl_type (dtype), data);
  else
    glTexSubImage2D (get_face (self, layer), target->level, 0, 0, self->width, self->height,
                     gl_format, get_gl_type (dtype), data);
}

static void
check_resolved (const Canvas *self, guint32 seed)
{
  g_auto (Canvas) resolved = { 0 };

  g_assert_true (canvas_init (&resolved, &(Target){ self->target.name, CUG_GL_TARGET_RENDERBUFFER },
                              self->format));
  const GLuint framebuffers[] = { attach (self, 0), attach (&resolved, 0) };
  glBindFramebuffer (GL_READ_FRAMEBUFFER, framebuffers[0]);
  glBlitFramebuffer (0, 0, self->width, self->height, 0, 0, self->width, self->height,
                     GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT, GL_NEAREST);
  glDeleteFramebuffers (2, framebuffers);
  canvas_check_layer (&resolved, 0, seed);
}

/* GLES reads each kind in one type alone. */
static CugDType
get_readback_type (const Format *format)
{
  if (is_integer (format))
    return format->kind == KIND_UINT ? CUG_DTYPE_UINT32 : CUG_DTYPE_INT32;
  if (format->kind == KIND_SNORM || (format->kind == KIND_UNORM && format->bits[0] != 10))
    return get_stored_type (format);
  return CUG_DTYPE_FLOAT32;
}

void
canvas_check_layer (const Canvas *self, int layer, guint32 seed)
{
  const Format *format = self->format;
  CugDType dtype = get_readback_type (format);
  guint32 data[MAX_VALUES];

  if (self->target.n_samples > 0)
    {
      check_resolved (self, seed);
      return;
    }

  GLuint framebuffer = attach (self, layer);
  assert_no_gl_error ();
  if (scene.api != CUG_GL_API_GLES)
    glClampColor (GL_CLAMP_READ_COLOR, GL_FALSE);
  glPixelStorei (GL_PACK_ALIGNMENT, 1);
  glReadPixels (0, 0, self->width, self->height, get_gl_format (format, 4), get_gl_type (dtype),
                data);
  glDeleteFramebuffers (1, &framebuffer);

  /* GLES need not read back depth and a few others, and Mesa's clamps signed ones. That leaves
   * the library's read to check. */
  if (glGetError () == GL_NO_ERROR && !(format->kind == KIND_SNORM && scene.api == CUG_GL_API_GLES))
    compare (self, "GL", seed, dtype, format->kind == KIND_DEPTH ? 1 : 4, data);
  else
    g_assert_true (scene.api == CUG_GL_API_GLES || !canvas_is_renderable (self));
}
