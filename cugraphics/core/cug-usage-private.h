/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Which streams wrote and read a native, so that later work and the release can wait for them. */

#pragma once

#include <cugraphics/driver/cug-driver-private.h>

typedef struct _CugNativeStream CugNativeStream;

typedef enum
{
  CUG_ACCESS_READ,
  CUG_ACCESS_WRITE, /* may read as well */
} CugAccess;

typedef struct
{
  CugNativeStream *stream; /* held */
  guint64 last_ticket;
  guint64 write_ticket; /* 0 if it only read */
  guint64 writes_seen;  /* how many writes this stream is known to follow */
} CugUse;

typedef struct
{
  GMutex lock;
  guint n_uses;
  guint capacity;
  CugUse *more; /* replaces @first once there are several */
  CugUse first;
  guint64 n_writes;
  guint64 n_commits;
} CugUsage;

/* What a stream was ordered after, to tell at commit whether another thread came between. */
typedef struct
{
  guint64 n_writes;
  guint64 n_commits;
} CugUsageStamp;

/* Makes @stream wait for what conflicts with @access. With no @stream, the host waits. */
gboolean cug_usage_order (CugUsage *self,
                          CugAccess access,
                          CugNativeStream *stream,
                          CugUsageStamp *stamp,
                          GError **error);

/* Notes that the work with @ticket on @stream has @access. With no @stamp, it waited for nothing. */
void cug_usage_commit (CugUsage *self,
                       CugAccess access,
                       CugNativeStream *stream,
                       guint64 ticket,
                       const CugUsageStamp *stamp);

typedef enum
{
  CUG_PROGRESS_DONE,
  CUG_PROGRESS_RUNNING,
  CUG_PROGRESS_STALLED, /* unknown until another library's stream capture ends */
} CugProgress;

CugProgress cug_usage_poll (CugUsage *self);

/* For a native that nothing refers to any more. */
static inline CugUse *
cug_usage_get_uses (CugUsage *self)
{
  return self->more != NULL ? self->more : &self->first;
}

void cug_usage_clear (CugUsage *self);
