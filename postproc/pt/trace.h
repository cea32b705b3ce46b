/* SPDX-License-Identifier: GPL-2.0 */
/* A PT recording, indexed and ready to decode. Once it is set up, any thread may read it. */
#ifndef FL_PT_TRACE_H
#define FL_PT_TRACE_H

#include <intel-pt.h>

#include "perfdata/data.h"
#include "pt/stream.h"

/* A range that tracing was limited to. */
struct fl_pt_filter {
	u64 start; /* an offset in @path, or a kernel address */
	u64 size;
	const char *path; /* interned; NULL for the kernel */
};

/* The caller sets @data, @options and @recording. Other fields start as zero. */
struct fl_pt_trace {
	struct fl_perf_data *data;
	const struct fl_read_options *options;
	struct fl_recording *recording; /* gets the damage that decoding finds, and the counters */

	struct pt_config config; /* for libipt, without the trace's bytes */
	struct fl_perf_clock clock;
	bool timed; /* it has TSC packets, and a clock to read them by */
	bool snapshots;
	bool traces_kernel;
	FL_VEC(struct fl_pt_filter) filters;
	FL_VEC(struct fl_pt_stream) streams;
};

/* Set @trace up from a perf.data that is loaded. */
void fl_pt_trace_from_perf(struct fl_pt_trace *trace);
/* The same from raw PT, which is the source of a @trace->data that is empty. */
enum fl_status fl_pt_trace_from_raw(struct fl_pt_trace *trace, struct fl_error *err);
void fl_pt_trace_deinit(struct fl_pt_trace *trace);

/* The TSC of the first sync point, and a TSC that the trace is known to end by. */
u64 fl_pt_trace_first_tsc(const struct fl_pt_trace *trace);
u64 fl_pt_trace_last_tsc(const struct fl_pt_trace *trace);
/* A TSC that the stream's @index'th slice ends by. */
u64 fl_pt_slice_end_tsc(const struct fl_pt_stream *stream, size_t index);

#endif
