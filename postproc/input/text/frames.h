/* SPDX-License-Identifier: GPL-2.0 */
/* From a frame as perf or a BPF tool prints it to a function. */
#ifndef FL_INPUT_TEXT_FRAMES_H
#define FL_INPUT_TEXT_FRAMES_H

#include "event/reader.h"
#include "input/text/slice.h"

/* "ADDRESS [SYMBOL[+0xOFFSET]] [(DSO)]". What is absent is empty or FL_UNKNOWN. */
struct fl_printed_frame {
	u64 address;
	u64 offset;
	struct fl_slice symbol;
	struct fl_slice dso;
};

/* Set @context, and zero the rest. */
struct fl_frame_namer {
	struct fl_context *context;
	bool escaped_rust;
	struct fl_kallsyms *kallsyms; /* or NULL */
	const struct fl_text_module *recent[2];
};

/* Heed the options that bear on names. It fails if --kallsyms cannot be read. */
enum fl_status fl_frame_namer_configure(struct fl_frame_namer *namer,
					const struct fl_read_options *options,
					struct fl_error *err);
void fl_frame_namer_deinit(struct fl_frame_namer *namer);

struct fl_frame fl_name_frame(struct fl_frame_namer *namer, const struct fl_printed_frame *printed);

#endif
