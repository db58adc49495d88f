/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <glib.h>

/* Of dictionaries with string keys, arrays, strings and integers. Ends in a newline. */
char *tool_json_format (GVariant *value);
