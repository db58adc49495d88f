/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "cug-bench.h"

#include <string.h>
#include <time.h>

/* A prime, so that no two rows of a picture are alike. */
#define PATTERN_SIZE 32749

gboolean
cug_bench_is_measuring (void)
{
  return g_strcmp0 (g_getenv ("CUG_BENCH"), "measure") == 0 && !cug_test_is_fake ();
}

gboolean
cug_bench_wants (const char *name)
{
  const char *match = g_getenv ("CUG_BENCH_MATCH");

  return match == NULL || strstr (name, match) != NULL;
}

CugBuffer *
cug_bench_new_random_buffer (CugStream *stream, gsize size)
{
  CugContext *context = cug_resource_get_context (CUG_RESOURCE (stream));
  CugBuffer *buffer = CUG_OK (cug_buffer_new (context, size, &error));
  g_autoptr (GBytes) pattern = cug_test_new_pattern (MIN (size, PATTERN_SIZE), g_random_int ());

  CUG_OK (cug_buffer_write (buffer, pattern, 0, stream, &error));
  cug_test_repeat_start (buffer, g_bytes_get_size (pattern), stream);
  return buffer;
}

static void
prepare (const CugBenchSide *side)
{
  if (side->prepare != NULL)
    side->prepare (side->data);
}

static void
run (const CugBenchSide *side, guint repeats)
{
  for (guint i = 0; i < repeats; i++)
    side->run (side->data);
  if (side->finish != NULL)
    side->finish (side->data);
}

/* Gives whether there is anything to time. */
static gboolean
warm_up (const CugBenchSide *sides, gsize n_sides, guint repeats)
{
  for (gsize i = 0; i < n_sides; i++)
    {
      prepare (&sides[i]);
      run (&sides[i], cug_bench_is_measuring () ? repeats : 2);
    }

  /* A release that waits for the GPU can hold up other calls to the driver. */
  cug_drain_releases ();
  return cug_bench_is_measuring ();
}

static double
get_microseconds (void)
{
  struct timespec now;

  clock_gettime (CLOCK_MONOTONIC, &now);
  return (double) now.tv_sec * 1e6 + (double) now.tv_nsec / 1e3;
}

void
cug_bench_time_host (CugBenchSide *sides, gsize n_sides, guint repeats)
{
  if (!warm_up (sides, n_sides, repeats))
    return;

  for (gsize round = 0; round < CUG_BENCH_ROUNDS; round++)
    for (gsize turn = 0; turn < n_sides; turn++)
      {
        CugBenchSide *side = &sides[(round + turn) % n_sides];

        prepare (side);
        const double start = get_microseconds ();
        run (side, repeats);
        side->samples[round] = (get_microseconds () - start) / repeats;
      }
}

void
cug_bench_time_device (CugStream *stream, CugBenchSide *sides, gsize n_sides, guint repeats)
{
  if (!warm_up (sides, n_sides, repeats))
    return;

  CugContext *context = cug_resource_get_context (CUG_RESOURCE (stream));
  g_autoptr (CugEvent) start = CUG_OK (cug_event_new_timed (context, &error));
  g_autoptr (CugEvent) end = CUG_OK (cug_event_new_timed (context, &error));

  for (gsize round = 0; round < CUG_BENCH_ROUNDS; round++)
    for (gsize turn = 0; turn < n_sides; turn++)
      {
        CugBenchSide *side = &sides[(round + turn) % n_sides];

        prepare (side);
        g_autoptr (CugTestGate) gate = cug_test_gate_new (stream);
        /* In case the driver's queue fills up. */
        cug_test_gate_open_soon (gate);
        /* One run more, so that the caches hold none of the other side's data. */
        side->run (side->data);
        CUG_OK (cug_event_record (start, stream, &error));
        run (side, repeats);
        CUG_OK (cug_event_record (end, stream, &error));
        cug_test_gate_open (gate);
        CUG_OK (cug_event_synchronize (end, &error));
        side->samples[round] =
            1000 * CUG_OK (cug_event_get_milliseconds_since (end, start, &error)) / repeats;
      }
}

static void
append_text (GString *line, const char *key, const char *text)
{
  g_string_append_printf (line, "%s\"%s\": \"", line->len == 0 ? "{" : ", ", key);
  for (const char *c = text; *c != '\0'; c++)
    if (*c == '"' || *c == '\\' || (guchar) *c < ' ')
      g_string_append_printf (line, "\\u%04x", (guint) *c);
    else
      g_string_append_c (line, *c);
  g_string_append_c (line, '"');
}

static void
append_number (GString *line, double number)
{
  char text[G_ASCII_DTOSTR_BUF_SIZE];

  g_string_append (line, g_ascii_formatd (text, sizeof text, "%.6g", number));
}

static void
append_samples (GString *line, const char *key, const CugBenchSide *side)
{
  g_string_append_printf (line, ", \"%s\": [", key);
  for (int i = 0; cug_bench_is_measuring () && i < CUG_BENCH_ROUNDS; i++)
    {
      g_string_append (line, i == 0 ? "" : ", ");
      append_number (line, side->samples[i]);
    }
  g_string_append_c (line, ']');
}

void
cug_bench_report (const char *name,
                  const CugBenchSide *ours,
                  const CugBenchSide *baseline,
                  CugBenchTarget target)
{
  g_autoptr (GString) line = g_string_new (NULL);

  append_text (line, "name", name);
  append_text (line, "baseline", baseline->name);
  append_samples (line, "ours_us", ours);
  append_samples (line, "baseline_us", baseline);
  if (target.kind != NULL)
    {
      g_string_append_printf (line, ", \"%s\": ", target.kind);
      append_number (line, target.value);
    }
  g_print ("%s}\n", line->str);
}

void
cug_bench_skip (const char *name, const char *reason)
{
  g_autoptr (GString) line = g_string_new (NULL);

  append_text (line, "name", name);
  append_text (line, "skipped", reason);
  g_print ("%s}\n", line->str);
}
