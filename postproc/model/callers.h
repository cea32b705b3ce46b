/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Whose code an operation is laid to. Each function gives NULL where that is not known. The exact
 * ones are for showing one operation, and the charged ones for adding operations up.
 */
#ifndef FL_MODEL_CALLERS_H
#define FL_MODEL_CALLERS_H

#include "model/model.h"

/* From its own stack, or from the faulting instruction if that is outside the runtimes. */
const struct fl_location *fl_exact_caller(const struct fl_operation *op);
/* That, or else the caller in the stack that stands in for its own. */
const struct fl_location *fl_charged_caller(const struct fl_operation *op);

/* The same of the call that had dropped a fault's page. */
const struct fl_location *fl_exact_dropper(const struct fl_operation *op);
const struct fl_location *fl_charged_dropper(const struct fl_operation *op);

#endif
