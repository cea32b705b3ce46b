// SPDX-License-Identifier: GPL-2.0
#include "base/source.h"

#include <errno.h>
#include <fcntl.h>
#include <iconv.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include "base/temporary.h"

#define MAX_FAULT_AROUND ((size_t)2 << 20)
#define MAPPED_BEFORE_PARKING (128ULL << 20)
#define SPOOL_BLOCK (64L * 1024)
#define NO_BREAK_SPACE "\xc2\xa0"
#define GZIP_WINDOW (16 + MAX_WBITS) /* zlib's way of asking for the gzip wrapper */

/* A temporary file that has no name, so that nothing is left behind however we end. */
struct spool {
	int fd;
	struct fl_source *source;
	struct fl_error *err;
};

static enum fl_status spool_fail(const struct spool *spool)
{
	return fl_fail(spool->err, FL_E_SYSTEM,
		       "%s: cannot keep a temporary copy in %s: %s; set TMPDIR to another place",
		       spool->source->name, fl_temporary_directory(), strerror(errno));
}

static enum fl_status spool_write(const struct spool *spool, const void *bytes, size_t size)
{
	for (const u8 *next = bytes; size;) {
		ssize_t written = write(spool->fd, next, size);

		if (written < 0)
			return spool_fail(spool);
		next += written;
		size -= written;
	}
	return FL_OK;
}

static enum fl_status copy_stream(const struct spool *spool, void *state)
{
	const int fd = *(int *)state;
	enum fl_status status = FL_OK;
	u8 block[SPOOL_BLOCK];

	while (!status) {
		ssize_t size = read(fd, block, sizeof(block));

		if (!size)
			break;
		if (size > 0)
			status = spool_write(spool, block, size);
		else if (errno != EINTR)
			status = fl_fail_errno(spool->err, "%s: cannot read", spool->source->name);
	}
	return status;
}

static bool is_gzip(const u8 *data, size_t size)
{
	return size >= 3 && !memcmp(data, "\x1f\x8b\x08", 3);
}

/* A file that is merely cut short gives what it has. One that fails its checksum gives nothing. */
static enum fl_status gunzip(const struct spool *spool, void *unused)
{
	struct fl_source *source = spool->source;
	const u8 *end = source->data + source->size;
	z_stream stream = { .next_in = (u8 *)source->data };
	enum fl_status status = FL_OK;
	int result = inflateInit2(&stream, GZIP_WINDOW);
	u8 block[SPOOL_BLOCK];

	while (!status && result == Z_OK) {
		stream.avail_in = FL_MIN(end - stream.next_in, SPOOL_BLOCK);
		stream.next_out = block;
		stream.avail_out = sizeof(block);
		result = inflate(&stream, Z_NO_FLUSH);
		status = spool_write(spool, block, sizeof(block) - stream.avail_out);
		if (result == Z_STREAM_END && is_gzip(stream.next_in, end - stream.next_in))
			result = inflateReset(&stream);
	}
	if (!status && result == Z_BUF_ERROR) {
		source->cut = true;
		fl_warn(source->context, "%s: the gzip data is cut short; reading what there is",
			source->name);
	} else if (!status && result != Z_STREAM_END) {
		status = fl_fail(spool->err, FL_E_CORRUPT,
				 "%s: offset 0x%tx: damaged gzip data (%s); copy the file again",
				 source->name, stream.next_in - source->data,
				 stream.msg ?: zError(result));
	} else if (!status && stream.next_in != end) {
		fl_warn(source->context, "%s: ignoring %td bytes after the gzip data", source->name,
			end - stream.next_in);
	}
	inflateEnd(&stream);
	return status;
}

/* As PowerShell's ">" writes it. */
static bool is_utf16(const u8 *data, size_t size)
{
	return size >= 2 && (!memcmp(data, "\xff\xfe", 2) || !memcmp(data, "\xfe\xff", 2));
}

