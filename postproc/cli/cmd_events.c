// SPDX-License-Identifier: GPL-2.0
#include "cli/inputs.h"
#include "output/table/event_table.h"

struct listing {
	struct fl_sink sink;
	struct fl_event_table table;
};

static void list_event(struct fl_sink *sink, const struct fl_event *event)
{
	fl_event_table_add(&container_of(sink, struct listing, sink)->table, event);
}

static int run(struct fl_args *args)
{
	struct fl_destination to = { .out = stdout, .format = args->format };
	struct listing listing = { .sink.event = list_event };
	struct fl_inputs inputs;
	struct fl_error err;
	enum fl_status status = fl_args_open(args, &inputs, &err);

	if (status)
		return fl_exit_status(status, &err);
	to.show_hosts = inputs.readers.count > 1;
	fl_messages_make_way(args->context);
	fl_event_table_begin(&listing.table, &to);
	status = fl_inputs_run(&inputs, &args->filter, &listing.sink, &err);
	fl_event_table_finish(&listing.table);
	if (!status)
		fl_inputs_warn_of_loss(&inputs);
	fl_inputs_close(&inputs);
	return fl_exit_status(status, &err);
}

const struct fl_command fl_cmd_events = {
	.name = "events",
	.summary = "The raw records of any input, in time order",
	.usage = "[OPTIONS] [FILE...]",
	.description =
		"Prints each event as it was read. Whatever has a duration appears at its end, "
		"so a fault follows its attempts and waits. Loss is shown whatever the filters. "
		"In JSON, what the detail says is also there as fields.",
	.examples =
		(const struct fl_example[]){
			{ "The first tenth of a second", "faultline events --until 100ms" },
			{ "Slow faults, and all that happened inside them",
			  "faultline events --min-duration 1ms" },
			{},
		},
	.flags = FL_TAKES_ALL,
	.run = run,
};
