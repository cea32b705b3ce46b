// SPDX-License-Identifier: GPL-2.0
#include "event/event.h"

const struct fl_task fl_no_task = { .pid = FL_NO_ID, .tid = FL_NO_ID, .ppid = FL_NO_ID };

const char *fl_kind_name(enum fl_kind kind)
{
	static const char *const names[FL_KIND_COUNT] = {
		"invalid", "uffd",  "swap",	  "numa", "huge", "file-io", "file-cow",
		"cow",	   "shmem", "file-write", "file", "anon", "other",
	};

	return names[kind];
}

const char *fl_mode_name(enum fl_mode mode)
{
	static const char *const names[] = { "user", "kernel", "gup" };

	return names[mode];
}

const char *fl_access_name(enum fl_access access)
{
	static const char *const names[] = { "read", "write", "execute" };

	return names[access];
}

const char *fl_region_name(enum fl_region region)
{
	static const char *const names[] = {
		"unknown", "file", "anon", "heap", "stack", "special"
	};

	return names[region];
}

const char *fl_phase_name(enum fl_phase phase)
{
	static const char *const names[FL_PHASE_COUNT] = {
		"prepare", "open", "args", "header", "teardown", "map", "finish",
	};

	return names[phase];
}

const char *fl_event_type_name(enum fl_event_type type)
{
	static const char *const names[FL_EVENT_TYPE_COUNT] = {
		"fault",  "attempt", "wait",	   "exec-begin", "exec",   "fork", "exit",
		"rename", "sample",  "call-enter", "call-exit",	 "branch", "gap",  "lost",
	};

	return names[type];
}
