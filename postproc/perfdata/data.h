/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A perf.data, loaded: its events, its sideband, and where its samples and its trace lie. Nothing
 * here decodes PT, or needs libipt.
 */
#ifndef FL_PERFDATA_DATA_H
#define FL_PERFDATA_DATA_H

#include "base/buf.h"
#include "event/reader.h"
#include "perfdata/attrs.h"
#include "perfdata/sample_index.h"
#include "perfdata/sideband.h"

/* What perf copied from a trace buffer at one time. */
struct fl_perf_chunk {
	struct fl_perf_auxtrace head;
	const u8 *data; /* @head.size bytes */
};

/* A place in a trace buffer at which the kernel said that trace is missing. */
struct fl_perf_loss {
	s32 cpu;
	s32 tid;
	u64 offset;
};

/* A change that the kernel made to its own code while it was traced. */
struct fl_perf_poke {
	u64 address;
	u64 tsc; /* perf's time, until the trace's clock is known */
	u32 offset; /* in @poke_bytes, of the old bytes and then the new */
	u16 old_size;
	u16 new_size;
};

/* The hardware trace, and what only its decoder needs. */
struct fl_perf_aux {
	struct fl_perf_pt_info info;
	const char *filters; /* interned: the address filters as perf gave them to the kernel; or
				NULL */
	struct fl_perf_clock conversion; /* from TIME_CONV */
	FL_VEC(struct fl_perf_chunk) chunks;
	FL_VEC(struct fl_perf_loss) losses;
	bool partial; /* the processor stopped tracing while it hosted a virtual machine */
	FL_VEC(struct fl_perf_poke) pokes;
	struct fl_buf poke_bytes;
};

/* What a dump keeps beside its perf.data. Any of them may be empty. */
struct fl_perf_saved {
	struct fl_source kcore;
	struct fl_source kallsyms;
	struct fl_source vdso;
};

struct fl_perf_data {
	const struct fl_source *source;
	struct fl_recording recording; /* the host and so on, and the damage that loading found */
	const char *arch; /* interned, like @cpuid; or NULL */
	const char *cpuid;
	struct fl_perf_attrs attrs;
	struct fl_perf_sideband sideband; /* not yet settled */
	struct fl_perf_sample_index samples;
	struct fl_perf_aux aux;
	u64 lost_records; /* of any type, from a full buffer */
	u64 lost_samples; /* as the events count them, so these may be among @lost_records */

	struct fl_map files; /* struct fl_perf_file, by path and build id */
	const struct fl_perf_file *kernel_file; /* for its build id; or NULL */
	const char *kernel_anchor; /* a symbol whose address the file gives, or NULL */
	u64 kernel_anchor_address;
	FL_VEC(struct fl_source *) other_parts;
	struct fl_arena arena;
};

/* It is empty, which is all that raw PT needs. @source outlives it. */
struct fl_perf_data *fl_perf_data_create(const struct fl_source *source);
enum fl_status fl_perf_data_load(struct fl_perf_data *data, struct fl_error *err);
void fl_perf_data_destroy(struct fl_perf_data *data);

static inline bool fl_perf_has_pt(const struct fl_perf_data *data)
{
	return data->aux.info.type == FL_PERF_AUXTRACE_INTEL_PT;
}

#endif
