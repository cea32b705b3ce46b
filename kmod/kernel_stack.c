// SPDX-License-Identifier: GPL-2.0
#include <linux/kallsyms.h>
#include <linux/sched.h>
#include <asm/unwind.h>

#include "kernel_stack.h"

#ifdef CONFIG_FUNCTION_GRAPH_TRACER

/* Its address is not exported. */
static noinline bool is_graph_return(unsigned long ip)
{
	char name[KSYM_SYMBOL_LEN];

	sprint_symbol_no_offset(name, ip);
	return !strcmp(name, "return_to_handler");
}

/*
 * The unwind data of the last instructions of function_graph's return trampoline is wrong, and
 * makes the unwinder warn. Only a task that has been under that tracer pays for the lookup.
 */
static bool can_unwind_from(unsigned long interrupted_ip)
{
	return likely(!current->ret_stack) || !is_graph_return(interrupted_ip);
}

#else

static bool can_unwind_from(unsigned long interrupted_ip)
{
	return true;
}

#endif

/* stack_trace_save_regs() is not exported, and its frames are twice the size. */
u16 fl_kernel_stack_save(s32 *frames, u16 limit, struct pt_regs *regs)
{
	struct unwind_state state;
	u16 depth = 0;

	/* The unwinder leaves out the frame that was interrupted. */
	if (regs) {
		frames[depth++] = regs->ip;
		if (!can_unwind_from(regs->ip))
			return depth;
	}
	for (unwind_start(&state, current, regs, NULL); !unwind_done(&state) && depth < limit;
	     unwind_next_frame(&state)) {
		unsigned long address = unwind_get_return_address(&state);

		if (!address)
			break;
		frames[depth++] = address;
		if (unwind_get_entry_regs(&state, NULL) && !can_unwind_from(address))
			break;
	}
	return depth;
}
