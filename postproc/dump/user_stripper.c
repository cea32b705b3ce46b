// SPDX-License-Identifier: GPL-2.0
#include "dump/user_stripper.h"

#include "dump/user_records.h"

#define TASK_SLOT (FL_REC_TASK - FL_REC_CONTEXT)

/* How far a page that is being read has come. */
struct input {
	struct fl_page header;
	struct fl_cursor context[FL_CONTEXT_SLOTS];
	u64 full_time;
	s32 tid;
	bool after_stack; /* one has come since the last brief fault */
};

/* A record, and the context records that it leans on. */
struct item {
	struct fl_cursor record;
	u8 slots[3];
	u8 slot_count;
	u64 time; /* for a brief fault, its end */
	struct fl_rec_stack_id stack; /* zeros if it has none */
};

void fl_stack_stripper_flush(struct fl_stack_stripper *stripper)
{
	struct fl_page *header = &stripper->header;

	memcpy(stripper->page, header, sizeof(*header));
	fl_buf_add(&stripper->finished, stripper->page, header->size);
	header->size = 0;
}

static void start_page(struct fl_stack_stripper *stripper, struct fl_page header)
{
	fl_stack_stripper_flush(stripper);
	header.size = sizeof(header);
	header.events = 0;
	header.reserved = 0;
	stripper->header = header;
	stripper->full_time = header.first_time;
	memset(stripper->context, 0, sizeof(stripper->context));
}

static void append(struct fl_stack_stripper *stripper, const void *bytes, size_t size)
{
	memcpy(stripper->page + stripper->header.size, bytes, size);
	stripper->header.size += size;
}

/* A record's size is in its first bytes, so records of two sizes differ there. */
static bool has_context(const struct fl_stack_stripper *stripper, const struct input *in, u8 slot)
{
	const struct fl_cursor *record = &in->context[slot];
	size_t offset = stripper->context[slot], size = fl_cursor_left(record);

	return !size || (offset && offset + size <= stripper->header.size &&
			 !memcmp(stripper->page + offset, record->next, size));
}

static bool fits(const struct fl_stack_stripper *stripper, const struct input *in,
		 const struct item *item)
{
	size_t size = stripper->header.size + item->stack.head.size + fl_cursor_left(&item->record);
	s64 distance = (s64)(item->time - stripper->full_time);

	for (u8 i = 0; i < item->slot_count; i++)
		if (!has_context(stripper, in, item->slots[i]))
			size += fl_cursor_left(&in->context[item->slots[i]]);
	return size <= FL_PAGE_SIZE &&
	       (!(*item->record.next & FL_REC_BRIEF) || distance == (s32)distance);
}

/* False if it is too large even for a page of its own. */
static bool put(struct fl_stack_stripper *stripper, const struct input *in, const struct item *item)
{
	u8 type = *item->record.next;

	if (!fits(stripper, in, item)) {
		struct fl_page next = stripper->header;

		next.written_before += next.events;
		next.first_time = item->time;
		start_page(stripper, next);
		if (!fits(stripper, in, item))
			return false;
	}
	for (u8 i = 0; i < item->slot_count; i++) {
		const struct fl_cursor *record = &in->context[item->slots[i]];

		if (has_context(stripper, in, item->slots[i]))
			continue;
		stripper->context[item->slots[i]] = stripper->header.size;
		append(stripper, record->next, fl_cursor_left(record));
	}
	append(stripper, &item->stack, item->stack.head.size);
	append(stripper, item->record.next, fl_cursor_left(&item->record));
	if (type < FL_REC_CONTEXT)
		stripper->full_time = item->time;
	stripper->header.events += type < FL_REC_CONTEXT || (type & FL_REC_BRIEF);
	return true;
}

