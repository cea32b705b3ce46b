// SPDX-License-Identifier: GPL-2.0
/*
 * `snapshot`: opening it copies the recording, running or stopped, into a whole dump. Of a stream
 * it has only the pages that the recorder has not taken yet.
 */
#include <linux/anon_inodes.h>
#include <linux/module.h>
#include <linux/slab.h>

#include "access.h"
#include "buffers.h"
#include "chunks.h"
#include "open_pages.h"
#include "recording.h"
#include "snapshot.h"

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

static void add_files(struct fl_chunks *chunks, u32 last_id)
{
	struct fl_file_info info;
	u32 id;

	for (id = fl_files_first_id(); id <= last_id; id++) {
		/* An entry and its path stay in one chunk. */
		void *room = fl_chunks_reserve(chunks, FL_CHUNK_FILES, FL_NO_CPU,
					       sizeof(info) + FL_PATH_MAX);

		if (fl_file_get(id, &info, room + sizeof(info)))
			continue;
		memcpy(room, &info, sizeof(info));
		fl_chunks_commit(chunks, sizeof(info) + info.path_size);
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
	fl_open_pages_add(chunks, totals.end_time);
	for_each_possible_cpu(cpu)
		add_ring(chunks, per_cpu_ptr(&fl_buffer, cpu));
	fl_files_totals(&totals);
	add_files(chunks, totals.files);
	add_totals(chunks, &totals);
	return fl_chunks_finish(chunks);
}

static void destroy(struct snapshot *snapshot)
{
	if (snapshot->chunks)
		fl_chunks_destroy(snapshot->chunks);
	kfree(snapshot);
}

static struct snapshot *create(void)
{
	int err = fl_check_privilege() ?: fl_check_lockdown();
	struct snapshot *snapshot;

	if (err)
		return ERR_PTR(err);
	snapshot = kzalloc(sizeof(*snapshot), GFP_KERNEL);
	if (!snapshot)
		return ERR_PTR(-ENOMEM);
	mutex_init(&snapshot->read_lock);
	snapshot->chunks = fl_chunks_create();
	err = snapshot->chunks ? mutex_lock_killable(&fl_recording_lock) : -ENOMEM;
	if (!err) {
		err = fill(snapshot->chunks);
		mutex_unlock(&fl_recording_lock);
	}
	if (!err)
		return snapshot;
	destroy(snapshot);
	return ERR_PTR(err);
}

static int snapshot_open(struct inode *inode, struct file *file)
{
	struct snapshot *snapshot = create();

	if (IS_ERR(snapshot))
		return PTR_ERR(snapshot);
	file->private_data = snapshot;
	return stream_open(inode, file);
}

static int snapshot_release(struct inode *inode, struct file *file)
{
	destroy(file->private_data);
	return 0;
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

int fl_snapshot_open_fd(void)
{
	struct snapshot *snapshot = create();
	int fd;

	if (IS_ERR(snapshot))
		return PTR_ERR(snapshot);
	fd = anon_inode_getfd("[faultline-snapshot]", &fl_snapshot_fops, snapshot,
			      O_RDONLY | O_CLOEXEC);
	if (fd < 0)
		destroy(snapshot);
	return fd;
}
