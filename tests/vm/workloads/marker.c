// SPDX-License-Identifier: GPL-2.0
/* For each NAME, make that mark and then touch ten fresh pages. */
#include "region.h"

#include <faultline/mark.h>

int main(int argc, char **argv)
{
	for (int i = 1; i < argc; i++) {
		struct region region = anonymous_region(10);
		char label[32];

		snprintf(label, sizeof(label), "section-%d", i);
		faultline_mark(argv[i]);
		provoke(label, "anon", &region, WRITE);
	}
	return 0;
}
