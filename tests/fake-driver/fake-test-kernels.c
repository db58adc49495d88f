/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "fake-twin.h"

const FakeTwin fake_test_twins[] = {
  { NULL },
};
