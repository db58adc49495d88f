/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "coverage.h"
#include "stress.h"
#include <signal.h>

#define N_REALMS 3
#define N_PLACES 4
#define N_GL_THREADS 2
#define CONTEXT_LIFE 4000 /* steps, on average */
#define DEFAULT_OPERATIONS 100000

static int n_operations;
static int n_threads = 8;
static int seed = 1;

/* A lock for each place, so that threads on different objects really overlap. */
typedef struct
{
  GMutex lock;
  Item item;
} Place;

/* A context and what is made from it. Now and then an argument strays in from another. */
typedef struct
{
  Place context;
  Place places[N_KINDS][N_PLACES];
} Realm;

typedef struct
{
  const Operation *operation;
  guint n_successes;
  guint n_refusals;
  GTimeSpan time;
} Counts;

typedef struct
{
  int index;
  GRand *random;
  ThreadGL gl;
  GArray *counts_by_operation;
  GThread *thread;
  const char *doing;
  int n_done;
} Worker;

static Realm realms[N_REALMS];
static GArray *lottery; /* positions in the counts_by_operation, each as often as its weight */
static int n_objects;
static Worker *workers;

static void
clear_model (gpointer model)
{
  g_rw_lock_clear (&((Model *) model)->lock);
}

static Model *
new_model (void)
{
  Model *model = g_atomic_rc_box_new0 (Model);

  g_rw_lock_init (&model->lock);
  return model;
}

static void
clear_item (Item *item)
{
  g_clear_object (&item->object);
  if (item->model != NULL)
    g_atomic_rc_box_release_full (g_steal_pointer (&item->model), clear_model);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Item, clear_item)

static Item
look (Place *place)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&place->lock);
  Item item = place->item;

  if (item.object != NULL)
    g_object_ref (item.object);
  if (item.model != NULL)
    g_atomic_rc_box_acquire (item.model);
  return item;
}

static void
uncount (gpointer unused)
{
  g_atomic_int_add (&n_objects, -1);
}

/* Takes @item, and drops what was there. */
static void
put (Place *place, Item item)
{
  if (item.object != NULL)
    {
      g_atomic_int_inc (&n_objects);
      g_object_set_data_full (item.object, "counted", &n_objects, uncount);
    }

  g_mutex_lock (&place->lock);
  g_auto (Item) old = place->item;
  place->item = item;
  g_mutex_unlock (&place->lock);
}

static int
draw (Worker *self, int n)
{
  return g_rand_int_range (self->random, 0, n);
}

static Place *
draw_place (Worker *self, Realm *realm, Kind kind)
{
  int position = draw (self, N_PLACES);

  if (draw (self, 50) == 0)
    return &realms[draw (self, N_REALMS)].places[kind][position];
  if (kind >= IMAGE && self->index < N_GL_THREADS)
    position += self->index - position % N_GL_THREADS;
  return &realm->places[kind][position];
}

static void
close_or_drop (Worker *self, Realm *realm)
{
  /* Only two threads make GL objects, and they would never get to use one. */
  Kind kind = 1 + draw (self, draw (self, 4) == 0 ? N_KINDS - 1 : IMAGE - 1);
  Place *place = draw_place (self, realm, kind);
  g_auto (Item) item = look (place);

  self->doing = "close or drop";
  if (CUG_IS_RESOURCE (item.object) && draw (self, 2) == 0)
    cug_resource_close (item.object);
  else if (CUG_IS_SWAPCHAIN_SLOT (item.object) && draw (self, 2) == 0)
    cug_swapchain_slot_close (item.object);
  else
    put (place, (Item){ 0 });
}

/* Realm 0 is on the primary context, realm 1 on a private one, and realm 2 on the last device. */
static CugContext *
new_context (Realm *realm, gboolean variation)
{
  g_autoptr (GList) devices = CUG_OK (cug_device_list (&error));

  if (realm == &realms[1])
    return CUG_OK (cug_context_new (devices->data, &error));
  if (realm == &realms[2])
    return CUG_OK (cug_context_new_primary (g_list_last (devices)->data, &error));
  if (variation)
    return CUG_OK (cug_context_get_default_for_device (devices->data, &error));
  return CUG_OK (cug_context_new_primary (devices->data, &error));
}

