// SPDX-License-Identifier: GPL-2.0
#include "pt/trace.h"

struct fl_pt_file *fl_pt_trace_file(struct fl_pt_trace *trace, const char *path, const u8 *build_id,
				    size_t build_id_size)
{
	u64 hash = build_id_size ? fl_hash_bytes(build_id, build_id_size) : 0;
	struct fl_pt_file *file = fl_map_get(&trace->files, (uintptr_t)path, hash);

	if (file)
		return file;
	file = fl_arena_alloc(&trace->arena, sizeof(*file));
	file->file.path = path;
	file->file.id = trace->files.count;
	file->file.build_id_size = build_id_size;
	if (build_id_size)
		memcpy(file->file.build_id, build_id, build_id_size);
	fl_map_put(&trace->files, (uintptr_t)path, hash, file);
	return file;
}

/* With no switches to go by, the stream is its thread's, or else the last process's to map code. */
static void assign_tasks(struct fl_pt_trace *trace, struct fl_pt_stream *stream)
{
	const struct fl_pt_thread *thread = fl_pt_thread_of(&trace->sideband, stream->tid);
	struct fl_pt_turn *turn;

	stream->schedule = fl_pt_schedule_of(&trace->sideband, stream->cpu);
	if (stream->schedule)
		return;
	turn = fl_vec_push(&stream->sole_task.turns);
	turn->tid = stream->tid != FL_NO_ID ? stream->tid : trace->sideband.last_mapper;
	turn->pid = thread && stream->tid != FL_NO_ID ?
			    thread->names.items[thread->names.count - 1].pid :
			    turn->tid;
	stream->schedule = &stream->sole_task;
}

void fl_pt_trace_index(struct fl_pt_trace *trace)
{
	bool has_tsc = false;

	fl_vec_for_each(stream, &trace->streams) {
		fl_pt_stream_join(stream, trace->snapshots);
		has_tsc |= fl_pt_stream_slice(stream, trace->source, trace->snapshots);
	}
	trace->timed = has_tsc && trace->clock.mult;
	if (!trace->timed)
		trace->clock.mult = 0;
	fl_pt_sideband_settle(&trace->sideband, &trace->clock);
	fl_vec_for_each(poke, &trace->pokes)
		poke->tsc = fl_pt_tsc_of(&trace->clock, poke->tsc);
	fl_vec_for_each(stream, &trace->streams) {
		assign_tasks(trace, stream);
		fl_vec_for_each(slice, &stream->slices)
			slice->tsc = trace->timed ? slice->tsc : 0;
	}
}

enum fl_status fl_pt_load_raw(struct fl_pt_trace *trace, struct fl_error *err)
{
	const struct fl_source *source = trace->source;
	struct fl_pt_stream *stream = fl_vec_push(&trace->streams);

	stream->cpu = stream->tid = FL_NO_ID;
	*fl_vec_push(&stream->chunks) = (struct fl_pt_chunk){ .data = source->data,
							      .size = source->size };
	/* It is often a ring's contents, which begin anywhere. */
	trace->snapshots = true;
	fl_pt_trace_index(trace);
	if (!stream->slices.count)
		return fl_fail(err, FL_E_CORRUPT, "%s: is not raw Intel PT: it has no sync point",
			       source->name);
	return FL_OK;
}

u64 fl_pt_trace_first_tsc(const struct fl_pt_trace *trace)
{
	u64 first = UINT64_MAX;

	fl_vec_for_each(stream, &trace->streams) {
		if (stream->slices.count && stream->slices.items[0].tsc)
			first = FL_MIN(first, stream->slices.items[0].tsc);
	}
	return first == UINT64_MAX ? 0 : first;
}

u64 fl_pt_slice_end_tsc(const struct fl_pt_stream *stream, size_t index)
{
	const struct fl_pt_slice *slice = &stream->slices.items[index];
	u64 copied = stream->chunks.items[stream->chunks.count - 1].reference;

	if (index + 1 < stream->slices.count)
		return slice[1].tsc;
	return copied > slice->tsc ? copied : UINT64_MAX;
}

u64 fl_pt_trace_last_tsc(const struct fl_pt_trace *trace)
{
	u64 last = 0;

	fl_vec_for_each(stream, &trace->streams) {
		if (stream->slices.count)
			last = FL_MAX(last, fl_pt_slice_end_tsc(stream, stream->slices.count - 1));
	}
	return last;
}

void fl_pt_trace_deinit(struct fl_pt_trace *trace)
{
	fl_vec_for_each(stream, &trace->streams)
		fl_pt_stream_deinit(stream);
	fl_vec_deinit(&trace->streams);
	fl_vec_deinit(&trace->filters);
	fl_vec_deinit(&trace->pokes);
	fl_buf_deinit(&trace->poke_bytes);
	fl_pt_sideband_deinit(&trace->sideband);
	fl_map_deinit(&trace->files);
	fl_arena_deinit(&trace->arena);
}
