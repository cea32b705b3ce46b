// SPDX-License-Identifier: GPL-2.0
#include "record/file_table.h"

#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <unistd.h>
#include <faultline/control.h>

/* An open file keeps its disk space even if it is deleted, and a copy takes memory. */
#define MAX_WAITING 2048
#define MAX_KEPT 2048
#define MAX_KEPT_BYTES (2ULL << 30)
#define MAX_COPIED_BYTES (128ULL << 20)
#define MAX_COPY_SIZE (32ULL << 20)

static void let_go(struct fl_traced_file *file)
{
	if (file->fd >= 0)
		close(file->fd);
	file->fd = -1;
	file->way = FL_BY_PATH;
}

static void fetch_new(struct fl_file_table *table, int control)
{
	struct fl_file_entry_request request;

	for (;;) {
		struct fl_traced_file *file;

		request.size = sizeof(request);
		request.info.id = table->forgotten + table->files.count + 1;
		if (ioctl(control, FL_IOC_FILE_ENTRY, &request))
			return;
		file = fl_vec_push(&table->files);
		*file = (struct fl_traced_file){
			.info = request.info,
			.path = fl_asprintf("%.*s", request.info.path_size, request.path),
			.uid = request.uid,
			.gid = request.gid,
			.way = FL_BY_HANDLE,
			.fd = request.path_fd,
		};
		if (file->fd >= 0 && table->waiting.count < MAX_WAITING)
			*fl_vec_push(&table->waiting) = file->info.id;
		else
			let_go(file);
	}
}

/* A file that is past the limits is sought by its path at the end. */
static void accept_inspection(struct fl_file_table *table, struct fl_traced_file *file,
			      const struct fl_inspection *inspection, int copy)
{
	const u64 size = file->info.size;

	file->seen_inode = inspection->seen_inode;
	file->info.build_id_size = inspection->build_id_size;
	memcpy(file->info.build_id, inspection->build_id, sizeof(file->info.build_id));
	if (file->info.build_id_size)
		*fl_vec_push(&table->revised) = file->info.id;
	if (copy >= 0) {
		let_go(file);
		file->fd = copy;
		file->way = FL_BY_COPY;
	}
	if (inspection->way != file->way || table->kept == MAX_KEPT ||
	    size > MAX_KEPT_BYTES - table->kept_bytes) {
		let_go(file);
		return;
	}
	file->is_kept = true;
	table->kept++;
	table->kept_bytes += size;
	table->copied_bytes += file->way == FL_BY_COPY ? size : 0;
}

static struct fl_keeping_rules keeping_rules(const struct fl_file_table *table)
{
	const u64 room = MAX_COPIED_BYTES - FL_MIN(table->copied_bytes, MAX_COPIED_BYTES);
	struct statx working = {};

	/* This flag keeps the question from a file system's server. */
	statx(AT_FDCWD, "", AT_EMPTY_PATH | AT_STATX_DONT_SYNC, 0, &working);
	return (struct fl_keeping_rules){
		.working_device = makedev(working.stx_dev_major, working.stx_dev_minor),
		.max_copy_size = FL_MIN(room, MAX_COPY_SIZE),
	};
}

/* Files on a device that has an inspector waiting stay in the queue until that one is answered. */
static void inspect_next(struct fl_file_table *table)
{
	fl_vec_for_each(id, &table->waiting) {
		const struct fl_traced_file *file = fl_file_table_get(table, *id);
		struct fl_keeping_rules rules;

		if (fl_inspectors_are_on(&table->inspectors, file->info.device))
			continue;
		rules = keeping_rules(table);
		if (fl_inspectors_ask(&table->inspectors, file, &rules)) {
			const u32 *end = table->waiting.items + table->waiting.count--;

			memmove(id, id + 1, (end - id - 1) * sizeof(*id));
		}
		return;
	}
}

