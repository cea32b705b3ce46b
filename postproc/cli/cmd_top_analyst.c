// SPDX-License-Identifier: GPL-2.0
/* The process that runs the model for `top`. */
#include <sys/resource.h>
#include <unistd.h>

#include "cli/cmd_top_messages.h"
#include "dump/page.h"
#include "input/live.h"
#include "model/feed.h"
#include "output/top/frame.h"
#include "record/helper.h"

/* Each stays open to the end, since stacks that run through it can come at any time. */
#define MAX_PROGRAMS 2048

struct program {
	struct fl_binary *binary; /* NULL if it could not be had */
};

struct analyst {
	const struct fl_analyst_brief *brief;
	int socket;
	struct fl_context context;
	struct fl_live_programs programs;
	struct fl_map programs_by_identity;
	size_t open_programs;
	struct fl_live *live;
	struct fl_board board;
	struct fl_model *model;
};

static void pass_on(struct fl_context *context, enum fl_severity severity, const char *text)
{
	struct fl_analyst_message message = { .type = FL_ANALYST_WARNS };

	snprintf(message.warning.text, sizeof(message.warning.text), "%s", text);
	fl_helper_send(container_of(context, struct analyst, context)->socket, &message,
		       sizeof(message), -1);
}

/* The recorder's handle finds a program that is deleted, or is in a container. */
static int borrow_file(struct analyst *analyst, const struct fl_file *file)
{
	const struct fl_analyst_message message = { .type = FL_ANALYST_NEEDS_FILE,
						    .file_id = file->id };
	struct fl_lent_file lent;
	int handle, fd;

	if (!fl_helper_send(analyst->socket, &message, sizeof(message), -1) ||
	    fl_helper_receive(analyst->socket, &lent, sizeof(lent), 0, &handle) != sizeof(lent) ||
	    lent.refused)
		return -1;
	lent.file.path = (char *)file->path;
	lent.file.fd = handle;
	fd = fl_traced_file_open(&lent.file);
	if (handle >= 0)
		close(handle);
	return fd;
}

static struct fl_binary *open_program(struct analyst *analyst, const struct fl_file *file)
{
	struct fl_binary *binary;
	struct fl_error err;
	int fd;

	if (analyst->open_programs == MAX_PROGRAMS) {
		fl_warn(&analyst->context,
			"over %d programs and libraries have run, so new ones have no symbols",
			MAX_PROGRAMS);
		return NULL;
	}
	fd = borrow_file(analyst, file);
	if (fd < 0)
		return NULL;
	if (fl_binary_open_fd(&analyst->context, fd, file->path, NULL, &binary, &err))
		binary = NULL;
	close(fd);
	analyst->open_programs += binary != NULL;
	return binary;
}

/* One file can have many ids. */
static struct fl_binary *get_program(struct fl_live_programs *programs, const struct fl_file *file)
{
	struct analyst *analyst = container_of(programs, struct analyst, programs);
	const u64 version = fl_hash_pair(file->inode ^ (u64)file->device << 32,
					 (u64)file->mtime_sec << 32 | file->mtime_nsec);
	struct program *program = fl_map_get(&analyst->programs_by_identity, (uintptr_t)file->path,
					     version);

	*analyst->brief->file_in_use = file->id;
	if (!program) {
		program = fl_arena_alloc(&analyst->context.storage, sizeof(*program));
		program->binary = open_program(analyst, file);
		fl_map_put(&analyst->programs_by_identity, (uintptr_t)file->path, version, program);
	}
	return program->binary;
}

static void take_in(struct analyst *analyst, size_t file_count, struct fl_cursor bytes)
{
	struct fl_file_info info;

	for (; file_count && fl_cursor_read(&bytes, &info); file_count--) {
		const char *path = fl_cursor_take(&bytes, info.path_size);

		if (path)
			fl_live_add_file(analyst->live, &info, path);
	}
	fl_live_add_pages(analyst->live, bytes);
}

static void feed(struct analyst *analyst, u64 until_ns)
{
	for (const struct fl_event *event; (event = fl_live_next(analyst->live, until_ns));)
		fl_model_feed(analyst->model, event);
}

static void catch_up(struct analyst *analyst, const struct fl_analyst_question *question)
{
	const struct fl_tsc_clock clock = fl_clock_of(&analyst->brief->info);

	if (question->interval_start_ns != analyst->board.interval_start_ns) {
		/* There is something to feed only if this analyst has taken another's place. */
		feed(analyst, question->interval_start_ns);
		fl_board_begin_interval(&analyst->board, question->interval_start_ns);
	}
	feed(analyst,
	     question->last ? FL_UNKNOWN : fl_ticks_to_ns(&clock, question->totals.end_time));
	fl_live_take_totals(analyst->live, &question->totals);
}

static bool answer(struct analyst *analyst, const struct fl_analyst_question *question)
{
	const struct fl_recording *recording = fl_live_recording(analyst->live);
	const struct fl_analyst_message message = { .type = FL_ANALYST_ANSWERS };
	FILE *out = fl_memfd_create();

	if (!out)
		return false;
	if (question->wanted != FL_WANT_NOTHING)
		fl_board_update(&analyst->board);
	if (question->wanted == FL_WANT_FRAME)
		fl_write_top_frame(out, &analyst->board, recording, question->choice.width);
	else if (question->wanted == FL_WANT_PRINTED)
		fl_write_top(out, &analyst->board, recording, &question->choice);
	return fl_memfd_send(analyst->socket, &message, sizeof(message), out);
}

static bool serve_one(struct analyst *analyst, struct fl_buf *bytes)
{
	struct fl_analyst_question question;
	int fd;

	if (fl_helper_receive(analyst->socket, &question, sizeof(question), 0, &fd) !=
		    sizeof(question) ||
	    !fl_memfd_read(fd, bytes))
		return false;
	*analyst->brief->file_in_use = 0;
	take_in(analyst, question.file_count, fl_cursor_over(bytes->data, bytes->size, "pages", 0));
	catch_up(analyst, &question);
	return answer(analyst, &question);
}

/* It frees nothing: it ends by being killed. */
void fl_run_analyst(int socket, void *argument)
{
	const struct fl_analyst_brief *brief = argument;
	struct analyst analyst = {
		.brief = brief,
		.socket = socket,
		.context.report = pass_on,
		.programs = { get_program, brief->read_jit_maps },
	};
	struct fl_buf bytes = {};

	/* Only the draining of the rings should come before the job. */
	setpriority(PRIO_PROCESS, 0, brief->nice);
	analyst.live = fl_live_create(&analyst.context, &brief->info, &analyst.programs);
	fl_board_init(&analyst.board, brief->slow_ns);
	analyst.model = fl_model_begin(fl_live_recording(analyst.live), NULL, &analyst.board.sink);
	fl_live_want(analyst.live, fl_model_types(analyst.model));
	while (serve_one(&analyst, &bytes))
		;
}
