// SPDX-License-Identifier: GPL-2.0
#include "analysis/labels.h"

#include <stdio.h>

#include "base/intern.h"

const char *fl_kind_label(enum fl_kind kind)
{
	static const char *labels[FL_KIND_COUNT];

	if (unlikely(!labels[kind]))
		labels[kind] = fl_intern(fl_kind_name(kind));
	return labels[kind];
}

const char *fl_region_label(enum fl_region region)
{
	static const char *labels[FL_REGION_SPECIAL + 1];

	if (unlikely(!labels[region])) {
		char label[16];

		snprintf(label, sizeof(label), "[%s]", fl_region_name(region));
		labels[region] = fl_intern(label);
	}
	return labels[region];
}

const char *fl_exec_label(const struct fl_exec_event *exec)
{
	return fl_intern(exec->path ?: "[unknown]");
}

const char *fl_waker_label(const struct fl_wait_event *wait)
{
	if (wait->woken_by_interrupt)
		return fl_intern("[interrupt]");
	return wait->waker_comm ?: fl_intern("[unknown]");
}
