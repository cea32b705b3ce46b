// SPDX-License-Identifier: GPL-2.0
/* Transparent and reserved huge pages. The scenario enables the first and reserves the second. */
#include "region.h"

#define HUGE_PAGE (512 * PAGE)
#define COUNT 2

static void provoke_huge(const char *label, const struct region *region, enum access access)
{
	unsigned char resident[HUGE_PAGE / PAGE];

	provoke(label, "huge", region, access);
	for (long i = 0; i < region->count; i++) {
		must(mincore(region_page(region, i), HUGE_PAGE, resident));
		if (memchr(resident, 0, sizeof(resident)))
			errx(1, "%s: the kernel mapped a small page", label);
	}
}

static struct region transparent_region(void)
{
	char *space = anonymous_region((COUNT + 1) * HUGE_PAGE / PAGE).start;
	struct region region = { .count = COUNT, .stride = HUGE_PAGE };

	region.start = space + HUGE_PAGE - (uintptr_t)space % HUGE_PAGE;
	must(madvise(region.start, COUNT * HUGE_PAGE, MADV_HUGEPAGE));
	return region;
}

int main(void)
{
	struct region region = { .count = COUNT, .stride = HUGE_PAGE };

	region.start = (char *)must(mmap(NULL, COUNT * HUGE_PAGE, PROT_READ | PROT_WRITE,
					 MAP_PRIVATE | MAP_ANONYMOUS | MAP_HUGETLB, -1, 0));
	region.path = "/anon_hugepage";
	provoke_huge("huge-reserved", &region, WRITE);
	if (access("/sys/kernel/mm/transparent_hugepage", F_OK))
		return 0;

	region = transparent_region();
	provoke_huge("huge-transparent", &region, WRITE);

	region = transparent_region();
	provoke_huge("huge-zero-page", &region, READ);
	return 0;
}
