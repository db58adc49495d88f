/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include <cugraphics/core/native/cug-handle-private.h>
#include <cugraphics/core/native/cug-release-private.h>
#include <cugraphics/gl/context/cug-gl-drain-private.h>
#include <cugraphics/gl/context/cug-gl-exit-private.h>
#include <cugraphics/gl/context/cug-gl-headless-private.h>
#include <cugraphics/gl/context/cug-gl-object-private.h>
#include <cugraphics/gl/context/cug-gl-release-private.h>
#include <epoxy/gl.h>

/* GL does not report the end of a share group, so an abandoned context's deletions may never get to
 * run. Only this many contexts keep theirs. */
#define MAX_ABANDONED 32

/* The delay before a main context retries a release whose resource was busy. */
#define RETRY_DELAY (10 * G_TIME_SPAN_MILLISECOND)

/* The delay and the number of retries in a drain that may be the context's last. */
#define LAST_RETRY_DELAY G_TIME_SPAN_MILLISECOND
#define MAX_LAST_RETRIES 400

typedef struct
{
  CugGLReleaseFunc func;
  gpointer data;
} QueuedCall;

typedef struct
{
  CugGLObjectKind kind;
  guintptr name;
  guint label_hash; /* 0 unless the application knows the name, and may have deleted it */
} QueuedDeletion;

/* What may run from a context's queue, given the context that is current on this thread. */
typedef struct
{
  gboolean is_current;
  gboolean is_destroyed;
  CugNativeGLContext *sharer; /* the current context, if it is that one or a sibling */
  gboolean can_unregister;
} Permissions;

/* Drains an abandoned headless context. It is a native only so that its release, which is the
 * drain, runs on the release thread. */
typedef struct
{
  CugNative parent;
  CugNativeGLContext *gl;
  int attempt;
} BackgroundDrain;

static GMutex queue_lock;
static GQueue pending; /* the contexts that have something queued, each held, oldest first */
static int n_pending;  /* atomic */
static guint64 last_serial;

static _Thread_local gboolean is_in_background_drain;

static gboolean
is_abandoned (CugNativeGLContext *self)
{
  return g_atomic_int_get (&self->n_objects) == 0;
}

static gboolean
was_last_current_here (CugNativeGLContext *self)
{
  return pthread_equal (__atomic_load_n (&self->last_thread, __ATOMIC_RELAXED), pthread_self ());
}

static gboolean
is_shared_kind (CugGLObjectKind kind)
{
  return kind != CUG_GL_OBJECT_FRAMEBUFFER && kind != CUG_GL_OBJECT_VERTEX_ARRAY;
}

static gboolean
has_queued_work (const CugGLReleaseQueue *queue)
{
  return queue->calls.length > 0 || queue->deletions.length > 0 ||
         (queue->is_retired && !queue->is_sentinel_deleted);
}

static void start_background_drain (CugNativeGLContext *self, int attempt);

static void
run_background_drain (CugNative *native)
{
  BackgroundDrain *drain = (BackgroundDrain *) native;

  g_mutex_lock (&queue_lock);
  drain->gl->queue.has_background_drain = FALSE;
  g_mutex_unlock (&queue_lock);

  is_in_background_drain = TRUE;
  gboolean was_drained = !cug_gl_exit_has_begun () && cug_gl_headless_drain_here (drain->gl, FALSE);
  is_in_background_drain = FALSE;

  if (was_drained && cug_native_gl_context_has_releases (drain->gl) &&
      drain->attempt < MAX_LAST_RETRIES)
    {
      g_usleep (LAST_RETRY_DELAY);
      start_background_drain (drain->gl, drain->attempt + 1);
    }
  cug_native_unref (drain->gl);
}

static void
start_background_drain (CugNativeGLContext *self, int attempt)
{
  static const CugNativeClass drain_class = {
    .name = "release of a GL context",
    .size = sizeof (BackgroundDrain),
    .release = run_background_drain,
    .release_blocks = TRUE,
  };

  if (!self->is_headless || !is_abandoned (self))
    return;

  cug_gl_exit_prepare_thread ();
  g_mutex_lock (&queue_lock);
  gboolean is_needed = has_queued_work (&self->queue) && !self->queue.has_background_drain;
  self->queue.has_background_drain |= is_needed;
  g_mutex_unlock (&queue_lock);

  if (is_needed)
    {
      BackgroundDrain *drain = cug_native_new (&drain_class, NULL);

      drain->gl = cug_native_ref (self);
      drain->attempt = attempt;
      cug_native_unref (drain);
    }
}

