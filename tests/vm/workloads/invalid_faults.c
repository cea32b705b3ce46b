// SPDX-License-Identifier: GPL-2.0
/* Accesses that end in a signal or in EFAULT. */
#include "region.h"

#include <setjmp.h>

static sigjmp_buf recovery;

static void recover(int signal)
{
	siglongjmp(recovery, 1);
}

static bool is_refused(char *address, enum access access)
{
	if (sigsetjmp(recovery, 1))
		return true;
	errno = 0;
	touch(address, access);
	return errno == EFAULT;
}

static void provoke_refusals(const char *label, const struct region *region, enum access access)
{
	for (long i = 0; i < region->count; i++)
		if (!is_refused(region_page(region, i) + MARK, access))
			errx(1, "%s: the access was allowed", label);
	expect(label, "invalid", access == KERNEL_WRITE ? "kernel" : "user", region, MARK);
}

static struct region protected_region(int protection)
{
	struct region region = anonymous_region(REGION_PAGES);

	must(mprotect(region.start, REGION_PAGES * PAGE, protection));
	return region;
}

int main(void)
{
	struct region region = { .start = (char *)0x10000, .count = REGION_PAGES, .stride = PAGE };
	int fd = must(memfd_create("empty", 0));

	signal(SIGSEGV, recover);
	signal(SIGBUS, recover);
	provoke_refusals("invalid-unmapped", &region, READ);

	region.start = (char *)0x20000;
	provoke_refusals("invalid-efault", &region, KERNEL_WRITE);

	region = protected_region(PROT_READ);
	provoke_refusals("invalid-read-only", &region, WRITE);

	region = protected_region(PROT_READ | PROT_WRITE);
	/* Of an absent page, the kernel would first serve the fetch as a read. */
	prepare(&region, WRITE);
	provoke_refusals("invalid-execute", &region, EXECUTE);

	region = file_region(fd, "/memfd:empty", MAP_SHARED);
	provoke_refusals("invalid-past-end", &region, READ);

	region = file_region(fd, "/memfd:empty", MAP_SHARED);
	provoke_refusals("invalid-past-end-efault", &region, KERNEL_WRITE);
	return 0;
}
