/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* What the tests of modules and kernels share. */

#pragma once

#include <tests/support/cug-test.h>

/* cug_test_init(), with an empty cache folder of the process's own. */
void compute_test_init (int *argc, char ***argv);

/* g_test_run(), and then drops what the functions here have kept. */
int compute_test_run (void);

/* Borrowed. Both start the driver on first use. */
CugContext *get_context (void);
CugModule *get_test_module (void);

/* From kernels.cu. */
const char *get_test_source (void);
CugKernel *get_test_kernel (const char *name);

/* @options may be NULL. */
CugModule *compile (const char *source, CugCompileOptions *options);
void assert_signature (CugModule *module, const char *name, const char *expected);

/* Under a folder that goes at exit. It makes the file's own folder, and gives its path. */
char *write_file (const char *name, const char *text);
char *get_cache_folder (void);

/* @n floats that count up from @first. */
CugTensor *new_ramp (gint64 n, float first);

/* Asserts that element i is @first + i * @step. */
void assert_ramp (CugTensor *tensor, float first, float step);

int read_int (CugBuffer *buffer, CugStream *stream);

gboolean launch_gradient (CugKernel *gradient,
                          CugSurface *surface,
                          int width,
                          int height,
                          int frame,
                          CugStream *stream,
                          GError **error);
void assert_gradient (const guint8 *pixels, int width, int height, int frame);

/* For cug_kernel_launch_with(). */
#define OBJECT(object) G_TYPE_OBJECT, object
#define INT(value) G_TYPE_INT, (int) (value)
#define REAL(value) G_TYPE_DOUBLE, (double) (value)

/* Inside CUG_OK() or CUG_FAILS(): a launch over @n threads. */
#define LAUNCH(kernel, n, stream, ...)                                                 \
  cug_kernel_launch_over_with (kernel, CUG_DIMS (n), 0, stream, &error, ##__VA_ARGS__, \
                               G_TYPE_INVALID)
