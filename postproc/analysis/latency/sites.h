/* SPDX-License-Identifier: GPL-2.0 */
/* Names for faulting instructions. Few instructions make most faults, so each is named once. */
#ifndef FL_ANALYSIS_LATENCY_SITES_H
#define FL_ANALYSIS_LATENCY_SITES_H

#include "base/arena.h"
#include "base/map.h"
#include "model/model.h"

/* Strings are interned. All are NULL for a fault that has no instruction. */
struct fl_site {
	const char *symbol; /* "memcpy+0x1c", or "libc.so.6+0x9a01c" without a function */
	const char *function; /* NULL without a symbol */
	const char *module; /* a path, "kernel" or a kernel module; NULL if unknown */
	const char *source; /* or NULL */
	u32 line;
};

/* All zeros is empty. */
struct fl_sites {
	struct fl_map by_code;
	struct fl_arena storage;
};

struct fl_site fl_describe_site(struct fl_context *context, const struct fl_location *location);

/* The result lasts as long as @sites. */
const struct fl_site *fl_sites_get(struct fl_sites *sites, const struct fl_operation *fault);
void fl_sites_deinit(struct fl_sites *sites);

#endif
