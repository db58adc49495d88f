/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include <cugraphics/cug-error-private.h>
#include <cugraphics/gl/calls/cug-gl-pass-objects-private.h>

/* One triangle that covers the viewport. */
static const char vertex_source[] =
    "void main () {\n"
    "  gl_Position = vec4 (gl_VertexID == 1 ? 3. : -1., gl_VertexID == 2 ? 3. : -1., 0., 1.);\n"
    "}\n";

static const char fragment_source[] =
    "uniform highp SAMPLER unit;\n"
    "uniform mat3 place;\n"
    "uniform int transfer;\n"
    "out TEXEL color;\n"
    "void main () {\n"
    "  vec3 p = place * vec3 (gl_FragCoord.xy, 1.);\n"
    "  color = LOOKUP;\n"
    "#if IS_FLOAT\n"
    "  vec3 c = color.rgb;\n"
    "  if (transfer > 0)\n"
    "    color.rgb = mix (1.055 * pow (c, vec3 (1. / 2.4)) - .055, c * 12.92,\n"
    "                     lessThan (c, vec3 (.0031308)));\n"
    "  if (transfer < 0)\n"
    "    color.rgb = mix (pow ((c + .055) / 1.055, vec3 (2.4)), c / 12.92,\n"
    "                     lessThan (c, vec3 (.04045)));\n"
    "#endif\n"
    "#if WRITES_DEPTH\n"
    "  gl_FragDepth = color.r;\n"
    "#endif\n"
    "}\n";

