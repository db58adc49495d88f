/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* One side of a case on the device. Its bytes repeat a random pattern, so even a large picture is
 * quick to fill, and the host knows each element without holding them all. */

#pragma once

#include "pixel-case.h"

typedef struct
{
  Side side;
  int width;
  int height;
  CugStream *stream;

  CugBuffer *buffer;   /* for a surface, a copy of its array */
  CugResource *object; /* the tensor, frame or surface */
  CugArray *array;
  CugImageFormat format;
  CugImageStorage image;

  gsize element_size;
  gint64 first; /* these count elements */
  gint64 row_stride;
  gint64 column_stride;
  gint64 channel_stride;
  gsize plane_starts[CUG_MAX_PLANES]; /* and these bytes */
  gsize pitches[CUG_MAX_PLANES];

  guint8 *pattern;
  gsize period;
  GPtrArray *pages; /* of what has been downloaded */
} PixelStorage;

PixelStorage *
pixel_storage_new (CugStream *stream, const Side *side, int width, int height, GRand *random);
void pixel_storage_free (PixelStorage *self);

/* The numbers that a pixel was filled with; of a frame, its Y, U and V. */
void pixel_storage_get_original (const PixelStorage *self, int x, int y, double stored[4]);

/* Waits for the device; then take() gives what an element holds now. */
void pixel_storage_fetch (PixelStorage *self);
double pixel_storage_take (PixelStorage *self, int x, int y, int channel);

/* Whether every byte that was not taken still holds the pattern. */
gboolean pixel_storage_rest_is_unchanged (PixelStorage *self);
