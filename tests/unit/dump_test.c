// SPDX-License-Identifier: GPL-2.0
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <cmocka.h>

#include <sys/mman.h>
#include <unistd.h>

#include "../synth/synth.h"
#include "dump/checksum.h"
#include "input/open.h"
#include "model/run.h"

static struct fl_context context;

/* What a pass over a dump gave. */
struct reading {
	bool failed;
	struct fl_error err;
	u64 damage;
	u64 lost;
	struct synth_answers sums;
	FL_VEC(u64) events; /* a hash of each */
};

static struct fl_buf make_dump(struct synth_options options, struct synth_answers *answers)
{
	int fd = memfd_create("dump", 0);
	struct fl_dump_writer writer;
	struct fl_buf bytes = {};
	struct fl_error err;

	options.files = 12;
	options.faults_per_process = options.faults_per_process ?: 40;
	assert_int_equal(fl_dump_writer_init(&writer, fd, "dump", FL_PACKED_VERSION, &err), FL_OK);
	*answers = synth_write(&options, &writer);
	bytes.size = pread(fd, fl_buf_reserve(&bytes, writer.size), writer.size, 0);
	fl_dump_writer_deinit(&writer);
	close(fd);
	return bytes;
}

static void add_event(struct reading *reading, const struct fl_event *event)
{
	u64 facts[] = { event->type, event->cpu, event->time_ns, event->task->tid, 0, 0, 0 };

	if (event->type == FL_EVENT_LOST || event->type == FL_EVENT_BLIND)
		return;
	if (event->type == FL_EVENT_FAULT) {
		facts[4] = event->op.fault.address;
		facts[5] = event->op.time.duration_ns;
		facts[6] = event->op.fault.ip.address + event->op.fault.kind;
		reading->sums.fault_ns += event->op.time.duration_ns;
	}
	reading->sums.execs += event->type == FL_EVENT_EXEC;
	reading->sums.events++;
	*fl_vec_push(&reading->events) = fl_crc32c(0, facts, sizeof(facts));
}

static struct reading read_dump(const void *bytes, size_t size)
{
	/* A copy of the exact size, so that ASan sees any read past the cut. */
	u8 *copy = memcpy(fl_calloc(size, 1), bytes, size);
	const struct fl_source source = {
		.context = &context, .name = "dump", .data = copy, .size = size
	};
	const struct fl_demand demand = { .types = ~0U };
	const struct fl_read_options options = {};
	struct reading reading = {};
	const struct fl_event *event;
	struct fl_reader *reader;
	enum fl_status status;

	reading.failed = fl_reader_create(&source, &options, &reader, &reading.err);
	if (!reading.failed) {
		status = reader->ops->start(reader, &demand, &reading.err);
		while (!status && !(status = reader->ops->next(reader, &event, &reading.err)))
			add_event(&reading, event);
		reading.failed = status != FL_END;
		reading.damage = reader->recording.damage;
		reading.lost = reader->recording.lost_events;
		if (!reading.failed)
			reading.err = reader->recording.first_damage;
		reader->ops->destroy(reader);
	}
	free(copy);
	return reading;
}

/* The harm was noticed, and what was read is part of the true events, in their order. */
static void assert_salvaged(struct reading *harmed, const struct reading *whole)
{
	size_t matched = 0;

	assert_true(harmed->failed || harmed->damage);
	fl_vec_for_each(event, &whole->events)
		matched += matched < harmed->events.count &&
			   harmed->events.items[matched] == *event;
	assert_int_equal(matched, harmed->events.count);
	fl_vec_deinit(&harmed->events);
}

static void crc32c_gives_the_published_check_value(void **state)
{
	u8 bytes[100];

	assert_int_equal(fl_crc32c(0, "123456789", 9), 0xe3069283);
	assert_int_equal(fl_crc32c_portable(fl_crc32c(0, "1234", 4), "56789", 5), 0xe3069283);
	for (size_t i = 0; i < sizeof(bytes); i++) {
		bytes[i] = i * 37;
		assert_int_equal(fl_crc32c(0, bytes, i), fl_crc32c_portable(0, bytes, i));
	}
}

