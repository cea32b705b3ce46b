/* SPDX-License-Identifier: GPL-2.0 */
/* Drives one reader through the model. */
#ifndef FL_MODEL_RUN_H
#define FL_MODEL_RUN_H

#include "model/filter.h"
#include "model/model.h"

/*
 * Read @reader from its start, and hand @sink whatever passes @filter (NULL for everything).
 * It may be called again on one reader, and with one sink on several readers. Where a filter
 * limits samples or calls to those inside certain faults, it reads the input twice.
 *
 * FL_OK             The input has ended, and reader->recording is final.
 * FL_E_UNSUPPORTED  @filter needs something that the input does not have.
 * other             The reader failed. @sink has been given all that came before.
 */
enum fl_status fl_model_run(struct fl_reader *reader, const struct fl_filter *filter,
			    struct fl_sink *sink, struct fl_error *err);

#endif
