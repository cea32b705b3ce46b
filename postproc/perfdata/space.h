/* SPDX-License-Identifier: GPL-2.0 */
/* Address spaces: which file's code lay at an address. Once built, any thread may read them. */
#ifndef FL_PERFDATA_SPACE_H
#define FL_PERFDATA_SPACE_H

#include "base/alloc.h"
#include "symbols/binary.h"

/* A file of code. The recording gives @file, and perfdata/binaries.h finds the rest. */
struct fl_perf_file {
	struct fl_file file;
	const char *found; /* where its bytes came from, or NULL if it is missing */
	const char *problem; /* what is wrong with the file that was there instead, or "" */
	const u8 *bytes;
	size_t size;
	struct fl_binary *binary; /* for its symbols, or NULL */
};

struct fl_perf_mapping {
	u64 start;
	u64 end;
	u64 offset; /* of @start in @file */
	const struct fl_perf_file *file;
};

/*
 * A set of mappings that only grows. An exec, or a mapping that replaces another, begins a new
 * space, so what is cached about an address in one space never goes stale.
 */
struct fl_perf_space {
	u64 since; /* on the sideband's clock */
	const struct fl_perf_file *exe;
	FL_VEC(struct fl_perf_mapping) mappings; /* disjoint; they hide the inherited ones */
	const struct fl_perf_space *parent;
	size_t inherited; /* how many of its own mappings the parent had by then */
	const struct fl_perf_space *next; /* of the same process */
};

/* Gives the part of the mapping at @address that nothing hides. @space may be NULL. */
bool fl_perf_space_find(const struct fl_perf_space *space, u64 address,
			struct fl_perf_mapping *found);

enum fl_perf_fit { FL_PERF_FIT_FREE, FL_PERF_FIT_REPEATS, FL_PERF_FIT_REPLACES };

/* How would @mapping sit with what @space has? */
enum fl_perf_fit fl_perf_space_fit(const struct fl_perf_space *space,
				   const struct fl_perf_mapping *mapping);

static inline bool fl_perf_mapping_has(const struct fl_perf_mapping *mapping, u64 address)
{
	return address - mapping->start < mapping->end - mapping->start;
}

static inline u64 fl_perf_mapping_offset(const struct fl_perf_mapping *mapping, u64 address)
{
	return address - mapping->start + mapping->offset;
}

/* Narrow it to [@low, @high), which it must overlap. */
static inline void fl_perf_mapping_clip(struct fl_perf_mapping *mapping, u64 low, u64 high)
{
	low = FL_MAX(mapping->start, low);
	mapping->offset = fl_perf_mapping_offset(mapping, low);
	mapping->start = low;
	mapping->end = FL_MIN(mapping->end, high);
}

static inline bool fl_perf_is_kernel(u64 address)
{
	return (s64)address < 0;
}

#endif
