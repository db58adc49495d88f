/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include <cugraphics/gtk/view/cug-gtk-exit-private.h>
#include <cugraphics/gtk/view/cug-gtk-feed-private.h>

/* A training loop may queue many steps ahead of the GPU, and each is to be shown in its turn. Past
 * these bounds, a new still replaces the last one in the queue. */
#define MAX_QUEUED 128
#define MAX_QUEUED_BYTES ((gsize) 256 << 20)
#define MIN_QUEUED 2

/* The thread polls: the driver's waits spin, and a stream callback would hold up the producer's
 * stream until it has run. */
#define POLL_INTERVAL G_TIME_SPAN_MILLISECOND

/* It goes on polling for this long after a still, because waking it would cost the producer time. */
#define WAKEFUL_TIME (100 * G_TIME_SPAN_MILLISECOND)

/* The thread may be waiting for work that never ends, or for the one that stops it: for the release
 * thread when memory is short, or for the lock of a Python that is finalizing. */
#define STOP_TIMEOUT (5 * G_TIME_SPAN_SECOND)
#define FREE_RETRY_MILLISECONDS 100

/* The thread's own, while it runs. */
typedef struct
{
  CugGtkPainter painter;
  CugGtkPainting *last;
} Worker;

struct _CugGtkFeed
{
  GSource *source;
  int is_closed; /* atomic; set with the lock held */
  Worker worker;

  GMutex lock; /* a leaf: no still is dropped under it */
  GCond changed;
  GCond thread_ended;
  GThread *thread;
  gboolean is_running;
  gint64 stop_deadline; /* of all waits for the thread, once the feed is closed */
  GQueue queued;        /* of stills that are not known to be finished, oldest first */
  gsize queued_bytes;
  guint64 n_pushed;
  gint64 pushed_at;
  gboolean is_asleep;   /* the thread, with no time-out */
  CugGtkStill *newest;  /* that is finished */
  CugGtkStill *painted; /* last */
  guint64 drawn_serial;
  CugGtkRequest request;
  gboolean has_new_request;
  CugGtkPainting *painting; /* that has not been taken */
};

static GMutex feeds_lock;
static GSList *feeds;

static void
clear_painting (gpointer data)
{
  CugGtkPainting *self = data;

  g_free (self->readout);
  g_clear_object (&self->texture);
  g_clear_pointer (&self->palette, g_bytes_unref);
}

void
cug_gtk_painting_unref (CugGtkPainting *self)
{
  g_atomic_rc_box_release_full (self, clear_painting);
}

static gboolean
shows_same_pixels (const CugGtkPainting *self, const CugGtkPainting *other)
{
  return other != NULL && other->texture != NULL && other->serial == self->serial &&
         memcmp (&other->x, &self->x, sizeof self->x) == 0 &&
         memcmp (&other->y, &self->y, sizeof self->y) == 0;
}

static gboolean
paint_viewport (Worker *worker, const CugGtkRequest *request, CugGtkPainting *out, GError **error)
{
  CugGtkViewport viewport = request->viewport;

  cug_gtk_viewport_set_sheet (&viewport, out->width, out->height);
  if (cug_gtk_viewport_is_empty (&viewport))
    return TRUE;

  out->x = cug_gtk_viewport_side_get_span (&viewport.x, viewport.zoom);
  out->y = cug_gtk_viewport_side_get_span (&viewport.y, viewport.zoom);
  out->readout =
      cug_gtk_painter_read (&worker->painter, cug_gtk_span_find (&out->x, request->pointer_x),
                            cug_gtk_span_find (&out->y, request->pointer_y), error);
  if (out->readout == NULL)
    return FALSE;

  if (shows_same_pixels (out, worker->last))
    {
      out->texture = g_object_ref (worker->last->texture);
      out->has_nan = worker->last->has_nan;
    }
  else
    out->texture = cug_gtk_painter_paint (&worker->painter, &out->x, &out->y, &out->has_nan, error);
  return out->texture != NULL;
}

