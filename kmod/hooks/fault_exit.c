// SPDX-License-Identifier: GPL-2.0
/* Following handle_mm_fault(): by the direct hook where possible, else by a kretprobe. */
#include "../fault.h"
#include "direct.h"
#include "hooks.h"

/* Tasks that can be inside the function at once, traced or not, before one is missed. */
#define MAX_ACTIVE 4096

static struct fl_return_probes fallback;
static struct fl_direct_call direct;

static int on_entry(struct kretprobe_instance *instance, struct pt_regs *probed)
{
	struct vm_area_struct *vma = (void *)regs_get_kernel_argument(probed, 0);
	unsigned long address = regs_get_kernel_argument(probed, 1);
	unsigned int flags = regs_get_kernel_argument(probed, 2);
	struct pt_regs *regs = (void *)regs_get_kernel_argument(probed, 3);

	/* An int3 kprobe, used where the function has no ftrace site, runs as an NMI. */
	if (!fl_current_slot() || unlikely(irqs_disabled()))
		return 1;
	return !fl_fault_enter(vma, address, flags, regs);
}

static int on_return(struct kretprobe_instance *instance, struct pt_regs *probed)
{
	fl_with_current_slot(slot,
			     fl_fault_leave(slot, (__force vm_fault_t)regs_return_value(probed),
					    fl_now()));
	return 0;
}

static int attach_fallback(void)
{
	static const struct kretprobe model = {
		.kp.symbol_name = "handle_mm_fault",
		.entry_handler = on_entry,
		.handler = on_return,
		.maxactive = MAX_ACTIVE,
	};
	int err = fl_return_probes_add(&fallback, &model);

	if (err)
		fl_return_probes_detach(&fallback);
	return err;
}

static int attach(const struct fl_request *request)
{
	enum fl_hook wanted = request->setup.config.hook;

	if (wanted != FL_HOOK_KRETPROBE) {
		int err = fl_direct_attach_faults(&direct);

		if (err == -ENOMEM || (err && wanted == FL_HOOK_DIRECT))
			return err;
		fl_recording.info.direct_error = err;
	}
	fl_recording.info.hook = direct.trampoline ? FL_HOOK_DIRECT : FL_HOOK_KRETPROBE;
	return direct.trampoline ? 0 : attach_fallback();
}

static void detach(void)
{
	fl_direct_detach(&direct);
	fl_return_probes_detach(&fallback);
}

static u64 missed(void)
{
	return fl_return_probes_missed(&fallback);
}

const struct fl_hooks fl_fault_exit_hooks = { .attach = attach,
					      .detach = detach,
					      .inspect = missed };
