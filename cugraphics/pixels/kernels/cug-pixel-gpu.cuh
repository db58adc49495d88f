/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The GPU's side of cug-pixel-platform.h. */

#pragma once

#include "cug-pixel-values.h"

/* Calls @func with a value of the type that is @size bytes long. */
template <typename Func>
CUG_PIXEL_FUNC void
with_type_of_size (int size, Func func)
{
  if (size == 16)
    func (uint4 ());
  else if (size == 8)
    func (uint2 ());
  else if (size == 4)
    func (uint32_t ());
  else if (size == 2)
    func (uint16_t ());
  else
    func (uint8_t ());
}

template <typename Type>
CUG_PIXEL_FUNC void
to_words (Type value, uint32_t *words)
{
  if constexpr (sizeof (Type) <= 4)
    words[0] = value;
  else
    {
      words[0] = value.x;
      words[1] = value.y;
    }
  if constexpr (sizeof (Type) == 16)
    {
      words[2] = value.z;
      words[3] = value.w;
    }
}

template <typename Type>
CUG_PIXEL_FUNC Type
from_words (const uint32_t *words)
{
  if constexpr (sizeof (Type) == 16)
    return make_uint4 (words[0], words[1], words[2], words[3]);
  else if constexpr (sizeof (Type) == 8)
    return make_uint2 (words[0], words[1]);
  else
    return (Type) words[0];
}

/* Loads and stores are PTX, for two reasons. The compiler splits some wide stores into words. And
 * with pointers made from integers, nvcc 13.0 never finishes optimizing the sampling kernels.
 *
 * Unless it is volatile, a load counts as arithmetic. It could then move ahead of the test that
 * guards its address, or behind a store of a conversion in place. */
CUG_PIXEL_FUNC void
load_memory (CugThread, uint64_t address, int size, uint32_t *words)
{
  if (size == 16)
    asm volatile("ld.global.v4.u32 { %0, %1, %2, %3 }, [%4];"
                 : "=r"(words[0]), "=r"(words[1]), "=r"(words[2]), "=r"(words[3])
                 : "l"(address));
  else if (size == 8)
    asm volatile("ld.global.v2.u32 { %0, %1 }, [%2];"
                 : "=r"(words[0]), "=r"(words[1])
                 : "l"(address));
  else if (size == 4)
    asm volatile("ld.global.u32 %0, [%1];" : "=r"(words[0]) : "l"(address));
  else if (size == 2)
    asm volatile("ld.global.u16 %0, [%1];" : "=r"(words[0]) : "l"(address));
  else
    asm volatile("ld.global.u8 %0, [%1];" : "=r"(words[0]) : "l"(address));
}

CUG_PIXEL_FUNC void
store_memory (CugThread, uint64_t address, int size, const uint32_t *words)
{
  if (size == 16)
    asm volatile("st.global.v4.u32 [%0], { %1, %2, %3, %4 };" ::"l"(address), "r"(words[0]),
                 "r"(words[1]), "r"(words[2]), "r"(words[3]));
  else if (size == 8)
    asm volatile("st.global.v2.u32 [%0], { %1, %2 };" ::"l"(address), "r"(words[0]), "r"(words[1]));
  else if (size == 4)
    asm volatile("st.global.u32 [%0], %1;" ::"l"(address), "r"(words[0]));
  else if (size == 2)
    asm volatile("st.global.u16 [%0], %1;" ::"l"(address), "r"(words[0]));
  else
    asm volatile("st.global.u8 [%0], %1;" ::"l"(address), "r"(words[0]));
}

/* With cudaBoundaryModeZero, an access out of bounds does nothing. The default mode would trap,
 * and the process would lose its context. */
CUG_PIXEL_FUNC void
load_surface (CugThread,
              const CugPixelSide *side,
              int place,
              int offset,
              int y,
              int size,
              uint32_t *words)
{
  with_type_of_size (size, [&] (auto value) {
    if (place == CUG_PLACE_SURFACE)
      surf2Dread (&value, side->address, offset, y, cudaBoundaryModeZero);
    else if (place == CUG_PLACE_SURFACE_3D)
      surf3Dread (&value, side->address, offset, y, side->z, cudaBoundaryModeZero);
    else
      surf2DLayeredread (&value, side->address, offset, y, side->z, cudaBoundaryModeZero);
    to_words (value, words);
  });
}

CUG_PIXEL_FUNC void
store_surface (CugThread,
               const CugPixelSide *side,
               int place,
               int offset,
               int y,
               int size,
               const uint32_t *words)
{
  with_type_of_size (size, [&] (auto value) {
    value = from_words<decltype (value)> (words);
    if (place == CUG_PLACE_SURFACE)
      surf2Dwrite (value, side->address, offset, y, cudaBoundaryModeZero);
    else if (place == CUG_PLACE_SURFACE_3D)
      surf3Dwrite (value, side->address, offset, y, side->z, cudaBoundaryModeZero);
    else
      surf2DLayeredwrite (value, side->address, offset, y, side->z, cudaBoundaryModeZero);
  });
}

extern __shared__ uint4 shared_pieces[];

