// SPDX-License-Identifier: GPL-2.0
/*
 * `snapshot`: opening it copies the recording, running or stopped, into a whole dump. Of a stream
 * it has only the pages that the recorder has not taken yet.
 */
#include <linux/module.h>

#include "chunks.h"
#include "debugfs.h"
#include "exec.h"
#include "fault.h"
#include "files.h"
#include "recording.h"
#include "slots.h"
#include "wait.h"
#include "writer.h"

static_assert(sizeof(struct fl_rec_task) + FL_WAIT_MAX_SIZE +
		      FL_FAULT_DEPTH * sizeof(struct fl_rec_fault) + FL_EXEC_MAX_OPEN_SIZE <=
	      FL_RING_MAX_RECORD);

struct snapshot {
	struct mutex read_lock;
	struct fl_chunks *chunks;
};

static void add_ring(struct fl_chunks *chunks, const struct fl_buffer *buffer)
{
	const struct fl_ring *ring = &buffer->ring;
	bool streaming = !(fl_recording.info.flags & FL_RECORD_OVERWRITE);
	u64 sequence = streaming ? ring->keep_from : fl_ring_oldest(ring);

	for (; sequence < buffer->flushed_pages; sequence++) {
		struct fl_page *page = fl_chunks_reserve(chunks, FL_CHUNK_PAGES, ring->cpu,
							 FL_PAGE_SIZE);

		if (fl_ring_copy_page(ring, sequence, page))
			fl_chunks_commit_page(chunks, page);
	}
}

static void *page_end(struct fl_page *page)
{
	return (void *)page + page->size;
}

static bool keep_record(struct fl_page *page, size_t size)
{
	page->size += size;
	page->events += !!size;
	return size;
}

/* A page for one task, with what it has open, innermost first. */
static void add_open(struct fl_chunks *chunks, const struct fl_slot *slot, u64 now)
{
	struct fl_page *page = fl_chunks_reserve(chunks, FL_CHUNK_PAGES, FL_NO_CPU, FL_PAGE_SIZE);
	struct task_struct *task = READ_ONCE(slot->task);
	struct fl_off_cpu waiting;
	struct fl_rec_exec *exec;
	int depth;

	/* Padding inside the records would otherwise hold what the last chunk left there. */
	memset(page, 0, FL_PAGE_SIZE);
	*page = (struct fl_page){
		.version = FL_FORMAT_VERSION,
		.size = sizeof(*page),
		.cpu = FL_NO_CPU,
		.first_time = now,
		.last_time = now,
	};
	fl_fill_task_record(page_end(page), slot);
	page->size += sizeof(struct fl_rec_task);

	keep_record(page, fl_wait_copy_open(slot, now, page_end(page), &waiting));
	for (depth = FL_FAULT_DEPTH - 1; depth >= 0; depth--) {
		struct fl_rec_fault *fault = page_end(page);

		if (keep_record(page, fl_fault_copy_open(slot, depth, now, fault))) {
			fault->blocked += waiting.blocked;
			fault->runnable += waiting.runnable;
		}
	}
	exec = page_end(page);
	if (keep_record(page, fl_exec_copy_open(slot, now, exec))) {
		exec->blocked += waiting.blocked;
		exec->runnable += waiting.runnable;
	}
	/* The slot may have passed to another task meanwhile. */
	smp_rmb();
	if (page->events && READ_ONCE(slot->task) == task)
		fl_chunks_commit_page(chunks, page);
}

static void add_files(struct fl_chunks *chunks, u32 last_id)
{
	u32 id;

	for (id = 1; id <= last_id; id++) {
		const char *path;
		const struct fl_file_info *info = fl_file_get(id, &path);

		if (!info)
			continue;
		/* An entry and its path stay in one chunk. */
		fl_chunks_reserve(chunks, FL_CHUNK_FILES, FL_NO_CPU,
				  sizeof(*info) + info->path_size);
		fl_chunks_add(chunks, FL_CHUNK_FILES, info, sizeof(*info));
		fl_chunks_add(chunks, FL_CHUNK_FILES, path, info->path_size);
	}
}

