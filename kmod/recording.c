// SPDX-License-Identifier: GPL-2.0
#include <linux/module.h>
#include <linux/utsname.h>

#include "access.h"
#include "buffers.h"
#include "clock.h"
#include "hooks/hooks.h"
#include "recording.h"
#include "wakeup.h"

#define KNOWN_FLAGS ((FL_RECORD_RENEW_FILES * 2 - 1) & ~FL_RECORD_CALLS)

DEFINE_MUTEX(fl_recording_lock);
struct fl_recording fl_recording;

static bool are_valid_flags(u32 flags)
{
	static const struct {
		u32 flag;
		u32 needs;
	} rules[] = {
		{ FL_RECORD_ARGUMENTS, FL_RECORD_OPERATIONS },
		{ FL_RECORD_READS, FL_RECORD_OPERATIONS | FL_RECORD_CAUSES },
		{ FL_RECORD_STACKS, FL_RECORD_OPERATIONS },
		{ FL_RECORD_ALL_STACKS, FL_RECORD_STACKS },
	};
	int i;

	for (i = 0; i < ARRAY_SIZE(rules); i++)
		if ((flags & rules[i].flag) && (~flags & rules[i].needs))
			return false;
	return !(flags & ~KNOWN_FLAGS);
}

static bool is_valid_config(const struct fl_config *config)
{
	return are_valid_flags(config->flags) && config->hook <= FL_HOOK_KRETPROBE &&
	       config->sample_hz <= FL_MAX_SAMPLE_HZ && config->ring_pages >= FL_MIN_RING_PAGES &&
	       config->ring_pages <= FL_MAX_RING_PAGES && config->max_tasks &&
	       config->max_tasks <= FL_MAX_TASKS && config->max_files &&
	       config->max_files <= FL_MAX_FILES && config->pid >= 0 &&
	       config->trigger_ns <= FL_MAX_TRIGGER_NS &&
	       (!config->trigger_ns || (config->flags & FL_RECORD_OVERWRITE)) && !config->reserved;
}

static bool is_valid(const struct fl_setup *setup)
{
	const u32 for_trigger_mark = FL_RECORD_OVERWRITE | FL_RECORD_MARKS;

	if (setup->target_flags & ~(FL_TARGET_TREE | FL_TARGET_CGROUP))
		return false;
	if ((setup->target_flags & FL_TARGET_CGROUP) && (setup->config.pid || setup->pid_count))
		return false;
	if (setup->trigger_mark[0] && (~setup->config.flags & for_trigger_mark))
		return false;
	return strnlen(setup->trigger_mark, FL_MARK_SIZE) < FL_MARK_SIZE &&
	       is_valid_config(&setup->config);
}

static void describe(struct fl_info *info, const struct fl_config *config)
{
	*info = (struct fl_info){
		.flags = config->flags,
		.sample_hz = config->sample_hz,
		.cpu_limit = nr_cpu_ids,
		.cpus_online = num_online_cpus(),
		.ring_pages = config->ring_pages,
		.anchor = (unsigned long)handle_mm_fault,
	};
	strscpy(info->host, utsname()->nodename, sizeof(info->host));
	strscpy(info->release, init_utsname()->release, sizeof(info->release));
	fl_clock_select(info);
}

static int set_up(struct fl_recording *recording, const struct fl_request *request, bool has_owner)
{
	const struct fl_config *config = &request->setup.config;
	int err;

	describe(&recording->info, config);
	fl_trigger_init(&recording->trigger, &request->setup, recording->info.ticks_per_ms);
	err = fl_target_init(&recording->target, &request->setup, request->pids);
	if (err)
		return err;
	err = fl_slots_init(&recording->slots, config->max_tasks);
	if (err)
		goto deinit_target;
	err = fl_files_init(&recording->files, config->max_files, has_owner);
	if (err)
		goto deinit_slots;
	err = fl_buffers_create();
	if (err)
		goto deinit_files;
	err = fl_hooks_attach(request);
	if (!err)
		return 0;

	fl_buffers_destroy();
deinit_files:
	fl_files_deinit(&recording->files);
deinit_slots:
	fl_slots_deinit(&recording->slots);
deinit_target:
	fl_target_deinit(&recording->target);
	return err;
}

int fl_recording_start(const struct fl_request *request, const struct file *owner)
{
	int err;

	lockdep_assert_held(&fl_recording_lock);
	if (!is_valid(&request->setup))
		return -EINVAL;
	if (fl_recording.state == FL_RUNNING || fl_recording.owner)
		return -EBUSY;
	err = fl_check_lockdown();
	if (err)
		return err;
	fl_recording_discard();
	err = set_up(&fl_recording, request, owner);
	if (err) {
		memset(&fl_recording, 0, sizeof(fl_recording));
		return err;
	}

	fl_trigger_start();
	fl_clock_stamp_start(&fl_recording.info);
	fl_tracing_set(true);
	/* rmmod is refused while hooks are on, even if no file is open. */
	__module_get(THIS_MODULE);
	fl_recording.state = FL_RUNNING;
	/* Lets the owner use the rings and tables without the lock. */
	smp_store_release(&fl_recording.owner, owner);
	return 0;
}

void fl_recording_stop(void)
{
	lockdep_assert_held(&fl_recording_lock);
	if (fl_recording.state != FL_RUNNING)
		return;
	/* Taken first, so that whatever looks open afterwards was open at this time. */
	fl_recording.end_time = fl_now();
	fl_tracing_set(false);
	fl_hooks_detach();
	fl_trigger_stop(fl_recording.end_time);
	fl_buffers_flush();
	fl_recording.state = FL_STOPPED;
	module_put(THIS_MODULE);
}

void fl_recording_discard(void)
{
	fl_recording_stop();
	if (fl_recording.state == FL_NO_RECORDING)
		return;
	fl_buffers_destroy();
	fl_files_deinit(&fl_recording.files);
	fl_slots_deinit(&fl_recording.slots);
	fl_target_deinit(&fl_recording.target);
	/* Last, since the worker that names files can wake the reader even after the stop. */
	fl_wakeups_flush();
	memset(&fl_recording, 0, sizeof(fl_recording));
}

void fl_recording_totals(struct fl_totals *totals)
{
	lockdep_assert_held(&fl_recording_lock);
	*totals = (struct fl_totals){ .size = sizeof(*totals) };
	if (fl_recording.state == FL_NO_RECORDING)
		return;
	totals->end_time = fl_recording.state == FL_RUNNING ? fl_now() : fl_recording.end_time;
	totals->missed = atomic64_read(&fl_recording.missed) + fl_hooks_inspect();
	totals->flags = atomic_read(&fl_recording.troubles) |
			(fl_clock_failed() ? FL_TOTALS_CLOCK_FAILED : 0);
	totals->untraced_tasks = atomic64_read(&fl_recording.slots.refusals);
	fl_buffers_totals(totals);
	fl_files_totals(totals);
	fl_trigger_totals(totals);
}
