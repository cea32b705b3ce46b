// SPDX-License-Identifier: GPL-2.0
/*
 * A dump from a later release, in which everything that may grow has grown and every enum has a new
 * value. It must read as today's dump of the same recording does, with "other" for what is new.
 */
#include "script.h"

#include <sys/mman.h>
#include <unistd.h>

#include <faultline/operations.h>

#include "dump/page_packer.h"
#include "input/open.h"

#define UNKNOWN 0x3e /* no enum has this value yet */
#define UNKNOWN_OPERATION 15

struct author {
	size_t growth; /* bytes that each structure has gained */
	struct fl_buf bytes;
	size_t record; /* where the latest began */
	u32 events;
};

#define PUT(author, type, ...) \
	fl_buf_add(&(author)->bytes, &(struct type){ __VA_ARGS__ }, sizeof(struct type))

static void grow(struct author *author)
{
	for (size_t i = 0; i < author->growth; i++)
		fl_buf_add_byte(&author->bytes, 0xa5);
}

static void put_text(struct author *author, const char *text, size_t size)
{
	fl_buf_add(&author->bytes, text, size);
	while (author->bytes.size % FL_RECORD_ALIGN)
		fl_buf_add_byte(&author->bytes, 0);
}

static void put_word(struct author *author, u64 word)
{
	fl_buf_add(&author->bytes, &word, sizeof(word));
}

/* Grow the record, and fill its size in. */
static void end_record(struct author *author)
{
	struct fl_rec_head *head;

	grow(author);
	head = (struct fl_rec_head *)(author->bytes.data + author->record);
	head->size = author->bytes.size - author->record;
	author->events += head->type < FL_REC_CONTEXT;
	author->record = author->bytes.size;
}

static void put_context(struct author *author)
{
	PUT(author, fl_rec_task, { FL_REC_TASK }, .pid = 5, .tid = 5, .exe = 1, .comm = "job");
	PUT(author, fl_task_tail, .address_space = 9, .ns_pid = 1, .cgroup = 3);
	end_record(author);
	PUT(author, fl_rec_mapping, { FL_REC_PLACE, FL_MAP_FILE | FL_MAP_PAGE_CACHE }, .file = 2,
	    .base = 0x10000);
	PUT(author, fl_mapping_tail, .advice = 0);
	end_record(author);
	PUT(author, fl_rec_mapping, { FL_REC_CODE, FL_MAP_FILE }, .file = 1, .base = 0x400000);
	end_record(author);
}

static void put_exec(struct author *author)
{
	PUT(author, fl_rec_instant, { FL_REC_EXEC_BEGIN }, .time = 100);
	end_record(author);
	PUT(author, fl_rec_program, { FL_REC_PROGRAM, FL_PROGRAM_HAS_ARGUMENTS },
	    .fields_size = sizeof(struct fl_rec_program) + author->growth, .arguments_size = 4,
	    .time = 190);
	grow(author);
	put_text(author, "job", 4);
	end_record(author);
	PUT(author, fl_rec_exec, { FL_REC_EXEC, FL_EXEC_HAS_PATH }, .time = 200, .start = 100,
	    .old_tid = 5, .path_size = 4, .step_count = 3);
	put_word(author, FL_STEP_PREPARE);
	put_word(author, 10 << FL_STEP_BITS | UNKNOWN);
	put_word(author, 40 << FL_STEP_BITS | FL_STEP_MAP);
	put_text(author, "/job", 4);
	end_record(author);
}

static void put_faults(struct author *author)
{
	PUT(author, fl_rec_wait, { FL_REC_WAIT, FL_CONTEXT_FAULT }, .cause = UNKNOWN, .time = 350,
	    .start = 310, .woken = 350, .waker_tid = -1);
	PUT(author, fl_wait_tail, .size = sizeof(struct fl_wait_tail) + author->growth,
	    .waker_operation = UNKNOWN_OPERATION);
	end_record(author);
	PUT(author, fl_rec_span, { FL_REC_ATTEMPT, 0x80 }, .time = 360, .start = 300);
	end_record(author);
	PUT(author, fl_rec_fault, { FL_REC_FAULT, FL_MAP_ANON }, .facts = FL_FAULT_MAPPED,
	    .time = 400, .start = 300, .blocked = 40);
	PUT(author, fl_fault_tail, .work.reclaim = 7, .page_order = 4, .advice = 0x80);
	end_record(author);
	PUT(author, fl_rec_brief, .word = FL_REC_BRIEF | 20 << FL_BRIEF_DURATION_SHIFT, .end = 500,
	    .address = 0x10000, .ip = 0x400000);
	author->record = author->bytes.size;
	author->events++;
}

