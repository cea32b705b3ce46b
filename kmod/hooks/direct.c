// SPDX-License-Identifier: GPL-2.0
#include <linux/ftrace.h>
#include <linux/module.h>
#include <linux/mutex.h>
#include <linux/workqueue.h>
#include <asm/ibt.h>
#include <asm/text-patching.h>

#include "direct.h"
#include "probes.h"

#if FL_HAVE_DIRECT_HOOK

#define DRAIN_PERIOD (HZ / 10)

DEFINE_PER_CPU(long, fl_in_wrapper);

/* Guards the two below, which outlive a recording as its sleeping tasks do. */
static DEFINE_MUTEX(pin_lock);
static int attached;
static bool pinned; /* we hold a reference to the module */

/* While detached the counters only fall, so a sum that races with them errs on the high side. */
static bool wrapper_is_empty(void)
{
	long sum = 0;
	int cpu;

	for_each_possible_cpu(cpu)
		sum += READ_ONCE(per_cpu(fl_in_wrapper, cpu));
	return !sum;
}

static void unpin_when_empty(struct work_struct *work);
static DECLARE_DELAYED_WORK(drain, unpin_when_empty);

/* Polled: userfaultfd can hold a task for ever, and rmmod should refuse and not hang. */
static void unpin_when_empty(struct work_struct *work)
{
	mutex_lock(&pin_lock);
	if (pinned && !attached) {
		pinned = !wrapper_is_empty();
		if (pinned)
			schedule_delayed_work(&drain, DRAIN_PERIOD);
		else
			module_put(THIS_MODULE);
	}
	mutex_unlock(&pin_lock);
}

/* ftrace asks this when a livepatch has, or wants, a function of ours. We would run the old body.
 */
static int refuse_to_share(struct ftrace_ops *ops, enum ftrace_ops_cmd command)
{
	return command == FTRACE_OPS_CMD_ENABLE_SHARE_IPMODIFY_SELF ? -ETXTBSY : -EBUSY;
}

/* Newer kernels also say which function. The type of the field chooses between the two. */
static int refuse_to_share_at(struct ftrace_ops *ops, unsigned long ip, enum ftrace_ops_cmd command)
{
	return refuse_to_share(ops, command);
}

/*
 * The stubs need the word on top of the stack to be the address of the function's body. It is if
 * the function begins with a call, and is not if ftrace has put a jump there.
 */
static bool all_enter_by_call(const unsigned long *addresses, int count)
{
	u8 opcode;
	int i;

	for (i = 0; i < count; i++) {
		if (get_kernel_nofault(opcode, (u8 *)addresses[i]) || opcode != CALL_INSN_OPCODE) {
			pr_info("no direct hook: ftrace does not enter it from %ps by a call\n",
				(void *)addresses[i]);
			return false;
		}
	}
	return true;
}

/* No task is traced yet, so the trampoline only returns, however it was entered. */
static int attach(struct fl_direct_call *call, void (*trampoline)(void), unsigned long *addresses,
		  int count)
{
	int err;

	call->ops = (struct ftrace_ops){};
	call->ops.ops_func =
		__builtin_choose_expr(__same_type(*call->ops.ops_func, refuse_to_share),
				      refuse_to_share, refuse_to_share_at);
	err = ftrace_set_filter_ips(&call->ops, addresses, count, 0, 0);
	if (!err)
		err = register_ftrace_direct(&call->ops, (unsigned long)trampoline);
	if (err) {
		ftrace_free_filter(&call->ops);
		return err == -EBUSY ? -EADDRINUSE : err;
	}
	call->trampoline = trampoline;
	mutex_lock(&pin_lock);
	if (!pinned)
		__module_get(THIS_MODULE);
	pinned = true;
	attached++;
	mutex_unlock(&pin_lock);

	if (all_enter_by_call(addresses, count))
		return 0;
	fl_direct_detach(call);
	return -EOPNOTSUPP;
}

int fl_direct_attach_faults(struct fl_direct_call *call)
{
	/* The exact address, so that attaching fails if the stubs are wrong about the prologue. */
	unsigned long address = (unsigned long)handle_mm_fault + ENDBR_INSN_SIZE;

	return attach(call, fl_fault_trampoline, &address, 1);
}

int fl_direct_attach_sites(struct fl_direct_call *call, unsigned long *addresses, int count)
{
	return attach(call, fl_site_trampoline, addresses, count);
}

void fl_direct_detach(struct fl_direct_call *call)
{
	if (!call->trampoline)
		return;
	if (unregister_ftrace_direct(&call->ops, (unsigned long)call->trampoline, false))
		fl_ftrace_has_failed();
	else
		ftrace_free_filter(&call->ops);
	call->trampoline = NULL;
	/* Tasks that were already past the call site count themselves in, or leave. */
	synchronize_rcu_tasks();

	mutex_lock(&pin_lock);
	attached--;
	mutex_unlock(&pin_lock);
	unpin_when_empty(NULL);
}

void fl_direct_exit(void)
{
	/* Both the worker and the last task run a few instructions after letting the module go. */
	cancel_delayed_work_sync(&drain);
	synchronize_rcu_tasks();
}

#endif