static CugGtkPainting *
paint (Worker *worker, CugGtkStill *still, const CugGtkRequest *request)
{
  CugGtkPainting *out = g_atomic_rc_box_new0 (CugGtkPainting);
  const CugGtkColoring *coloring = &worker->painter.coloring;
  g_autoptr (GError) error = NULL;

  *out = (CugGtkPainting){ still->serial, still->x.size, still->y.size, still->n_channels == 4 };
  if (cug_gtk_painter_set_still (&worker->painter, still, &error) &&
      paint_viewport (worker, request, out, &error))
    {
      out->palette = cug_gtk_painter_get_palette (&worker->painter, &error);
      out->has_labels = cug_conversion_get_color_map (coloring->conversion) == CUG_COLOR_MAP_LABELS;
      out->low = coloring->low;
      out->high = coloring->high;
    }
  if (error != NULL || out->readout == NULL)
    {
      g_free (out->readout);
      out->readout = g_strdup (error != NULL ? error->message : "");
    }

  g_clear_pointer (&worker->last, cug_gtk_painting_unref);
  worker->last = g_atomic_rc_box_acquire (out);
  return out;
}

static CugGtkStill *
ref_or_null (CugGtkStill *still)
{
  return still != NULL ? cug_gtk_still_ref (still) : NULL;
}

/* With the lock held. Passes the queue's reference on. */
static CugGtkStill *
dequeue (CugGtkFeed *self, gpointer (*pop) (GQueue *))
{
  CugGtkStill *still = pop (&self->queued);

  self->queued_bytes -= cug_tensor_get_n_bytes (still->copy);
  return still;
}

/* Makes @still the newest, and drops all before it. */
static void
accept_finished (CugGtkFeed *self, CugGtkStill *still)
{
  GSList *dropped = NULL;

  g_mutex_lock (&self->lock);
  while (self->queued.length > 0 &&
         ((CugGtkStill *) g_queue_peek_head (&self->queued))->serial <= still->serial)
    dropped = g_slist_prepend (dropped, dequeue (self, g_queue_pop_head));
  if (self->newest != NULL)
    dropped = g_slist_prepend (dropped, self->newest);
  self->newest = cug_gtk_still_ref (still);
  g_mutex_unlock (&self->lock);

  g_slist_free_full (dropped, cug_gtk_still_unref);
}

/* Asks the last still too, which may come from another stream than the first. */
static void
poll_queue (CugGtkFeed *self)
{
  for (;;)
    {
      g_mutex_lock (&self->lock);
      g_autoptr (CugGtkStill) first = ref_or_null (g_queue_peek_head (&self->queued));
      g_autoptr (CugGtkStill) last = ref_or_null (g_queue_peek_tail (&self->queued));
      g_mutex_unlock (&self->lock);

      if (last != NULL && cug_gtk_still_is_finished (last))
        {
          accept_finished (self, last);
          return;
        }
      if (first == last || !cug_gtk_still_is_finished (first))
        return;
      accept_finished (self, first);
    }
}

/* With the lock held. Until the last still is drawn, a new one is painted only for a new request, or
 * to tell its size. */
static gboolean
is_newest_due (CugGtkFeed *self)
{
  const CugGtkStill *newest = self->newest, *painted = self->painted;

  if (newest == painted || painted == NULL)
    return newest != painted;
  return !self->request.is_paused &&
         (self->has_new_request || self->drawn_serial == painted->serial ||
          newest->x.size != painted->x.size || newest->y.size != painted->y.size);
}

