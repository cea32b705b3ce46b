/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Deep copies of what a sink is given, for keeping it past the callback. Each is one allocation,
 * released with free(). Files and recordings still belong to their reader.
 */
#ifndef FL_MODEL_COPY_H
#define FL_MODEL_COPY_H

#include "model/model.h"

struct fl_wait *fl_wait_copy(const struct fl_wait *wait);
struct fl_operation *fl_operation_copy(const struct fl_operation *op);

#endif
