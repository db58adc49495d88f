/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* A GL image of any target and format, painted and read back by GL alone. */

#pragma once

#include <tests/gl/scene.h>

#define CANVAS_WIDTH 7
#define CANVAS_HEIGHT 5

typedef enum
{
  KIND_UNORM,
  KIND_SNORM,
  KIND_FLOAT,
  KIND_UINT,
  KIND_INT,
  KIND_DEPTH,
} Kind;

typedef struct
{
  const char *name;
  CugGLFormat format;
  Kind kind;
  CugDType dtype; /* that a read gives */
  CugRoute route;
  int bits[4];
} Format;

extern const Format formats[];
extern const gsize n_formats;

const Format *format_find (CugGLFormat format);
int format_count_channels (const Format *self);

typedef struct
{
  const char *name;
  CugGLTarget target;
  int level;
  int layer;
  int n_samples;
} Target;

/* GLES has no rectangles, and some software GL no multisampling. */
gboolean target_is_possible (const Target *self);

typedef struct
{
  const Format *format;
  Target target;
  GLuint name;
  int width;
  int height;
} Canvas;

/* FALSE if this GL has no such object. */
gboolean canvas_init (Canvas *self, const Target *target, const Format *format);
void canvas_clear (Canvas *self);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Canvas, canvas_clear)

CugGLImage *canvas_new_image (const Canvas *self, CugGLFlags flags);
gboolean canvas_is_renderable (const Canvas *self);

/* Each @seed gives a picture with no symmetry, whose values the format holds exactly. */
void canvas_paint (const Canvas *self, int layer, guint32 seed);
CugTensor *canvas_new_tensor (const Canvas *self, guint32 seed);

/* These fail the test, and let it go on, unless they find that picture. */
void canvas_check_tensor (const Canvas *self, CugTensor *tensor, guint32 seed);
void canvas_check_layer (const Canvas *self, int layer, guint32 seed);
