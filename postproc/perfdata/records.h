/* SPDX-License-Identifier: GPL-2.0 */
/* The container of a perf.data, in file or piped form: its attrs, features and records. */
#ifndef FL_PERFDATA_RECORDS_H
#define FL_PERFDATA_RECORDS_H

#include "base/cursor.h"
#include "base/source.h"
#include "perfdata/format.h"

struct fl_perf_record {
	u32 type;
	u16 misc;
	struct fl_cursor body; /* after the header */
	struct fl_cursor trace; /* what follows FL_PERF_AUXTRACE; short if the file is cut */
	bool transient; /* it was compressed, so its bytes last only for the call */
};

/* The callbacks return false for something too short for its type. */
struct fl_perf_visitor {
	void (*attr)(struct fl_perf_visitor *visitor, const struct perf_event_attr *attr,
		     struct fl_cursor ids);
	bool (*feature)(struct fl_perf_visitor *visitor, u64 feature, struct fl_cursor body);
	bool (*record)(struct fl_perf_visitor *visitor, struct fl_perf_record *record);
	void (*damage)(struct fl_perf_visitor *visitor, const struct fl_error *what);
};

/* Visit all that is whole, in file order. Fails only when there is nothing to read. */
enum fl_status fl_perf_walk(const struct fl_source *source, struct fl_perf_visitor *visitor,
			    struct fl_error *err);

/* The same for a file of nothing but records, such as `perf record --threads` makes. */
void fl_perf_walk_bare(const struct fl_source *source, struct fl_perf_visitor *visitor);

/* Records from a virtual machine's guest, whose code is not known. */
static inline bool fl_perf_from_guest(u16 misc)
{
	misc &= PERF_RECORD_MISC_CPUMODE_MASK;
	return misc == PERF_RECORD_MISC_GUEST_KERNEL || misc == PERF_RECORD_MISC_GUEST_USER;
}

#endif
