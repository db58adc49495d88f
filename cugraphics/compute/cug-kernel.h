/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <cugraphics/compute/cug-module.h>
#include <cugraphics/compute/cug-parameter.h>

G_BEGIN_DECLS

/**
 * CugKernelAttribute:
 * @CUG_KERNEL_ATTRIBUTE_MAX_THREADS_PER_BLOCK: the most threads that a block can have
 * @CUG_KERNEL_ATTRIBUTE_STATIC_SHARED_BYTES: the shared memory that the kernel declares
 * @CUG_KERNEL_ATTRIBUTE_MAX_DYNAMIC_SHARED_BYTES: the most shared memory that a launch can add
 * @CUG_KERNEL_ATTRIBUTE_CONSTANT_BYTES: the constant memory that the kernel uses
 * @CUG_KERNEL_ATTRIBUTE_LOCAL_BYTES: the local memory of each thread
 * @CUG_KERNEL_ATTRIBUTE_N_REGISTERS: the registers of each thread
 * @CUG_KERNEL_ATTRIBUTE_PTX_VERSION: the virtual architecture, such as 90
 * @CUG_KERNEL_ATTRIBUTE_BINARY_VERSION: the real architecture, such as 90
 *
 * A fact about a compiled kernel.
 */
typedef enum
{
  CUG_KERNEL_ATTRIBUTE_MAX_THREADS_PER_BLOCK,
  CUG_KERNEL_ATTRIBUTE_STATIC_SHARED_BYTES,
  CUG_KERNEL_ATTRIBUTE_MAX_DYNAMIC_SHARED_BYTES,
  CUG_KERNEL_ATTRIBUTE_CONSTANT_BYTES,
  CUG_KERNEL_ATTRIBUTE_LOCAL_BYTES,
  CUG_KERNEL_ATTRIBUTE_N_REGISTERS,
  CUG_KERNEL_ATTRIBUTE_PTX_VERSION,
  CUG_KERNEL_ATTRIBUTE_BINARY_VERSION,
} CugKernelAttribute;

#define CUG_TYPE_KERNEL (cug_kernel_get_type ())
CUG_API
G_DECLARE_FINAL_TYPE (CugKernel, cug_kernel, CUG, KERNEL, CugResource)

CUG_API CugKernel *cug_module_get_kernel (CugModule *self, const char *name, GError **error);
CUG_API CugKernel *cug_module_get_kernel_with_signature (CugModule *self,
                                                         const char *name,
                                                         const char *signature,
                                                         GError **error);

CUG_API const char *cug_kernel_get_name (CugKernel *self);
CUG_API const char *cug_kernel_get_symbol (CugKernel *self);
CUG_API const char *cug_kernel_get_signature (CugKernel *self);
CUG_API guint cug_kernel_get_n_parameters (CugKernel *self);
CUG_API CugParameter *cug_kernel_get_parameter (CugKernel *self, guint index, GError **error);

CUG_API int
cug_kernel_get_attribute (CugKernel *self, CugKernelAttribute attribute, GError **error);
CUG_API int
cug_kernel_get_occupancy (CugKernel *self, guint block_size, gsize shared_bytes, GError **error);
CUG_API int cug_kernel_suggest_block_size (CugKernel *self, gsize shared_bytes, GError **error);

G_END_DECLS
