/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* One launch takes either a range of one source's pictures, or a list of items from any sources.
 * kernels/cug-pixel-sampling.h defines cell, kind and item. */

#include <cugraphics/pixels/plan/cug-pixel-arithmetic-private.h>
#include <cugraphics/pixels/plan/cug-pixel-sides-private.h>
#include <cugraphics/pixels/plan/cug-sampling-launch-private.h>
#include <cugraphics/pixels/plan/cug-yuv-matrix-private.h>

/* CUDA's limit on gridDim.y. Taller pictures take further launches. */
#define MAX_GRID_HEIGHT 65535

/* About as many as a large GPU runs at once. */
#define PLENTY_OF_WARPS 8192

/* The fat binary of kernels/cug-sampling-kernels.cu. */
extern const unsigned long long cug_sampling_code[];

#define KERNEL_FIND_EXTREMES G_N_ELEMENTS (variants)
#define KERNEL_NAME(...) G_STRINGIFY (CUG_SAMPLING_NAME (__VA_ARGS__)),
#define KERNEL_VARIANT(...) CUG_SAMPLING_VARIANT (__VA_ARGS__),

static const CugSamplingVariant variants[] = { CUG_SAMPLING_VARIANTS (KERNEL_VARIANT) };
static const char *const kernel_names[] = { CUG_SAMPLING_VARIANTS (
    KERNEL_NAME) "cug_pixels_find_extremes" };

static const char *
get_kernel_name (guint index)
{
  return kernel_names[index];
}

const CugBuiltInModule cug_sampling_module = CUG_BUILT_IN_MODULE ("sampling kernels",
                                                                  cug_sampling_code,
                                                                  G_N_ELEMENTS (kernel_names),
                                                                  get_kernel_name);

/* A source, as the kernels reach it. */
typedef struct
{
  const CugPicture *picture;
  const CUsurfObject *layer_surfaces;
  CugPixelSide side;
  CugPixelChroma chroma;
  CugPixelSequence sequence;
  CugSize size;
  int n_pictures;
} Source;

typedef struct
{
  const CugPixelPlan *plan;
  CugWork *work;
  const CUfunction *kernels;
  const CUsurfObject *target_layers;
  CugPixelSide target;
  gboolean finds_extremes; /* whether this is the pass before the conversion */
  int next_cell;           /* the first that has not been launched */

  /* Of the launch that is being put together. */
  Source kind_sources[CUG_MAX_LAUNCH_KINDS]; /* the first of each kind */
  int n_kinds;
  CugSize largest;
  CugSampling sampling;
} Launcher;

static CugPixelSequence
get_sequence (const CugPicture *picture,
              const CugPixelSide *side,
              gboolean has_tiles,
              CugSize tiles)
{
  if (has_tiles)
    return (CugPixelSequence){ .n_columns = tiles.width };
  if (picture->n_pictures <= 1)
    return (CugPixelSequence){ 0 };
  return (CugPixelSequence){ .stride = picture->batch_stride,
                             .layer_step = side->place >= CUG_PLACE_SURFACE_3D };
}

static Source
describe_source (const Launcher *self, const CugPicture *picture, const CugImageStorage *storage)
{
  const CugPixelCells *cells = &self->plan->cells;
  const gboolean has_boxes = self->plan->boxes.planes[0].memory != NULL;
  Source source = {
    .picture = picture,
    .layer_surfaces = storage != NULL ? storage->layer_surfaces : NULL,
    .size = cug_pixel_cells_get_source_size (cells, picture),
    .n_pictures = cells->is_split || (has_boxes && !self->finds_extremes) ? cells->n_pictures
                                                                          : picture->n_pictures,
  };

  cug_pixel_side_init (&source.side, &source.chroma, picture, storage);
  cug_pixel_side_prepare_for_sampling (&source.side, picture->batch_stride);
  source.sequence = get_sequence (picture, &source.side, cells->is_split, cells->split);
  return source;
}

static CugSampledForm
get_sampled_form (const Launcher *self)
{
  const CugPixelSide *side = &self->sampling.kinds[0].params.source;

  if (self->n_kinds > 1 || cug_conversion_settings_interprets (&self->plan->settings) ||
      side->form.encoding != CUG_ENCODING_UNORM || side->form.size != 1)
    return CUG_SAMPLED_ANY;
  if (side->form.packing == CUG_PACKING_PACKED && side->form.channels == 4 &&
      side->pixel_stride == 4)
    return CUG_SAMPLED_RGBA8;
  return side->form.packing == CUG_PACKING_NV12 && !self->sampling.interpolates_chroma
             ? CUG_SAMPLED_NV12
             : CUG_SAMPLED_ANY;
}

