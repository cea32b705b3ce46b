// SPDX-License-Identifier: GPL-2.0
#include <linux/module.h>
#include <linux/slab.h>

#include "../recording.h"
#include "probes.h"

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

	for (entry = tracepoints; entry && entry->name; entry++) {
		int err = -ENOENT;

		if (entry->needs & ~fl_recording.info.flags)
			continue;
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

	for (entry = tracepoints; entry && entry->name; entry++) {
		if (entry->attached)
			tracepoint_probe_unregister(entry->attached, entry->probe, NULL);
		entry->attached = NULL;
	}
}

void fl_note_unprobed(const char *function)
{
	char *list = fl_recording.info.unprobed;
	size_t used = strlen(list);

	snprintf(list + used, sizeof(fl_recording.info.unprobed) - used, "%s%s", used ? " " : "",
		 function);
}

static bool ftrace_is_dead;

bool fl_ftrace_is_dead(void)
{
	return ftrace_is_dead;
}

void fl_ftrace_has_failed(void)
{
	ftrace_is_dead = true;
	atomic_or(FL_TOTALS_FTRACE_OFF, &fl_recording.troubles);
	/* Its calls to us may remain, so the module must too. */
	__module_get(THIS_MODULE);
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
	fl_count_missed(fl_return_probes_missed(group));
	for (i = 0; i < group->count; i++)
		free_return_probe(group->probes[i]);
	kfree(group->probes);
	*group = (struct fl_return_probes){};
}
