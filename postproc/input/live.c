// SPDX-License-Identifier: GPL-2.0
#include "input/live.h"

#include "base/heap.h"
#include "dump/info.h"
#include "dump/ring_cursor.h"
#include "dump/user_records.h"
#include "event/leaves.h"
#include "input/dump_names.h"
#include "input/kernel_stacks.h"

#define NAME "the live recording"
/* How often the unwinder drops what it has kept for events that are now decoded. */
#define FORGET_PERIOD_MS 5000

struct live_ring {
	struct fl_dump_ring ring; /* it has no chunks: the cursor is handed @decoding */
	struct fl_ring_cursor cursor;
	struct fl_buf decoding;
	struct fl_buf waiting;
	bool in_heap;
};

struct fl_live {
	struct fl_recording recording;
	struct fl_live_programs *programs;
	struct fl_source source; /* it has no bytes */
	struct fl_dump dump; /* only its description and its files */
	struct fl_dump_names names;
	struct fl_page_context pages;
	struct fl_kernel_namer namer;
	struct fl_leaves leaves;

	struct fl_map rings; /* by CPU */
	struct fl_heap heap; /* the rings that have an event, by its time */
	struct live_ring *given; /* the heap's top, once its event has been given; or NULL */
	u64 time_ns;
	u64 forgotten_ticks;
	u64 uncounted_by_pages; /* the part of recording.lost_events that only the totals show */
};

static struct fl_live *from_recording(struct fl_recording *recording)
{
	return container_of(recording, struct fl_live, recording);
}

static struct fl_frame kernel_frame(struct fl_kernel_namer *namer, u64 address)
{
	return fl_dump_kernel_frame(&container_of(namer, struct fl_live, namer)->names, address);
}

static struct fl_location locate(struct fl_recording *recording, const struct fl_code *code)
{
	return fl_dump_locate(&from_recording(recording)->names, code);
}

static const struct fl_named_stack *name_stack(struct fl_recording *recording,
					       const struct fl_user_stack *stack)
{
	return fl_dump_stacks_name(&from_recording(recording)->names.user, stack);
}

static struct fl_binary *open_binary(struct fl_user_code *code, const struct fl_file *file)
{
	struct fl_live *live = container_of(code, struct fl_live, names.user.code);

	return live->programs->get(live->programs, file);
}

struct fl_live *fl_live_create(struct fl_context *context, const struct fl_info *info,
			       struct fl_live_programs *programs)
{
	struct fl_live *live = fl_calloc(1, sizeof(*live));
	struct fl_error err;

	live->programs = programs;
	live->source = (struct fl_source){ .context = context, .name = fl_intern(context, NAME) };
	live->dump = (struct fl_dump){ .source = &live->source,
				       .info = *info,
				       .file_maker.context = context };
	/* Only --kallsyms can make this fail. */
	fl_dump_names_init(&live->names, &live->dump, &(struct fl_read_options){}, &err);
	live->names.user.code.open = open_binary;
	live->names.user.code.was_run_here = programs->read_jit_maps;
	fl_kernel_namer_init(&live->namer, context, kernel_frame);

	fl_info_describe(context, info, &live->recording);
	live->recording.name = live->source.name;
	live->recording.locate = locate;
	live->recording.name_stack = name_stack;
	live->recording.leaves = &live->leaves;
	live->pages = (struct fl_page_context){
		.recording = &live->recording,
		.clock = fl_clock_of(info),
		.files = &live->dump.files,
		.user_stacks = fl_dump_stacks_table(&live->names.user),
	};
	return live;
}

void fl_live_destroy(struct fl_live *live)
{
	struct live_ring *ring;

	fl_map_for_each(ring, &live->rings) {
		fl_ring_cursor_deinit(&ring->cursor);
		fl_buf_deinit(&ring->decoding);
		fl_buf_deinit(&ring->waiting);
		free(ring);
	}
	fl_map_deinit(&live->rings);
	fl_heap_deinit(&live->heap);
	fl_leaves_deinit(&live->leaves);
	fl_dump_names_deinit(&live->names);
	fl_dump_deinit(&live->dump);
	free(live);
}

struct fl_recording *fl_live_recording(struct fl_live *live)
{
	return &live->recording;
}

void fl_live_want(struct fl_live *live, u32 types)
{
	live->pages.types = types;
}

void fl_live_add_file(struct fl_live *live, const struct fl_file_info *info, const char *path)
{
	fl_file_add(&live->dump.file_maker, &live->dump.files, info, path);
}

