// SPDX-License-Identifier: GPL-2.0
/* NUMA hinting faults. CPUs 0 and LAST_CPU must be on nodes 0 and 1. */
#include "region.h"

#include <linux/mempolicy.h>

int main(int argc, char **argv)
{
	struct region region = anonymous_region(REGION_PAGES);
	long last_cpu = number_argument(argc, argv, 1, "LAST_CPU");
	unsigned long both_nodes = 3;

	/* Only the region's policy allows balancing, so no other page can add to the count. */
	must(syscall(SYS_set_mempolicy, MPOL_LOCAL, NULL, 0));
	pin_to_cpu(0);
	prepare(&region, WRITE);
	/* Nothing has to move, but asking drains the LRU batches, whose pages are not scanned. */
	must(syscall(SYS_mbind, region.start, REGION_PAGES * PAGE,
		     MPOL_BIND | MPOL_F_NUMA_BALANCING, &both_nodes, 3, MPOL_MF_MOVE));
	pin_to_cpu(last_cpu);

	for (long i = 0; i < region.count; i++) {
		for (;;) {
			long before = faults_so_far();

			touch(region_page(&region, i) + MARK, READ);
			if (faults_so_far() > before)
				break;
			spin_ms(5);
		}
	}
	expect("numa", "numa", "user", &region, MARK);
	return 0;
}
