// SPDX-License-Identifier: GPL-2.0
#include "pt/perf_sideband.h"

#include <sys/mman.h>

#include "base/context.h"

#define TRAILER_FIELDS                                                                 \
	(PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ID | PERF_SAMPLE_STREAM_ID | \
	 PERF_SAMPLE_CPU | PERF_SAMPLE_IDENTIFIER)
#define DELETED_SUFFIX " (deleted)"

struct task_ids {
	s32 pid;
	s32 tid;
};

void fl_perf_sideband_add_attr(struct fl_perf_sideband *sideband,
			       const struct perf_event_attr *attr, struct fl_cursor ids)
{
	struct perf_event_attr *copy = fl_arena_copy(&sideband->trace->arena, attr, sizeof(*attr));
	u64 id;

	*fl_vec_push(&sideband->attrs) = copy;
	/* An event has an id for each CPU and thread. The bound is for a corrupt list. */
	while (sideband->attr_by_id.count < (1U << 22) && fl_cursor_read(&ids, &id))
		fl_map_put(&sideband->attr_by_id, id, 0, copy);
}

void fl_perf_sideband_deinit(struct fl_perf_sideband *sideband)
{
	fl_vec_deinit(&sideband->attrs);
	fl_vec_deinit(&sideband->losses);
	fl_map_deinit(&sideband->attr_by_id);
}

static size_t size_of_fields(u64 fields)
{
	return sizeof(u64) * __builtin_popcountll(fields);
}

/* Every event keeps its id in the same place. Records that perf makes up have none. */
static const struct perf_event_attr *attr_of(const struct fl_perf_sideband *sideband,
					     struct fl_cursor body, bool is_sample)
{
	const struct perf_event_attr *first = sideband->attrs.items[0];
	u64 fields = first->sample_type, before, after, id;

	if (fields & PERF_SAMPLE_IDENTIFIER) {
		before = after = 0;
	} else if (fields & PERF_SAMPLE_ID) {
		before = fields &
			 (PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ADDR);
		after = fields & (PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU);
	} else {
		return first;
	}
	if (!fl_cursor_take(&body, is_sample ? size_of_fields(before) :
					       fl_cursor_left(&body) - size_of_fields(after) -
						       sizeof(id)) ||
	    !fl_cursor_read(&body, &id))
		return first;
	return fl_map_get(&sideband->attr_by_id, id, 0) ?: first;
}

/* A sample and a trailer order these fields alike, though only a sample has an address. */
static bool read_origin(struct fl_cursor *cur, u64 fields, struct fl_pt_note *note)
{
	u64 skipped = fields & (PERF_SAMPLE_ADDR | PERF_SAMPLE_ID | PERF_SAMPLE_STREAM_ID);
	u32 reserved;

	return (!(fields & PERF_SAMPLE_TID) ||
		(fl_cursor_read(cur, &note->pid) && fl_cursor_read(cur, &note->tid))) &&
	       (!(fields & PERF_SAMPLE_TIME) || fl_cursor_read(cur, &note->time)) &&
	       fl_cursor_take(cur, size_of_fields(skipped)) &&
	       (!(fields & PERF_SAMPLE_CPU) ||
		(fl_cursor_read(cur, &note->cpu) && fl_cursor_read(cur, &reserved)));
}

static const struct fl_pt_note blank_note = {
	.cpu = FL_NO_ID,
	.pid = FL_NO_ID,
	.tid = FL_NO_ID,
	.other_pid = FL_NO_ID,
	.other_tid = FL_NO_ID,
};

/* Who made the record, when and where, from the end of what is left of its @body. */
static struct fl_pt_note read_trailer(const struct fl_perf_sideband *sideband,
				      struct fl_cursor body)
{
	struct fl_pt_note note = blank_note;
	const struct perf_event_attr *attr;
	u64 fields;

	if (!sideband->attrs.count)
		return note;
	attr = attr_of(sideband, body, false);
	fields = attr->sample_id_all ? attr->sample_type & TRAILER_FIELDS : 0;
	if (fl_cursor_take(&body, fl_cursor_left(&body) - size_of_fields(fields)))
		read_origin(&body, fields, &note);
	if (note.time == UINT64_MAX)
		note.time = 0;
	return note;
}

static void add_note(struct fl_perf_sideband *sideband, struct fl_pt_note note,
		     enum fl_pt_note_type type, struct task_ids task)
{
	note.type = type;
	note.pid = task.pid;
	note.tid = task.tid;
	*fl_vec_push(&sideband->trace->sideband.notes) = note;
}

