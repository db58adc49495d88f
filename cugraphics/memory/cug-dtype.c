/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include <cugraphics/memory/cug-dtype.h>

static const struct
{
  const char *name;
  gsize size;
} dtypes[] = {
  [CUG_DTYPE_AUTO] = { "auto", 0 },           [CUG_DTYPE_BOOL] = { "bool", 1 },
  [CUG_DTYPE_INT8] = { "int8", 1 },           [CUG_DTYPE_UINT8] = { "uint8", 1 },
  [CUG_DTYPE_INT16] = { "int16", 2 },         [CUG_DTYPE_UINT16] = { "uint16", 2 },
  [CUG_DTYPE_INT32] = { "int32", 4 },         [CUG_DTYPE_UINT32] = { "uint32", 4 },
  [CUG_DTYPE_INT64] = { "int64", 8 },         [CUG_DTYPE_UINT64] = { "uint64", 8 },
  [CUG_DTYPE_FLOAT16] = { "float16", 2 },     [CUG_DTYPE_BFLOAT16] = { "bfloat16", 2 },
  [CUG_DTYPE_FLOAT32] = { "float32", 4 },     [CUG_DTYPE_FLOAT64] = { "float64", 8 },
  [CUG_DTYPE_COMPLEX64] = { "complex64", 8 }, [CUG_DTYPE_COMPLEX128] = { "complex128", 16 },
};

/**
 * cug_dtype_get_size:
 * @dtype: a type
 *
 * Gets the size of one element.
 *
 * Returns: the bytes; 0 for `AUTO` and for a number that is no type
 */
gsize
cug_dtype_get_size (CugDType dtype)
{
  return (guint) dtype < G_N_ELEMENTS (dtypes) ? dtypes[dtype].size : 0;
}

/**
 * cug_dtype_get_name:
 * @dtype: a type
 *
 * Gets the type's name as NumPy and PyTorch spell it, such as `float32`.
 *
 * Returns: the name; `invalid` for a number that is no type
 */
const char *
cug_dtype_get_name (CugDType dtype)
{
  return (guint) dtype < G_N_ELEMENTS (dtypes) ? dtypes[dtype].name : "invalid";
}
