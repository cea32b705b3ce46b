/* SPDX-License-Identifier: GPL-2.0 */
/* Faults grouped by one key. Every fault falls in exactly one group, whatever the key. */
#ifndef FL_ANALYSIS_LATENCY_FAULT_GROUPS_H
#define FL_ANALYSIS_LATENCY_FAULT_GROUPS_H

#include "analysis/latency/groups.h"
#include "analysis/latency/sites.h"

enum fl_fault_key {
	FL_BY_KIND,
	FL_BY_FILE,
	FL_BY_EXE,
	FL_BY_COMM,
	FL_BY_PID,
	FL_BY_IP,
	FL_BY_CPU,
	FL_BY_HOST,
};

/* As users type them. It ends in NULL. */
extern const char *const fl_fault_key_names[];

struct fl_fault_group {
	struct fl_group group; /* by pid, its name is the process's last */
	union {
		s32 id; /* by pid or CPU */
		const struct fl_site *site; /* by ip */
	};
	u64 ip; /* by ip; FL_UNKNOWN if the code was loaded at several addresses */
};

struct fl_fault_groups {
	struct fl_sink sink;
	enum fl_fault_key key;
	struct fl_groups groups; /* of struct fl_fault_group */
	struct fl_sites sites;
};

void fl_fault_groups_init(struct fl_fault_groups *grouping, enum fl_fault_key key);
void fl_fault_groups_deinit(struct fl_fault_groups *grouping);

#endif
