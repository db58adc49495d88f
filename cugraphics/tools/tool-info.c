/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "tool-json.h"
#include "tool-probe.h"

#include <dlfcn.h>

#define VIDEO_LIBRARY "libcugraphics-gst-1.0.so.0"

typedef struct
{
  char *name;
  const char *platform;
  const char *source;
  ToolProbe *probe;
} Pending;

/* @get_version is cug_get_driver_version() or cug_get_compiler_version(). @path may be NULL. */
static GVariant *
describe_component (gboolean (*get_version) (int *, int *, GError **), const char *path)
{
  g_autoptr (GError) error = NULL;
  GVariantBuilder component;
  int major;
  int minor;

  g_variant_builder_init (&component, G_VARIANT_TYPE_VARDICT);
  if (get_version (&major, &minor, &error))
    g_variant_builder_add (&component, "{sv}", "version",
                           g_variant_new_printf ("%d.%d", major, minor));
  else
    tool_add_text (&component, "error", error->message);
  if (path != NULL)
    tool_add_text (&component, "path", path);
  return g_variant_builder_end (&component);
}

static GVariant *
describe_devices (void)
{
  g_autoptr (GList) devices = cug_device_list (NULL);
  GVariantBuilder list;

  g_variant_builder_init (&list, G_VARIANT_TYPE ("aa{sv}"));
  for (GList *each = devices; each != NULL; each = each->next)
    {
      CugDevice *device = each->data;
      int major;
      int minor;

      cug_device_get_compute_capability (device, &major, &minor);
      g_variant_builder_open (&list, G_VARIANT_TYPE_VARDICT);
      g_variant_builder_add_parsed (&list, "{'ordinal', <%i>}", cug_device_get_ordinal (device));
      tool_add_text (&list, "name", cug_device_get_name (device));
      tool_add_text (&list, "uuid", cug_device_get_uuid (device));
      tool_add_text (&list, "pci_bus_id", cug_device_get_pci_bus_id (device));
      g_variant_builder_add (&list, "{sv}", "compute_capability",
                             g_variant_new_printf ("%d.%d", major, minor));
      g_variant_builder_add_parsed (&list, "{'memory_bytes', <%t>}",
                                    cug_device_get_total_memory (device));
      g_variant_builder_close (&list);
    }
  return g_variant_builder_end (&list);
}

/* Takes @answer. */
static void
add_gl (GVariantBuilder *list, const Pending *gl, GVariant *answer)
{
  GVariantIter fields;

  g_variant_builder_open (list, G_VARIANT_TYPE_VARDICT);
  tool_add_text (list, "platform", gl->platform);
  tool_add_text (list, "source", gl->source);
  tool_add_text (list, "name", gl->name);
  g_variant_iter_init (&fields, answer);
  for (GVariant *field; (field = g_variant_iter_next_value (&fields)) != NULL;
       g_variant_unref (field))
    g_variant_builder_add_value (list, field);
  g_variant_builder_close (list);
  g_variant_unref (answer);
}

static void
start_probe (GArray *pending,
             const char *platform,
             const char *source,
             const char *name,
             const char *target)
{
  Pending gl = { g_strdup (name), platform, source, tool_probe_start (target) };

  g_array_append_val (pending, gl);
}

static const char *
get_variable (const char *name)
{
  const char *value = g_getenv (name);

  return value != NULL && *value != '\0' ? value : NULL;
}

