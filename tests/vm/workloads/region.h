/* SPDX-License-Identifier: GPL-2.0 */
/* Pages that are made to fault once each, in a known way. */
#ifndef REGION_H
#define REGION_H

#include "workload.h"

#define REGION_PAGES 8

/*
 * Faults under test are this far into their page, and those that set a page up are at its start,
 * so an address names one fault. For the same reason regions are never unmapped.
 */
#define MARK 0x128

struct region {
	char *start;
	long count;
	long stride;
	const char *path; /* of the file behind it, or NULL */
	long offset; /* of @start in that file */
};

enum access { READ, WRITE, EXECUTE, KERNEL_WRITE };

static inline char *region_page(const struct region *region, long index)
{
	return region->start + index * region->stride;
}

/* Private, anonymous and without huge pages. */
struct region anonymous_region(long count);

/* Write a file for file_region(), and return it open. Its marks are return instructions. */
int create_file(const char *path);

/* Its pages lie too far apart for fault-around or read-ahead to bring in two. */
struct region file_region(int fd, const char *path, int flags);

void touch(char *address, enum access access);

/* The faults that the kernel has counted for this thread. */
long faults_so_far(void);
long major_faults_so_far(void);

/* Touch the start of each page. */
void prepare(const struct region *region, enum access access);

/* Say that there was one fault of @kind in @mode, @mark bytes into each page. */
void expect(const char *label, const char *kind, const char *mode, const struct region *region,
	    long mark);

/* Touch each page's mark, check that the kernel counted a fault, and expect() them. */
void provoke(const char *label, const char *kind, const struct region *region, enum access access);

#endif
