// SPDX-License-Identifier: GPL-2.0
#include "analysis/latency/sites.h"

#include "base/context.h"

struct fl_site fl_describe_site(struct fl_context *context, const struct fl_location *location)
{
	const struct fl_function *function = location->frame.function;
	struct fl_site site = { .source = location->source, .line = location->line };
	char *symbol;

	if (!function)
		return site;
	site.module = function->module;
	if (!(function->flags & FL_FUNCTION_UNKNOWN))
		site.function = function->name;
	if (site.function && location->frame.offset != FL_UNKNOWN)
		symbol = fl_asprintf("%s+0x%llx", function->name, location->frame.offset);
	else if (!site.function && site.module && !(function->flags & FL_FUNCTION_KERNEL))
		symbol = fl_asprintf("%s+%s", basename(site.module), function->name);
	else
		symbol = fl_strdup(function->name);
	site.symbol = fl_intern(context, symbol);
	free(symbol);
	return site;
}

const struct fl_site *fl_sites_get(struct fl_sites *sites, const struct fl_operation *fault)
{
	static const struct fl_site nowhere;
	const struct fl_code *ip = &fault->event->fault.ip;
	u64 space = ip->file ? (uintptr_t)ip->file : (uintptr_t)fault->origin.recording;
	u64 position = ip->file ? ip->offset : ip->address;
	struct fl_location location;
	struct fl_site *site;

	if (ip->address == FL_UNKNOWN)
		return &nowhere;
	site = fl_map_get(&sites->by_code, space, position);
	if (site)
		return site;
	location = fl_locate(fault->origin.recording, ip);
	site = fl_arena_alloc(&sites->storage, sizeof(*site));
	*site = fl_describe_site(fault->origin.recording->context, &location);
	fl_map_put(&sites->by_code, space, position, site);
	return site;
}

void fl_sites_deinit(struct fl_sites *sites)
{
	fl_map_deinit(&sites->by_code);
	fl_arena_deinit(&sites->storage);
}
