/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "resource-kinds.h"

/* Reads every property, as a debugger or a binding's repr does. */
static void
read_properties (gpointer object)
{
  guint n_properties;
  g_autofree GParamSpec **properties =
      g_object_class_list_properties (G_OBJECT_GET_CLASS (object), &n_properties);

  for (guint i = 0; i < n_properties; i++)
    {
      g_auto (GValue) value = G_VALUE_INIT;

      g_object_get_property (object, properties[i]->name, &value);
    }
}

static void
live_under (const ResourceKind *kind, CugContext *context, CUcontext current)
{
  gpointer resource = CUG_OK (kind->create (context, &error));
  g_assert_true (cug_test_current_context () == current);
  g_assert_true (cug_resource_get_context (resource) == context);
  if (kind->belongs_to != NULL)
    {
      g_assert_true (kind->belongs_to (resource, cug_test_context_handle (context)));
      g_assert_true (current == NULL || !kind->belongs_to (resource, current));
    }

  CUG_OK (kind->use (resource, NULL, &error));
  g_assert_true (cug_test_current_context () == current);
  CUG_OK (cug_context_synchronize (context, &error));
  g_assert_true (cug_test_current_context () == current);

  g_assert_finalize_object (resource);
  cug_drain_releases ();
  g_assert_true (cug_test_current_context () == current);
}

static void
test_owning_context (gconstpointer kind)
{
  g_autoptr (CugContext) context = cug_test_get_spare_context (1);
  g_autoptr (CugContext) other = cug_test_get_spare_context (0);

  live_under (kind, context, NULL);

  CUG_TEST_ENTER (cug_test_context_handle (other));
  live_under (kind, context, cug_test_context_handle (other));
  g_clear_object (&context);
  cug_drain_releases ();
  g_assert_true (cug_test_current_context () == cug_test_context_handle (other));
}

static void
test_any_order (gconstpointer data)
{
  static const char *const orders[] = { "012", "021", "102", "120", "201", "210" };
  const ResourceKind *kind = data;
  CugDevice *device = CUG_OK (cug_device_get (0, &error));
  /* Starting a context takes a real GPU a good part of a second. */
  g_autoptr (CugContext) warm = cug_test_is_fake () ? NULL : cug_test_get_default_context ();
  int n_live = cug_test_count_live (FAKE_CUDA_ANY);

  for (gsize i = 0; i < 2 * G_N_ELEMENTS (orders); i++)
    {
      CugContext *context = warm != NULL ? CUG_OK (cug_context_new_primary (device, &error))
                                         : cug_test_new_context ();
      CugStream *stream = cug_test_new_stream (context);
      gpointer objects[] = { context, stream, CUG_OK (kind->create (context, &error)) };

      CUG_OK (kind->use (objects[2], stream, &error));
      for (const char *next = orders[i / 2]; *next != '\0'; next++)
        {
          /* The cycle collectors of the bindings dispose what others still refer to. */
          if (i % 2 == 1)
            g_object_run_dispose (objects[*next - '0']);
          g_object_unref (objects[*next - '0']);
        }
      g_assert_cmpint (cug_test_count_live (FAKE_CUDA_ANY), ==, n_live);
    }
}

static void
test_close (gconstpointer data)
{
  const ResourceKind *kind = data;
  g_autoptr (CugContext) context = cug_test_get_default_context ();
  g_autoptr (CugResource) resource = CUG_OK (kind->create (context, &error));

  g_assert_false (cug_resource_is_closed (resource));
  read_properties (resource);
  /* This gives the context's own stream the event that it keeps. */
  g_object_unref (CUG_OK (kind->create (context, &error)));
  int n_live = cug_test_count_live (FAKE_CUDA_ANY);

  cug_resource_close (resource);
  cug_resource_close (resource);
  g_assert_true (cug_resource_is_closed (resource));
  CUG_FAILS (kind->use (resource, NULL, &error), CLOSED);
  read_properties (resource);
  if (cug_test_is_fake () && kind->get_type != cug_memory_pool_get_type)
    {
      CUG_OK (cug_context_synchronize (context, &error));
      g_assert_cmpint (cug_test_count_live (FAKE_CUDA_ANY), <, n_live);
    }
}

static void
test_never_constructed (gconstpointer data)
{
  const ResourceKind *kind = data;
  g_autoptr (CugContext) context = g_object_new (CUG_TYPE_CONTEXT, NULL);
  CugResource *resource = g_object_new (kind->get_type (), NULL);

  g_assert_true (cug_resource_is_closed (resource));
  g_assert_null (cug_resource_get_context (resource));
  read_properties (resource);
  CUG_FAILS (kind->use (resource, NULL, &error), CLOSED);
  CUG_FAILS (kind->create (context, &error), CLOSED);
  cug_resource_close (resource);
  g_assert_finalize_object (resource);
}

static void
test_bad_stream (gconstpointer data)
{
  const ResourceKind *kind = data;
  g_autoptr (CugContext) context = cug_test_get_default_context ();
  g_autoptr (CugResource) resource = CUG_OK (kind->create (context, &error));
  g_autoptr (CugStream) blank = g_object_new (CUG_TYPE_STREAM, NULL);
  g_autoptr (CugStream) closed = cug_test_new_stream (context);

  cug_resource_close (CUG_RESOURCE (closed));
  CUG_FAILS (kind->use (resource, closed, &error), CLOSED);
  CUG_FAILS (kind->use (resource, blank, &error), CLOSED);
  CUG_OK (kind->use (resource, NULL, &error));
}

