// SPDX-License-Identifier: GPL-2.0
#include "analysis/timeline/details.h"

#include "analysis/fields/common.h"
#include "analysis/latency/labels.h"
#include "analysis/timeline/phrases.h"
#include "model/callers.h"

struct exported_field {
	const struct fl_field *field;
	u64 usual; /* a number that is left out, to keep a trace small; or FL_UNKNOWN */
};

struct exported_fields {
	FL_VEC(struct exported_field) all;
};

static void begin_clause(struct fl_buf *text)
{
	fl_buf_add_string(text, text->size ? "; " : "");
}

static void pack_phrase(struct fl_details *details)
{
	if (details->text.size)
		fl_pack_text(&details->packer, "detail", fl_buf_string(&details->text));
	details->text.size = 0;
}

static void phrase_operation(struct fl_buf *text, const struct fl_operation *op)
{
	const struct fl_location *caller = fl_exact_caller(op);

	fl_add_subject(text, op->event);
	if (fl_op_has_failed(op->event)) {
		begin_clause(text);
		fl_buf_printf(text, "failed: %s", strerror((int)-(u32)op->event->result));
	}
	if (op->event->type == FL_OP_FAULT && op->event->fault.flags & FL_WAS_ATOMIC) {
		begin_clause(text);
		fl_buf_add_string(text, "no error: tried with faults off");
	} else if (op->why > FL_WHY_FIRST) {
		/* A first use is the usual reason, and is not worth a reader's time. */
		begin_clause(text);
		fl_buf_printf(text, "why: %s", fl_why_name(op->why));
	}
	if (caller && op->origin.recording->content & FL_HAS_USER_STACKS) {
		begin_clause(text);
		fl_buf_add_string(text, "by ");
		fl_add_function_name(text, caller->frame.function);
	}
}

static u64 usual_value(const struct fl_field *field)
{
	if (!strcmp(field->key, "file_number") || !strcmp(field->key, "exe_number"))
		return 1;
	for (const struct fl_field *work = fl_work_fields; work->key; work++)
		if (work == field)
			return 0;
	return FL_UNKNOWN;
}

/* A viewer has these already, as a slice's track, its times, or the slices inside it. */
static bool is_shown_otherwise(const struct fl_field *field)
{
	static const char *const keys[] = { "host",	"input",       "pid",  "tid",	"comm",
					    "start_ns", "duration_ns", "open", "phases" };

	for (size_t i = 0; i < ARRAY_SIZE(keys); i++)
		if (!strcmp(field->key, keys[i]))
			return true;
	return false;
}

static const struct exported_fields *exported_fields(struct fl_details *details,
						     const struct fl_entity *entity)
{
	struct exported_fields *exported = fl_map_get(&details->exported, (uintptr_t)entity, 0);

	if (likely(exported))
		return exported;
	exported = fl_calloc(1, sizeof(*exported));
	fl_for_each_field(field, entity->fields) {
		if (!(field->flags & FL_FOR_PEOPLE) && !is_shown_otherwise(field))
			*fl_vec_push(&exported->all) =
				(struct exported_field){ field, usual_value(field) };
	}
	fl_map_put(&details->exported, (uintptr_t)entity, 0, exported);
	return exported;
}

/* Stacks repeat, and so are worth interning. Command lines mostly do not. */
static void pack_list(struct fl_details *details, const struct fl_field *field,
		      struct fl_value value)
{
	struct fl_context *context = details->subject.origin->recording->context;
	struct fl_buf *text = &details->text;
	bool is_stack = field->type == FL_TYPE_STACK;

	for (u32 i = 0; i < value.count; i++) {
		fl_buf_add_string(text, !i ? "" : is_stack ? " < " : " ");
		if (is_stack)
			fl_buf_add_string(text, value.names[i]);
		else
			fl_add_shell_word(text, value.names[i]);
	}
	if (value.count && is_stack)
		fl_pack_name(&details->packer, field->key, fl_intern(context, fl_buf_string(text)));
	else if (value.count)
		fl_pack_text(&details->packer, field->key, fl_buf_string(text));
	text->size = 0;
}

static void pack_value(struct fl_details *details, const struct fl_field *field,
		       struct fl_value value)
{
	struct fl_context *context = details->subject.origin->recording->context;
	struct fl_packer *packer = &details->packer;

