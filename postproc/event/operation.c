// SPDX-License-Identifier: GPL-2.0
#include "event/operation.h"

const struct fl_file *fl_op_file(const struct fl_op_event *op)
{
	if (op->type == FL_OP_FAULT)
		return op->fault.file;
	if (BIT(op->type) & FL_MAPPING_OPS)
		return op->mapping.file;
	return BIT(op->type) & FL_READ_OPS ? op->read.file : NULL;
}

const char *fl_op_name(enum fl_op type)
{
	static const char *const names[FL_OP_COUNT] = {
		"fault",    "exec",    "fork", "exit", "mmap",	 "munmap",  "mremap",
		"mprotect", "madvise", "brk",  "read", "lookup", "readdir", "other",
	};

	return names[type];
}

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
		"prepare", "open",  "args",	   "header",	     "teardown",    "map",
		"finish",  "other", "copy-memory", "wait-for-child", "free-memory", "close-files",
	};

	return names[phase];
}

const char *fl_why_name(enum fl_why why)
{
	static const char *const names[FL_WHY_COUNT] = {
		NULL,	      "first",	    "munmap",	 "brk",	       "madvise",
		"mremap",     "mmap",	    "evicted",	 "zero-page",  "fork-copy",
		"fork-reuse", "file-write", "numa-hint", "bad-access", "other",
	};

	return names[why];
}
