// SPDX-License-Identifier: GPL-2.0
#include "record/raw_dump.h"

#include <stdio.h>
#include <unistd.h>

#include "base/text.h"
#include "dump/info.h"
#include "record/embed.h"
#include "record/functions.h"
#include "symbols/kernel_text.h"

/*
 * Large enough for the page cache to use large folios. Damage to a chunk costs all of it, and for
 * each page that some kernels copy they probe all the rest of the write, so it is no larger.
 */
#define PAGES_PER_CHUNK 16
/* Kept back from a size limit, for the last notes, the totals and the trailer. */
#define NOTES_ROOM 4096
#define TOTALS_ROOM(cpus) (1024 + (cpus) * sizeof(struct fl_cpu_totals))

static bool fits(const struct fl_raw_dump *dump, u64 size)
{
	const struct fl_session *session = &dump->recorder->session;

	return dump->file.writer.size + sizeof(struct fl_chunk) + size +
		       TOTALS_ROOM(session->info.cpu_limit) <=
	       session->max_size;
}

/* Once anything is left out, so is all that follows, which might need it. */
static bool has_room(struct fl_raw_dump *dump, u64 size)
{
	dump->full |= !fits(dump, size + NOTES_ROOM);
	return !dump->full;
}

static enum fl_status write_files(struct fl_session_sink *sink, const struct fl_traced_file *files,
				  size_t count, struct fl_error *err)
{
	struct fl_raw_dump *dump = container_of(sink, struct fl_raw_dump, sink);
	u64 size = 0;

	for (size_t i = 0; i < count; i++)
		size += sizeof(files[i].info) + files[i].info.path_size;
	if (!has_room(dump, size))
		return FL_OK;
	return fl_write_file_entries(files, count, &dump->file.writer, 0, err);
}

static void count_page(struct fl_raw_dump *dump, const struct fl_page *page)
{
	dump->events += page->events;
	dump->ring_events += page->cpu == FL_NO_CPU ? 0 : page->events;
	if (dump->recorder->options->glob_count)
		fl_functions_find_called(&dump->called, page);
}

/* Straight from the ring to the file. */
static enum fl_status write_chunk(struct fl_raw_dump *dump, const struct fl_page *const *pages,
				  size_t count, struct fl_error *err)
{
	struct fl_chunk header = { .type = FL_CHUNK_PAGES,
				   .cpu = pages[0]->cpu,
				   .first = pages[0]->first_time };
	struct iovec parts[PAGES_PER_CHUNK];
	size_t taken = 0, size = 0;

	for (; taken < count && has_room(dump, size + pages[taken]->size); taken++) {
		const struct fl_page *page = pages[taken];

		count_page(dump, page);
		parts[taken] = (struct iovec){ (void *)page, page->size };
		size += page->size;
		header.last = page->last_time;
	}
	return taken ? fl_dump_write_parts(&dump->file.writer, header, parts, taken, err) : FL_OK;
}

static enum fl_status write_pages(struct fl_session_sink *sink, const struct fl_page *const *pages,
				  size_t count, struct fl_error *err)
{
	struct fl_raw_dump *dump = container_of(sink, struct fl_raw_dump, sink);
	enum fl_status status = FL_OK;

	for (size_t done = 0; !status && done < count; done += PAGES_PER_CHUNK)
		status = write_chunk(dump, pages + done, FL_MIN(count - done, PAGES_PER_CHUNK),
				     err);
	return status;
}

static void note_command(struct fl_buf *notes, const struct fl_record_options *options)
{
	struct fl_buf text = {};

	for (char *const *word = options->target.command; word && *word; word++) {
		fl_buf_printf(&text, "%s%s", text.size ? " " : "", *word);
		if (options->no_argv)
			break;
	}
	if (text.size)
		fl_note_add(notes, "command", fl_buf_string(&text));
	fl_buf_deinit(&text);
}

static enum fl_status write_first_notes(struct fl_raw_dump *dump, struct fl_error *err)
{
	struct fl_buf notes = {};
	enum fl_status status;
	char stext[32];

	snprintf(stext, sizeof(stext), "0x%llx", fl_kernel_stext());
	fl_note_add(&notes, "version", FL_VERSION);
	fl_note_add(&notes, "stext", stext);
	note_command(&notes, dump->recorder->options);
	if (dump->trigger)
		fl_note_add(&notes, "trigger", dump->trigger);
	fl_settings_note_first(&dump->recorder->settings, &notes);
	status = fl_dump_write_stream(&dump->file.writer, FL_STREAM_NOTES, 0, notes.data,
				      notes.size, err);
	fl_buf_deinit(&notes);
	return status;
}

