/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include <cugraphics/core/native/cug-wait-private.h>
#include <cugraphics/core/order/cug-await-private.h>
#include <cugraphics/cug-enum-types.h>
#include <cugraphics/share/cug-receiver.h>
#include <cugraphics/share/transport/cug-frame-view-private.h>
#include <cugraphics/share/transport/cug-native-receiver-private.h>
#include <cugraphics/share/transport/cug-sender-names-private.h>
#include <fcntl.h>

/**
 * CugReceiver:
 *
 * Gets the frames of a [class@CuGraphics.Sender] in another process, as read-only tensors.
 *
 * It may be made before its sender, and it finds the next sender of that name when one has gone. See
 * [Sharing](sharing.html).
 *
 * ```python
 * receiver = Cug.Receiver(context, "camera")
 * while True:
 *     with receiver.receive() as picture:
 *         model(torch.from_dlpack(picture))
 * ```
 *
 * Since: 1.2
 */
struct _CugReceiver
{
  CugResource parent_instance;
  char *name;

  /* Atomic; as of the last frame that was received. */
  guint64 frame_number;
  gint64 timestamp;
  guint64 n_missed;
};

G_DEFINE_FINAL_TYPE (CugReceiver, cug_receiver, CUG_TYPE_RESOURCE)

enum
{
  PROP_NAME = 1,
  PROP_CONNECTED,
  PROP_ROUTE,
  PROP_FRAME_NUMBER,
  PROP_TIMESTAMP,
  PROP_N_MISSED,
  N_PROPERTIES,
};

static GParamSpec *properties[N_PROPERTIES];

static void
cug_receiver_get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  CugReceiver *self = CUG_RECEIVER (object);

  switch (id)
    {
    case PROP_NAME:
      g_value_set_string (value, cug_receiver_get_name (self));
      break;
    case PROP_CONNECTED:
      g_value_set_boolean (value, cug_receiver_is_connected (self));
      break;
    case PROP_ROUTE:
      g_value_set_enum (value, cug_receiver_get_route (self));
      break;
    case PROP_FRAME_NUMBER:
      g_value_set_uint64 (value, cug_receiver_get_frame_number (self));
      break;
    case PROP_TIMESTAMP:
      g_value_set_int64 (value, cug_receiver_get_timestamp (self));
      break;
    default:
      g_value_set_uint64 (value, cug_receiver_get_n_missed (self));
      break;
    }
}

static void
cug_receiver_finalize (GObject *object)
{
  g_free (CUG_RECEIVER (object)->name);
  G_OBJECT_CLASS (cug_receiver_parent_class)->finalize (object);
}

static void
cug_receiver_class_init (CugReceiverClass *klass)
{
  const GParamFlags flags = G_PARAM_READABLE | G_PARAM_STATIC_STRINGS;
  GObjectClass *object_class = G_OBJECT_CLASS (klass);

  object_class->get_property = cug_receiver_get_property;
  object_class->finalize = cug_receiver_finalize;

  /**
   * CugReceiver:name:
   *
   * The name of the sender.
   *
   * Since: 1.2
   */
  properties[PROP_NAME] = g_param_spec_string ("name", NULL, NULL, "", flags);

  /**
   * CugReceiver:connected: (getter is_connected)
   *
   * Whether a sender is connected.
   *
   * This and the route are notified on the main context that was the thread's default when the
   * receiver was made.
   *
   * Since: 1.2
   */
  properties[PROP_CONNECTED] = g_param_spec_boolean ("connected", NULL, NULL, FALSE, flags);

  /**
   * CugReceiver:route:
   *
   * The way that frames take from the sender.
   *
   * Since: 1.2
   */
  properties[PROP_ROUTE] =
      g_param_spec_enum ("route", NULL, NULL, CUG_TYPE_SHARE_ROUTE, CUG_SHARE_ROUTE_NONE, flags);

  /**
   * CugReceiver:frame-number:
   *
   * The sender's number for the last frame that was received.
   *
   * This, the timestamp and the count of missed frames are notified on the thread that receives.
   *
   * Since: 1.2
   */
  properties[PROP_FRAME_NUMBER] =
      g_param_spec_uint64 ("frame-number", NULL, NULL, 0, G_MAXUINT64, 0, flags);

  /**
   * CugReceiver:timestamp:
   *
   * When the last frame that was received had been presented, by [func@GLib.get_monotonic_time].
   *
   * Since: 1.2
   */
  properties[PROP_TIMESTAMP] =
      g_param_spec_int64 ("timestamp", NULL, NULL, G_MININT64, G_MAXINT64, 0, flags);

  /**
   * CugReceiver:n-missed:
   *
   * How many frames were replaced by a newer one before they were received.
   *
   * Since: 1.2
   */
  properties[PROP_N_MISSED] =
      g_param_spec_uint64 ("n-missed", NULL, NULL, 0, G_MAXUINT64, 0, flags);

  g_object_class_install_properties (object_class, N_PROPERTIES, properties);
}

