// SPDX-License-Identifier: GPL-2.0
/* The live reader and the board of `top`, fed with the pages of a synthesised recording. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <cmocka.h>
#include <sys/mman.h>
#include <unistd.h>

#include "../synth/synth.h"
#include "dump/dump.h"
#include "input/live.h"
#include "model/feed.h"
#include "output/top/frame.h"

#define CPUS 4
#define MS 1000000ULL

/* AddressSanitizer's; gcc has no header for it. */
size_t heap_in_use(void) __asm__("__sanitizer_get_current_allocated_bytes");

struct replay {
	struct fl_context context;
	struct fl_source source;
	struct fl_dump dump; /* raw, so each chunk is one page */
	struct synth_answers answers;
	size_t next_chunk[CPUS];
	size_t skip_every; /* of the first CPU's pages; 0 to give them all */
	u64 events_skipped;

	struct fl_live_programs programs;
	struct fl_live *live;
	struct fl_board board;
	struct fl_model *model;
	u64 now_ns;
	u64 interval_faults; /* added up over the intervals */
};

static struct fl_binary *no_binary(struct fl_live_programs *programs, const struct fl_file *file)
{
	return NULL;
}

static void make_dump(struct replay *replay, u64 processes, u32 faults_each)
{
	const struct synth_options options = { .faults = processes * faults_each,
					       .cpus = CPUS,
					       .faults_per_process = faults_each,
					       .files = 20,
					       .page_size = FL_PAGE_SIZE,
					       .raw = true };
	const int fd = memfd_create("dump", 0);
	struct fl_dump_writer writer;
	struct fl_error err;
	char path[32];

	assert_int_equal(fl_dump_writer_init(&writer, fd, "dump", FL_FORMAT_VERSION, &err), FL_OK);
	replay->answers = synth_write(&options, &writer);
	fl_dump_writer_deinit(&writer);
	snprintf(path, sizeof(path), "/proc/self/fd/%d", fd);
	assert_int_equal(fl_source_open(&replay->context, &replay->source, path, &err), FL_OK);
	assert_int_equal(fl_dump_init(&replay->dump, &replay->source, &err), FL_OK);
	close(fd);
}

static struct replay *begin(u64 processes, u32 faults_each)
{
	struct replay *replay = fl_calloc(1, sizeof(*replay));
	const struct fl_file *file;

	make_dump(replay, processes, faults_each);
	replay->programs.get = no_binary;
	replay->live = fl_live_create(&replay->context, &replay->dump.info, &replay->programs);
	fl_board_init(&replay->board, MS);
	replay->model = fl_model_begin(fl_live_recording(replay->live), NULL, &replay->board.sink);
	fl_live_want(replay->live, fl_model_types(replay->model));
	fl_map_for_each(file, &replay->dump.files) {
		const struct fl_file_info info = { .id = file->id,
						   .path_size = strlen(file->path) };

		fl_live_add_file(replay->live, &info, file->path);
	}
	return replay;
}

static void end(struct replay *replay)
{
	fl_model_end(replay->model);
	fl_board_deinit(&replay->board);
	fl_live_destroy(replay->live);
	fl_dump_deinit(&replay->dump);
	fl_source_close(&replay->source);
	fl_context_deinit(&replay->context);
	free(replay);
}

/* Those that begin before @ticks. The last of them runs on past that time. */
static void add_pages(struct replay *replay, u32 cpu, u64 ticks)
{
	const fl_chunk_list *chunks = &replay->dump.rings.items[cpu]->chunks;
	struct fl_page_store store = {};
	struct fl_cursor bytes;
	struct fl_page page = {};
	struct fl_error err;

	for (size_t *next = &replay->next_chunk[cpu]; *next < chunks->count; ++*next) {
		assert_int_equal(fl_dump_load_pages(&replay->dump, &chunks->items[*next], &store,
						    &bytes, &err),
				 FL_OK);
		assert_true(fl_cursor_peek(&bytes, &page));
		if (page.first_time >= ticks)
			break;
		if (!cpu && replay->skip_every && *next % replay->skip_every == 1 &&
		    *next + 1 < chunks->count)
			replay->events_skipped += page.events;
		else
			fl_live_add_pages(replay->live, bytes);
	}
	fl_page_store_deinit(&store);
}

