// SPDX-License-Identifier: GPL-2.0
#include <linux/compat.h>
#include <linux/delay.h>
#include <linux/ftrace.h>
#include <linux/hash.h>
#include <linux/module.h>
#include <linux/slab.h>
#include <asm/text-patching.h>

#include "../recording.h"
#include "../running.h"
#include "direct.h"
#include "lto.h"
#include "probes.h"
#include "sites.h"

#define MAX_SITES 96
#define INDEX_BITS 8
/* Tasks inside one function at once before a kretprobe misses one. A parallel build has many. */
#define MAX_ACTIVE 1024
#define MAX_ACTIVE_REQUIRED 4096
#define JUMP_PATIENCE (2 * HZ)

enum method { BY_NOTHING, BY_FTRACE, BY_KPROBE, BY_DIRECT_CALL, BY_KRETPROBE };

struct attachment {
	const struct fl_site *site;
	enum method method;
	bool in_syscall_body; /* see fl_find_syscall_body() */
	bool needs_jump; /* see await_jumps() */
	unsigned long address; /* of the function's call to __fentry__, if it has one */
	struct kretprobe probe; /* only its kprobe, unless the method is BY_KRETPROBE */
};

static struct sites {
	struct attachment *all;
	u32 count;
	bool ftrace_registered;
	struct ftrace_ops ftrace;
	struct fl_direct_call direct;
	struct index_entry {
		unsigned long address;
		const struct fl_site *site;
	} index[1 << INDEX_BITS]; /* of those whose handler is told nothing but the address */
} sites;

static __always_inline struct index_entry *index_entry_for(unsigned long address)
{
	u8 at = hash_32(address, INDEX_BITS);

	while (sites.index[at].address != address && sites.index[at].address)
		at++;
	return &sites.index[at];
}

static __always_inline bool enter(const struct fl_site *site, unsigned long first,
				  unsigned long second)
{
	if (!fl_current_slot() && likely(!(site->flags & FL_SITE_ANY_TASK)))
		return false;
	/* A kprobe that needs a breakpoint runs as an NMI. */
	if (unlikely(irqs_disabled() || !in_task()) && !(site->flags & FL_SITE_ANY_CONTEXT))
		return false;
	return site->enter(site, first, second);
}

static void on_ftrace(unsigned long ip, unsigned long parent_ip, struct ftrace_ops *ops,
		      struct ftrace_regs *regs)
{
	const struct fl_site *site = index_entry_for(ip)->site;

	if (likely(site))
		enter(site, ftrace_regs_get_argument(regs, 0), ftrace_regs_get_argument(regs, 1));
}

static int on_kprobe(struct kprobe *kprobe, struct pt_regs *regs)
{
	enter(container_of(kprobe, struct attachment, probe.kp)->site,
	      regs_get_kernel_argument(regs, 0), regs_get_kernel_argument(regs, 1));
	return 0;
}

static int on_kretprobe_entry(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	struct kretprobe *probe = get_kretprobe(instance);
	const struct attachment *attachment;
	const struct fl_site *site;

	if (!probe)
		return 1;
	attachment = container_of(probe, struct attachment, probe);
	site = attachment->site;
	*(const struct fl_site **)instance->data = site;
	/* The other ABI's calls pass through this body too, and have a site of their own. */
	if (IS_ENABLED(CONFIG_LTO_CLANG) && attachment->in_syscall_body)
		return in_ia32_syscall() != !!str_has_prefix(site->function, "__ia32_") ||
		       !enter(site, (unsigned long)current_pt_regs(), 0);
	return !enter(site, regs_get_kernel_argument(regs, 0), regs_get_kernel_argument(regs, 1));
}

static int on_kretprobe_return(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	const struct fl_site *site = *(const struct fl_site **)instance->data;

	site->leave(site, regs_return_value(regs));
	return 0;
}

#if FL_HAVE_DIRECT_HOOK

/* Until a task has counted itself in it does not sleep, so Tasks RCU protects the index. */
long fl_site_wrapper(unsigned long argument, unsigned long body)
{
	const struct fl_site *site = index_entry_for(body - MCOUNT_INSN_SIZE)->site;
	bool followed;
	long result;

	fl_wrapper_enter();
	followed = site && site->enter(site, argument, 0);
	result = fl_site_body(argument, body);
	if (followed)
		site->leave(site, result);
	fl_wrapper_leave();
	return result;
}

#endif

static int move_to_syscall_body(struct attachment *attachment)
{
	struct kprobe *kprobe = &attachment->probe.kp;

	unregister_kprobe(kprobe);
	*kprobe = (struct kprobe){
		.addr = (kprobe_opcode_t *)fl_find_syscall_body(attachment->site->function),
		.flags = KPROBE_FLAG_DISABLED,
	};
	attachment->in_syscall_body = true;
	/* Not -ENOENT: the kernel has the call, so the user must hear that it goes unseen. */
	return kprobe->addr ? register_kprobe(kprobe) : -ENXIO;
}

