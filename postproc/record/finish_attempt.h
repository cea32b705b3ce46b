/* SPDX-License-Identifier: GPL-2.0 */
/* The helper's side of finishing a dump. See finisher.h. */
#ifndef FL_RECORD_FINISH_ATTEMPT_H
#define FL_RECORD_FINISH_ATTEMPT_H

#include "record/session.h"

struct fl_finish_attempt {
	struct fl_session *session;
	const struct fl_dump_writer *raw;
	struct fl_dump_writer *packed;
	struct fl_file_access *access;
	bool refuse_all;
};

/* What the helper says. Only as much of @text is sent as is used. */
struct fl_finish_message {
	enum fl_finish_message_type {
		FL_FINISH_PROGRESS,
		FL_FINISH_NOTICE,
		FL_FINISH_WARNING,
		FL_FINISH_SYNCING, /* it has done with the traced files */
		FL_FINISH_DONE, /* @number is the packed dump's size */
		FL_FINISH_FAILED,
	} type;
	u64 number;
	char text[2048];
};

/* False, with errno, if no helper can be had. */
bool fl_finish_attempt_start(struct fl_finish_attempt *attempt, struct fl_helper *helper);

#endif