static gboolean
has_rgb_target (const CugPixelKind *kind)
{
  const CugPixelForm *form = &kind->params.target.form;

  return form->packing == CUG_PACKING_PLANAR && form->channels == 3 &&
         kind->widening == CUG_WIDENING_NONE &&
         !(kind->params.steps & ~(CUG_RGB_STEPS | CUG_STEP_MAKE_OPAQUE));
}

static guint
find_kernel (const Launcher *self, CugPixelFilter filter)
{
  CugSamplingVariant wanted = { filter, get_sampled_form (self), CUG_SAMPLED_TO_ANY };
  guint index = 0;

  if (wanted.source != CUG_SAMPLED_ANY && has_rgb_target (self->sampling.kinds))
    wanted.target = CUG_SAMPLED_TO_RGB;
  while (memcmp (&variants[index], &wanted, sizeof wanted) != 0)
    index++;
  return index;
}

/* With antialias, a warp's columns should need whole strips of the source. Two strips waste less at
 * their edges, but one makes more warps. The number is even, for the sake of a frame's chroma. */
static int
choose_warp_columns (const Launcher *self, int n_cells)
{
  const CugSampling *sampling = &self->sampling;

  /* Only the GPU knows how large boxes are. */
  const double scale =
      sampling->boxes.address != 0 ? 2 : MAX ((double) self->largest.width / sampling->width, 1);
  const double n_strips =
      scale * sampling->width / CUG_WARP_COLUMNS * n_cells * sampling->height / CUG_PIXEL_ROWS;
  const int room = CUG_WARP_COLUMNS * (n_strips >= 2 * PLENTY_OF_WARPS ? 2 : 1);
  const int most = CLAMP ((int) ((room - 1) / scale - 1), 2, CUG_WARP_COLUMNS) & ~1;

  return (int) (cug_divide_up (sampling->width, cug_divide_up (sampling->width, most)) + 1) & ~1;
}

/* A surface is tiled, and stores along a single row of it are slow. */
static guint
choose_block_width (const Launcher *self)
{
  const int n_runs = (int) cug_divide_up (self->sampling.width, CUG_PIXEL_RUN);

  if (n_runs <= 8)
    return 8;
  return n_runs <= 16 || self->target.place != CUG_PLACE_MEMORY ? 16 : CUG_PIXEL_WARP_SIZE;
}

static gboolean
launch_kernel (Launcher *self, int n_cells, GError **error)
{
  const CugPixelFilter filter = (int) self->plan->settings.filter - CUG_RESIZE_FILTER_NEAREST;
  CugSampling *sampling = &self->sampling;
  CugSize size = { sampling->width, sampling->height };
  guint kernel = find_kernel (self, filter);
  guint block_width = CUG_PIXEL_WARP_SIZE;
  guint shared_bytes = 0;

  sampling->block_columns = CUG_WARP_COLUMNS;
  if (self->finds_extremes)
    {
      kernel = KERNEL_FIND_EXTREMES;
      size = self->largest;
    }
  else if (filter == CUG_PIXEL_FILTER_ANTIALIAS)
    {
      sampling->block_columns = choose_warp_columns (self, n_cells);
      shared_bytes = CUG_PIXEL_BLOCK_SIZE / CUG_PIXEL_WARP_SIZE * CUG_WARP_MEMORY_SIZE;
    }
  else
    {
      block_width = choose_block_width (self);
      sampling->block_columns = (int) block_width * CUG_PIXEL_RUN;
    }

  const guint block_height = CUG_PIXEL_BLOCK_SIZE / block_width;
  const guint block_rows = block_height * CUG_PIXEL_ROWS;
  void *parameters[] = { sampling };

  for (int row = 0; row < size.height; row += (int) (MAX_GRID_HEIGHT * block_rows))
    {
      sampling->first_row = row;
      if (!CUG_CALL (self->work->context, error, LaunchKernel, self->kernels[kernel],
                     cug_divide_up (size.width, sampling->block_columns),
                     MIN (cug_divide_up (size.height - row, block_rows), MAX_GRID_HEIGHT), n_cells,
                     block_width, block_height, 1, shared_bytes, self->work->handle, parameters,
                     NULL))
        return FALSE;
    }
  return TRUE;
}

static gboolean
keeps_wide_bits (const CugPixelKind *kind)
{
  return kind->params.source.form.size == 8 && kind->widening != CUG_WIDENING_NONE &&
         !kind->params.is_arithmetic;
}