static void put_operation(struct author *author, u8 type, u64 start)
{
	PUT(author, fl_rec_operation, { FL_REC_OPERATION }, .type = type, .phase_count = 2,
	    .fields_size = sizeof(struct fl_rec_operation) + author->growth, .time = start + 50,
	    .start = start);
	grow(author);
	put_word(author, UNKNOWN);
	put_word(author, 20 << FL_STEP_BITS | FL_OPERATION_PHASE_FINISH);
	end_record(author);
}

static void put_the_rest(struct author *author)
{
	PUT(author, fl_rec_instant, { UNKNOWN }, .time = 700);
	end_record(author);
	PUT(author, fl_rec_instant, { FL_REC_CONTEXT + UNKNOWN });
	end_record(author);
	PUT(author, fl_rec_cpu_time, { FL_REC_CPU_TIME }, .moment = UNKNOWN, .time = 710);
	end_record(author);
	PUT(author, fl_rec_cache_fill, { FL_REC_CACHE_FILL, 0x80 }, .file = 2, .time = 720,
	    .length = 4096);
	end_record(author);
	PUT(author, fl_rec_mark, { FL_REC_MARK },
	    .fields_size = sizeof(struct fl_rec_mark) + author->growth, .name_size = 4,
	    .time = 730);
	grow(author);
	put_text(author, "late", 4);
	end_record(author);
	PUT(author, fl_rec_sample, { FL_REC_SAMPLE }, .time = 740);
	end_record(author);
	PUT(author, fl_rec_fork, { FL_REC_FORK, 0x80 }, .tid = 6, .time = 750, .pid = 6);
	end_record(author);
	PUT(author, fl_rec_rename, { FL_REC_RENAME }, .tid = 6, .time = 760, .comm = "new",
	    .pid = 6);
	end_record(author);
	put_operation(author, FL_OPERATION_EXIT, 800);
	PUT(author, fl_rec_instant, { FL_REC_EXIT, FL_EXIT_LAST }, .time = 850);
	end_record(author);
}

static void write_chunk(struct author *author, struct fl_dump_writer *writer,
			struct fl_chunk header)
{
	struct fl_error err;

	header.flags |= 0x80;
	assert_int_equal(
		fl_dump_write(writer, header, author->bytes.data, author->bytes.size, &err), FL_OK);
	author->bytes.size = 0;
}

static void write_page(struct author *author, struct fl_dump_writer *writer, bool packed)
{
	struct fl_page_packer packer;
	struct fl_cursor page;
	struct fl_error err;

	PUT(author, fl_page, .version = FL_FORMAT_VERSION, .first_time = 100, .last_time = 850);
	author->record = author->bytes.size;
	put_context(author);
	put_exec(author);
	put_faults(author);
	put_operation(author, UNKNOWN_OPERATION, 600);
	put_the_rest(author);
	((struct fl_page *)author->bytes.data)->size = author->bytes.size;
	((struct fl_page *)author->bytes.data)->events = author->events;
	if (!packed) {
		write_chunk(author, writer, (struct fl_chunk){ .type = FL_CHUNK_PAGES });
		return;
	}
	page = fl_cursor_over(author->bytes.data, author->bytes.size, "page", 0);
	fl_page_packer_init(&packer, writer, 1);
	assert_int_equal(fl_page_packer_add(&packer, &page, &err), FL_OK);
	assert_int_equal(fl_page_packer_flush(&packer, &err), FL_OK);
	assert_int_equal(packer.header.type, FL_CHUNK_SHAPED_PAGES);
	fl_page_packer_deinit(&packer);
	author->bytes.size = 0;
}

static void write_dump(struct author *author, struct fl_dump_writer *writer, bool packed)
{
	static const char *const paths[] = { "/job", "/data", "/group" };

	PUT(author, fl_info, .flags = FL_RECORD_OPERATIONS | FL_RECORD_CAUSES | 1U << 31,
	    .hook = UNKNOWN, .clock = UNKNOWN, .ticks_per_ms = 1000000);
	grow(author);
	write_chunk(author, writer, fl_chunk_of(FL_CHUNK_INFO, 0));
	for (u32 i = 0; i < ARRAY_SIZE(paths); i++) {
		PUT(author, fl_file_info, .id = i + 1, .path_size = strlen(paths[i]),
		    .flags = 0x80 | (i == 2 ? FL_FILE_CGROUP : 0), .reserved = author->growth);
		grow(author);
		fl_buf_add_string(&author->bytes, paths[i]);
	}
	write_chunk(author, writer, fl_chunk_of(FL_CHUNK_FILES, 0));
	put_word(author, 0);
	write_chunk(author, writer, fl_chunk_of(UNKNOWN, 0));
	put_word(author, 0);
	write_chunk(
		author, writer,
		(struct fl_chunk){ .type = FL_CHUNK_STREAM, .cpu = UNKNOWN, .last = sizeof(u64) });
	write_page(author, writer, packed);
	PUT(author, fl_totals, .size = sizeof(struct fl_totals) + author->growth, .flags = 1U << 31,
	    .end_time = 900, .trigger_cause = UNKNOWN);
	grow(author);
	for (u32 cpu = 0; cpu < 2; cpu++) {
		PUT(author, fl_cpu_totals, cpu, .reserved = author->growth,
		    .written = cpu ? 0 : author->events, .dropped = cpu);
		grow(author);
	}
	write_chunk(author, writer, fl_chunk_of(FL_CHUNK_TOTALS, 0));
	put_word(author, writer->size);
	grow(author);
	write_chunk(author, writer, fl_chunk_of(FL_CHUNK_TRAILER, 0));
}