static void
cug_receiver_init (CugReceiver *self)
{
}

/**
 * cug_receiver_list:
 * @error: return location for an error
 *
 * Lists the names of this user's living senders. It needs no GPU.
 *
 * Returns: (transfer full) (array zero-terminated=1): the names, sorted
 *
 * Since: 1.2
 */
GStrv
cug_receiver_list (GError **error)
{
  return cug_sender_names_list (error);
}

static gboolean
notify_connection (gpointer weak_ref)
{
  g_autoptr (GObject) self = g_weak_ref_get (weak_ref);

  if (self != NULL)
    {
      g_object_notify_by_pspec (self, properties[PROP_ROUTE]);
      g_object_notify_by_pspec (self, properties[PROP_CONNECTED]);
    }
  return G_SOURCE_CONTINUE;
}

/**
 * cug_receiver_new:
 * @context: the context that is to have the tensors
 * @name: the name of a sender, which need not exist yet
 * @error: return location for an error
 *
 * Makes a receiver, which connects to the sender whenever there is one. It does not wait.
 *
 * Returns: (transfer full): the receiver
 *
 * Since: 1.2
 */
CugReceiver *
cug_receiver_new (CugContext *context, const char *name, GError **error)
{
  g_return_val_if_fail (CUG_IS_CONTEXT (context), NULL);
  g_return_val_if_fail (name != NULL, NULL);

  g_autoptr (CugNativeContext) owner = cug_context_acquire (context, error);
  if (owner == NULL || !cug_sender_names_check (name, error))
    return NULL;

  g_autoptr (CugNativeReceiver) native = cug_native_receiver_new (owner, name, error);
  CugReceiver *self =
      native != NULL ? cug_resource_new (CUG_TYPE_RECEIVER, context, native, error) : NULL;
  if (self == NULL)
    return NULL;

  self->name = g_strdup (name);
  cug_notifier_bind (native->notifier, self, notify_connection);
  return self;
}

static void
note_frame (CugReceiver *self, const CugIncomingFrame *frame, guint64 n_missed)
{
  GObject *object = G_OBJECT (self);

  __atomic_store_n (&self->frame_number, frame->number, __ATOMIC_RELAXED);
  __atomic_store_n (&self->timestamp, frame->timestamp, __ATOMIC_RELAXED);
  if (__atomic_exchange_n (&self->n_missed, n_missed, __ATOMIC_RELAXED) != n_missed)
    g_object_notify_by_pspec (object, properties[PROP_N_MISSED]);
  g_object_notify_by_pspec (object, properties[PROP_TIMESTAMP]);
  g_object_notify_by_pspec (object, properties[PROP_FRAME_NUMBER]);
}

/* Succeeds and leaves @tensor NULL if there is no new frame. */
static gboolean
try_to_receive (CugReceiver *self, GCancellable *cancellable, CugTensor **tensor, GError **error)
{
  g_autoptr (CugNativeReceiver) native = cug_resource_acquire (self, error);
  g_autoptr (CugIncomingFrame) frame = NULL;
  g_auto (CugTensorView) view = { 0 };
  GError *cause = NULL;
  guint64 n_missed;

  if (native == NULL || g_cancellable_set_error_if_cancelled (cancellable, error) ||
      !cug_native_receiver_take (native, &frame, &n_missed, error))
    return FALSE;
  if (frame == NULL)
    return TRUE;

  if (cug_incoming_frame_get_view (frame, native->parent.context, &view, &cause))
    *tensor = cug_tensor_new_for_view (cug_resource_get_context (CUG_RESOURCE (self)), &view, TRUE,
                                       &cause);
  if (*tensor != NULL)
    {
      note_frame (self, frame, n_missed);
      return TRUE;
    }

  /* A frame with a wrong descriptor would only fail again. */
  if (!g_error_matches (cause, G_IO_ERROR, G_IO_ERROR_INVALID_DATA))
    cug_native_receiver_put_back (native, frame);
  g_propagate_error (error, cause);
  return FALSE;
}

