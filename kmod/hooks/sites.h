/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Kernel functions whose entry, and perhaps return, we want to hear of. A table says which; this
 * chooses the cheapest way that works for each.
 *
 *   The entry alone       One ftrace_ops for all of them; a kprobe for a function that ftrace lacks
 *   FL_SITE_HOT           One direct call for all of them; a kretprobe if that cannot be had
 *   Any other return      A kretprobe
 */
#ifndef FL_SITES_H
#define FL_SITES_H

#include <linux/types.h>
#include <faultline/dump.h>

enum fl_site_flags {
	FL_SITE_REQUIRED = 1 << 0, /* without it there is no recording */
	FL_SITE_MAY_LACK = 1 << 1, /* only some kernels have it, so its lack is not worth a word */
	FL_SITE_ARGUMENTS =
		1 << 2, /* they are read, so a copy that the compiler has changed won't do */
	/* It is called often, and has exactly one argument, which the direct call relies on. */
	FL_SITE_HOT = 1 << 3,
	FL_SITE_ANY_CONTEXT =
		1 << 4, /* otherwise the handlers run only in a task, with interrupts on */
	FL_SITE_ANY_TASK = 1 << 5, /* otherwise only for a traced one */
};

/* Handlers must not sleep. An array of these ends with an empty entry. */
struct fl_site {
	const char *function;
	/* Gives whether @leave, if there is one, is to follow. It may do so in a later recording.
	 */
	bool (*enter)(const struct fl_site *site, unsigned long first, unsigned long second);
	void (*leave)(const struct fl_site *site, long result);
	u32 value; /* for the handlers */
	u32 needs; /* it is attached only if the recording has all of these fl_recording_flags */
	u32 flags;
};

/*
 * All or nothing, but a site that is not required only goes in the recording's list of what is
 * unprobed. A table may be NULL. -ENODEV if ftrace is switched off, which it then cannot be until
 * fl_sites_detach().
 */
int fl_sites_attach(const struct fl_site *const *tables, int table_count, enum fl_hook hook);
/* On return no handler is running. */
void fl_sites_detach(void);
u64 fl_sites_missed(void);

#endif
