// SPDX-License-Identifier: GPL-2.0
/* The fields of an exec, which comes from the settled callback. docs/execs.md describes them. */
#include "analysis/fields/common.h"
#include "analysis/fields/totals.h"
#include "analysis/latency/labels.h"

static struct fl_value get_path(struct fl_subject *subject)
{
	const char *path = subject->event->exec.path;

	return fl_text_value(path || !subject->for_totals ? path : FL_UNKNOWN_LABEL);
}

static struct fl_value get_interpreter(struct fl_subject *subject)
{
	return fl_text_value(subject->event->exec.interpreter);
}

static struct fl_value get_old_tid(struct fl_subject *subject)
{
	return fl_id_value(subject->event->exec.old_tid);
}

static struct fl_value get_faults_after(struct fl_subject *subject)
{
	return fl_number_value(subject->op->faults_after.count);
}

static struct fl_value get_faults_after_ns(struct fl_subject *subject)
{
	return fl_number_value(subject->op->faults_after.total_ns);
}

static struct fl_value get_argv(struct fl_subject *subject)
{
	return fl_argv_value(subject, subject->event->exec.argv, subject->event->exec.argv_size);
}

static struct fl_value get_argv_cut(struct fl_subject *subject)
{
	const struct fl_exec_detail *exec = &subject->event->exec;

	return exec->argv ? fl_number_value(exec->argv_cut) : FL_NO_VALUE;
}

static struct fl_value get_loader(struct fl_subject *subject)
{
	return fl_number_value(subject->op->loader_ns);
}

static struct fl_value get_command(struct fl_subject *subject)
{
	subject->text.size = 0;
	fl_add_command_label(&subject->text, &subject->event->exec);
	return fl_text_value(fl_buf_string(&subject->text));
}

static struct fl_value get_script(struct fl_subject *subject)
{
	struct fl_exec_detail without_arguments = subject->event->exec;

	without_arguments.argv = NULL;
	subject->text.size = 0;
	fl_add_command_label(&subject->text, &without_arguments);
	return fl_text_value(fl_buf_string(&subject->text));
}

static const struct fl_field exec_fields[] = {
	{ "path", "PATH", FL_TYPE_TEXT, get_path, FL_FLEETING | FL_LONG },
	{ "interpreter", "INTERPRETER", FL_TYPE_TEXT, get_interpreter, FL_FLEETING | FL_LONG },
	{ "result", "RESULT", FL_TYPE_RESULT, fl_get_result, FL_SHOWN },
	{ "old_tid", "OLD TID", FL_TYPE_INTEGER, get_old_tid },
	{ "faults_inside", "INSIDE", FL_TYPE_COUNT, fl_get_faults_inside, FL_SHOWN_IF_AMPLE_ROOM },
	{ "faults_inside_ns", "INSIDE TIME", FL_TYPE_DURATION, fl_get_faults_inside_ns },
	{ "faults_after", "AFTER", FL_TYPE_COUNT, get_faults_after, FL_SHOWN_IF_ROOM },
	{ "faults_after_ns", "AFTER TIME", FL_TYPE_DURATION, get_faults_after_ns,
	  FL_SHOWN_IF_ROOM },
	{ "phases", "MAIN PHASES", FL_TYPE_PHASES, fl_get_phases, FL_SHOWN_IF_AMPLE_ROOM },
	{ "argv", "ARGUMENTS", FL_TYPE_WORDS, get_argv, FL_FLEETING | FL_LONG },
	{ "argv_cut", "CUT", FL_TYPE_BOOL, get_argv_cut },
	{ "loader_ns", "LOADER", FL_TYPE_DURATION, get_loader, FL_SHOWN_IF_ROOM | FL_SPARSE },
	{},
};

static const struct fl_field command_fields[] = {
	{ "command", "COMMAND", FL_TYPE_TEXT, get_command,
	  FL_FOR_PEOPLE | FL_FLEETING | FL_SHOWN | FL_COMMAND_LINE },
	{ "script", "PATH", FL_TYPE_TEXT, get_script, FL_FOR_PEOPLE | FL_FLEETING | FL_LONG },
	{},
};

static const struct fl_key keys[] = {
	{ "path", "path", NULL, "script" },
	{},
};

const struct fl_entity fl_exec_entity = {
	.plural = "execs",
	.ops = BIT(FL_OP_EXEC),
	.fields = (const struct fl_field *const[]){ fl_input_fields, fl_time_fields,
						    fl_thread_fields, exec_fields, fl_exe_fields,
						    fl_scope_fields, fl_caller_fields,
						    fl_work_fields, command_fields, NULL },
	.keys = (const struct fl_key *const[]){ keys, fl_common_keys, NULL },
	.totals = fl_exec_totals,
};