static gboolean
fail_timed_out (CugReceiver *self, GError **error)
{
  if (cug_receiver_is_connected (self))
    g_set_error (error, G_IO_ERROR, G_IO_ERROR_TIMED_OUT,
                 _ ("The sender “%s” has sent no new frame in time. Wait longer, or try again."),
                 self->name);
  else
    g_set_error (error, G_IO_ERROR, G_IO_ERROR_TIMED_OUT,
                 _ ("No sender called “%s” has answered in time. Start it; “cugraphics list” shows "
                    "the senders that there are."),
                 self->name);
  return FALSE;
}

/* Closing the receiver, or losing its context, wakes nobody. So the wait is short, as the hook needs. */
static gboolean
wait_briefly (CugReceiver *self, GCancellable *cancellable, GTimeSpan limit, GError **error)
{
  g_autoptr (CugNativeReceiver) native = cug_resource_acquire (self, error);
  if (native == NULL)
    return FALSE;

  const int cancel_fd = g_cancellable_get_fd (cancellable);
  cug_native_receiver_wait (native, cancel_fd, MIN (limit, CUG_WAIT_HOOK_INTERVAL));
  if (cancel_fd >= 0)
    g_cancellable_release_fd (cancellable);
  return TRUE;
}

/**
 * cug_receiver_receive:
 * @self: a receiver
 * @timeout: how long to wait, in microseconds; 0 does not wait, and -1 has no limit
 * @cancellable: (nullable): ends the wait
 * @error: return location for an error
 *
 * Gets the sender's latest frame, and waits if that has been received already.
 *
 * The tensor's values never change, even if the sender dies or the receiver is closed. It shows the
 * sender's own memory, unless the route is the host's or four earlier tensors are still open: then it
 * is a copy. Close it when it is no longer needed.
 *
 * With no frame in time, this gives `G_IO_ERROR_TIMED_OUT`. After any `G_IO_ERROR` the receiver goes
 * on trying, and may be asked again.
 *
 * Returns: (transfer full): a read-only tensor in device memory
 *
 * Since: 1.2
 */
CugTensor *
cug_receiver_receive (CugReceiver *self, gint64 timeout, GCancellable *cancellable, GError **error)
{
  g_return_val_if_fail (CUG_IS_RECEIVER (self), NULL);
  g_return_val_if_fail (cancellable == NULL || G_IS_CANCELLABLE (cancellable), NULL);

  if (timeout < -1)
    return CUG_FAIL_NULL (error, INVALID_ARGUMENT,
                          _ ("The time to wait is negative. Pass 0 not to wait."));

  const gint64 start = g_get_monotonic_time ();
  const GTimeSpan limit = timeout >= 0 ? timeout : CUG_WAIT_FOREVER;
  GTimeSpan next_hook_call = CUG_WAIT_HOOK_INTERVAL;
  CugTensor *tensor = NULL;

  while (try_to_receive (self, cancellable, &tensor, error) && tensor == NULL)
    {
      const GTimeSpan waited = g_get_monotonic_time () - start;
      const gboolean calls_hook = waited >= next_hook_call;

      if (calls_hook)
        next_hook_call = waited + CUG_WAIT_HOOK_INTERVAL;
      if ((waited >= limit && !fail_timed_out (self, error)) ||
          (calls_hook && !cug_call_wait_hook (error)) ||
          !wait_briefly (self, cancellable, limit - waited, error))
        break;
    }
  return tensor;
}

/* Owned by its source. It does not hold the receiver's native, so that closing can end it. */
typedef struct
{
  GTask *task;
  GSource *source;
  CugNativeContext *context; /* held while it is watched for loss */
  int ready;                 /* a copy of the native's */
} AsyncWait;

