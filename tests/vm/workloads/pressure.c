// SPDX-License-Identifier: GPL-2.0
/* Faults that have to reclaim or compact, beside what the kernel's own counters say of them. */
#include "workload.h"

#define HUGE_PAGE (2L << 20)
#define HUGE_PAGES 96
#define ENOUGH_STALLS 16
#define USAGE \
	"usage: pressure evict FILE random|ahead (in a cgroup's directory) | compact | fragment"

/* A line of /proc/vmstat, /proc/meminfo or memory.stat. */
static long counter(const char *path, const char *name)
{
	static char text[16384] = "\n";
	int fd = must(open(path, O_RDONLY));
	char *line;

	text[1 + must(read(fd, text + 1, sizeof(text) - 2))] = '\0';
	close(fd);
	line = strstr(text, name);
	if (!line)
		errx(1, "%s lacks%s", path, name);
	return strtol(line + strlen(name), NULL, 10);
}

/* Read a file that is larger than the cgroup's limit, and then again. */
static void evict(const char *path, const char *manner)
{
	int fd = must(open(path, O_RDONLY));
	long size = must(lseek(fd, 0, SEEK_END)), refaults = 0;
	volatile char *start = (char *)must(mmap(NULL, size, PROT_READ, MAP_SHARED, fd, 0));

	pin_to_cpu(0);
	write_file("cgroup.procs", "0");
	if (!strcmp(manner, "random"))
		must(madvise((char *)start, size, MADV_RANDOM));
	for (int pass = 0; pass < 2; pass++) {
		long before = counter("memory.stat", "\nworkingset_refault_file ");

		/* The offset in the page says which pass a fault belongs to. */
		for (long offset = pass; offset < size; offset += PAGE)
			(void)start[offset];
		/* The kernel batches a cgroup's counters, and flushes them every two seconds. */
		sleep_ms(pass ? 2500 : 0);
		refaults = counter("memory.stat", "\nworkingset_refault_file ") - before;
	}
	answer("evict", "\"pages\": %ld, \"refaults\": %ld", size / PAGE, refaults);
}

/* Fill the memory, then free half of every 2 MiB. The file holds the rest until we exit. */
static void fragment(void)
{
	int fd = must(memfd_create("ballast", 0));
	long size = 0;

	for (; counter("/proc/meminfo", "\nMemAvailable:") > 40 << 10; size += 4 * HUGE_PAGE)
		must(fallocate(fd, 0, size, 4 * HUGE_PAGE));
	for (long offset = 0; offset < size; offset += HUGE_PAGE / 2)
		must(fallocate(fd, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, offset,
			       HUGE_PAGE / 4));
}

static void hold_fragmented(void)
{
	defer_release();
	fragment();
	await_release();
}

static void compact(void)
{
	char *start = (char *)must(mmap(NULL, (HUGE_PAGES + 1) * HUGE_PAGE, PROT_READ | PROT_WRITE,
					MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));

	start += HUGE_PAGE - (long)start % HUGE_PAGE;
	must(madvise(start, HUGE_PAGES * HUGE_PAGE, MADV_HUGEPAGE));
	fragment();
	for (long i = 0, total = 0; i < HUGE_PAGES && total < ENOUGH_STALLS; i++) {
		volatile char *page = start + i * HUGE_PAGE;
		long stalls = -counter("/proc/vmstat", "\ncompact_stall ");

		*page = 1;
		stalls += counter("/proc/vmstat", "\ncompact_stall ");
		total += stalls;
		answer("compact", "\"address\": %lu, \"stalls\": %ld", (uintptr_t)page, stalls);
	}
}

int main(int argc, char **argv)
{
	if (argc == 4 && !strcmp(argv[1], "evict"))
		evict(argv[2], argv[3]);
	else if (argc == 2 && !strcmp(argv[1], "compact"))
		compact();
	else if (argc == 2 && !strcmp(argv[1], "fragment"))
		hold_fragmented();
	else
		errx(2, USAGE);
	return 0;
}
