// SPDX-License-Identifier: GPL-2.0
/* Hold a ring open and mapped; after one release only mapped; after the next, read it and go. */
#include "module.h"
#include "region.h"

int main(void)
{
	struct region region = anonymous_region(1000);
	struct fl_config config = small_config();
	const struct fl_page *page;
	int fd = open_control();

	pin_to_cpu(0);
	defer_release();
	must(ioctl(fd, FL_IOC_START, &config));
	page = (void *)must(mmap(NULL, RING_SIZE, PROT_READ, MAP_SHARED, fd, 0));
	prepare(&region, WRITE);
	await_release();
	close(fd);
	await_release();
	answer("page", "\"version\": %d, \"events\": %u", page->version, page->events);
	return 0;
}