/* With queue_lock held. Puts @self in the pending list, and wakes its watchers after @delay. */
static void
mark_pending (CugNativeGLContext *self, GTimeSpan delay)
{
  if (!has_queued_work (&self->queue))
    return;

  self->queue.serial = ++last_serial;
  if (!self->queue.is_pending)
    {
      self->queue.is_pending = TRUE;
      g_queue_push_tail (&pending, cug_native_ref (self));
      g_atomic_int_inc (&n_pending);
    }
  for (GSList *each = self->queue.watchers; each != NULL; each = each->next)
    g_source_set_ready_time (each->data, delay > 0 ? g_get_monotonic_time () + delay : 0);
}

/* With queue_lock held. If this gives TRUE, the caller drops the pending list's reference. */
static gboolean
remove_if_drained (CugNativeGLContext *self)
{
  if (!self->queue.is_pending || has_queued_work (&self->queue))
    return FALSE;

  self->queue.is_pending = FALSE;
  g_queue_remove (&pending, self);
  g_atomic_int_add (&n_pending, -1);
  return TRUE;
}

/* Forgets the queued deletions of abandoned contexts, except for the newest @n_kept contexts. */
static void
discard_deletions (guint n_kept)
{
  g_autoptr (GPtrArray) dropped = g_ptr_array_new_with_free_func (cug_native_unref);
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&queue_lock);
  guint n_seen = 0;

  for (GList *each = pending.tail; each != NULL;)
    {
      CugNativeGLContext *native = each->data;
      gboolean has_own_drain = native->is_headless && !g_atomic_int_get (&native->is_destroyed) &&
                               !cug_gl_exit_has_begun ();

      each = each->prev;
      if (!is_abandoned (native) || has_own_drain || native->queue.calls.length > 0 ||
          n_seen++ < n_kept)
        continue;
      g_queue_clear_full (&native->queue.deletions, g_free);
      native->queue.is_sentinel_deleted = native->queue.is_retired;
      if (remove_if_drained (native))
        g_ptr_array_add (dropped, native);
    }
}

void
cug_gl_release_discard_deletions (void)
{
  /* The first pass may drop a context's last reference, which queues the deletion of its
   * sentinel. */
  discard_deletions (0);
  discard_deletions (0);
}

/* Takes @item. Once it is queued, another thread may run it and drop the caller's reference to
 * @self, so this holds its own. */
static void
enqueue (CugNativeGLContext *self, GQueue *queue, gpointer item, GTimeSpan delay)
{
  g_autoptr (CugNativeGLContext) held = cug_native_gl_context_ref (self);

  g_mutex_lock (&queue_lock);
  g_queue_push_tail (queue, item);
  mark_pending (held, delay);
  g_mutex_unlock (&queue_lock);
  start_background_drain (held, 0);
}

/* A reference to the current context, if that is @self or a sibling that has taken its place on this
 * thread. A sibling in which the library has never worked, such as GTK's renderer, does not count. */
static CugNativeGLContext *
find_releaser (CugNativeGLContext *self)
{
  if (cug_native_gl_context_is_current (self))
    return cug_native_gl_context_ref (self);
  return was_last_current_here (self) && cug_native_gl_context_shares_current (self)
             ? cug_native_gl_context_find_current ()
             : NULL;
}

void
cug_native_gl_context_release (CugNativeGLContext *self, CugGLReleaseFunc func, gpointer data)
{
  if (!cug_driver_check_usable (NULL))
    return;

  g_autoptr (CugNativeGLContext) current = find_releaser (self);
  if (current == NULL || !func (data, current))
    enqueue (self, &self->queue.calls, g_memdup2 (&(QueuedCall){ func, data }, sizeof (QueuedCall)),
             current != NULL ? RETRY_DELAY : 0);
}

