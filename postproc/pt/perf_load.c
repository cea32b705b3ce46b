// SPDX-License-Identifier: GPL-2.0
/* Loads a perf.data: the perf tool's own records and features, and how the trace was set up. */
#include <stdio.h>

#include "base/context.h"
#include "pt/perf_sideband.h"

/* Bits of the intel_pt event's config that AUXTRACE_INFO does not describe. */
#define CONFIG_PASS_THROUGH (1ULL << 0)
#define CONFIG_BRANCH (1ULL << 13)
#define CONFIG_EVENT_TRACE (1ULL << 31)
#define CONFIG_NO_TNT (1ULL << 55)

#define MAX_STREAMS 65536
/* perf leaves trace uncompressed. If another writer did not, this much is held in memory. */
#define MAX_INFLATED_TRACE (256U << 20)
#define MAX_COMMAND 4096

struct loader {
	struct fl_perf_visitor visitor;
	struct fl_pt_trace *trace;
	struct fl_perf_sideband sideband;
	struct fl_perf_pt_info info;
	struct fl_pt_clock converted; /* from TIME_CONV */
	u32 *stream_of; /* by buffer index: one more than its place among the streams, or 0 */
	struct fl_map build_ids; /* files by path, from the build id table */
	u64 inflated_trace;
};

static struct loader *loader_of(struct fl_perf_visitor *visitor)
{
	return container_of(visitor, struct loader, visitor);
}

static void on_damage(struct fl_perf_visitor *visitor, const struct fl_error *what)
{
	fl_note_damage(loader_of(visitor)->trace->recording, what);
}

static void on_attr(struct fl_perf_visitor *visitor, const struct perf_event_attr *attr,
		    struct fl_cursor ids)
{
	fl_perf_sideband_add_attr(&loader_of(visitor)->sideband, attr, ids);
}

/* A length, and that many bytes padded with NULs. The result is interned, or NULL. */
static const char *read_string(struct fl_cursor *cur)
{
	const char *text;
	u32 size;

	text = fl_cursor_read(cur, &size) ? fl_cursor_take(cur, size) : NULL;
	return text ? fl_intern_field(FL_GLOBAL, text, size) : NULL;
}

static bool read_command(struct fl_recording *recording, struct fl_cursor body)
{
	struct fl_buf command = {};
	const char *word;
	u32 count;

	if (!fl_cursor_read(&body, &count))
		return false;
	for (; count && command.size < MAX_COMMAND && (word = read_string(&body)); count--)
		fl_buf_printf(&command, "%s%s", command.size ? " " : "", word);
	if (command.size)
		recording->command = fl_intern(FL_GLOBAL, fl_buf_string(&command));
	fl_buf_deinit(&command);
	return true;
}

/* "GenuineIntel,6,78,3", or with dashes and in hexadecimal from some builds of perf. */
static bool read_cpu(struct pt_config *config, const char *text)
{
	const char *vendor = "GenuineIntel";
	unsigned long parts[3] = {};
	char *next;

	if (!text || strncmp(text, vendor, strlen(vendor)) != 0)
		return text;
	next = (char *)text + strlen(vendor);
	for (size_t i = 0; i < ARRAY_SIZE(parts) && *next; i++)
		parts[i] = strtoul(next + 1, &next, i && *next == '-' ? 16 : 10);
	config->cpu = (struct pt_cpu){ pcv_intel, parts[0], parts[1], parts[2] };
	/* libipt refuses models newer than itself, for which it knows no errata. */
	if (pt_cpu_errata(&config->errata, &config->cpu) < 0)
		config->errata = (struct pt_errata){};
	return true;
}

static bool read_build_id(struct loader *loader, u16 misc, struct fl_cursor body)
{
	struct {
		s32 pid;
		u8 id[FL_PERF_BUILD_ID_SIZE], size, reserved[3];
	} entry;
	struct fl_pt_file *file;
	const char *path;

	path = fl_cursor_read(&body, &entry) ? fl_cursor_string(&body) : NULL;
	if (!path)
		return false;
	/* Before the size was recorded, a 16-byte id was padded with zeros. */
	if (!(misc & FL_PERF_MISC_BUILD_ID_SIZE))
		entry.size = memcmp(entry.id + 16, "\0\0\0", 4) != 0 ? sizeof(entry.id) : 16;
	if (entry.size > sizeof(entry.id))
		return false;
	if (fl_perf_from_guest(misc) || !entry.size)
		return true;
	path = fl_intern(FL_GLOBAL, path);
	file = fl_arena_alloc(&loader->trace->arena, sizeof(*file));
	file->file = (struct fl_file){ .path = path, .build_id_size = entry.size };
	memcpy(file->file.build_id, entry.id, entry.size);
	fl_map_put(&loader->build_ids, (uintptr_t)path, 0, file);
	if (!strcmp(path, FL_PERF_KERNEL_NAME) ||
	    ((misc & PERF_RECORD_MISC_CPUMODE_MASK) == PERF_RECORD_MISC_KERNEL &&
	     strstr(path, "vmlinux")))
		loader->trace->kernel_file = file;
	return true;
}

