// SPDX-License-Identifier: GPL-2.0
#include <linux/slab.h>

#include "../missed.h"
#include "probes.h"

#define MAX_MARKERS 16

/* Most tracepoints are not exported, so they are found by name. */
static void match_tracepoint(struct tracepoint *tracepoint, void *data)
{
	struct fl_tracepoint *wanted = data;

	if (!strcmp(tracepoint->name, wanted->name))
		wanted->attached = tracepoint;
}

int fl_tracepoints_attach(struct fl_tracepoint *tracepoints)
{
	struct fl_tracepoint *entry;

	for (entry = tracepoints; entry->name; entry++) {
		int err = -ENOENT;

		for_each_kernel_tracepoint(match_tracepoint, entry);
		if (entry->attached)
			err = tracepoint_probe_register(entry->attached, entry->probe, NULL);
		else
			pr_err("this kernel has no tracepoint %s\n", entry->name);
		if (err) {
			entry->attached = NULL;
			fl_tracepoints_detach(tracepoints);
			return err;
		}
	}
	return 0;
}

void fl_tracepoints_detach(struct fl_tracepoint *tracepoints)
{
	struct fl_tracepoint *entry;

	for (entry = tracepoints; entry->attached; entry++) {
		tracepoint_probe_unregister(entry->attached, entry->probe, NULL);
		entry->attached = NULL;
	}
}

void fl_note_unprobed(struct fl_info *info, const char *function)
{
	if (info->unprobed[0])
		strlcat(info->unprobed, " ", sizeof(info->unprobed));
	strlcat(info->unprobed, function, sizeof(info->unprobed));
}

static int attach_marker(struct fl_marker *marker)
{
	static const char *const suffixes[] = { "", ".isra.0", ".constprop.0" };
	int spellings = marker->reads_arguments ? 1 : ARRAY_SIZE(suffixes);
	int i, err = -ENOENT;

	for (i = 0; i < spellings && err == -ENOENT; i++) {
		snprintf(marker->symbol, sizeof(marker->symbol), "%s%s", marker->function,
			 suffixes[i]);
		marker->kprobe = (struct kprobe){
			.symbol_name = marker->symbol,
			.pre_handler = marker->handler,
		};
		err = register_kprobe(&marker->kprobe);
	}
	marker->attached = !err;
	return err;
}

/* In batches, because each call waits for a grace period. */
static void detach_markers(struct fl_marker *markers)
{
	while (markers->function) {
		struct kprobe *batch[MAX_MARKERS];
		int count = 0;

		for (; markers->function && count < MAX_MARKERS; markers++) {
			if (markers->attached)
				batch[count++] = &markers->kprobe;
			markers->attached = false;
		}
		unregister_kprobes(batch, count);
	}
}

int fl_probes_attach(struct fl_tracepoint *tracepoints, struct fl_marker *markers,
		     struct fl_info *info)
{
	int err = fl_tracepoints_attach(tracepoints);
	struct fl_marker *marker;

	if (err)
		return err;
	for (marker = markers; marker->function; marker++) {
		err = attach_marker(marker);
		if (err == -ENOMEM) {
			fl_probes_detach(tracepoints, markers);
			return err;
		}
		if (err)
			fl_note_unprobed(info, marker->function);
	}
	return 0;
}

void fl_probes_detach(struct fl_tracepoint *tracepoints, struct fl_marker *markers)
{
	detach_markers(markers);
	fl_tracepoints_detach(tracepoints);
}

static void free_return_probe(struct kretprobe *probe)
{
	if (probe)
		kfree(probe->kp.symbol_name);
	kfree(probe);
}

int fl_return_probes_add(struct fl_return_probes *group, const struct kretprobe *model)
{
	struct kretprobe **probes, *probe;
	int err = -ENOMEM;

	probes = krealloc_array(group->probes, group->count + 1, sizeof(*probes), GFP_KERNEL);
	if (!probes)
		return -ENOMEM;
	group->probes = probes;
	probe = kmemdup(model, sizeof(*model), GFP_KERNEL);
	if (probe)
		probe->kp.symbol_name = kstrdup(model->kp.symbol_name, GFP_KERNEL);
	if (probe && probe->kp.symbol_name)
		err = register_kretprobe(probe);
	if (err)
		free_return_probe(probe);
	else
		probes[group->count++] = probe;
	return err;
}

u64 fl_return_probes_missed(const struct fl_return_probes *group)
{
	u64 missed = 0;
	u32 i;

	for (i = 0; i < group->count; i++)
		missed += READ_ONCE(group->probes[i]->nmissed);
	return missed;
}

/* A task may still sleep in a probed function. It later returns without calling us. */
void fl_return_probes_detach(struct fl_return_probes *group)
{
	u32 i;

	unregister_kretprobes(group->probes, group->count);
	fl_missed_add(fl_return_probes_missed(group));
	for (i = 0; i < group->count; i++)
		free_return_probe(group->probes[i]);
	kfree(group->probes);
	*group = (struct fl_return_probes){};
}
