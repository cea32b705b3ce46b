/* SPDX-License-Identifier: GPL-2.0 */
/* A dump and a PT trace of the same stretch of one boot, as one input on the dump's clock. */
#ifndef FL_INPUT_MERGE_H
#define FL_INPUT_MERGE_H

#include "input/open.h"

/* A reader of both, which takes them over. After a failure, which says why, it has not. */
enum fl_status fl_merge(struct fl_reader *dump, struct fl_reader *trace, struct fl_reader **merged,
			struct fl_error *err);

/* If there are dumps among @inputs, merge each PT trace into the one that it belongs with. */
enum fl_status fl_merge_inputs(struct fl_inputs *inputs, struct fl_error *err);

#endif
