/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include <cugraphics/share/transport/cug-native-receiver-private.h>
#include <cugraphics/share/transport/cug-sender-names-private.h>
#include <cugraphics/share/transport/cug-shared-memory-private.h>
#include <sys/eventfd.h>

/* Between attempts to connect: while there is no sender, and after an error. */
#define CONNECT_PAUSE (25 * G_TIME_SPAN_MILLISECOND)
#define ERROR_PAUSE (500 * G_TIME_SPAN_MILLISECOND)

/* Natives to drop once the lock is free. Declare such a list before the locker. */
typedef GSList *Dropped;

static void
drop_all (Dropped *dropped)
{
  g_slist_free_full (*dropped, cug_native_unref);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Dropped, drop_all)

/* With the lock held, as are the next four: shows the state to those who do not take the lock. */
static void
publish_state (CugNativeReceiver *self)
{
  const gboolean is_ready = self->latest != NULL || self->error != NULL;
  const guint route = self->connection != NULL ? self->connection->route : 0;
  eventfd_t count;

  if (route != (guint) g_atomic_int_get (&self->route))
    {
      g_atomic_int_set (&self->route, route);
      cug_notifier_queue (self->notifier);
    }
  if (is_ready && !self->is_ready)
    eventfd_write (self->ready, 1);
  else if (!is_ready && self->is_ready)
    eventfd_read (self->ready, &count);
  self->is_ready = is_ready;
}

/* Takes @error, which may be NULL. */
static void
try_again_later (CugNativeReceiver *self, GError *error)
{
  self->next_attempt = g_get_monotonic_time () + (error != NULL ? ERROR_PAUSE : CONNECT_PAUSE);
  if (error == NULL)
    return;
  g_clear_error (&self->error);
  self->error = error;
}

static void
leave_connection (CugNativeReceiver *self, Dropped *dropped)
{
  if (self->connection == NULL)
    return;
  cug_connection_leave (self->connection, dropped);
  *dropped = g_slist_prepend (*dropped, g_steal_pointer (&self->connection));
}

/* Takes @frame. */
static void
set_latest (CugNativeReceiver *self, CugIncomingFrame *frame, Dropped *dropped)
{
  self->n_missed += frame->n_skipped + (self->latest != NULL);
  if (self->latest != NULL)
    *dropped = g_slist_prepend (*dropped, self->latest);
  self->latest = frame;
  g_clear_error (&self->error);
}

/* Gives FALSE if the connection has ended. */
static gboolean
read_messages (CugNativeReceiver *self, Dropped *dropped)
{
  for (guint i = 0; self->connection != NULL && i < CUG_MESSAGES_PER_TURN; i++)
    {
      CugIncomingFrame *frame;
      GError *error = NULL;
      CugChannelStatus status = cug_connection_read (self->connection, &frame, dropped, &error);

      if (frame != NULL)
        set_latest (self, frame, dropped);
      if (status == CUG_CHANNEL_EMPTY)
        break;
      if (status != CUG_CHANNEL_MESSAGE)
        {
          leave_connection (self, dropped);
          try_again_later (self, error);
          return FALSE;
        }
    }
  return TRUE;
}

/* Only the thread connects, once it has started. */
static gboolean
try_to_connect (CugNativeReceiver *self, GError **error)
{
  int socket;

  if (!cug_sender_names_connect (self->name, &socket, error))
    return FALSE;

  CugConnection *connection = socket >= 0 ? cug_connection_new (socket, &self->hello) : NULL;
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);
  self->connection = connection;
  try_again_later (self, NULL);
  return TRUE;
}

/* A reference, which keeps the socket open during a poll, or NULL. */
static CugConnection *
get_connection (CugNativeReceiver *self, GTimeSpan *until_attempt)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  if (until_attempt != NULL)
    *until_attempt = self->next_attempt - g_get_monotonic_time ();
  return self->connection != NULL ? cug_native_ref (self->connection) : NULL;
}

static void
take_turn (CugNativeReceiver *self, CugSocketThread *thread)
{
  GTimeSpan until_attempt;
  g_autoptr (CugConnection) connection = get_connection (self, &until_attempt);
  struct pollfd fds[] = { { 0 }, { connection != NULL ? connection->socket : -1, POLLIN } };
  GError *error = NULL;

  if (connection != NULL || until_attempt > 0)
    cug_socket_thread_poll (thread, fds, G_N_ELEMENTS (fds),
                            connection != NULL ? -1 : until_attempt);
  else
    try_to_connect (self, &error);

  g_auto (Dropped) dropped = NULL;
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);
  if (error != NULL)
    try_again_later (self, error);
  read_messages (self, &dropped);
  publish_state (self);
}

