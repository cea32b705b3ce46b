// SPDX-License-Identifier: GPL-2.0
#include "record/session.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "record/module.h"

/*
 * Small enough that damage to one chunk costs little. And for each page that the kernel copies it
 * may probe all the rest of the write, so a long write costs more than its parts.
 */
#define PAGES_PER_CHUNK 4
/* Kept back from a size limit, for the totals and the trailer. */
#define TAIL_ROOM(session) (1024 + (session)->info.cpu_limit * sizeof(struct fl_cpu_totals))

enum fl_status fl_session_init(struct fl_session *session, struct fl_error *err)
{
	*session = (struct fl_session){ .control = -1, .symbols = -1, .max_size = FL_UNKNOWN };
	if (fl_module_open(&session->control, &session->directory, err))
		return FL_E_SYSTEM;
	return fl_module_open(&session->symbols, &session->directory, err);
}

static enum fl_status explain_refusal(const struct fl_session *session,
				      const struct fl_config *config, struct fl_error *err)
{
	switch (errno) {
	case EBUSY:
		return fl_fail(err, FL_E_SYSTEM,
			       "another recording is running; end that `faultline record`, or run: "
			       "echo 0 >%s/enable",
			       session->directory);
	case EPROTO:
	case ENOTTY:
		return fl_fail(
			err, FL_E_SYSTEM,
			"the loaded module is of another faultline version; run: rmmod faultline");
	case ESRCH:
		return fl_fail(err, FL_E_SYSTEM, "there is no process %d; check the pid with ps",
			       config->pid);
	case ENODEV:
		return fl_fail(err, FL_E_SYSTEM,
			       "ftrace is switched off; run: sysctl kernel.ftrace_enabled=1");
	case EADDRINUSE:
		return fl_fail(
			err, FL_E_SYSTEM,
			"another tracer, such as a BPF program, holds handle_mm_fault; end it, "
			"or use --hook kretprobe");
	case EOPNOTSUPP:
		return fl_fail(err, FL_E_SYSTEM,
			       "the direct hook is not known to be safe on this kernel; use --hook "
			       "kretprobe");
	case ENOMEM:
		return fl_fail(err, FL_E_SYSTEM,
			       "the kernel has too little memory for the recording; lower "
			       "--buffer-size or --max-tasks");
	default:
		return fl_fail(err, FL_E_SYSTEM, "the module cannot start recording: %s; see dmesg",
			       strerror(errno));
	}
}

enum fl_status fl_session_start(struct fl_session *session, const struct fl_config *config,
				struct fl_error *err)
{
	if (ioctl(session->control, FL_IOC_START, config) ||
	    ioctl(session->control, FL_IOC_INFO, &session->info))
		return explain_refusal(session, config, err);
	session->rings = fl_calloc(session->info.cpu_limit, sizeof(*session->rings));
	return FL_OK;
}

/* These three can fail only if we are being killed. */

struct fl_totals fl_session_totals(const struct fl_session *session)
{
	struct fl_totals totals = {};

	ioctl(session->control, FL_IOC_TOTALS, &totals);
	return totals;
}

void fl_session_flush(const struct fl_session *session)
{
	ioctl(session->control, FL_IOC_FLUSH);
}

void fl_session_stop(const struct fl_session *session)
{
	ioctl(session->control, FL_IOC_STOP);
}

static size_t ring_size(const struct fl_session *session)
{
	return (size_t)session->info.ring_pages * FL_PAGE_SIZE;
}

static bool map_ring(struct fl_session *session, u32 cpu)
{
	void *pages = mmap(NULL, ring_size(session), PROT_READ, MAP_SHARED, session->control,
			   (off_t)(cpu * ring_size(session)));

	if (pages != MAP_FAILED)
		session->rings[cpu].pages = pages;
	return pages != MAP_FAILED;
}

void fl_session_map_rings(struct fl_session *session)
{
	for (u32 cpu = 0; cpu < session->info.cpu_limit; cpu++)
		map_ring(session, cpu);
}

void fl_session_close(struct fl_session *session)
{
	for (u32 cpu = 0; session->rings && cpu < session->info.cpu_limit; cpu++)
		if (session->rings[cpu].pages)
			munmap((void *)session->rings[cpu].pages, ring_size(session));
	free(session->rings);
	session->rings = NULL;
	if (session->control >= 0)
		close(session->control);
	session->control = -1;
}

void fl_session_deinit(struct fl_session *session)
{
	fl_session_close(session);
	if (session->symbols >= 0)
		close(session->symbols);
	fl_file_table_deinit(&session->files);
}

static bool has_room(struct fl_session *session, const struct fl_dump_writer *writer, u64 size)
{
	if (writer->size + sizeof(struct fl_chunk) + size + TAIL_ROOM(session) <= session->max_size)
		return true;
	session->full = true;
	return false;
}

static enum fl_status write_new_files(struct fl_session *session, struct fl_dump_writer *writer,
				      struct fl_error *err)
{
	u64 size = 0;

	fl_file_table_update(&session->files, session->control);
	for (size_t i = session->tally.files; i < session->files.files.count; i++)
		size += sizeof(struct fl_file_info) + session->files.files.items[i].info.path_size;
	if (!size || !has_room(session, writer, size))
		return FL_OK;
	return fl_file_table_write(&session->files, &session->tally.files, writer, 0, err);
}

static void count_page(struct fl_dump_tally *tally, const struct fl_page *page)
{
	tally->events += page->events;
	tally->ring_events += page->cpu == FL_NO_CPU ? 0 : page->events;
}

