// SPDX-License-Identifier: GPL-2.0
/* Ring pages with stack records, unwound and then stripped, as finishing a dump does. */
#include "fuzz.h"

#include "dump/user_records.h"
#include "dump/user_stripper.h"
#include "dump/user_unwinder.h"

static struct fl_binary *no_binary(struct fl_user_code *code, const struct fl_file *file)
{
	return NULL;
}

static void add_record(struct fl_buf *out, struct fl_cursor record)
{
	fl_buf_add(out, record.next, fl_cursor_left(&record));
}

/* Each event with all that it leans on, which is what a decoder would make of it. */
static void spell_out(struct fl_cursor records, u64 time, bool is_stripped, struct fl_buf *out)
{
	struct fl_cursor context[FL_REC_BRIEF] = {}, record;
	struct fl_rec_instant event;
	struct fl_rec_brief brief;

	while (fl_take_record(&records, &record)) {
		u8 type = *record.next;

		require(!is_stripped || (type != FL_REC_USER_STACK && type != FL_REC_STACK_WORDS &&
					 type != FL_REC_CODE_MAP));
		if ((type & FL_REC_BRIEF) && fl_cursor_peek(&record, &brief)) {
			u64 end = time + (s32)(brief.end - (u32)time);

			fl_buf_add(out, &end, sizeof(end));
			add_record(out, context[FL_REC_PLACE + FL_BRIEF_PLACE(brief.word)]);
			add_record(out, context[FL_REC_CODE + FL_BRIEF_CODE(brief.word)]);
		} else if (type < FL_REC_CONTEXT && fl_cursor_peek(&record, &event)) {
			time = event.time;
		} else {
			context[type] = record;
			continue;
		}
		if (type != FL_REC_USER_STACK) {
			add_record(out, context[FL_REC_TASK]);
			add_record(out, record);
		}
	}
}

static void spell_out_pages(struct fl_cursor pages, bool is_stripped, struct fl_buf *out)
{
	struct fl_cursor records;
	struct fl_page page;

	while (fl_take_page(&pages, &page, &records))
		spell_out(records, page.first_time, is_stripped, out);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct fl_context context = {};
	const struct fl_source source = { &context, "input" };
	const struct fl_dump dump = { .source = &source };
	const struct fl_cursor pages = fl_cursor_over(data, size, "input", 0);
	struct fl_user_code code = { .dump = &dump, .open = no_binary };
	struct fl_user_stacks stacks;
	struct fl_user_unwinder unwinder = { .stacks = &stacks, .code = &code };
	struct fl_stack_stripper stripper = { .stacks = &stacks };
	struct fl_buf before = {}, after = {};
	struct fl_cursor rest = pages;
	struct fl_error err;

	fl_user_stacks_init(&stacks, &context, &dump.files);
	fl_note_code_maps(&unwinder, pages);
	fl_unwind_pages(&unwinder, pages);
	fl_vec_for_each(taken, &stacks.taken)
		require(fl_user_stacks_get(&stacks, taken->id));
	if (!fl_stack_stripper_add(&stripper, &rest, &err)) {
		fl_stack_stripper_flush(&stripper);
		spell_out_pages(pages, false, &before);
		spell_out_pages(fl_cursor_over(stripper.finished.data, stripper.finished.size, NULL,
					       0),
				true, &after);
		require(before.size == after.size &&
			(!before.size || !memcmp(before.data, after.data, before.size)));
	}
	fl_user_unwinder_forget(&unwinder, size);
	fl_buf_deinit(&before);
	fl_buf_deinit(&after);
	fl_stack_stripper_deinit(&stripper);
	fl_user_unwinder_deinit(&unwinder);
	fl_user_code_deinit(&code);
	fl_user_stacks_deinit(&stacks);
	fl_context_deinit(&context);
	return 0;
}
