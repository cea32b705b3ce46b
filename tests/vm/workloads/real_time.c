// SPDX-License-Identifier: GPL-2.0
/* A loop that locks its memory and then never faults. With "allocate", one round calls malloc(). */
#include <faultline/mark.h>

#include "workload.h"

#define ROUNDS 20
#define STACK_SIZE (16 * PAGE)

static char samples[64 * PAGE];
static void *volatile allocated;
static int allocating_line;

static __attribute__((noinline)) void grow_stack(void)
{
	volatile char stack[STACK_SIZE];

	for (long i = 0; i < STACK_SIZE; i += PAGE)
		stack[i] = stack[0] = 0;
}

static __attribute__((noinline)) void control_step(int round, bool allocate)
{
	memset(samples, round, sizeof(samples));
	if (allocate) {
		allocating_line = __LINE__ + 1;
		allocated = malloc(64 * PAGE);
	}
	sleep_ms(1);
}

int main(int argc, char **argv)
{
	faultline_mark("warm-up");
	grow_stack();
	must(mlockall(MCL_CURRENT | MCL_FUTURE));
	control_step(0, false);
	faultline_mark("steady");
	for (int round = 1; round <= ROUNDS; round++)
		control_step(round, argc > 1 && round == ROUNDS / 2);
	faultline_mark("shutdown");
	answer("loop", "\"allocating_line\": %d", allocating_line);
	return 0;
}
