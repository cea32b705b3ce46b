// SPDX-License-Identifier: GPL-2.0
/* Entry to and exit from chosen kernel functions, inside faults and operations. */
#include <linux/sched/signal.h>

#include "../running.h"
#include "../writer.h"
#include "hooks.h"

/*
 * Tasks inside one function at once, before a call is missed. It must not grow with the number of
 * CPUs: newer kernels give each CPU a pointer to every instance.
 */
#define MAX_ACTIVE 256
#define INSTANCE_SIZE 128 /* at most */

struct call {
	u64 start;
	s32 function;
};

static struct fl_return_probes probes;

/* Interrupts are not the task's calls, and inside the scheduler the slot may be the next task's. */
static bool is_wanted(const struct fl_slot *slot)
{
	return in_task() && slot->task == current && fl_is_busy(slot);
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

static int attach(const struct fl_request *request)
{
	const char *end = request->functions + request->setup.config.functions_size;
	struct kretprobe model = {
		.entry_handler = on_entry,
		.handler = on_return,
		.maxactive = MAX_ACTIVE,
		.data_size = sizeof(struct call),
	};
	size_t bytes_each = MAX_ACTIVE * (num_possible_cpus() * sizeof(void *) + INSTANCE_SIZE);
	const char *name;

	for (name = request->functions; name < end; name += strlen(name) + 1) {
		int err = -E2BIG;

		model.kp.symbol_name = name;
		/* The allocations are small, so they would wake the OOM killer sooner than fail. */
		if ((probes.count + 1) * bytes_each / PAGE_SIZE > si_mem_available())
			err = -ENOMEM;
		else if (probes.count < FL_MAX_FUNCTIONS)
			err = fatal_signal_pending(current) ? -EINTR :
							      fl_return_probes_add(&probes, &model);
		if (err == -ENOMEM || err == -E2BIG || err == -EINTR) {
			detach();
			return err;
		}
		/* The default set has names from several kernels. */
		if (err && err != -ENOENT)
			fl_note_unprobed(name);
	}
	if (probes.count)
		fl_recording.info.flags |= FL_RECORD_CALLS;
	return 0;
}

static u64 missed(void)
{
	return fl_return_probes_missed(&probes);
}

const struct fl_hooks fl_call_hooks = { .attach = attach, .detach = detach, .inspect = missed };
