// SPDX-License-Identifier: GPL-2.0
/* Loading a perf.data, and the records and features that are the perf tool's own. */
#include "perfdata/data.h"

#include <unistd.h>

#include "perfdata/kernel_records.h"

/* perf leaves trace uncompressed. If another writer did not, this much is held in memory. */
#define MAX_INFLATED_TRACE (256U << 20)
#define MAX_TRACE_BUFFERS 65536
#define MAX_COMMAND 4096

struct loader {
	struct fl_perf_visitor visitor;
	struct fl_context *context;
	struct fl_perf_data *data;
	struct fl_map build_ids; /* files by path, from the build id table */
	u64 inflated_trace;
};

static struct loader *loader_of(struct fl_perf_visitor *visitor)
{
	return container_of(visitor, struct loader, visitor);
}

static void on_damage(struct fl_perf_visitor *visitor, const struct fl_error *what)
{
	fl_note_damage(&loader_of(visitor)->data->recording, what);
}

static void on_attr(struct fl_perf_visitor *visitor, const struct perf_event_attr *attr,
		    struct fl_cursor ids)
{
	struct loader *loader = loader_of(visitor);

	fl_perf_attrs_add(loader->context, &loader->data->attrs, attr, ids);
}

/* A length, and that many bytes padded with NULs. The result is interned, or NULL. */
static const char *read_string(struct loader *loader, struct fl_cursor *cur)
{
	const char *text;
	u32 size;

	text = fl_cursor_read(cur, &size) ? fl_cursor_take(cur, size) : NULL;
	return text ? fl_intern_field(loader->context, text, size) : NULL;
}

static bool read_command(struct loader *loader, struct fl_cursor body)
{
	struct fl_buf command = {};
	const char *word;
	u32 count;

	if (!fl_cursor_read(&body, &count))
		return false;
	for (; count && command.size < MAX_COMMAND && (word = read_string(loader, &body)); count--)
		fl_buf_printf(&command, "%s%s", command.size ? " " : "", word);
	if (command.size)
		loader->data->recording.command = fl_intern(loader->context,
							    fl_buf_string(&command));
	fl_buf_deinit(&command);
	return true;
}

/* The events again, in the same order, this time with their names. */
static bool read_event_names(struct loader *loader, struct fl_cursor body)
{
	const struct fl_perf_attrs *attrs = &loader->data->attrs;
	u32 count, attr_size, id_count;
	const char *name;

	if (!fl_cursor_read(&body, &count) || !fl_cursor_read(&body, &attr_size))
		return false;
	for (size_t i = 0; i < FL_MIN(count, attrs->events.count); i++) {
		if (!fl_cursor_take(&body, attr_size) || !fl_cursor_read(&body, &id_count))
			return false;
		name = read_string(loader, &body);
		if (!name || !fl_cursor_take(&body, id_count * sizeof(u64)))
			return false;
		attrs->events.items[i]->name = name;
	}
	return true;
}

static bool read_event_update(struct loader *loader, struct fl_cursor body)
{
	struct fl_perf_event *event;
	const char *name;
	u64 type, id;

	if (!fl_cursor_read(&body, &type) || !fl_cursor_read(&body, &id))
		return false;
	event = fl_map_get(&loader->data->attrs.by_id, id, 0);
	name = fl_cursor_string(&body);
	if (type == FL_PERF_UPDATE_NAME && event && name)
		event->name = fl_intern(loader->context, name);
	return true;
}

static bool read_build_id(struct loader *loader, u16 misc, struct fl_cursor body)
{
	struct {
		s32 pid;
		u8 id[FL_PERF_BUILD_ID_SIZE], size, reserved[3];
	} entry;
	struct fl_perf_file *file;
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
	path = fl_intern(loader->context, path);
	file = fl_arena_alloc(&loader->data->arena, sizeof(*file));
	file->file = (struct fl_file){ .path = path, .build_id_size = entry.size };
	memcpy(file->file.build_id, entry.id, entry.size);
	fl_map_put(&loader->build_ids, (uintptr_t)path, 0, file);
	if (!strcmp(path, FL_PERF_KERNEL_NAME) ||
	    ((misc & PERF_RECORD_MISC_CPUMODE_MASK) == PERF_RECORD_MISC_KERNEL &&
	     strstr(path, "vmlinux")))
		loader->data->kernel_file = file;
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
	struct fl_perf_data *data = loader->data;

	switch (feature) {
	case FL_PERF_FEATURE_BUILD_ID:
		return read_build_ids(loader, body);
	case FL_PERF_FEATURE_HOSTNAME:
		return (data->recording.host = read_string(loader, &body));
	case FL_PERF_FEATURE_OSRELEASE:
		return (data->recording.kernel = read_string(loader, &body));
	case FL_PERF_FEATURE_ARCH:
		return (data->arch = read_string(loader, &body));
	case FL_PERF_FEATURE_NRCPUS:
		return fl_cursor_read(&body, &data->recording.cpu_count);
	case FL_PERF_FEATURE_CPUID:
		return (data->cpuid = read_string(loader, &body));
	case FL_PERF_FEATURE_CMDLINE:
		return read_command(loader, body);
	case FL_PERF_FEATURE_EVENT_DESC:
		return read_event_names(loader, body);
	default:
		return true;
	}
}

