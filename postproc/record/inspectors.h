/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The helpers that look at each new program and library while the recording runs. One does all the
 * work. If its answer is late it is left to wait on that file system, and a new one takes the rest.
 * No call here waits.
 */
#ifndef FL_RECORD_INSPECTORS_H
#define FL_RECORD_INSPECTORS_H

#include "record/helper.h"
#include "record/traced_file.h"

#define FL_MAX_INSPECTORS 8
#define FL_INSPECTOR_LATE_NS FL_NS_PER_SEC

struct fl_inspector {
	struct fl_helper helper;
	u32 file; /* the id that it is busy with, or 0 */
	u32 device;
	u64 asked_ns;
};

/* All zeros has none. */
struct fl_inspectors {
	struct fl_inspector items[FL_MAX_INSPECTORS];
};

/* The socket on which an answer is due and not yet late, or -1. */
int fl_inspectors_awaited(const struct fl_inspectors *inspectors);
/* Whether one is busy with a file on @device. */
bool fl_inspectors_are_on(const struct fl_inspectors *inspectors, u32 device);

/* False if no helper could be had. */
bool fl_inspectors_ask(struct fl_inspectors *inspectors, const struct fl_traced_file *file,
		       const struct fl_keeping_rules *rules);
/* The id of a file that has been looked at, or 0 if there is none. *@copy is -1 or the caller's. */
u32 fl_inspectors_collect(struct fl_inspectors *inspectors, struct fl_inspection *inspection,
			  int *copy);
void fl_inspectors_deinit(struct fl_inspectors *inspectors);

#endif
