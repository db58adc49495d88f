/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include <tests/support/cug-test.h>

static int
ask_driver (CUdevice device, CUdevice_attribute attribute)
{
  int value;

  CUG_TEST_CU (DeviceGetAttribute, &value, attribute, device);
  return value;
}

static void
test_list (void)
{
  g_autoptr (GList) devices = CUG_OK (cug_device_list (&error));
  int count;

  CUG_TEST_CU (DeviceGetCount, &count);
  g_assert_cmpint (g_list_length (devices), ==, count);
  for (int i = 0; i < count; i++)
    {
      CugDevice *device = CUG_OK (cug_device_get (i, &error));

      g_assert_true (g_list_nth_data (devices, i) == device);
      g_assert_cmpint (cug_device_get_ordinal (device), ==, i);
    }

  CUG_FAILS_WITH (cug_device_get (count, &error), NO_DEVICE, "CUDA_VISIBLE_DEVICES");
  CUG_FAILS (cug_device_get (-1, &error), NO_DEVICE);
  CUG_FAILS (cug_device_get (G_MAXINT, &error), NO_DEVICE);
  g_assert_null (cug_test_current_context ());
}

static void
check_identity (gpointer device, gpointer unused)
{
  g_autofree char *name = NULL;
  int ordinal;
  CUdevice handle;
  CUuuid uuid;
  char text[256];

  g_object_get (device, "ordinal", &ordinal, "name", &name, NULL);
  CUG_TEST_CU (DeviceGet, &handle, ordinal);
  CUG_TEST_CU (DeviceGetName, text, sizeof text, handle);
  g_assert_cmpstr (name, ==, text);
  g_assert_cmpstr (cug_device_get_name (device), ==, text);
  CUG_TEST_CU (DeviceGetPCIBusId, text, sizeof text, handle);
  g_assert_cmpstr (cug_device_get_pci_bus_id (device), ==, text);

  /* The spelling of nvidia-smi, which CUDA_VISIBLE_DEVICES takes. */
  const char *spelled = cug_device_get_uuid (device);
  g_assert_true (g_str_has_prefix (spelled, "GPU-"));
  g_assert_true (g_uuid_string_is_valid (spelled + 4));
  g_autoptr (GString) digits = g_string_new (spelled + 4);
  g_string_replace (digits, "-", "", 0);
  CUG_TEST_CU (DeviceGetUuid, &uuid, handle);
  for (gsize i = 0; i < sizeof uuid.bytes; i++)
    g_snprintf (text + 2 * i, 3, "%02x", (guint8) uuid.bytes[i]);
  g_assert_cmpstr (digits->str, ==, text);
}

static void
test_identity (void)
{
  g_autoptr (GList) devices = CUG_OK (cug_device_list (&error));

  g_list_foreach (devices, check_identity, NULL);
}

static void
test_capabilities (void)
{
  CugDevice *device = CUG_OK (cug_device_get (0, &error));
  size_t total;
  int major;
  int minor;

  CUG_TEST_CU (DeviceTotalMem, &total, 0);
  g_assert_cmpuint (cug_device_get_total_memory (device), ==, total);
  g_assert_cmpint (cug_device_get_n_multiprocessors (device), ==,
                   ask_driver (0, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT));
  cug_device_get_compute_capability (device, &major, NULL);
  cug_device_get_compute_capability (device, NULL, &minor);
  g_assert_cmpint (major, ==, ask_driver (0, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR));
  g_assert_cmpint (minor, ==, ask_driver (0, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR));
}

static void
test_attribute (void)
{
  static const int unknown[] = { 0, -1, 100000, G_MININT };
  CugDevice *device = CUG_OK (cug_device_get (0, &error));
  int warp_size = CUG_OK (cug_device_get_attribute (device, CU_DEVICE_ATTRIBUTE_WARP_SIZE, &error));

  g_assert_cmpint (warp_size, ==, 32);
  for (gsize i = 0; i < G_N_ELEMENTS (unknown); i++)
    CUG_FAILS (cug_device_get_attribute (device, unknown[i], &error) != -1, INVALID_ARGUMENT);
}

static void
test_driver_version (void)
{
  int major;
  int minor;
  int version;

  CUG_OK (cug_get_driver_version (&major, &minor, &error));
  CUG_TEST_CU (DriverGetVersion, &version);
  g_assert_cmpint (major * 1000 + minor * 10, ==, version);
}

static void
test_never_constructed (void)
{
  g_autoptr (CugDevice) device = g_object_new (CUG_TYPE_DEVICE, NULL);

  g_assert_cmpint (cug_device_get_ordinal (device), ==, -1);
  g_assert_cmpstr (cug_device_get_name (device), ==, "");
  CUG_FAILS (cug_device_get_attribute (device, CU_DEVICE_ATTRIBUTE_WARP_SIZE, &error) != -1,
             CLOSED);
  CUG_FAILS (cug_context_new (device, &error), CLOSED);
  CUG_FAILS (cug_context_new_primary (device, &error), CLOSED);
  CUG_FAILS (cug_context_new_partition (device, 8, &error), CLOSED);
  CUG_FAILS (cug_context_get_default_for_device (device, &error), CLOSED);
}

int
main (int argc, char **argv)
{
  cug_test_init (&argc, &argv);

  g_test_add_func ("/device/list", test_list);
  g_test_add_func ("/device/identity", test_identity);
  g_test_add_func ("/device/capabilities", test_capabilities);
  g_test_add_func ("/device/attribute", test_attribute);
  g_test_add_func ("/device/driver-version", test_driver_version);
  g_test_add_func ("/device/never-constructed", test_never_constructed);

  return g_test_run ();
}