static void
replace_context (Worker *self, Realm *realm)
{
  g_auto (Item) old = look (&realm->context);

  self->doing = "replace a context";
  if (realm == &realms[0] || draw (self, 2) == 0)
    cug_context_close (old.object);
  put (&realm->context, (Item){ new_context (realm, draw (self, 2)) });
}

/* What a step must expect, when others close, map and replace things under it. */
static gboolean
is_refusal (const GError *error)
{
  switch (error->domain == CUG_ERROR ? error->code : -1)
    {
    case CUG_ERROR_CLOSED:
    case CUG_ERROR_WRONG_CONTEXT:
    case CUG_ERROR_BUSY:
    case CUG_ERROR_GL_NOT_CURRENT:
    case CUG_ERROR_ALREADY_MAPPED:
    case CUG_ERROR_NOT_MAPPED:
      return TRUE;
    default:
      return FALSE;
    }
}

static void
lock_models (Step *step)
{
  gboolean source_first = (guintptr) step->source_model < (guintptr) step->target_model;

  if (step->source_model != NULL && source_first)
    g_rw_lock_reader_lock (&step->source_model->lock);
  if (step->target_model != NULL)
    g_rw_lock_writer_lock (&step->target_model->lock);
  if (step->source_model != NULL && !source_first)
    g_rw_lock_reader_lock (&step->source_model->lock);
}

static void
unlock_models (Step *step)
{
  if (step->source_model != NULL)
    g_rw_lock_reader_unlock (&step->source_model->lock);
  if (step->target_model != NULL)
    g_rw_lock_writer_unlock (&step->target_model->lock);
}

static void
update_models (Step *step, const Operation *operation)
{
  if (operation->trait == VIEWS)
    step->made.model = g_atomic_rc_box_acquire (step->target_model != NULL ? step->target_model
                                                                           : step->source_model);
  else if (operation->makes != NOTHING)
    step->made.model = new_model ();

  if (operation->trait == COPIES)
    step_copied (step, operation->makes != NOTHING ? step->made.model : step->target_model);
}

static gboolean
run_step (Step *step, const Operation *operation)
{
  g_autoptr (GError) error = NULL;

  lock_models (step);
  gboolean worked = operation->run (step, &error);
  if (worked)
    update_models (step, operation);
  unlock_models (step);

  if (error != NULL && !is_refusal (error))
    g_error ("%s: %s", operation->name, error->message);
  g_assert_cmpint (worked, ==, error == NULL);
  g_assert_null (cug_test_current_context ());
  return worked;
}

/* FALSE if the draw found nothing to work on. */
static gboolean
try_operation (Worker *self, Realm *realm)
{
  guint ticket = g_array_index (lottery, guint, draw (self, (int) lottery->len));
  Counts *counts = &g_array_index (self->counts_by_operation, Counts, ticket);
  const Operation *operation = counts->operation;
  gboolean has_gl = self->index < N_GL_THREADS;

  if (!has_gl && (operation->trait == NEEDS_GL ||
                  (MAX (operation->source, operation->target) >= IMAGE && draw (self, 20) != 0)))
    return FALSE;

  g_auto (Item) context = look (&realm->context);
  g_auto (Item) stream = look (draw_place (self, realm, draw (self, 4) == 0 ? NOTHING : STREAM));
  g_auto (Item) source = look (draw_place (self, realm, operation->source));
  g_auto (Item) target = look (draw_place (self, realm, operation->target));
  if ((operation->source != NOTHING && (source.object == NULL || source.model == target.model)) ||
      (operation->target != NOTHING && target.object == NULL))
    return FALSE;

  Step step = { self->random,   has_gl ? &self->gl : NULL,
                context.object, stream.object,
                source.object,  target.object,
                source.model,   target.model };
  self->doing = operation->name;
  counts->time -= g_get_monotonic_time ();
  gboolean worked = run_step (&step, operation);
  counts->time += g_get_monotonic_time ();
  if (!worked)
    {
      counts->n_refusals++;
      clear_item (&step.made);
      return TRUE;
    }
  counts->n_successes++;
  if (operation->makes != NOTHING)
    put (draw_place (self, realm, operation->makes), step.made);
  return TRUE;
}

