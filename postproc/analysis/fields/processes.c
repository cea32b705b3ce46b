// SPDX-License-Identifier: GPL-2.0
/* The fields of a process in the tree. docs/execs.md describes them. */
#include <sys/wait.h>

#include "analysis/fields/common.h"
#include "analysis/latency/labels.h"
#include "analysis/latency/process_tree.h"

/* Deeper processes are drawn at this depth, or a long chain would make the output quadratic. */
#define MAX_DRAWN_DEPTH 40

static const struct fl_tree_node *node_of(const struct fl_subject *subject)
{
	return subject->item;
}

/* The exec that started its last program; all zeros if there was none. */
static const struct fl_tree_exec *exec_of(const struct fl_subject *subject)
{
	static const struct fl_tree_exec none;

	return node_of(subject)->last_success ?: &none;
}

static struct fl_value get_host(struct fl_subject *subject)
{
	return fl_text_value(node_of(subject)->recording->host);
}

static struct fl_value get_input(struct fl_subject *subject)
{
	return fl_text_value(node_of(subject)->recording->name);
}

static struct fl_value get_pid(struct fl_subject *subject)
{
	return fl_id_value(node_of(subject)->pid);
}

static struct fl_value get_ppid(struct fl_subject *subject)
{
	const struct fl_tree_node *node = node_of(subject);

	return fl_id_value(node->parent ? node->parent->pid : node->ppid);
}

static struct fl_value get_depth(struct fl_subject *subject)
{
	return fl_number_value(node_of(subject)->depth);
}

static struct fl_value get_comm(struct fl_subject *subject)
{
	return fl_text_value(node_of(subject)->comm);
}

static struct fl_value get_path(struct fl_subject *subject)
{
	return fl_text_value(exec_of(subject)->path);
}

static struct fl_value get_interpreter(struct fl_subject *subject)
{
	return fl_text_value(exec_of(subject)->interpreter);
}

static struct fl_value get_exe(struct fl_subject *subject)
{
	return fl_text_value(node_of(subject)->exe);
}

static struct fl_value get_start(struct fl_subject *subject)
{
	return fl_number_value(node_of(subject)->start_ns);
}

static struct fl_value get_end(struct fl_subject *subject)
{
	return fl_number_value(node_of(subject)->end_ns);
}

static struct fl_value get_duration(struct fl_subject *subject)
{
	const struct fl_tree_node *node = node_of(subject);

	if (node->end_ns == FL_UNKNOWN || node->start_ns > node->end_ns)
		return FL_NO_VALUE;
	return fl_number_value(node->end_ns - node->start_ns);
}

static struct fl_value get_exit_code(struct fl_subject *subject)
{
	const struct fl_tree_node *node = node_of(subject);

	if (node->end_ns == FL_UNKNOWN || !WIFEXITED(node->status))
		return FL_NO_VALUE;
	return fl_integer_value(WEXITSTATUS(node->status));
}

static struct fl_value get_signal(struct fl_subject *subject)
{
	const struct fl_tree_node *node = node_of(subject);

	if (node->end_ns == FL_UNKNOWN || !WIFSIGNALED(node->status))
		return FL_NO_VALUE;
	return fl_integer_value(WTERMSIG(node->status));
}

static struct fl_value get_fate(struct fl_subject *subject)
{
	struct fl_value signal = get_signal(subject), code = get_exit_code(subject);
	const char *name = signal.known ? sigabbrev_np((int)signal.integer) : NULL;

	if (name)
		return fl_printed_value(subject, "SIG%s", name);
	if (signal.known)
		return fl_printed_value(subject, "SIG%lld", signal.integer);
	return code.known ? fl_printed_value(subject, "%lld", code.integer) : FL_NO_VALUE;
}

static struct fl_value get_faults(struct fl_subject *subject)
{
	return fl_number_value(node_of(subject)->own.faults.count);
}

static struct fl_value get_fault_ns(struct fl_subject *subject)
{
	return fl_number_value(node_of(subject)->own.faults.total_ns);
}

static struct fl_value get_execs(struct fl_subject *subject)
{
	return fl_number_value(node_of(subject)->own.execs);
}

static struct fl_value get_exec_ns(struct fl_subject *subject)
{
	return fl_number_value(node_of(subject)->own.exec_ns);
}

static struct fl_value get_total_faults(struct fl_subject *subject)
{
	return fl_number_value(node_of(subject)->total.faults.count);
}

static struct fl_value get_total_fault_ns(struct fl_subject *subject)
{
	return fl_number_value(node_of(subject)->total.faults.total_ns);
}

static struct fl_value get_total_execs(struct fl_subject *subject)
{
	return fl_number_value(node_of(subject)->total.execs);
}

static struct fl_value get_total_exec_ns(struct fl_subject *subject)
{
	return fl_number_value(node_of(subject)->total.exec_ns);
}

static struct fl_value get_cgroup(struct fl_subject *subject)
{
	return fl_text_value(node_of(subject)->cgroup);
}

static struct fl_value get_ns_pid(struct fl_subject *subject)
{
	return fl_id_value(node_of(subject)->ns_pid ?: FL_NO_ID);
}

static struct fl_value get_section(struct fl_subject *subject)
{
	return fl_text_value(node_of(subject)->section);
}

