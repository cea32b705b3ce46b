// SPDX-License-Identifier: GPL-2.0
/*
 * A region for each reason why a page can be missing. DIRECTORY is on a disk, and CGROUP is empty.
 * It uses some pages before it waits to be released, so that a recording can begin in mid-life.
 */
#include "region.h"

#include <pthread.h>

#define HUGE_PAGE (2L << 20)
#define SIZE (REGION_PAGES * PAGE)

/* Each region has addresses of its own, which nothing else is ever mapped at. */
static char *unused_address(void)
{
	static char *next = (char *)0x200000000000;

	return next += 4 * HUGE_PAGE;
}

static struct region map_at(char *start, long count, int flags, int fd)
{
	must(mmap(start, count * PAGE, PROT_READ | PROT_WRITE, flags | MAP_FIXED, fd, 0));
	return (struct region){ .start = start, .count = count, .stride = PAGE };
}

static struct region fresh(void)
{
	return map_at(unused_address(), REGION_PAGES, MAP_PRIVATE | MAP_ANONYMOUS, -1);
}

static struct region used(void)
{
	struct region region = fresh();

	prepare(&region, WRITE);
	return region;
}

/* @dropper is the function that must be named for it, or "". */
static void check(const char *label, const char *why, const char *dropper,
		  const struct region *region, enum access access)
{
	long before = faults_so_far();

	for (long i = 0; i < region->count; i++)
		touch(region_page(region, i) + MARK, access);
	if (faults_so_far() - before < region->count)
		errx(1, "%s: the kernel counted fewer than %ld faults", label, region->count);
	answer(label,
	       "\"why\": \"%s\", \"dropped_by\": \"%s\", \"address\": %lu, \"count\": %ld, \"stride\": %ld",
	       why, dropper, (uintptr_t)region->start + MARK, region->count, region->stride);
}

/* The empty statement after each call keeps it from being a jump. */
static NOT_INLINED void unmap(char *start, long size)
{
	must(munmap(start, size));
	asm volatile("");
}

static NOT_INLINED void discard(char *start, long size)
{
	must(madvise(start, size, MADV_DONTNEED));
	asm volatile("");
}

static NOT_INLINED void lower_break(long size)
{
	must(sbrk(-size));
	asm volatile("");
}

static NOT_INLINED void shrink(char *start)
{
	must(mremap(start, SIZE, PAGE, 0));
	asm volatile("");
}

static NOT_INLINED void map_over(char *start)
{
	must(mmap(start, SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1,
		  0));
	asm volatile("");
}

static void *discard_in_thread(void *start)
{
	discard(start, SIZE);
	return NULL;
}

static void pages_given_back(void)
{
	struct region region = used();
	pthread_t thread;

	unmap(region.start, SIZE);
	map_over(region.start);
	check("munmap", "munmap", "unmap", &region, WRITE);

	region = used();
	discard(region.start, SIZE);
	check("madvise", "madvise", "discard", &region, WRITE);

	region = fresh();
	discard(region.start, SIZE);
	check("never-used", "first", "", &region, WRITE);

	region = used();
	map_over(region.start);
	check("mapped-over", "mmap", "map_over", &region, WRITE);

	region = used();
	if (pthread_create(&thread, NULL, discard_in_thread, region.start) ||
	    pthread_join(thread, NULL))
		errx(1, "no thread");
	check("other-thread", "madvise", "discard", &region, WRITE);

	must(sbrk(PAGE - (long)sbrk(0) % PAGE));
	region.start = sbrk(SIZE);
	prepare(&region, WRITE);
	lower_break(SIZE);
	must(sbrk(SIZE));
	check("brk", "brk", "lower_break", &region, WRITE);
}

static void pages_remapped(void)
{
	struct region region = used();
	char *moved = unused_address();

	must(mremap(region.start, SIZE, SIZE, MREMAP_MAYMOVE | MREMAP_FIXED, moved));
	region.start = moved;
	discard(moved, SIZE);
	check("moved", "madvise", "discard", &region, WRITE);

	region = used();
	shrink(region.start);
	must(mremap(region.start, PAGE, SIZE, 0));
	region.start += PAGE;
	region.count--;
	check("shrunk", "mremap", "shrink", &region, WRITE);
}

