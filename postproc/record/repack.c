// SPDX-License-Identifier: GPL-2.0
#include "record/repack.h"

#include "base/context.h"
#include "dump/dump.h"
#include "dump/page_packer.h"
#include "dump/user_stripper.h"
#include "record/embed.h"

static bool is_made_afresh(u16 type)
{
	return type == FL_CHUNK_PAGES || type == FL_CHUNK_FILES || type == FL_CHUNK_TRAILER;
}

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

		if (!is_made_afresh(header.type)) {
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

struct packing {
	const struct fl_dump *dump;
	struct fl_page_store store;
	struct fl_stack_stripper stripper;
	struct fl_page_packer packer;
	u64 done; /* bytes of the raw dump */
};

static enum fl_status pack_stripped(struct packing *packing, struct fl_error *err)
{
	struct fl_buf *finished = &packing->stripper.finished;
	struct fl_cursor pages = fl_cursor_over(finished->data, finished->size,
						packing->dump->source->name, 0);

	finished->size = 0;
	return fl_page_packer_add(&packing->packer, &pages, err);
}

static enum fl_status pack_chunk(struct packing *packing, const struct fl_chunk_ref *chunk,
				 struct fl_error *err)
{
	const struct fl_dump *dump = packing->dump;
	struct fl_cursor pages;
	enum fl_status status = fl_dump_load_pages(dump, chunk, &packing->store, &pages, err);

	if (dump->info.flags & FL_RECORD_STACKS) {
		status = status ?: fl_stack_stripper_add(&packing->stripper, &pages, err);
		status = status ?: pack_stripped(packing, err);
	} else {
		status = status ?: fl_page_packer_add(&packing->packer, &pages, err);
	}
	fl_source_release(dump->source, chunk->offset, sizeof(chunk->header) + chunk->header.size);
	packing->done += chunk->header.size;
	fl_progress(dump->source->context, "packing %s: %llu%%", packing->packer.writer->name,
		    packing->done * 100 / dump->source->size);
	return status;
}

static enum fl_status pack_pages(const struct fl_dump *dump, struct fl_user_stacks *stacks,
				 struct fl_dump_writer *writer, struct fl_error *err)
{
	struct packing packing = { .dump = dump, .stripper.stacks = stacks };
	enum fl_status status = FL_OK;

	fl_page_packer_init(&packing.packer, writer, dump->rings.count);
	fl_vec_for_each(ring, &dump->rings)
		fl_vec_for_each(chunk, &(*ring)->chunks)
			status = status ?: pack_chunk(&packing, chunk, err);
	fl_stack_stripper_flush(&packing.stripper);
	status = status ?: pack_stripped(&packing, err);
	status = status ?: fl_page_packer_flush(&packing.packer, err);
	fl_page_packer_deinit(&packing.packer);
	fl_stack_stripper_deinit(&packing.stripper);
	fl_page_store_deinit(&packing.store);
	return status;
}

/* Pages come last, so that a copy which is cut off can still name what it has. */
enum fl_status fl_write_packed(struct fl_context *context, const struct fl_source *raw,
			       const struct fl_session *session, struct fl_dump_writer *packed,
			       struct fl_error *err)
{
	struct fl_user_stacks stacks;
	struct fl_dump dump;
	enum fl_status status = fl_dump_init(&dump, raw, err);
	size_t files_written = 0;

	fl_user_stacks_init(&stacks, context, &dump.files);
	fl_progress(context, "reading symbols for %s", packed->name);
	status = status ?: copy_others(raw, packed, err);
	status = status ?:
			  fl_file_table_write(&session->files, &files_written, packed, FL_CHUNK_ZSTD,
					      err);
	status = status ?: fl_embed_symbols(&dump, session, &stacks, packed, err);
	status = status ?: pack_pages(&dump, &stacks, packed, err);
	status = status ?: fl_dump_write_trailer(packed, err);
	fl_user_stacks_deinit(&stacks);
	fl_dump_deinit(&dump);
	return status;
}
