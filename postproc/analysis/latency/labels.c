// SPDX-License-Identifier: GPL-2.0
#include "analysis/latency/labels.h"

#include <stdio.h>

#include "base/context.h"

const char *fl_kind_label(enum fl_kind kind)
{
	static const char *labels[FL_KIND_COUNT];

	if (unlikely(!labels[kind]))
		labels[kind] = fl_intern(FL_GLOBAL, fl_kind_name(kind));
	return labels[kind];
}

const char *fl_region_label(enum fl_region region)
{
	static const char *labels[FL_REGION_SPECIAL + 1];

	if (unlikely(!labels[region])) {
		char label[16];

		snprintf(label, sizeof(label), "[%s]", fl_region_name(region));
		labels[region] = fl_intern(FL_GLOBAL, label);
	}
	return labels[region];
}

const char *fl_main_cost_label(const struct fl_operation *fault)
{
	const struct fl_interval *time = &fault->event->time;
	const char *reason = fl_intern(FL_GLOBAL, "blocked");
	u64 longest_ns = 0;

	if (time->cpu_ns >= time->blocked_ns && time->cpu_ns >= time->runnable_ns)
		return fl_intern(FL_GLOBAL, "on CPU");
	if (time->runnable_ns > time->blocked_ns)
		return fl_intern(FL_GLOBAL, "runnable");
	for (u32 i = 0; i < fault->wait_count; i++) {
		if (fault->waits[i].event->time.blocked_ns > longest_ns) {
			longest_ns = fault->waits[i].event->time.blocked_ns;
			reason = fault->waits[i].reason;
		}
	}
	return reason;
}

const char *fl_exec_label(const struct fl_op_event *exec)
{
	return fl_intern(FL_GLOBAL, exec->exec.path ?: "[unknown]");
}

const char *fl_waker_label(const struct fl_wait_event *wait)
{
	if (wait->woken_by_interrupt)
		return fl_intern(FL_GLOBAL, "[interrupt]");
	return wait->waker_comm ?: fl_intern(FL_GLOBAL, "[unknown]");
}
