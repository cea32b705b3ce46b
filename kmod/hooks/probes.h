/* SPDX-License-Identifier: GPL-2.0 */
/* Attaching groups of tracepoints, kprobes and kretprobes, all or nothing. */
#ifndef FL_PROBES_H
#define FL_PROBES_H

#include <linux/kprobes.h>
#include <linux/tracepoint.h>
#include <faultline/dump.h>

/* Arrays of these two end with an empty entry. */

struct fl_tracepoint {
	const char *name;
	void *probe;
	struct tracepoint *attached;
};

/* Fails to compile unless @function has the tracepoint's signature in this kernel. */
#define FL_TRACEPOINT(event, function)                                                         \
	{                                                                                      \
		.name = #event,                                                                \
		.probe = sizeof((check_trace_callback_type_##event(function), 1)) ? function : \
										    NULL,      \
	}

/* A kprobe that the recording can do without. */
struct fl_marker {
	const char *function;
	kprobe_pre_handler_t handler;
	u32 value; /* for the handler */
	bool reads_arguments; /* so a copy that the compiler has specialised will not do */
	bool attached;
	char symbol[48];
	struct kprobe kprobe;
};

static inline u32 fl_marker_value(struct kprobe *kprobe)
{
	return container_of(kprobe, struct fl_marker, kprobe)->value;
}

int fl_tracepoints_attach(struct fl_tracepoint *tracepoints);
/* Probes may still be running until tracepoint_synchronize_unregister(). */
void fl_tracepoints_detach(struct fl_tracepoint *tracepoints);

/* A marker that this kernel lacks is added to @info->unprobed, and is no failure. */
int fl_probes_attach(struct fl_tracepoint *tracepoints, struct fl_marker *markers,
		     struct fl_info *info);
void fl_probes_detach(struct fl_tracepoint *tracepoints, struct fl_marker *markers);
void fl_note_unprobed(struct fl_info *info, const char *function);

/* Kretprobes that come off together. All zeros is empty. */
struct fl_return_probes {
	struct kretprobe **probes;
	u32 count;
};

/* Attach a copy of @model, whose symbol name need not outlive the call. */
int fl_return_probes_add(struct fl_return_probes *group, const struct kretprobe *model);
/* What they missed goes to fl_missed. */
void fl_return_probes_detach(struct fl_return_probes *group);
/* What they have missed so far. */
u64 fl_return_probes_missed(const struct fl_return_probes *group);

#endif
