// SPDX-License-Identifier: GPL-2.0
#include "dump/info.h"

#include <errno.h>

#include "base/context.h"
#include "dump/page.h"

void fl_note_add(struct fl_buf *notes, const char *name, const char *value)
{
	fl_buf_printf(notes, "%s=%s", name, value);
	fl_buf_add_byte(notes, 0);
}

static const char *find_note(const struct fl_buf *notes, const char *name)
{
	struct fl_cursor cur = fl_cursor_over(notes->data, notes->size, NULL, 0);
	size_t size = strlen(name);

	for (const char *note; (note = fl_cursor_string(&cur));)
		if (!strncmp(note, name, size) && note[size] == '=')
			return fl_intern(FL_GLOBAL, note + size + 1);
	return NULL;
}

const char *fl_fallback_reason(const struct fl_info *info)
{
	switch (info->direct_error) {
	case 0:
		return NULL;
	case -EADDRINUSE:
		return "another tracer, such as a BPF program, holds handle_mm_fault";
	case -EOPNOTSUPP:
		return "the direct hook is not known to be safe on this kernel";
	default:
		return "ftrace refused the direct hook";
	}
}

void fl_dump_describe(const struct fl_dump *dump, struct fl_recording *recording)
{
	const struct fl_info *info = &dump->info;
	struct fl_buf notes = {};

	fl_dump_read_stream(dump, FL_STREAM_NOTES, &notes);
	*recording = (struct fl_recording){
		.context = FL_GLOBAL,
		.name = dump->source->name,
		.format = fl_intern(FL_GLOBAL, "faultline"),
		.content = FL_HAS_FAULTS | FL_HAS_TIME | (info->sample_hz ? FL_HAS_SAMPLES : 0) |
			   (info->flags & FL_RECORD_CALLS ? FL_HAS_CALLS : 0),
		.host = fl_intern_field(FL_GLOBAL, info->host, sizeof(info->host)),
		.kernel = fl_intern_field(FL_GLOBAL, info->release, sizeof(info->release)),
		.command = find_note(&notes, "command"),
		.hook = fl_intern(FL_GLOBAL, info->hook == FL_HOOK_DIRECT ? "direct" : "kretprobe"),
		.hook_note = fl_fallback_reason(info),
		.clock = fl_intern(FL_GLOBAL, info->clock == FL_CLOCK_TSC ? "tsc" : "monotonic"),
		.trigger = find_note(&notes, "trigger"),
		.sample_unit = fl_intern(FL_GLOBAL, "samples"),
		.sample_hz = info->sample_hz,
		.cpu_count = info->cpus_online,
		.start_realtime_ns = info->start_realtime_ns,
		.start_monotonic_ns = info->start_monotonic_ns,
		.stext = strtoull(find_note(&notes, "stext") ?: "0", NULL, 16),
		.duration_ns = FL_UNKNOWN,
		.untraced_tasks = dump->totals.untraced_tasks,
		.unnamed_files = dump->totals.unnamed_files,
	};
	if (info->clock == FL_CLOCK_TSC)
		recording->tsc = fl_clock_of(info);
	fl_buf_deinit(&notes);
}
