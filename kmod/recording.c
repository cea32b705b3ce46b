// SPDX-License-Identifier: GPL-2.0
#include <linux/math64.h>
#include <linux/module.h>
#include <linux/utsname.h>

#include "buffers.h"
#include "clock.h"
#include "files.h"
#include "hooks/hooks.h"
#include "recording.h"
#include "slots.h"
#include "trigger.h"
#include "wakeup.h"

DEFINE_MUTEX(fl_recording_lock);
struct fl_recording fl_recording;

static bool is_valid(const struct fl_config *config)
{
	return !(config->flags & ~(FL_RECORD_OVERWRITE | FL_RECORD_ALL_WAITS)) &&
	       config->hook <= FL_HOOK_KRETPROBE && config->sample_hz <= FL_MAX_SAMPLE_HZ &&
	       config->ring_pages >= FL_MIN_RING_PAGES && config->ring_pages <= FL_MAX_RING_PAGES &&
	       config->max_tasks && config->max_tasks <= FL_MAX_TASKS && config->max_files &&
	       config->max_files <= FL_MAX_FILES && config->pid >= 0 &&
	       config->trigger_ns <= FL_MAX_TRIGGER_NS &&
	       (!config->trigger_ns || (config->flags & FL_RECORD_OVERWRITE)) && !config->reserved;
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

int fl_recording_start(const struct fl_config *config, const char *functions,
		       const struct file *owner)
{
	struct fl_info *info = &fl_recording.info;
	const struct fl_hook_setup setup = { config, functions, info };
	u64 threshold = U64_MAX;
	int err;

	lockdep_assert_held(&fl_recording_lock);
	if (!is_valid(config))
		return -EINVAL;
	if (fl_recording.state == FL_RUNNING || fl_recording.owner)
		return -EBUSY;
	fl_recording_discard();
	describe(info, config);
	if (config->trigger_ns)
		threshold = mul_u64_u32_div(config->trigger_ns, info->ticks_per_ms, NSEC_PER_MSEC);

	err = fl_slots_create(config->max_tasks, config->pid);
	if (err)
		return err;
	err = fl_files_create(config->max_files, owner);
	if (err)
		goto destroy_slots;
	err = fl_buffers_create(config->ring_pages, config->flags & FL_RECORD_OVERWRITE, threshold);
	if (err)
		goto destroy_files;
	err = fl_hooks_attach(&setup);
	if (err)
		goto destroy_buffers;

	fl_trigger_start(threshold, info->ticks_per_ms);
	fl_clock_stamp_start(info);
	fl_tracing_set(true);
	/* rmmod is refused while hooks are on, even if no file is open. */
	__module_get(THIS_MODULE);
	fl_recording.state = FL_RUNNING;
	/* Lets the owner use the rings and tables without the lock. */
	smp_store_release(&fl_recording.owner, owner);
	return 0;

destroy_buffers:
	fl_buffers_destroy();
destroy_files:
	fl_files_destroy();
destroy_slots:
	fl_slots_destroy();
	return err;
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
	fl_files_destroy();
	fl_slots_destroy();
	/* Last, since the worker that names files can wake the reader even after the stop. */
	fl_wakeups_flush();
	fl_recording = (struct fl_recording){};
}

void fl_recording_totals(struct fl_totals *totals)
{
	lockdep_assert_held(&fl_recording_lock);
	*totals = (struct fl_totals){ .size = sizeof(*totals) };
	if (fl_recording.state == FL_NO_RECORDING)
		return;
	totals->flags = fl_clock_failed() ? FL_TOTALS_CLOCK_FAILED : 0;
	totals->end_time = fl_recording.state == FL_RUNNING ? fl_now() : fl_recording.end_time;
	totals->missed = fl_hooks_missed();
	totals->untraced_tasks = fl_slots_refused();
	fl_buffers_totals(totals);
	fl_files_totals(totals);
	fl_trigger_totals(totals);
}