/* The fake driver comes with llvmpipe, which is not thread-safe: see docs/gl-contexts.md. */
static GMutexLocker *
take_turn (gboolean has_gl)
{
  static GMutex turn;

  return has_gl && cug_test_is_fake () ? g_mutex_locker_new (&turn) : NULL;
}

/* Tells a slow run from one that hangs or slows down. */
static void
note_progress (const Worker *self, int n_steps)
{
  static int n_noted;

  if (self->index == 0 && self->n_done >= (gint64) n_steps * (n_noted + 1) / 10)
    g_test_message ("Thread 0 has done %d%% in %.1f s", ++n_noted * 10, g_test_timer_elapsed ());
}

static gpointer
work (gpointer data)
{
  Worker *self = data;
  g_autoptr (GMainContext) main_context = g_main_context_new ();
  gboolean has_gl = self->index < N_GL_THREADS;

  g_main_context_push_thread_default (main_context);
  if (has_gl)
    {
      g_autoptr (GMutexLocker) turn = take_turn (has_gl);

      thread_gl_open (&self->gl);
    }

  /* Each thread has its share, however slow its operations are. */
  const int n_steps = (n_operations + n_threads - 1) / n_threads;
  for (; self->n_done < n_steps; self->n_done++)
    {
      note_progress (self, n_steps);

      g_autoptr (GMutexLocker) turn = take_turn (has_gl);
      Realm *realm = &realms[draw (self, N_REALMS)];

      if (draw (self, CONTEXT_LIFE) == 0)
        replace_context (self, realm);
      else if (has_gl && draw (self, CONTEXT_LIFE / 2) == 0)
        {
          self->doing = "replace a GL context";
          thread_gl_close (&self->gl);
          thread_gl_open (&self->gl);
        }
      else if (draw (self, 16) == 0)
        close_or_drop (self, realm);
      else if (!try_operation (self, realm))
        self->n_done--;
      if (draw (self, 16) == 0)
        g_main_context_iteration (main_context, FALSE);
    }

  g_autoptr (GMutexLocker) turn = take_turn (has_gl);
  self->doing = "finish";
  if (has_gl)
    thread_gl_close (&self->gl);
  while (g_main_context_iteration (main_context, FALSE))
    ;
  g_main_context_pop_thread_default (main_context);
  return NULL;
}

static GArray *
list_operations (void)
{
  const Operation *const tables[] = { core_operations,    memory_operations, array_operations,
                                      compute_operations, pixel_operations,  external_operations,
                                      share_operations,   gl_operations };
  GArray *counts_by_operation = g_array_new (FALSE, FALSE, sizeof (Counts));

  for (gsize i = 0; i < G_N_ELEMENTS (tables); i++)
    for (const Operation *operation = tables[i]; operation->name != NULL; operation++)
      {
        for (guint j = 0; j < operation->weight; j++)
          g_array_append_val (lottery, counts_by_operation->len);
        g_array_append_vals (counts_by_operation, &(Counts){ operation }, 1);
      }
  return counts_by_operation;
}

/* A program in which an operation is always refused would prove nothing about it. */
static void
report (void)
{
  for (guint i = 0; i < workers[0].counts_by_operation->len; i++)
    {
      Counts sum = { g_array_index (workers[0].counts_by_operation, Counts, i).operation };

      for (int j = 0; j < n_threads; j++)
        {
          sum.n_successes += g_array_index (workers[j].counts_by_operation, Counts, i).n_successes;
          sum.n_refusals += g_array_index (workers[j].counts_by_operation, Counts, i).n_refusals;
          sum.time += g_array_index (workers[j].counts_by_operation, Counts, i).time;
        }
      g_test_message ("%-24s %7u done, %7u refused, %7.2f s", sum.operation->name, sum.n_successes,
                      sum.n_refusals, (double) sum.time / G_TIME_SPAN_SECOND);
      if (sum.n_successes == 0 && n_operations >= DEFAULT_OPERATIONS)
        g_test_fail_printf ("\"%s\" never succeeded", sum.operation->name);
    }
  if (n_operations >= DEFAULT_OPERATIONS)
    coverage_check ("add a row to a table in tests/stress/*-operations.c");
}

