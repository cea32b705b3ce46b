// SPDX-License-Identifier: GPL-2.0
#include "analysis/latency/groups.h"

struct fl_group *fl_groups_create(struct fl_groups *groups, u64 a, u64 b, const char *name)
{
	size_t size = groups->group_size ?: sizeof(struct fl_group);
	struct fl_group *group = fl_arena_alloc(&groups->storage, size);

	group->name = name;
	*fl_vec_push(&groups->all) = group;
	fl_map_put(&groups->by_key, a, b, group);
	return group;
}

static int compare_groups(const void *a, const void *b)
{
	const struct fl_group *x = *(const struct fl_group *const *)a;
	const struct fl_group *y = *(const struct fl_group *const *)b;

	if (x->latency.total_ns != y->latency.total_ns)
		return FL_COMPARE(y->latency.total_ns, x->latency.total_ns);
	return FL_COMPARE(y->count, x->count) ?: strcmp(x->name ?: "", y->name ?: "");
}

void fl_groups_sort(struct fl_groups *groups)
{
	fl_vec_sort(&groups->all, compare_groups);
}

u64 fl_groups_total_ns(const struct fl_groups *groups)
{
	u64 total_ns = 0;

	fl_vec_for_each(group, &groups->all)
		total_ns = fl_add_saturating(total_ns, (*group)->latency.total_ns);
	return total_ns;
}

void fl_groups_deinit(struct fl_groups *groups)
{
	fl_vec_for_each(group, &groups->all)
		fl_histogram_deinit(&(*group)->latency);
	fl_vec_deinit(&groups->all);
	fl_map_deinit(&groups->by_key);
	fl_arena_deinit(&groups->storage);
}

void fl_group_merge(struct fl_group *to, const struct fl_group *from)
{
	if (from->count && to->host != from->host)
		to->host = to->count ? NULL : from->host;
	to->count += from->count;
	to->blocked_ns += from->blocked_ns;
	to->runnable_ns += from->runnable_ns;
	fl_histogram_merge(&to->latency, &from->latency);
}