	if (fl_type_is_text(field->type))
		fl_pack_name(packer, field->key,
			     field->flags & FL_FLEETING ? fl_intern(context, value.text) :
							  value.text);
	else if (fl_type_is_list(field->type))
		pack_list(details, field, value);
	else if (field->type == FL_TYPE_BOOL)
		fl_pack_flag(packer, field->key, value.number);
	else if (field->type == FL_TYPE_ADDRESS)
		fl_pack_address(packer, field->key, value.number);
	else if (field->type == FL_TYPE_RESULT ||
		 (field->type == FL_TYPE_INTEGER && value.integer < 0))
		fl_pack_signed(packer, field->key, value.integer);
	else
		fl_pack_number(packer, field->key, value.number);
}

static void pack_fields(struct fl_details *details, const struct fl_entity *entity)
{
	const struct exported_fields *fields = exported_fields(details, entity);

	fl_vec_for_each(exported, &fields->all) {
		struct fl_value value = exported->field->get(&details->subject);

		if (value.known &&
		    (value.number != exported->usual || exported->usual == FL_UNKNOWN))
			pack_value(details, exported->field, value);
	}
}

void fl_describe_operation(struct fl_details *details, const struct fl_operation *op)
{
	if (details->as_phrase) {
		phrase_operation(&details->text, op);
		pack_phrase(details);
		return;
	}
	fl_subject_set_op(&details->subject, op);
	pack_fields(details, fl_entity_of(op->event->type));
	/* In the exports, a fault without a file has its region there. */
	if (op->event->type == FL_OP_FAULT && !fl_get_file(&details->subject).known)
		fl_pack_name(&details->packer, "file", fl_place_label(op->event));
}

static void phrase_wait(struct fl_buf *text, const struct fl_wait_event *event)
{
	if (event->preempted || event->time.open)
		return;
	fl_buf_printf(text, "woken by %s", fl_waker_label(event));
	if (!event->woken_by_interrupt && event->waker_tid != FL_NO_ID)
		fl_buf_printf(text, " (%d)", event->waker_tid);
	if (event->waker_call)
		fl_buf_printf(text, ", in %s", event->waker_call);
}

void fl_describe_wait(struct fl_details *details, const struct fl_wait *wait)
{
	const struct fl_wait_event *event = wait->event;

	if (details->as_phrase) {
		phrase_wait(&details->text, event);
		pack_phrase(details);
	} else if (event->preempted) {
		fl_pack_number(&details->packer, "blocked_ns", event->time.blocked_ns);
		fl_pack_number(&details->packer, "runnable_ns", event->time.runnable_ns);
	} else {
		fl_subject_set_wait(&details->subject, wait);
		pack_fields(details, &fl_wait_entity);
	}
}

void fl_describe_section(struct fl_details *details, const struct fl_section *section)
{
	const struct fl_task *task = section->origin.task;

	if (details->as_phrase) {
		fl_buf_printf(&details->text, "marked by %s (%d)", task->comm ?: "[unknown]",
			      task->tid);
		pack_phrase(details);
	} else {
		fl_pack_name(&details->packer, "comm", task->comm);
		fl_pack_signed(&details->packer, "tid", task->tid);
	}
}

const char *fl_describe_task_event(struct fl_details *details, const struct fl_event *event)
{
	struct fl_packer *packer = &details->packer;

	switch (event->type) {
	case FL_EVENT_FORK:
		fl_pack_signed(packer, "child_pid", event->fork.pid);
		fl_pack_signed(packer, "child_tid", event->fork.tid);
		break;
	case FL_EVENT_EXIT:
		fl_pack_signed(packer, "status", event->exit.status);
		fl_pack_flag(packer, "last_thread", event->exit.last);
		break;
	case FL_EVENT_RENAME:
		fl_pack_name(packer, "comm", event->rename.comm);
		break;
	default:
		return NULL;
	}
	return fl_event_type_name(event->type);
}

void fl_details_deinit(struct fl_details *details)
{
	struct exported_fields *exported;

	fl_map_for_each(exported, &details->exported) {
		fl_vec_deinit(&exported->all);
		free(exported);
	}
	fl_map_deinit(&details->exported);
	fl_subject_deinit(&details->subject);
	fl_packer_deinit(&details->packer);
	fl_buf_deinit(&details->text);
}
