// SPDX-License-Identifier: GPL-2.0
#include "cli/inputs.h"
#include "output/table/recording.h"

struct counting {
	struct fl_sink sink;
	struct fl_check *check;
};

static void count_event(struct fl_sink *sink, const struct fl_event *event)
{
	container_of(sink, struct counting, sink)->check->events[event->type]++;
}

/* What stops a reader is damage too, and the other inputs still get their verdict. */
static bool check_input(struct fl_reader *reader, struct fl_check *check)
{
	struct counting counting = { .sink.event = count_event, .check = check };
	struct fl_error err;

	check->recording = &reader->recording;
	if (fl_model_run(reader, NULL, &counting.sink, &err))
		fl_note_damage(&reader->recording, &err);
	return !reader->recording.damage;
}

static int run(struct fl_args *args)
{
	FL_VEC(struct fl_check) checks = {};
	struct fl_inputs inputs;
	struct fl_error err;
	enum fl_status status = fl_args_open(args, &inputs, &err);
	bool whole = true;

	if (status)
		return fl_exit_status(status, &err);
	fl_vec_for_each(reader, &inputs.readers)
		whole &= check_input(*reader, fl_vec_push(&checks));
	fl_write_checks(stdout, args->format, checks.items, checks.count);
	fl_vec_deinit(&checks);
	fl_inputs_close(&inputs);
	return whole ? FL_EXIT_OK : FL_EXIT_FAILED;
}

const struct fl_command fl_cmd_check = {
	.name = "check",
	.summary = "Whether a file is whole, and what it holds",
	.usage = "[OPTIONS] [FILE...]",
	.description =
		"Reads all of each input, and prints how it was recorded, its events by type "
		"and its format's own counters. If any part is cut or corrupt, it gives the "
		"offset and exits with status 1. Events lost while recording are not damage.",
	.examples =
		(const struct fl_example[]){
			{ "Before deleting the original", "faultline check faultline.data" },
			{},
		},
	.flags = FL_TAKES_FORMAT | FL_TAKES_INPUT,
	.run = run,
};