static GVariant *
describe_gl (void)
{
  g_autoptr (GArray) pending = g_array_new (FALSE, FALSE, sizeof (Pending));
  g_autoptr (GVariant) egl = tool_probe_finish (tool_probe_start (TOOL_PROBE_EGL_DEVICES));
  g_autofree const char **names = NULL;
  const char *x11 = get_variable ("DISPLAY");
  const char *wayland = get_variable ("WAYLAND_DISPLAY");
  GVariantBuilder list;

  g_variant_builder_init (&list, G_VARIANT_TYPE ("aa{sv}"));
  if (!g_variant_lookup (egl, "names", "^a&s", &names))
    add_gl (&list, &(Pending){ "-", "egl", "device" }, g_variant_ref (egl));
  for (int i = 0; names != NULL && names[i] != NULL; i++)
    {
      g_autofree char *number = g_strdup_printf ("%d", i);

      start_probe (pending, "egl", "device", names[i], number);
    }
  if (x11 != NULL || wayland != NULL)
    start_probe (pending, "egl", "display", wayland != NULL ? wayland : x11,
                 TOOL_PROBE_EGL_DISPLAY);
  if (x11 != NULL)
    start_probe (pending, "glx", "display", x11, TOOL_PROBE_GLX_DISPLAY);

  for (guint i = 0; i < pending->len; i++)
    {
      Pending *gl = &g_array_index (pending, Pending, i);

      add_gl (&list, gl, tool_probe_finish (gl->probe));
      g_free (gl->name);
    }
  return g_variant_builder_end (&list);
}

static void
add_codecs (GVariantBuilder *video, void *library, const char *key)
{
  g_autofree char *symbol = g_strconcat ("cug_gst_list_", key, NULL);
  g_autoptr (GError) error = NULL;
  char **(*list) (GError **) = dlsym (library, symbol);
  g_auto (GStrv) names = list != NULL ? list (&error) : NULL;
  if (names != NULL)
    g_variant_builder_add (video, "{sv}", key,
                           g_variant_new_strv ((const char *const *) names, -1));
  else if (error != NULL)
    g_printerr ("%s\n", error->message);
}

/* The library is opened, and not linked, so that the command starts where GStreamer is missing. */
static GVariant *
describe_video (void)
{
  /* g_module_open() would not search this program's own library path, as a wheel needs. */
  void *library = dlopen (VIDEO_LIBRARY, RTLD_LAZY | RTLD_LOCAL);
  GVariantBuilder video;

  g_variant_builder_init (&video, G_VARIANT_TYPE_VARDICT);
  if (library == NULL)
    tool_add_text (&video, "error", dlerror ());
  else
    {
      add_codecs (&video, library, "decoders");
      add_codecs (&video, library, "encoders");
    }
  return g_variant_builder_end (&video);
}

static GVariant *
make_report (void)
{
  /* The probes are started before this process loads a driver. */
  GVariant *gl = describe_gl ();

  return g_variant_ref_sink (
      g_variant_new_parsed ("{'version': <%s>, 'driver': %v, 'nvrtc': %v, 'devices': %v, 'gl': %v, "
                            "'video': %v}",
                            CUG_VERSION_STRING, describe_component (cug_get_driver_version, NULL),
                            describe_component (cug_get_compiler_version,
                                                cug_get_compiler_path (NULL)),
                            describe_devices (), gl, describe_video ()));
}

/* Borrowed, or NULL. */
static const char *
get_text (GVariant *dictionary, const char *key)
{
  const char *text = NULL;

  g_variant_lookup (dictionary, key, "&s", &text);
  return text;
}

static void
print_each (GVariant *dictionary, const char *key, void (*print) (GVariant *item))
{
  g_autoptr (GVariant) list = g_variant_lookup_value (dictionary, key, NULL);

  for (gsize i = 0; list != NULL && i < g_variant_n_children (list); i++)
    {
      g_autoptr (GVariant) item = g_variant_get_child_value (list, i);

      print (item);
    }
}

static void
print_component (GVariant *report, const char *key, const char *title)
{
  g_autoptr (GVariant) component = g_variant_lookup_value (report, key, NULL);
  const char *version = get_text (component, "version");
  const char *path = get_text (component, "path");

  if (version == NULL)
    g_print (_ ("%s: none. %s\n"), title, get_text (component, "error"));
  else if (path != NULL)
    g_print ("%s: %s (%s)\n", title, version, path);
  else
    g_print ("%s: %s\n", title, version);
}