/* Gives the still to paint now. Otherwise it waits for a change, and gives NULL. */
static CugGtkStill *
take_job (CugGtkFeed *self, CugGtkRequest *request)
{
  g_autoptr (CugGtkStill) replaced = NULL;
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  if (is_newest_due (self))
    {
      replaced = g_steal_pointer (&self->painted);
      self->painted = cug_gtk_still_ref (self->newest);
    }
  else if (!self->has_new_request || self->painted == NULL)
    {
      const gint64 now = g_get_monotonic_time ();

      self->is_asleep = self->queued.length == 0 && now > self->pushed_at + WAKEFUL_TIME;
      if (!self->is_asleep)
        g_cond_wait_until (&self->changed, &self->lock, now + POLL_INTERVAL);
      else if (!cug_gtk_feed_is_closed (self))
        g_cond_wait (&self->changed, &self->lock);
      self->is_asleep = FALSE;
      return NULL;
    }

  *request = self->request;
  self->has_new_request = FALSE;
  return cug_gtk_still_ref (self->painted);
}

static void
deliver (CugGtkFeed *self, CugGtkPainting *painting)
{
  g_mutex_lock (&self->lock);
  g_autoptr (CugGtkPainting) replaced = self->painting;
  self->painting = painting;
  g_mutex_unlock (&self->lock);

  g_source_set_ready_time (self->source, 0);
}

static void
note_thread_end (gpointer data)
{
  CugGtkFeed *self = data;
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  self->is_running = FALSE;
  g_cond_broadcast (&self->thread_ended);
}

static gpointer
run (gpointer data)
{
  /* A destructor notes the end, since a finalizing Python may end this thread inside an unref. */
  static GPrivate own_feed = G_PRIVATE_INIT (note_thread_end);
  CugGtkFeed *self = data;

  g_private_set (&own_feed, self);
  while (!cug_gtk_feed_is_closed (self))
    {
      CugGtkRequest request;

      poll_queue (self);
      g_autoptr (CugGtkStill) still = take_job (self, &request);
      if (still != NULL)
        deliver (self, paint (&self->worker, still, &request));
    }
  return NULL;
}

static gboolean
dispatch (GSource *source, GSourceFunc func, gpointer data)
{
  g_source_set_ready_time (source, -1);
  return func (data);
}

CugGtkFeed *
cug_gtk_feed_new (GSourceFunc func, gpointer data)
{
  static GSourceFuncs source_funcs = { .dispatch = dispatch };
  CugGtkFeed *self = g_new0 (CugGtkFeed, 1);

  g_mutex_init (&self->lock);
  g_cond_init (&self->changed);
  g_cond_init (&self->thread_ended);
  self->request = (CugGtkRequest){ CUG_GTK_VIEWPORT_INIT, G_MININT, G_MININT };

  /* At the priority of redraws, so that a fast producer neither starves them nor is starved. */
  self->source = g_source_new (&source_funcs, sizeof (GSource));
  g_source_set_priority (self->source, GDK_PRIORITY_REDRAW);
  g_source_set_callback (self->source, func, data, NULL);
  g_source_attach (self->source, NULL);

  g_mutex_lock (&feeds_lock);
  feeds = g_slist_prepend (feeds, self);
  g_mutex_unlock (&feeds_lock);
  return self;
}

/* With the lock held. */
static void
tell_thread_to_end (CugGtkFeed *self)
{
  if (cug_gtk_feed_is_closed (self))
    return;
  g_atomic_int_set (&self->is_closed, TRUE);
  self->stop_deadline = g_get_monotonic_time () + STOP_TIMEOUT;
  g_cond_signal (&self->changed);
}

/* With the lock held. Gives whether the thread has ended. */
static gboolean
join_thread (CugGtkFeed *self)
{
  tell_thread_to_end (self);
  /* The thread itself comes here if it drops a context whose finalization closes the view. */
  while (self->is_running && self->thread != g_thread_self () &&
         g_cond_wait_until (&self->thread_ended, &self->lock, self->stop_deadline))
    ;
  if (!self->is_running)
    g_clear_pointer (&self->thread, g_thread_join);
  return !self->is_running;
}

void
cug_gtk_feed_stop (CugGtkFeed *self)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  tell_thread_to_end (self);
}

