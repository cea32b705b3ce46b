// SPDX-License-Identifier: GPL-2.0
/*
 * Leave the CPU COUNT times, with perf taking a call chain at each switch from a frame pointer
 * that leads nowhere. The kernel then faults at that address, inside the scheduler.
 */
#include "workload.h"

#include <linux/perf_event.h>
#include <time.h>

#define BAD_FRAME 0x51510000L

static void nap_with_bad_frame(void)
{
	struct timespec nap = { .tv_nsec = NS_PER_MS };
	long number = SYS_nanosleep;

	__asm__ volatile("mov %%rbp, %%rbx; mov %3, %%rbp; syscall; mov %%rbx, %%rbp"
			 : "+a"(number)
			 : "D"(&nap), "S"(0L), "i"(BAD_FRAME)
			 : "rbx", "rcx", "r11", "memory");
}

int main(int argc, char **argv)
{
	long count = number_argument(argc, argv, 1, "COUNT"), switches = 0;
	struct perf_event_attr attributes = {
		.type = PERF_TYPE_SOFTWARE,
		.size = sizeof(attributes),
		.config = PERF_COUNT_SW_CONTEXT_SWITCHES,
		.sample_period = 1,
		.sample_type = PERF_SAMPLE_CALLCHAIN,
	};
	int fd = must(syscall(SYS_perf_event_open, &attributes, 0, -1, -1, 0));

	for (long i = 0; i < count; i++)
		nap_with_bad_frame();
	must(read(fd, &switches, sizeof(switches)));
	answer("switches", "\"address\": %ld, \"count\": %ld", BAD_FRAME, switches);
	return 0;
}
