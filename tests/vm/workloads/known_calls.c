// SPDX-License-Identifier: GPL-2.0
/* One of each mapping call, each form of fork, and a mark. Arguments after the first are ignored.
 */
#include "region.h"

#include <pthread.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <faultline/mark.h>

#define CHILD_STATUS 7

static long call(const char *op, long number, long address, long length, long third, long fourth)
{
	long result = syscall(number, address, length, third, fourth);

	answer("call", "\"op\": \"%s\", \"address\": %ld, \"length\": %ld, \"result\": %ld", op,
	       address, length, result == -1 ? -errno : result);
	return result;
}

static void make_mapping_calls(const char *path)
{
	int fd = create_file(path);
	long start =
		must(mmap(NULL, 9 * PAGE, PROT_READ, MAP_PRIVATE | MAP_POPULATE, fd, 3 * PAGE));
	long old_break = syscall(SYS_brk, 0);

	answer("mmap", "\"start\": %ld, \"length\": %ld, \"offset\": %ld", start, 9 * PAGE,
	       3 * PAGE);
	call("mprotect", SYS_mprotect, start, 2 * PAGE, PROT_NONE, 0);
	call("mprotect", SYS_mprotect, start + 1, 3 * PAGE, PROT_NONE, 0);
	call("madvise", SYS_madvise, start, 4 * PAGE, MADV_DONTNEED, 0);
	call("mremap", SYS_mremap, start + 2 * PAGE, 7 * PAGE, 50 * PAGE, MREMAP_MAYMOVE);
	call("munmap", SYS_munmap, start, PAGE, 0, 0);
	answer("brk", "\"old\": %ld, \"new\": %ld", old_break,
	       syscall(SYS_brk, old_break + 5 * PAGE));
	syscall(SYS_brk, old_break);
}

static void *note_thread(void *tid)
{
	*(pid_t *)tid = gettid();
	return NULL;
}

static void make_children(void)
{
	pid_t child, borrower, tid;
	struct rusage usage;
	pthread_t thread;

	child = must(fork());
	if (!child) {
		spin_ms(20);
		_exit(CHILD_STATUS);
	}
	must(wait4(child, NULL, 0, &usage));
	/* NOLINTNEXTLINE(clang-analyzer-security.insecureAPI.vfork): it is what is being tested. */
	borrower = vfork();
	if (!borrower)
		_exit(0);
	reap(borrower);
	pthread_create(&thread, NULL, note_thread, &tid);
	pthread_join(thread, NULL);
	answer("children",
	       "\"fork\": %d, \"vfork\": %d, \"thread\": %d, \"status\": %d, \"cpu_us\": %ld",
	       child, borrower, tid, CHILD_STATUS << 8,
	       (usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) * 1000000 + usage.ru_utime.tv_usec +
		       usage.ru_stime.tv_usec);
}

int main(int argc, char **argv)
{
	struct region lone_page;

	if (argc < 2)
		errx(2, "usage: known_calls NEW_FILE [ARGUMENT...]");
	make_mapping_calls(argv[1]);
	lone_page = anonymous_region(2);
	touch(lone_page.start, WRITE);
	faultline_mark("children");
	touch(region_page(&lone_page, 1) + MARK, WRITE);
	answer("after-mark", "\"address\": %ld", (long)region_page(&lone_page, 1) + MARK);
	make_children();
	return 0;
}