static void
stop_watching (AsyncWait *wait)
{
  if (wait->context == NULL || cug_driver_is_forked ())
    return;
  cug_native_context_unwatch_loss (wait->context, wait->source);
  g_clear_pointer (&wait->context, cug_native_unref);
}

static void
free_wait (gpointer data)
{
  AsyncWait *wait = data;

  stop_watching (wait);
  if (!cug_driver_is_forked ())
    cug_descriptor_clear (&wait->ready);
  g_object_unref (wait->task);
  g_free (wait);
}

/* Only the finish takes the frame, so a caller who has lost interest by then loses none. */
static gboolean
on_ready (gpointer data)
{
  AsyncWait *wait = data;
  GError *error = NULL;
  CugNativeReceiver *native = cug_resource_acquire (g_task_get_source_object (wait->task), &error);
  const gboolean goes_on =
      native != NULL &&
      !g_cancellable_set_error_if_cancelled (g_task_get_cancellable (wait->task), &error) &&
      !cug_native_receiver_is_ready (native);

  /* The task's callback may close the receiver or the context, and expect their release. */
  g_clear_pointer (&native, cug_native_unref);
  if (goes_on)
    return G_SOURCE_CONTINUE;

  stop_watching (wait);
  if (error != NULL)
    g_task_return_error (wait->task, error);
  else
    g_task_return_boolean (wait->task, TRUE);
  return G_SOURCE_REMOVE;
}

static gboolean
start_waiting (CugReceiver *self, GTask *task, GError **error)
{
  g_autoptr (CugNativeReceiver) native = cug_resource_acquire (self, error);
  if (native == NULL)
    return FALSE;

  const int ready = cug_descriptor_adopt (fcntl (native->ready, F_DUPFD_CLOEXEC, 0));
  if (ready < 0)
    return cug_fail_system_call ("fcntl", error);

  g_autoptr (GSource) source = cug_wakeup_source_new ("[cugraphics] frame wait");
  AsyncWait *wait = g_new (AsyncWait, 1);
  *wait =
      (AsyncWait){ g_object_ref (task), source, cug_native_ref (native->parent.context), ready };
  g_source_add_unix_fd (source, ready, G_IO_IN);
  g_source_set_callback (source, on_ready, wait, free_wait);
  if (g_task_get_cancellable (task) != NULL)
    {
      g_autoptr (GSource) child = g_cancellable_source_new (g_task_get_cancellable (task));

      g_source_set_dummy_callback (child);
      g_source_add_child_source (source, child);
    }
  cug_native_context_watch_loss (wait->context, source);
  g_source_attach (source, g_task_get_context (task));
  return TRUE;
}

/**
 * cug_receiver_receive_async:
 * @self: a receiver
 * @cancellable: (nullable): ends the wait
 * @callback: (scope async) (nullable): called on the thread's default main context
 * @user_data: data for @callback
 *
 * Waits for a frame on a main loop, with no time limit.
 *
 * See [method@CuGraphics.Receiver.receive]. Closing the receiver ends the wait with `CLOSED`.
 *
 * Since: 1.2
 */
void
cug_receiver_receive_async (CugReceiver *self,
                            GCancellable *cancellable,
                            GAsyncReadyCallback callback,
                            gpointer user_data)
{
  g_return_if_fail (CUG_IS_RECEIVER (self));
  g_return_if_fail (cancellable == NULL || G_IS_CANCELLABLE (cancellable));

  g_autoptr (GTask) task =
      cug_task_new (self, cug_receiver_receive_async, cancellable, callback, user_data);
  GError *error = NULL;

  /* A cancellation that comes after the result does not change it. */
  g_task_set_check_cancellable (task, FALSE);
  if (!start_waiting (self, task, &error))
    g_task_return_error (task, error);
}

/**
 * cug_receiver_receive_finish:
 * @self: a receiver
 * @result: what the callback was given
 * @error: return location for an error
 *
 * Ends [method@CuGraphics.Receiver.receive_async], and takes the latest frame.
 *
 * Until this call, the frame stays the next to be received. If another call has taken it meanwhile,
 * this fails with `BUSY`.
 *
 * Returns: (transfer full): a read-only tensor in device memory
 *
 * Since: 1.2
 */
