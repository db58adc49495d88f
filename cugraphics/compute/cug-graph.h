/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <cugraphics/core/cug-stream.h>

G_BEGIN_DECLS

#define CUG_TYPE_GRAPH (cug_graph_get_type ())
CUG_API
G_DECLARE_FINAL_TYPE (CugGraph, cug_graph, CUG, GRAPH, CugResource)

CUG_API CugGraph *cug_graph_begin (CugStream *stream, GError **error);
CUG_API gboolean cug_graph_end (CugGraph *self, GError **error);
CUG_API gboolean cug_graph_is_capturing (CugGraph *self);

CUG_API gboolean cug_graph_launch (CugGraph *self, CugStream *stream, GError **error);

G_END_DECLS
