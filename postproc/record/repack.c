// SPDX-License-Identifier: GPL-2.0
#include "record/repack.h"

#include <stdio.h>
#include <unistd.h>

#include "base/context.h"
#include "dump/dump.h"
#include "dump/page_packer.h"
#include "record/embed.h"

/* The chunks that are neither pages nor made afresh. */
static enum fl_status copy_others(const struct fl_source *source, struct fl_dump_writer *writer,
				  struct fl_error *err)
{
	u64 offset = sizeof(struct fl_dump_header);
	struct fl_buf scratch = {};
	struct fl_chunk_ref chunk;
	enum fl_status status;

	while (!(status = fl_chunk_next(source, &offset, &chunk, err))) {
		struct fl_chunk header = chunk.header;
		struct fl_cursor payload;

		if (header.type == FL_CHUNK_INFO || header.type == FL_CHUNK_TOTALS ||
		    header.type == FL_CHUNK_STREAM) {
			header.flags |= header.type == FL_CHUNK_STREAM ? FL_CHUNK_ZSTD : 0;
			status = fl_chunk_load(source, &chunk, &scratch, &payload, err);
			status = status ?:
					  fl_dump_write(writer, header, payload.next,
							fl_cursor_left(&payload), err);
		}
		fl_source_release(source, chunk.offset, offset - chunk.offset);
		if (status)
			break;
	}
	fl_buf_deinit(&scratch);
	return status == FL_END ? FL_OK : status;
}

static enum fl_status pack_pages(const struct fl_dump *dump, struct fl_dump_writer *writer,
				 struct fl_error *err)
{
	struct fl_page_store store = {};
	enum fl_status status = FL_OK;
	struct fl_page_packer packer;
	u64 done = 0;

	fl_page_packer_init(&packer, writer, dump->rings.count);
	fl_vec_for_each(ring, &dump->rings) {
		for (size_t i = 0; !status && i < (*ring)->chunks.count; i++) {
			const struct fl_chunk_ref *chunk = &(*ring)->chunks.items[i];
			struct fl_cursor pages;

			status = fl_dump_load_pages(dump, chunk, &store, &pages, err);
			status = status ?: fl_page_packer_add(&packer, &pages, err);
			fl_source_release(dump->source, chunk->offset,
					  sizeof(chunk->header) + chunk->header.size);
			done += chunk->header.size;
			fl_progress(FL_GLOBAL, "packing %s: %llu%%", writer->name,
				    done * 100 / dump->source->size);
		}
	}
	status = status ?: fl_page_packer_flush(&packer, err);
	fl_page_packer_deinit(&packer);
	fl_page_store_deinit(&store);
	return status;
}

/* Pages come last, so that a copy which is cut off can still name what it has. */
static enum fl_status write_packed(const struct fl_source *source, const struct fl_session *session,
				   struct fl_dump_writer *writer, struct fl_error *err)
{
	struct fl_dump dump;
	enum fl_status status = fl_dump_init(&dump, source, err);
	size_t files_written = 0;

	fl_progress(FL_GLOBAL, "reading symbols for %s", writer->name);
	status = status ?: copy_others(source, writer, err);
	status = status ?:
			  fl_file_table_write(&session->files, &files_written, writer, FL_CHUNK_ZSTD,
					      err);
	status = status ?: fl_embed_symbols(&dump, session, writer, err);
	status = status ?: pack_pages(&dump, writer, err);
	status = status ?: fl_dump_write_trailer(writer, err);
	fl_dump_deinit(&dump);
	if (!status && fsync(writer->fd))
		return fl_fail_errno(err, "cannot write %s", writer->name);
	return status;
}

u64 fl_repack(const struct fl_dump_file *raw, const struct fl_session *session)
{
	struct fl_dump_file packed = {};
	struct fl_source source;
	enum fl_status status;
	struct fl_error err;
	char path[32];
	u64 size;

	/* By descriptor, since the name may be another file's by now. */
	snprintf(path, sizeof(path), "/proc/self/fd/%d", raw->writer.fd);
	status = fl_source_open(FL_GLOBAL, &source, path, &err);
	if (!status) {
		source.name = raw->path;
		status = fl_dump_file_create(&packed, raw->path, FL_PACKED_VERSION, &err);
		status = status ?: write_packed(&source, session, &packed.writer, &err);
		fl_source_close(&source);
	}
	if (!status && packed.writer.size > session->max_size)
		status = fl_fail(&err, FL_E_LIMIT, "its symbols would take it past --max-size");
	status = status ?: fl_dump_file_publish(&packed, &err);
	if (status)
		fl_warn(FL_GLOBAL, "%s is whole, but is not packed and has no symbols: %s",
			raw->path, err.text);
	size = status ? raw->writer.size : packed.writer.size;
	fl_dump_file_close(&packed);
	return size;
}
