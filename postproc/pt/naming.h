/* SPDX-License-Identifier: GPL-2.0 */
/* Names for a trace's addresses. A trace visits few of them many times, so they are cached. */
#ifndef FL_PT_NAMING_H
#define FL_PT_NAMING_H

#include "pt/code.h"
#include "pt/step.h"

#define FL_PT_NAME_BITS 16

struct fl_pt_named {
	const struct fl_perf_space *space; /* NULL for the kernel */
	struct fl_frame frame;
};

/* For the main thread only. */
struct fl_pt_naming {
	struct fl_pt_code *code;
	struct fl_pt_named *cache; /* aligned, so that an entry is in one cache line */
	void *memory;
};

void fl_pt_naming_init(struct fl_pt_naming *naming, struct fl_pt_code *code);
void fl_pt_naming_deinit(struct fl_pt_naming *naming);

struct fl_frame fl_pt_look_up(struct fl_pt_code *code, const struct fl_perf_space *space,
			      u64 address);

static inline struct fl_pt_named *fl_pt_name_slot(struct fl_pt_naming *naming, u64 address)
{
	return &naming->cache[fl_pt_hash_address(address, FL_PT_NAME_BITS)];
}

static inline bool fl_pt_is_named(const struct fl_pt_named *named, const struct fl_perf_space *key,
				  u64 address)
{
	return named->frame.address == address && named->space == key && named->frame.function;
}

void fl_pt_name_anew(struct fl_pt_naming *naming, const struct fl_perf_space *key, u64 address);

/* The result lasts until the next call. */
static inline const struct fl_frame *fl_pt_name(struct fl_pt_naming *naming,
						const struct fl_perf_space *space, u64 address)
{
	const struct fl_perf_space *key = fl_perf_is_kernel(address) ? NULL : space;
	struct fl_pt_named *named = fl_pt_name_slot(naming, address);

	if (unlikely(!fl_pt_is_named(named, key, address)))
		fl_pt_name_anew(naming, key, address);
	return &named->frame;
}

/*
 * Remove the jumps that stay within one function, which are most branches and change no stack.
 * @space is that of the first step. The last is kept, as it says how long the thread ran.
 */
void fl_pt_drop_inner_jumps(struct fl_pt_naming *naming, const struct fl_perf_space *space,
			    struct fl_pt_steps *steps);

#endif
