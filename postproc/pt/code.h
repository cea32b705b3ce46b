/* SPDX-License-Identifier: GPL-2.0 */
/* The code that a trace ran, without which it cannot be decoded: binaries and kernel text. */
#ifndef FL_PT_CODE_H
#define FL_PT_CODE_H

#include "pt/kernel.h"

/* All zeros is closed. */
struct fl_pt_code {
	struct fl_pt_trace *trace;
	struct fl_perf_binaries binaries;
	struct fl_perf_space images; /* from --image; they hide everything else */
	FL_VEC(struct fl_source) plain_images; /* those that are not ELF */
	struct fl_pt_kernel kernel;
	struct fl_perf_file poke_file;
	FL_VEC(struct fl_perf_poke) pokes_by_time;
};

/*
 * Look for every file that the trace mentions, and for the kernel's text. What is missing is no
 * failure, and gets no warning until it is run. Call fl_pt_code_close() whatever this returns.
 */
enum fl_status fl_pt_code_open(struct fl_pt_code *code, struct fl_pt_trace *trace,
			       const struct fl_perf_saved *saved, struct fl_error *err);
void fl_pt_code_close(struct fl_pt_code *code);

/*
 * What was mapped at @address, in @space or the kernel. The file may be a missing one; if it is
 * not, it holds the whole mapping. Safe in any thread.
 */
bool fl_pt_code_find(const struct fl_pt_code *code, const struct fl_perf_space *space, u64 address,
		     struct fl_perf_mapping *found);
/* The same, with the changes that the kernel had made to itself by @tsc. */
bool fl_pt_code_find_at(const struct fl_pt_code *code, const struct fl_perf_space *space,
			u64 address, u64 tsc, struct fl_perf_mapping *found);
/* The first change after @tsc, or UINT64_MAX. */
u64 fl_pt_next_poke(const struct fl_pt_code *code, u64 tsc);

/* For tables of 2^@bits entries. */
static inline size_t fl_pt_hash_address(u64 address, int bits)
{
	return address * 0x9e3779b97f4a7c15ULL >> (64 - bits);
}

#endif