static void packed_and_raw_dumps_give_what_was_put_in(void **state)
{
	for (u64 seed = 1; seed <= 12; seed++) {
		struct synth_options options = { .faults = seed * seed * 400,
						 .cpus = 1 + seed % 5,
						 .faults_per_process = seed * 90,
						 .page_size = FL_PAGE_SIZE >> seed % 4,
						 .seed = seed };
		struct reading readings[2];
		size_t sizes[2];

		for (int raw = 0; raw < 2; raw++) {
			struct synth_answers answers;
			struct fl_buf dump;

			options.raw = raw;
			dump = make_dump(options, &answers);
			readings[raw] = read_dump(dump.data, dump.size);
			assert_false(readings[raw].failed || readings[raw].damage ||
				     readings[raw].lost);
			assert_memory_equal(&readings[raw].sums, &answers, sizeof(answers));
			sizes[raw] = dump.size;
			fl_buf_deinit(&dump);
		}
		assert_true(sizes[0] < sizes[1]);
		assert_memory_equal(readings[0].events.items, readings[1].events.items,
				    readings[0].events.count * sizeof(u64));
		fl_vec_deinit(&readings[0].events);
		fl_vec_deinit(&readings[1].events);
	}
}

static struct fl_buf small_dump(bool raw, struct reading *whole)
{
	struct synth_answers answers;
	struct fl_buf dump = make_dump(
		(struct synth_options){ .faults = 60, .cpus = 2, .page_size = 800, .raw = raw },
		&answers);

	*whole = read_dump(dump.data, dump.size);
	assert_int_equal(whole->events.count, answers.events);
	return dump;
}

static void a_cut_at_any_length_keeps_what_came_before(void **state)
{
	for (int raw = 0; raw < 2; raw++) {
		struct reading whole;
		struct fl_buf dump = small_dump(raw, &whole);
		size_t most = 0;

		for (size_t size = 1; size < dump.size; size++) {
			struct reading cut = read_dump(dump.data, size);

			assert_true(cut.events.count >= most);
			assert_non_null(strstr(cut.err.text, "dump: offset 0x"));
			most = cut.events.count;
			assert_salvaged(&cut, &whole);
		}
		assert_int_equal(most, whole.events.count);
		fl_vec_deinit(&whole.events);
		fl_buf_deinit(&dump);
	}
}

static void any_changed_byte_is_noticed_and_its_events_counted(void **state)
{
	for (int raw = 0; raw < 2; raw++) {
		struct reading whole;
		struct fl_buf dump = small_dump(raw, &whole);

		for (size_t i = 0; i < dump.size; i++) {
			struct reading flipped;

			dump.data[i] ^= 1 << i % 8;
			flipped = read_dump(dump.data, dump.size);
			dump.data[i] ^= 1 << i % 8;
			/* Only the description, which has the clock, cannot be done without. */
			if (flipped.failed)
				assert_in_range(i, sizeof(struct fl_dump_header),
						sizeof(struct fl_dump_header) +
							sizeof(struct fl_chunk) +
							sizeof(struct fl_info) - 1);
			else
				assert_int_equal(flipped.events.count + flipped.lost,
						 whole.events.count);
			assert_salvaged(&flipped, &whole);
		}
		fl_vec_deinit(&whole.events);
		fl_buf_deinit(&dump);
	}
}

static void two_dumps_in_one_file_are_not_mixed(void **state)
{
	struct reading whole, joined;
	struct fl_buf dump = small_dump(true, &whole);

	fl_buf_reserve(&dump, dump.size);
	fl_buf_add(&dump, dump.data, dump.size);
	joined = read_dump(dump.data, dump.size);
	assert_int_equal(joined.events.count, whole.events.count);
	assert_salvaged(&joined, &whole);
	fl_vec_deinit(&whole.events);
	fl_buf_deinit(&dump);
}