/* Straight from the mapping to the file, and as many pages as there are up to @produced. */
static enum fl_status write_chunk(struct fl_session *session, u32 cpu, u64 produced,
				  struct fl_dump_writer *writer, struct fl_error *err)
{
	struct fl_chunk header = { .type = FL_CHUNK_PAGES, .cpu = cpu };
	struct fl_mapped_ring *ring = &session->rings[cpu];
	struct iovec parts[PAGES_PER_CHUNK];
	size_t count = 0, size = 0;

	for (; count < PAGES_PER_CHUNK && ring->consumed + count < produced; count++) {
		size_t index = (ring->consumed + count) % session->info.ring_pages;
		const struct fl_page *page = (const void *)(ring->pages + index * FL_PAGE_SIZE);

		size += page->size;
		if (!has_room(session, writer, size))
			break;
		count_page(&session->tally, page);
		parts[count] = (struct iovec){ (void *)page, page->size };
		header.first = count ? header.first : page->first_time;
		header.last = page->last_time;
	}
	ring->consumed += count;
	return count ? fl_dump_write_parts(writer, header, parts, count, err) : FL_OK;
}

static enum fl_status advance(const struct fl_session *session, u32 cpu, u64 *produced,
			      struct fl_error *err)
{
	struct fl_ring_position position = { .cpu = cpu, .consumed = session->rings[cpu].consumed };

	if (ioctl(session->control, FL_IOC_ADVANCE, &position))
		return fl_fail_errno(err, "cannot read the ring of CPU %u", cpu);
	*produced = position.produced;
	return FL_OK;
}

static enum fl_status drain_ring(struct fl_session *session, u32 cpu, struct fl_dump_writer *writer,
				 struct fl_error *err)
{
	struct fl_mapped_ring *ring = &session->rings[cpu];
	u64 produced = 0, later;
	enum fl_status status = advance(session, cpu, &produced, err);

	if (status || produced == ring->consumed)
		return status;
	if (!ring->pages && !map_ring(session, cpu))
		return fl_fail_errno(err, "cannot map the ring of CPU %u", cpu);
	/* The files go first, so that a dump cut off after these pages can name them. */
	status = write_new_files(session, writer, err);
	while (!status && !session->full && ring->consumed < produced) {
		status = write_chunk(session, cpu, produced, writer, err);
		status = status ?: advance(session, cpu, &later, err);
	}
	return status;
}

enum fl_status fl_session_drain(struct fl_session *session, struct fl_dump_writer *writer,
				struct fl_error *err)
{
	enum fl_status status = FL_OK;

	fl_file_table_update(&session->files, session->control);
	for (u32 cpu = 0; !status && cpu < session->info.cpu_limit; cpu++)
		status = drain_ring(session, cpu, writer, err);
	return status;
}

enum fl_status fl_session_snapshot(const struct fl_session *session, int *fd, struct fl_error *err)
{
	char path[PATH_MAX];

	snprintf(path, sizeof(path), "%s/snapshot", session->directory);
	*fd = open(path, O_RDONLY | O_CLOEXEC);
	return *fd < 0 ? fl_fail_errno(err, "cannot open %s", path) : FL_OK;
}

static bool read_exactly(FILE *file, void *bytes, size_t size)
{
	return fread(bytes, 1, size, file) == size;
}

/* The module's own chunks need no checking, and are aligned. */
static void count_chunk(struct fl_dump_tally *tally, const struct fl_chunk *chunk, const u8 *next)
{
	const u8 *end = next + chunk->size;

	if (chunk->type == FL_CHUNK_PAGES) {
		for (; next < end; next += ((const struct fl_page *)next)->size)
			count_page(tally, (const struct fl_page *)next);
		return;
	}
	memcpy(&tally->totals, next, sizeof(tally->totals));
	for (next += tally->totals.size; next < end; next += sizeof(struct fl_cpu_totals))
		tally->ring_events_made += ((const struct fl_cpu_totals *)next)->written;
}

/* The description and the files are ours to write, since we know more of them than the module. */
static enum fl_status copy_chunks(struct fl_session *session, FILE *snapshot,
				  struct fl_dump_writer *writer, struct fl_error *err)
{
	enum fl_status status = FL_OK;
	struct fl_dump_header header;
	struct fl_chunk chunk = {};
	struct fl_buf payload = {};
	bool whole = read_exactly(snapshot, &header, sizeof(header));

	while (whole && !status && chunk.type != FL_CHUNK_TRAILER) {
		whole = read_exactly(snapshot, &chunk, sizeof(chunk)) &&
			read_exactly(snapshot, fl_buf_reserve(&payload, chunk.size), chunk.size);
		if (!whole ||
		    (chunk.type != FL_CHUNK_TOTALS &&
		     (chunk.type != FL_CHUNK_PAGES || !has_room(session, writer, chunk.size))))
			continue;
		count_chunk(&session->tally, &chunk, payload.data);
		status = fl_dump_write(writer, chunk, payload.data, chunk.size, err);
	}
	fl_buf_deinit(&payload);
	return whole ? status : fl_fail_errno(err, "cannot read %s/snapshot", session->directory);
}

enum fl_status fl_session_write_snapshot(struct fl_session *session, int fd,
					 struct fl_dump_writer *writer, struct fl_error *err)
{
	FILE *snapshot = fdopen(fd, "r");
	enum fl_status status;

	if (!snapshot) {
		close(fd);
		return fl_fail_errno(err, "cannot read %s/snapshot", session->directory);
	}
	status = write_new_files(session, writer, err);
	status = status ?: copy_chunks(session, snapshot, writer, err);
	fclose(snapshot);
	return status;
}