static bool read_build_ids(struct loader *loader, struct fl_cursor table)
{
	struct perf_event_header header;
	struct fl_cursor body;

	while (fl_cursor_read(&table, &header)) {
		if (!fl_cursor_split(&table, header.size - sizeof(header), &body) ||
		    !read_build_id(loader, header.misc, body))
			return false;
	}
	return true;
}

static bool on_feature(struct fl_perf_visitor *visitor, u64 feature, struct fl_cursor body)
{
	struct loader *loader = loader_of(visitor);
	struct fl_recording *recording = loader->trace->recording;

	switch (feature) {
	case FL_PERF_FEATURE_BUILD_ID:
		return read_build_ids(loader, body);
	case FL_PERF_FEATURE_HOSTNAME:
		return (recording->host = read_string(&body));
	case FL_PERF_FEATURE_OSRELEASE:
		return (recording->kernel = read_string(&body));
	case FL_PERF_FEATURE_NRCPUS:
		return fl_cursor_read(&body, &recording->cpu_count);
	case FL_PERF_FEATURE_CPUID:
		return read_cpu(&loader->trace->config, read_string(&body));
	case FL_PERF_FEATURE_CMDLINE:
		return read_command(recording, body);
	default:
		return true;
	}
}

/* "filter 0x1000/0x20@/bin/true, filter 0xffffffff81000000/0x40", as perf gave it the kernel. */
static void read_filters(struct fl_pt_trace *trace, const char *text)
{
	/* With start and stop points, any address may be traced. */
	if (!strncmp(text, "start ", 6) || strstr(text, ",start ") || strstr(text, " start "))
		return;
	while ((text = strstr(text, "filter "))) {
		struct fl_pt_filter *filter = fl_vec_push(&trace->filters);
		char *next;

		filter->start = strtoull(text + strlen("filter "), &next, 0);
		next += strspn(next, " /");
		filter->size = strtoull(next, &next, 0);
		next += strspn(next, " ");
		if (*next == '@') {
			next += 1 + strspn(next + 1, " ");
			filter->path = fl_intern_bytes(FL_GLOBAL, next, strcspn(next, ", \t\n"));
		}
		text = next;
	}
}

static bool read_info(struct loader *loader, struct fl_cursor body)
{
	struct fl_perf_pt_info *info = &loader->info;
	const char *filters;

	if (!fl_cursor_copy(&body, info, FL_MIN(sizeof(*info), fl_cursor_left(&body))))
		return false;
	if (info->type != FL_PERF_AUXTRACE_INTEL_PT)
		return true;
	loader->sideband.switch_tracepoint = info->switch_source == FL_PERF_SWITCH_TRACEPOINT;
	filters = fl_cursor_take(&body, info->filter_size);
	if (filters && !loader->trace->filters.count)
		read_filters(loader->trace, fl_intern_field(FL_GLOBAL, filters, info->filter_size));
	return filters;
}

static bool read_time_conversion(struct loader *loader, struct fl_cursor body)
{
	struct {
		u64 shift, mult, zero;
	} conversion;

	if (!fl_cursor_read(&body, &conversion))
		return false;
	loader->converted = (struct fl_pt_clock){ conversion.zero, conversion.mult,
						  conversion.shift };
	return true;
}

static bool read_chunk(struct loader *loader, struct fl_perf_record *record)
{
	struct fl_pt_trace *trace = loader->trace;
	u64 size = fl_cursor_left(&record->trace);
	const u8 *data = record->trace.next;
	struct fl_perf_auxtrace head;
	struct fl_pt_stream *stream;

	if (!fl_cursor_read(&record->body, &head) || head.index >= MAX_STREAMS)
		return false;
	if (!size)
		return true;
	if (record->transient) {
		loader->inflated_trace += size;
		if (loader->inflated_trace > MAX_INFLATED_TRACE)
			return false;
		data = fl_arena_copy(&trace->arena, data, size);
	}
	if (!loader->stream_of[head.index]) {
		*fl_vec_push(&trace->streams) =
			(struct fl_pt_stream){ .cpu = FL_MAX(head.cpu, FL_NO_ID), .tid = head.tid };
		loader->stream_of[head.index] = trace->streams.count;
	}
	stream = &trace->streams.items[loader->stream_of[head.index] - 1];
	*fl_vec_push(&stream->chunks) = (struct fl_pt_chunk){
		.data = data, .size = size, .offset = head.offset, .reference = head.reference
	};
	return true;
}