enum fl_status fl_raw_dump_begin(struct fl_raw_dump *dump, struct fl_recorder *recorder,
				 const char *trigger, struct fl_error *err)
{
	const struct fl_info *info = &recorder->session.info;
	struct fl_dump_writer *writer = &dump->file.writer;
	enum fl_status status;
	size_t vdso_size;
	const void *vdso = fl_own_vdso(&vdso_size);

	dump->recorder = recorder;
	dump->sink = (struct fl_session_sink){ .files = write_files, .pages = write_pages };
	dump->trigger = trigger ? fl_intern(recorder->context, trigger) : NULL;
	status = fl_dump_write(writer, fl_chunk_of(FL_CHUNK_INFO, 0), info, sizeof(*info), err);
	status = status ?: write_first_notes(dump, err);
	/* Stacks pass through it, and it is in no file. */
	return status ?: fl_dump_write_stream(writer, FL_STREAM_VDSO, 0, vdso, vdso_size, err);
}

static enum fl_status write_last_notes(struct fl_raw_dump *dump, struct fl_error *err)
{
	struct fl_recorder *recorder = dump->recorder;
	enum fl_status status = FL_OK;
	struct fl_buf notes = {};

	fl_settings_note_last(&recorder->settings, &recorder->session.files, &notes);
	if (fits(dump, notes.size))
		status = fl_dump_write_stream(&dump->file.writer, FL_STREAM_NOTES, 0, notes.data,
					      notes.size, err);
	fl_buf_deinit(&notes);
	return status;
}

static bool read_exactly(FILE *file, void *bytes, size_t size)
{
	return fread(bytes, 1, size, file) == size;
}

/* The module's own chunks need no checking, and are aligned. */
static void count_chunk(struct fl_raw_dump *dump, const struct fl_chunk *chunk, const u8 *next)
{
	const u8 *end = next + chunk->size;

	if (chunk->type == FL_CHUNK_PAGES) {
		for (; next < end; next += ((const struct fl_page *)next)->size)
			count_page(dump, (const struct fl_page *)next);
		return;
	}
	memcpy(&dump->totals, next, sizeof(dump->totals));
	for (next += dump->totals.size; next < end; next += sizeof(struct fl_cpu_totals))
		dump->ring_events_made += ((const struct fl_cpu_totals *)next)->written;
}

/* The description and the files are ours to write, since we know more of them than the module. */
static enum fl_status copy_chunks(struct fl_raw_dump *dump, FILE *snapshot, struct fl_error *err)
{
	enum fl_status status = FL_OK;
	struct fl_dump_header header;
	struct fl_chunk chunk = {};
	struct fl_buf payload = {};
	bool whole = read_exactly(snapshot, &header, sizeof(header));

	while (whole && !status && chunk.type != FL_CHUNK_TRAILER) {
		whole = read_exactly(snapshot, &chunk, sizeof(chunk)) &&
			read_exactly(snapshot, fl_buf_reserve(&payload, chunk.size), chunk.size);
		if (!whole || (chunk.type != FL_CHUNK_TOTALS &&
			       (chunk.type != FL_CHUNK_PAGES || !has_room(dump, chunk.size))))
			continue;
		count_chunk(dump, &chunk, payload.data);
		status = fl_dump_write(&dump->file.writer, chunk, payload.data, chunk.size, err);
	}
	fl_buf_deinit(&payload);
	return whole ? status : fl_fail_errno(err, "cannot read the module's snapshot");
}

enum fl_status fl_raw_dump_end(struct fl_raw_dump *dump, int snapshot, struct fl_error *err)
{
	FILE *chunks = fdopen(snapshot, "r");
	enum fl_status status;

	if (!chunks) {
		close(snapshot);
		return fl_fail_errno(err, "cannot read the module's snapshot");
	}
	status = fl_session_drain_files(&dump->recorder->session, &dump->sink, err);
	status = status ?: write_last_notes(dump, err);
	status = status ?: copy_chunks(dump, chunks, err);
	fclose(chunks);
	return status ?: fl_dump_write_trailer(&dump->file.writer, err);
}

void fl_raw_dump_sum_up(const struct fl_raw_dump *dump, const char *name, u64 size)
{
	const struct fl_recorder *recorder = dump->recorder;
	const struct fl_record_options *options = recorder->options;
	struct fl_totals totals = dump->totals;
	u64 lost = totals.dropped + totals.missed;

	/* What the flight recorder has written over is no loss to mention: that is how it works. */
	if (!options->flight)
		lost += dump->ring_events_made - dump->ring_events;
	if (dump->full) {
		fl_warn(recorder->context, "the recording stopped early, at --max-size");
		/* The rings went undrained by choice. */
		totals.dropped = 0;
	}
	fl_recorder_warn_of_gaps(recorder, &totals);
	fl_functions_warn_of_uncalled(recorder->context, &dump->called, recorder->session.symbols,
				      options->globs, options->glob_count);
	if (!options->quiet)
		fl_notice(recorder->context, "%s: %s events, %s lost, %s%s%s", name,
			  fl_format_count(dump->events).text, fl_format_count(lost).text,
			  fl_format_size(size).text, dump->trigger ? "; triggered by " : "",
			  dump->trigger ?: "");
}

void fl_raw_dump_close(struct fl_raw_dump *dump)
{
	fl_dump_file_close(&dump->file);
	fl_map_deinit(&dump->called);
	*dump = (struct fl_raw_dump){};
}
