// SPDX-License-Identifier: GPL-2.0
#include "perfdata/kernel_records.h"

#include <sys/mman.h>

#include "perfdata/sample.h"

#define DELETED_SUFFIX " (deleted)"

struct task_ids {
	s32 pid;
	s32 tid;
};

static struct fl_perf_note note_from(struct fl_perf_origin origin)
{
	return (struct fl_perf_note){ .time = origin.time,
				      .cpu = origin.cpu,
				      .pid = origin.pid,
				      .tid = origin.tid,
				      .other_pid = FL_NO_ID,
				      .other_tid = FL_NO_ID };
}

static struct fl_perf_note read_trailer(const struct fl_perf_data *data, struct fl_cursor body)
{
	return note_from(fl_perf_read_trailer(&data->attrs, body));
}

/* @path must be interned. */
static struct fl_perf_file *find_file(struct fl_perf_data *data, const char *path,
				      const u8 *build_id, size_t build_id_size)
{
	u64 hash = build_id_size ? fl_hash_bytes(build_id, build_id_size) : 0;
	struct fl_perf_file *file = fl_map_get(&data->files, (uintptr_t)path, hash);

	if (file)
		return file;
	file = fl_arena_alloc(&data->arena, sizeof(*file));
	file->file.path = path;
	file->file.id = data->files.count;
	file->file.build_id_size = build_id_size;
	memcpy(file->file.build_id, build_id, build_id_size);
	fl_map_put(&data->files, (uintptr_t)path, hash, file);
	return file;
}

static void add_note(struct fl_perf_data *data, struct fl_perf_note note,
		     enum fl_perf_note_type type, struct task_ids task)
{
	note.type = type;
	note.pid = task.pid;
	note.tid = task.tid;
	*fl_vec_push(&data->sideband.notes) = note;
}

/* "[kernel.kallsyms]_text" has that symbol's address where a file's offset would be. */
static void read_kernel_mapping(struct fl_perf_data *data, const char *name, u64 address)
{
	size_t prefix = strlen(FL_PERF_KERNEL_NAME);

	if (strncmp(name, FL_PERF_KERNEL_NAME, prefix) != 0 || !name[prefix] ||
	    !fl_perf_is_kernel(address))
		return;
	data->kernel_anchor = fl_intern(data->source->context, name + prefix);
	data->kernel_anchor_address = address;
}

static struct fl_perf_file *mapped_file(struct fl_perf_data *data, const char *name,
					const u8 *build_id, size_t build_id_size)
{
	size_t size = strlen(name), suffix = strlen(DELETED_SUFFIX);
	bool deleted = size > suffix && !strcmp(name + size - suffix, DELETED_SUFFIX);
	struct fl_perf_file *file = find_file(
		data, fl_intern_bytes(data->source->context, name, deleted ? size - suffix : size),
		build_id, build_id_size);

	file->file.deleted |= deleted;
	return file;
}

static bool read_mapping(struct fl_perf_data *data, struct fl_perf_record *record)
{
	struct {
		struct task_ids task;
		u64 start, size, offset;
	} head;
	struct {
		u8 id_size, reserved[3], id[FL_PERF_BUILD_ID_SIZE];
		u32 protection, flags;
	} more = {};
	bool is_mmap2 = record->type == PERF_RECORD_MMAP2;
	struct fl_perf_mapping mapping;
	struct fl_perf_note note;
	const char *name;

	if (!fl_cursor_read(&record->body, &head) ||
	    (is_mmap2 && !fl_cursor_read(&record->body, &more)))
		return false;
	name = fl_cursor_string(&record->body);
	if (!is_mmap2 || !(record->misc & PERF_RECORD_MISC_MMAP_BUILD_ID))
		more.id_size = 0;
	if (!name || more.id_size > sizeof(more.id))
		return false;
	if (head.task.pid == FL_NO_ID || fl_perf_is_kernel(head.start)) {
		read_kernel_mapping(data, name, head.offset);
		if (more.id_size &&
		    !strncmp(name, FL_PERF_KERNEL_NAME, strlen(FL_PERF_KERNEL_NAME)))
			data->kernel_file = find_file(
				data, fl_intern(data->source->context, FL_PERF_KERNEL_NAME),
				more.id, more.id_size);
		return true;
	}
	if ((record->misc & PERF_RECORD_MISC_MMAP_DATA) || !head.size ||
	    (more.protection && !(more.protection & PROT_EXEC)))
		return true;
	note = read_trailer(data, record->body);
	mapping = (struct fl_perf_mapping){ head.start, fl_add_saturating(head.start, head.size),
					    !strcmp(name, FL_PERF_VDSO_NAME) ? 0 : head.offset,
					    mapped_file(data, name, more.id, more.id_size) };
	note.mapping = fl_arena_copy(&data->sideband.arena, &mapping, sizeof(mapping));
	add_note(data, note, FL_PERF_NOTE_MAP, head.task);
	return true;
}

