// SPDX-License-Identifier: GPL-2.0
/* backtrace COMMAND...: prints the named stack of its first thread each time that gets SIGWINCH. */
#include <signal.h>

#include "tracee.h"

int main(int argc, char **argv)
{
	struct tracee *tracee = tracee_start(argv + 1);
	int signal = 0;

	while ((signal = tracee_resume(tracee, false, signal))) {
		if (signal != SIGWINCH)
			continue;
		tracee_unwind(tracee);
		tracee_print(tracee);
	}
	tracee_destroy(tracee);
	return 0;
}
