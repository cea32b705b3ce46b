// SPDX-License-Identifier: GPL-2.0
#include <faultline/mark.h>

#include "cli/command.h"
#include "record/module.h"

static int run(struct fl_args *args)
{
	if (args->operand_count != 1 || !*args->operands[0])
		return fl_usage_error("mark takes one name");
	if (strlen(args->operands[0]) > FAULTLINE_MARK_MAX)
		return fl_usage_error("a mark's name can have at most %d bytes",
				      FAULTLINE_MARK_MAX);
	fl_module_mark(args->operands[0]);
	return FL_EXIT_OK;
}

const struct fl_command fl_cmd_mark = {
	.name = "mark",
	.summary = "Start a named section of the running recording",
	.usage = "NAME",
	.description =
		"The section lasts until the next mark, and --during and --by section select it. "
		"Any task that is being recorded can mark, and so can root. With no recording it "
		"does nothing, and succeeds, so it can stay in a script.",
	.examples =
		(const struct fl_example[]){
			{ "Once a service has warmed up", "faultline mark steady" },
			{},
		},
	.run = run,
};