CugTensor *
cug_receiver_receive_finish (CugReceiver *self, GAsyncResult *result, GError **error)
{
  g_return_val_if_fail (CUG_IS_RECEIVER (self), NULL);

  CugTensor *tensor = NULL;

  if (cug_task_check_result (result, self, cug_receiver_receive_async, error) &&
      g_task_propagate_boolean (G_TASK (result), error) &&
      try_to_receive (self, NULL, &tensor, error) && tensor == NULL)
    return CUG_FAIL_NULL (error, BUSY,
                          _ ("Another call has taken the frame that this one waited for. Receive "
                             "one at a time, or give each consumer a receiver of its own."));
  return tensor;
}

/**
 * cug_receiver_get_name:
 * @self: a receiver
 *
 * Gets the name of the sender.
 *
 * Returns: the name
 *
 * Since: 1.2
 */
const char *
cug_receiver_get_name (CugReceiver *self)
{
  g_return_val_if_fail (CUG_IS_RECEIVER (self), NULL);

  return self->name != NULL ? self->name : "";
}

/**
 * cug_receiver_is_connected: (get-property connected)
 * @self: a receiver
 *
 * Tells whether a sender is connected. The last frame of one that has gone can still be received.
 *
 * Returns: whether there is a sender
 *
 * Since: 1.2
 */
gboolean
cug_receiver_is_connected (CugReceiver *self)
{
  g_return_val_if_fail (CUG_IS_RECEIVER (self), FALSE);

  return cug_receiver_get_route (self) != CUG_SHARE_ROUTE_NONE;
}

/**
 * cug_receiver_get_route:
 * @self: a receiver
 *
 * Gets the way that frames take from the sender.
 *
 * Returns: the route, which is `NONE` while no sender is connected
 *
 * Since: 1.2
 */
CugShareRoute
cug_receiver_get_route (CugReceiver *self)
{
  g_return_val_if_fail (CUG_IS_RECEIVER (self), CUG_SHARE_ROUTE_NONE);

  g_autoptr (CugNativeReceiver) native = cug_resource_acquire (self, NULL);
  const guint route = native != NULL ? g_atomic_int_get (&native->route) : 0;

  if (route == 0)
    return CUG_SHARE_ROUTE_NONE;
  return route == CUG_WIRE_ROUTE_DEVICE ? CUG_SHARE_ROUTE_DEVICE : CUG_SHARE_ROUTE_HOST;
}

/**
 * cug_receiver_get_frame_number:
 * @self: a receiver
 *
 * Gets the number of the last frame that was received. Each sender counts its frames from 1.
 *
 * Returns: the number, or 0 before the first frame
 *
 * Since: 1.2
 */
guint64
cug_receiver_get_frame_number (CugReceiver *self)
{
  g_return_val_if_fail (CUG_IS_RECEIVER (self), 0);

  return __atomic_load_n (&self->frame_number, __ATOMIC_RELAXED);
}

/**
 * cug_receiver_get_timestamp:
 * @self: a receiver
 *
 * Gets the time at which the last frame that was received had been presented.
 *
 * Returns: microseconds on the clock of [func@GLib.get_monotonic_time], which all processes share, or
 *   0 before the first frame
 *
 * Since: 1.2
 */
gint64
cug_receiver_get_timestamp (CugReceiver *self)
{
  g_return_val_if_fail (CUG_IS_RECEIVER (self), 0);

  return __atomic_load_n (&self->timestamp, __ATOMIC_RELAXED);
}

/**
 * cug_receiver_get_n_missed:
 * @self: a receiver
 *
 * Counts the frames that were replaced by a newer one before they were received.
 *
 * The count goes up to the last frame that was received, and leaves out the frames that were presented
 * while the receiver was not connected.
 *
 * Returns: the number
 *
 * Since: 1.2
 */
guint64
cug_receiver_get_n_missed (CugReceiver *self)
{
  g_return_val_if_fail (CUG_IS_RECEIVER (self), 0);

  return __atomic_load_n (&self->n_missed, __ATOMIC_RELAXED);
}
