// SPDX-License-Identifier: GPL-2.0
#include "hooks.h"

static const struct fl_hooks *const subjects[] = {
	&fl_kprobe_guard_hooks, &fl_fault_exit_hooks, &fl_fault_entry_hooks,  &fl_cause_hooks,
	&fl_exec_hooks,		&fl_lifetime_hooks,   &fl_mapping_call_hooks, &fl_read_hooks,
	&fl_sched_hooks,	&fl_call_hooks,	      &fl_sampler_hooks,
};

static int attach_subject(const struct fl_hooks *hooks, const struct fl_request *request)
{
	int err = fl_tracepoints_attach(hooks->tracepoints);

	if (!err && hooks->attach)
		err = hooks->attach(request);
	if (err)
		fl_tracepoints_detach(hooks->tracepoints);
	return err;
}

static void detach_subjects(int count)
{
	while (count--) {
		if (subjects[count]->detach)
			subjects[count]->detach();
		fl_tracepoints_detach(subjects[count]->tracepoints);
	}
	fl_sites_detach();
	tracepoint_synchronize_unregister();
	/* Newer kernels protect tracepoints by other means, and our own readers use this. */
	synchronize_rcu();
}

int fl_hooks_attach(const struct fl_request *request)
{
	const struct fl_site *tables[ARRAY_SIZE(subjects)];
	int i, err;

	for (i = 0; i < ARRAY_SIZE(subjects); i++)
		tables[i] = subjects[i]->sites;
	/* First, because this is what finds out that ftrace is switched off. */
	err = fl_sites_attach(tables, ARRAY_SIZE(tables), request->setup.config.hook);
	if (err)
		return err;
	for (i = 0; i < ARRAY_SIZE(subjects); i++) {
		err = attach_subject(subjects[i], request);
		if (err) {
			detach_subjects(i);
			return err;
		}
	}
	return 0;
}

void fl_hooks_detach(void)
{
	fl_hooks_inspect();
	detach_subjects(ARRAY_SIZE(subjects));
}

u64 fl_hooks_inspect(void)
{
	u64 missed = fl_sites_missed();
	int i;

	for (i = 0; fl_recording.state == FL_RUNNING && i < ARRAY_SIZE(subjects); i++)
		if (subjects[i]->inspect)
			missed += subjects[i]->inspect();
	return missed;
}
