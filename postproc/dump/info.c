// SPDX-License-Identifier: GPL-2.0
#include "dump/info.h"

#include <errno.h>

#include "dump/page.h"

void fl_note_add(struct fl_buf *notes, const char *name, const char *value)
{
	fl_buf_printf(notes, "%s=%s", name, value);
	fl_buf_add_byte(notes, 0);
}

const char *fl_fallback_reason(const struct fl_info *info)
{
	switch (info->direct_error) {
	case 0:
		return NULL;
	case -EADDRINUSE:
		return "another tracer, such as a BPF program, holds handle_mm_fault";
	case -ETXTBSY:
		return "a livepatch has replaced handle_mm_fault";
	case -EOPNOTSUPP:
		return "the direct hook is not known to be safe on this kernel";
	default:
		return "ftrace refused the direct hook";
	}
}

static u32 content_of(const struct fl_info *info)
{
	static const struct {
		u32 flag;
		u32 content;
	} same[] = {
		{ FL_RECORD_CALLS, FL_HAS_CALLS },
		{ FL_RECORD_OPERATIONS, FL_HAS_OPERATIONS },
		{ FL_RECORD_CAUSES, FL_HAS_CAUSES },
		{ FL_RECORD_READS, FL_HAS_READS },
		{ FL_RECORD_STACKS, FL_HAS_USER_STACKS },
		{ FL_RECORD_ALL_STACKS, FL_HAS_ALL_STACKS },
		{ FL_RECORD_IDENTITY, FL_HAS_CGROUPS },
		{ FL_RECORD_MARKS, FL_HAS_MARKS },
	};
	u32 content = FL_HAS_FAULTS | FL_HAS_TIME | (info->sample_hz ? FL_HAS_SAMPLES : 0);

	for (size_t i = 0; i < ARRAY_SIZE(same); i++)
		content |= info->flags & same[i].flag ? same[i].content : 0;
	return content;
}

static const char *hook_name(u32 hook)
{
	return hook == FL_HOOK_DIRECT	 ? "direct" :
	       hook == FL_HOOK_KRETPROBE ? "kretprobe" :
					   "other";
}

static const char *clock_name(u32 clock)
{
	return clock == FL_CLOCK_TSC ? "tsc" : clock == FL_CLOCK_MONOTONIC ? "monotonic" : "other";
}

void fl_info_describe(struct fl_context *context, const struct fl_info *info,
		      struct fl_recording *recording)
{
	*recording = (struct fl_recording){
		.context = context,
		.format = fl_intern(context, "faultline"),
		.content = content_of(info),
		.host = fl_intern_field(context, info->host, sizeof(info->host)),
		.kernel = fl_intern_field(context, info->release, sizeof(info->release)),
		.hook = fl_intern(context, hook_name(info->hook)),
		.hook_note = fl_fallback_reason(info),
		.clock = fl_intern(context, clock_name(info->clock)),
		.sample_unit = fl_intern(context, "samples"),
		.sample_hz = info->sample_hz,
		.cpu_count = info->cpus_online,
		.start_realtime_ns = info->start_realtime_ns,
		.start_monotonic_ns = info->start_monotonic_ns,
		.duration_ns = FL_UNKNOWN,
	};
	if (info->clock == FL_CLOCK_TSC)
		recording->tsc = fl_clock_of(info);
}

const char *fl_silencer(const struct fl_totals *totals)
{
	if (totals->flags & FL_TOTALS_KPROBES_OFF)
		return "kprobes were switched off during the recording";
	if (totals->flags & FL_TOTALS_FTRACE_OFF)
		return "ftrace shut itself down during the recording";
	return totals->flags & FL_TOTALS_SUSPENDED ?
		       "the recording ended early, as the machine suspended" :
		       NULL;
}

static const char *interned_setting(const struct fl_recording *recording, const char *name)
{
	const char *value = fl_recording_setting(recording, name);

	return value ? fl_intern(recording->context, value) : NULL;
}

void fl_dump_describe(const struct fl_dump *dump, struct fl_recording *recording)
{
	struct fl_context *context = dump->source->context;
	struct fl_buf notes = {};

	fl_info_describe(context, &dump->info, recording);
	fl_dump_read_stream(dump, FL_STREAM_NOTES, &notes);
	recording->settings = fl_arena_copy(&context->storage, notes.data, notes.size);
	recording->settings_size = notes.size;
	fl_buf_deinit(&notes);

	recording->name = dump->source->name;
	recording->command = interned_setting(recording, "command");
	recording->trigger = interned_setting(recording, "trigger");
	recording->stext = strtoull(fl_recording_setting(recording, "stext") ?: "0", NULL, 16);
	recording->missed_events = dump->totals.missed;
	recording->untraced_tasks = dump->totals.untraced_tasks;
	recording->unnamed_files = dump->totals.unnamed_files;
	recording->overlong_paths = dump->file_maker.overlong_count;
	recording->silenced = fl_silencer(&dump->totals);
}
