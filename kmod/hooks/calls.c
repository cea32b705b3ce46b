// SPDX-License-Identifier: GPL-2.0
/* Entry to and exit from chosen kernel functions, inside faults and execs. */
#include <linux/sched/signal.h>

#include "../clock.h"
#include "../writer.h"
#include "hooks.h"
#include "probes.h"

/* Tasks inside one function at once, before a call is missed. */
#define MAX_ACTIVE 256

struct call {
	u64 start;
	s32 function;
};

static struct fl_return_probes probes;

/* Interrupts are not the task's calls, and inside the scheduler the slot may be the next task's. */
static bool is_wanted(const struct fl_slot *slot)
{
	return in_task() && slot->task == current && fl_slot_context(slot);
}

static int on_entry(struct kretprobe_instance *instance, struct pt_regs *probed)
{
	const struct kretprobe *probe = get_kretprobe(instance);
	struct call *call = (void *)instance->data;
	bool wanted = false;

	fl_with_current_slot(slot, {
		wanted = probe && is_wanted(slot);
		if (wanted) {
			*call = (struct call){ fl_now(), (long)probe->kp.addr };
			fl_write_instant(slot, FL_REC_CALL_ENTER, 0, call->function, call->start);
		}
	});
	return !wanted;
}

static int on_return(struct kretprobe_instance *instance, struct pt_regs *probed)
{
	const struct call *call = (void *)instance->data;

	fl_with_current_slot(slot, fl_write_span(slot, FL_REC_CALL_EXIT, 0, call->function,
						 call->start, fl_now()));
	return 0;
}

static void detach(void)
{
	fl_return_probes_detach(&probes);
}

static int attach(const struct fl_hook_setup *setup)
{
	const char *end = setup->functions + setup->config->functions_size;
	struct kretprobe model = {
		.entry_handler = on_entry,
		.handler = on_return,
		.maxactive = max(MAX_ACTIVE, 4 * (int)num_possible_cpus()),
		.data_size = sizeof(struct call),
	};
	const char *name;

	for (name = setup->functions; name < end; name += strlen(name) + 1) {
		int err = -E2BIG;

		model.kp.symbol_name = name;
		if (probes.count < FL_MAX_FUNCTIONS)
			err = fatal_signal_pending(current) ? -EINTR :
							      fl_return_probes_add(&probes, &model);
		if (err == -ENOMEM || err == -E2BIG || err == -EINTR) {
			detach();
			return err;
		}
		/* The default set has names from several kernels. */
		if (err && err != -ENOENT)
			fl_note_unprobed(setup->info, name);
	}
	if (probes.count)
		setup->info->flags |= FL_RECORD_CALLS;
	return 0;
}

static u64 missed(void)
{
	return fl_return_probes_missed(&probes);
}

const struct fl_hook_ops fl_calls_hook = { attach, detach, missed };
