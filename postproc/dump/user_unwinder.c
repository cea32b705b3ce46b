// SPDX-License-Identifier: GPL-2.0
#include "dump/user_unwinder.h"

#include "dump/user_records.h"
#include "symbols/unwind.h"

/* For how long a live reader keeps a stack that was taken at its subject's start. */
#define OPEN_SUBJECT_MS 60000

_Static_assert(FL_STACK_REGISTERS == FL_REGISTER_COUNT && FL_REGISTER_IP == FL_REG_IP,
	       "the module's registers are in the unwinder's order");

/* A CPU's copy of the stack bytes that it has written. */
struct image {
	bool is_good;
	u64 next_sequence;
	u8 bytes[2 * FL_STACK_IMAGE_SIZE]; /* twice over, so that no stack wraps round */
};

struct thread {
	struct fl_rec_task task;
	struct fl_task_tail tail;
	bool is_known;
};

struct finder {
	struct fl_code_finder base;
	struct fl_user_unwinder *unwinder;
	const struct fl_code_map *map;
	bool is_32bit;
};

/* Some JITs map their code twice, from a memfd or shared memory, to write it and to run it. */
static bool is_memory(const struct fl_file *file)
{
	return !strncmp(file->path, "/memfd:", strlen("/memfd:")) ||
	       !strcmp(file->path, "/dev/zero");
}

static bool find_mapping(struct fl_code_finder *base, u64 address, struct fl_code_mapping *mapping)
{
	struct finder *finder = container_of(base, struct finder, base);
	const struct fl_code_range *range = fl_code_map_find(finder->map, address);
	struct fl_user_unwinder *unwinder = finder->unwinder;
	const struct fl_file *file = NULL;

	if (!range)
		return false;
	if (range->flags & (FL_CODE_FILE | FL_CODE_VDSO)) {
		if (range->flags & FL_CODE_FILE)
			file = fl_map_get(unwinder->stacks->files, range->file, 0);
		else if (!finder->is_32bit) /* only the 64-bit vDSO is saved */
			file = &unwinder->stacks->vdso;
		if (!file)
			return false;
	}
	*mapping = (struct fl_code_mapping){ range->start, range->end, range->offset, file };
	if (file)
		mapping->binary = fl_user_code_binary(unwinder->code, file);
	mapping->jit = !file || (!mapping->binary && is_memory(file));
	if (mapping->jit)
		mapping->file = NULL;
	return true;
}

static void unwind_stack(struct fl_user_unwinder *unwinder, const struct image *image,
			 const struct thread *thread, const struct fl_rec_user_stack *record)
{
	struct fl_thread_state state = { .is_32bit = record->head.flags & FL_STACK_32_BIT };
	struct finder finder = { { find_mapping },
				 unwinder,
				 fl_code_maps_get(&unwinder->maps, record->code_map),
				 state.is_32bit };
	struct fl_user_place places[FL_MAX_USER_FRAMES];
	struct fl_code frames[FL_MAX_USER_FRAMES];
	struct fl_code_mapping leaf;
	bool cut, has_jit = false;
	u32 depth;

	for (int i = 0; i < FL_REGISTER_COUNT; i++)
		fl_set_register(&state, i, record->registers[i]);
	if (image->is_good && record->size <= FL_STACK_IMAGE_SIZE) {
		state.stack = image->bytes + record->address % FL_STACK_IMAGE_SIZE;
		state.stack_size = record->size;
		state.stack_address = record->address;
	}
	depth = fl_unwind(&state, &finder.base, frames, &cut);
	for (u32 i = 0; i < depth; i++) {
		/* Only the leaf can be in no mapping at all. */
		bool is_jit = !frames[i].file &&
			      (depth > 1 || find_mapping(&finder.base, frames[i].address, &leaf));

		places[i] = fl_user_place_of(&frames[i], is_jit ? thread->task.pid : 0);
		has_jit |= is_jit;
	}
	if (has_jit)
		fl_user_code_note_jit(unwinder->code, &thread->task, &thread->tail, record->uid);
	*fl_vec_push(&unwinder->stacks->taken) = (struct fl_taken_stack){
		{ record->subject_start, thread->task.tid, record->subject, record->reason },
		fl_user_stacks_add(unwinder->stacks, places, depth, cut),
	};
}

static void apply_words(struct image *image, struct fl_cursor record)
{
	struct fl_rec_stack_words words;
	size_t size;

	if (!fl_cursor_read(&record, &words))
		return;
	size = fl_cursor_left(&record);
	if (words.head.flags & FL_WORDS_RESET) {
		memset(image->bytes, 0, sizeof(image->bytes));
		image->is_good = true;
	}
	if (words.offset + size > FL_STACK_IMAGE_SIZE) {
		image->is_good = false;
		return;
	}
	memcpy(image->bytes + words.offset, record.next, size);
	memcpy(image->bytes + words.offset + FL_STACK_IMAGE_SIZE, record.next, size);
}