static struct fl_value get_argv(struct fl_subject *subject)
{
	return fl_argv_value(subject, exec_of(subject)->argv, exec_of(subject)->argv_size);
}

static struct fl_value get_argv_cut(struct fl_subject *subject)
{
	return exec_of(subject)->argv ? fl_number_value(exec_of(subject)->argv_cut) : FL_NO_VALUE;
}

static struct fl_value get_loader(struct fl_subject *subject)
{
	return node_of(subject)->last_success ? fl_number_value(exec_of(subject)->loader_ns) :
						FL_NO_VALUE;
}

static void add_branches(struct fl_buf *out, const struct fl_tree_node *node)
{
	const char *parts[MAX_DRAWN_DEPTH];
	u32 depth = 0;

	for (; node->parent && depth < MAX_DRAWN_DEPTH; depth++, node = node->parent) {
		if (node->next_sibling)
			parts[depth] = depth ? "| " : "|-";
		else
			parts[depth] = depth ? "  " : "`-";
	}
	while (depth--)
		fl_buf_add_string(out, parts[depth]);
}

static struct fl_value get_process(struct fl_subject *subject)
{
	const struct fl_tree_node *node = node_of(subject);
	const struct fl_tree_exec *exec = exec_of(subject);
	struct fl_exec_detail program = {
		.path = node->last_success ? exec->path : node->comm,
		.interpreter = exec->interpreter,
		.argv = exec->argv,
		.argv_size = exec->argv_size,
		.argv_cut = exec->argv_cut,
	};

	subject->text.size = 0;
	add_branches(&subject->text, node);
	/* The arguments are what tells processes apart, and a long path would crowd them out. */
	if (program.argv && program.path && !program.interpreter)
		program.path = basename(program.path);
	fl_add_command_label(&subject->text, &program);
	return fl_text_value(fl_buf_string(&subject->text));
}

static const struct fl_field process_fields[] = {
	{ "host", "HOST", FL_TYPE_TEXT, get_host },
	{ "input", "INPUT", FL_TYPE_TEXT, get_input },
	{ "pid", "PID", FL_TYPE_INTEGER, get_pid, FL_SHOWN },
	{ "ppid", "PPID", FL_TYPE_INTEGER, get_ppid },
	{ "depth", "DEPTH", FL_TYPE_INTEGER, get_depth },
	{ "comm", "COMM", FL_TYPE_TEXT, get_comm },
	{ "path", "PATH", FL_TYPE_TEXT, get_path },
	{ "interpreter", "INTERPRETER", FL_TYPE_TEXT, get_interpreter },
	{ "exe", "PROGRAM", FL_TYPE_TEXT, get_exe },
	{ "start_ns", "START", FL_TYPE_TIME, get_start, FL_SHOWN_IF_AMPLE_ROOM },
	{ "end_ns", "END", FL_TYPE_TIME, get_end },
	{ "duration_ns", "LIVED", FL_TYPE_DURATION, get_duration, FL_SHOWN_IF_ROOM },
	{ "exit_code", "EXIT CODE", FL_TYPE_INTEGER, get_exit_code },
	{ "signal", "SIGNAL", FL_TYPE_INTEGER, get_signal },
	{ "fate", "EXIT", FL_TYPE_TEXT, get_fate, FL_FOR_PEOPLE | FL_FLEETING | FL_SHOWN_IF_ROOM },
	{ "faults", "FAULTS", FL_TYPE_COUNT, get_faults, FL_SHOWN },
	{ "fault_ns", "TIME", FL_TYPE_DURATION, get_fault_ns, FL_SHOWN },
	{ "execs", "EXECS", FL_TYPE_COUNT, get_execs },
	{ "exec_ns", "EXEC", FL_TYPE_DURATION, get_exec_ns, FL_SHOWN },
	{ "total_faults", "ALL FAULTS", FL_TYPE_COUNT, get_total_faults, FL_SHOWN_IF_AMPLE_ROOM },
	{ "total_fault_ns", "ALL TIME", FL_TYPE_DURATION, get_total_fault_ns, FL_SHOWN_IF_ROOM },
	{ "total_execs", "ALL EXECS", FL_TYPE_COUNT, get_total_execs },
	{ "total_exec_ns", "ALL EXEC", FL_TYPE_DURATION, get_total_exec_ns,
	  FL_SHOWN_IF_AMPLE_ROOM },
	{ "cgroup", "CGROUP", FL_TYPE_CGROUP, get_cgroup },
	{ "ns_pid", "NS PID", FL_TYPE_INTEGER, get_ns_pid },
	{ "section", "SECTION", FL_TYPE_TEXT, get_section },
	{ "argv", "ARGUMENTS", FL_TYPE_WORDS, get_argv, FL_FLEETING },
	{ "argv_cut", "CUT", FL_TYPE_BOOL, get_argv_cut },
	{ "loader_ns", "LOADER", FL_TYPE_DURATION, get_loader, FL_SHOWN_IF_ROOM | FL_SPARSE },
	{ "process", "PROCESS", FL_TYPE_TEXT, get_process,
	  FL_FOR_PEOPLE | FL_FLEETING | FL_SHOWN | FL_COMMAND_LINE },
	{},
};

const struct fl_entity fl_process_entity = {
	.plural = "processes",
	.fields = (const struct fl_field *const[]){ process_fields, NULL },
};