/* One fault uses all of the huge page. */
static void huge_page(void)
{
	struct region region = map_at(unused_address(), HUGE_PAGE / PAGE,
				      MAP_PRIVATE | MAP_ANONYMOUS, -1);
	long before;

	if (madvise(region.start, HUGE_PAGE, MADV_HUGEPAGE))
		return;
	touch(region.start, WRITE);
	before = faults_so_far();
	touch(region.start + HUGE_PAGE - 1, WRITE);
	if (faults_so_far() != before)
		errx(1, "no huge page was given");
	/* Or khugepaged may fill the hole again before it is touched. */
	must(madvise(region.start, HUGE_PAGE, MADV_NOHUGEPAGE));
	region.start += HUGE_PAGE / 2;
	region.count = REGION_PAGES;
	discard(region.start, SIZE);
	check("in-huge-page", "madvise", "discard", &region, WRITE);
}

static void protected_pages(void)
{
	struct region region = fresh(), copied = used(), reused = used();
	int ends[2];
	pid_t child;

	prepare(&region, READ);
	check("zero-page", "zero-page", "", &region, WRITE);

	must(pipe(ends));
	child = must(fork());
	if (!child)
		_exit(read(ends[0], ends, 1) != 1);
	check("fork-copy", "fork-copy", "", &copied, WRITE);
	must(write(ends[1], "", 1));
	reap(child);
	check("fork-reuse", "fork-reuse", "", &reused, WRITE);
}

static int write_pages(const char *name, long count)
{
	int fd = must(open(name, O_RDWR | O_CREAT | O_EXCL, 0644));
	static char page[PAGE];

	for (long i = 0; i < count; i++)
		must(write(fd, page, sizeof(page)));
	must(fsync(fd));
	return fd;
}

/* The second page of each 64 KiB never faults the first time: fault-around maps it. */
static void file_pages(void)
{
	const long count = 16 * REGION_PAGES;
	int fd = write_pages("around", count);
	struct region region = map_at(unused_address(), count, MAP_PRIVATE, fd);

	region.count = REGION_PAGES;
	region.stride = 16 * PAGE;
	check("file", "first", "", &region, READ);
	unmap(region.start, count * PAGE);
	region.start = map_at(unused_address(), count, MAP_PRIVATE, fd).start + PAGE;
	check("mapped-around", "munmap", "unmap", &region, READ);

	region = map_at(unused_address(), REGION_PAGES, MAP_SHARED,
			write_pages("clean", REGION_PAGES));
	prepare(&region, READ);
	check("clean-file", "file-write", "", &region, WRITE);
}

static void reclaim(const struct region *region, int control)
{
	for (long i = 0; i < region->count;) {
		unsigned char resident;

		must(mincore(region_page(region, i), PAGE, &resident));
		if (!resident) {
			i++;
			continue;
		}
		if (write(control, "4M", 2) < 0 && errno != EAGAIN)
			err(1, "memory.reclaim");
		sleep_ms(10);
	}
}

static void evicted_pages(int control)
{
	struct region swapped = used();
	int fd = create_file("evicted");
	struct region file = file_region(fd, NULL, MAP_SHARED);

	must(fsync(fd));
	prepare(&file, READ);
	reclaim(&file, control);
	reclaim(&swapped, control);
	check("evicted-file", "evicted", "", &file, READ);
	check("evicted-to-swap", "evicted", "", &swapped, WRITE);
}

int main(int argc, char **argv)
{
	struct region region, early;
	int control;

	if (argc != 3)
		errx(2, "usage: why_regions DIRECTORY CGROUP");
	pin_to_cpu(0);
	defer_release();
	early = used();
	await_release();

	/* No use of these was recorded. */
	discard(early.start, SIZE);
	check("used-before-recording", "first", "", &early, WRITE);
	discard(early.start, SIZE);
	early.start += MARK;
	check("used-again", "madvise", "discard", &early, WRITE);

	must(chdir(argv[2]));
	write_file("cgroup.procs", "0");
	control = must(open("memory.reclaim", O_WRONLY));
	must(chdir(argv[1]));

	region = fresh();
	check("first", "first", "", &region, WRITE);
	pages_given_back();
	pages_remapped();
	huge_page();
	protected_pages();
	file_pages();
	evicted_pages(control);
	return 0;
}