/* A kprobe that is never enabled is a module's only way to a function that is not exported. */
static int look_up(struct attachment *attachment)
{
	static const char *const suffixes[] = { "", ".isra.0", ".constprop.0" };
	const struct fl_site *site = attachment->site;
	int spellings = site->flags & (FL_SITE_ARGUMENTS | FL_SITE_HOT) ? 1 : ARRAY_SIZE(suffixes);
	struct kprobe *kprobe = &attachment->probe.kp;
	int i, err = -ENOENT;
	char name[64];

	for (i = 0; i < spellings && err == -ENOENT; i++) {
		snprintf(name, sizeof(name), "%s%s", site->function, suffixes[i]);
		*kprobe = (struct kprobe){ .symbol_name = name, .flags = KPROBE_FLAG_DISABLED };
		err = register_kprobe(kprobe);
	}
	kprobe->symbol_name = NULL;
	if (IS_ENABLED(CONFIG_LTO_CLANG_THIN) && err == -ENOENT &&
	    !(site->flags & FL_SITE_MAY_LACK)) {
		kprobe->addr = (kprobe_opcode_t *)fl_find_promoted(site->function);
		err = kprobe->addr ? register_kprobe(kprobe) : -ENOENT;
	}
	if (IS_ENABLED(CONFIG_LTO_CLANG) && !err &&
	    fl_syscall_is_inlined(site->function, (unsigned long)kprobe->addr))
		err = move_to_syscall_body(attachment);
	if (err)
		return err;
	attachment->address = (unsigned long)kprobe->addr;
	attachment->needs_jump = !kprobe_ftrace(kprobe) && !(site->flags & FL_SITE_ANY_CONTEXT);
	if (attachment->in_syscall_body)
		attachment->method = BY_KRETPROBE;
	else if (!site->leave)
		attachment->method = kprobe_ftrace(kprobe) ? BY_FTRACE : BY_KPROBE;
	else if (kprobe_ftrace(kprobe) && (site->flags & FL_SITE_HOT))
		attachment->method = BY_DIRECT_CALL;
	else
		attachment->method = BY_KRETPROBE;
	return 0;
}

/* 0 if the recording can go on without it. */
static int give_up(struct attachment *attachment, int err)
{
	const struct fl_site *site = attachment->site;

	attachment->method = BY_NOTHING;
	if (err == -ENOMEM)
		return err;
	if (site->flags & FL_SITE_REQUIRED) {
		pr_err("cannot probe %s: error %d\n", site->function, err);
		return err;
	}
	if (err != -ENOENT || !(site->flags & FL_SITE_MAY_LACK))
		fl_note_unprobed(site->function);
	return 0;
}

/* In one batch, because each call waits for a grace period. */
static int look_up_all(void)
{
	struct kprobe *batch[MAX_SITES];
	int count = 0, err = 0;
	u32 i;

	for (i = 0; i < sites.count && !err; i++) {
		err = look_up(&sites.all[i]);
		if (err)
			err = give_up(&sites.all[i], err);
		else
			batch[count++] = &sites.all[i].probe.kp;
	}
	unregister_kprobes(batch, count);
	for (i = 0; i < sites.count; i++)
		sites.all[i].probe = (struct kretprobe){};
	return err;
}

static int list_sites(const struct fl_site *const *tables, int table_count)
{
	const struct fl_site *site;
	int i;

	sites.all = kvcalloc(MAX_SITES, sizeof(*sites.all), GFP_KERNEL);
	if (!sites.all)
		return -ENOMEM;
	for (i = 0; i < table_count; i++) {
		for (site = tables[i]; site && site->function; site++) {
			if (site->needs & ~fl_recording.info.flags)
				continue;
			if (WARN_ON_ONCE(sites.count == MAX_SITES))
				return -E2BIG;
			sites.all[sites.count++].site = site;
		}
	}
	return 0;
}

/* Gives how many there are. */
static int index_by_method(enum method method, unsigned long *addresses)
{
	int count = 0;
	u32 i;

	for (i = 0; i < sites.count; i++) {
		const struct attachment *attachment = &sites.all[i];
		struct index_entry *entry = index_entry_for(attachment->address);

		/* Two names can be one function. */
		if (attachment->method != method || entry->address)
			continue;
		*entry = (struct index_entry){ attachment->address, attachment->site };
		addresses[count++] = attachment->address;
	}
	return count;
}

/*
 * With kernel.ftrace_enabled=0, direct calls and kprobes attach without complaint and see nothing.
 * A permanent ftrace_ops cannot be registered then, and while it is the sysctl cannot be cleared.
 */
