// SPDX-License-Identifier: GPL-2.0
#include "synth.h"

#include <stdio.h>

#include "dump/page_packer.h"

#define START_TIME 1000000000ULL
#define PROGRAMS 8
#define TEXT_BASE 0x555555554000ULL
#define DATA_BASE 0x7f0000000000ULL
#define PLACE_SIZE (1U << 24)
#define PLACES 8
#define KERNEL_TEXT 0xffffffff81000000ULL

static const char kernel_symbols[] = "ffffffff81000000 T __schedule\n"
				     "ffffffff81000100 T io_schedule\n"
				     "ffffffff81000200 T filemap_fault\n"
				     "ffffffff81000300 T handle_mm_fault\n"
				     "ffffffff81000400 T asm_exc_page_fault\n"
				     "ffffffff81000500 T _etext\n";

struct synth {
	const struct synth_options *options;
	struct fl_dump_writer *writer;
	struct fl_page_packer packer;
	struct synth_answers answers;
	u64 random;
	u64 time;
	u64 written; /* on this CPU */
	s32 last_pid;
	struct fl_rec_task task;
	struct fl_rec_mapping places[PLACES];
	union {
		struct fl_page page;
		u8 bytes[FL_PAGE_SIZE];
	};
	struct fl_error err;
};

static void must(const struct synth *synth, enum fl_status status)
{
	if (status) {
		fprintf(stderr, "%s\n", synth->err.text);
		exit(1);
	}
}

static u32 roll(struct synth *synth, u32 limit)
{
	synth->random = synth->random * 6364136223846793005ULL + 1442695040888963407ULL;
	return (synth->random >> 32) * limit >> 32;
}

static void put(struct synth *synth, const void *record, size_t size)
{
	memcpy(synth->bytes + synth->page.size, record, size);
	synth->page.size += size;
}

static void end_page(struct synth *synth)
{
	struct fl_page *page = &synth->page;
	struct fl_cursor cur = fl_cursor_over(page, page->size, "a synthesised page", 0);
	const struct fl_chunk header = { .type = FL_CHUNK_PAGES, .cpu = page->cpu };

	if (!page->size)
		return;
	page->last_time = synth->time;
	must(synth, synth->options->raw ?
			    fl_dump_write(synth->writer, header, page, page->size, &synth->err) :
			    fl_page_packer_add(&synth->packer, &cur, &synth->err));
	page->size = 0;
	page->sequence++;
}

static void put_context(struct synth *synth)
{
	const struct fl_rec_mapping code = {
		{ FL_REC_CODE, FL_MAP_FILE | FL_MAP_PAGE_CACHE, sizeof(code) },
		.file = synth->task.exe,
		.base = TEXT_BASE,
	};

	put(synth, &synth->task, sizeof(synth->task));
	put(synth, &code, sizeof(code));
	put(synth, synth->places, sizeof(synth->places));
}

static void make_room(struct synth *synth, size_t size)
{
	struct fl_page *page = &synth->page;

	if (page->size && page->size + size <= synth->options->page_size &&
	    synth->time - page->first_time < FL_BRIEF_TIME_RANGE)
		return;
	end_page(synth);
	page->version = FL_FORMAT_VERSION;
	page->size = sizeof(*page);
	page->written_before = synth->written;
	page->first_time = synth->time;
	page->events = 0;
	put_context(synth);
}

static void put_event(struct synth *synth, const void *record, size_t size)
{
	make_room(synth, size);
	put(synth, record, size);
	synth->page.events++;
	synth->written++;
	synth->answers.events++;
}

static void begin_process(struct synth *synth)
{
	u32 program = 1 + roll(synth, PROGRAMS);

	synth->last_pid = synth->last_pid % 4000000 + 1;
	synth->task = (struct fl_rec_task){
		{ FL_REC_TASK, 0, sizeof(synth->task) },
		.pid = synth->last_pid + 1,
		.tid = synth->last_pid + 1,
		.ppid = 1,
		.birth = synth->time,
		.exe = program,
	};
	snprintf(synth->task.comm, FL_COMM_SIZE, "program%u", program);
	if (program == 1 && synth->options->path)
		snprintf(synth->task.comm, FL_COMM_SIZE, "%s", synth->options->path);
	for (u32 i = 0; i < PLACES; i++) {
		bool anon = i < PLACES / 2;

		synth->places[i] = (struct fl_rec_mapping){
			{ FL_REC_PLACE + i, anon ? FL_MAP_ANON : FL_MAP_FILE | FL_MAP_PAGE_CACHE,
			  sizeof(synth->places[i]) },
			.file = anon ? 0 : 1 + roll(synth, 1 + roll(synth, synth->options->files)),
			.base = DATA_BASE + (u64)i * PLACE_SIZE,
		};
	}
	make_room(synth, sizeof(synth->task) + sizeof(synth->places[0]) + sizeof(synth->places));
	if (synth->page.events)
		put_context(synth);
}

