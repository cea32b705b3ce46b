/* SPDX-License-Identifier: GPL-2.0 */
/* For the workloads that drive the module themselves, as another recorder would. */
#ifndef MODULE_H
#define MODULE_H

#include "workload.h"

#include <faultline/control.h>
#include <sys/ioctl.h>

#define CONTROL_DIRECTORY "/sys/kernel/debug/faultline"
#define RING_SIZE ((long)FL_MIN_RING_PAGES * FL_PAGE_SIZE)

static inline int open_control(void)
{
	return must(open(CONTROL_DIRECTORY "/control", O_RDWR));
}

/* Of this process, and as small as can be. */
static inline struct fl_config small_config(void)
{
	return (struct fl_config){
		.version = FL_FORMAT_VERSION,
		.sample_hz = FL_DEFAULT_SAMPLE_HZ,
		.ring_pages = FL_MIN_RING_PAGES,
		.max_tasks = 16,
		.max_files = 16,
		.pid = getpid(),
	};
}

#endif
