// SPDX-License-Identifier: GPL-2.0
/* Touch memory until the OOM killer comes. */
#include "region.h"

int main(void)
{
	write_file("/proc/self/oom_score_adj", "1000");
	answer("hog", "\"killed_by\": %d", SIGKILL);
	for (;;) {
		struct region region = anonymous_region(1024);

		prepare(&region, WRITE);
	}
}
