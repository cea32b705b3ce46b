/* SPDX-License-Identifier: GPL-2.0 */
/* A made-up recording of a build: processes that exec, fault, sometimes wait, and exit. */
#ifndef FL_TESTS_SYNTH_H
#define FL_TESTS_SYNTH_H

#include "dump/writer.h"

struct synth_options {
	u64 faults;
	u32 cpus;
	u32 faults_per_process;
	u32 files;
	u32 page_size; /* at most FL_PAGE_SIZE; small pages make many chunks of a small dump */
	u64 seed;
	const char *path; /* for the first program, instead of the usual; or NULL */
	bool calls; /* each disk read has a call of filemap_fault(), which calls io_schedule() */
	bool raw; /* not packed: a chunk a page */
};

/* What a reader should find. A tick is a nanosecond. */
struct synth_answers {
	u64 events;
	u64 fault_ns;
	u64 execs;
};

struct synth_answers synth_write(const struct synth_options *options,
				 struct fl_dump_writer *writer);

#endif
