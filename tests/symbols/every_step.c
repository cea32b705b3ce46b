// SPDX-License-Identifier: GPL-2.0
/*
 * every_step COMMAND...: from its first SIGWINCH on, single-steps a program and unwinds it at every
 * instruction. The calls that it is seen to make and to return from say what the frames must be.
 * Prints each stack that is wrong or cut, and then how many were whole.
 */
#include <signal.h>
#include <stdio.h>

#include "tracee.h"

#define LONGEST_INSTRUCTION 15
/* Less than any signal frame takes, so the stack pointer passes it only on the way back. */
#define SIGNAL_FRAME_SIZE 512

struct call {
	u64 address; /* as fl_unwind() should give it */
	u64 sp; /* it has returned once the stack pointer is above this */
};

struct shadow {
	FL_VEC(struct call) calls;
	u64 ip, sp;
	bool signalled;
	bool cut; /* there are calls from before the first step that it does not have */
};

static void follow(struct shadow *shadow, const struct fl_thread_state *state)
{
	u64 ip = state->registers[FL_REG_IP], sp = state->registers[FL_REG_SP], top = 0;

	fl_read_stack_word(state, sp, &top);
	while (shadow->calls.count && shadow->calls.items[shadow->calls.count - 1].sp < sp)
		shadow->calls.count--;
	if (shadow->signalled) {
		*fl_vec_push(&shadow->calls) = (struct call){ shadow->ip, sp + SIGNAL_FRAME_SIZE };
		*fl_vec_push(&shadow->calls) = (struct call){ top, sp };
	} else if (sp == shadow->sp - fl_word_size(state) &&
		   top - shadow->ip - 1 < LONGEST_INSTRUCTION &&
		   (ip - shadow->ip > LONGEST_INSTRUCTION || ip > top)) {
		*fl_vec_push(&shadow->calls) = (struct call){ top - 1, sp };
	}
	shadow->ip = ip;
	shadow->sp = sp;
}

static bool agrees(const struct shadow *shadow, const struct fl_user_stack *stack)
{
	size_t count = shadow->calls.count;

	for (u32 i = 1; i < stack->depth && i <= count; i++)
		if (stack->frames[i].address != shadow->calls.items[count - i].address)
			return false;
	return stack->depth > count + 1 ? shadow->cut : stack->cut || stack->depth == count + 1;
}

/* No step has shown the calls that are open at the start. So they are taken from the unwinder. */
static void assume(struct shadow *shadow, const struct tracee *tracee)
{
	const struct fl_thread_state *state = &tracee->state;
	u64 slot = state->registers[FL_REG_SP], word;

	shadow->cut = tracee->stack.cut;
	for (u32 i = 1; i < tracee->stack.depth; i++, slot += fl_word_size(state)) {
		while (fl_read_stack_word(state, slot, &word) &&
		       word != tracee->frames[i].address + 1)
			slot += fl_word_size(state);
		fl_vec_push(&shadow->calls);
		memmove(shadow->calls.items + 1, shadow->calls.items,
			(i - 1) * sizeof(struct call));
		shadow->calls.items[0] = (struct call){ tracee->frames[i].address, slot };
	}
}

int main(int argc, char **argv)
{
	struct tracee *tracee = tracee_start(argv + 1);
	int signal = tracee_resume(tracee, false, 0);
	struct shadow shadow = {};
	u64 whole = 0;

	tracee_unwind(tracee);
	assume(&shadow, tracee);
	for (; signal; signal = tracee_resume(tracee, true, shadow.signalled ? signal : 0)) {
		tracee_unwind(tracee);
		follow(&shadow, &tracee->state);
		shadow.signalled = signal == SIGUSR1;
		if (!agrees(&shadow, &tracee->stack) || tracee->stack.cut) {
			printf("%s\t", agrees(&shadow, &tracee->stack) ? "cut" : "wrong");
			tracee_print(tracee);
		} else {
			whole++;
		}
	}
	printf("whole\t%llu\n", whole);
	fl_vec_deinit(&shadow.calls);
	tracee_destroy(tracee);
	return 0;
}
