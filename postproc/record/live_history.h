/* SPDX-License-Identifier: GPL-2.0 */
/* The latest pages of a recording that is being watched, and saving them as a dump. */
#ifndef FL_RECORD_LIVE_HISTORY_H
#define FL_RECORD_LIVE_HISTORY_H

#include "record/finisher.h"
#include "record/raw_dump.h"

struct fl_kept_page {
	struct fl_kept_page *newer;
	struct fl_page page; /* its records follow */
};

struct fl_history {
	struct fl_recorder *recorder;
	struct fl_session_sink sink; /* for fl_session_drain() */
	u64 max_size;
	u64 size;
	bool wrapped; /* old pages have made way for new ones */
	bool overran; /* some of those had not been read */
	struct fl_kept_page *oldest;
	struct fl_kept_page *newest;
	struct fl_kept_page *unread; /* the oldest that fl_history_read() has not given */
	u64 unread_size;

	struct fl_raw_dump dump;
	struct fl_finisher *finisher; /* NULL unless @dump is being saved */
	u64 last_number;
};

/* @max_size is in bytes, and has room for several pages. */
void fl_history_init(struct fl_history *history, struct fl_recorder *recorder, u64 max_size);
/* No dump may be being saved. */
void fl_history_deinit(struct fl_history *history);

/* The next page, or NULL. It lasts until the next drain. A reader that lags misses pages. */
const struct fl_page *fl_history_read(struct fl_history *history);
/* Read again from the oldest page. */
void fl_history_rewind(struct fl_history *history);

/*
 * Begin to save it all, with what is still open, under the recorder's output name and a number.
 * @trigger says who asked. Success and failure are both reported through the context.
 */
void fl_history_save(struct fl_history *history, const char *trigger);
/* Move the saving along, without waiting. True if it wants to be called again. */
bool fl_history_go_on_saving(struct fl_history *history);
/* Wait until no dump is being saved. */
void fl_history_finish_saving(struct fl_history *history);

#endif