static enum fl_status convert_utf16(const struct spool *spool, void *unused)
{
	const struct fl_source *source = spool->source;
	iconv_t converter = iconv_open("UTF-8", "UTF-16");
	enum fl_status status = FL_OK;
	char *in = (char *)source->data;
	size_t left = source->size;

	if ((intptr_t)converter == -1)
		return fl_fail_errno(spool->err, "%s: cannot convert from UTF-16", source->name);
	while (!status && left) {
		char block[SPOOL_BLOCK], *out = block;
		size_t room = sizeof(block);

		if (iconv(converter, &in, &left, &out, &room) == (size_t)-1 && errno != E2BIG)
			status = fl_fail(spool->err, FL_E_CORRUPT,
					 "%s: offset 0x%zx: broken UTF-16; save the text as UTF-8",
					 source->name, source->size - left);
		else
			status = spool_write(spool, block, out - block);
	}
	iconv_close(converter);
	return status;
}

/* Text copied from a web page keeps its indentation as no-break spaces. */
static bool has_no_break_spaces(const u8 *data, size_t size)
{
	size = FL_MIN(size, SPOOL_BLOCK);
	for (size_t i = 0; i < size; i++) {
		if (data[i] < '\t')
			return false;
	}
	return size && memmem(data, size, NO_BREAK_SPACE, strlen(NO_BREAK_SPACE));
}

static enum fl_status convert_spaces(const struct spool *spool, void *unused)
{
	const struct fl_source *source = spool->source;
	enum fl_status status = FL_OK;
	u8 block[SPOOL_BLOCK];

	for (size_t in = 0; !status && in < source->size;) {
		size_t out = 0;

		while (out < sizeof(block) && in < source->size) {
			bool space = source->size - in >= 2 &&
				     !memcmp(source->data + in, NO_BREAK_SPACE, 2);

			block[out++] = space ? ' ' : source->data[in];
			in += 1 + space;
		}
		status = spool_write(spool, block, out);
	}
	return status;
}

bool fl_source_map(struct fl_source *source, int fd)
{
	struct stat info;
	void *data = NULL;

	if (fstat(fd, &info))
		return false;
	if (info.st_size)
		data = mmap(NULL, info.st_size, PROT_READ, MAP_PRIVATE, fd, 0);
	if (data == MAP_FAILED)
		return false;
	fl_source_close(source);
	source->data = data;
	source->size = info.st_size;
	source->mapped = data;
	source->context->mapped_bytes += source->size;
	return true;
}

/* Make @source the bytes that @fill writes. */
static enum fl_status respool(struct fl_source *source,
			      enum fl_status (*fill)(const struct spool *spool, void *state),
			      void *state, struct fl_error *err)
{
	struct spool spool = { fl_temporary_nameless(), source, err };
	enum fl_status status;

	if (spool.fd < 0)
		return spool_fail(&spool);
	status = fill(&spool, state);
	if (!status && !fl_source_map(source, spool.fd))
		status = fl_fail_errno(err, "%s: cannot map", source->name);
	close(spool.fd);
	return status;
}

static enum fl_status load(struct fl_source *source, int fd, struct fl_error *err)
{
	enum fl_status status = FL_OK;
	struct stat info;

	if (fstat(fd, &info))
		return fl_fail_errno(err, "%s", source->name);
	if (S_ISDIR(info.st_mode))
		return fl_fail(err, FL_E_UNSUPPORTED, "%s: is a directory; name a file in it",
			       source->name);
	if (isatty(fd))
		return fl_fail(err, FL_E_UNSUPPORTED, "%s: is a terminal; pipe a trace into it",
			       source->name);
	if (!S_ISREG(info.st_mode) || !info.st_size || lseek(fd, 0, SEEK_CUR) ||
	    !fl_source_map(source, fd))
		status = respool(source, copy_stream, &fd, err);
	else if (fd != STDIN_FILENO)
		source->inode = info.st_ino;
	source->device = info.st_dev;
	if (!status && is_gzip(source->data, source->size))
		status = respool(source, gunzip, NULL, err);
	if (!status && is_utf16(source->data, source->size))
		status = respool(source, convert_utf16, NULL, err);
	if (!status && has_no_break_spaces(source->data, source->size))
		status = respool(source, convert_spaces, NULL, err);
	if (status)
		fl_source_close(source);
	return status;
}

