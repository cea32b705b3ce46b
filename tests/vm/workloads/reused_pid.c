// SPDX-License-Identifier: GPL-2.0
/* Two processes in turn with one pid. The first renames itself, and the second does not. */
#include "region.h"

#include <linux/sched.h>
#include <sys/prctl.h>

int main(void)
{
	struct region first = anonymous_region(REGION_PAGES);
	struct region second = anonymous_region(REGION_PAGES);
	pid_t pid = must(fork());
	struct clone_args same_pid = {
		.exit_signal = SIGCHLD,
		.set_tid = (uintptr_t)&pid,
		.set_tid_size = 1,
	};

	if (!pid) {
		must(prctl(PR_SET_NAME, "renamed"));
		provoke("first-owner", "anon", &first, WRITE);
		return 0;
	}
	reap(pid);

	if (!must(syscall(SYS_clone3, &same_pid, sizeof(same_pid)))) {
		provoke("second-owner", "anon", &second, WRITE);
		return 0;
	}
	reap(pid);
	return 0;
}
