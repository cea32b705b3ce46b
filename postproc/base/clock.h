/* SPDX-License-Identifier: GPL-2.0 */
/* This machine's clock. */
#ifndef FL_BASE_CLOCK_H
#define FL_BASE_CLOCK_H

#include <time.h>

#include "base/types.h"

static inline u64 fl_now_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * FL_NS_PER_SEC + now.tv_nsec;
}

#endif
