/* SPDX-License-Identifier: GPL-2.0 */
/*
 * `top` is two processes. The first drains the rings, reads keys and takes signals. The analyst,
 * a helper, runs the model, which reads the traced programs and so can stall or crash. This is what
 * they say to each other. What is large travels in a memfd, so that sending it never waits.
 */
#ifndef FL_CLI_CMD_TOP_MESSAGES_H
#define FL_CLI_CMD_TOP_MESSAGES_H

#include "output/top/printed.h"
#include "record/traced_file.h"

/* What the analyst starts with. */
struct fl_analyst_brief {
	struct fl_info info;
	u64 slow_ns;
	int nice;
	bool read_jit_maps;
	volatile u32 *file_in_use; /* shared: the id of the file to blame for a stall, or 0 */
};

enum fl_wanted_answer {
	FL_WANT_NOTHING, /* only take the pages in */
	FL_WANT_FRAME,
	FL_WANT_PRINTED,
};

/* Its memfd has @file_count entries, each a struct fl_file_info and a path, and then pages. */
struct fl_analyst_question {
	size_t file_count;
	struct fl_totals totals; /* all that came before their end_time has now been sent */
	u64 interval_start_ns;
	bool last; /* no page is to come */
	enum fl_wanted_answer wanted;
	struct fl_top_choice choice; /* of what is printed; a frame takes only the width */
};

struct fl_analyst_message {
	enum {
		FL_ANALYST_ANSWERS, /* in a memfd */
		FL_ANALYST_WARNS,
		FL_ANALYST_NEEDS_FILE, /* it waits for a struct fl_lent_file */
	} type;
	u32 file_id;
	struct fl_error warning;
};

/* It comes with the descriptor in @file.fd, if there is one. @file.path is not sent. */
struct fl_lent_file {
	bool refused;
	struct fl_traced_file file;
};

/* A helper's main function. Its argument is a struct fl_analyst_brief. */
void fl_run_analyst(int socket, void *argument);

/* A stream that writes to a new memfd, or NULL. */
FILE *fl_memfd_create(void);
/* Send @message with what was written to @memfd, which is closed. */
bool fl_memfd_send(int socket, const void *message, size_t size, FILE *memfd);
/* Replace @bytes with the contents of @fd, which is closed. */
bool fl_memfd_read(int fd, struct fl_buf *bytes);

#endif
