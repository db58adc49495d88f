/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include <cugraphics/cug-enum-types.h>
#include <cugraphics/memory/cug-sampler-private.h>
#include <string.h>

/**
 * CugTextureOptions:
 *
 * How a [class@CuGraphics.Texture] is sampled.
 *
 * By default it gives the stored value of the nearest texel, counts coordinates in texels, and
 * clamps them. A texture checks and copies the options when it is made.
 */
struct _CugTextureOptions
{
  GObject parent_instance;
  CugSampler sampler;
};

G_DEFINE_FINAL_TYPE (CugTextureOptions, cug_texture_options, G_TYPE_OBJECT)

enum
{
  PROP_FILTER = 1,
  PROP_MIPMAP_FILTER,
  PROP_ADDRESS_X,
  PROP_ADDRESS_Y,
  PROP_ADDRESS_Z,
  PROP_READ_MODE,
  PROP_NORMALIZED_COORDINATES,
  N_PROPS,
};

static GParamSpec *props[N_PROPS];

static void
cug_texture_options_get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  const CugSampler *sampler = &CUG_TEXTURE_OPTIONS (object)->sampler;

  switch (id)
    {
    case PROP_FILTER:
      g_value_set_enum (value, sampler->filter);
      break;
    case PROP_MIPMAP_FILTER:
      g_value_set_enum (value, sampler->mipmap_filter);
      break;
    case PROP_ADDRESS_X:
      g_value_set_enum (value, sampler->address[0]);
      break;
    case PROP_ADDRESS_Y:
      g_value_set_enum (value, sampler->address[1]);
      break;
    case PROP_ADDRESS_Z:
      g_value_set_enum (value, sampler->address[2]);
      break;
    case PROP_READ_MODE:
      g_value_set_enum (value, sampler->read_mode);
      break;
    case PROP_NORMALIZED_COORDINATES:
      g_value_set_boolean (value, sampler->normalized_coordinates);
      break;
    default:
      G_OBJECT_WARN_INVALID_PROPERTY_ID (object, id, pspec);
    }
}

static void
cug_texture_options_set_property (GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  CugTextureOptions *self = CUG_TEXTURE_OPTIONS (object);

  switch (id)
    {
    case PROP_FILTER:
      cug_texture_options_set_filter (self, g_value_get_enum (value));
      break;
    case PROP_MIPMAP_FILTER:
      cug_texture_options_set_mipmap_filter (self, g_value_get_enum (value));
      break;
    case PROP_ADDRESS_X:
      cug_texture_options_set_address_x (self, g_value_get_enum (value));
      break;
    case PROP_ADDRESS_Y:
      cug_texture_options_set_address_y (self, g_value_get_enum (value));
      break;
    case PROP_ADDRESS_Z:
      cug_texture_options_set_address_z (self, g_value_get_enum (value));
      break;
    case PROP_READ_MODE:
      cug_texture_options_set_read_mode (self, g_value_get_enum (value));
      break;
    case PROP_NORMALIZED_COORDINATES:
      cug_texture_options_set_normalized_coordinates (self, g_value_get_boolean (value));
      break;
    default:
      G_OBJECT_WARN_INVALID_PROPERTY_ID (object, id, pspec);
    }
}

static void
cug_texture_options_class_init (CugTextureOptionsClass *klass)
{
  const GParamFlags flags = G_PARAM_READWRITE | G_PARAM_EXPLICIT_NOTIFY | G_PARAM_STATIC_STRINGS;
  GObjectClass *object_class = G_OBJECT_CLASS (klass);

  object_class->get_property = cug_texture_options_get_property;
  object_class->set_property = cug_texture_options_set_property;

  /**
   * CugTextureOptions:filter:
   *
   * What the texture gives between its texels.
   */
  props[PROP_FILTER] = g_param_spec_enum ("filter", NULL, NULL, CUG_TYPE_TEXTURE_FILTER,
                                          CUG_TEXTURE_FILTER_NEAREST, flags);

  /**
   * CugTextureOptions:mipmap-filter:
   *
   * What the texture gives between its levels.
   */
  props[PROP_MIPMAP_FILTER] =
      g_param_spec_enum ("mipmap-filter", NULL, NULL, CUG_TYPE_TEXTURE_FILTER,
                         CUG_TEXTURE_FILTER_NEAREST, flags);

  /**
   * CugTextureOptions:address-x:
   *
   * What the texture gives beyond the ends of a row.
   */
  props[PROP_ADDRESS_X] = g_param_spec_enum ("address-x", NULL, NULL, CUG_TYPE_ADDRESS_MODE,
                                             CUG_ADDRESS_MODE_CLAMP, flags);

  /**
   * CugTextureOptions:address-y:
   *
   * What the texture gives beyond its first and last rows.
   */
  props[PROP_ADDRESS_Y] = g_param_spec_enum ("address-y", NULL, NULL, CUG_TYPE_ADDRESS_MODE,
                                             CUG_ADDRESS_MODE_CLAMP, flags);

  /**
   * CugTextureOptions:address-z:
   *
   * What a 3D texture gives beyond its first and last slices.
   */
  props[PROP_ADDRESS_Z] = g_param_spec_enum ("address-z", NULL, NULL, CUG_TYPE_ADDRESS_MODE,
                                             CUG_ADDRESS_MODE_CLAMP, flags);

  /**
   * CugTextureOptions:read-mode:
   *
   * The values that a kernel gets.
   */
  props[PROP_READ_MODE] =
      g_param_spec_enum ("read-mode", NULL, NULL, CUG_TYPE_READ_MODE, CUG_READ_MODE_ELEMENT, flags);

  /**
   * CugTextureOptions:normalized-coordinates:
   *
   * Whether coordinates run from 0 to 1, rather than counting texels.
   */
  props[PROP_NORMALIZED_COORDINATES] =
      g_param_spec_boolean ("normalized-coordinates", NULL, NULL, FALSE, flags);

  g_object_class_install_properties (object_class, N_PROPS, props);
}