static void
make_sampler (CugGLPassObjects *self, const CugGLFeatures *features)
{
  glGenSamplers (1, &self->sampler);
  glSamplerParameteri (self->sampler, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
  glSamplerParameteri (self->sampler, GL_TEXTURE_MAG_FILTER, GL_NEAREST);
  glSamplerParameteri (self->sampler, GL_TEXTURE_WRAP_S, GL_CLAMP_TO_EDGE);
  glSamplerParameteri (self->sampler, GL_TEXTURE_WRAP_T, GL_CLAMP_TO_EDGE);
  if (features->has_srgb_decode_switch)
    glSamplerParameteri (self->sampler, GL_TEXTURE_SRGB_DECODE_EXT, GL_SKIP_DECODE_EXT);
}

/* Before GL 4.1, a framebuffer is incomplete if either of its buffers lacks an attachment. */
static void
make_framebuffers (CugGLPassObjects *self, const CugGLFeatures *features)
{
  CUG_GL_GUARD (state, features);

  glGenFramebuffers (1, &self->read_framebuffer);
  glGenFramebuffers (1, &self->draw_framebuffer);
  cug_gl_state_bind_framebuffer (&state, GL_DRAW_FRAMEBUFFER, self->read_framebuffer);
  cug_gl_state_bind_framebuffer (&state, GL_READ_FRAMEBUFFER, self->draw_framebuffer);
  glDrawBuffers (1, &(GLenum){ GL_NONE });
  glReadBuffer (GL_NONE);
}

static gpointer
pass_objects_new (CugNativeGLContext *context, GError **error)
{
  const CugGLFeatures *features = cug_gl_features_get (context);

  if (!features->has_samplers || !features->has_swizzle)
    return CUG_FAIL_NULL (error, NOT_SUPPORTED,
                          _ ("This image needs OpenGL 3.3 or OpenGL ES 3. Use such a context."));

  CugGLPassObjects *self = g_new0 (CugGLPassObjects, 1);
  make_framebuffers (self, features);
  make_sampler (self, features);
  glGenVertexArrays (1, &self->vertex_array);
  self->programs = g_hash_table_new_full (NULL, NULL, NULL, g_free);
  return self;
}

static void
pass_objects_free (CugNativeGLContext *context, gpointer data)
{
  CugGLPassObjects *self = data;
  GHashTableIter iter;
  gpointer program;

  cug_native_gl_context_delete (context, CUG_GL_OBJECT_FRAMEBUFFER, self->read_framebuffer);
  cug_native_gl_context_delete (context, CUG_GL_OBJECT_FRAMEBUFFER, self->draw_framebuffer);
  cug_native_gl_context_delete (context, CUG_GL_OBJECT_VERTEX_ARRAY, self->vertex_array);
  cug_native_gl_context_delete (context, CUG_GL_OBJECT_SAMPLER, self->sampler);
  g_hash_table_iter_init (&iter, self->programs);
  while (g_hash_table_iter_next (&iter, NULL, &program))
    cug_native_gl_context_delete (context, CUG_GL_OBJECT_PROGRAM, ((CugGLProgram *) program)->name);
  g_hash_table_unref (self->programs);
  g_free (self);
}

CugGLPassObjects *
cug_gl_pass_objects_get (const CugGLFeatures *features, GError **error)
{
  return cug_native_gl_context_get_cached_data (features->context, pass_objects_new,
                                                pass_objects_free, error);
}

/* What GLSL puts before "sampler" and "vec4". */
static const char *
get_type_prefix (const CugGLFormatInfo *format)
{
  if (format->components.type == GL_INT)
    return "i";
  return format->components.type == GL_UNSIGNED_INT ? "u" : "";
}

static char *
format_definitions (const CugGLTexels *source, gboolean writes_depth)
{
  static const struct
  {
    GLenum target;
    const char *sampler;
    const char *lookup;
  } kinds[] = {
    { GL_TEXTURE_2D, "2D", "textureLod (unit, p.xy, 0.)" },
    { GL_TEXTURE_RECTANGLE, "2DRect", "texture (unit, gl_FragCoord.xy)" },
    { GL_TEXTURE_2D_ARRAY, "2DArray", "textureLod (unit, p, 0.)" },
    { GL_TEXTURE_CUBE_MAP, "Cube", "textureLod (unit, p, 0.)" },
    { GL_TEXTURE_3D, "3D", "textureLod (unit, p, 0.)" },
  };
  const char *prefix = get_type_prefix (source->format);
  gsize i = 0;

  while (i < G_N_ELEMENTS (kinds) - 1 && kinds[i].target != source->target)
    i++;
  return g_strdup_printf ("#define SAMPLER %ssampler%s\n#define TEXEL %svec4\n#define LOOKUP %s\n"
                          "#define IS_FLOAT %d\n#define WRITES_DEPTH %d\n",
                          prefix, kinds[i].sampler, prefix, kinds[i].lookup, prefix[0] == '\0',
                          writes_depth);
}

static void
add_shader (GLuint program, GLenum stage, const char *const sources[3])
{
  GLuint shader = glCreateShader (stage);

  glShaderSource (shader, 3, sources, NULL);
  glCompileShader (shader);
  glAttachShader (program, shader);
  glDeleteShader (shader);
}

static CugGLProgram *
program_new (const CugGLFeatures *features, const char *definitions, GError **error)
{
  const char *version = features->is_es
                            ? "#version 300 es\nprecision highp float;\nprecision highp int;\n"
                            : "#version 150\n";
  GLuint name = glCreateProgram ();
  GLint is_linked = FALSE;

  add_shader (name, GL_VERTEX_SHADER, (const char *[]){ version, "", vertex_source });
  add_shader (name, GL_FRAGMENT_SHADER, (const char *[]){ version, definitions, fragment_source });
  glLinkProgram (name);
  glGetProgramiv (name, GL_LINK_STATUS, &is_linked);
  if (!is_linked)
    {
      char log[1024] = "";

      glGetProgramInfoLog (name, sizeof log, NULL, log);
      cug_gl_delete_program (name);
      return CUG_FAIL_NULL (error, DRIVER,
                            _ ("GL did not compile the shader that this image needs. Use a format "
                               "that takes the direct route, or another GL driver. It said: %s"),
                            log);
    }

  CugGLProgram *self = g_new (CugGLProgram, 1);
  *self = (CugGLProgram){ name, glGetUniformLocation (name, "unit"),
                          glGetUniformLocation (name, "place"),
                          glGetUniformLocation (name, "transfer") };
  return self;
}

const CugGLProgram *
cug_gl_pass_objects_get_program (CugGLPassObjects *self,
                                 const CugGLFeatures *features,
                                 const CugGLTexels *source,
                                 gboolean writes_depth,
                                 GError **error)
{
  guint key = source->target << 9 | (guint) get_type_prefix (source->format)[0] << 1 | writes_depth;
  CugGLProgram *program = g_hash_table_lookup (self->programs, GUINT_TO_POINTER (key));

  if (program != NULL)
    return program;

  g_autofree char *definitions = format_definitions (source, writes_depth);
  program = program_new (features, definitions, error);
  if (program != NULL)
    g_hash_table_insert (self->programs, GUINT_TO_POINTER (key), program);
  return program;
}