/* "[kernel.kallsyms]_text" has that symbol's address where a file's offset would be. */
static void read_kernel_mapping(struct fl_pt_trace *trace, const char *name, u64 address)
{
	size_t prefix = strlen(FL_PERF_KERNEL_NAME);

	if (strncmp(name, FL_PERF_KERNEL_NAME, prefix) != 0 || !name[prefix] ||
	    !fl_pt_is_kernel(address))
		return;
	trace->kernel_anchor = fl_intern(FL_GLOBAL, name + prefix);
	trace->kernel_anchor_address = address;
}

static struct fl_pt_file *mapped_file(struct fl_pt_trace *trace, const char *name,
				      const u8 *build_id, size_t build_id_size)
{
	size_t size = strlen(name), suffix = strlen(DELETED_SUFFIX);
	bool deleted = size > suffix && !strcmp(name + size - suffix, DELETED_SUFFIX);
	struct fl_pt_file *file = fl_pt_trace_file(
		trace, fl_intern_bytes(FL_GLOBAL, name, deleted ? size - suffix : size), build_id,
		build_id_size);

	file->file.deleted |= deleted;
	return file;
}

static bool read_mapping(struct fl_perf_sideband *sideband, struct fl_perf_record *record)
{
	struct fl_pt_trace *trace = sideband->trace;
	struct {
		struct task_ids task;
		u64 start, size, offset;
	} head;
	struct {
		u8 id_size, reserved[3], id[FL_PERF_BUILD_ID_SIZE];
		u32 protection, flags;
	} more = {};
	bool is_mmap2 = record->type == PERF_RECORD_MMAP2;
	struct fl_pt_mapping mapping;
	struct fl_pt_note note;
	const char *name;

	if (!fl_cursor_read(&record->body, &head) ||
	    (is_mmap2 && !fl_cursor_read(&record->body, &more)))
		return false;
	name = fl_cursor_string(&record->body);
	if (!is_mmap2 || !(record->misc & PERF_RECORD_MISC_MMAP_BUILD_ID))
		more.id_size = 0;
	if (!name || more.id_size > sizeof(more.id))
		return false;
	if (head.task.pid == FL_NO_ID || fl_pt_is_kernel(head.start)) {
		read_kernel_mapping(trace, name, head.offset);
		if (more.id_size &&
		    !strncmp(name, FL_PERF_KERNEL_NAME, strlen(FL_PERF_KERNEL_NAME)))
			trace->kernel_file =
				fl_pt_trace_file(trace, fl_intern(FL_GLOBAL, FL_PERF_KERNEL_NAME),
						 more.id, more.id_size);
		return true;
	}
	if ((record->misc & PERF_RECORD_MISC_MMAP_DATA) || !head.size ||
	    (more.protection && !(more.protection & PROT_EXEC)))
		return true;
	note = read_trailer(sideband, record->body);
	mapping = (struct fl_pt_mapping){ head.start, fl_add_saturating(head.start, head.size),
					  !strcmp(name, "[vdso]") ? 0 : head.offset,
					  mapped_file(trace, name, more.id, more.id_size) };
	note.mapping = fl_arena_copy(&trace->sideband.arena, &mapping, sizeof(mapping));
	add_note(sideband, note, FL_PT_NOTE_MAP, head.task);
	return true;
}

static bool read_comm(struct fl_perf_sideband *sideband, struct fl_perf_record *record)
{
	bool exec = record->misc & PERF_RECORD_MISC_COMM_EXEC;
	struct fl_pt_note note;
	struct task_ids task;
	const char *comm;

	comm = fl_cursor_read(&record->body, &task) ? fl_cursor_string(&record->body) : NULL;
	if (!comm)
		return false;
	note = read_trailer(sideband, record->body);
	note.comm = fl_intern(FL_GLOBAL, comm);
	add_note(sideband, note, exec ? FL_PT_NOTE_EXEC : FL_PT_NOTE_NAME, task);
	return true;
}

static bool read_fork(struct fl_perf_sideband *sideband, struct fl_perf_record *record)
{
	struct {
		s32 pid, ppid, tid, ptid;
		u64 time;
	} fork;
	struct fl_pt_note note;

	if (!fl_cursor_read(&record->body, &fork))
		return false;
	note = read_trailer(sideband, record->body);
	note.other_pid = fork.ppid;
	note.other_tid = fork.ptid;
	add_note(sideband, note,
		 record->misc & PERF_RECORD_MISC_FORK_EXEC ? FL_PT_NOTE_PARENT : FL_PT_NOTE_FORK,
		 (struct task_ids){ fork.pid, fork.tid });
	return true;
}