static void
cug_texture_options_init (CugTextureOptions *self)
{
}

const CugSampler *
cug_texture_options_get_sampler (CugTextureOptions *self)
{
  return &self->sampler;
}

#define SET(self, field, value, property)                            \
  G_STMT_START                                                       \
  {                                                                  \
    if ((self)->sampler.field != (value))                            \
      {                                                              \
        (self)->sampler.field = (value);                             \
        g_object_notify_by_pspec (G_OBJECT (self), props[property]); \
      }                                                              \
  }                                                                  \
  G_STMT_END

/**
 * cug_texture_options_new:
 *
 * Makes options with the defaults.
 *
 * Returns: (transfer full): the options
 */
CugTextureOptions *
cug_texture_options_new (void)
{
  return g_object_new (CUG_TYPE_TEXTURE_OPTIONS, NULL);
}

/**
 * cug_texture_options_get_filter:
 * @self: texture options
 *
 * Gets what the texture gives between its texels.
 *
 * Returns: the filter
 */
CugTextureFilter
cug_texture_options_get_filter (CugTextureOptions *self)
{
  g_return_val_if_fail (CUG_IS_TEXTURE_OPTIONS (self), CUG_TEXTURE_FILTER_NEAREST);

  return self->sampler.filter;
}

/**
 * cug_texture_options_set_filter:
 * @self: texture options
 * @filter: the filter
 *
 * Sets what the texture gives between its texels.
 */
void
cug_texture_options_set_filter (CugTextureOptions *self, CugTextureFilter filter)
{
  g_return_if_fail (CUG_IS_TEXTURE_OPTIONS (self));

  SET (self, filter, filter, PROP_FILTER);
}

/**
 * cug_texture_options_get_mipmap_filter:
 * @self: texture options
 *
 * Gets what the texture gives between its levels.
 *
 * Returns: the filter
 */
CugTextureFilter
cug_texture_options_get_mipmap_filter (CugTextureOptions *self)
{
  g_return_val_if_fail (CUG_IS_TEXTURE_OPTIONS (self), CUG_TEXTURE_FILTER_NEAREST);

  return self->sampler.mipmap_filter;
}

/**
 * cug_texture_options_set_mipmap_filter:
 * @self: texture options
 * @filter: the filter
 *
 * Sets what the texture gives between its levels.
 */
void
cug_texture_options_set_mipmap_filter (CugTextureOptions *self, CugTextureFilter filter)
{
  g_return_if_fail (CUG_IS_TEXTURE_OPTIONS (self));

  SET (self, mipmap_filter, filter, PROP_MIPMAP_FILTER);
}

/**
 * cug_texture_options_get_address_x:
 * @self: texture options
 *
 * Gets what the texture gives beyond the ends of a row.
 *
 * Returns: the mode
 */
CugAddressMode
cug_texture_options_get_address_x (CugTextureOptions *self)
{
  g_return_val_if_fail (CUG_IS_TEXTURE_OPTIONS (self), CUG_ADDRESS_MODE_CLAMP);

  return self->sampler.address[0];
}

/**
 * cug_texture_options_set_address_x:
 * @self: texture options
 * @mode: the mode
 *
 * Sets what the texture gives beyond the ends of a row.
 */
void
cug_texture_options_set_address_x (CugTextureOptions *self, CugAddressMode mode)
{
  g_return_if_fail (CUG_IS_TEXTURE_OPTIONS (self));

  SET (self, address[0], mode, PROP_ADDRESS_X);
}

/**
 * cug_texture_options_get_address_y:
 * @self: texture options
 *
 * Gets what the texture gives beyond its first and last rows.
 *
 * Returns: the mode
 */
CugAddressMode
cug_texture_options_get_address_y (CugTextureOptions *self)
{
  g_return_val_if_fail (CUG_IS_TEXTURE_OPTIONS (self), CUG_ADDRESS_MODE_CLAMP);

  return self->sampler.address[1];
}

