// SPDX-License-Identifier: GPL-2.0
/*
 * frames DUMP: a line for each user-mode fault that has a stack, with its thread, its address,
 * "whole" or "cut", and then each frame as FILE+OFFSET. No command shows frames without names.
 * frames DUMP count: only how many of all faults' stacks are whole, and how many are cut.
 */
#include <err.h>
#include <stdio.h>

#include "input/open.h"

static void print(const struct fl_event *event)
{
	const struct fl_user_stack *stack = event->op.user_stack;

	printf("%d %llx %s", event->task->tid, event->op.fault.address,
	       stack->cut ? "cut" : "whole");
	for (const struct fl_code *code = stack->frames; code < stack->frames + stack->depth;
	     code++)
		printf(" %s+%llx", code->file ? code->file->path : "", code->offset);
	putchar('\n');
}

int main(int argc, char **argv)
{
	const struct fl_demand demand = { .types = ~0U };
	const struct fl_read_options options = {};
	struct fl_context context = {};
	const struct fl_event *event;
	struct fl_inputs inputs = {};
	struct fl_reader *reader;
	enum fl_status status;
	struct fl_error error;
	u64 counts[2] = {};

	if (fl_inputs_open(&context, &inputs, (const char *const *)argv + 1, 1, &options, &error))
		errx(1, "%s", error.text);
	reader = inputs.readers.items[0];
	status = reader->ops->start(reader, &demand, &error);
	while (!status && !(status = reader->ops->next(reader, &event, &error))) {
		if (event->type != FL_EVENT_FAULT || !event->op.user_stack)
			continue;
		counts[event->op.user_stack->cut]++;
		if (argc == 2 && event->op.fault.mode == FL_MODE_USER)
			print(event);
	}
	if (argc > 2)
		printf("%llu %llu\n", counts[false], counts[true]);
	if (status != FL_END)
		errx(1, "%s", error.text);
	fl_inputs_close(&inputs);
	fl_context_deinit(&context);
	return 0;
}
