/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Queues a plan: with a run kernel if one can take it, and otherwise with the sampling kernels. */

#include <cugraphics/pixels/plan/cug-pixel-arithmetic-private.h>
#include <cugraphics/pixels/plan/cug-pixel-queue-private.h>
#include <cugraphics/pixels/plan/cug-pixel-sides-private.h>
#include <cugraphics/pixels/plan/cug-run-launch-private.h>
#include <cugraphics/pixels/plan/cug-sampling-launch-private.h>
#include <cugraphics/pixels/plan/cug-yuv-matrix-private.h>

static gboolean
has_unbroken_rows (const CugPicture *picture)
{
  /* A tensor that is yet to be made will be contiguous. */
  return picture->kind == CUG_PICTURE_TENSOR &&
         picture->planes[0].pitch == picture->region.width * picture->pixel_stride;
}

/* Where the rows of both sides follow each other without gaps, two or four of them can count as one
 * whose width is a whole number of runs. Gives how many, or 1. */
static int
count_joined_rows (const CugPixelPlan *self)
{
  const CugSize size = self->cells.size;
  const int n_rows = size.width % 2 == 0 ? 2 : 4;

  return size.width % CUG_PIXEL_RUN != 0 && size.height % n_rows == 0 && !self->settings.flip &&
                 size.width <= CUG_MAX_PICTURE_SIDE / n_rows && has_unbroken_rows (self->sources) &&
                 has_unbroken_rows (&self->target)
             ? n_rows
             : 1;
}

gboolean
cug_pixel_plan_prepare_to_queue (CugPixelPlan *self, const CugPixelRequest *request, GError **error)
{
  const CugPixelCells *cells = &self->cells;
  const CugConversionSettings *settings = &self->settings;

  self->may_use_runs = self->n_sources == 1 && cells->n_pictures == 1 && !cells->resizes &&
                       !cells->is_grid && self->target.format.dtype != CUG_DTYPE_INT64 &&
                       settings->chroma_filter != CUG_CHROMA_FILTER_LINEAR &&
                       !cug_conversion_settings_interprets (settings);

  /* Whether a run kernel fits shows only once an image is mapped, so this can guess wrong. */
  if (cug_built_in_module_get_kernels (self->may_use_runs ? &cug_run_module : &cug_sampling_module,
                                       request->context, error) == NULL)
    return FALSE;

  if (settings->range.mode != CUG_RANGE_MODE_MINMAX)
    return TRUE;
  self->extremes = cug_memory_new (request->context, 2 * sizeof (guint32), request->stream, error);
  return self->extremes != NULL;
}

static gboolean
use_picture (CugWork *work, const CugPicture *picture, CugAccess access, GError **error)
{
  const CugPlane *planes = picture->planes;

  for (int i = 0; i < CUG_MAX_PLANES && planes[i].memory != NULL; i++)
    if ((i == 0 || planes[i].memory != planes[i - 1].memory) &&
        !cug_work_use (work, planes[i].memory, access, error))
      return FALSE;
  return picture->array == NULL || cug_work_use (work, picture->array, access, error);
}

static void
init_run_params (CugPixelYuvParams *yuv_params,
                 const CugPixelPlan *self,
                 const CugImageStorage *source,
                 const CugImageStorage *target)
{
  CugPixelParams *params = &yuv_params->params;
  const int n_joined = count_joined_rows (self);

  *params = (CugPixelParams){ .width = self->cells.size.width * n_joined,
                              .height = self->cells.size.height / n_joined,
                              .row_step = 1 };
  cug_pixel_side_init (&params->source, &params->yuv.chroma, self->sources, source);
  cug_pixel_side_init (&params->target, &yuv_params->yuv.chroma, &self->target, target);
  params->source.pitch *= n_joined;
  params->target.pitch *= n_joined;
  if (self->settings.flip)
    {
      params->source.y += params->height - 1;
      params->row_step = -1;
    }
  cug_pixel_arithmetic_set (params, self->sources, &self->target, &self->settings);
  if (self->target.kind == CUG_PICTURE_FRAME)
    cug_yuv_matrix_set_encoding (&yuv_params->yuv, &self->target);
}

const CugPlane *
cug_pixel_plan_get_verbatim_target (const CugPixelPlan *self)
{
  const CugImageFormat *format = &self->sources[0].format;
  const CugPicture *target = &self->target;
  CugPixelYuvParams yuv_params;
  const CugPixelParams *params = &yuv_params.params;

  if (!self->may_use_runs || !has_unbroken_rows (target))
    return NULL;

  init_run_params (&yuv_params, self, &(CugImageStorage){ CUG_STORAGE_SURFACE }, NULL);
  const gint64 size = params->source.form.size;
  if (params->is_arithmetic || params->steps != 0 || self->settings.flip ||
      target->format.dtype != format->dtype || format->channels != format->stored_channels ||
      target->format.channels != format->channels || target->channel_stride != size ||
      target->pixel_stride != size * format->channels)
    return NULL;
  return &target->planes[0];
}

gboolean
cug_pixel_plan_queue (const CugPixelPlan *self,
                      CugWork *work,
                      const CugImageStorage *sources,
                      const CugImageStorage *target,
                      GError **error)
{
  for (guint i = 0; i < self->n_sources; i++)
    if (!use_picture (work, &self->sources[i], CUG_ACCESS_READ, error))
      return FALSE;
  if (!use_picture (work, &self->boxes, CUG_ACCESS_READ, error) ||
      !use_picture (work, &self->target, CUG_ACCESS_WRITE, error))
    return FALSE;

  if (self->may_use_runs)
    {
      CugPixelYuvParams params;

      init_run_params (&params, self, sources, target);
      if (cug_run_can_launch (&params))
        return cug_run_launch (work, &params, error);
    }
  return cug_sampling_launch (self, work, sources, target, error);
}