static const char *remedy(int error)
{
	if (error == ENOENT)
		return "; check the name, or make a dump with `faultline record`";
	if (error == EACCES)
		return "; read it as its owner, or with sudo";
	return "";
}

enum fl_status fl_source_open(struct fl_context *context, struct fl_source *source,
			      const char *path, struct fl_error *err)
{
	bool from_stdin = !strcmp(path, "-");
	enum fl_status status;
	int fd;

	*source = (struct fl_source){
		.context = context, .name = fl_intern(context, from_stdin ? "standard input" : path)
	};
	if (from_stdin)
		return load(source, STDIN_FILENO, err);
	fd = open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY);
	if (fd < 0)
		return fl_fail(err, FL_E_SYSTEM, "%s: %s%s", path, strerror(errno), remedy(errno));
	status = load(source, fd, err);
	close(fd);
	return status;
}

struct collection {
	fl_piece_getter *next_piece;
	void *state;
};

static enum fl_status copy_pieces(const struct spool *spool, void *state)
{
	const struct collection *collection = state;
	enum fl_status status = FL_OK;
	const void *bytes;
	size_t size;

	while (!status && (size = collection->next_piece(collection->state, &bytes)))
		status = spool_write(spool, bytes, size);
	return status;
}

enum fl_status fl_source_collect(struct fl_context *context, struct fl_source *source,
				 const char *name, fl_piece_getter *next_piece, void *state,
				 struct fl_error *err)
{
	*source = (struct fl_source){ .context = context, .name = fl_intern(context, name) };
	return respool(source, copy_pieces, &(struct collection){ next_piece, state }, err);
}

void fl_source_close(struct fl_source *source)
{
	if (source->mapped) {
		munmap((void *)source->data, source->size);
		source->context->mapped_bytes -= source->size;
	}
	source->data = NULL;
	source->size = 0;
	source->mapped = false;
	source->parked = false;
	source->inode = 0;
}

void fl_source_release(const struct fl_source *source, size_t offset, size_t size)
{
	/* Reading the range also mapped its neighbours, some of which had been released before. */
	size_t start = offset & -MAX_FAULT_AROUND;

	if (source->mapped && offset < source->size)
		madvise((void *)(source->data + start),
			offset - start + FL_MIN(size, source->size - offset), MADV_DONTNEED);
}

void fl_source_park(const struct fl_source *constant)
{
	struct fl_source *source = (struct fl_source *)constant;
	const struct fl_source before = *source;

	if (!source->mapped || !source->inode ||
	    source->context->mapped_bytes - source->size < MAPPED_BEFORE_PARKING)
		return;
	fl_source_close(source);
	source->size = before.size;
	source->inode = before.inode;
	source->parked = true;
}

enum fl_status fl_source_wake(const struct fl_source *constant, struct fl_error *err)
{
	struct fl_source *source = (struct fl_source *)constant;
	const u64 inode = source->inode;
	enum fl_status status = FL_OK;
	struct stat info;
	int fd;

	if (!source->parked)
		return FL_OK;
	fd = open(source->name, O_RDONLY | O_CLOEXEC | O_NOCTTY | O_NONBLOCK);
	if (fd < 0)
		return fl_fail_errno(err, "%s", source->name);
	if (fstat(fd, &info) || info.st_dev != source->device || info.st_ino != inode ||
	    (size_t)info.st_size < source->size)
		status = fl_fail(err, FL_E_SYSTEM, "%s: was replaced while it was being read",
				 source->name);
	else if (!fl_source_map(source, fd))
		status = fl_fail_errno(err, "%s: cannot map", source->name);
	source->inode = inode;
	close(fd);
	return status;
}
