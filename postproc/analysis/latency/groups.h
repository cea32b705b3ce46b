/* SPDX-License-Identifier: GPL-2.0 */
/* Counts and durations, added up by key. */
#ifndef FL_ANALYSIS_LATENCY_GROUPS_H
#define FL_ANALYSIS_LATENCY_GROUPS_H

#include "analysis/latency/histogram.h"
#include "base/arena.h"
#include "base/map.h"
#include "model/model.h"

struct fl_group {
	const char *name; /* interned, or NULL */
	const char *host; /* NULL if unknown, or if its members come from several */
	u64 count; /* @latency leaves out those whose duration is unknown */
	u64 blocked_ns;
	u64 runnable_ns;
	struct fl_histogram latency;
};

/* All zeros is empty. */
struct fl_groups {
	size_t group_size; /* for a larger struct that starts with a struct fl_group, else 0 */
	FL_VEC(struct fl_group *) all; /* in order of first sight, until sorted */
	struct fl_map by_key;
	struct fl_arena storage;
};

struct fl_group *fl_groups_create(struct fl_groups *groups, u64 a, u64 b, const char *name);

/* The group with the key (@a, @b). A new one is zeroed but for its @name. */
static inline struct fl_group *fl_groups_keyed(struct fl_groups *groups, u64 a, u64 b,
					       const char *name)
{
	return fl_map_get(&groups->by_key, a, b) ?: fl_groups_create(groups, a, b, name);
}

/* For groups whose key is their interned @name, which then matches between inputs. */
static inline struct fl_group *fl_groups_get(struct fl_groups *groups, const char *name)
{
	return fl_groups_keyed(groups, (uintptr_t)name, 0, name);
}

/* The same, but NULL if there is none. */
static inline const struct fl_group *fl_groups_find(const struct fl_groups *groups,
						    const char *name)
{
	return fl_map_get(&groups->by_key, (uintptr_t)name, 0);
}

/* Most time first; then by count and name. */
void fl_groups_sort(struct fl_groups *groups);
u64 fl_groups_total_ns(const struct fl_groups *groups);
void fl_groups_deinit(struct fl_groups *groups);

static inline void fl_group_add(struct fl_group *group, const struct fl_origin *origin,
				const struct fl_interval *time)
{
	if (unlikely(group->host != origin->recording->host))
		group->host = group->count ? NULL : origin->recording->host;
	group->count++;
	if (unlikely(time->duration_ns == FL_UNKNOWN))
		return;
	group->blocked_ns += time->blocked_ns;
	group->runnable_ns += time->runnable_ns;
	fl_histogram_add(&group->latency, time->duration_ns);
}

static inline u64 fl_group_cpu_ns(const struct fl_group *group)
{
	return group->latency.total_ns - group->blocked_ns - group->runnable_ns;
}

void fl_group_merge(struct fl_group *to, const struct fl_group *from);

/* NAN if @whole is 0. */
static inline double fl_percent_of(u64 part, u64 whole)
{
	return whole ? 100.0 * part / whole : __builtin_nan("");
}

#endif
