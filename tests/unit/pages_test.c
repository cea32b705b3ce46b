// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <unistd.h>

#include "analysis/pages/prefetch.h"
#include "temp_tree.h"

#define PAGE 4096ULL
#define FILE_PAGES 1024
/* A multiple of the fault-around window. */
#define MAPPED_AT 0x7f0000000000ULL

struct job {
	struct fl_context context;
	struct fl_reader readers[2];
	struct fl_recording *recording; /* the one being fed */
	struct fl_page_set set;
	u64 now_ns;
};

static struct job *job_create(size_t dumps)
{
	struct job *job = fl_calloc(1, sizeof(*job));
	struct fl_reader *const readers[] = { &job->readers[0], &job->readers[1] };

	job->recording = &job->readers[0].recording;
	fl_page_set_init(&job->set, readers, dumps);
	return job;
}

static void job_destroy(struct job *job)
{
	fl_page_set_deinit(&job->set);
	fl_context_deinit(&job->context);
	free(job);
}

static void feed(struct job *job, struct fl_op_event event)
{
	event.time.start_ns = ++job->now_ns;
	job->set.sink.operation(&job->set.sink, &(struct fl_operation){
							.origin.recording = job->recording,
							.event = &event,
						});
}

static void fault(struct job *job, const struct fl_file *file, enum fl_kind kind, u64 page)
{
	struct fl_fault_detail detail = {
		.address = MAPPED_AT + page * PAGE + 8,
		.file = file,
		.offset = page * PAGE + 8,
		.kind = kind,
		.access = kind == FL_KIND_FILE_COW ? FL_ACCESS_WRITE : FL_ACCESS_READ,
	};

	feed(job, (struct fl_op_event){ .type = FL_OP_FAULT, .fault = detail });
}

static void read_bytes(struct job *job, const struct fl_file *file, u64 offset, u64 length)
{
	struct fl_read_detail detail = { .file = file, .offset = offset, .length = length };

	feed(job, (struct fl_op_event){ .type = FL_OP_READ, .read = detail });
}

static void fill(struct job *job, const struct fl_file *file, u64 first_page, u64 pages)
{
	const struct fl_fill_event event = {
		.file = file, .offset = first_page * PAGE, .length = pages * PAGE, .in_fault = true
	};

	job->set.sink.fill(&job->set.sink,
			   &(struct fl_fill){ .time_ns = ++job->now_ns, .event = &event });
}

static void assert_range(const struct job *job, size_t index, u64 first_page, u64 pages)
{
	assert_in_range(index, 0, job->set.ranges.count - 1);
	assert_int_equal(job->set.ranges.items[index].extent.start, first_page * PAGE);
	assert_int_equal(job->set.ranges.items[index].extent.end, (first_page + pages) * PAGE);
}

static void extents_agree_with_a_flag_for_each_byte(void **state)
{
	enum { SIZE = 5000 };
	struct fl_extents sets[2] = {};
	bool has[2][SIZE] = {};
	u64 in_first = 0;
	u64 in_both = 0;

	for (int i = 0; i < 1000; i++) {
		u64 start = lrand48() % (SIZE - 10);
		u64 length = lrand48() % 10;

		fl_extents_add(&sets[i % 2], (struct fl_extent){ start, start + length });
		memset(&has[i % 2][start], true, length);
	}
	for (int byte = 0; byte < SIZE; byte++) {
		assert_int_equal(fl_extents_bytes_within(&sets[0], byte, byte + 1), has[0][byte]);
		in_first += has[0][byte];
		in_both += has[0][byte] && has[1][byte];
	}
	assert_int_equal(fl_extents_bytes(&sets[0]), in_first);
	assert_int_equal(fl_extents_bytes_shared(&sets[0], &sets[1]), in_both);
	fl_extents_intersect(&sets[0], &sets[1]);
	assert_int_equal(fl_extents_bytes(&sets[0]), in_both);
	fl_extents_deinit(&sets[0]);
	fl_extents_deinit(&sets[1]);
}

static const struct fl_file library = { .path = "/lib", .size = FILE_PAGES * PAGE - 100 };

static void fault_around_separates_the_unseen_from_the_unused(void **state)
{
	struct job *job = job_create(1);

	fill(job, &library, 500, 64);
	fault(job, &library, FL_KIND_FILE_IO, 530);
	fault(job, &library, FL_KIND_FILE, 35);
	fault(job, &library, FL_KIND_FILE_COW, 900);
	/* As under MADV_RANDOM: its neighbours were never cached. */
	fill(job, &library, 700, 1);
	fault(job, &library, FL_KIND_FILE_IO, 700);
	fl_page_set_finish(&job->set);

	assert_int_equal(job->set.totals.touched_bytes, 4 * PAGE);
	assert_int_equal(job->set.totals.read_bytes, 65 * PAGE);
	assert_int_equal(job->set.totals.unseen_bytes, 63 * PAGE);
	assert_int_equal(job->set.totals.unused_bytes, 48 * PAGE);
	assert_int_equal(job->set.ranges.count, 4);
	assert_range(job, 0, 528, 16);
	assert_range(job, 1, 32, 16);
	assert_range(job, 2, 900, 1);
	assert_range(job, 3, 700, 1);
	job_destroy(job);
}

