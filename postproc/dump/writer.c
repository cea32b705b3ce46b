// SPDX-License-Identifier: GPL-2.0
#include "dump/writer.h"

#include <errno.h>
#include <unistd.h>
#include <zstd.h>

#include "dump/checksum.h"

/* Higher levels take several times as long, for a twentieth less. */
#define COMPRESSION_LEVEL 7
/* Shorter ones save nothing in packed pages, and slow their reading. */
#define LEAST_MATCH 6

/* Changes @parts. */
static enum fl_status append(struct fl_dump_writer *writer, struct iovec *parts, size_t count,
			     struct fl_error *err)
{
	u64 total = 0;

	while (count) {
		ssize_t written = writev(writer->fd, parts, (int)count);

		if (written < 0 && errno == EINTR)
			continue;
		if (written < 0) {
			fl_fail_errno(err, "cannot write %s", writer->name);
			if (!ftruncate(writer->fd, (off_t)writer->size))
				lseek(writer->fd, 0, SEEK_END);
			return FL_E_SYSTEM;
		}
		total += written;
		for (; count && (size_t)written >= parts->iov_len; parts++, count--)
			written -= (ssize_t)parts->iov_len;
		if (count)
			*parts = (struct iovec){ (u8 *)parts->iov_base + written,
						 parts->iov_len - written };
	}
	writer->size += total;
	return FL_OK;
}

enum fl_status fl_dump_writer_init(struct fl_dump_writer *writer, int fd, const char *name,
				   u32 version, struct fl_error *err)
{
	struct fl_dump_header header = { .version = version };
	struct iovec part = { &header, sizeof(header) };

	*writer = (struct fl_dump_writer){ .fd = fd, .name = name };
	memcpy(header.magic, FL_DUMP_MAGIC, sizeof(header.magic));
	header.checksum = fl_crc32c(0, &header, offsetof(struct fl_dump_header, checksum));
	return append(writer, &part, 1, err);
}

void fl_dump_writer_deinit(struct fl_dump_writer *writer)
{
	ZSTD_freeCCtx(writer->compressor);
	writer->compressor = NULL;
	fl_buf_deinit(&writer->compressed);
}

/* Each part gets blocks, and so entropy tables, of its own. False if that gains nothing. */
static bool compress(struct fl_dump_writer *writer, const struct iovec *parts, size_t count,
		     size_t size)
{
	ZSTD_outBuffer out = { .size = size };

	writer->compressor = writer->compressor ?: ZSTD_createCCtx();
	if (!writer->compressor || !size)
		return false;
	writer->compressed.size = 0;
	out.dst = fl_buf_reserve(&writer->compressed, size);
	ZSTD_CCtx_reset(writer->compressor, ZSTD_reset_session_only);
	ZSTD_CCtx_setParameter(writer->compressor, ZSTD_c_compressionLevel, COMPRESSION_LEVEL);
	ZSTD_CCtx_setParameter(writer->compressor, ZSTD_c_minMatch, LEAST_MATCH);
	ZSTD_CCtx_setPledgedSrcSize(writer->compressor, size);
	for (size_t i = 0; i < count; i++) {
		ZSTD_inBuffer in = { parts[i].iov_base, parts[i].iov_len, 0 };

		/* Anything but 0 is an error, or output that did not fit. */
		if (ZSTD_compressStream2(writer->compressor, &out, &in,
					 i + 1 < count ? ZSTD_e_flush : ZSTD_e_end))
			return false;
	}
	writer->compressed.size = out.pos;
	return true;
}

enum fl_status fl_dump_write_parts(struct fl_dump_writer *writer, struct fl_chunk header,
				   const struct iovec *parts, size_t count, struct fl_error *err)
{
	struct iovec all[1 + FL_MAX_CHUNK_PARTS] = { { &header, sizeof(header) } };
	size_t size = 0;

	for (size_t i = 0; i < count; i++)
		size += parts[i].iov_len;
	if (count > FL_MAX_CHUNK_PARTS || size > FL_MAX_CHUNK_SIZE)
		return fl_fail(err, FL_E_LIMIT, "%s: a chunk of %zu bytes is too large",
			       writer->name, size);
	if ((header.flags & FL_CHUNK_ZSTD) && compress(writer, parts, count, size)) {
		size = writer->compressed.size;
		all[1] = (struct iovec){ writer->compressed.data, size };
		count = 1;
	} else {
		header.flags &= ~FL_CHUNK_ZSTD;
		memcpy(&all[1], parts, count * sizeof(*parts));
	}

	header.magic = FL_CHUNK_MAGIC;
	header.size = size;
	header.payload_checksum = 0;
	for (size_t i = 1; i <= count; i++)
		header.payload_checksum = fl_crc32c(header.payload_checksum, all[i].iov_base,
						    all[i].iov_len);
	header.checksum = fl_crc32c(0, &header, offsetof(struct fl_chunk, checksum));
	return append(writer, all, 1 + count, err);
}

enum fl_status fl_dump_write(struct fl_dump_writer *writer, struct fl_chunk header,
			     const void *payload, size_t size, struct fl_error *err)
{
	const struct iovec part = { (void *)payload, size };

	return fl_dump_write_parts(writer, header, &part, 1, err);
}

enum fl_status fl_dump_write_stream(struct fl_dump_writer *writer, enum fl_stream stream, u16 flags,
				    const void *bytes, size_t size, struct fl_error *err)
{
	struct fl_chunk header = { .type = FL_CHUNK_STREAM, .flags = flags, .cpu = stream };

	for (size_t done = 0; done < size; done += FL_MAX_CHUNK_SIZE) {
		size_t piece = FL_MIN(size - done, FL_MAX_CHUNK_SIZE);

		header.first = writer->stream_sizes[stream];
		header.last = header.first + piece;
		if (fl_dump_write(writer, header, (const u8 *)bytes + done, piece, err))
			return FL_E_SYSTEM;
		writer->stream_sizes[stream] = header.last;
	}
	return FL_OK;
}

enum fl_status fl_dump_write_trailer(struct fl_dump_writer *writer, struct fl_error *err)
{
	u64 offset = writer->size;

	return fl_dump_write(writer, fl_chunk_of(FL_CHUNK_TRAILER, 0), &offset, sizeof(offset),
			     err);
}