static void
drop_everything (void)
{
  for (Realm *realm = realms; realm < realms + N_REALMS; realm++)
    {
      put (&realm->context, (Item){ 0 });
      for (Kind kind = 0; kind < N_KINDS; kind++)
        for (int i = 0; i < N_PLACES; i++)
          put (&realm->places[kind][i], (Item){ 0 });
    }

  g_autoptr (CugContext) shared = cug_test_get_default_context ();
  cug_context_close (shared);
}

static void
test_random_programs (void)
{
  /* On a real GPU, each change between the contexts takes a while. */
  if (n_operations == 0)
    n_operations = cug_test_is_fake () ? DEFAULT_OPERATIONS : DEFAULT_OPERATIONS / 10;

  workers = g_new0 (Worker, n_threads);
  g_test_message ("--operations=%d --threads=%d --program=%d", n_operations, n_threads, seed);
  /* Late enough to show a missing order, and soon enough for the steps that await a callback. */
  if (cug_test_is_fake ())
    cug_test_get_fake ()->set_delay (1000);

  lottery = g_array_new (FALSE, FALSE, sizeof (guint));
  g_autoptr (GArray) counts_by_operation = list_operations ();
  for (Realm *realm = realms; realm < realms + N_REALMS; realm++)
    put (&realm->context, (Item){ new_context (realm, FALSE) });

  g_test_timer_start ();
  for (int i = 0; i < n_threads; i++)
    {
      workers[i].index = i;
      workers[i].doing = "start";
      workers[i].random = g_rand_new_with_seed_array ((guint32[]){ seed, i }, 2);
      workers[i].counts_by_operation = g_array_copy (counts_by_operation);
      workers[i].thread = g_thread_new ("worker", work, &workers[i]);
    }
  for (int i = 0; i < n_threads; i++)
    g_thread_join (workers[i].thread);
  report ();
  for (int i = 0; i < n_threads; i++)
    {
      g_rand_free (workers[i].random);
      g_array_unref (workers[i].counts_by_operation);
    }
  g_array_unref (lottery);

  drop_everything ();
  cug_test_assert_nothing_alive ();
  g_assert_cmpint (g_atomic_int_get (&n_objects), ==, 0);
}

/* After a failed check or a timeout, this is all that tells where the threads were. */
static void
tell_progress (int number)
{
  for (int i = 0; workers != NULL && i < n_threads; i++)
    g_printerr ("Thread %d, step %d: %s\n", i, workers[i].n_done, workers[i].doing);
  g_assert_no_errno (raise (number));
}

int
main (int argc, char **argv)
{
  static const GOptionEntry entries[] = {
    { "operations", 0, 0, G_OPTION_ARG_INT, &n_operations, "How many, on all threads", "N" },
    { "threads", 0, 0, G_OPTION_ARG_INT, &n_threads, "With 1, a run can be repeated", "N" },
    { "program", 0, 0, G_OPTION_ARG_INT, &seed, "The seed", "N" },
    { NULL },
  };

  cug_test_init_with_options (&argc, &argv, entries);
  cug_test_use_private_runtime_dir ();
  coverage_start ();
  g_assert_cmpint (n_threads, >, 0);

  struct sigaction action = { .sa_handler = tell_progress, .sa_flags = SA_RESETHAND };
  sigaction (SIGABRT, &action, NULL);
  sigaction (SIGTERM, &action, NULL);

  g_test_add_func ("/stress/random-programs", test_random_programs);

  return g_test_run ();
}
