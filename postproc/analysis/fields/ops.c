// SPDX-License-Identifier: GPL-2.0
/* The fields of forks, exits, mapping calls and reads. docs/ops.md describes them. */
#include <sys/mman.h>

#include "analysis/fields/common.h"
#include "analysis/fields/totals.h"
#include "analysis/latency/labels.h"

static bool is_one_of(const struct fl_subject *subject, u32 types)
{
	return BIT(subject->event->type) & types;
}

static struct fl_value get_op(struct fl_subject *subject)
{
	return fl_text_value(fl_op_name(subject->event->type));
}

static struct fl_value get_result(struct fl_subject *subject)
{
	return is_one_of(subject, BIT(FL_OP_EXIT)) ? FL_NO_VALUE : fl_get_result(subject);
}

static struct fl_value get_address(struct fl_subject *subject)
{
	if (!is_one_of(subject, FL_MAPPING_OPS))
		return FL_NO_VALUE;
	return fl_number_value(subject->event->mapping.address);
}

static struct fl_value get_length(struct fl_subject *subject)
{
	if (is_one_of(subject, FL_MAPPING_OPS))
		return fl_number_value(subject->event->mapping.length);
	if (is_one_of(subject, BIT(FL_OP_READ)))
		return fl_number_value(subject->event->read.length);
	return FL_NO_VALUE;
}

static struct fl_value get_new_address(struct fl_subject *subject)
{
	if (!is_one_of(subject, BIT(FL_OP_MREMAP) | BIT(FL_OP_BRK)))
		return FL_NO_VALUE;
	return fl_number_value(subject->event->mapping.new_address);
}

static struct fl_value get_new_length(struct fl_subject *subject)
{
	if (!is_one_of(subject, BIT(FL_OP_MREMAP)))
		return FL_NO_VALUE;
	return fl_number_value(subject->event->mapping.new_length);
}

static struct fl_value get_protection(struct fl_subject *subject)
{
	static const char *const names[] = {
		"---", "r--", "-w-", "rw-", "--x", "r-x", "-wx", "rwx"
	};

	if (!is_one_of(subject, BIT(FL_OP_MMAP) | BIT(FL_OP_MPROTECT)))
		return FL_NO_VALUE;
	return fl_text_value(
		names[subject->event->mapping.argument & (PROT_READ | PROT_WRITE | PROT_EXEC)]);
}

static struct fl_value get_advice(struct fl_subject *subject)
{
	if (!is_one_of(subject, BIT(FL_OP_MADVISE)))
		return FL_NO_VALUE;
	return fl_text_value(fl_advice_name(subject->event->mapping.argument));
}

static struct fl_value get_offset(struct fl_subject *subject)
{
	if (is_one_of(subject, BIT(FL_OP_READ)))
		return fl_number_value(subject->event->read.offset);
	if (is_one_of(subject, BIT(FL_OP_MMAP)) && subject->event->mapping.file)
		return fl_number_value(subject->event->mapping.offset);
	return FL_NO_VALUE;
}

static struct fl_value get_path(struct fl_subject *subject)
{
	return fl_text_value(is_one_of(subject, FL_READ_OPS) ? subject->event->read.path : NULL);
}

/* A look-up has no file yet, so its path stands in. */
static struct fl_value get_place(struct fl_subject *subject)
{
	struct fl_value place = fl_get_place(subject);

	return place.known ? place : get_path(subject);
}

static struct fl_value get_file(struct fl_subject *subject)
{
	struct fl_value file = fl_get_file(subject);

	return file.known ? file : get_path(subject);
}

static struct fl_value get_child_tid(struct fl_subject *subject)
{
	if (!is_one_of(subject, BIT(FL_OP_FORK)))
		return FL_NO_VALUE;
	return fl_id_value(subject->event->fork.child_tid);
}

static struct fl_value get_vfork(struct fl_subject *subject)
{
	if (!is_one_of(subject, BIT(FL_OP_FORK)))
		return FL_NO_VALUE;
	return fl_number_value(subject->event->fork.vfork);
}

static struct fl_value get_thread(struct fl_subject *subject)
{
	if (!is_one_of(subject, BIT(FL_OP_FORK)))
		return FL_NO_VALUE;
	return fl_number_value(subject->event->fork.thread);
}

