/* SPDX-License-Identifier: GPL-2.0 */
/* Gives the events of a ring page their kernel stacks and functions, which decoding leaves raw. */
#ifndef FL_INPUT_KERNEL_STACKS_H
#define FL_INPUT_KERNEL_STACKS_H

#include "dump/page.h"

/* The events that fl_name_kernel_code() has work to do for. */
#define FL_KERNEL_CODE_EVENTS                                                   \
	(BIT(FL_EVENT_WAIT) | BIT(FL_EVENT_SAMPLE) | BIT(FL_EVENT_CALL_ENTER) | \
	 BIT(FL_EVENT_CALL_EXIT))

struct fl_kernel_namer {
	struct fl_frame (*frame)(struct fl_kernel_namer *namer, u64 address);
	/* Interned. */
	const char *scheduler;
	const char *fault_handler;
	const char *own_module;
	struct fl_frame frames[FL_MAX_STACK];
	struct fl_frame waker_frames[FL_MAX_STACK];
};

void fl_kernel_namer_init(struct fl_kernel_namer *namer, struct fl_context *context,
			  struct fl_frame (*frame)(struct fl_kernel_namer *namer, u64 address));

/* Complete decoder->event. Its stacks last until @namer is used again. */
void fl_name_kernel_code(struct fl_kernel_namer *namer, struct fl_page_decoder *decoder);

#endif
