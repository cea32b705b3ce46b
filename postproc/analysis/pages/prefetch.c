// SPDX-License-Identifier: GPL-2.0
#include "analysis/pages/prefetch.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/text.h"

/* They mostly wait for a disk, so their number has nothing to do with the CPUs'. */
#define HELPER_THREADS 15
#define HELPER_STACK_BYTES (256 << 10)
/* The kernel cuts one request for read-ahead to the largest that the disk takes, often 1.25 MiB. */
#define REQUEST_BYTES (1ULL << 20)
#define REQUESTS_IN_FLIGHT 32

struct job {
	struct fl_prefetch *prefetch;
	const struct fl_page_set *set;
	atomic_size_t next; /* counts through the files, and then the slow paths */
	_Atomic u64 bytes;
};

struct worker {
	struct job *job;
	struct fl_context *context; /* for progress; NULL in all threads but the context's own */
	void *buffer;
};

/* Walks a file's ranges in pieces of at most REQUEST_BYTES. */
struct requests {
	const struct fl_extents *ranges;
	size_t index;
	u64 offset;
	u64 length;
};

static bool next_request(struct requests *requests)
{
	for (; requests->index < requests->ranges->list.count; requests->index++) {
		const struct fl_extent *range = &requests->ranges->list.items[requests->index];
		u64 offset = FL_MAX(range->start, requests->offset + requests->length);

		if (offset < range->end) {
			requests->offset = offset;
			requests->length = FL_MIN(range->end - offset, REQUEST_BYTES);
			return true;
		}
	}
	return false;
}

static enum fl_prefetch_outcome failure(struct fl_prefetched_file *result)
{
	result->error = errno;
	return errno == ENOENT || errno == ENOTDIR ? FL_PREFETCH_GONE : FL_PREFETCH_FAILED;
}

static enum fl_prefetch_outcome judge(const struct stat *now, const struct fl_file *then)
{
	if (!S_ISREG(now->st_mode))
		return FL_PREFETCH_NOT_REGULAR;
	/* Older dumps have the time only to the second. */
	if ((u64)now->st_size != then->size || now->st_mtim.tv_sec != then->mtime_sec ||
	    (then->mtime_nsec && now->st_mtim.tv_nsec != then->mtime_nsec))
		return FL_PREFETCH_CHANGED;
	/* To open or read one of the kernel's own files can have an effect. */
	return now->st_blocks ? FL_PREFETCH_READ : FL_PREFETCH_NOT_STORED;
}

/*
 * Opening a device or a FIFO can have an effect, and the path may be swapped for one at any moment.
 * So the file is held by O_PATH, which opens nothing, and that very file is judged and then opened.
 */
static enum fl_prefetch_outcome open_unchanged(struct fl_prefetched_file *result, int *fd)
{
	const struct fl_file *file = result->pages->file;
	int held = open(file->path, O_PATH | O_CLOEXEC);
	enum fl_prefetch_outcome outcome;
	struct stat status;
	char link[32];

	if (held < 0)
		return failure(result);
	outcome = fstat(held, &status) ? failure(result) : judge(&status, file);
	if (outcome == FL_PREFETCH_READ) {
		snprintf(link, sizeof(link), "/proc/self/fd/%d", held);
		/* Without O_NONBLOCK, it would wait for the holder of a lease. */
		*fd = open(link, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
		if (*fd < 0) {
			result->error = errno;
			outcome = FL_PREFETCH_FAILED;
		}
	}
	close(held);
	return outcome;
}

static void show_progress(const struct worker *worker)
{
	if (worker->context)
		fl_progress(worker->context, "prefetching: %s of %s",
			    fl_format_size(worker->job->bytes).text,
			    fl_format_size(worker->job->set->totals.prefetch_bytes).text);
}

/* The advice starts many reads at once. pread() waits for each, and reads what the advice left. */
static enum fl_prefetch_outcome read_ranges(const struct worker *worker,
					    struct fl_prefetched_file *result, int fd)
{
	struct requests started = { .ranges = &result->pages->prefetch };
	struct requests awaited = started;
	unsigned int in_flight = 0;

