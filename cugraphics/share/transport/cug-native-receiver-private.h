/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The native behind a CugReceiver. Its thread connects to the sender, again and again if need be, and
 * keeps the latest frame while it gives older ones back. So a receiver that is slow, or idle, finds the
 * newest frame whenever it asks. */

#pragma once

#include <cugraphics/share/transport/cug-connection-private.h>
#include <cugraphics/share/transport/cug-notifier-private.h>
#include <cugraphics/share/transport/cug-socket-thread-private.h>

typedef struct
{
  CugNative parent;
  CugNotifier *notifier; /* of changes to @route */
  guint route;           /* atomic; that of the connection, or 0 */

  /* An eventfd that is readable while there is a frame or an error to take, and after the release. */
  int ready;

  /*< private >*/
  char *name;
  CugHelloMessage hello;
  CugSocketThread *thread;

  GMutex lock;
  CugConnection *connection; /* held, or NULL */
  gint64 next_attempt;       /* to connect */
  CugIncomingFrame *latest;  /* held, or NULL; not taken yet */
  GError *error;             /* not taken yet */
  guint64 n_missed;
  gboolean is_ready;
} CugNativeReceiver;

G_DEFINE_AUTOPTR_CLEANUP_FUNC (CugNativeReceiver, cug_native_unref)

CugNativeReceiver *
cug_native_receiver_new (CugNativeContext *context, const char *name, GError **error);

/* Whether there is a frame or an error to take. */
gboolean cug_native_receiver_is_ready (CugNativeReceiver *self);

/* Takes the latest frame, or else an error that ended a connection. With neither, it succeeds and
 * leaves @frame NULL. @n_missed counts the frames before that one that were never taken. */
gboolean cug_native_receiver_take (CugNativeReceiver *self,
                                   CugIncomingFrame **frame,
                                   guint64 *n_missed,
                                   GError **error);

/* For a frame that could not be given to the application, so that the next call can try again. */
void cug_native_receiver_put_back (CugNativeReceiver *self, CugIncomingFrame *frame);

/* Waits until there may be something to take, or until @cancel_fd, unless it is -1, is readable. */
void cug_native_receiver_wait (CugNativeReceiver *self, int cancel_fd, GTimeSpan timeout);
