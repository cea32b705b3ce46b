/* SPDX-License-Identifier: GPL-2.0 */
/* What `timeline` and `export` share: the way from operands to a finished timeline. */
#ifndef FL_CLI_TIMELINE_H
#define FL_CLI_TIMELINE_H

#include "analysis/timeline/timeline.h"
#include "cli/inputs.h"

struct fl_loaded_timeline {
	struct fl_inputs inputs;
	struct fl_timeline timeline;
};

/* After a failure there is nothing to unload. */
enum fl_status fl_timeline_load(struct fl_loaded_timeline *loaded, const struct fl_args *args,
				struct fl_timeline_options options, struct fl_error *err);
void fl_timeline_unload(struct fl_loaded_timeline *loaded);

#endif
