/* SPDX-License-Identifier: GPL-2.0 */
/* A dump and a PT trace of the same stretch of one boot, as one input on the dump's clock. */
#ifndef FL_INPUT_MERGE_H
#define FL_INPUT_MERGE_H

#include "input/open.h"

/* A reader of both, which takes them over. They are known to belong together. */
struct fl_reader *fl_merge(struct fl_reader *dump, struct fl_reader *trace);

/* Merge each PT trace into its dump. It fails if there are dumps and a trace fits none. */
enum fl_status fl_merge_inputs(struct fl_inputs *inputs, struct fl_error *err);

#endif
