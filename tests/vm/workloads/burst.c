// SPDX-License-Identifier: GPL-2.0
/*
 * Between two releases, make COUNT faults and as few other events as can be: no other fault, and
 * hardly a preemption.
 */
#include "region.h"

#include <sched.h>
#include <sys/resource.h>

static long preemptions_so_far(void)
{
	struct rusage usage;

	must(getrusage(RUSAGE_THREAD, &usage));
	return usage.ru_nivcsw;
}

int main(int argc, char **argv)
{
	struct region region = anonymous_region(number_argument(argc, argv, 1, "COUNT"));
	struct sched_param priority = { .sched_priority = 99 };
	long faults, preemptions;

	pin_to_cpu(1);
	must(sched_setscheduler(0, SCHED_FIFO, &priority));
	must(mlockall(MCL_CURRENT));
	must(munlock(region.start, region.count * PAGE));
	must(madvise(region.start, region.count * PAGE, MADV_DONTNEED));
	defer_release();
	faults = faults_so_far();

	await_release();
	preemptions = preemptions_so_far();
	prepare(&region, WRITE);
	preemptions = preemptions_so_far() - preemptions;
	await_release();

	answer("burst", "\"faults\": %ld, \"preemptions\": %ld", faults_so_far() - faults,
	       preemptions);
	expect("pages", "anon", "user", &region, 0);
	return 0;
}