static void
serve (CugSocketThread *thread, gpointer data)
{
  while (!cug_socket_thread_is_stopping (thread))
    take_turn (data, thread);
}

/* The thread makes no driver call, so joining it does not wait for the GPU. */
static void
finalize (CugNative *native)
{
  CugNativeReceiver *self = (CugNativeReceiver *) native;
  g_auto (Dropped) dropped = NULL;

  g_clear_pointer (&self->thread, cug_socket_thread_free);
  leave_connection (self, &dropped);
  g_clear_pointer (&self->latest, cug_native_unref);
  g_clear_error (&self->error);
  if (self->ready >= 0)
    eventfd_write (self->ready, 1);
  cug_descriptor_clear (&self->ready);
  cug_notifier_free (self->notifier);
  g_mutex_clear (&self->lock);
  g_free (self->name);
}

static gboolean
write_hello (CugHelloMessage *hello, CugNativeContext *context, GError **error)
{
  gboolean has_vmm;

  if (!cug_shared_memory_query_device (context, &has_vmm, error))
    return FALSE;

  *hello = (CugHelloMessage){ CUG_PROTOCOL_VERSION, CUG_PROTOCOL_VERSION, CUG_WIRE_ROUTE_HOST };
  if (has_vmm && !(cug_debug_flags & CUG_DEBUG_HOST_SHARING))
    hello->routes |= CUG_WIRE_ROUTE_DEVICE;
  memcpy (hello->device_uuid, context->device->uuid.bytes, sizeof hello->device_uuid);
  return TRUE;
}

CugNativeReceiver *
cug_native_receiver_new (CugNativeContext *context, const char *name, GError **error)
{
  static const CugNativeClass receiver_class = { "Receiver", sizeof (CugNativeReceiver),
                                                 .finalize = finalize };
  g_autoptr (CugNativeReceiver) self = cug_native_new (&receiver_class, context);

  g_mutex_init (&self->lock);
  self->name = g_strdup (name);
  self->notifier = cug_notifier_new ();
  self->ready = cug_descriptor_adopt (eventfd (0, EFD_CLOEXEC | EFD_NONBLOCK));
  if ((self->ready < 0 && !cug_fail_system_call ("eventfd", error)) ||
      !write_hello (&self->hello, context, error) || !try_to_connect (self, error) ||
      (self->thread = cug_socket_thread_new ("cug-receiver", serve, self, error)) == NULL)
    return NULL;
  return g_steal_pointer (&self);
}

gboolean
cug_native_receiver_is_ready (CugNativeReceiver *self)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  return self->is_ready;
}

/* The caller reads the socket too, so that a frame need not wait for a second thread to wake. */
gboolean
cug_native_receiver_take (CugNativeReceiver *self,
                          CugIncomingFrame **frame,
                          guint64 *n_missed,
                          GError **error)
{
  g_auto (Dropped) dropped = NULL;
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  if (!read_messages (self, &dropped))
    cug_socket_thread_wake (self->thread);
  *frame = g_steal_pointer (&self->latest);
  *n_missed = self->n_missed;

  const gboolean has_failed = *frame == NULL && self->error != NULL;
  if (has_failed)
    g_propagate_error (error, g_steal_pointer (&self->error));
  publish_state (self);
  return !has_failed;
}

void
cug_native_receiver_put_back (CugNativeReceiver *self, CugIncomingFrame *frame)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  if (self->latest == NULL)
    self->latest = cug_native_ref (frame);
  else
    self->n_missed++;
  publish_state (self);
}

void
cug_native_receiver_wait (CugNativeReceiver *self, int cancel_fd, GTimeSpan timeout)
{
  g_autoptr (CugConnection) connection = get_connection (self, NULL);
  struct pollfd fds[] = {
    { self->ready, POLLIN },
    { connection != NULL ? connection->socket : -1, POLLIN },
    { cancel_fd, POLLIN },
  };

  cug_poll (fds, G_N_ELEMENTS (fds), timeout);
}