static void
print_device (GVariant *device)
{
  int ordinal = 0;
  guint64 n_bytes = 0;

  g_variant_lookup (device, "ordinal", "i", &ordinal);
  g_variant_lookup (device, "memory_bytes", "t", &n_bytes);
  g_print (_ ("\nCUDA device %d: %s\n"), ordinal, get_text (device, "name"));
  g_print (_ ("  Compute capability %s, %.1f GiB\n"), get_text (device, "compute_capability"),
           (double) n_bytes / (1 << 30));
  g_print ("  %s, %s\n", get_text (device, "pci_bus_id"), get_text (device, "uuid"));
}

static void
print_route (GVariant *route)
{
  int ordinal = 0;

  g_variant_lookup (route, "device", "i", &ordinal);
  g_print (_ ("  Route to CUDA device %d: %s\n"), ordinal, get_text (route, "route"));
  if (get_text (route, "cure") != NULL)
    g_print ("    %s\n", get_text (route, "cure"));
}

static void
print_gl (GVariant *gl)
{
  g_autofree char *platform = g_ascii_strup (get_text (gl, "platform"), -1);

  if (g_str_equal (get_text (gl, "source"), "device"))
    g_print (_ ("\n%s device: %s\n"), platform, get_text (gl, "name"));
  else
    g_print (_ ("\n%s on display %s\n"), platform, get_text (gl, "name"));

  if (get_text (gl, "error") != NULL)
    g_print ("  %s\n", get_text (gl, "error"));
  else
    g_print ("  %s, %s, %s\n", get_text (gl, "vendor"), get_text (gl, "renderer"),
             get_text (gl, "version"));
  print_each (gl, "routes", print_route);
}

static void
print_codecs (GVariant *video, const char *key, const char *title, const char *without_gpu)
{
  g_autofree const char **names = NULL;

  if (!g_variant_lookup (video, key, "^a&s", &names))
    return;

  g_autofree char *text = g_strjoinv (" ", (char **) names);
  g_print ("%s %s\n", title, text);
  /* Those of the GPU come first. */
  if (!g_str_has_prefix (text, "nv"))
    g_print ("  %s\n", without_gpu);
}

static void
print_video (GVariant *report)
{
  g_autoptr (GVariant) video = g_variant_lookup_value (report, "video", NULL);

  g_print ("\n");
  if (get_text (video, "error") != NULL)
    g_print (_ ("%s: none. %s\n"), _ ("Video"), get_text (video, "error"));
  print_codecs (video, "decoders", _ ("Video decoders:"),
                _ ("None is NVDEC, which needs gstreamer1.0-plugins-bad and libnvcuvid."));
  print_codecs (video, "encoders", _ ("Video encoders:"),
                _ ("None is NVENC, which needs a GPU that has it, and libnvidia-encode."));
}

static void
print_report (GVariant *report)
{
  g_print ("cugraphics %s\n", get_text (report, "version"));
  print_component (report, "driver", _ ("CUDA driver"));
  print_component (report, "nvrtc", "NVRTC");
  print_each (report, "devices", print_device);
  print_each (report, "gl", print_gl);
  print_video (report);
}

int
tool_info (int argc, char **argv)
{
  gboolean as_json = FALSE;
  const GOptionEntry entries[] = {
    { "json", 0, 0, G_OPTION_ARG_NONE, &as_json, N_ ("Print the report as JSON") },
    G_OPTION_ENTRY_NULL,
  };
  g_autoptr (GOptionContext) options = g_option_context_new (NULL);

  g_option_context_set_summary (
      options,
      _ ("List the CUDA driver, NVRTC, the GPUs, each OpenGL and the video codecs, and send a\n"
         "picture round each pair of GPU and OpenGL to find its route."));
  g_option_context_add_main_entries (options, entries, GETTEXT_PACKAGE);
  if (!tool_parse (options, 0, &argc, &argv))
    return TOOL_EXIT_USAGE;

  g_autoptr (GVariant) report = make_report ();
  if (as_json)
    {
      g_autofree char *json = tool_json_format (report);

      g_print ("%s", json);
    }
  else
    print_report (report);
  return EXIT_SUCCESS;
}
