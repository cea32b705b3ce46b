// SPDX-License-Identifier: GPL-2.0
/* Spend MS milliseconds of CPU time in each of four places, under a name for each, then sleep. */
#include "region.h"

#include <sys/prctl.h>
#include <sys/stat.h>
#include <time.h>

static char buffer[64 * PAGE];

static void in_user(void)
{
	spin_ms(5);
}

static void in_kernel(void)
{
	must(syscall(SYS_getrandom, buffer, sizeof(buffer), 0));
}

static void in_faults(void)
{
	struct region region = anonymous_region(256);

	prepare(&region, WRITE);
	must(munmap(region.start, region.count * PAGE));
}

/* The kernel copies the arguments before it finds that the file is no program. */
static void in_execs(void)
{
	static char *arguments[2048];

	for (size_t i = 0; i + 1 < sizeof(arguments) / sizeof(arguments[0]); i++)
		arguments[i] = "argument";
	if (execv("./no-program", arguments) && errno != ENOEXEC)
		err(1, "./no-program");
}

static void spend(const char *name, void (*work)(void), long ms)
{
	clock_t end;

	/* Once beforehand, for the faults of a first run. */
	must(prctl(PR_SET_NAME, "busy"));
	work();
	end = clock() + ms * (CLOCKS_PER_SEC / 1000);
	must(prctl(PR_SET_NAME, name));
	while (clock() < end)
		work();
}

int main(int argc, char **argv)
{
	long ms = number_argument(argc, argv, 1, "MS");

	write_file("no-program", "neither a script nor ELF\n");
	must(chmod("no-program", 0755));
	spend("in-user", in_user, ms);
	spend("in-kernel", in_kernel, ms);
	spend("in-faults", in_faults, ms);
	spend("in-execs", in_execs, ms);
	must(prctl(PR_SET_NAME, "asleep"));
	sleep_ms(ms);
	answer("busy", "\"ms\": %ld", ms);
	return 0;
}
