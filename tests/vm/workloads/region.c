// SPDX-License-Identifier: GPL-2.0
#include "region.h"

#include <limits.h>
#include <sys/prctl.h>
#include <sys/resource.h>

#define FILE_STRIDE (32 * PAGE)
#define FILE_OFFSET (3 * PAGE)
#define OPCODE_RET 0xc3

struct region anonymous_region(long count)
{
	struct region region = { .count = count, .stride = PAGE };

	region.start = mmap(NULL, count * PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS,
			    -1, 0);
	must(region.start);
	/* This fails only where the kernel has no transparent huge pages anyway. */
	madvise(region.start, count * PAGE, MADV_NOHUGEPAGE);
	return region;
}

int create_file(const char *path)
{
	int fd = must(open(path, O_RDWR | O_CREAT | O_EXCL, 0755));
	char page[PAGE];

	memset(page, OPCODE_RET, sizeof(page));
	for (long i = 0; i < REGION_PAGES; i++)
		must(pwrite(fd, page, sizeof(page), FILE_OFFSET + i * FILE_STRIDE));
	return fd;
}

struct region file_region(int fd, const char *path, int flags)
{
	struct region region = { NULL, REGION_PAGES, FILE_STRIDE, path, FILE_OFFSET };
	long size = region.count * region.stride;

	region.start = mmap(NULL, size, PROT_READ | PROT_WRITE, flags, fd, FILE_OFFSET);
	must(region.start);
	must(madvise(region.start, size, MADV_RANDOM));
	return region;
}

void touch(char *address, enum access access)
{
	switch (access) {
	case READ:
		(void)*(volatile char *)address;
		break;
	case WRITE:
		*(volatile char *)address = 1;
		break;
	case EXECUTE:
		((void (*)(void))address)();
		break;
	case KERNEL_WRITE:
		/* One put_user(): a copy would fault again to find where it has to stop. */
		prctl(PR_GET_PDEATHSIG, address);
		break;
	}
}

static struct rusage thread_usage(void)
{
	struct rusage usage;

	must(getrusage(RUSAGE_THREAD, &usage));
	return usage;
}

long faults_so_far(void)
{
	struct rusage usage = thread_usage();

	return usage.ru_minflt + usage.ru_majflt;
}

long major_faults_so_far(void)
{
	return thread_usage().ru_majflt;
}

void prepare(const struct region *region, enum access access)
{
	for (long i = 0; i < region->count; i++)
		touch(region_page(region, i), access);
}

void expect(const char *label, const char *kind, const char *mode, const struct region *region,
	    long mark)
{
	/* In hexadecimal, since a path need not be text. */
	static char path[2 * PATH_MAX + 1];

	path[0] = '\0';
	for (size_t i = 0; region->path && region->path[i]; i++)
		snprintf(path + 2 * i, 3, "%02x", (unsigned char)region->path[i]);
	answer(label,
	       "\"kind\": \"%s\", \"mode\": \"%s\", \"address\": %lu, \"count\": %ld, "
	       "\"stride\": %ld, \"path_hex\": \"%s\", \"offset\": %ld",
	       kind, mode, (uintptr_t)region->start + mark, region->count, region->stride, path,
	       region->offset + mark);
}

void provoke(const char *label, const char *kind, const struct region *region, enum access access)
{
	long before = faults_so_far();

	for (long i = 0; i < region->count; i++)
		touch(region_page(region, i) + MARK, access);
	if (faults_so_far() - before < region->count)
		errx(1, "%s: the kernel counted fewer than %ld faults", label, region->count);
	expect(label, kind, access == KERNEL_WRITE ? "kernel" : "user", region, MARK);
}
