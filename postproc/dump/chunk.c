// SPDX-License-Identifier: GPL-2.0
#include "dump/chunk.h"

#include <zstd.h>

#include "dump/checksum.h"

#define MAGIC_SIZE (sizeof(FL_DUMP_MAGIC) - 1)

static struct fl_cursor cursor_at(const struct fl_source *source, u64 offset)
{
	return fl_cursor_over(source->data + offset, source->size - offset, source->name, offset);
}

/* A fuzzer cannot guess checksums, and would never get past them. */
static bool checksum_is(u32 expected, const void *bytes, size_t size)
{
#ifdef FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION
	return true;
#else
	return fl_crc32c(0, bytes, size) == expected;
#endif
}

static bool read_header(struct fl_cursor *cur, struct fl_chunk *header)
{
	return fl_cursor_read(cur, header) && header->magic == FL_CHUNK_MAGIC &&
	       checksum_is(header->checksum, header, offsetof(struct fl_chunk, checksum)) &&
	       header->size <= FL_MAX_CHUNK_SIZE;
}

bool fl_is_dump(const struct fl_source *source)
{
	struct fl_cursor cur = cursor_at(source, 0);
	struct fl_chunk first;

	if (!memcmp(source->data, FL_DUMP_MAGIC, FL_MIN(source->size, MAGIC_SIZE)))
		return true;
	return fl_cursor_take(&cur, sizeof(struct fl_dump_header)) && read_header(&cur, &first);
}

enum fl_status fl_dump_check_header(const struct fl_source *source, struct fl_error *err)
{
	struct fl_cursor cur = cursor_at(source, 0);
	struct fl_dump_header header;

	if (!fl_cursor_read(&cur, &header))
		return fl_cursor_fail(&cur, err, FL_E_CORRUPT, "the dump is cut off in its header");
	if (!checksum_is(header.checksum, &header, offsetof(struct fl_dump_header, checksum)) ||
	    !header.version)
		return fl_cursor_fail(&cur, err, FL_E_CORRUPT, "the dump's header is damaged");
	if (header.version > FL_PACKED_VERSION)
		return fl_fail(err, FL_E_UNSUPPORTED,
			       "%s: has dump format version %u, and this faultline reads up to "
			       "version %u; use a newer faultline",
			       source->name, header.version, FL_PACKED_VERSION);
	return FL_OK;
}

static u64 find_header(const struct fl_source *source, u64 from)
{
	const u32 magic = FL_CHUNK_MAGIC;

	for (; from < source->size; from++) {
		const u8 *found = memmem(source->data + from, source->size - from, &magic,
					 sizeof(magic));
		struct fl_chunk header;
		struct fl_cursor cur;

		if (!found)
			break;
		from = found - source->data;
		cur = cursor_at(source, from);
		if (read_header(&cur, &header))
			return from;
	}
	return source->size;
}

enum fl_status fl_chunk_next(const struct fl_source *source, u64 *offset,
			     struct fl_chunk_ref *chunk, struct fl_error *err)
{
	struct fl_cursor cur;

	if (*offset >= source->size)
		return FL_END;
	cur = cursor_at(source, *offset);
	chunk->offset = *offset;
	if (fl_cursor_left(&cur) >= sizeof(chunk->header) && !read_header(&cur, &chunk->header)) {
		*offset = find_header(source, *offset + 1);
		return fl_cursor_fail(&cur, err, FL_E_CORRUPT,
				      "a chunk's header is damaged; %llu bytes skipped",
				      *offset - chunk->offset);
	}
	if (cur.next == cur.start || chunk->header.size > fl_cursor_left(&cur)) {
		*offset = source->size;
		return fl_cursor_fail(&cur, err, FL_E_CORRUPT,
				      "the dump is cut off inside a chunk; %llu bytes skipped",
				      *offset - chunk->offset);
	}
	*offset += sizeof(chunk->header) + chunk->header.size;
	return FL_OK;
}

static bool decompress(struct fl_cursor *payload, struct fl_buf *scratch)
{
	u64 size = ZSTD_getFrameContentSize(payload->next, fl_cursor_left(payload));

	scratch->size = 0;
	if (size > FL_MAX_CHUNK_SIZE ||
	    ZSTD_decompress(fl_buf_reserve(scratch, size), size, payload->next,
			    fl_cursor_left(payload)) != size)
		return false;
	*payload = fl_cursor_over(scratch->data, size, payload->name, payload->origin);
	return true;
}

enum fl_status fl_chunk_load(const struct fl_source *source, const struct fl_chunk_ref *chunk,
			     struct fl_buf *scratch, struct fl_cursor *payload,
			     struct fl_error *err)
{
	const struct fl_cursor whole = cursor_at(source, chunk->offset);
	const struct fl_chunk *header = &chunk->header;
	u64 start = chunk->offset + sizeof(*header);

	*payload = fl_cursor_over(source->data + start, header->size, source->name, start);
	if (!checksum_is(header->payload_checksum, payload->next, header->size))
		return fl_cursor_fail(&whole, err, FL_E_CORRUPT,
				      "a chunk fails its checksum; %u bytes skipped", header->size);
	if ((header->flags & FL_CHUNK_ZSTD) && !decompress(payload, scratch))
		return fl_cursor_fail(&whole, err, FL_E_CORRUPT,
				      "a chunk does not decompress to at most %u bytes; skipped",
				      FL_MAX_CHUNK_SIZE);
	return FL_OK;
}
