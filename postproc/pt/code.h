/* SPDX-License-Identifier: GPL-2.0 */
/* The code that a trace ran, without which it cannot be decoded: binaries and kernel text. */
#ifndef FL_PT_CODE_H
#define FL_PT_CODE_H

#include "pt/trace.h"
#include "symbols/binary_cache.h"
#include "symbols/kallsyms.h"

/* All zeros is closed. */
struct fl_pt_code {
	struct fl_pt_trace *trace;
	struct fl_binary_cache binaries;
	struct fl_pt_space images; /* from --image; they hide everything else */

	struct fl_pt_space kernel;
	struct fl_pt_file kernel_file;
	struct fl_kallsyms *kallsyms; /* or NULL */
	u64 kallsyms_shift; /* from an address in the trace to one in @kallsyms */
	u64 switch_address; /* of __switch_to, or 0 */
	struct fl_pt_file poke_file;
	FL_VEC(struct fl_pt_poke) pokes_by_time;

	FL_VEC(struct fl_binary *) own_binaries;
	FL_VEC(struct fl_source) own_sources;
	FL_VEC(int) own_fds;
};

/*
 * Look for every file that the trace mentions, and for the kernel's text. What is missing is no
 * failure, and gets no warning until it is run. Call fl_pt_code_close() whatever this returns.
 */
enum fl_status fl_pt_code_open(struct fl_pt_code *code, struct fl_pt_trace *trace,
			       struct fl_error *err);
void fl_pt_code_close(struct fl_pt_code *code);

/*
 * What was mapped at @address, in @space or the kernel. The file may be a missing one; if it is
 * not, it holds the whole mapping. Safe in any thread.
 */
bool fl_pt_code_find(const struct fl_pt_code *code, const struct fl_pt_space *space, u64 address,
		     struct fl_pt_mapping *found);
/* The same, with the changes that the kernel had made to itself by @tsc. */
bool fl_pt_code_find_at(const struct fl_pt_code *code, const struct fl_pt_space *space, u64 address,
			u64 tsc, struct fl_pt_mapping *found);
/* The first change after @tsc, or UINT64_MAX. */
u64 fl_pt_next_poke(const struct fl_pt_code *code, u64 tsc);

/* For kernel.c. Both leave @file missing, and return false, if it cannot be had. */
bool fl_pt_code_use_path(struct fl_pt_code *code, struct fl_pt_file *file, const char *path);
bool fl_pt_code_use_bytes(struct fl_pt_code *code, struct fl_pt_file *file, const void *bytes,
			  size_t size);
/* "ROOT/.build-id/ab/cdef/LEAF" in perf's cache, or NULL. The caller frees it. */
char *fl_pt_cache_path(const struct fl_file *file, const char *leaf);

#endif