static bool read_trace_info(struct loader *loader, struct fl_cursor body)
{
	struct fl_perf_aux *aux = &loader->data->aux;
	const char *filters;

	if (!fl_cursor_copy(&body, &aux->info, FL_MIN(sizeof(aux->info), fl_cursor_left(&body))))
		return false;
	if (!fl_perf_has_pt(loader->data))
		return true;
	filters = fl_cursor_take(&body, aux->info.filter_size);
	if (filters)
		aux->filters = fl_intern_field(loader->context, filters, aux->info.filter_size);
	return filters;
}

static bool read_time_conversion(struct fl_perf_aux *aux, struct fl_cursor body)
{
	struct {
		u64 shift, mult, zero;
	} conversion;

	if (!fl_cursor_read(&body, &conversion))
		return false;
	aux->conversion = (struct fl_perf_clock){ conversion.zero, conversion.mult,
						  conversion.shift };
	return true;
}

static bool read_chunk(struct loader *loader, struct fl_perf_record *record)
{
	struct fl_perf_chunk chunk = { .data = record->trace.next };

	if (!fl_cursor_read(&record->body, &chunk.head) || chunk.head.index >= MAX_TRACE_BUFFERS)
		return false;
	chunk.head.size = fl_cursor_left(&record->trace);
	if (!chunk.head.size)
		return true;
	if (record->transient) {
		loader->inflated_trace += chunk.head.size;
		if (loader->inflated_trace > MAX_INFLATED_TRACE)
			return false;
		chunk.data = fl_arena_copy(&loader->data->arena, chunk.data, chunk.head.size);
	}
	*fl_vec_push(&loader->data->aux.chunks) = chunk;
	return true;
}

static bool on_record(struct fl_perf_visitor *visitor, struct fl_perf_record *record)
{
	struct loader *loader = loader_of(visitor);

	switch (record->type) {
	case FL_PERF_BUILD_ID:
		return read_build_id(loader, record->misc, record->body);
	case FL_PERF_EVENT_UPDATE:
		return read_event_update(loader, record->body);
	case FL_PERF_AUXTRACE_INFO:
		return read_trace_info(loader, record->body);
	case FL_PERF_AUXTRACE:
		return read_chunk(loader, record);
	case FL_PERF_TIME_CONV:
		return read_time_conversion(&loader->data->aux, record->body);
	default:
		return fl_perf_read_kernel_record(loader->data, record);
	}
}

static void apply_build_ids(struct loader *loader)
{
	struct fl_perf_file *file;

	fl_map_for_each(file, &loader->data->files) {
		const struct fl_perf_file *listed = fl_map_get(&loader->build_ids,
							       (uintptr_t)file->file.path, 0);

		if (listed && !file->file.build_id_size) {
			file->file.build_id_size = listed->file.build_id_size;
			memcpy(file->file.build_id, listed->file.build_id, FL_MAX_BUILD_ID);
		}
	}
}

/* `perf record --threads` puts each thread's records in a file of its own, from data.0 up. */
static enum fl_status load_other_parts(struct loader *loader, struct fl_error *err)
{
	struct fl_perf_data *data = loader->data;
	enum fl_status status = FL_OK;

	while (!status && data->other_parts.count + 2 < FL_PERF_MAX_PARTS) {
		char *path = fl_asprintf("%s.%zu", data->source->name, data->other_parts.count);
		struct fl_source *part = fl_arena_alloc(&data->arena, sizeof(*part));

		status = access(path, F_OK) ? FL_END :
					      fl_source_open(loader->context, part, path, err);
		free(path);
		if (status)
			break;
		*fl_vec_push(&data->other_parts) = part;
		fl_perf_index_begin_part(&data->samples, part);
		fl_perf_walk_bare(part, &loader->visitor);
	}
	return status == FL_END ? FL_OK : status;
}

enum fl_status fl_perf_data_load(struct fl_perf_data *data, struct fl_error *err)
{
	const struct fl_source *source = data->source;
	struct loader loader = { .visitor = { on_attr, on_feature, on_record, on_damage },
				 .context = source->context,
				 .data = data };
	enum fl_status status;

	fl_perf_index_begin_part(&data->samples, source);
	status = fl_perf_walk(source, &loader.visitor, err);
	if (!status && !strcmp(basename(source->name), "data"))
		status = load_other_parts(&loader, err);
	if (!status)
		status = fl_perf_index_finish(&data->samples, source->name, err);
	apply_build_ids(&loader);
	fl_map_deinit(&loader.build_ids);
	return status;
}

struct fl_perf_data *fl_perf_data_create(const struct fl_source *source)
{
	struct fl_perf_data *data = fl_calloc(1, sizeof(*data));

	data->source = source;
	data->recording = (struct fl_recording){ .context = source->context,
						 .name = source->name,
						 .format = "perf.data",
						 .duration_ns = FL_UNKNOWN };
	return data;
}

void fl_perf_data_destroy(struct fl_perf_data *data)
{
	fl_vec_for_each(part, &data->other_parts)
		fl_source_close(*part);
	fl_vec_deinit(&data->other_parts);
	fl_vec_deinit(&data->aux.chunks);
	fl_vec_deinit(&data->aux.losses);
	fl_vec_deinit(&data->aux.pokes);
	fl_buf_deinit(&data->aux.poke_bytes);
	fl_perf_index_deinit(&data->samples);
	fl_perf_sideband_deinit(&data->sideband);
	fl_perf_attrs_deinit(&data->attrs);
	fl_map_deinit(&data->files);
	fl_arena_deinit(&data->arena);
	free(data);
}