static void a_newer_version_is_refused_by_name(void **state)
{
	struct reading whole, newer;
	struct fl_buf dump = small_dump(false, &whole);
	struct fl_dump_header *header = (void *)dump.data;

	header->version = 99;
	header->checksum = fl_crc32c(0, header, offsetof(struct fl_dump_header, checksum));
	newer = read_dump(dump.data, dump.size);
	assert_true(newer.failed);
	assert_non_null(strstr(newer.err.text, "format version 99"));
	fl_vec_deinit(&whole.events);
	fl_buf_deinit(&dump);
}

struct window_sums {
	struct fl_sink sink;
	u64 operations;
	u64 waits;
	u64 total_ns;
};

static void add_to_window(struct fl_sink *sink, const struct fl_operation *op)
{
	struct window_sums *sums = container_of(sink, struct window_sums, sink);

	sums->operations++;
	sums->waits += op->wait_count;
	sums->total_ns += op->event->time.duration_ns;
}

static u64 count_events(struct fl_reader *reader, const struct fl_demand *demand)
{
	const struct fl_event *event;
	struct fl_error err;
	u64 count = 0;

	assert_int_equal(reader->ops->start(reader, demand, &err), FL_OK);
	while (!reader->ops->next(reader, &event, &err))
		count++;
	return count;
}

static void a_window_skips_chunks_and_misses_nothing(void **state)
{
	struct synth_answers answers;
	struct fl_buf bytes = make_dump((struct synth_options){ .faults = 600000,
								.cpus = 2,
								.faults_per_process = 300,
								.page_size = FL_PAGE_SIZE },
					&answers);
	const struct fl_source source = {
		.context = &context, .name = "dump", .data = bytes.data, .size = bytes.size
	};
	const struct fl_read_options options = {};
	struct fl_reader *reader;
	struct fl_error err;
	u64 hundredth;

	assert_int_equal(fl_reader_create(&source, &options, &reader, &err), FL_OK);
	assert_int_equal(count_events(reader, &(struct fl_demand){ .types = ~0U }), answers.events);
	hundredth = reader->recording.duration_ns / 100;
	for (u64 from_ns = 0; from_ns < 100 * hundredth; from_ns += 33 * hundredth) {
		const struct fl_filter filter = { .from_ns = from_ns,
						  .until_ns = from_ns + hundredth };
		const struct fl_demand demand = { .types = ~0U,
						  .range = { filter.from_ns, filter.until_ns } };
		struct window_sums whole = { { .operation = add_to_window, .ops = FL_ALL_OPS } };
		struct window_sums quick = whole;

		quick.sink.needs_no_history = true;
		assert_int_equal(fl_model_run(reader, &filter, &whole.sink, &err), FL_OK);
		assert_int_equal(fl_model_run(reader, &filter, &quick.sink, &err), FL_OK);
		assert_int_equal(reader->recording.lost_events, 0);
		assert_true(whole.waits > 0);
		assert_int_equal(quick.operations, whole.operations);
		assert_int_equal(quick.waits, whole.waits);
		assert_int_equal(quick.total_ns, whole.total_ns);
		assert_true(count_events(reader, &demand) < answers.events / 2);
	}
	reader->ops->destroy(reader);
	fl_buf_deinit(&bytes);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_window_skips_chunks_and_misses_nothing),
		cmocka_unit_test(crc32c_gives_the_published_check_value),
		cmocka_unit_test(packed_and_raw_dumps_give_what_was_put_in),
		cmocka_unit_test(a_cut_at_any_length_keeps_what_came_before),
		cmocka_unit_test(any_changed_byte_is_noticed_and_its_events_counted),
		cmocka_unit_test(two_dumps_in_one_file_are_not_mixed),
		cmocka_unit_test(a_newer_version_is_refused_by_name),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