CUG_PIXEL_FUNC void
exchange_pieces (CugThread thread,
                 uint32_t *words,
                 int piece_size,
                 int n_pieces,
                 int *first,
                 int *step)
{
  const unsigned start = thread.y * thread.n_lanes * n_pieces;

  with_type_of_size (piece_size, [&] (auto value) {
    using Type = decltype (value);
    auto slot = [&] (unsigned index) -> Type & {
      /* An odd @n_pieces causes no bank conflicts, so only an even one gets gaps. */
      return ((Type *) shared_pieces)[n_pieces % 2 == 0 ? index + index / 8 : index];
    };

    CUG_FOR (i, n_pieces)
      slot (start + thread.lane * n_pieces + i) = from_words<Type> (&words[i * piece_size / 4]);
    __syncwarp ();
    CUG_FOR (i, n_pieces)
      to_words (slot (start + i * thread.n_lanes + thread.lane), &words[i * piece_size / 4]);
    __syncwarp ();
  });

  *first = thread.lane;
  *step = thread.n_lanes;
}

CUG_PIXEL_FUNC int
get_first_lane (CugThread thread)
{
  return thread.lane;
}

CUG_PIXEL_FUNC int
count_turns (CugThread)
{
  return 1;
}

CUG_PIXEL_FUNC void
synchronize_warp (void)
{
  __syncwarp ();
}

CUG_PIXEL_FUNC void *
get_warp_memory (CugThread thread, int size)
{
  return &shared_pieces[thread.y * (size / sizeof (uint4))];
}

/* Atomics on one address take turns, so most warps should see that theirs is not needed. */
CUG_PIXEL_FUNC void
raise_word (CugThread thread, uint64_t address, uint32_t value)
{
  uint32_t seen;

  CUG_FOR (step, 5)
    value = max (value, __shfl_xor_sync (0xffffffff, value, 1 << step));
  asm volatile("ld.volatile.global.u32 %0, [%1];" : "=r"(seen) : "l"(address));
  if (thread.lane == 0 && value > seen)
    asm volatile("red.global.max.u32 [%0], %1;" ::"l"(address), "r"(value));
}

/* Left to itself, the compiler multiplies in 64 bits, which takes five instructions. */
CUG_PIXEL_FUNC uint64_t
add_product (uint64_t address, int32_t a, int32_t b)
{
  asm("mad.wide.s32 %0, %1, %2, %0;" : "+l"(address) : "r"(a), "r"(b));
  return address;
}

CUG_PIXEL_FUNC uint32_t
pick_bytes (uint32_t low, uint32_t high, uint32_t selector)
{
  return __byte_perm (low, high, selector);
}

/* In this form, the assembler converts two floats to halves in one instruction. */
CUG_PIXEL_FUNC uint32_t
join_halves (uint32_t low, uint32_t high)
{
  uint32_t word;

  asm("mov.b32 %0, { %1, %2 };" : "=r"(word) : "h"((uint16_t) low), "h"((uint16_t) high));
  return word;
}

CUG_PIXEL_FUNC float
float_from_bits (uint32_t bits)
{
  return __uint_as_float (bits);
}

CUG_PIXEL_FUNC uint32_t
float_to_bits (float value)
{
  return __float_as_uint (value);
}

CUG_PIXEL_FUNC float
float_from_half (uint32_t bits)
{
  float value;

  asm("cvt.f32.f16 %0, %1;" : "=f"(value) : "h"((uint16_t) bits));
  return value;
}

CUG_PIXEL_FUNC uint32_t
float_to_half (float value)
{
  uint16_t bits;

  asm("cvt.rn.f16.f32 %0, %1;" : "=h"(bits) : "f"(value));
  return bits;
}

CUG_PIXEL_FUNC double
double_from_bits (uint64_t bits)
{
  return __longlong_as_double ((long long) bits);
}

CUG_PIXEL_FUNC float
multiply_add (float a, float b, float c)
{
  return __fmaf_rn (a, b, c);
}

CUG_PIXEL_FUNC float
reciprocal (float value)
{
  float result;

  asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(result) : "f"(value));
  return result;
}

CUG_PIXEL_FUNC float
clamp_to_unit (float value)
{
  return __saturatef (value);
}

CUG_PIXEL_FUNC int32_t
round_to_signed (float value)
{
  return __float2int_rn (value);
}

CUG_PIXEL_FUNC uint32_t
round_to_unsigned (float value)
{
  return __float2uint_rn (value);
}

/* For NaN, this conversion gives the lowest integer. */
CUG_PIXEL_FUNC int64_t
round_to_wide (float value)
{
  return value != value ? 0 : __float2ll_rn (value);
}

/* A grid has at most 65535 rows of blocks, so blockIdx.z counts further rows. */
CUG_PIXEL_FUNC CugThread
get_thread (void)
{
  return { (int) (blockIdx.x * blockDim.x + threadIdx.x),
           (int) threadIdx.x,
           (int) blockDim.x,
           (int) threadIdx.y,
           (int) (blockIdx.z * gridDim.y + blockIdx.y),
           (int) blockDim.y,
           nullptr };
}

#define CUG_KERNEL(Type, name) \
  extern "C" __global__ void __launch_bounds__ (CUG_PIXEL_BLOCK_SIZE) name (const Type params)