static void ranges_join_only_across_what_was_read_and_end_with_the_file(void **state)
{
	struct job *job = job_create(1);

	fill(job, &library, 0, 8);
	read_bytes(job, &library, 0, 1);
	read_bytes(job, &library, 5 * PAGE - 1, 2);
	read_bytes(job, &library, 10 * PAGE, PAGE);
	read_bytes(job, &library, 1000 * PAGE, ~0ULL);
	read_bytes(job, &library, ~0ULL - 1, PAGE);
	fl_page_set_finish(&job->set);

	assert_int_equal(job->set.ranges.count, 3);
	assert_range(job, 0, 0, 6);
	assert_range(job, 1, 10, 1);
	assert_range(job, 2, 1000, 24);
	job_destroy(job);
}

static void dumps_agree_on_what_each_touched_of_one_version(void **state)
{
	struct fl_file rebuilt = library;
	struct job *job = job_create(2);

	rebuilt.mtime_sec++;
	read_bytes(job, &library, 0, 10 * PAGE);
	job->recording = &job->readers[1].recording;
	read_bytes(job, &library, 7 * PAGE, 10 * PAGE);
	read_bytes(job, &rebuilt, 0, PAGE);
	fl_page_set_finish(&job->set);

	assert_int_equal(job->set.files.count, 2);
	assert_int_equal(job->set.totals.touched_bytes, 18 * PAGE);
	assert_int_equal(job->set.totals.common_bytes, 3 * PAGE);
	job_destroy(job);
}

/* As a dump would describe what is at @path now. */
static struct fl_file described(struct job *job, const char *directory, const char *name)
{
	char *path = fl_asprintf("%s/%s", directory, name);
	struct fl_file file = { .path = fl_intern(&job->context, path) };
	struct stat status = {};

	stat(path, &status);
	file.size = (u64)status.st_size ?: PAGE;
	file.mtime_sec = status.st_mtim.tv_sec;
	file.mtime_nsec = status.st_mtim.tv_nsec;
	free(path);
	return file;
}

static void only_unchanged_regular_files_are_opened(void **state)
{
	static const struct {
		const char *name;
		enum fl_prefetch_outcome outcome;
	} cases[] = {
		{ "same", FL_PREFETCH_READ },	       { "longer", FL_PREFETCH_CHANGED },
		{ "newer", FL_PREFETCH_CHANGED },      { "gone", FL_PREFETCH_GONE },
		{ "fifo", FL_PREFETCH_NOT_REGULAR },   { "link", FL_PREFETCH_NOT_REGULAR },
		{ "folder", FL_PREFETCH_NOT_REGULAR }, { "holes", FL_PREFETCH_NOT_STORED },
	};
	struct fl_file files[ARRAY_SIZE(cases)];
	struct job *job = job_create(1);
	char *tree = tree_create();
	int directory = open(tree, O_RDONLY);
	struct fl_prefetch prefetch;

	tree_put(tree, "same", "four", 4);
	tree_put(tree, "longer", "four", 4);
	tree_put(tree, "newer", "four", 4);
	tree_put(tree, "holes", "", 0);
	assert_int_equal(truncate(described(job, tree, "holes").path, PAGE), 0);
	assert_int_equal(mkfifoat(directory, "fifo", 0600), 0);
	assert_int_equal(symlinkat("fifo", directory, "link"), 0);
	assert_int_equal(mkdirat(directory, "folder", 0700), 0);
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
		files[i] = described(job, tree, cases[i].name);
	files[1].size--;
	files[2].mtime_sec--;
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
		read_bytes(job, &files[i], 0, 1);
	fl_page_set_finish(&job->set);

	fl_prefetch_run(&job->context, &prefetch, &job->set);
	assert_int_equal(prefetch.files.count, ARRAY_SIZE(cases));
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
		assert_int_equal(prefetch.files.items[i].outcome, cases[i].outcome);
	assert_int_equal(prefetch.files_read, 1);
	assert_int_equal(prefetch.bytes, 4);
	fl_prefetch_deinit(&prefetch);
	close(directory);
	tree_destroy(tree);
	job_destroy(job);
}

static void a_range_longer_than_the_requests_in_flight_is_read_once(void **state)
{
	const u64 size = (40 << 20) + 5;
	struct job *job = job_create(1);
	char *tree = tree_create();
	struct fl_prefetch prefetch;
	struct fl_file file;

	tree_put(tree, "long", "four", 4);
	assert_int_equal(truncate(described(job, tree, "long").path, size), 0);
	file = described(job, tree, "long");
	read_bytes(job, &file, 0, PAGE);
	read_bytes(job, &file, 3 * PAGE, size);
	fl_page_set_finish(&job->set);

	fl_prefetch_run(&job->context, &prefetch, &job->set);
	assert_int_equal(prefetch.bytes, size - 2 * PAGE);
	fl_prefetch_deinit(&prefetch);
	tree_destroy(tree);
	job_destroy(job);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(extents_agree_with_a_flag_for_each_byte),
		cmocka_unit_test(fault_around_separates_the_unseen_from_the_unused),
		cmocka_unit_test(ranges_join_only_across_what_was_read_and_end_with_the_file),
		cmocka_unit_test(dumps_agree_on_what_each_touched_of_one_version),
		cmocka_unit_test(only_unchanged_regular_files_are_opened),
		cmocka_unit_test(a_range_longer_than_the_requests_in_flight_is_read_once),
	};

	srand48(1);
	return cmocka_run_group_tests(tests, NULL, NULL);
}