static void add_totals(struct fl_chunks *chunks, const struct fl_totals *totals)
{
	int cpu;

	fl_chunks_add(chunks, FL_CHUNK_TOTALS, totals, sizeof(*totals));
	for_each_possible_cpu(cpu) {
		const struct fl_cpu_totals *counts = &per_cpu(fl_buffer, cpu).flushed;

		if (!counts->written && !counts->dropped)
			continue;
		/* With thousands of CPUs the list goes on in another chunk of the same form. */
		if (chunks->open->size + sizeof(*counts) > FL_CHUNK_ROOM) {
			fl_chunks_reserve(chunks, FL_CHUNK_TOTALS, FL_NO_CPU, FL_CHUNK_ROOM);
			fl_chunks_add(chunks, FL_CHUNK_TOTALS, totals, sizeof(*totals));
		}
		fl_chunks_add(chunks, FL_CHUNK_TOTALS, counts, sizeof(*counts));
	}
}

static int fill(struct fl_chunks *chunks)
{
	struct fl_totals totals, later;
	struct fl_slot *slot;
	u32 index = 0;
	int cpu;

	if (fl_recording.state == FL_NO_RECORDING)
		return -ENODATA;
	/* Before the flush, so that every trigger counted here has its record in the pages. */
	fl_recording_totals(&totals);
	fl_buffers_flush();
	fl_recording_totals(&later);
	totals.end_time = later.end_time;

	fl_chunks_add(chunks, FL_CHUNK_INFO, &fl_recording.info, sizeof(fl_recording.info));
	/* What is open changes fastest, and the files last, so that every id in use is there. */
	while ((slot = fl_slot_next(&index)))
		if (fl_slot_context(slot) || READ_ONCE(slot->wait.start))
			add_open(chunks, slot, totals.end_time);
	for_each_possible_cpu(cpu)
		add_ring(chunks, per_cpu_ptr(&fl_buffer, cpu));
	fl_files_totals(&totals);
	add_files(chunks, totals.files);
	add_totals(chunks, &totals);
	return fl_chunks_finish(chunks);
}

static int snapshot_release(struct inode *inode, struct file *file)
{
	struct snapshot *snapshot = file->private_data;

	if (snapshot->chunks)
		fl_chunks_destroy(snapshot->chunks);
	kfree(snapshot);
	return 0;
}

static int snapshot_open(struct inode *inode, struct file *file)
{
	struct snapshot *snapshot;
	int err = fl_check_privilege();

	if (err)
		return err;
	snapshot = kzalloc(sizeof(*snapshot), GFP_KERNEL);
	if (!snapshot)
		return -ENOMEM;
	file->private_data = snapshot;
	mutex_init(&snapshot->read_lock);
	snapshot->chunks = fl_chunks_create();
	err = snapshot->chunks ? mutex_lock_killable(&fl_recording_lock) : -ENOMEM;
	if (!err) {
		err = fill(snapshot->chunks);
		mutex_unlock(&fl_recording_lock);
	}
	if (err)
		snapshot_release(inode, file);
	return err ?: stream_open(inode, file);
}

static ssize_t snapshot_read(struct file *file, char __user *buffer, size_t size, loff_t *offset)
{
	struct snapshot *snapshot = file->private_data;
	ssize_t result = mutex_lock_killable(&snapshot->read_lock);

	if (result)
		return result;
	result = fl_chunks_read(snapshot->chunks, buffer, size);
	mutex_unlock(&snapshot->read_lock);
	return result;
}

const struct file_operations fl_snapshot_fops = {
	.owner = THIS_MODULE,
	.open = snapshot_open,
	.read = snapshot_read,
	.release = snapshot_release,
};