/* Zeros if @record has no stack. */
static struct fl_rec_stack_id stack_id_of(struct fl_stack_stripper *stripper,
					  const struct input *in, struct fl_cursor record)
{
	const struct fl_taken_stack *taken = fl_user_stacks_taken(stripper->stacks, in->tid, record,
								  in->full_time);

	if (!taken || !taken->id)
		return (struct fl_rec_stack_id){};
	return (struct fl_rec_stack_id){
		{ FL_REC_STACK_ID, taken->key.reason, sizeof(struct fl_rec_stack_id) }, taken->id
	};
}

static bool take_brief(struct fl_stack_stripper *stripper, struct input *in,
		       struct fl_cursor record)
{
	struct fl_rec_brief brief;
	struct item item;

	if (!fl_cursor_peek(&record, &brief))
		return false;
	item = (struct item){
		.record = record,
		.slots = { TASK_SLOT, FL_BRIEF_PLACE(brief.word),
			   FL_REC_CODE - FL_REC_CONTEXT + FL_BRIEF_CODE(brief.word) },
		.slot_count = 3,
		.time = fl_brief_end(&brief, in->full_time),
	};
	if (in->after_stack)
		item.stack = stack_id_of(stripper, in, record);
	in->after_stack = false;
	return put(stripper, in, &item);
}

static bool take_event(struct fl_stack_stripper *stripper, struct input *in,
		       struct fl_cursor record)
{
	struct item item = { record, { TASK_SLOT }, 1 };
	struct fl_rec_instant start;

	if (!fl_cursor_peek(&record, &start))
		return false;
	item.time = in->full_time = start.time;
	if (start.head.type == FL_REC_USER_STACK) {
		stripper->header.events++;
		stripper->header.reserved++;
		in->after_stack = true;
		return true;
	}
	item.stack = stack_id_of(stripper, in, record);
	return put(stripper, in, &item);
}

static bool take_record(struct fl_stack_stripper *stripper, struct input *in,
			struct fl_cursor record)
{
	u8 type = *record.next;
	struct fl_rec_task task;

	if (type & FL_REC_BRIEF)
		return take_brief(stripper, in, record);
	if (type < FL_REC_CONTEXT)
		return take_event(stripper, in, record);
	if (type == FL_REC_STACK_WORDS || type == FL_REC_CODE_MAP)
		return true;
	if (type == FL_REC_TASK && fl_cursor_peek(&record, &task))
		in->tid = task.tid;
	else if (type >= FL_REC_CODE + FL_CODES)
		return put(stripper, in, &(struct item){ record, { TASK_SLOT }, 1, in->full_time });
	in->context[type - FL_REC_CONTEXT] = record;
	return true;
}

/* What is missing between two pages is known from their headers, so both must stay. */
static bool follows_without_loss(const struct fl_page *page, const struct fl_page *before)
{
	return before->size && page->cpu == before->cpu &&
	       page->written_before == before->written_before + before->events &&
	       page->dropped_before == before->dropped_before;
}

enum fl_status fl_stack_stripper_add(struct fl_stack_stripper *stripper, struct fl_cursor *pages,
				     struct fl_error *err)
{
	while (fl_cursor_left(pages)) {
		struct fl_cursor records, record;
		struct input in = {};
		bool sound = true;

		if (!fl_take_page(pages, &in.header, &records))
			return fl_cursor_fail(pages, err, FL_E_CORRUPT, "a page is malformed");
		in.full_time = in.header.first_time;
		if (!follows_without_loss(&in.header, &stripper->header))
			start_page(stripper, in.header);
		stripper->header.last_time = FL_MAX(stripper->header.last_time,
						    in.header.last_time);
		while (sound && fl_cursor_left(&records))
			sound = fl_take_record(&records, &record) &&
				take_record(stripper, &in, record);
		if (!sound)
			return fl_cursor_fail(&records, err, FL_E_CORRUPT, "a record is malformed");
	}
	return FL_OK;
}

void fl_stack_stripper_deinit(struct fl_stack_stripper *stripper)
{
	fl_buf_deinit(&stripper->finished);
}
