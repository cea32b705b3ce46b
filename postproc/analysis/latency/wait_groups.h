/* SPDX-License-Identifier: GPL-2.0 */
/* Waits grouped by one key. Every wait falls in exactly one group, whatever the key. */
#ifndef FL_ANALYSIS_LATENCY_WAIT_GROUPS_H
#define FL_ANALYSIS_LATENCY_WAIT_GROUPS_H

#include "analysis/latency/groups.h"

enum fl_wait_key {
	FL_WAITS_BY_REASON,
	FL_WAITS_BY_STACK,
	FL_WAITS_BY_WAKER,
	FL_WAITS_BY_FILE,
	FL_WAITS_BY_COMM,
	FL_WAITS_BY_HOST,
};

/* As users type them. It ends in NULL. */
extern const char *const fl_wait_key_names[];

struct fl_wait_group {
	struct fl_group group; /* by stack, its name is the reason */
	struct fl_stack stack; /* by stack: the first seen with these functions */
	s32 waker_tid; /* by waker; or FL_NO_ID */
};

struct fl_wait_groups {
	struct fl_sink sink;
	enum fl_wait_key key;
	struct fl_groups groups; /* of struct fl_wait_group */
};

/* End it with fl_groups_deinit(). */
void fl_wait_groups_init(struct fl_wait_groups *grouping, enum fl_wait_key key);

#endif
