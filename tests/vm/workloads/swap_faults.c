// SPDX-License-Identifier: GPL-2.0
/* Pages that come back from the swap device and from the swap cache. CGROUP is an empty one. */
#include "region.h"

static bool any_in_memory(const struct region *region)
{
	unsigned char resident[REGION_PAGES];

	must(mincore(region->start, region->count * PAGE, resident));
	return memchr(resident, 1, region->count);
}

/* MADV_PAGEOUT only starts the writes: it takes reclaim to free the pages afterwards. */
static void swap_out(const struct region *region, int reclaim)
{
	prepare(region, WRITE);
	while (any_in_memory(region)) {
		must(madvise(region->start, region->count * PAGE, MADV_PAGEOUT));
		sleep_ms(10);
		if (write(reclaim, "1M", 2) < 0 && errno != EAGAIN)
			err(1, "memory.reclaim");
	}
}

static void provoke_swap_ins(const char *label, const struct region *region, enum access access)
{
	long before = major_faults_so_far();

	provoke(label, "swap", region, access);
	if (major_faults_so_far() - before < region->count)
		errx(1, "%s: not every page came from the disk", label);
}

int main(int argc, char **argv)
{
	struct region region;
	int reclaim;
	pid_t child;

	if (argc != 2)
		errx(2, "usage: swap_faults CGROUP");
	pin_to_cpu(0);
	must(chdir(argv[1]));
	write_file("cgroup.procs", "0");
	reclaim = must(open("memory.reclaim", O_WRONLY));

	region = anonymous_region(REGION_PAGES);
	swap_out(&region, reclaim);
	provoke_swap_ins("swap-write", &region, WRITE);

	/* The child's reads leave the pages in the swap cache, since the parent needs them too. */
	region = anonymous_region(REGION_PAGES);
	swap_out(&region, reclaim);
	child = must(fork());
	if (!child) {
		provoke_swap_ins("swap-read", &region, READ);
		exit(0);
	}
	reap(child);
	if (!any_in_memory(&region))
		errx(1, "the swap cache is empty");
	provoke("swap-cache", "swap", &region, READ);
	return 0;
}
