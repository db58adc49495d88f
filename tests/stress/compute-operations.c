/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "stress.h"

/* One block covers the picture. The fake driver has a twin of each kernel. */
static const char ptx[] =
    ".version 7.0\n.target sm_50\n.address_size 64\n"
    ".visible .entry fill (.param .u64 x, .param .u32 value, .param .u32 n) {\n"
    "  .reg .b64 address; .reg .b32 i, word;\n"
    "  ld.param.u64 address, [x]; ld.param.u32 word, [value];\n"
    "  mov.u32 i, %tid.x; mad.wide.u32 address, i, 4, address;\n"
    "  st.u32 [address], word; ret;\n"
    "}\n"
    ".visible .entry gradient (.param .u64 s, .param .u32 w, .param .u32 h, .param .u32 f) {\n"
    "  .reg .b64 surface; .reg .b32 x, y, blue, texel;\n"
    "  ld.param.u64 surface, [s]; ld.param.u32 texel, [f];\n"
    "  mov.u32 x, %tid.x; mov.u32 y, %tid.y; xor.b32 blue, x, y;\n"
    "  add.u32 texel, texel, x; mad.lo.u32 texel, y, 256, texel;\n"
    "  mad.lo.u32 texel, blue, 65536, texel; or.b32 texel, texel, 0xFF000000;\n"
    "  shl.b32 x, x, 2; sust.b.2d.b32.trap [surface, {x, y}], {texel}; ret;\n"
    "}\n"
    ".visible .entry empty (.param .u64 texture) { ret; }\n";

#define N_WORDS (WIDTH * HEIGHT)
#define FILL_SIGNATURE "int *x, int value, int n"

static gboolean
new_module (Step *step, GError **error)
{
  g_autoptr (GBytes) image = g_bytes_new_static (ptx, sizeof ptx - 1);

  return step_make (step, cug_module_new_from_bytes (step->context, image, error));
}

static gboolean
get_kernel (Step *step, GError **error)
{
  return step_make (step, cug_module_get_kernel_with_signature (step->source, "fill",
                                                                FILL_SIGNATURE, error));
}

static int
repeat_byte (guint8 value)
{
  return (int) (value * 0x01010101U);
}

static gboolean
launch_fill (Step *step, CugStream *stream, guint8 value, GError **error)
{
  return cug_kernel_launch_with (step->source, CUG_DIMS (1), CUG_DIMS (N_WORDS), 0, stream, error,
                                 CUG_TYPE_BUFFER, step->target, G_TYPE_INT, repeat_byte (value),
                                 G_TYPE_INT, N_WORDS, G_TYPE_INVALID);
}

static gboolean
launch (Step *step, GError **error)
{
  guint8 value = g_rand_int (step->random);

  return step_filled (step, value, launch_fill (step, step->stream, value, error));
}

/* Arguments and graphs fill their buffer with a value that is settled when they are made. */
static guint8
settle_value (Step *step)
{
  guint8 value = g_rand_int (step->random);

  g_object_set_data (step->made.object, "value", GUINT_TO_POINTER (value));
  return value;
}

static guint8
get_value (gpointer object)
{
  return GPOINTER_TO_UINT (g_object_get_data (object, "value"));
}

static gboolean
new_arguments (Step *step, GError **error)
{
  return step_make (step, cug_arguments_new (step->source, error)) &&
         cug_arguments_set_resource (step->made.object, 0, step->target, error) &&
         cug_arguments_set_int (step->made.object, 1, repeat_byte (settle_value (step)), error) &&
         cug_arguments_set_int (step->made.object, 2, N_WORDS, error);
}

static gboolean
launch_arguments (Step *step, GError **error)
{
  return step_filled (step, get_value (step->target),
                      cug_kernel_launch (cug_arguments_get_kernel (step->target), CUG_DIMS (1),
                                         CUG_DIMS (N_WORDS), step->target, step->stream, error));
}

static gboolean
capture_graph (Step *step, GError **error)
{
  g_autoptr (CugStream) stream = cug_stream_new (step->context, error);

  return stream != NULL && step_make (step, cug_graph_begin (stream, error)) &&
         cug_buffer_fill (step->target, 0, stream, error) &&
         launch_fill (step, stream, settle_value (step), error) &&
         cug_graph_end (step->made.object, error);
}

static gboolean
launch_graph (Step *step, GError **error)
{
  return step_filled (step, get_value (step->target),
                      cug_graph_launch (step->target, step->stream, error));
}

static gboolean
paint_surface (Step *step, GError **error)
{
  g_autoptr (CugKernel) kernel =
      cug_module_get_kernel_with_signature (step->source, "gradient",
                                            "cudaSurfaceObject_t s, int w, int h, int frame",
                                            error);
  int frame = g_rand_int_range (step->random, 0, 200);
  guint8 pixels[HEIGHT][WIDTH][4];

  for (int y = 0; y < HEIGHT; y++)
    for (int x = 0; x < WIDTH; x++)
      memcpy (pixels[y][x], (guint8[]){ x + frame, y, x ^ y, 255 }, 4);
  return kernel != NULL &&
         step_wrote (step, g_bytes_new (pixels, N_BYTES),
                     cug_kernel_launch_with (kernel, CUG_DIMS (1), CUG_DIMS (WIDTH, HEIGHT), 0,
                                             step->stream, error, CUG_TYPE_SURFACE, step->target,
                                             G_TYPE_INT, WIDTH, G_TYPE_INT, HEIGHT, G_TYPE_INT,
                                             frame, G_TYPE_INVALID));
}

static gboolean
pass_texture (Step *step, GError **error)
{
  g_autoptr (CugKernel) kernel =
      cug_module_get_kernel_with_signature (step->source, "empty", "cudaTextureObject_t t", error);

  return kernel != NULL &&
         cug_kernel_launch_with (kernel, CUG_DIMS (1), CUG_DIMS (1), 0, step->stream, error,
                                 CUG_TYPE_TEXTURE, step->target, G_TYPE_INVALID);
}

const Operation compute_operations[] = {
  { "new module", 2, .makes = MODULE, .run = new_module },
  { "get a kernel", 3, MODULE, .makes = KERNEL, .run = get_kernel },
  { "launch", 10, KERNEL, BUFFER, .run = launch },
  { "new arguments", 3, KERNEL, BUFFER, ARGUMENTS, VIEWS, new_arguments },
  { "launch arguments", 6, NOTHING, ARGUMENTS, .run = launch_arguments },
  { "capture a graph", 3, KERNEL, BUFFER, GRAPH, VIEWS, capture_graph },
  { "launch a graph", 6, NOTHING, GRAPH, .run = launch_graph },
  { "paint a surface", 5, MODULE, SURFACE, .run = paint_surface },
  { "pass a texture", 3, MODULE, TEXTURE, .run = pass_texture },
  { NULL },
};
