// SPDX-License-Identifier: GPL-2.0
/*
 * Faults whose page has a known past. Usage: known_pages DISK_FOLDER CGROUP
 * The label of each region is the fact that the module should give its faults.
 */
#include "region.h"

#include <limits.h>

#define COLD_PAGES 64
#define MULTI_SIZE (64L << 10)
#define MULTI_SIZE_SWITCH "/sys/kernel/mm/transparent_hugepage/hugepages-64kB/enabled"

static void write_present_pages(const char *folder)
{
	struct region zero = anonymous_region(REGION_PAGES), kept = anonymous_region(REGION_PAGES);
	struct region shared = anonymous_region(REGION_PAGES), file;
	char path[PATH_MAX];
	pid_t child;

	prepare(&zero, READ);
	provoke("was_zero", "cow", &zero, WRITE);

	prepare(&kept, WRITE);
	prepare(&shared, WRITE);
	fflush(stdout);
	child = must(fork());
	if (!child) {
		provoke("copied", "cow", &shared, WRITE);
		exit(0);
	}
	reap(child);
	provoke("reused", "cow", &kept, WRITE);

	snprintf(path, sizeof(path), "%s/private", folder);
	file = file_region(create_file(path), path, MAP_PRIVATE);
	prepare(&file, READ);
	provoke("was_file", "cow", &file, WRITE);
}

static long resident_pages(char *start)
{
	unsigned char present[COLD_PAGES];
	long count = 0;

	must(mincore(start, COLD_PAGES * PAGE, present));
	for (int i = 0; i < COLD_PAGES; i++)
		count += present[i] & 1;
	return count;
}

static void touch_cold(const char *label, char *start, long mark)
{
	long before = resident_pages(start);

	touch(start + mark, READ);
	answer(label, "\"address\": %ld, \"pages_read\": %ld", (long)start + mark,
	       resident_pages(start) - before);
}

static void read_and_evict(const char *folder, const char *cgroup)
{
	static char bytes[COLD_PAGES * PAGE];
	char path[PATH_MAX], *start;
	int fd;

	snprintf(path, sizeof(path), "%s/cgroup.procs", cgroup);
	write_file(path, "0");
	snprintf(path, sizeof(path), "%s/cold", folder);
	fd = must(open(path, O_RDWR | O_CREAT | O_EXCL, 0600));
	must(write(fd, bytes, sizeof(bytes)));
	must(fsync(fd));
	posix_fadvise(fd, 0, 0, POSIX_FADV_DONTNEED);
	start = (char *)must(mmap(NULL, sizeof(bytes), PROT_READ, MAP_SHARED, fd, 0));
	touch_cold("cold", start, MARK);

	/* Pages that are still being read cannot be evicted. */
	must(pread(fd, bytes, sizeof(bytes), 0));
	must(madvise(start, sizeof(bytes), MADV_POPULATE_READ));
	must(madvise(start, sizeof(bytes), MADV_PAGEOUT));
	if (resident_pages(start))
		errx(1, "the file was not evicted");
	touch_cold("evicted", start, MARK + 1);

	must(munmap(start, sizeof(bytes)));
	must(pread(fd, bytes, sizeof(bytes), 0));
	posix_fadvise(fd, 0, 0, POSIX_FADV_DONTNEED);
	posix_fadvise(fd, 0, 0, POSIX_FADV_RANDOM);
	must(pread(fd, bytes, 100, 5 * PAGE + 1));
	answer("read", "\"offset\": %ld, \"length\": 100", 5 * PAGE + 1);
}

static void use_multi_size_pages(void)
{
	struct region region = anonymous_region((REGION_PAGES + 1) * MULTI_SIZE / PAGE);

	if (access(MULTI_SIZE_SWITCH, F_OK))
		return;
	must(madvise(region.start, region.count * PAGE, MADV_HUGEPAGE));
	region.start += -(long)region.start & (MULTI_SIZE - 1);
	region.count = REGION_PAGES;
	region.stride = MULTI_SIZE;
	write_file(MULTI_SIZE_SWITCH, "madvise");
	provoke("multi-size", "anon", &region, WRITE);
	write_file(MULTI_SIZE_SWITCH, "never");
}

static void write_to_read_only_file(const char *folder)
{
	char path[PATH_MAX], *start;

	snprintf(path, sizeof(path), "%s/read-only", folder);
	start = (char *)must(mmap(NULL, PAGE, PROT_READ, MAP_SHARED, create_file(path), PAGE));
	touch(start + MARK, KERNEL_WRITE);
	answer("read-only", "\"address\": %ld, \"offset\": %ld", (long)start + MARK, PAGE + MARK);
}

int main(int argc, char **argv)
{
	if (argc != 3)
		errx(2, "usage: known_pages DISK_FOLDER CGROUP");
	write_present_pages(argv[1]);
	use_multi_size_pages();
	write_to_read_only_file(argv[1]);
	read_and_evict(argv[1], argv[2]);
	return 0;
}
