// SPDX-License-Identifier: GPL-2.0
/*
 * Faults on one page fifty times a second until it is killed, and needs nothing more from its own
 * file. With DEPTH it first starts a line of that many descendants, which do the same.
 */
#include "region.h"

#include <sys/prctl.h>

int main(int argc, char **argv)
{
	long depth = argc > 1 ? number_argument(argc, argv, 1, "[DEPTH]") : 0;
	struct region region;

	must(mlockall(MCL_CURRENT));
	region = anonymous_region(1);
	for (;; depth--) {
		answer("ticker", "\"address\": %lu", (uintptr_t)region.start + MARK);
		fflush(stdout);
		if (!depth || must(fork()))
			break;
		must(prctl(PR_SET_PDEATHSIG, SIGKILL));
	}
	if (!depth)
		close(must(creat("ready", 0644)));
	for (;;) {
		touch(region.start + MARK, WRITE);
		must(madvise(region.start, PAGE, MADV_DONTNEED));
		sleep_ms(20);
	}
}