static bool on_record(struct fl_perf_visitor *visitor, struct fl_perf_record *record)
{
	struct loader *loader = loader_of(visitor);

	switch (record->type) {
	case FL_PERF_BUILD_ID:
		return read_build_id(loader, record->misc, record->body);
	case FL_PERF_AUXTRACE_INFO:
		return read_info(loader, record->body);
	case FL_PERF_AUXTRACE:
		return read_chunk(loader, record);
	case FL_PERF_TIME_CONV:
		return read_time_conversion(loader, record->body);
	default:
		return fl_perf_sideband_read(&loader->sideband, record);
	}
}

static void apply_attr(struct loader *loader, const struct perf_event_attr *attr)
{
	struct fl_pt_trace *trace = loader->trace;
	u64 period_mask = loader->info.mtc_period_mask;

	trace->foreign_packets |= attr->aux_output;
	if (attr->type != loader->info.pmu_type)
		return;
	trace->foreign_packets |= !!(attr->config & CONFIG_EVENT_TRACE);
	trace->traces_kernel |= !attr->exclude_kernel;
	if (period_mask)
		trace->config.mtc_freq =
			(attr->config & period_mask) >> __builtin_ctzll(period_mask) & 0xf;
	if ((attr->config & CONFIG_NO_TNT) ||
	    (attr->config & (CONFIG_PASS_THROUGH | CONFIG_BRANCH)) == CONFIG_PASS_THROUGH)
		fl_warn(FL_GLOBAL,
			"%s: was recorded with notnt or branch=0, so its calls cannot be followed",
			trace->source->name);
}

static void apply_info(struct loader *loader)
{
	const struct fl_perf_pt_info *info = &loader->info;
	struct fl_pt_trace *trace = loader->trace;

	trace->clock = (struct fl_pt_clock){ info->time_zero, info->time_mult, info->time_shift };
	if (!trace->clock.mult)
		trace->clock = loader->converted;
	if (trace->clock.shift > 32)
		trace->clock.mult = 0;
	trace->snapshots = info->snapshot;
	trace->config.cpuid_0x15_ebx = info->tsc_ctc_numerator;
	trace->config.cpuid_0x15_eax = info->tsc_ctc_denominator;
	trace->config.nom_freq = info->max_nonturbo_ratio;
	fl_vec_for_each(attr, &loader->sideband.attrs)
		apply_attr(loader, *attr);
}

static void apply_build_ids(struct loader *loader)
{
	struct fl_pt_file *file;

	fl_map_for_each(file, &loader->trace->files) {
		const struct fl_pt_file *listed = fl_map_get(&loader->build_ids,
							     (uintptr_t)file->file.path, 0);

		if (listed && !file->file.build_id_size) {
			file->file.build_id_size = listed->file.build_id_size;
			memcpy(file->file.build_id, listed->file.build_id, FL_MAX_BUILD_ID);
		}
	}
}

static void apply_losses(struct loader *loader)
{
	struct fl_map streams = {};

	fl_vec_for_each(stream, &loader->trace->streams)
		fl_map_put(&streams, stream->cpu, stream->cpu == FL_NO_ID ? stream->tid : 0,
			   stream);
	fl_vec_for_each(loss, &loader->sideband.losses) {
		struct fl_pt_stream *stream = fl_map_get(&streams, FL_NO_ID, loss->tid);

		stream = stream ?: fl_map_get(&streams, loss->cpu, 0);
		if (stream)
			*fl_vec_push(&stream->losses) = loss->offset;
	}
	fl_map_deinit(&streams);
}

static enum fl_status finish(struct loader *loader, struct fl_error *err)
{
	struct fl_pt_trace *trace = loader->trace;
	const char *name = trace->source->name;

	if (loader->info.type != FL_PERF_AUXTRACE_INTEL_PT && trace->recording->damage)
		return fl_fail(err, FL_E_CORRUPT, "%s: no Intel PT trace is left in what is whole",
			       name);
	if (loader->info.type != FL_PERF_AUXTRACE_INTEL_PT)
		return fl_fail(err, FL_E_UNSUPPORTED,
			       "%s: has no Intel PT trace; for its samples, pipe them in: "
			       "perf script | faultline COMMAND -",
			       name);
	apply_info(loader);
	apply_build_ids(loader);
	apply_losses(loader);
	fl_pt_trace_index(trace);
	if (trace->lost_sideband)
		fl_warn(FL_GLOBAL,
			"%s: perf lost %llu records, so some code or threads may be misnamed", name,
			trace->lost_sideband);
	return FL_OK;
}

enum fl_status fl_pt_load_perf(struct fl_pt_trace *trace, struct fl_error *err)
{
	struct loader loader = {
		.visitor = { on_attr, on_feature, on_record, on_damage },
		.trace = trace,
		.sideband = { .trace = trace },
		.stream_of = fl_calloc(MAX_STREAMS, sizeof(*loader.stream_of)),
	};
	enum fl_status status = fl_perf_walk(trace->source, &loader.visitor, err);

	if (!status)
		status = finish(&loader, err);
	fl_perf_sideband_deinit(&loader.sideband);
	fl_map_deinit(&loader.build_ids);
	free(loader.stream_of);
	return status;
}