static bool read_switch(struct fl_perf_sideband *sideband, struct fl_perf_record *record)
{
	bool starts = record->type == PERF_RECORD_ITRACE_START;
	bool out = !starts && (record->misc & PERF_RECORD_MISC_SWITCH_OUT);
	struct task_ids named = { FL_NO_ID, FL_NO_ID };
	struct fl_pt_note note;

	if (record->type != PERF_RECORD_SWITCH && !fl_cursor_read(&record->body, &named))
		return false;
	note = read_trailer(sideband, record->body);
	if (out) {
		note.other_pid = named.pid;
		note.other_tid = named.tid;
	}
	add_note(sideband, note, out ? FL_PT_NOTE_SWITCH_OUT : FL_PT_NOTE_SWITCH_IN,
		 starts ? named : (struct task_ids){ note.pid, note.tid });
	return true;
}

/* Only samples of sched_switch matter. It is known by its size, and by naming its own task. */
static void read_sample(struct fl_perf_sideband *sideband, struct fl_cursor body)
{
	const struct perf_event_attr *attr = attr_of(sideband, body, true);
	u64 fields = attr->sample_type;
	struct fl_pt_note note = blank_note;
	struct {
		u32 size;
		u8 common[8];
		char prev_comm[16];
		s32 prev_tid, prev_priority;
		u8 prev_state[8];
		char next_comm[16];
		s32 next_tid, next_priority;
		u32 padding;
	} raw;

	if (attr->type != PERF_TYPE_TRACEPOINT || !(fields & PERF_SAMPLE_RAW) ||
	    !fl_cursor_take(&body,
			    size_of_fields(fields & (PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP))) ||
	    !read_origin(&body, fields, &note) ||
	    !fl_cursor_take(&body, size_of_fields(fields & PERF_SAMPLE_PERIOD)) ||
	    !fl_cursor_read(&body, &raw) || raw.size != sizeof(raw) - sizeof(raw.size) ||
	    raw.prev_tid != note.tid)
		return;
	note.other_tid = raw.next_tid;
	add_note(sideband, note, FL_PT_NOTE_SWITCH_OUT, (struct task_ids){ note.pid, note.tid });
}

static bool read_aux(struct fl_perf_sideband *sideband, struct fl_cursor body)
{
	struct {
		u64 offset, size, flags;
	} aux;
	struct fl_pt_note note;

	if (!fl_cursor_read(&body, &aux))
		return false;
	note = read_trailer(sideband, body);
	if (aux.flags & PERF_AUX_FLAG_TRUNCATED)
		*fl_vec_push(&sideband->losses) = (struct fl_perf_loss){ note.cpu, note.tid,
									 aux.offset + aux.size };
	return true;
}

static bool read_poke(struct fl_perf_sideband *sideband, struct fl_cursor body)
{
	struct fl_pt_trace *trace = sideband->trace;
	struct fl_pt_poke poke = { .offset = trace->poke_bytes.size };
	const void *bytes;

	if (!fl_cursor_read(&body, &poke.address) || !fl_cursor_read(&body, &poke.old_size) ||
	    !fl_cursor_read(&body, &poke.new_size))
		return false;
	bytes = fl_cursor_take(&body, poke.old_size + poke.new_size);
	if (!bytes || !fl_pt_is_kernel(poke.address) || poke.address > UINT64_MAX - UINT16_MAX)
		return false;
	poke.tsc = read_trailer(sideband, body).time;
	fl_buf_add(&trace->poke_bytes, bytes, poke.old_size + poke.new_size);
	*fl_vec_push(&trace->pokes) = poke;
	return true;
}

static bool read_lost(struct fl_perf_sideband *sideband, struct fl_cursor body)
{
	struct {
		u64 id, count;
	} lost;

	if (!fl_cursor_read(&body, &lost))
		return false;
	sideband->trace->lost_sideband += lost.count;
	return true;
}

bool fl_perf_sideband_read(struct fl_perf_sideband *sideband, struct fl_perf_record *record)
{
	if (fl_perf_from_guest(record->misc))
		return true;
	switch (record->type) {
	case PERF_RECORD_MMAP:
	case PERF_RECORD_MMAP2:
		return read_mapping(sideband, record);
	case PERF_RECORD_COMM:
		return read_comm(sideband, record);
	case PERF_RECORD_FORK:
		return read_fork(sideband, record);
	case PERF_RECORD_ITRACE_START:
	case PERF_RECORD_SWITCH:
	case PERF_RECORD_SWITCH_CPU_WIDE:
		return read_switch(sideband, record);
	case PERF_RECORD_SAMPLE:
		if (sideband->switch_tracepoint && sideband->attrs.count)
			read_sample(sideband, record->body);
		return true;
	case PERF_RECORD_AUX:
		return read_aux(sideband, record->body);
	case PERF_RECORD_TEXT_POKE:
		return read_poke(sideband, record->body);
	case PERF_RECORD_LOST:
		return read_lost(sideband, record->body);
	default:
		return true;
	}
}
