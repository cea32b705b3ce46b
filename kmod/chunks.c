// SPDX-License-Identifier: GPL-2.0
#include <linux/crc32.h>
#include <linux/slab.h>
#include <linux/uaccess.h>

#include "chunks.h"

struct piece {
	struct list_head link;
	size_t size;
	u8 bytes[];
};

static u32 checksum(const void *data, size_t size)
{
	return ~crc32c(~0U, data, size);
}

static void append(struct fl_chunks *chunks, const void *data, size_t size)
{
	struct piece *piece = NULL;

	if (!chunks->failed)
		piece = kvmalloc(struct_size(piece, bytes, size), FL_CHUNK_GFP);
	if (!piece) {
		chunks->failed = true;
		return;
	}
	piece->size = size;
	memcpy(piece->bytes, data, size);
	list_add_tail(&piece->link, &chunks->pieces);
	chunks->size += size;
}

static void close_chunk(struct fl_chunks *chunks)
{
	struct fl_chunk *chunk = chunks->open;

	if (chunk->size) {
		chunk->magic = FL_CHUNK_MAGIC;
		chunk->payload_checksum = checksum(chunk + 1, chunk->size);
		chunk->checksum = checksum(chunk, offsetof(struct fl_chunk, checksum));
		append(chunks, chunk, sizeof(*chunk) + chunk->size);
		cond_resched();
	}
	*chunk = (struct fl_chunk){};
}

struct fl_chunks *fl_chunks_create(void)
{
	struct fl_dump_header header = { .version = FL_FORMAT_VERSION };
	struct fl_chunks *chunks = kzalloc(sizeof(*chunks), GFP_KERNEL);

	if (!chunks)
		return NULL;
	INIT_LIST_HEAD(&chunks->pieces);
	chunks->open = kvzalloc(sizeof(*chunks->open) + FL_CHUNK_ROOM, FL_CHUNK_GFP);
	if (!chunks->open) {
		kfree(chunks);
		return NULL;
	}
	memcpy(header.magic, FL_DUMP_MAGIC, sizeof(header.magic));
	header.checksum = checksum(&header, offsetof(struct fl_dump_header, checksum));
	append(chunks, &header, sizeof(header));
	return chunks;
}

void fl_chunks_destroy(struct fl_chunks *chunks)
{
	struct piece *piece, *next;

	list_for_each_entry_safe(piece, next, &chunks->pieces, link)
		kvfree(piece);
	kvfree(chunks->open);
	kfree(chunks);
}

void *fl_chunks_reserve(struct fl_chunks *chunks, enum fl_chunk_type type, u32 cpu, size_t size)
{
	struct fl_chunk *chunk = chunks->open;

	if (chunk->type != type || chunk->cpu != cpu || chunk->size + size > FL_CHUNK_ROOM)
		close_chunk(chunks);
	chunk->type = type;
	chunk->cpu = cpu;
	return (void *)chunk + sizeof(*chunk) + chunk->size;
}

void fl_chunks_commit(struct fl_chunks *chunks, size_t size)
{
	chunks->open->size += size;
}

void fl_chunks_commit_page(struct fl_chunks *chunks, const struct fl_page *page)
{
	if (!chunks->open->size)
		chunks->open->first = page->first_time;
	chunks->open->last = page->last_time;
	fl_chunks_commit(chunks, page->size);
}

void fl_chunks_add(struct fl_chunks *chunks, enum fl_chunk_type type, const void *data, size_t size)
{
	memcpy(fl_chunks_reserve(chunks, type, FL_NO_CPU, size), data, size);
	fl_chunks_commit(chunks, size);
}

int fl_chunks_finish(struct fl_chunks *chunks)
{
	u64 offset;

	close_chunk(chunks);
	offset = chunks->size;
	fl_chunks_add(chunks, FL_CHUNK_TRAILER, &offset, sizeof(offset));
	close_chunk(chunks);
	return chunks->failed ? -ENOMEM : 0;
}

ssize_t fl_chunks_read(struct fl_chunks *chunks, char __user *buffer, size_t size)
{
	struct piece *piece = list_first_entry_or_null(&chunks->pieces, struct piece, link);

	if (!piece)
		return 0;
	size = min(size, piece->size - chunks->read_offset);
	if (copy_to_user(buffer, piece->bytes + chunks->read_offset, size))
		return -EFAULT;
	chunks->read_offset += size;
	if (chunks->read_offset == piece->size) {
		list_del(&piece->link);
		kvfree(piece);
		chunks->read_offset = 0;
	}
	return size;
}
