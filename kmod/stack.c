// SPDX-License-Identifier: GPL-2.0
#include <linux/sched.h>
#include <asm/unwind.h>

#include "stack.h"

/* stack_trace_save_regs() is not exported, and its frames are twice the size. */
u16 fl_stack_save(s32 frames[FL_MAX_STACK], struct pt_regs *regs)
{
	struct unwind_state state;
	u16 depth = 0;

	/* The unwinder leaves out the frame that was interrupted. */
	if (regs)
		frames[depth++] = regs->ip;
	for (unwind_start(&state, current, regs, NULL);
	     !unwind_done(&state) && depth < FL_MAX_STACK; unwind_next_frame(&state)) {
		unsigned long address = unwind_get_return_address(&state);

		if (!address)
			break;
		frames[depth++] = address;
	}
	return depth;
}
