/* SPDX-License-Identifier: GPL-2.0 */
/* Names for the addresses in a dump: from the dump itself where it has them, else from here. */
#ifndef FL_INPUT_DUMP_NAMES_H
#define FL_INPUT_DUMP_NAMES_H

#include "dump/dump.h"
#include "event/reader.h"
#include "input/dump_stacks.h"
#include "symbols/kallsyms.h"

struct fl_dump_names {
	const struct fl_dump *dump;
	struct fl_kallsyms *kernel;
	bool kernel_sought;
	u64 slide; /* from the recording's kernel to @kernel, which may be of another boot */
	struct fl_map kernel_frames; /* by address */
	struct fl_dump_stacks user;
	struct fl_arena arena;
};

/* Symbols are read on first use, but for --kallsyms. Deinit follows even a failure. */
enum fl_status fl_dump_names_init(struct fl_dump_names *names, const struct fl_dump *dump,
				  const struct fl_read_options *options, struct fl_error *err);
void fl_dump_names_deinit(struct fl_dump_names *names);

struct fl_frame fl_dump_kernel_frame(struct fl_dump_names *names, u64 address);
struct fl_location fl_dump_locate(struct fl_dump_names *names, const struct fl_code *code);

#endif