static bool read_comm(struct fl_perf_data *data, struct fl_perf_record *record)
{
	bool exec = record->misc & PERF_RECORD_MISC_COMM_EXEC;
	struct fl_perf_note note;
	struct task_ids task;
	const char *comm;

	comm = fl_cursor_read(&record->body, &task) ? fl_cursor_string(&record->body) : NULL;
	if (!comm)
		return false;
	note = read_trailer(data, record->body);
	note.comm = fl_intern(data->source->context, comm);
	add_note(data, note, exec ? FL_PERF_NOTE_EXEC : FL_PERF_NOTE_NAME, task);
	return true;
}

static bool read_fork(struct fl_perf_data *data, struct fl_perf_record *record)
{
	struct {
		s32 pid, ppid, tid, ptid;
		u64 time;
	} fork;
	struct fl_perf_note note;

	if (!fl_cursor_read(&record->body, &fork))
		return false;
	note = read_trailer(data, record->body);
	note.other_pid = fork.ppid;
	note.other_tid = fork.ptid;
	add_note(data, note,
		 record->misc & PERF_RECORD_MISC_FORK_EXEC ? FL_PERF_NOTE_PARENT :
							     FL_PERF_NOTE_FORK,
		 (struct task_ids){ fork.pid, fork.tid });
	return true;
}

static bool read_switch(struct fl_perf_data *data, struct fl_perf_record *record)
{
	bool starts = record->type == PERF_RECORD_ITRACE_START;
	bool out = !starts && (record->misc & PERF_RECORD_MISC_SWITCH_OUT);
	struct task_ids named = { FL_NO_ID, FL_NO_ID };
	struct fl_perf_note note;

	if (record->type != PERF_RECORD_SWITCH && !fl_cursor_read(&record->body, &named))
		return false;
	note = read_trailer(data, record->body);
	if (out) {
		note.other_pid = named.pid;
		note.other_tid = named.tid;
	}
	add_note(data, note, out ? FL_PERF_NOTE_SWITCH_OUT : FL_PERF_NOTE_SWITCH_IN,
		 starts ? named : (struct task_ids){ note.pid, note.tid });
	return true;
}

/* Kernels before 4.3 have only sched_switch, known by its size and by naming its own task. */
static void read_switch_tracepoint(struct fl_perf_data *data, struct fl_perf_sample *sample)
{
	struct fl_perf_note note = note_from(sample->origin);
	struct {
		u8 common[8];
		char prev_comm[16];
		s32 prev_tid, prev_priority;
		u8 prev_state[8];
		char next_comm[16];
		s32 next_tid, next_priority;
		u32 padding;
	} raw;

	if (sample->event->attr.type != PERF_TYPE_TRACEPOINT ||
	    !fl_cursor_read(&sample->raw, &raw) || fl_cursor_left(&sample->raw) ||
	    raw.prev_tid != note.tid)
		return;
	note.other_tid = raw.next_tid;
	add_note(data, note, FL_PERF_NOTE_SWITCH_OUT, (struct task_ids){ note.pid, note.tid });
}

