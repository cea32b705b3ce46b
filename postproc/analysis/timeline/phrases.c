// SPDX-License-Identifier: GPL-2.0
#include "analysis/timeline/phrases.h"

#include <ctype.h>
#include <sys/mman.h>
#include <sys/wait.h>

#include "analysis/latency/labels.h"
#include "base/text.h"

static void add_fault(struct fl_buf *out, const struct fl_op_event *op)
{
	const struct fl_fault_detail *fault = &op->fault;

	fl_buf_printf(out, "0x%llx in %s", fault->address, fl_place_label(op));
	if (fault->offset != FL_UNKNOWN)
		fl_buf_printf(out, "+0x%llx", fault->offset);
	if (fault->mode != FL_MODE_USER)
		fl_buf_printf(out, ", %s", fl_mode_name(fault->mode));
	if (fault->retries)
		fl_buf_printf(out, ", %u %s", fault->retries,
			      fault->retries > 1 ? "retries" : "retry");
}

static void add_exec(struct fl_buf *out, const struct fl_op_event *op)
{
	if (op->exec.argv)
		fl_add_command_line(out, &op->exec);
	else if (op->exec.interpreter && !fl_op_has_failed(op))
		fl_buf_printf(out, "run by %s", op->exec.interpreter);
}

static void add_fork(struct fl_buf *out, const struct fl_op_event *op)
{
	const struct fl_fork_detail *fork = &op->fork;

	fl_buf_add_string(out, fork->thread ? "new thread" : "new process");
	if (fork->child_tid != FL_NO_ID)
		fl_buf_printf(out, " %d", fork->child_tid);
	if (fork->vfork)
		fl_buf_add_string(out, ", by vfork");
	else if (!fork->thread && fork->resident_bytes && fork->resident_bytes != FL_UNKNOWN)
		fl_buf_printf(out, ", from a parent with %s resident",
			      fl_format_size(fork->resident_bytes).text);
}

static void add_exit(struct fl_buf *out, const struct fl_op_event *op)
{
	int status = op->result;

	if (op->time.open)
		return;
	if (WIFEXITED(status))
		fl_buf_printf(out, "status %d", WEXITSTATUS(status));
	else if (sigabbrev_np(WTERMSIG(status)))
		fl_buf_printf(out, "killed by SIG%s", sigabbrev_np(WTERMSIG(status)));
	else
		fl_buf_printf(out, "killed by signal %d", WTERMSIG(status));
}

static void add_range(struct fl_buf *out, u64 address, u64 length)
{
	fl_buf_add_string(out, fl_format_size(length).text);
	if (address != FL_UNKNOWN)
		fl_buf_printf(out, " at 0x%llx", address);
}

static void add_mapping(struct fl_buf *out, const struct fl_op_event *op)
{
	const struct fl_mapping_detail *mapping = &op->mapping;
	u32 protection = mapping->argument;

	add_range(out, mapping->address, mapping->length);
	if (op->type == FL_OP_MMAP || op->type == FL_OP_MPROTECT)
		fl_buf_printf(out, ", %c%c%c", protection & PROT_READ ? 'r' : '-',
			      protection & PROT_WRITE ? 'w' : '-',
			      protection & PROT_EXEC ? 'x' : '-');
	if (mapping->file && mapping->file->path)
		fl_buf_printf(out, ", of %s+0x%llx", mapping->file->path, mapping->offset);
	if (op->type == FL_OP_MMAP && mapping->flags & MAP_POPULATE)
		fl_buf_add_string(out, ", MAP_POPULATE");
	if (op->type == FL_OP_MADVISE) {
		fl_buf_add_string(out, ", ");
		fl_add_advice(out, mapping->argument);
	}
	if (op->type == FL_OP_MREMAP && !op->result && !op->time.open) {
		fl_buf_add_string(out, ", to ");
		add_range(out, mapping->new_address, mapping->new_length);
	}
}

static void add_brk(struct fl_buf *out, const struct fl_op_event *op)
{
	const struct fl_mapping_detail *mapping = &op->mapping;

	if (op->time.open)
		return;
	if (!mapping->length)
		fl_buf_add_string(out, "heap unchanged");
	else
		fl_buf_printf(out, "heap %s by %s",
			      mapping->new_address > mapping->address ? "grew" : "shrank",
			      fl_format_size(mapping->length).text);
}

static void add_read(struct fl_buf *out, const struct fl_op_event *op)
{
	const struct fl_read_detail *read = &op->read;
	const char *path = read->file ? read->file->path : read->path;

	if (op->type == FL_OP_READ && read->offset != FL_UNKNOWN)
		fl_buf_printf(out, "%s of %s+0x%llx", fl_format_size(read->length).text,
			      path ?: "[unknown]", read->offset);
	else if (path)
		fl_buf_add_string(out, path);
}

void fl_add_subject(struct fl_buf *out, const struct fl_op_event *op)
{
	static void (*const describers[FL_OP_COUNT])(struct fl_buf *,
						     const struct fl_op_event *) = {
		[FL_OP_FAULT] = add_fault,     [FL_OP_EXEC] = add_exec,
		[FL_OP_FORK] = add_fork,       [FL_OP_EXIT] = add_exit,
		[FL_OP_MMAP] = add_mapping,    [FL_OP_MUNMAP] = add_mapping,
		[FL_OP_MREMAP] = add_mapping,  [FL_OP_MPROTECT] = add_mapping,
		[FL_OP_MADVISE] = add_mapping, [FL_OP_BRK] = add_brk,
		[FL_OP_READ] = add_read,       [FL_OP_LOOKUP] = add_read,
		[FL_OP_READDIR] = add_read,
	};

	if (describers[op->type])
		describers[op->type](out, op);
}

bool fl_op_has_failed(const struct fl_op_event *op)
{
	return op->result && !op->time.open && op->type != FL_OP_EXIT;
}

void fl_add_command_line(struct fl_buf *out, const struct fl_exec_detail *exec)
{
	for (size_t at = 0; at < exec->argv_size; at += strlen(exec->argv + at) + 1) {
		fl_buf_add_string(out, at ? " " : "");
		fl_add_shell_word(out, exec->argv + at);
	}
	fl_buf_add_string(out, exec->argv_cut ? " ..." : "");
}

void fl_add_advice(struct fl_buf *out, u32 advice)
{
	const char *name = fl_advice_name(advice);

	if (!strcmp(name, "other")) {
		fl_buf_printf(out, "advice %u", advice);
		return;
	}
	fl_buf_add_string(out, "MADV_");
	for (; *name; name++)
		fl_buf_add_byte(out, toupper(*name));
}

void fl_add_function_name(struct fl_buf *out, const struct fl_function *function)
{
	if (function->flags & FL_FUNCTION_UNKNOWN && !(function->flags & FL_FUNCTION_KERNEL) &&
	    function->module)
		fl_buf_printf(out, "%s+", basename(function->module));
	fl_buf_add_string(out, function->name);
}
