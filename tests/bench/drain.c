// SPDX-License-Identifier: GPL-2.0
/*
 * Usage: drain DUMP BYTES [FAULTS_A_SECOND]
 *
 * The recorder's own drain loop, writing BYTES to DUMP from 128 rings of the default size that a
 * stand-in for the module fills with brief faults. Without a rate, a ring always has a quarter of
 * its pages ready. With one, the rings fill by a clock that is this process's CPU time, plus the
 * time that a recorder would have slept. Prints what happened as JSON.
 *
 * A hypervisor may take back its guest's free memory, and the first write to such a page costs many
 * times what the recorder does. So the dump's page cache is given back after each round, off the
 * clock, and the next round gets the same pages.
 */
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#include "record/raw_dump.h"

#define CPUS 128

enum {
	RING_PAGES = FL_DEFAULT_RING_PAGES,
	WAKING_PAGES = RING_PAGES / 4,
	FAULTS_PER_PAGE = (FL_PAGE_SIZE - sizeof(struct fl_page)) / sizeof(struct fl_rec_brief),
};

int __real_ioctl(int fd, unsigned long request, void *argument);
int __wrap_ioctl(int fd, unsigned long request, void *argument);

static struct {
	double pages_per_second; /* of each CPU; 0 for as many as are taken */
	double clock_start;
	double off_the_clock;
	u64 consumed[CPUS];
	u64 fullest; /* past RING_PAGES, events would have been lost */
} module;

static double cpu_seconds(void)
{
	struct timespec now;

	clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &now);
	return (double)now.tv_sec + (double)now.tv_nsec / 1e9 - module.off_the_clock;
}

static u64 pages_made(void)
{
	return (u64)((cpu_seconds() - module.clock_start) * module.pages_per_second);
}

/* The real call fails, and is made for its cost. */
int __wrap_ioctl(int fd, unsigned long request, void *argument)
{
	struct fl_ring_position *position = argument;
	u64 *consumed;

	__real_ioctl(fd, request, argument);
	errno = ENOENT;
	if (request != FL_IOC_ADVANCE)
		return -1;
	consumed = &module.consumed[position->cpu];
	position->produced = module.pages_per_second ? pages_made() : *consumed + WAKING_PAGES;
	module.fullest = FL_MAX(module.fullest, position->produced - *consumed);
	*consumed = position->consumed;
	return 0;
}

static void sleep_until_woken(void)
{
	const u64 due = module.consumed[0] + WAKING_PAGES, made = pages_made();

	if (module.pages_per_second && made < due)
		module.clock_start -= (double)(due - made) / module.pages_per_second;
}

static void give_cache_back(const struct fl_dump_writer *writer)
{
	const double start = cpu_seconds();

	if (fallocate(writer->fd, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, 0,
		      (off_t)writer->size))
		err(1, "cannot empty the dump");
	module.off_the_clock += cpu_seconds() - start;
}

/* For the first round, and for one that finds every ring full. */
static void touch_free_memory(void)
{
	const size_t size = (size_t)CPUS * RING_PAGES * FL_PAGE_SIZE;
	void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE,
			    MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);

	if (memory == MAP_FAILED || munmap(memory, size))
		err(1, "cannot touch free memory");
}

static int make_rings(void)
{
	int fd = memfd_create("rings", 0);
	struct {
		struct fl_page header;
		struct fl_rec_brief faults[FAULTS_PER_PAGE];
	} page = {
		{ .version = FL_FORMAT_VERSION, .size = sizeof(page), .events = FAULTS_PER_PAGE }
	};

	for (u32 i = 0; i < FAULTS_PER_PAGE; i++)
		page.faults[i] = (struct fl_rec_brief){ FL_REC_BRIEF, i * 1000, i * 4096, 0x1234 };
	for (off_t i = 0; i < (off_t)CPUS * RING_PAGES; i++) {
		page.header.cpu = i / RING_PAGES;
		if (pwrite(fd, &page, sizeof(page), i * FL_PAGE_SIZE) != sizeof(page))
			err(1, "cannot fill the rings");
	}
	return fd;
}

/* The module's mappings are whole from the start. */
static void map_rings(struct fl_session *session)
{
	fl_session_map_rings(session);
	for (int cpu = 0; cpu < CPUS; cpu++)
		if (madvise((void *)session->rings[cpu].pages, (size_t)RING_PAGES * FL_PAGE_SIZE,
			    MADV_POPULATE_READ))
			err(1, "cannot map the rings");
}

int main(int argc, char **argv)
{
	static const struct fl_record_options options = { FL_RECORD_DEFAULTS };
	struct fl_context context = {};
	struct fl_recorder recorder = { .context = &context, .options = &options };
	struct fl_session *session = &recorder.session;
	struct fl_raw_dump dump = {};
	enum fl_status status;
	struct fl_error why;
	double start;

	if (argc < 3)
		errx(2, "usage: drain DUMP BYTES [FAULTS_A_SECOND]");
	if (argc > 3)
		module.pages_per_second = strtod(argv[3], NULL) / CPUS / FAULTS_PER_PAGE;
	fl_session_init(session, &context);
	session->control = make_rings();
	session->info = (struct fl_info){ .cpu_limit = CPUS, .ring_pages = RING_PAGES };
	session->rings = fl_calloc(CPUS, sizeof(*session->rings));
	map_rings(session);
	status = fl_dump_file_open(&dump.file, &context, argv[1], FL_FORMAT_VERSION, &why);
	status = status ?: fl_raw_dump_begin(&dump, &recorder, NULL, &why);

	touch_free_memory();
	start = module.clock_start = cpu_seconds();
	while (!status && dump.file.writer.size < strtoull(argv[2], NULL, 10)) {
		sleep_until_woken();
		status = fl_session_drain(session, &dump.sink, &why);
		give_cache_back(&dump.file.writer);
	}
	printf("{\"cpu_seconds\": %f, \"bytes\": %llu, \"faults\": %llu, \"fullest\": %f}\n",
	       cpu_seconds() - start, dump.file.writer.size, dump.events,
	       (double)module.fullest / RING_PAGES);
	fl_raw_dump_close(&dump);
	fl_session_deinit(session);
	if (status)
		errx(1, "%s", why.text);
	return 0;
}