/* The kernels hold 32 bits of an element, so from int64 to int64 each half takes a launch. */
static gboolean
launch_halves (Launcher *self, int n_cells, GError **error)
{
  CugPixelKind *kind = &self->sampling.kinds[0];
  CugPixelParams *params = &kind->params;

  params->source.form = kind->fetched;
  kind->widening = CUG_WIDENING_NONE;
  if (!launch_kernel (self, n_cells, error))
    return FALSE;

  params->source.address += sizeof (guint32);
  params->target.address += sizeof (guint32);
  params->opaque = 0;
  for (int c = 0; c < CUG_MAX_CHANNELS; c++)
    kind->fill[c] >>= 32;
  return launch_kernel (self, n_cells, error);
}

/* Launches what has been put together, if anything, and starts afresh. */
static gboolean
flush (Launcher *self, GError **error)
{
  const CugPixelCells *cells = &self->plan->cells;
  CugSampling *sampling = &self->sampling;
  int n_cells = sampling->n_pictures;
  gboolean ok = TRUE;

  if (self->n_kinds == 0)
    return TRUE;

  sampling->targets.first = self->next_cell;
  if (cells->is_grid && !self->finds_extremes && self->next_cell + n_cells == cells->n_pictures)
    n_cells = cells->grid.width * cells->grid.height - self->next_cell;
  if (n_cells > 0)
    ok = keeps_wide_bits (sampling->kinds) ? launch_halves (self, n_cells, error)
                                           : launch_kernel (self, n_cells, error);

  self->next_cell += sampling->n_pictures;
  self->n_kinds = sampling->n_pictures = sampling->has_items = 0;
  self->largest = (CugSize){ 0 };
  sampling->sources = (CugPixelSequence){ 0 };
  return ok;
}

static CugPixelKind *
add_kind (Launcher *self, const Source *source)
{
  const CugPixelPlan *plan = self->plan;
  CugPixelKind *kind = &self->sampling.kinds[self->n_kinds];

  self->kind_sources[self->n_kinds++] = *source;
  kind->params = (CugPixelParams){
    source->side, self->target, { source->chroma }, source->size.width, source->size.height
  };
  cug_pixel_arithmetic_set (&kind->params, source->picture, &plan->target, &plan->settings);
  cug_pixel_arithmetic_set_for_sampling (kind, source->picture, &plan->target, &plan->settings);
  return kind;
}

/* Launches @count pictures of @source by themselves. With a surface for each layer on either side,
 * @count is 1. */
static gboolean
launch_range (Launcher *self, const Source *source, int first, int count, GError **error)
{
  if (!flush (self, error))
    return FALSE;

  CugPixelParams *params = &add_kind (self, source)->params;
  if (source->layer_surfaces != NULL)
    params->source.address = source->layer_surfaces[first];
  if (self->target_layers != NULL && !self->finds_extremes)
    params->target.address = self->target_layers[self->next_cell];
  self->sampling.sources = source->sequence;
  self->sampling.sources.first = first;
  self->sampling.n_pictures = count;
  self->largest = source->size;
  return flush (self, error);
}

/* Whether two sources differ only in what an item holds. Being without gaps counts too, since a
 * variant may assume it. */
static gboolean
is_same_kind (const Source *a, const Source *b)
{
  const CugPicture *one = a->picture, *other = b->picture;

  return one->kind == other->kind && one->format.dtype == other->format.dtype &&
         one->format.is_normalized == other->format.is_normalized &&
         one->format.is_bgra == other->format.is_bgra &&
         one->format.channels == other->format.channels && one->color_space == other->color_space &&
         memcmp (&a->side.form, &b->side.form, sizeof (CugPixelForm)) == 0 &&
         a->side.place == b->side.place &&
         (a->side.pixel_stride == 4) == (b->side.pixel_stride == 4);
}

static gboolean
can_be_items (const Launcher *self, const Source *source)
{
  return source->n_pictures > 0 && self->target_layers == NULL &&
         MAX (source->size.width, source->size.height) <= G_MAXUINT16 &&
         source->side.pitch == (gint32) source->side.pitch &&
         source->chroma.pitches[0] == source->chroma.pitches[1] &&
         (source->side.form.size < 8 || self->target.form.size < 8);
}

static gboolean
add_item (Launcher *self, const Source *source, int index, GError **error)
{
  CugSampling *sampling = &self->sampling;
  const gboolean is_frame = source->picture->kind == CUG_PICTURE_FRAME;
  CugPixelSide side = source->side;
  int kind = 0;

  while (kind < self->n_kinds && !is_same_kind (&self->kind_sources[kind], source))
    kind++;
  if (kind == CUG_MAX_LAUNCH_KINDS || sampling->n_pictures == CUG_MAX_LAUNCH_ITEMS)
    {
      if (!flush (self, error))
        return FALSE;
      kind = 0;
    }
  if (kind == self->n_kinds)
    add_kind (self, source);

  seek_picture (&side, &source->sequence, index, 0, 0);
  sampling->has_items = TRUE;
  sampling->items[sampling->n_pictures++] = (CugPixelItem){
    .address = source->layer_surfaces != NULL ? source->layer_surfaces[index] : side.address,
    .more = { is_frame ? (gint64) source->chroma.addresses[0] : side.pixel_stride,
              is_frame ? (gint64) source->chroma.addresses[1] : side.channel_stride },
    .pitch = (gint32) side.pitch,
    .chroma_pitch = (gint32) source->chroma.pitches[0],
    .width = source->size.width,
    .height = source->size.height,
    .z = side.z,
    .kind = kind,
  };
  self->largest.width = MAX (self->largest.width, source->size.width);
  self->largest.height = MAX (self->largest.height, source->size.height);
  return TRUE;
}