static void forget_oldest(struct fl_file_table *table, size_t count)
{
	size_t still_waiting = 0;

	for (size_t i = 0; i < count; i++) {
		struct fl_traced_file *file = &table->files.items[i];

		table->kept -= file->is_kept;
		table->kept_bytes -= file->is_kept ? file->info.size : 0;
		table->copied_bytes -= file->way == FL_BY_COPY ? file->info.size : 0;
		let_go(file);
		free(file->path);
	}
	table->forgotten += count;
	table->files.count -= count;
	if (table->files.count)
		memmove(table->files.items, table->files.items + count,
			table->files.count * sizeof(*table->files.items));
	fl_vec_for_each(id, &table->waiting)
		if (*id > table->forgotten)
			table->waiting.items[still_waiting++] = *id;
	table->waiting.count = still_waiting;
}

void fl_file_table_update(struct fl_file_table *table, int control)
{
	struct fl_inspection inspection;
	int copy;

	fetch_new(table, control);
	if (table->remembered && table->files.count >= 2 * table->remembered)
		forget_oldest(table, table->files.count - table->remembered);
	for (u32 id; (id = fl_inspectors_collect(&table->inspectors, &inspection, &copy));) {
		if (id > table->forgotten)
			accept_inspection(table, fl_file_table_get(table, id), &inspection, copy);
		else if (copy >= 0)
			close(copy);
	}
	if (table->waiting.count && fl_file_table_awaited(table) < 0)
		inspect_next(table);
}

const struct fl_traced_file *fl_file_table_since(const struct fl_file_table *table, size_t *last_id,
						 size_t *count)
{
	const size_t before = FL_MAX(*last_id, table->forgotten);

	*last_id = table->forgotten + table->files.count;
	*count = *last_id - before;
	return fl_file_table_get(table, before + 1);
}

int fl_file_table_awaited(const struct fl_file_table *table)
{
	return fl_inspectors_awaited(&table->inspectors);
}

void fl_file_table_deinit(struct fl_file_table *table)
{
	fl_inspectors_deinit(&table->inspectors);
	forget_oldest(table, table->files.count);
	fl_vec_deinit(&table->files);
	fl_vec_deinit(&table->revised);
	fl_vec_deinit(&table->waiting);
}

enum fl_status fl_write_file_entries(const struct fl_traced_file *files, size_t count,
				     struct fl_dump_writer *writer, u16 flags, struct fl_error *err)
{
	enum fl_status status = FL_OK;
	struct fl_buf chunk = {};

	for (size_t i = 0; !status && i < count; i++) {
		fl_buf_add(&chunk, &files[i].info, sizeof(files[i].info));
		fl_buf_add(&chunk, files[i].path, files[i].info.path_size);
		if (i + 1 < count && chunk.size < FL_MAX_CHUNK_SIZE / 2)
			continue;
		status = fl_dump_write(writer, fl_chunk_of(FL_CHUNK_FILES, flags), chunk.data,
				       chunk.size, err);
		chunk.size = 0;
	}
	fl_buf_deinit(&chunk);
	return status;
}

enum fl_status fl_file_table_write(const struct fl_file_table *table, size_t *written,
				   struct fl_dump_writer *writer, u16 flags, struct fl_error *err)
{
	size_t count;
	const struct fl_traced_file *files = fl_file_table_since(table, written, &count);

	return fl_write_file_entries(files, count, writer, flags, err);
}

static bool is_refused(const struct fl_file_table *table, const struct fl_file_info *info)
{
	for (u32 i = 0; table->access && i < table->access->refusal_count; i++) {
		const struct fl_file_refusal *refusal = &table->access->refusals[i];

		if (refusal->device == info->device &&
		    (refusal->whole_device || refusal->inode == info->inode))
			return true;
	}
	return table->refuse_all;
}

int fl_file_table_open(const struct fl_file_table *table, u32 id)
{
	const struct fl_traced_file *file = fl_file_table_get(table, id);

	if (!file || is_refused(table, &file->info))
		return -1;
	if (table->access)
		table->access->in_use = id;
	return fl_traced_file_open(file);
}

struct fl_binary *fl_file_table_binary(const struct fl_file_table *table,
				       const struct fl_file *file)
{
	int fd = fl_file_table_open(table, file->id);
	struct fl_binary *binary;
	struct fl_error err;

	if (fd < 0)
		return NULL;
	if (fl_binary_open_fd(table->context, fd, file->path, NULL, &binary, &err))
		binary = NULL;
	close(fd);
	return binary;
}