static void add_exec(struct synth *synth)
{
	u64 duration = 200000 + roll(synth, 400000);
	const struct fl_rec_instant begin = { { FL_REC_EXEC_BEGIN, 0, sizeof(begin) },
					      .time = synth->time };
	struct {
		struct fl_rec_exec fixed;
		u64 steps[FL_STEP_COUNT];
		char path[24];
	} exec = { .fixed = { { FL_REC_EXEC, FL_EXEC_HAS_PATH, sizeof(exec) },
			      .time = synth->time + duration,
			      .start = synth->time,
			      .old_tid = synth->task.tid,
			      .step_count = FL_STEP_COUNT } };

	exec.fixed.path_size = snprintf(exec.path, sizeof(exec.path), "/synth/program%u",
					synth->task.exe);
	for (u64 step = 0; step < FL_STEP_COUNT; step++)
		exec.steps[step] = (duration * step * step / 49) << FL_STEP_BITS | step;
	put_event(synth, &begin, sizeof(begin));
	synth->time += duration;
	put_event(synth, &exec, sizeof(exec));
	synth->answers.execs++;
}

static void fill_stack(s32 *frames, u32 first, u32 depth)
{
	for (u32 i = 0; i < depth; i++)
		frames[i] = (s32)(KERNEL_TEXT + (u64)(first + i) * 0x100 + 0x20);
}

/* A call's entry, with no @end, or its exit. @symbol counts from 0 in kernel_symbols. */
static void add_call_edge(struct synth *synth, u32 symbol, u64 start, u64 end)
{
	s32 function = (s32)(KERNEL_TEXT + (u64)symbol * 0x100);
	const struct fl_rec_instant enter = { { FL_REC_CALL_ENTER, 0, sizeof(enter) },
					      function,
					      start };
	const struct fl_rec_span leave = {
		{ FL_REC_CALL_EXIT, 0, sizeof(leave) }, function, end, start
	};

	synth->time = end ?: start;
	if (synth->options->calls && end)
		put_event(synth, &leave, sizeof(leave));
	else if (synth->options->calls)
		put_event(synth, &enter, sizeof(enter));
}

static void add_disk_fault(struct synth *synth)
{
	const struct fl_rec_mapping *place = &synth->places[PLACES - 1];
	u64 blocked = 50000ULL << roll(synth, 8), offset = roll(synth, PLACE_SIZE);
	u64 start = synth->time, back = start + 2000 + blocked, end = back + 1000;
	struct {
		struct fl_rec_wait fixed;
		s32 frames[6];
	} wait = { .fixed = { { FL_REC_WAIT, FL_CONTEXT_FAULT | FL_WAIT_IO | FL_WAIT_WOKEN_BY_IRQ,
				sizeof(wait) },
			      .depth = 5,
			      .cause = FL_CAUSE_PAGE_READ,
			      .time = back,
			      .start = back - blocked,
			      .woken = back,
			      .waker_tid = -1 } };
	const struct fl_rec_fault fault = {
		{ FL_REC_FAULT, place->head.flags, sizeof(fault) },
		.facts = FL_FAULT_MAPPED | FL_FAULT_MAJOR,
		.time = end,
		.start = start,
		.address = place->base + offset,
		.ip = TEXT_BASE,
		.file = place->file,
		.code_file = synth->task.exe,
		.offset = offset,
		.blocked = blocked,
	};

	fill_stack(wait.frames, 0, wait.fixed.depth);
	add_call_edge(synth, 2, start + 500, 0);
	add_call_edge(synth, 1, start + 1500, 0);
	synth->time = back;
	put_event(synth, &wait, sizeof(wait));
	add_call_edge(synth, 1, start + 1500, back + 100);
	add_call_edge(synth, 2, start + 500, back + 600);
	synth->time = end;
	put_event(synth, &fault, sizeof(fault));
	synth->answers.fault_ns += end - start;
}

static void add_brief_fault(struct synth *synth, u32 number)
{
	u32 place = roll(synth, 1 + roll(synth, PLACES));
	u32 duration = 400 + roll(synth, 600U << roll(synth, 1 + roll(synth, 7)));
	struct fl_rec_brief brief = {
		.word = FL_REC_BRIEF | roll(synth, 2) * FL_FAULT_WRITE |
			place << FL_BRIEF_PLACE_SHIFT | duration << FL_BRIEF_DURATION_SHIFT,
		.address = synth->places[place].base + number * 4096 % PLACE_SIZE,
		.ip = (u32)TEXT_BASE + roll(synth, 64) * 48,
	};

	synth->time += duration;
	brief.end = synth->time;
	put_event(synth, &brief, sizeof(brief));
	synth->answers.fault_ns += duration;
}

