// SPDX-License-Identifier: GPL-2.0
/* Touch COUNT fresh pages. */
#include "region.h"

int main(int argc, char **argv)
{
	struct region region = anonymous_region(number_argument(argc, argv, 1, "COUNT"));

	provoke("pages", "anon", &region, WRITE);
	return 0;
}
