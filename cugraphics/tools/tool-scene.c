/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "tool-scene.h"

#include "tool-texture.h"

/* One triangle that covers the viewport. */
static const char vertex_source[] =
    "out vec2 place;\n"
    "void main () {\n"
    "  place = vec2 (gl_VertexID & 1, gl_VertexID >> 1) * 4.0 - 1.0;\n"
    "  gl_Position = vec4 (place, 0.0, 1.0);\n"
    "}\n";

static const char fragment_source[] =
    "in vec2 place;\n"
    "out vec4 color;\n"
    "const vec3 sun = vec3 (-0.48, 0.8, -0.36);\n"
    "vec3 centre (int i) { return vec3 (2.3 * float (i - 1), 1.0, 6.0 + 0.9 * float (i)); }\n"
    "float hit (vec3 from, vec3 ray, int i) {\n"
    "  vec3 offset = from - centre (i);\n"
    "  float b = dot (offset, ray), d = b * b - dot (offset, offset) + 1.0;\n"
    "  return d > 0.0 && b < 0.0 ? -b - sqrt (d) : 1e4;\n"
    "}\n"
    "vec3 background (vec3 from, vec3 ray) {\n"
    "  vec3 sky = mix (vec3 (0.9, 0.85, 0.8), vec3 (0.15, 0.35, 0.8), sqrt (abs (ray.y)));\n"
    "  if (ray.y > -0.001) return sky;\n"
    "  float far = -from.y / ray.y;\n"
    "  vec3 spot = from + far * ray;\n"
    "  float grey = 0.15 + 0.5 * mod (floor (spot.x) + floor (spot.z), 2.0);\n"
    "  for (int i = 0; i < 3; i++) if (hit (spot, sun, i) < 1e4) grey *= 0.35;\n"
    "  return mix (sky, vec3 (grey), exp (-0.002 * far * far));\n"
    "}\n"
    "void main () {\n"
    "  vec3 eye = vec3 (0.0, 1.8, 0.0);\n"
    "  vec3 ray = normalize (vec3 (place.x * 16.0 / 9.0, -place.y - 0.25, 2.6));\n"
    "  vec3 light = background (eye, ray);\n"
    "  for (int i = 2; i >= 0; i--) {\n"
    "    float far = hit (eye, ray, i);\n"
    "    if (far == 1e4) continue;\n"
    "    vec3 spot = eye + far * ray, normal = spot - centre (i), bounce = reflect (ray, normal);\n"
    "    vec3 paint = 0.04 + 0.8 * vec3 (i == 0, i == 1, i == 2);\n"
    "    light = paint * (0.15 + 0.75 * max (dot (normal, sun), 0.0))\n"
    "      + 0.2 * background (spot, bounce) + pow (max (dot (bounce, sun), 0.0), 60.0);\n"
    "  }\n"
    "  color = vec4 (sqrt (light), 1.0);\n"
    "}\n";

static void
attach_shader (GLuint program, GLenum kind, const char *source)
{
  const char *parts[] = { epoxy_is_desktop_gl () ? "#version 150\n"
                                                 : "#version 300 es\nprecision highp float;\n",
                          source };
  GLuint shader = glCreateShader (kind);

  glShaderSource (shader, G_N_ELEMENTS (parts), parts, NULL);
  glCompileShader (shader);
  glAttachShader (program, shader);
  glDeleteShader (shader);
}

static void
draw (CugGLImage *image, GLuint program)
{
  GLuint framebuffer = tool_texture_bind_framebuffer (image);
  GLuint vertex_array;

  glGenVertexArrays (1, &vertex_array);
  glBindVertexArray (vertex_array);
  glViewport (0, 0, (int) cug_gl_image_get_width (image), (int) cug_gl_image_get_height (image));
  glUseProgram (program);
  glDrawArrays (GL_TRIANGLES, 0, 3);
  glUseProgram (0);
  glDeleteVertexArrays (1, &vertex_array);
  glDeleteFramebuffers (1, &framebuffer);
}

gboolean
tool_scene_render (CugGLImage *image, GError **error)
{
  GLuint program = glCreateProgram ();
  GLint is_linked = GL_FALSE;
  char log[1024] = "";

  attach_shader (program, GL_VERTEX_SHADER, vertex_source);
  attach_shader (program, GL_FRAGMENT_SHADER, fragment_source);
  glLinkProgram (program);
  glGetProgramiv (program, GL_LINK_STATUS, &is_linked);
  glGetProgramInfoLog (program, sizeof log, NULL, log);

  if (is_linked)
    draw (image, program);
  else
    g_set_error (error, CUG_ERROR, CUG_ERROR_COMPILATION,
                 _ ("GL did not compile the scene (%s). Name a picture instead."), log);
  glDeleteProgram (program);
  return is_linked;
}