gboolean
cug_gtk_feed_close (CugGtkFeed *self)
{
  g_mutex_lock (&self->lock);
  if (!join_thread (self))
    {
      g_mutex_unlock (&self->lock);
      return FALSE;
    }

  g_autoptr (CugGtkStill) newest = g_steal_pointer (&self->newest);
  g_autoptr (CugGtkStill) painted = g_steal_pointer (&self->painted);
  GQueue queued = self->queued;
  g_queue_init (&self->queued);
  Worker worker = self->worker;
  self->worker = (Worker){ 0 };
  g_mutex_unlock (&self->lock);

  g_queue_clear_full (&queued, cug_gtk_still_unref);
  cug_gtk_painter_clear (&worker.painter);
  g_clear_pointer (&worker.last, cug_gtk_painting_unref);
  return TRUE;
}

gboolean
cug_gtk_feed_is_closed (CugGtkFeed *self)
{
  return g_atomic_int_get (&self->is_closed);
}

static gboolean
free_unless_running (gpointer data)
{
  CugGtkFeed *self = data;

  if (!cug_gtk_feed_close (self))
    return G_SOURCE_CONTINUE;

  g_mutex_lock (&feeds_lock);
  feeds = g_slist_remove (feeds, self);
  g_mutex_unlock (&feeds_lock);

  g_source_unref (self->source);
  g_clear_pointer (&self->painting, cug_gtk_painting_unref);
  g_cond_clear (&self->changed);
  g_cond_clear (&self->thread_ended);
  g_mutex_clear (&self->lock);
  g_free (self);
  return G_SOURCE_REMOVE;
}

void
cug_gtk_feed_free (CugGtkFeed *self)
{
  g_source_destroy (self->source);
  if (free_unless_running (self) == G_SOURCE_CONTINUE)
    g_timeout_add (FREE_RETRY_MILLISECONDS, free_unless_running, self);
}

void
cug_gtk_feed_stop_all (void)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&feeds_lock);

  /* All are told first, so that their time-outs run side by side. */
  for (GSList *each = feeds; each != NULL; each = each->next)
    cug_gtk_feed_stop (each->data);
  for (GSList *each = feeds; each != NULL; each = each->next)
    {
      CugGtkFeed *feed = each->data;

      g_mutex_lock (&feed->lock);
      join_thread (feed);
      g_mutex_unlock (&feed->lock);
    }
}

void
cug_gtk_feed_push (CugGtkFeed *self, CugGtkStill *still)
{
  cug_gtk_exit_arrange ();

  const gsize size = cug_tensor_get_n_bytes (still->copy);
  g_autoptr (CugGtkStill) replaced = NULL;
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  if (cug_gtk_feed_is_closed (self))
    return;

  if (self->queued.length >= MAX_QUEUED ||
      (self->queued.length >= MIN_QUEUED && self->queued_bytes + size > MAX_QUEUED_BYTES))
    replaced = dequeue (self, g_queue_pop_tail);
  still->serial = ++self->n_pushed;
  g_queue_push_tail (&self->queued, cug_gtk_still_ref (still));
  self->queued_bytes += size;
  self->pushed_at = g_get_monotonic_time ();

  if (self->thread == NULL)
    {
      self->is_running = TRUE;
      self->thread = g_thread_new ("cugraphics-view", run, self);
    }
  else if (self->is_asleep)
    g_cond_signal (&self->changed);
}

CugGtkStill *
cug_gtk_feed_dup_still (CugGtkFeed *self, gboolean is_latest)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  if (self->painted != NULL && !is_latest)
    return cug_gtk_still_ref (self->painted);
  return ref_or_null (self->queued.length > 0 ? g_queue_peek_tail (&self->queued) : self->newest);
}

void
cug_gtk_feed_request (CugGtkFeed *self, const CugGtkRequest *request)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  self->request = *request;
  self->has_new_request = TRUE;
  g_cond_signal (&self->changed);
}

CugGtkPainting *
cug_gtk_feed_take (CugGtkFeed *self)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  return g_steal_pointer (&self->painting);
}

void
cug_gtk_feed_note_drawn (CugGtkFeed *self, guint64 serial)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  self->drawn_serial = MAX (self->drawn_serial, serial);
  g_cond_signal (&self->changed);
}
