// SPDX-License-Identifier: GPL-2.0
/*
 * A fault that a userfaultfd handler holds for MS milliseconds, or until released. With BUSY_MS
 * the handler then keeps the CPU that long, so the woken thread is runnable but does not run.
 */
#include "region.h"

#include <linux/userfaultfd.h>
#include <pthread.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>

static struct region region;
static const char *how_long;
static long busy_ms;
static int uffd;

static void *handle(void *unused)
{
	struct uffdio_zeropage fill = { .range = { (uintptr_t)region.start, PAGE } };
	struct sched_param priority = { .sched_priority = 1 };
	struct uffd_msg message;

	must(prctl(PR_SET_NAME, "handler"));
	must(read(uffd, &message, sizeof(message)));
	await_asleep(getpid(), -1);
	answer("handler", "\"address\": %lu", (uintptr_t)region.start + MARK);
	hold(how_long);
	if (busy_ms)
		must(sched_setscheduler(0, SCHED_FIFO, &priority));
	must(ioctl(uffd, UFFDIO_ZEROPAGE, &fill));
	spin_ms(busy_ms);
	return NULL;
}

int main(int argc, char **argv)
{
	struct uffdio_register watch = { .mode = UFFDIO_REGISTER_MODE_MISSING };
	struct uffdio_api api = { .api = UFFD_API };
	long start, duration;
	pthread_t handler;

	if (argc < 2)
		errx(2, "usage: held_fault MS|release [BUSY_MS]");
	how_long = argv[1];
	if (argc > 2) {
		busy_ms = number_argument(argc, argv, 2, "");
		pin_to_cpu(0);
	}
	region = anonymous_region(1);
	watch.range = (struct uffdio_range){ (uintptr_t)region.start, PAGE };
	uffd = must(syscall(SYS_userfaultfd, O_CLOEXEC));
	must(ioctl(uffd, UFFDIO_API, &api));
	must(ioctl(uffd, UFFDIO_REGISTER, &watch));
	defer_release();
	pthread_create(&handler, NULL, handle, NULL);

	start = now_ns();
	touch(region.start + MARK, READ);
	duration = now_ns() - start;
	pthread_join(handler, NULL);
	expect("uffd", "uffd", "user", &region, MARK);
	answer("held", "\"at_most_ns\": %ld", duration);
	return 0;
}