static bool read_sample(struct fl_perf_data *data, const struct fl_perf_record *record)
{
	struct fl_perf_sample sample;
	u64 id, count;

	if (!fl_perf_read_sample(&data->attrs, record->misc, record->body, &sample))
		return false;
	fl_perf_index_add(&data->samples, record, sample.origin.time);
	sample.event->samples++;
	while (fl_perf_next_count(&sample, &id, &count)) {
		struct fl_perf_event *member = fl_map_get(&data->attrs.by_id, id, 0);

		if (member && member != sample.event)
			member->samples++;
	}
	if (fl_perf_has_pt(data) && data->aux.info.switch_source == FL_PERF_SWITCH_TRACEPOINT)
		read_switch_tracepoint(data, &sample);
	return true;
}

static bool read_aux(struct fl_perf_data *data, struct fl_cursor body)
{
	struct {
		u64 offset, size, flags;
	} aux;
	struct fl_perf_note note;

	if (!fl_cursor_read(&body, &aux))
		return false;
	note = read_trailer(data, body);
	/* The holes in a partial trace can be anywhere in it, so one gap is put at its end. */
	data->aux.partial |= !!(aux.flags & PERF_AUX_FLAG_PARTIAL);
	if (aux.flags & (PERF_AUX_FLAG_TRUNCATED | PERF_AUX_FLAG_PARTIAL))
		*fl_vec_push(&data->aux.losses) = (struct fl_perf_loss){ note.cpu, note.tid,
									 aux.offset + aux.size };
	return true;
}

static bool read_poke(struct fl_perf_data *data, struct fl_cursor body)
{
	struct fl_perf_poke poke = { .offset = data->aux.poke_bytes.size };
	const void *bytes;

	if (!fl_cursor_read(&body, &poke.address) || !fl_cursor_read(&body, &poke.old_size) ||
	    !fl_cursor_read(&body, &poke.new_size))
		return false;
	bytes = fl_cursor_take(&body, poke.old_size + poke.new_size);
	if (!bytes || !fl_perf_is_kernel(poke.address) || poke.address > UINT64_MAX - UINT16_MAX)
		return false;
	poke.tsc = read_trailer(data, body).time;
	fl_buf_add(&data->aux.poke_bytes, bytes, poke.old_size + poke.new_size);
	*fl_vec_push(&data->aux.pokes) = poke;
	return true;
}

static bool add_count(u64 *total, struct fl_cursor body)
{
	u64 count;

	if (!fl_cursor_read(&body, &count))
		return false;
	*total = fl_add_saturating(*total, count);
	return true;
}

bool fl_perf_read_kernel_record(struct fl_perf_data *data, struct fl_perf_record *record)
{
	if (record->type == PERF_RECORD_SAMPLE)
		return read_sample(data, record);
	if (fl_perf_from_guest(record->misc))
		return true;
	switch (record->type) {
	case PERF_RECORD_MMAP:
	case PERF_RECORD_MMAP2:
		return read_mapping(data, record);
	case PERF_RECORD_COMM:
		return read_comm(data, record);
	case PERF_RECORD_FORK:
		return read_fork(data, record);
	case PERF_RECORD_ITRACE_START:
	case PERF_RECORD_SWITCH:
	case PERF_RECORD_SWITCH_CPU_WIDE:
		return read_switch(data, record);
	case PERF_RECORD_AUX:
		return read_aux(data, record->body);
	case PERF_RECORD_TEXT_POKE:
		return read_poke(data, record->body);
	case PERF_RECORD_LOST:
		return fl_cursor_take(&record->body, sizeof(u64)) && /* the event's id */
		       add_count(&data->lost_records, record->body);
	case PERF_RECORD_LOST_SAMPLES:
		return add_count(&data->lost_samples, record->body);
	default:
		return true;
	}
}
