/* SPDX-License-Identifier: GPL-2.0 */
/* The text and symbols of the kernel that a trace ran. */
#ifndef FL_PT_KERNEL_H
#define FL_PT_KERNEL_H

#include "perfdata/binaries.h"
#include "pt/trace.h"
#include "symbols/kallsyms.h"

/* All zeros is missing. */
struct fl_pt_kernel {
	struct fl_perf_file file;
	struct fl_perf_space space;
	struct fl_kallsyms *kallsyms; /* or NULL */
	u64 kallsyms_shift; /* from an address in the trace to one in @kallsyms */
	u64 switch_address; /* of __switch_to, or 0 */
};

/*
 * Fill in @kernel from the best place that has it, and the recording's _stext. Its text lasts as
 * long as @binaries. Fails only if the options name a symbol file that cannot be read.
 */
enum fl_status fl_pt_kernel_find(struct fl_pt_kernel *kernel, const struct fl_pt_trace *trace,
				 const struct fl_perf_saved *saved,
				 struct fl_perf_binaries *binaries, struct fl_error *err);
void fl_pt_kernel_deinit(struct fl_pt_kernel *kernel);

#endif
