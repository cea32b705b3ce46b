// SPDX-License-Identifier: GPL-2.0
/*
 * Start a recording with each hook, and take a snapshot: each over and over, with its first
 * allocation made to fail, then its second, and so on until it makes no more than that. To be done
 * sooner, each try can go PERCENT further than the next allocation.
 *
 * Loading is left out: the kernel's own loader warns when one of its allocations fails.
 */
#include "module.h"

static struct fl_config config;
static int control, fail_nth;

static void fail_allocation(long nth)
{
	if (dprintf(fail_nth, "%ld", nth) < 0)
		err(1, "fail-nth");
}

/* Did the failure take place? */
static bool stop_failing(void)
{
	char text[32] = "";

	must(pread(fail_nth, text, sizeof(text) - 1, 0));
	fail_allocation(0);
	return !strtol(text, NULL, 10);
}

/* A step says whether the failure took place, and leaves the module as it found it. */
static bool start(long nth, long *result)
{
	bool took_place;

	control = open_control();
	fail_allocation(nth);
	*result = ioctl(control, FL_IOC_START, &config);
	took_place = stop_failing();
	close(control);
	return took_place;
}

static bool snapshot(long nth, long *result)
{
	static char bytes[1 << 16];
	bool took_place;
	int fd;

	fail_allocation(nth);
	*result = fd = open(CONTROL_DIRECTORY "/snapshot", O_RDONLY);
	while (fd >= 0 && (*result = read(fd, bytes, sizeof(bytes))) > 0)
		;
	took_place = stop_failing();
	close(fd);
	return took_place;
}

static void fail_each(const char *label, long percent, bool (*step)(long nth, long *result))
{
	long nth = 1, failures = 0, refusals = 0, result;

	for (; step(nth, &result); nth += 1 + nth * percent / 100) {
		failures++;
		refusals += result < 0;
	}
	answer(label, "\"failures\": %ld, \"refusals\": %ld, \"last\": %ld, \"last_result\": %ld",
	       failures, refusals, nth, result);
}

int main(int argc, char **argv)
{
	long percent = number_argument(argc, argv, 1, "PERCENT");

	fail_nth = must(open("/proc/thread-self/fail-nth", O_RDWR));

	config = small_config();
	config.functions = (uintptr_t) "do_wp_page";
	config.functions_size = sizeof("do_wp_page");
	fail_each("start", percent, start);

	config.hook = FL_HOOK_KRETPROBE;
	config.flags = FL_RECORD_OVERWRITE;
	config.trigger_ns = 1000 * NS_PER_MS;
	config.pid = 0;
	/* Only the hook and the trigger are new here, and the hook makes dozens of allocations. */
	fail_each("start-kretprobe", percent + 5, start);

	control = open_control();
	must(ioctl(control, FL_IOC_START, &config));
	fail_each("snapshot", percent, snapshot);
	return 0;
}
