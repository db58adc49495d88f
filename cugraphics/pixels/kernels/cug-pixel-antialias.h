/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The antialias filter, a triangle as wide as two pixels of the cell. It is separable: a warp sums
 * the source's rows into a strip in shared memory, with coalesced loads, and then sums the strip's
 * columns. So the work grows with the source, and not with the scale. */

#pragma once

#include "cug-pixel-filters.h"

typedef struct
{
  CugPixel strips[CUG_PIXEL_ROWS][CUG_WARP_COLUMNS];
  CugPixel sums[CUG_PIXEL_ROWS][CUG_WARP_COLUMNS];
  float weights[CUG_WARP_COLUMNS]; /* of the columns that went into the sums */
} CugWarpMemory;

/* The pixels of the source that count for one pixel of the cell. */
typedef struct
{
  int first;
  int end;
  float centre;
  float slope;
} CugWindow;

CUG_PIXEL_FUNC CugWindow
get_window (const CugAxis *axis, int index)
{
  const float centre = clamp_position (get_centre (axis, index), axis->size);
  const float radius = fmaxf (axis->scale, 1);
  const CugWindow window = { (int) clamp_position (centre - radius + 0.5F, axis->size - 1),
                             (int) clamp_position (centre + radius + 0.5F, axis->size), centre,
                             reciprocal (radius) };

  return window;
}

CUG_PIXEL_FUNC float
get_weight (const CugWindow *window, int index)
{
  const float distance = fabsf ((float) index + 0.5F - window->centre);

  return fmaxf (multiply_add (-distance, window->slope, 1), 0);
}

CUG_PIXEL_FUNC float
sum_weights (const CugWindow *window)
{
  float sum = 0;

  CUG_KEEP_LOOP
  for (int i = window->first; i < window->end; i++)
    sum += get_weight (window, i);
  return sum;
}

/* A weight of 0 is left out, since with an infinite tap it would make NaN. */
CUG_PIXEL_FUNC void
add_row (const CugSource *source,
         const CugWindow *windows,
         int row,
         const CugPixel *taps,
         CugPixel sums[][CUG_PIXEL_RUN])
{
  CUG_FOR (w, CUG_PIXEL_ROWS)
    {
      const float weight = get_weight (&windows[w], row);

      if (weight > 0)
        CUG_FOR (i, CUG_PIXEL_RUN)
          add_tap (source, &sums[w][i], &taps[i], weight);
    }
}

/* The strips hold the columns from @first on. Those from @end on are not needed. The two @rows
 * overlap by half, so each row of the source is loaded once for both. */
CUG_PIXEL_FUNC void
fill_strips (CugThread thread,
             const CugSource *source,
             const CugWindow *rows,
             int first,
             int end,
             CugWarpMemory *memory)
{
  const int bottom = rows[CUG_PIXEL_ROWS - 1].end;

  CUG_FOR_LANES (lane, thread)
    {
      CugPixel sums[CUG_PIXEL_ROWS][CUG_PIXEL_RUN] = { { { { 0 } } } };
      int columns[CUG_PIXEL_RUN];

      CUG_FOR (i, CUG_PIXEL_RUN)
        columns[i] = clamp_index (first + i * CUG_PIXEL_WARP_SIZE + lane, 0, end - 1);

      CUG_KEEP_LOOP
      for (int top = rows[0].first; top < bottom; top += source->n_pending_runs)
        {
          CugPixel taps[CUG_MAX_PENDING_RUNS][CUG_PIXEL_RUN];

          CUG_FOR_PENDING (n, source->n_pending_runs)
            begin_fetch (thread, source, columns, clamp_index (top + n, 0, bottom - 1), taps[n]);

          /* The first row always counts. Saying so spares the GPU a branch. */
          CUG_FOR_PENDING (n, source->n_pending_runs)
            if (n == 0 || top + n < bottom)
              {
                decode_taps (source, taps[n]);
                add_row (source, rows, top + n, taps[n], sums);
              }
        }

      CUG_FOR (row, CUG_PIXEL_ROWS)
        CUG_FOR (i, CUG_PIXEL_RUN)
          memory->strips[row][i * CUG_PIXEL_WARP_SIZE + lane] = sums[row][i];
    }
}

/* Adds what strips that start at column @first hold for the cell's columns from @left to
 * @right. */