static struct live_ring *ring_of(struct fl_live *live, u32 cpu)
{
	struct live_ring *ring = fl_map_get(&live->rings, cpu, 0);

	if (!ring) {
		ring = fl_calloc(1, sizeof(*ring));
		ring->ring.cpu = cpu;
		fl_ring_cursor_init(&ring->cursor, &live->dump, &ring->ring, &live->pages);
		fl_map_put(&live->rings, cpu, 0, ring);
	}
	return ring;
}

/* Move to the ring's next event. False if its pages have run out for now. */
static bool advance(struct live_ring *ring)
{
	while (!fl_ring_cursor_advance(&ring->cursor)) {
		struct fl_buf spent = ring->decoding;

		if (!ring->waiting.size)
			return false;
		spent.size = 0;
		ring->decoding = ring->waiting;
		ring->waiting = spent;
		ring->cursor.pages = fl_cursor_over(ring->decoding.data, ring->decoding.size, NAME,
						    0);
	}
	return true;
}

void fl_live_add_pages(struct fl_live *live, struct fl_cursor pages)
{
	struct fl_cursor records;
	struct live_ring *ring;
	struct fl_page page;

	if (live->pages.user_stacks) {
		fl_note_code_maps(&live->names.user.unwinder, pages);
		fl_unwind_pages(&live->names.user.unwinder, pages);
	}
	while (fl_take_page(&pages, &page, &records)) {
		ring = ring_of(live, page.cpu);
		fl_buf_add(&ring->waiting, &page, sizeof(page));
		fl_buf_add(&ring->waiting, records.next, fl_cursor_left(&records));
	}
	fl_map_for_each(ring, &live->rings) {
		if (ring->in_heap || !advance(ring))
			continue;
		ring->in_heap = true;
		fl_heap_push(&live->heap, ring->cursor.event->time_ns, ring->ring.cpu, ring);
	}
}

/* A thread that is renamed while it runs on another CPU is not described again in that page. */
static void spread_rename(struct fl_live *live, const struct fl_event *event)
{
	struct live_ring *ring;

	fl_map_for_each(ring, &live->rings) {
		struct fl_task *task = &ring->cursor.decoder.task;

		if (task != event->task && task->tid == event->rename.tid &&
		    task->birth == event->task->birth)
			task->comm = event->rename.comm;
	}
}

static void move_on(struct fl_live *live)
{
	struct live_ring *ring = live->given;

	live->given = NULL;
	ring->in_heap = advance(ring);
	if (!ring->in_heap) {
		fl_heap_pop(&live->heap);
		return;
	}
	fl_heap_top(&live->heap)->key = ring->cursor.event->time_ns;
	fl_heap_settle(&live->heap);
}

const struct fl_event *fl_live_next(struct fl_live *live, u64 until_ns)
{
	const struct fl_heap_entry *top;
	struct fl_event *event;

	if (live->given)
		move_on(live);
	top = fl_heap_top(&live->heap);
	if (!top || top->key >= until_ns)
		return NULL;
	live->given = top->value;
	event = live->given->cursor.event;
	/* A time is read just before its record is written, and another record can come between. */
	event->time_ns = live->time_ns = FL_MAX(live->time_ns, event->time_ns);
	if (unlikely(event->type == FL_EVENT_RENAME))
		spread_rename(live, event);
	if (unlikely(FL_KERNEL_CODE_EVENTS & live->pages.types & BIT(event->type)))
		fl_name_kernel_code(&live->namer, &live->given->cursor.decoder);
	return event;
}

void fl_live_take_totals(struct fl_live *live, const struct fl_totals *totals)
{
	struct fl_recording *recording = &live->recording;
	/* A page tells only of what its ring dropped before it. */
	const u64 dropped_since = totals->dropped -
				  FL_MIN(totals->dropped, recording->dropped_events);

	recording->lost_events -= live->uncounted_by_pages;
	live->uncounted_by_pages = totals->missed + dropped_since;
	recording->lost_events += live->uncounted_by_pages;
	recording->missed_events = totals->missed;
	recording->untraced_tasks = totals->untraced_tasks;
	recording->duration_ns = fl_ticks_to_ns(&live->pages.clock, totals->end_time);

	if (totals->end_time - live->forgotten_ticks >=
	    FORGET_PERIOD_MS * live->dump.info.ticks_per_ms) {
		live->forgotten_ticks = totals->end_time;
		fl_user_unwinder_forget(&live->names.user.unwinder, totals->end_time);
	}
}