static void make_frame(struct replay *replay, struct fl_top_frame *frame)
{
	char *bytes;
	size_t size;
	FILE *out = open_memstream(&bytes, &size);

	fl_write_top_frame(out, &replay->board, fl_live_recording(replay->live), 80);
	fclose(out);
	assert_true(fl_top_frame_read(frame, fl_cursor_over(bytes, size, "frame", 0)));
	free(bytes);
}

/* False once the recording is over. */
static bool play_interval(struct replay *replay, u64 interval_ns, struct fl_top_frame *frame)
{
	const u64 until_ns = replay->now_ns + interval_ns;
	const struct fl_totals totals = { .end_time = replay->dump.info.start_time + until_ns };

	fl_board_begin_interval(&replay->board, replay->now_ns);
	for (u32 cpu = 0; cpu < CPUS; cpu++)
		add_pages(replay, cpu, totals.end_time);
	for (const struct fl_event *event; (event = fl_live_next(replay->live, until_ns));) {
		assert_in_range(event->time_ns, replay->now_ns, until_ns - 1);
		/* An event that came too late would have had its time moved up. */
		if (event->type == FL_EVENT_FAULT)
			assert_int_equal(event->time_ns,
					 event->op.time.start_ns + event->op.time.duration_ns);
		fl_model_feed(replay->model, event);
	}
	fl_live_take_totals(replay->live, &totals);
	fl_board_update(&replay->board);
	make_frame(replay, frame);
	replay->interval_faults +=
		frame->moment.periods[FL_TOP_INTERVAL].totals[FL_TOP_ALL_FAULTS].count;
	replay->now_ns = until_ns;
	return totals.end_time <= replay->dump.totals.end_time;
}

static void every_event_comes_once_and_in_order(void **state)
{
	struct replay *replay = begin(40, 600);
	struct fl_top_frame frame = {};
	const struct fl_top_figures *whole = &frame.moment.periods[FL_TOP_WHOLE_RUN];

	while (play_interval(replay, 3 * MS, &frame))
		;
	assert_int_equal(replay->interval_faults, 40 * 600);
	assert_int_equal(whole->totals[FL_TOP_ALL_EXECS].count, 40);
	assert_int_equal(frame.moment.lost_events, 0);
	for (int grouping = 0; grouping < FL_TOP_GROUPINGS; grouping++) {
		u64 total_ns = 0;

		for (size_t i = 0; i < whole->tables[grouping].count; i++)
			total_ns += frame.rows.items[whole->tables[grouping].first + i].total_ns;
		assert_int_equal(total_ns, replay->answers.fault_ns);
	}
	fl_top_frame_deinit(&frame);
	end(replay);
}

static void pages_that_are_left_out_count_as_lost(void **state)
{
	struct replay *replay = begin(40, 600);
	struct fl_top_frame frame = {};

	replay->skip_every = 5;
	while (play_interval(replay, 20 * MS, &frame))
		;
	assert_true(replay->events_skipped > 0);
	assert_int_equal(frame.moment.lost_events, replay->events_skipped);
	fl_top_frame_deinit(&frame);
	end(replay);
}

static void memory_is_flat_over_100000_processes(void **state)
{
	const u64 processes = 100000;
	struct replay *replay = begin(processes, 1);
	struct fl_top_frame frame = {};
	const u64 *execs = &frame.moment.periods[FL_TOP_WHOLE_RUN].totals[FL_TOP_ALL_EXECS].count;
	size_t early = 0, most = 0;

	while (play_interval(replay, 200 * MS, &frame)) {
		if (*execs < processes / 4)
			early = heap_in_use();
		most = FL_MAX(most, heap_in_use());
	}
	assert_int_equal(*execs, processes);
	print_message("heap: %zu bytes a quarter of the way, and at most %zu\n", early, most);
	/*
	 * Histograms are still growing to their limit. Keeping as little as a pointer for each
	 * later process would break this.
	 */
	assert_true(most - early < (processes - processes / 4) * sizeof(void *));
	fl_top_frame_deinit(&frame);
	end(replay);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_event_comes_once_and_in_order),
		cmocka_unit_test(pages_that_are_left_out_count_as_lost),
		cmocka_unit_test(memory_is_flat_over_100000_processes),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
