/* SPDX-License-Identifier: GPL-2.0 */
/* A PT recording, indexed and ready to decode. Once it is loaded, any thread may read it. */
#ifndef FL_PT_TRACE_H
#define FL_PT_TRACE_H

#include <intel-pt.h>

#include "event/reader.h"
#include "pt/stream.h"

/* A range that tracing was limited to. */
struct fl_pt_filter {
	u64 start; /* an offset in @path, or a kernel address */
	u64 size;
	const char *path; /* interned; NULL for the kernel */
};

/* A change that the kernel made to its own code while it was traced. */
struct fl_pt_poke {
	u64 address;
	u64 tsc;
	u32 offset; /* in the trace's @poke_bytes, of the old bytes and then the new */
	u16 old_size;
	u16 new_size;
};

/* What a dump keeps beside its trace, to decode it with. Any of them may be empty. */
struct fl_pt_saved {
	struct fl_source kcore;
	struct fl_source kallsyms;
	struct fl_source vdso;
};

struct fl_pt_trace {
	const struct fl_source *source;
	const struct fl_read_options *options;
	struct fl_recording *recording; /* gets the host and so on, and the damage */
	struct fl_pt_saved saved;

	struct pt_config config; /* for libipt, but for the bytes */
	struct fl_pt_clock clock;
	bool timed; /* it has TSC packets, and a clock to read them by */
	bool snapshots;
	bool traces_kernel;
	bool foreign_packets; /* see fl_pt_blank_foreign_packets() */
	FL_VEC(struct fl_pt_filter) filters;
	FL_VEC(struct fl_pt_stream) streams;
	struct fl_pt_sideband sideband;
	u64 lost_sideband;

	struct fl_map files; /* by path and build id */
	struct fl_pt_file *kernel_file; /* for its build id */
	const char *kernel_anchor; /* a symbol whose address the file gives, or NULL */
	u64 kernel_anchor_address;
	FL_VEC(struct fl_pt_poke) pokes;
	struct fl_buf poke_bytes;
	struct fl_arena arena;
};

/*
 * Fill in @trace, which is zeros but for its first four fields, from a perf.data or from raw PT.
 * Call fl_pt_trace_deinit() whatever they return.
 */
enum fl_status fl_pt_load_perf(struct fl_pt_trace *trace, struct fl_error *err);
enum fl_status fl_pt_load_raw(struct fl_pt_trace *trace, struct fl_error *err);
void fl_pt_trace_deinit(struct fl_pt_trace *trace);

/* For the loaders. @path must be interned. */
struct fl_pt_file *fl_pt_trace_file(struct fl_pt_trace *trace, const char *path, const u8 *build_id,
				    size_t build_id_size);
void fl_pt_trace_index(struct fl_pt_trace *trace);

/* The TSC of the first sync point, and a TSC that the trace is known to end by. */
u64 fl_pt_trace_first_tsc(const struct fl_pt_trace *trace);
u64 fl_pt_trace_last_tsc(const struct fl_pt_trace *trace);
/* A TSC that the stream's @index'th slice ends by. */
u64 fl_pt_slice_end_tsc(const struct fl_pt_stream *stream, size_t index);

#endif