gboolean
cug_native_gl_context_may_move_pixels (CugNativeGLContext *self)
{
  return !is_in_background_drain || cug_native_gl_context_is_thread_safe (self);
}

static void
delete_object (const QueuedDeletion *object)
{
  GLuint name = (GLuint) object->name;

  if (object->label_hash != 0 && epoxy_has_gl_extension ("GL_KHR_debug") &&
      cug_gl_object_is_deleted (&(CugGLObject){ object->kind, name, object->label_hash }))
    return;

  switch (object->kind)
    {
    case CUG_GL_OBJECT_TEXTURE:
      glDeleteTextures (1, &name);
      break;
    case CUG_GL_OBJECT_BUFFER:
      glDeleteBuffers (1, &name);
      break;
    case CUG_GL_OBJECT_RENDERBUFFER:
      glDeleteRenderbuffers (1, &name);
      break;
    case CUG_GL_OBJECT_SAMPLER:
      glDeleteSamplers (1, &name);
      break;
    case CUG_GL_OBJECT_PROGRAM:
      cug_gl_delete_program (name);
      break;
    case CUG_GL_OBJECT_SYNC:
      glDeleteSync (cug_address_to_pointer (object->name));
      break;
    case CUG_GL_OBJECT_FRAMEBUFFER:
      glDeleteFramebuffers (1, &name);
      break;
    case CUG_GL_OBJECT_VERTEX_ARRAY:
      glDeleteVertexArrays (1, &name);
      break;
    }
}

void
cug_native_gl_context_delete (CugNativeGLContext *self, CugGLObjectKind kind, guintptr name)
{
  cug_native_gl_context_delete_labelled (self, kind, name, 0);
}

void
cug_native_gl_context_delete_labelled (CugNativeGLContext *self,
                                       CugGLObjectKind kind,
                                       guintptr name,
                                       guint label_hash)
{
  QueuedDeletion object = { kind, name, label_hash };

  if (name == 0 || !cug_driver_check_usable (NULL))
    return;

  g_autoptr (CugNativeGLContext) current = find_releaser (self);
  if (current == self || (current != NULL && is_shared_kind (kind)))
    delete_object (&object);
  else
    enqueue (self, &self->queue.deletions, g_memdup2 (&object, sizeof object), 0);
}

/* Runs the queued calls, and queues again those that are not ready. TRUE if any completed. */
static gboolean
run_calls (CugNativeGLContext *self, CugNativeGLContext *sharer)
{
  g_mutex_lock (&queue_lock);
  GQueue calls = self->queue.calls;
  g_queue_init (&self->queue.calls);
  g_mutex_unlock (&queue_lock);

  gboolean any = FALSE;
  for (QueuedCall *item; (item = g_queue_pop_head (&calls)) != NULL;)
    if (item->func (item->data, sharer))
      {
        any = TRUE;
        g_free (item);
      }
    else
      {
        g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&queue_lock);

        g_queue_push_tail (&self->queue.calls, item);
        mark_pending (self, RETRY_DELAY);
      }
  return any;
}

static void
run_deletions (CugNativeGLContext *self, const Permissions *permissions)
{
  GQueue due = G_QUEUE_INIT;

  g_mutex_lock (&queue_lock);
  for (guint i = self->queue.deletions.length; i > 0; i--)
    {
      QueuedDeletion *object = g_queue_pop_head (&self->queue.deletions);
      gboolean is_shared = is_shared_kind (object->kind);

      if (is_shared ? permissions->sharer != NULL : permissions->is_current)
        g_queue_push_tail (&due, object);
      else if (!is_shared && permissions->is_destroyed)
        g_free (object);
      else
        g_queue_push_tail (&self->queue.deletions, object);
    }
  gboolean is_last =
      self->queue.is_retired && !self->queue.is_sentinel_deleted &&
      (permissions->is_current || (permissions->is_destroyed && permissions->sharer != NULL));
  self->queue.is_sentinel_deleted |= is_last;
  g_mutex_unlock (&queue_lock);

  for (GList *each = due.head; each != NULL; each = each->next)
    delete_object (each->data);
  g_queue_clear_full (&due, g_free);

  if (is_last)
    cug_gl_sentinel_delete (&self->sentinel);
  if (is_last && permissions->is_current && self->is_headless)
    cug_gl_headless_destroy (self);
}