static struct fl_value get_resident_bytes(struct fl_subject *subject)
{
	if (!is_one_of(subject, BIT(FL_OP_FORK)))
		return FL_NO_VALUE;
	return fl_number_value(subject->event->fork.resident_bytes);
}

/* What tells operations of one type apart, in a word. */
static struct fl_value get_how(struct fl_subject *subject)
{
	const struct fl_fork_detail *fork = &subject->event->fork;

	if (is_one_of(subject, BIT(FL_OP_FORK)))
		return fl_text_value(fork->thread ? "thread" : fork->vfork ? "vfork" : "process");
	if (is_one_of(subject, BIT(FL_OP_MADVISE)))
		return get_advice(subject);
	return get_protection(subject);
}

static const struct fl_field op_fields[] = {
	{ "op", "OP", FL_TYPE_TEXT, get_op, FL_SHOWN },
	{ "how", "HOW", FL_TYPE_TEXT, get_how, FL_FOR_PEOPLE | FL_SHOWN_IF_ROOM | FL_SPARSE },
	{ "result", "RESULT", FL_TYPE_RESULT, get_result, FL_SHOWN_IF_AMPLE_ROOM },
	{ "address", "ADDRESS", FL_TYPE_ADDRESS, get_address, FL_SHOWN_IF_AMPLE_ROOM | FL_SPARSE },
	{ "length", "LENGTH", FL_TYPE_SIZE, get_length, FL_SHOWN | FL_SPARSE },
	{ "new_address", "NEW ADDRESS", FL_TYPE_ADDRESS, get_new_address },
	{ "new_length", "NEW LENGTH", FL_TYPE_SIZE, get_new_length },
	{ "protection", "PROTECTION", FL_TYPE_TEXT, get_protection },
	{ "advice", "ADVICE", FL_TYPE_TEXT, get_advice },
	{ "file", "FILE", FL_TYPE_TEXT, get_file, FL_FLEETING | FL_LONG },
	{ "place", "FILE", FL_TYPE_TEXT, get_place,
	  FL_FOR_PEOPLE | FL_FLEETING | FL_SHOWN_IF_ROOM | FL_SPARSE | FL_LONG },
	{ "offset", "OFFSET", FL_TYPE_OFFSET, get_offset, FL_SHOWN_IF_AMPLE_ROOM | FL_SPARSE },
	{ "child_tid", "CHILD", FL_TYPE_INTEGER, get_child_tid },
	{ "vfork", "VFORK", FL_TYPE_BOOL, get_vfork },
	{ "thread", "THREAD", FL_TYPE_BOOL, get_thread },
	{ "resident_bytes", "RESIDENT", FL_TYPE_SIZE, get_resident_bytes },
	{ "phases", "MAIN PHASES", FL_TYPE_PHASES, fl_get_phases },
	{ "faults_inside", "INSIDE", FL_TYPE_COUNT, fl_get_faults_inside },
	{ "faults_inside_ns", "INSIDE TIME", FL_TYPE_DURATION, fl_get_faults_inside_ns },
	{},
};

static struct fl_identity identify_file(struct fl_subject *subject)
{
	const struct fl_file *file = fl_op_file(subject->event);
	const char *name = get_file(subject).text;

	if (name)
		name = fl_intern(subject->origin->recording->context, name);
	return (struct fl_identity){ (uintptr_t)name, file ? file->namesake : 0 };
}

static const struct fl_key keys[] = {
	{ "file", "file", "file_number", "place", identify_file },
	{},
};

const struct fl_entity fl_op_entity = {
	.plural = "operations",
	.ops = FL_ALL_OPS & ~(BIT(FL_OP_FAULT) | BIT(FL_OP_EXEC)),
	.fields = (const struct fl_field *const[]){ fl_input_fields, fl_time_fields,
						    fl_thread_fields, op_fields, fl_exe_fields,
						    fl_scope_fields, fl_file_identity_fields,
						    fl_caller_fields, fl_work_fields, NULL },
	.keys = (const struct fl_key *const[]){ keys, fl_common_keys, NULL },
	.totals = fl_op_totals,
};