static void
test_stream_of_another_context (void)
{
  g_autoptr (CugContext) context = cug_test_get_default_context ();
  g_autoptr (CugContext) other = cug_test_get_spare_context (0);
  g_autoptr (CugStream) stream = cug_test_new_stream (other);

  for (const ResourceKind *kind = resource_kinds; kind->name != NULL; kind++)
    {
      g_autoptr (CugResource) resource = CUG_OK (kind->create (context, &error));

      if (!CUG_IS_STREAM (resource))
        CUG_FAILS (kind->use (resource, stream, &error), WRONG_CONTEXT);
    }
}

static void
test_closing_the_context (void)
{
  int n_live = cug_test_count_live (FAKE_CUDA_ANY);
  g_autoptr (CugContext) context = cug_test_new_context ();
  g_autoptr (CugStream) stream = cug_test_new_stream (context);
  g_autoptr (GPtrArray) resources = new_used_resources (context, stream, 3);

  cug_context_close (context);
  for (guint i = 0; i < resources->len; i++)
    g_assert_true (cug_resource_is_closed (resources->pdata[i]));
  assert_resources_fail (resources, CUG_ERROR_CLOSED);
  for (const ResourceKind *kind = resource_kinds; kind->name != NULL; kind++)
    CUG_FAILS (kind->create (context, &error), CLOSED);
  g_assert_cmpint (cug_test_count_live (FAKE_CUDA_ANY), ==, n_live);
}

static void
test_dispose_does_not_wait (gconstpointer data)
{
  const ResourceKind *kind = data;
  g_autoptr (CugContext) context = cug_test_get_default_context ();
  g_autoptr (CugStream) stream = cug_test_new_stream (context);
  gpointer resource = CUG_OK (kind->create (context, &error));

  /* The real driver may wait the first time that it does a thing. */
  CUG_OK (kind->use (resource, stream, &error));
  cug_drain_releases ();

  g_autoptr (CugTestGate) gate = cug_test_gate_new (stream);
  CUG_OK (kind->use (resource, stream, &error));
  g_assert_finalize_object (resource);
  g_assert_finalize_object (g_steal_pointer (&stream));
  cug_test_gate_open (gate);
  cug_drain_releases ();
}

static void
fail_on_notify (GObject *object, GParamSpec *property, gpointer unused)
{
  g_error ("Dispose notified of %s", property->name);
}

static void
test_dispose_is_silent (void)
{
  g_autoptr (CugContext) context = cug_test_new_context ();
  g_autoptr (GPtrArray) resources = new_used_resources (context, NULL, 2);

  g_ptr_array_add (resources, g_object_ref (context));
  for (guint i = 0; i < resources->len; i++)
    g_signal_connect (resources->pdata[i], "notify", G_CALLBACK (fail_on_notify), NULL);

  g_ptr_array_remove_range (resources, 0, resources->len / 2);
  g_object_run_dispose (G_OBJECT (context));
  g_assert_true (cug_context_is_closed (context));
  cug_test_iterate_for (5);
}

/* The whole life of a resource, with the n-th driver call of this thread failing, for each n. */
static void
test_failing_driver (gconstpointer data)
{
  const ResourceKind *kind = data;
  const FakeCuda *fake = cug_test_get_fake ();

  if (cug_test_skip_unless_fake ("makes each call fail in turn"))
    return;

  g_autoptr (CugContext) other = cug_test_get_spare_context (0);
  CUG_TEST_ENTER (cug_test_context_handle (other));
  int n_live = cug_test_count_live (FAKE_CUDA_ANY);

  for (guint n = 1;; n++)
    {
      g_autoptr (GError) error = NULL;
      g_autoptr (CugStream) stream = NULL;
      g_autoptr (CugResource) resource = NULL;

      fake->fail_call_on_this_thread (NULL, n, CUDA_ERROR_UNKNOWN);
      g_autoptr (CugContext) context = cug_context_new (cug_context_get_device (other), &error);
      gboolean worked = context != NULL && (stream = cug_stream_new (context, &error)) != NULL &&
                        (resource = kind->create (context, &error)) != NULL &&
                        kind->use (resource, stream, &error) &&
                        kind->use (resource, NULL, &error) &&
                        cug_stream_synchronize (stream, &error);
      g_clear_object (&resource);
      g_clear_object (&stream);
      g_clear_object (&context);
      const char *failed_call = fake->stop_failing ();

      if (worked != (error == NULL) || cug_test_count_live (FAKE_CUDA_ANY) != n_live ||
          cug_test_current_context () != cug_test_context_handle (other))
        {
          fake->print_live ();
          g_error ("Call %u, %s, failed and left things amiss", n, failed_call);
        }
      if (failed_call == NULL)
        {
          g_assert_no_error (error);
          break;
        }
    }
}

int
main (int argc, char **argv)
{
  cug_test_init (&argc, &argv);

  add_test_for_each_kind ("/resource/owning-context", test_owning_context);
  add_test_for_each_kind ("/resource/any-order", test_any_order);
  add_test_for_each_kind ("/resource/close", test_close);
  add_test_for_each_kind ("/resource/never-constructed", test_never_constructed);
  add_test_for_each_kind ("/resource/bad-stream", test_bad_stream);
  add_test_for_each_kind ("/resource/dispose-does-not-wait", test_dispose_does_not_wait);
  add_test_for_each_kind ("/resource/failing-driver", test_failing_driver);
  g_test_add_func ("/resource/stream-of-another-context", test_stream_of_another_context);
  g_test_add_func ("/resource/closing-the-context", test_closing_the_context);
  g_test_add_func ("/resource/dispose-is-silent", test_dispose_is_silent);

  return g_test_run ();
}
