/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Deep copies of what a sink is given, for keeping it past the callback. Each is one allocation,
 * released with free(). Files and recordings still belong to their reader.
 */
#ifndef FL_MODEL_COPY_H
#define FL_MODEL_COPY_H

#include "model/model.h"

struct fl_wait *fl_wait_copy(const struct fl_wait *wait);
struct fl_fault *fl_fault_copy(const struct fl_fault *fault);
struct fl_exec *fl_exec_copy(const struct fl_exec *exec);

#endif
