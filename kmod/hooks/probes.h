/* SPDX-License-Identifier: GPL-2.0 */
/* Attaching groups of tracepoints and kretprobes, all or nothing. */
#ifndef FL_PROBES_H
#define FL_PROBES_H

#include <linux/kprobes.h>
#include <linux/tracepoint.h>

/* An array of these ends with an empty entry. */
struct fl_tracepoint {
	const char *name;
	void *probe;
	u32 needs; /* as in struct fl_site */
	struct tracepoint *attached;
};

/* Fails to compile unless @function has the tracepoint's signature in this kernel. */
#define FL_TRACEPOINT(event, function, ...)                                        \
	{                                                                          \
#event,                                                            \
			sizeof((check_trace_callback_type_##event(function), 1)) ? \
			function : NULL,                                           \
			__VA_ARGS__                                                \
	}

/* Both take NULL too. */
int fl_tracepoints_attach(struct fl_tracepoint *tracepoints);
/* Probes may still be running until tracepoint_synchronize_unregister(). */
void fl_tracepoints_detach(struct fl_tracepoint *tracepoints);

/* The recording goes without this function. */
void fl_note_unprobed(const char *function);
/* ftrace has shut itself down, and would not let go of us. */
void fl_ftrace_has_failed(void);
/* If so it may still have our ftrace_ops, which must not be used again. */
bool fl_ftrace_is_dead(void);

/* Kretprobes that come off together. All zeros is empty. */
struct fl_return_probes {
	struct kretprobe **probes;
	u32 count;
};

/* Attach a copy of @model, whose symbol name need not outlive the call. */
int fl_return_probes_add(struct fl_return_probes *group, const struct kretprobe *model);
/* What they missed is added to the recording's count. */
void fl_return_probes_detach(struct fl_return_probes *group);
/* What they have missed so far. */
u64 fl_return_probes_missed(const struct fl_return_probes *group);

#endif
