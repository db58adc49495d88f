/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* What docs/conversion.md promises, in double precision and with none of the library's code. */

#pragma once

#include "pixel-case.h"

/* Where a right answer lies, given that the library computes in float32. */
typedef struct
{
  double low;
  double high;
} Bounds;

double number_load (CugDType dtype, gconstpointer element);

/* Mostly numbers that mean something as a colour, and some beyond. */
void number_store_random (const Side *side, gpointer element, GRand *random);

/* @stored holds the source's numbers, or its Y, U and V. @result gets the target's. */
void reference_convert (const PixelCase *test, const double stored[4], Bounds result[4]);
