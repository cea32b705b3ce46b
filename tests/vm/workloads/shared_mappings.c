// SPDX-License-Identifier: GPL-2.0
/* Make, touch and drop COUNT shared anonymous mappings, each of which is a new file to the kernel.
 */
#include "region.h"

int main(int argc, char **argv)
{
	for (long count = number_argument(argc, argv, 1, "COUNT"); count > 0; count--) {
		char *page = mmap(NULL, PAGE, PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);

		touch((char *)must(page), WRITE);
		must(munmap(page, PAGE));
	}
	return 0;
}
