/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The primitives that the kernels are written in. cug-pixel-gpu.cuh defines them for the GPU,
 * and the fake driver of the tests for the CPU. */

#pragma once

#include "cug-pixel-params.h"

typedef struct
{
  int x;            /* the thread's column in the grid */
  int lane;         /* its column in the block */
  int n_lanes;      /* the width of a block, at most a warp */
  int y;            /* its row in the block */
  int block_y;      /* the block's row in the grid */
  int block_height; /* in threads */
  void *host;       /* the fake driver's state; NULL on the GPU */
  int n_rows;       /* of pixels that the thread converts; set by convert_runs() */
} CugThread;

/* One aligned access of 1, 2, 4, 8 or 16 bytes. A short load clears the rest of its word. */
CUG_PIXEL_FUNC void load_memory (CugThread thread, uint64_t address, int size, uint32_t *words);
CUG_PIXEL_FUNC void
store_memory (CugThread thread, uint64_t address, int size, const uint32_t *words);

/* The same on a surface, @offset bytes into row @y. */
CUG_PIXEL_FUNC void load_surface (CugThread thread,
                                  const CugPixelSide *side,
                                  int place,
                                  int offset,
                                  int y,
                                  int size,
                                  uint32_t *words);
CUG_PIXEL_FUNC void store_surface (CugThread thread,
                                   const CugPixelSide *side,
                                   int place,
                                   int offset,
                                   int y,
                                   int size,
                                   const uint32_t *words);

/* Each thread in a row of a block brings @n_pieces consecutive pieces. The threads may exchange
 * them through shared memory, so that their stores coalesce. Afterwards piece i of the calling
 * thread is piece @first + i * @step of that row. */
CUG_PIXEL_FUNC void exchange_pieces (CugThread thread,
                                     uint32_t *words,
                                     int piece_size,
                                     int n_pieces,
                                     int *first,
                                     int *step);

/* For work that a warp shares, in blocks a warp wide. On the GPU, a thread runs the loop's body for
 * its own lane. The fake driver runs threads one after another, so there the first thread runs it
 * for every lane. Values pass from one loop to the next only through the warp's memory. */
#define CUG_FOR_LANES(index, thread) \
  for (int turn = 0, index = get_first_lane (thread); turn < count_turns (thread); turn++, index++)

/* The first lane for which @thread runs such a loop, and for how many. */
CUG_PIXEL_FUNC int get_first_lane (CugThread thread);
CUG_PIXEL_FUNC int count_turns (CugThread thread);

CUG_PIXEL_FUNC void synchronize_warp (void);

/* The warp's part of the launch's shared memory. @size is a multiple of 16. */
CUG_PIXEL_FUNC void *get_warp_memory (CugThread thread, int size);

/* Atomically raises the word at @address to at least @value. The whole warp must call it. */
CUG_PIXEL_FUNC void raise_word (CugThread thread, uint64_t address, uint32_t value);

CUG_PIXEL_FUNC uint64_t add_product (uint64_t address, int32_t a, int32_t b);

/* Each nibble of @selector picks one of the eight bytes. */
CUG_PIXEL_FUNC uint32_t pick_bytes (uint32_t low, uint32_t high, uint32_t selector);

/* Packs the lower 16 bits of @low and of @high into one word. */
CUG_PIXEL_FUNC uint32_t join_halves (uint32_t low, uint32_t high);

CUG_PIXEL_FUNC float float_from_bits (uint32_t bits);
CUG_PIXEL_FUNC uint32_t float_to_bits (float value);
CUG_PIXEL_FUNC float float_from_half (uint32_t bits);
CUG_PIXEL_FUNC uint32_t float_to_half (float value);
CUG_PIXEL_FUNC double double_from_bits (uint64_t bits);

/* A fused multiply-add, which rounds once. */
CUG_PIXEL_FUNC float multiply_add (float a, float b, float c);
CUG_PIXEL_FUNC float reciprocal (float value);

/* These clamp, and turn NaN into 0. Ties round to even. */
CUG_PIXEL_FUNC float clamp_to_unit (float value);
CUG_PIXEL_FUNC int32_t round_to_signed (float value);
CUG_PIXEL_FUNC uint32_t round_to_unsigned (float value);
CUG_PIXEL_FUNC int64_t round_to_wide (float value);