/* @stack is the page's previous one, or zeros, and keeps the registers that are repeated. */
static bool read_stack(struct fl_cursor record, struct fl_rec_user_stack *stack)
{
	if (!fl_cursor_copy(&record, stack, offsetof(struct fl_rec_user_stack, registers)))
		return false;
	for (int i = 0; i < FL_STACK_REGISTERS; i++)
		if (!(stack->repeated & BIT(i)) && !fl_cursor_read(&record, &stack->registers[i]))
			return false;
	return true;
}

static void unwind_page(struct fl_user_unwinder *unwinder, struct image *image,
			struct fl_cursor records)
{
	struct fl_rec_user_stack stack = {};
	struct thread thread = {};
	bool knows_registers = true;
	struct fl_cursor record;

	while (fl_take_record(&records, &record)) {
		switch (*record.next) {
		case FL_REC_TASK:
			thread.is_known = fl_cursor_read(&record, &thread.task);
			if (!fl_cursor_read(&record, &thread.tail))
				thread.tail = (struct fl_task_tail){};
			break;
		case FL_REC_STACK_WORDS:
			apply_words(image, record);
			break;
		case FL_REC_USER_STACK:
			knows_registers &= read_stack(record, &stack);
			if (thread.is_known && knows_registers)
				unwind_stack(unwinder, image, &thread, &stack);
			break;
		}
	}
	if (fl_cursor_left(&records))
		image->is_good = false;
}

void fl_unwind_pages(struct fl_user_unwinder *unwinder, struct fl_cursor pages)
{
	struct fl_cursor records;
	struct fl_page page;

	while (fl_take_page(&pages, &page, &records)) {
		u32 cpu = FL_MIN(page.cpu, FL_MAX_CPUS);
		struct image *image = fl_map_get(&unwinder->images, cpu, 0);

		if (!image) {
			image = fl_malloc(sizeof(*image));
			image->is_good = false;
			fl_map_put(&unwinder->images, cpu, 0, image);
		}
		if (image->is_good && page.cpu != FL_NO_CPU &&
		    page.sequence != image->next_sequence)
			image->is_good = false;
		image->next_sequence = page.sequence + 1;
		unwind_page(unwinder, image, records);
	}
}

void fl_note_code_maps(struct fl_user_unwinder *unwinder, struct fl_cursor pages)
{
	struct fl_cursor records, record;
	struct fl_page page;

	while (fl_take_page(&pages, &page, &records))
		while (fl_take_record(&records, &record))
			if (*record.next == FL_REC_CODE_MAP)
				fl_code_maps_add(&unwinder->maps, record);
}

static void drop_images(struct fl_user_unwinder *unwinder)
{
	struct image *image;

	fl_map_for_each(image, &unwinder->images)
		free(image);
	fl_map_deinit(&unwinder->images);
}

static void for_all_pages(struct fl_user_unwinder *unwinder,
			  void (*step)(struct fl_user_unwinder *unwinder, struct fl_cursor pages))
{
	const struct fl_dump *dump = unwinder->code->dump;
	struct fl_page_store store = {};
	struct fl_cursor pages;
	struct fl_error err;
	u64 done = 0;

	fl_vec_for_each(ring, &dump->rings) {
		fl_vec_for_each(chunk, &(*ring)->chunks) {
			if (fl_dump_load_pages(dump, chunk, &store, &pages, &err))
				drop_images(unwinder);
			else
				step(unwinder, pages);
			fl_source_release(dump->source, chunk->offset,
					  sizeof(chunk->header) + chunk->header.size);
			done += chunk->header.size;
			if (step == fl_unwind_pages)
				fl_progress(dump->source->context, "unwinding stacks: %llu%%",
					    done * 100 / dump->source->size);
		}
		drop_images(unwinder);
	}
	fl_page_store_deinit(&store);
}

void fl_unwind_dump(struct fl_user_unwinder *unwinder)
{
	for_all_pages(unwinder, fl_note_code_maps);
	for_all_pages(unwinder, fl_unwind_pages);
	fl_code_maps_deinit(&unwinder->maps);
	fl_progress_clear(unwinder->stacks->context);
}

void fl_user_unwinder_forget(struct fl_user_unwinder *unwinder, u64 ticks)
{
	u64 patience = OPEN_SUBJECT_MS * unwinder->code->dump->info.ticks_per_ms;
	struct fl_user_stacks *stacks = unwinder->stacks;
	size_t kept = 0;

	/* A stack that was sampled was taken at its subject's end, which has been decoded. */
	fl_vec_for_each(taken, &stacks->taken) {
		bool may_be_open = taken->key.reason != FL_TAKEN_SAMPLED &&
				   taken->key.subject != FL_SUBJECT_SAMPLE;

		if (taken->key.start + (may_be_open ? patience : 0) >= ticks)
			stacks->taken.items[kept++] = *taken;
	}
	stacks->taken.count = kept;
	stacks->taken_sorted = 0;
	fl_code_maps_forget(&unwinder->maps);
}

void fl_user_unwinder_deinit(struct fl_user_unwinder *unwinder)
{
	drop_images(unwinder);
	fl_code_maps_deinit(&unwinder->maps);
}
