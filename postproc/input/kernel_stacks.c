// SPDX-License-Identifier: GPL-2.0
#include "input/kernel_stacks.h"

/* Where a stack was taken. One that was taken in a probe begins with the probe's own frames. */
enum vantage { IN_INTERRUPT, IN_SWITCH_PROBE, IN_WAKEUP_PROBE };

void fl_kernel_namer_init(struct fl_kernel_namer *namer, struct fl_context *context,
			  struct fl_frame (*frame)(struct fl_kernel_namer *namer, u64 address))
{
	namer->frame = frame;
	namer->scheduler = fl_intern(context, "__schedule");
	namer->fault_handler = fl_intern(context, "handle_mm_fault");
	namer->own_module = fl_intern(context, "faultline");
}

/* The call may be a function's last instruction, so the byte before its return is looked up. */
static struct fl_frame caller_frame(struct fl_kernel_namer *namer, u64 address)
{
	struct fl_frame frame = namer->frame(namer, address - 1);

	if (frame.offset == FL_UNKNOWN)
		return namer->frame(namer, address);
	return (struct fl_frame){ frame.function, frame.address + 1, frame.offset + 1 };
}

static bool is_entry_stub(const char *name)
{
	return name[0] == 'a' && !strncmp(name, "asm_", strlen("asm_"));
}

/* Whether @function holds the tracepoint whose probe took the stack. */
static bool fired_probe(const struct fl_kernel_namer *namer, const struct fl_function *function,
			enum vantage vantage)
{
	if (vantage == IN_SWITCH_PROBE)
		return function->name == namer->scheduler;
	return vantage == IN_WAKEUP_PROBE && !strcmp(function->name, "try_to_wake_up");
}

/*
 * Our probes, and the wrappers that we put around the kernel's functions, are no part of what the
 * kernel was doing, and are left out. A sample that lands in our own code does show it.
 */
static struct fl_stack name_stack(struct fl_kernel_namer *namer, const struct fl_raw_stack *raw,
				  enum vantage vantage, struct fl_frame *frames)
{
	const struct fl_function *callee = NULL;
	u32 depth = 0;

	for (u16 i = 0; i < raw->depth; i++) {
		u64 address = fl_raw_frame(raw, i);
		/* Above an entry stub is the interrupted instruction, not a return address. */
		bool interrupted = callee ? is_entry_stub(callee->name) : vantage == IN_INTERRUPT;
		struct fl_frame frame = interrupted ? namer->frame(namer, address) :
						      caller_frame(namer, address);

		if (fired_probe(namer, frame.function, vantage))
			depth = 0;
		if (frame.function->module == namer->own_module && callee &&
		    (vantage != IN_INTERRUPT || callee->name == namer->fault_handler))
			continue;
		callee = frame.function;
		frames[depth++] = frame;
	}
	return (struct fl_stack){ frames, depth };
}

/* The kernel lets go of mmap_lock after the module has seen the fault end. */
static const char *fault_on(const struct fl_stack *stack)
{
	for (u32 i = 0; i < stack->depth; i++)
		if (!strcmp(stack->frames[i].function->name, "asm_exc_page_fault"))
			return fl_op_name(FL_OP_FAULT);
	return NULL;
}

void fl_name_kernel_code(struct fl_kernel_namer *namer, struct fl_page_decoder *decoder)
{
	struct fl_event *event = &decoder->event;

	switch (event->type) {
	case FL_EVENT_WAIT:
		event->wait.stack = name_stack(namer, &decoder->kernel_stack, IN_SWITCH_PROBE,
					       namer->frames);
		event->wait.waker_stack = name_stack(namer, &decoder->waker_stack, IN_WAKEUP_PROBE,
						     namer->waker_frames);
		if (!event->wait.waker_call)
			event->wait.waker_call = fault_on(&event->wait.waker_stack);
		break;
	case FL_EVENT_SAMPLE:
		event->sample.stack = name_stack(namer, &decoder->kernel_stack, IN_INTERRUPT,
						 namer->frames);
		break;
	case FL_EVENT_CALL_ENTER:
	case FL_EVENT_CALL_EXIT:
		event->call.function = namer->frame(namer, decoder->function).function;
		break;
	default:
		break;
	}
}