static gboolean
is_on_same_gpu (CugNativeGLContext *a, CugNativeGLContext *b)
{
  return a->binding.platform == b->binding.platform &&
         g_str_equal (a->info.renderer, b->info.renderer) &&
         memcmp (a->info.gpu_uuid, b->info.gpu_uuid, CUG_UUID_SIZE) == 0;
}

static Permissions
get_permissions (CugNativeGLContext *self, CugNativeGLContext *current)
{
  /* @current may be a newer native for the same GL context, made after @self was retired. */
  if (self == current || cug_native_gl_context_is_current (self))
    return (Permissions){ .is_current = TRUE, .sharer = self, .can_unregister = TRUE };

  /* If cuGraphicsUnregisterResource() runs while another GL context is current, the driver frees
   * the memory late. So allow an unrelated one only when @self can no longer be drained under its
   * own context. A sibling may be all that the application ever makes current again, but while
   * another thread has @self, its releases belong in the order of that thread's GL commands. */
  gboolean is_destroyed = cug_native_gl_context_is_destroyed (self);
  g_mutex_lock (&queue_lock);
  gboolean is_orphan = is_destroyed || (is_abandoned (self) && !self->queue.has_background_drain);
  g_mutex_unlock (&queue_lock);

  gboolean is_sibling = cug_gl_sentinel_is_in_group (&self->sentinel);
  return (Permissions){ .is_destroyed = is_destroyed,
                        .sharer = is_sibling ? current : NULL,
                        .can_unregister = is_sibling
                                              ? is_orphan || was_last_current_here (self)
                                              : is_orphan && is_on_same_gpu (self, current) };
}

static void
drain_with (CugNativeGLContext *self, Permissions permissions)
{
  /* One release may queue the next. */
  while (permissions.can_unregister && run_calls (self, permissions.sharer))
    ;
  run_deletions (self, &permissions);

  g_mutex_lock (&queue_lock);
  gboolean was_pending = remove_if_drained (self);
  g_mutex_unlock (&queue_lock);
  if (was_pending)
    cug_native_unref (self);
}

/* The pending contexts whose queues may have work that can run under @current. Each is held. */
static GSList *
find_candidates (CugNativeGLContext *current)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&queue_lock);
  GSList *candidates = NULL;

  for (GList *each = pending.tail; each != NULL; each = each->prev)
    {
      CugNativeGLContext *native = each->data;

      if (native == current || native->queue.calls.length > 0 ||
          native->queue.serial > current->queue.serial_seen)
        candidates = g_slist_prepend (candidates, cug_native_ref (native));
    }
  current->queue.serial_seen = last_serial;
  return candidates;
}

void
cug_native_gl_context_drain (CugNativeGLContext *self)
{
  if (G_LIKELY (g_atomic_int_get (&n_pending) == 0))
    return;

  GSList *candidates = find_candidates (self);
  for (GSList *each = candidates; each != NULL; each = each->next)
    drain_with (each->data, get_permissions (each->data, self));
  g_slist_free_full (candidates, cug_native_unref);
}

void
cug_native_gl_context_drain_under_sibling (CugNativeGLContext *self, CugNativeGLContext *sibling)
{
  g_autoptr (CugNativeGLContext) held = cug_native_gl_context_ref (self);

  drain_with (held, (Permissions){ .sharer = sibling, .can_unregister = TRUE });
}

gboolean
cug_native_gl_context_has_releases (CugNativeGLContext *self)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&queue_lock);

  return has_queued_work (&self->queue);
}

void
cug_native_gl_context_drain_and_wait (CugNativeGLContext *self)
{
  g_autoptr (CugNativeGLContext) current = find_releaser (self);

  for (int i = 0; current != NULL && i < MAX_LAST_RETRIES; i++)
    {
      cug_native_gl_context_drain (current);

      /* A link reaches this queue only after the release thread has dropped its last view, so also
       * wait for the natives there that depend on this context. */
      if (!cug_release_has_pending_for_gl (self) && !cug_native_gl_context_has_releases (self))
        return;
      g_usleep (LAST_RETRY_DELAY);
    }
}