static void add_sample(struct synth *synth)
{
	struct {
		struct fl_rec_sample fixed;
		s32 frames[4];
	} sample = { .fixed = { { FL_REC_SAMPLE, FL_CONTEXT_FAULT, sizeof(sample) },
				.depth = 2 + roll(synth, 2),
				.time = synth->time } };

	fill_stack(sample.frames, 5 - sample.fixed.depth, sample.fixed.depth);
	put_event(synth, &sample, sizeof(sample));
}

static void add_process(struct synth *synth, u32 faults)
{
	struct fl_rec_instant exit = { { FL_REC_EXIT, FL_EXIT_LAST, sizeof(exit) }, 0, 0 };

	begin_process(synth);
	add_exec(synth);
	for (u32 i = 0; i < faults; i++) {
		synth->time += 200 + roll(synth, 8000);
		if (i % 200 == 20)
			add_sample(synth);
		if (i % 500 == 10)
			add_disk_fault(synth);
		else
			add_brief_fault(synth, i);
	}
	exit.time = synth->time += 1000;
	put_event(synth, &exit, sizeof(exit));
}

static void write_description(struct synth *synth)
{
	const struct fl_info info = {
		.hook = FL_HOOK_DIRECT,
		.clock = FL_CLOCK_MONOTONIC,
		.flags = synth->options->calls ? FL_RECORD_CALLS : 0,
		.sample_hz = 997,
		.cpu_limit = synth->options->cpus,
		.cpus_online = synth->options->cpus,
		.ticks_per_ms = 1000000,
		.start_time = START_TIME,
		.host = "synthesised",
		.release = "none",
	};
	struct fl_buf files = {};

	for (u32 id = 1; id <= FL_MAX(synth->options->files, PROGRAMS); id++) {
		struct fl_file_info file = { .id = id, .size = PLACE_SIZE };
		char usual[32];
		const char *path = id == 1 && synth->options->path ? synth->options->path : usual;

		snprintf(usual, sizeof(usual),
			 id <= PROGRAMS ? "/synth/program%u" : "/synth/lib%u.so", id);
		file.path_size = strlen(path);
		fl_buf_add(&files, &file, sizeof(file));
		fl_buf_add(&files, path, file.path_size);
	}
	must(synth, fl_dump_write(synth->writer, fl_chunk_of(FL_CHUNK_INFO, 0), &info, sizeof(info),
				  &synth->err));
	must(synth, fl_dump_write(synth->writer, fl_chunk_of(FL_CHUNK_FILES, FL_CHUNK_ZSTD),
				  files.data, files.size, &synth->err));
	must(synth, fl_dump_write_stream(synth->writer, FL_STREAM_KERNEL_SYMBOLS, 0, kernel_symbols,
					 strlen(kernel_symbols), &synth->err));
	fl_buf_deinit(&files);
}

struct synth_answers synth_write(const struct synth_options *options, struct fl_dump_writer *writer)
{
	struct synth synth = { .options = options, .writer = writer, .random = options->seed };
	struct fl_totals totals = { .size = sizeof(totals) };
	struct fl_buf counts = {};
	struct iovec parts[2];

	write_description(&synth);
	fl_page_packer_init(&synth.packer, writer, options->cpus);
	for (u32 cpu = 0; cpu < options->cpus; cpu++) {
		u64 left = (options->faults + cpu) / options->cpus;

		synth.page = (struct fl_page){ .cpu = cpu };
		synth.time = START_TIME + cpu;
		synth.written = 0;
		for (u32 faults; left; left -= faults) {
			faults = FL_MIN(left, options->faults_per_process);
			add_process(&synth, faults);
		}
		end_page(&synth);
		totals.end_time = FL_MAX(totals.end_time, synth.time);
		fl_buf_add(&counts, &(struct fl_cpu_totals){ .cpu = cpu, .written = synth.written },
			   sizeof(struct fl_cpu_totals));
	}
	must(&synth, fl_page_packer_flush(&synth.packer, &synth.err));
	fl_page_packer_deinit(&synth.packer);

	parts[0] = (struct iovec){ &totals, sizeof(totals) };
	parts[1] = (struct iovec){ counts.data, counts.size };
	must(&synth,
	     fl_dump_write_parts(writer, fl_chunk_of(FL_CHUNK_TOTALS, 0), parts, 2, &synth.err));
	must(&synth, fl_dump_write_trailer(writer, &synth.err));
	fl_buf_deinit(&counts);
	return synth.answers;
}
