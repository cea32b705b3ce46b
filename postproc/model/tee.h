/* SPDX-License-Identifier: GPL-2.0 */
/* Several sinks fed by one pass. */
#ifndef FL_MODEL_TEE_H
#define FL_MODEL_TEE_H

#include "model/model.h"

struct fl_tee {
	struct fl_sink sink;
	struct fl_sink *const *sinks;
	size_t count;
};

/* @sinks must outlive @tee. An option that any of them sets holds for all. */
void fl_tee_init(struct fl_tee *tee, struct fl_sink *const *sinks, size_t count);

#endif