static int attach_by_ftrace(void)
{
	unsigned long addresses[MAX_SITES];
	int count = index_by_method(BY_FTRACE, addresses);
	int err;

	sites.ftrace = (struct ftrace_ops){ .func = on_ftrace, .flags = FTRACE_OPS_FL_PERMANENT };
	/* An empty filter would mean every function. */
	err = count ? ftrace_set_filter_ips(&sites.ftrace, addresses, count, 0, 0) : -ENOENT;
	if (!err)
		err = register_ftrace_function(&sites.ftrace);
	if (err)
		ftrace_free_filter(&sites.ftrace);
	sites.ftrace_registered = !err;
	return err == -EBUSY ? -ENODEV : err;
}

static int attach_by_direct_call(enum fl_hook hook)
{
	unsigned long addresses[MAX_SITES];
	int count = index_by_method(BY_DIRECT_CALL, addresses);
	int err = -EOPNOTSUPP;
	u32 i;

	if (count && hook != FL_HOOK_KRETPROBE)
		err = fl_direct_attach_sites(&sites.direct, addresses, count);
	for (i = 0; err && i < sites.count; i++)
		if (sites.all[i].method == BY_DIRECT_CALL)
			sites.all[i].method = BY_KRETPROBE;
	return err == -ENOMEM ? err : 0;
}

static int attach_probe(struct attachment *attachment)
{
	struct kretprobe *probe = &attachment->probe;
	int err;

	probe->kp.addr = (kprobe_opcode_t *)attachment->address;
	if (attachment->method == BY_KPROBE) {
		probe->kp.pre_handler = on_kprobe;
		err = register_kprobe(&probe->kp);
	} else {
		probe->entry_handler = on_kretprobe_entry;
		probe->handler = on_kretprobe_return;
		probe->data_size = sizeof(attachment->site);
		probe->maxactive = attachment->site->flags & FL_SITE_REQUIRED ?
					   MAX_ACTIVE_REQUIRED :
					   MAX_ACTIVE;
		err = register_kretprobe(probe);
	}
	if (!err)
		return 0;
	probe->kp.addr = NULL;
	return give_up(attachment, err);
}

static bool is_jump(unsigned long address)
{
	return READ_ONCE(*(u8 *)address) == JMP32_INSN_OPCODE;
}

/*
 * A kprobe on a function that ftrace lacks begins as a breakpoint, and enter() turns its calls
 * away. The kernel makes it a jump soon afterwards if it can, and tells a module nothing of that.
 */
static void await_jumps(void)
{
	const unsigned long deadline = jiffies + JUMP_PATIENCE;
	u32 i;

	for (i = 0; i < sites.count; i++) {
		const struct attachment *attachment = &sites.all[i];

		if (!attachment->needs_jump || attachment->method == BY_NOTHING)
			continue;
		while (!is_jump(attachment->address) && time_before(jiffies, deadline))
			msleep(20);
		if (!is_jump(attachment->address))
			fl_note_unprobed(attachment->site->function);
	}
}

int fl_sites_attach(const struct fl_site *const *tables, int table_count, enum fl_hook hook)
{
	int err = fl_ftrace_is_dead() ? -ENODEV : list_sites(tables, table_count);
	u32 i;

	err = err ?: look_up_all();
	err = err ?: attach_by_ftrace();
	err = err ?: attach_by_direct_call(hook);
	for (i = 0; i < sites.count && !err; i++)
		if (sites.all[i].method == BY_KPROBE || sites.all[i].method == BY_KRETPROBE)
			err = attach_probe(&sites.all[i]);
	if (err)
		fl_sites_detach();
	else
		await_jumps();
	return err;
}

u64 fl_sites_missed(void)
{
	u64 missed = 0;
	u32 i;

	for (i = 0; i < sites.count; i++)
		missed += READ_ONCE(sites.all[i].probe.nmissed) +
			  (sites.all[i].method == BY_KRETPROBE ?
				   READ_ONCE(sites.all[i].probe.kp.nmissed) :
				   0);
	return missed;
}

/* A task may still sleep in a function with a kretprobe. It later returns without calling us. */
static void detach_probes(void)
{
	struct kretprobe *batch[MAX_SITES];
	int count = 0;
	u32 i;

	for (i = 0; i < sites.count; i++) {
		struct kretprobe *probe = &sites.all[i].probe;

		if (probe->kp.addr && sites.all[i].method == BY_KPROBE)
			unregister_kprobe(&probe->kp);
		else if (probe->kp.addr)
			batch[count++] = probe;
	}
	unregister_kretprobes(batch, count);
	fl_count_missed(fl_sites_missed());
}

void fl_sites_detach(void)
{
	detach_probes();
	fl_direct_detach(&sites.direct);
	if (sites.ftrace_registered && unregister_ftrace_function(&sites.ftrace))
		fl_ftrace_has_failed();
	else if (sites.ftrace_registered)
		ftrace_free_filter(&sites.ftrace);
	kvfree(sites.all);
	sites.all = NULL;
	sites.count = 0;
	sites.ftrace_registered = false;
	memset(sites.index, 0, sizeof(sites.index));
}
