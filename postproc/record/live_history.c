// SPDX-License-Identifier: GPL-2.0
#include "record/live_history.h"

#include <unistd.h>

#include "base/text.h"

static void drop_oldest(struct fl_history *history)
{
	struct fl_kept_page *oldest = history->oldest;

	if (history->unread == oldest) {
		history->overran = true;
		fl_history_read(history);
	}
	history->oldest = oldest->newer;
	history->size -= oldest->page.size;
	history->wrapped = true;
	free(oldest);
}

static void keep_page(struct fl_history *history, const struct fl_page *page)
{
	struct fl_kept_page *kept = fl_malloc(offsetof(struct fl_kept_page, page) + page->size);

	kept->newer = NULL;
	memcpy(&kept->page, page, page->size);
	if (history->oldest)
		history->newest->newer = kept;
	else
		history->oldest = kept;
	history->newest = kept;
	history->unread = history->unread ?: kept;
	history->size += page->size;
	history->unread_size += page->size;
}

static enum fl_status keep_pages(struct fl_session_sink *sink, const struct fl_page *const *pages,
				 size_t count, struct fl_error *err)
{
	struct fl_history *history = container_of(sink, struct fl_history, sink);

	for (size_t i = 0; i < count; i++)
		keep_page(history, pages[i]);
	while (history->oldest && history->size > history->max_size)
		drop_oldest(history);
	return FL_OK;
}

/* They stay in the session's table. */
static enum fl_status pass_over_files(struct fl_session_sink *sink,
				      const struct fl_traced_file *files, size_t count,
				      struct fl_error *err)
{
	return FL_OK;
}

void fl_history_init(struct fl_history *history, struct fl_recorder *recorder, u64 max_size)
{
	*history = (struct fl_history){
		.recorder = recorder,
		.sink = { .files = pass_over_files, .pages = keep_pages },
		.max_size = max_size,
	};
	/* The module renews its table when that is full, and names again what is still in use. */
	recorder->session.files.remembered = 2 * recorder->options->max_files;
}

void fl_history_deinit(struct fl_history *history)
{
	while (history->oldest)
		drop_oldest(history);
}

const struct fl_page *fl_history_read(struct fl_history *history)
{
	const struct fl_kept_page *kept = history->unread;

	if (!kept)
		return NULL;
	history->unread = kept->newer;
	history->unread_size -= kept->page.size;
	return &kept->page;
}

void fl_history_rewind(struct fl_history *history)
{
	history->unread = history->oldest;
	history->unread_size = history->size;
}

static enum fl_status create_file(struct fl_history *history, struct fl_error *err)
{
	const struct fl_recorder *recorder = history->recorder;
	enum fl_status status;
	char *path = NULL;

	do {
		free(path);
		path = fl_asprintf("%s.%llu", recorder->options->output, ++history->last_number);
	} while (!access(path, F_OK));
	status = fl_dump_file_open(&history->dump.file, recorder->context, path, FL_FORMAT_VERSION,
				   err);
	free(path);
	return status;
}

/* With this flag, readers take the pages that have gone for overwritten, and not for damage. */
static enum fl_status begin_dump(struct fl_history *history, const char *trigger,
				 struct fl_error *err)
{
	struct fl_info *info = &history->recorder->session.info;
	const u32 flags = info->flags;
	enum fl_status status;

	info->flags |= history->wrapped ? FL_RECORD_OVERWRITE : 0;
	status = fl_raw_dump_begin(&history->dump, history->recorder, trigger, err);
	info->flags = flags;
	return status;
}

static enum fl_status write_pages(struct fl_history *history, struct fl_error *err)
{
	const struct fl_kept_page *kept = history->oldest;
	enum fl_status status = FL_OK;

	while (kept && !status) {
		const struct fl_page *pages[FL_MAX_DRAINED_PAGES];
		const u32 cpu = kept->page.cpu;
		size_t count = 0;

		for (; kept && kept->page.cpu == cpu && count < ARRAY_SIZE(pages);
		     kept = kept->newer)
			pages[count++] = &kept->page;
		status = history->dump.sink.pages(&history->dump.sink, pages, count, err);
	}
	return status;
}

/* The snapshot has the pages that have not been drained, so it goes on where the history ends. */
static enum fl_status write_raw_dump(struct fl_history *history, const char *trigger,
				     struct fl_error *err)
{
	struct fl_session *session = &history->recorder->session;
	struct fl_raw_dump *dump = &history->dump;
	enum fl_status status = create_file(history, err);
	int snapshot = -1;

	status = status ?: begin_dump(history, trigger, err);
	status = status ?: fl_session_drain_files(session, &dump->sink, err);
	status = status ?: write_pages(history, err);
	status = status ?: fl_session_snapshot(session, &snapshot, err);
	status = status ?: fl_raw_dump_end(dump, snapshot, err);
	return status ?: fl_dump_file_publish(&dump->file, err);
}

void fl_history_save(struct fl_history *history, const char *trigger)
{
	struct fl_recorder *recorder = history->recorder;
	struct fl_error err;

	if (history->finisher) {
		fl_notice(recorder->context, "%s is still being saved; ask again when it is done",
			  history->dump.file.path);
	} else if (write_raw_dump(history, trigger, &err)) {
		fl_warn(recorder->context, "%s", err.text);
		fl_raw_dump_close(&history->dump);
	} else {
		history->finisher = fl_finisher_create(&history->dump.file, &recorder->session,
						       FL_UNKNOWN);
	}
}

bool fl_history_go_on_saving(struct fl_history *history)
{
	struct fl_raw_dump *dump = &history->dump;
	enum fl_status status;
	struct fl_error err;

	if (!history->finisher)
		return false;
	status = fl_finisher_step(history->finisher, &err);
	if (!status)
		return true;
	if (status == FL_END)
		fl_notice(history->recorder->context, "saved %s: %s events, %s", dump->file.path,
			  fl_format_count(dump->events).text,
			  fl_format_size(dump->file.writer.size).text);
	else
		fl_warn_of_unfinished(&dump->file, &history->recorder->session, &err);
	fl_finisher_destroy(history->finisher);
	history->finisher = NULL;
	fl_raw_dump_close(dump);
	return false;
}

void fl_history_finish_saving(struct fl_history *history)
{
	while (fl_history_go_on_saving(history)) {
		struct pollfd message = { fl_finisher_awaited(history->finisher), POLLIN, 0 };

		poll(&message, 1, FL_FINISHER_PERIOD_MS);
	}
}
