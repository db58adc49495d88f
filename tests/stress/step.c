/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "stress.h"

gboolean
step_make (Step *self, gpointer object)
{
  self->made.object = object;
  return object != NULL;
}

gboolean
step_one_in (Step *self, int n)
{
  return g_rand_int_range (self->random, 0, n) == 0;
}

GBytes *
step_new_picture (Step *self)
{
  return cug_test_new_pattern (N_BYTES, g_rand_int (self->random));
}

gboolean
step_wrote (Step *self, GBytes *picture, gboolean written)
{
  if (written)
    {
      memcpy (self->target_model->bytes, g_bytes_get_data (picture, NULL), N_BYTES);
      self->target_model->is_known = TRUE;
    }
  g_bytes_unref (picture);
  return written;
}

gboolean
step_filled (Step *self, guint8 value, gboolean written)
{
  return step_wrote (self, g_bytes_new_take (memset (g_malloc (N_BYTES), value, N_BYTES), N_BYTES),
                     written);
}

gboolean
step_check (Step *self, GBytes *picture)
{
  if (picture == NULL)
    return FALSE;
  if (self->source_model->is_known)
    g_assert_cmpmem (g_bytes_get_data (picture, NULL), g_bytes_get_size (picture),
                     self->source_model->bytes, N_BYTES);
  g_bytes_unref (picture);
  return TRUE;
}

gboolean
step_check_tensor (Step *self, CugTensor *tensor, GError **error)
{
  g_autoptr (CugTensor) taken = tensor;

  return taken != NULL && step_check (self, cug_tensor_read (taken, NULL, error));
}

void
step_copied (Step *self, Model *copy)
{
  copy->is_known = self->source_model->is_known;
  memcpy (copy->bytes, self->source_model->bytes, N_BYTES);
}

gboolean
step_refuse (GError **error)
{
  g_clear_error (error);
  g_set_error_literal (error, CUG_ERROR, CUG_ERROR_BUSY, "Not now");
  return FALSE;
}