/**
 * cug_texture_options_set_address_y:
 * @self: texture options
 * @mode: the mode
 *
 * Sets what the texture gives beyond its first and last rows.
 */
void
cug_texture_options_set_address_y (CugTextureOptions *self, CugAddressMode mode)
{
  g_return_if_fail (CUG_IS_TEXTURE_OPTIONS (self));

  SET (self, address[1], mode, PROP_ADDRESS_Y);
}

/**
 * cug_texture_options_get_address_z:
 * @self: texture options
 *
 * Gets what a 3D texture gives beyond its first and last slices.
 *
 * Returns: the mode
 */
CugAddressMode
cug_texture_options_get_address_z (CugTextureOptions *self)
{
  g_return_val_if_fail (CUG_IS_TEXTURE_OPTIONS (self), CUG_ADDRESS_MODE_CLAMP);

  return self->sampler.address[2];
}

/**
 * cug_texture_options_set_address_z:
 * @self: texture options
 * @mode: the mode
 *
 * Sets what a 3D texture gives beyond its first and last slices.
 */
void
cug_texture_options_set_address_z (CugTextureOptions *self, CugAddressMode mode)
{
  g_return_if_fail (CUG_IS_TEXTURE_OPTIONS (self));

  SET (self, address[2], mode, PROP_ADDRESS_Z);
}

/**
 * cug_texture_options_get_read_mode:
 * @self: texture options
 *
 * Gets the values that a kernel gets.
 *
 * Returns: the mode
 */
CugReadMode
cug_texture_options_get_read_mode (CugTextureOptions *self)
{
  g_return_val_if_fail (CUG_IS_TEXTURE_OPTIONS (self), CUG_READ_MODE_ELEMENT);

  return self->sampler.read_mode;
}

/**
 * cug_texture_options_set_read_mode:
 * @self: texture options
 * @mode: the mode
 *
 * Sets the values that a kernel gets.
 */
void
cug_texture_options_set_read_mode (CugTextureOptions *self, CugReadMode mode)
{
  g_return_if_fail (CUG_IS_TEXTURE_OPTIONS (self));

  SET (self, read_mode, mode, PROP_READ_MODE);
}

/**
 * cug_texture_options_get_normalized_coordinates:
 * @self: texture options
 *
 * Gets whether coordinates run from 0 to 1, rather than counting texels.
 *
 * Returns: whether they are normalized
 */
gboolean
cug_texture_options_get_normalized_coordinates (CugTextureOptions *self)
{
  g_return_val_if_fail (CUG_IS_TEXTURE_OPTIONS (self), FALSE);

  return self->sampler.normalized_coordinates;
}

/**
 * cug_texture_options_set_normalized_coordinates:
 * @self: texture options
 * @normalized: whether they are normalized
 *
 * Sets whether coordinates run from 0 to 1, rather than counting texels.
 */
void
cug_texture_options_set_normalized_coordinates (CugTextureOptions *self, gboolean normalized)
{
  g_return_if_fail (CUG_IS_TEXTURE_OPTIONS (self));

  SET (self, normalized_coordinates, normalized != FALSE, PROP_NORMALIZED_COORDINATES);
}

/**
 * cug_texture_options_set_address_mode:
 * @self: texture options
 * @mode: the mode
 *
 * Sets what the texture gives beyond its edges, for all three axes.
 */
void
cug_texture_options_set_address_mode (CugTextureOptions *self, CugAddressMode mode)
{
  cug_texture_options_set_address_x (self, mode);
  cug_texture_options_set_address_y (self, mode);
  cug_texture_options_set_address_z (self, mode);
}

/**
 * cug_texture_options_get_border_color:
 * @self: texture options
 * @red: (out) (optional): the first channel
 * @green: (out) (optional): the second channel
 * @blue: (out) (optional): the third channel
 * @alpha: (out) (optional): the fourth channel
 *
 * Gets what the border address mode gives.
 */
void
cug_texture_options_get_border_color (CugTextureOptions *self,
                                      double *red,
                                      double *green,
                                      double *blue,
                                      double *alpha)
{
  g_return_if_fail (CUG_IS_TEXTURE_OPTIONS (self));

  double *channels[] = { red, green, blue, alpha };
  for (gsize i = 0; i < G_N_ELEMENTS (channels); i++)
    if (channels[i] != NULL)
      *channels[i] = self->sampler.border_color[i];
}

/**
 * cug_texture_options_set_border_color:
 * @self: texture options
 * @red: the first channel
 * @green: the second channel
 * @blue: the third channel
 * @alpha: the fourth channel
 *
 * Sets what the border address mode gives, which is all 0 by default.
 *
 * The values are in the range that the kernel sees, so 0..1 for uint8 read as normalized.
 */
void
cug_texture_options_set_border_color (CugTextureOptions *self,
                                      double red,
                                      double green,
                                      double blue,
                                      double alpha)
{
  g_return_if_fail (CUG_IS_TEXTURE_OPTIONS (self));

  const double color[] = { red, green, blue, alpha };
  memcpy (self->sampler.border_color, color, sizeof color);
}