	/* Or else the kernel would read ahead of what we ask for. */
	posix_fadvise(fd, 0, 0, POSIX_FADV_RANDOM);
	for (; next_request(&awaited); in_flight--) {
		ssize_t bytes;

		for (; in_flight < REQUESTS_IN_FLIGHT && next_request(&started); in_flight++)
			posix_fadvise(fd, started.offset, started.length, POSIX_FADV_WILLNEED);
		bytes = pread(fd, worker->buffer, awaited.length, awaited.offset);
		if (bytes < 0)
			return failure(result);
		result->bytes += bytes;
		worker->job->bytes += bytes;
		show_progress(worker);
	}
	return FL_PREFETCH_READ;
}

static void prefetch_file(const struct worker *worker, struct fl_prefetched_file *result)
{
	int fd = -1;

	result->outcome = open_unchanged(result, &fd);
	if (result->outcome != FL_PREFETCH_READ)
		return;
	result->outcome = read_ranges(worker, result, fd);
	close(fd);
}

/* Brings in the directories and inodes along the path. Many of the job's own look-ups failed too.
 */
static void look_up(const char *path)
{
	struct stat status;

	fstatat(AT_FDCWD, path, &status, AT_NO_AUTOMOUNT);
}

static void work(struct job *job, struct fl_context *context)
{
	struct worker worker = { job, context, fl_malloc(REQUEST_BYTES) };
	size_t files = job->prefetch->files.count;
	size_t index;

	while ((index = job->next++) < files + job->set->slow_paths.count) {
		if (index < files)
			prefetch_file(&worker, &job->prefetch->files.items[index]);
		else
			look_up(job->set->slow_paths.items[index - files]);
	}
	free(worker.buffer);
}

static void *help(void *job)
{
	work(job, NULL);
	return NULL;
}

/* Gives how many have started. With fewer, the work is only slower. */
static size_t start_helpers(struct job *job, pthread_t helpers[HELPER_THREADS])
{
	pthread_attr_t attributes;
	size_t count = 0;

	pthread_attr_init(&attributes);
	pthread_attr_setstacksize(&attributes, HELPER_STACK_BYTES);
	while (count < HELPER_THREADS && !pthread_create(&helpers[count], &attributes, help, job))
		count++;
	pthread_attr_destroy(&attributes);
	return count;
}

static void await_helper(const struct worker *self, pthread_t helper)
{
	struct timespec deadline;

	do {
		show_progress(self);
		clock_gettime(CLOCK_REALTIME, &deadline);
		deadline.tv_sec++;
	} while (pthread_timedjoin_np(helper, NULL, &deadline) == ETIMEDOUT);
}

void fl_prefetch_run(struct fl_context *context, struct fl_prefetch *prefetch,
		     const struct fl_page_set *set)
{
	struct job job = { .prefetch = prefetch, .set = set };
	pthread_t helpers[HELPER_THREADS];
	u64 start_ns = fl_now_ns();
	size_t helper_count;

	*prefetch = (struct fl_prefetch){};
	fl_vec_for_each(pages, &set->files) {
		if ((*pages)->totals.prefetch_bytes)
			fl_vec_push(&prefetch->files)->pages = *pages;
	}
	helper_count = start_helpers(&job, helpers);
	work(&job, context);
	while (helper_count)
		await_helper(&(struct worker){ &job, context }, helpers[--helper_count]);
	fl_progress_clear(context);

	fl_vec_for_each(file, &prefetch->files)
		prefetch->files_read += file->outcome == FL_PREFETCH_READ;
	prefetch->bytes = job.bytes;
	prefetch->duration_ns = fl_now_ns() - start_ns;
}

void fl_prefetch_deinit(struct fl_prefetch *prefetch)
{
	fl_vec_deinit(&prefetch->files);
}
