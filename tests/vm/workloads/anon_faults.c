// SPDX-License-Identifier: GPL-2.0
/* First touches and copy-on-write of anonymous memory, in every mode. */
#include "region.h"

static void first_touches(void)
{
	struct region region = anonymous_region(REGION_PAGES);

	provoke("anon-write", "anon", &region, WRITE);

	region = anonymous_region(REGION_PAGES);
	provoke("anon-read", "anon", &region, READ);

	region = anonymous_region(REGION_PAGES);
	provoke("anon-kernel", "anon", &region, KERNEL_WRITE);

	region = anonymous_region(REGION_PAGES);
	must(madvise(region.start, REGION_PAGES * PAGE, MADV_POPULATE_WRITE));
	expect("anon-gup", "anon", "gup", &region, 0);
}

static char *page_above(char *address)
{
	return address + PAGE - (uintptr_t)address % PAGE;
}

static void heap_and_stack(void)
{
	struct region region = { .count = REGION_PAGES, .stride = PAGE };

	region.start = page_above((char *)must(sbrk((REGION_PAGES + 1) * PAGE)));
	provoke("heap", "anon", &region, WRITE);

	/* Below the stack's mapping as it is now, so that the first fault also grows it. */
	region.start = page_above(__builtin_frame_address(0)) - 256 * PAGE;
	provoke("stack", "anon", &region, WRITE);
}

static void copies_on_write(void)
{
	struct region zero = anonymous_region(REGION_PAGES);
	struct region shared = anonymous_region(REGION_PAGES);
	pid_t child;

	prepare(&zero, READ);
	provoke("cow-zero-page", "cow", &zero, WRITE);

	prepare(&shared, WRITE);
	child = must(fork());
	if (!child) {
		provoke("cow-copied", "cow", &shared, WRITE);
		exit(0);
	}
	reap(child);
	provoke("cow-reused", "cow", &shared, WRITE);
}

int main(void)
{
	first_touches();
	heap_and_stack();
	copies_on_write();
	return 0;
}
