/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Every way to make a resource of core/ and memory/, for the rules that hold for them all. */

#pragma once

#include <tests/support/cug-test.h>

typedef struct
{
  const char *name;
  GType (*get_type) (void);
  gpointer (*create) (CugContext *context, GError **error);
  /* Queues work with the resource on @stream, which may be NULL, and does not wait. */
  gboolean (*use) (gpointer resource, CugStream *stream, GError **error);
  /* Asks the driver. NULL where a thing belongs to a device alone. */
  gboolean (*belongs_to) (gpointer resource, CUcontext context);
} ResourceKind;

/* Ends with an entry that has no name. */
extern const ResourceKind resource_kinds[];

/* Adds @func as PATH/KIND for each kind, which is its data. */
void add_test_for_each_kind (const char *path, GTestDataFunc func);

/* @n_each resources of each kind in turn, each used on @stream. */
GPtrArray *new_used_resources (CugContext *context, CugStream *stream, guint n_each);

/* Asserts that each of those refuses to be used, with @code. */
void assert_resources_fail (GPtrArray *resources, CugError code);
