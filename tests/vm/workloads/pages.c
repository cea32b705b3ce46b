// SPDX-License-Identifier: GPL-2.0
/* Touch COUNT fresh pages; with "release", only once the scenario says so. */
#include "region.h"

int main(int argc, char **argv)
{
	struct region region = anonymous_region(number_argument(argc, argv, 1, "COUNT [release]"));

	if (argc > 2) {
		defer_release();
		await_release();
	}
	provoke("pages", "anon", &region, WRITE);
	return 0;
}