static struct fl_buf said;

static void say_operation(const struct fl_op_event *op)
{
	const struct fl_file *file = fl_op_file(op);

	fl_buf_printf(&said, " %s %llu+%llu", fl_op_name(op->type), op->time.start_ns,
		      op->time.duration_ns);
	for (u8 i = 0; i < op->phase_count; i++)
		fl_buf_printf(&said, " %s=%llu", fl_phase_name(op->phases[i].phase),
			      op->phases[i].duration_ns);
	if (op->type == FL_OP_EXEC)
		fl_buf_printf(&said, " %s %s", op->exec.path, op->exec.argv);
	if (op->type == FL_OP_FAULT)
		fl_buf_printf(&said, " %s %s reclaim=%llu shift=%u", fl_kind_name(op->fault.kind),
			      file ? file->path : "-", op->work->reclaim_ns, op->fault.page_shift);
}

static void say_event(struct fl_sink *sink, const struct fl_event *event)
{
	fl_buf_printf(&said, "[%s", fl_event_type_name(event->type));
	if (FL_OP_EVENTS & BIT(event->type))
		say_operation(&event->op);
	else if (event->type == FL_EVENT_WAIT)
		fl_buf_printf(&said, " cause=%d %s", event->wait.cause, event->wait.waker_call);
	else if (event->type == FL_EVENT_MARK)
		fl_buf_printf(&said, " %s %s %d", event->mark.name, event->task->cgroup,
			      event->task->ns_pid);
	fl_buf_add_byte(&said, ']');
}

static void read_back(struct fl_context *context, size_t growth, bool packed)
{
	const struct fl_read_options options = {};
	struct author author = { .growth = growth };
	int fd = memfd_create("dump", 0);
	struct fl_dump_writer writer;
	struct fl_reader *reader;
	struct fl_source source = { .context = context, .name = "dump" };
	struct fl_error err;

	assert_int_equal(fl_dump_writer_init(&writer, fd, "dump", FL_PACKED_VERSION, &err), FL_OK);
	write_dump(&author, &writer, packed);
	source.size = pread(fd, fl_buf_reserve(&author.bytes, writer.size), writer.size, 0);
	source.data = author.bytes.data;
	assert_int_equal(fl_reader_create(&source, &options, &reader, &err), FL_OK);
	said.size = 0;
	assert_int_equal(fl_model_run(reader, NULL, &(struct fl_sink){ .event = say_event }, &err),
			 FL_OK);

	assert_string_equal(fl_buf_string(&said),
			    "[exec-begin][program]"
			    "[exec exec 100+100 prepare=10 other=30 map=60 /job job]"
			    "[wait cause=0 other][attempt]"
			    "[fault fault 300+100 anon - reclaim=7 shift=16]"
			    "[fault fault 480+20 file /data reclaim=0 shift=12]"
			    "[op other 600+50 other=20 finish=30]"
			    "[cpu-time][fill][mark late /group 1][sample][fork][rename]"
			    "[op exit 800+50 other=20 finish=30][exit][lost]");
	assert_string_equal(reader->recording.hook, "other");
	assert_string_equal(reader->recording.clock, "other");
	assert_int_equal(reader->recording.damage, 0);
	assert_int_equal(reader->recording.lost_events, 1);

	reader->ops->destroy(reader);
	fl_dump_writer_deinit(&writer);
	fl_buf_deinit(&author.bytes);
	close(fd);
}

static void new_values_read_as_other(void **state)
{
	read_back(((struct script *)*state)->reader.recording.context, 0, false);
}

static void structures_that_have_grown_read_as_before(void **state)
{
	read_back(((struct script *)*state)->reader.recording.context, 8, false);
	read_back(((struct script *)*state)->reader.recording.context, 72, false);
}

static void they_survive_packing(void **state)
{
	read_back(((struct script *)*state)->reader.recording.context, 0, true);
	read_back(((struct script *)*state)->reader.recording.context, 24, true);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		SCRIPTED_TEST(new_values_read_as_other),
		SCRIPTED_TEST(structures_that_have_grown_read_as_before),
		SCRIPTED_TEST(they_survive_packing),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
