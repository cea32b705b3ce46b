// SPDX-License-Identifier: GPL-2.0
/* Following handle_mm_fault(): by the direct hook where possible, else by a kretprobe. */
#include "../fault.h"
#include "direct.h"
#include "hooks.h"
#include "probes.h"

/* Tasks that can be inside the function at once, traced or not, before one is missed. */
#define MAX_ACTIVE 4096

static struct fl_return_probes fallback;
static bool direct;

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
			     fl_fault_leave(slot, (__force vm_fault_t)regs_return_value(probed)));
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

static int attach(const struct fl_hook_setup *setup)
{
	enum fl_hook wanted = setup->config->hook;

	direct = false;
	if (wanted != FL_HOOK_KRETPROBE) {
		int err = fl_direct_attach();

		direct = !err;
		if (err == -ENOMEM || (err && wanted == FL_HOOK_DIRECT))
			return err;
		setup->info->direct_error = err;
	}
	setup->info->hook = direct ? FL_HOOK_DIRECT : FL_HOOK_KRETPROBE;
	return direct ? 0 : attach_fallback();
}

static void detach(void)
{
	if (direct)
		fl_direct_detach();
	else
		fl_return_probes_detach(&fallback);
}

static u64 missed(void)
{
	return fl_return_probes_missed(&fallback);
}

const struct fl_hook_ops fl_fault_exit_hook = { attach, detach, missed };
