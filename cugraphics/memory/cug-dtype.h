/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <cugraphics/cug-version.h>

G_BEGIN_DECLS

/**
 * CugDType:
 * @CUG_DTYPE_AUTO: no type, where one can be chosen for the caller
 * @CUG_DTYPE_BOOL: one byte, 0 or 1
 * @CUG_DTYPE_INT8: signed, 8 bits
 * @CUG_DTYPE_UINT8: unsigned, 8 bits
 * @CUG_DTYPE_INT16: signed, 16 bits
 * @CUG_DTYPE_UINT16: unsigned, 16 bits
 * @CUG_DTYPE_INT32: signed, 32 bits
 * @CUG_DTYPE_UINT32: unsigned, 32 bits
 * @CUG_DTYPE_INT64: signed, 64 bits
 * @CUG_DTYPE_UINT64: unsigned, 64 bits
 * @CUG_DTYPE_FLOAT16: IEEE half precision
 * @CUG_DTYPE_BFLOAT16: the upper half of a float32
 * @CUG_DTYPE_FLOAT32: IEEE single precision
 * @CUG_DTYPE_FLOAT64: IEEE double precision
 * @CUG_DTYPE_COMPLEX64: two float32
 * @CUG_DTYPE_COMPLEX128: two float64
 *
 * The type of the elements of a tensor or an array.
 */
typedef enum /*< underscore_name=cug_dtype >*/
{
  CUG_DTYPE_AUTO,
  CUG_DTYPE_BOOL,
  CUG_DTYPE_INT8,
  CUG_DTYPE_UINT8,
  CUG_DTYPE_INT16,
  CUG_DTYPE_UINT16,
  CUG_DTYPE_INT32,
  CUG_DTYPE_UINT32,
  CUG_DTYPE_INT64,
  CUG_DTYPE_UINT64,
  CUG_DTYPE_FLOAT16,
  CUG_DTYPE_BFLOAT16,
  CUG_DTYPE_FLOAT32,
  CUG_DTYPE_FLOAT64,
  CUG_DTYPE_COMPLEX64,
  CUG_DTYPE_COMPLEX128,
} CugDType;

CUG_API gsize cug_dtype_get_size (CugDType dtype);
CUG_API const char *cug_dtype_get_name (CugDType dtype);

G_END_DECLS
