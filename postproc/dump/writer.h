/* SPDX-License-Identifier: GPL-2.0 */
/* Appending chunks to a dump. */
#ifndef FL_DUMP_WRITER_H
#define FL_DUMP_WRITER_H

#include <sys/uio.h>
#include <faultline/dump.h>

#include "base/buf.h"
#include "base/error.h"

#define FL_MAX_CHUNK_PARTS 128

struct fl_dump_writer {
	int fd; /* the caller's */
	const char *name;
	u64 size; /* of the whole chunks written */
	u64 stream_sizes[FL_STREAM_COUNT];
	struct ZSTD_CCtx_s *compressor;
	struct fl_buf compressed;
};

/* Writes the dump's header. fl_dump_writer_deinit() follows even a failure. */
enum fl_status fl_dump_writer_init(struct fl_dump_writer *writer, int fd, const char *name,
				   u32 version, struct fl_error *err);
void fl_dump_writer_deinit(struct fl_dump_writer *writer);

/*
 * The payload is @parts, joined, of at most FL_MAX_CHUNK_SIZE bytes. @header gives the type, CPU
 * and times, and its flags ask for compression. A chunk that fails is taken back out of the file.
 */
enum fl_status fl_dump_write_parts(struct fl_dump_writer *writer, struct fl_chunk header,
				   const struct iovec *parts, size_t count, struct fl_error *err);
enum fl_status fl_dump_write(struct fl_dump_writer *writer, struct fl_chunk header,
			     const void *payload, size_t size, struct fl_error *err);
/* Add to a stream, in as many chunks as it takes. @flags are those of a chunk. */
enum fl_status fl_dump_write_stream(struct fl_dump_writer *writer, enum fl_stream stream, u16 flags,
				    const void *bytes, size_t size, struct fl_error *err);
enum fl_status fl_dump_write_trailer(struct fl_dump_writer *writer, struct fl_error *err);

static inline struct fl_chunk fl_chunk_of(enum fl_chunk_type type, u16 flags)
{
	return (struct fl_chunk){ .type = type, .flags = flags, .cpu = FL_NO_CPU };
}

#endif