static gboolean
add_source (Launcher *self, const Source *source, GError **error)
{
  const gboolean has_layers = source->layer_surfaces != NULL;
  const gboolean is_listed =
      can_be_items (self, source) &&
      (has_layers || (self->plan->n_sources > 1 && source->n_pictures <= CUG_MAX_LAUNCH_ITEMS));

  if (!is_listed && !has_layers && self->target_layers == NULL)
    return launch_range (self, source, 0, source->n_pictures, error);

  for (int i = 0; i < source->n_pictures; i++)
    if (!(is_listed ? add_item (self, source, i, error) : launch_range (self, source, i, 1, error)))
      return FALSE;
  return TRUE;
}

static gboolean
launch_pass (Launcher *self, const CugImageStorage *storages, GError **error)
{
  self->next_cell = 0;
  for (guint i = 0; i < self->plan->n_sources; i++)
    {
      const Source source =
          describe_source (self, &self->plan->sources[i], storages != NULL ? &storages[i] : NULL);

      if (!add_source (self, &source, error))
        return FALSE;
    }
  return flush (self, error);
}

static void
apply_settings (CugSampling *sampling, const CugPixelPlan *plan)
{
  const CugConversionSettings *settings = &plan->settings;

  sampling->width = plan->cells.size.width;
  sampling->height = plan->cells.size.height;
  sampling->fit = cug_pixel_fit_for (settings->fit);
  sampling->resizes = plan->cells.resizes;
  sampling->flips = settings->flip;
  sampling->interpolates_chroma = settings->chroma_filter == CUG_CHROMA_FILTER_LINEAR;
  sampling->shows_labels = settings->color_map == CUG_COLOR_MAP_LABELS;
  sampling->has_depth = cug_conversion_settings_has_depth (settings);
  if (sampling->has_depth)
    {
      sampling->inverse_planes[0] = (float) (1 / settings->depth.near);
      sampling->inverse_planes[1] = (float) (1 / settings->depth.far);
    }
  if (plan->boxes.planes[0].memory != NULL)
    {
      cug_pixel_side_init (&sampling->boxes, NULL, &plan->boxes, NULL);
      sampling->boxes.form.encoding = cug_pixel_get_encoding (plan->boxes.format.dtype);
    }
  if (plan->target.kind == CUG_PICTURE_FRAME)
    cug_yuv_matrix_set_encoding (&sampling->yuv, &plan->target);
}

static gboolean
find_extremes (Launcher *self, const CugImageStorage *sources, GError **error)
{
  CugMemory *extremes = self->plan->extremes;
  CugWork *work = self->work;

  self->sampling.extremes = extremes->address;
  self->finds_extremes = TRUE;
  gboolean ok = cug_work_use (work, extremes, CUG_ACCESS_WRITE, error) &&
                CUG_CALL (work->context, error, MemsetD8Async, extremes->address, 0, extremes->size,
                          work->handle) &&
                launch_pass (self, sources, error);
  self->finds_extremes = FALSE;
  return ok;
}

gboolean
cug_sampling_launch (const CugPixelPlan *plan,
                     CugWork *work,
                     const CugImageStorage *sources,
                     const CugImageStorage *target,
                     GError **error)
{
  Launcher self = {
    .plan = plan,
    .work = work,
    .kernels = cug_built_in_module_get_kernels (&cug_sampling_module, work->context, error),
    .target_layers = target != NULL ? target->layer_surfaces : NULL,
  };
  if (self.kernels == NULL)
    return FALSE;

  apply_settings (&self.sampling, plan);
  cug_pixel_side_init (&self.target, &self.sampling.yuv.chroma, &plan->target, target);
  cug_pixel_side_prepare_for_sampling (&self.target, plan->target.batch_stride);
  self.sampling.targets =
      get_sequence (&plan->target, &self.target, plan->cells.is_grid, plan->cells.grid);
  return (plan->extremes == NULL || find_extremes (&self, sources, error)) &&
         launch_pass (&self, sources, error);
}