void
cug_private_drain_current_gl_context (void)
{
  g_autoptr (CugNativeGLContext) current =
      cug_driver_check_usable (NULL) ? cug_native_gl_context_find_current () : NULL;

  if (current != NULL)
    cug_native_gl_context_drain_and_wait (current);
}

static gboolean
explain_not_current (CugNativeGLContext *self, GError **error)
{
  if (error == NULL || !cug_driver_check_usable (error))
    return FALSE;
  if (self->is_headless && is_abandoned (self))
    return CUG_FAIL (error, CLOSED,
                     _ ("The GL context is closed. Make a new one, and new objects in it."));
  if (cug_native_gl_context_is_destroyed (self))
    return CUG_FAIL (error, GL_NOT_CURRENT,
                     _ ("The GL context has been destroyed. Make new objects in a live one."));
  if (cug_gl_binding_get_current ().platform != CUG_GL_PLATFORM_NONE &&
      !cug_native_gl_context_shares_current (self))
    return CUG_FAIL (error, GL_NOT_CURRENT,
                     _ ("The GL context is not current on this thread, and shares no objects with "
                        "the one that is. Make it current, and keep objects of unrelated contexts "
                        "in separate calls."));
  return CUG_FAIL (error, GL_NOT_CURRENT,
                   _ ("The GL context is not current on this thread. Make it current, or make the "
                      "call on the thread that has it."));
}

gboolean
cug_native_gl_context_check_current (CugNativeGLContext *self, GError **error)
{
  if (G_UNLIKELY (!cug_native_gl_context_is_current (self)))
    return explain_not_current (self, error);
  cug_native_gl_context_drain (self);
  return TRUE;
}

CugNativeGLContext *
cug_native_gl_context_get_current_in_group (CugNativeGLContext *self, GError **error)
{
  CugNativeGLContext *current = NULL;

  if (G_LIKELY (cug_native_gl_context_is_current (self)))
    current = cug_native_gl_context_ref (self);
  else if (cug_native_gl_context_shares_current (self))
    current = cug_native_gl_context_get_current (error);
  else
    explain_not_current (self, error);

  if (current != NULL)
    cug_native_gl_context_drain (current);
  return current;
}

gboolean
cug_native_gl_context_shares_current (CugNativeGLContext *self)
{
  if (!cug_driver_check_usable (NULL))
    return FALSE;

  CugGLBinding current = cug_gl_binding_get_current ();
  return current.platform == self->binding.platform && !cug_gl_binding_is_destroyed (&current) &&
         cug_gl_sentinel_is_in_group (&self->sentinel);
}

void
cug_native_gl_context_watch (CugNativeGLContext *self, GSource *source)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&queue_lock);

  self->queue.watchers = g_slist_prepend (self->queue.watchers, source);
}

void
cug_native_gl_context_unwatch (CugNativeGLContext *self, GSource *source)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&queue_lock);

  self->queue.watchers = g_slist_remove (self->queue.watchers, source);
}

void
cug_native_gl_context_schedule_drain_if_abandoned (CugNativeGLContext *self)
{
  if (!is_abandoned (self))
    return;

  g_mutex_lock (&queue_lock);
  mark_pending (self, 0);
  g_mutex_unlock (&queue_lock);
  start_background_drain (self, 0);
  if (g_atomic_int_get (&n_pending) > MAX_ABANDONED)
    discard_deletions (MAX_ABANDONED);
}

gboolean
cug_native_gl_context_retire (CugNativeGLContext *self)
{
  if (self->queue.is_retired)
    return FALSE;

  gboolean is_current = cug_native_gl_context_is_current (self);
  g_mutex_lock (&queue_lock);
  self->queue.is_retired = TRUE;
  mark_pending (self, 0);
  g_mutex_unlock (&queue_lock);

  if (is_current)
    drain_with (self, get_permissions (self, self));
  else
    cug_native_gl_context_schedule_drain_if_abandoned (self);
  return TRUE;
}
