/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* What every benchmark in C shares. See docs/benchmarks.md.
 *
 *   CugBenchSide sides[] = { { "cugraphics", run_ours, &data }, { "a device copy", run_copy, &data } };
 *
 *   cug_bench_time_device (stream, sides, G_N_ELEMENTS (sides), 20);
 *   ... assert that the results are right ...
 *   cug_bench_report ("4K copy", &sides[0], &sides[1], CUG_BENCH_WITHIN (1.15));
 */

#pragma once

#include <tests/support/cug-test.h>

#define CUG_BENCH_ROUNDS 15

typedef struct
{
  const char *name;
  void (*run) (gpointer data);
  gpointer data;

  /* Optional, around the runs of one sample. Only the time of finish() counts. */
  void (*prepare) (gpointer data);
  void (*finish) (gpointer data);

  /* Microseconds for one run. */
  double samples[CUG_BENCH_ROUNDS];
} CugBenchSide;

typedef struct
{
  const char *kind;
  double value;
} CugBenchTarget;

/* Ours is at least @factor times as fast as the baseline, or takes at most @factor times as long. */
#define CUG_BENCH_FASTER(factor) ((CugBenchTarget){ "faster", factor })
#define CUG_BENCH_WITHIN(factor) ((CugBenchTarget){ "within", factor })
#define CUG_BENCH_MARGIN(microseconds) ((CugBenchTarget){ "margin", microseconds })
#define CUG_BENCH_NO_TARGET ((CugBenchTarget){ NULL })

/* FALSE when run as a test, and on the fake driver: then use tiny sizes, as nothing is timed. */
gboolean cug_bench_is_measuring (void);

/* Whether the runner's --match lets the comparison @name run. */
gboolean cug_bench_wants (const char *name);

/* Device memory with random bytes, which no cache or link can compress. */
CugBuffer *cug_bench_new_random_buffer (CugStream *stream, gsize size);

/* After a round to warm up, the sides take turns; each sample is the mean of @repeats runs.
 * When not measuring, each side runs twice. This one goes by the host's clock. */
void cug_bench_time_host (CugBenchSide *sides, gsize n_sides, guint repeats);

/* This one goes by events on @stream, which is held back until a sample is queued, so that the
 * host's speed does not show. The sides must only queue work there, at most 500 calls a sample. */
void cug_bench_time_device (CugStream *stream, CugBenchSide *sides, gsize n_sides, guint repeats);

/* Each prints one line for the runner. */
void cug_bench_report (const char *name,
                       const CugBenchSide *ours,
                       const CugBenchSide *baseline,
                       CugBenchTarget target);
void cug_bench_skip (const char *name, const char *reason);