CUG_PIXEL_FUNC void
add_strips (CugThread thread,
            const CugSource *source,
            const CugAxis *axis,
            int first,
            int left,
            int right,
            CugWarpMemory *memory)
{
  CUG_FOR_LANES (lane, thread)
    {
      CUG_KEEP_LOOP
      for (int column = lane; column < right - left; column += CUG_PIXEL_WARP_SIZE)
        {
          const CugWindow window = get_window (axis, left + column);
          const int start = clamp_index (window.first - first, 0, CUG_WARP_COLUMNS);
          const int end = clamp_index (window.end - first, 0, CUG_WARP_COLUMNS);
          CugPixel sums[CUG_PIXEL_ROWS];

          if (start >= end)
            continue;

          float weights = memory->weights[column];
          CUG_FOR (row, CUG_PIXEL_ROWS)
            sums[row] = memory->sums[row][column];
          CUG_KEEP_LOOP
          for (int i = start; i < end; i++)
            {
              const float weight = get_weight (&window, first + i);

              weights += weight;
              CUG_FOR (row, CUG_PIXEL_ROWS)
                {
                  const CugPixel tap = memory->strips[row][i];

                  add_tap (source, &sums[row], &tap, weight);
                }
            }
          memory->weights[column] = weights;
          CUG_FOR (row, CUG_PIXEL_ROWS)
            memory->sums[row][column] = sums[row];
        }
    }
}

/* Every lane of the warp must call this with the same arguments. */
CUG_PIXEL_FUNC void
filter_rows (CugThread thread,
             const CugSource *source,
             const CugAxis *axis,
             const CugWindow *rows,
             int left,
             int right,
             CugWarpMemory *memory)
{
  const int end = get_window (axis, right - 1).end;
  const CugPixel zero = { { 0 } };

  CUG_FOR_LANES (lane, thread)
    CUG_FOR (i, CUG_PIXEL_RUN)
      {
        const int column = i * CUG_PIXEL_WARP_SIZE + lane;

        memory->weights[column] = 0;
        CUG_FOR (row, CUG_PIXEL_ROWS)
          memory->sums[row][column] = zero;
      }

  CUG_KEEP_LOOP
  for (int first = get_window (axis, left).first; first < end; first += CUG_WARP_COLUMNS)
    {
      fill_strips (thread, source, rows, first, end, memory);
      synchronize_warp ();
      add_strips (thread, source, axis, first, left, right, memory);
      synchronize_warp ();
    }
}

/* Filters the columns from @left to @right of @rows with the whole warp. Then gives the thread the
 * pixels at its own @columns, which lie among those. Uncovered pixels get any value. */
CUG_PIXEL_FUNC void
sample_antialiased (CugThread thread,
                    const CugSource *source,
                    const CugGeometry *geometry,
                    int left,
                    int right,
                    const int *columns,
                    const int *rows,
                    CugPixel *pixels)
{
  const CugAxis *axis = &geometry->x;
  const bool has_upper = is_covered (&geometry->y, rows[0]);
  const bool has_lower = is_covered (&geometry->y, rows[1]);

  /* The windows of a box far larger than the picture would each hold all of it. */
  if (!(has_upper || has_lower) || get_centre (axis, right - 1) < 0 ||
      get_centre (axis, left) > (float) axis->size)
    return;

  CugWarpMemory *memory = (CugWarpMemory *) get_warp_memory (thread, sizeof (CugWarpMemory));
  const CugWindow windows[] = { get_window (&geometry->y, has_upper ? rows[0] : rows[1]),
                                get_window (&geometry->y, has_lower ? rows[1] : rows[0]) };
  const float row_weights[] = { sum_weights (&windows[0]), sum_weights (&windows[1]) };

  filter_rows (thread, source, axis, windows, left, right, memory);
  synchronize_warp ();
  CUG_FOR (i, CUG_PIXEL_RUN)
    {
      const int column = clamp_index (columns[i], left, right - 1) - left;

      CUG_FOR (row, CUG_PIXEL_ROWS)
        {
          const CugPixel sum = memory->sums[row][column];

          add_tap (source, &pixels[row * CUG_PIXEL_RUN + i], &sum,
                   reciprocal (memory->weights[column] * row_weights[row]));
        }
    }
}
