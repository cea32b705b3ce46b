// SPDX-License-Identifier: GPL-2.0
#include "event/event.h"

const struct fl_task fl_no_task = { .pid = FL_NO_ID, .tid = FL_NO_ID, .ppid = FL_NO_ID };

const char *fl_event_type_name(enum fl_event_type type)
{
	static const char *const names[FL_EVENT_TYPE_COUNT] = {
		"fault",  "attempt", "wait",	   "exec-begin", "exec",    "fork",  "exit",
		"rename", "sample",  "call-enter", "call-exit",	 "branch",  "gap",   "lost",
		"op",	  "mark",    "fill",	   "cpu-time",	 "program", "blind",
	};

	return names[type];
}
