// SPDX-License-Identifier: GPL-2.0
#include "record/session.h"

#include <errno.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "record/module.h"

#define OTHER_VERSION "the loaded module is of another faultline version; run: rmmod faultline"

static const struct {
	int cause;
	const char *text;
} refusals[] = {
	{ EBUSY, "another recording is running; end that `faultline record`, or write 0 to "
		 "faultline/enable in debugfs" },
	{ EPROTO, OTHER_VERSION },
	{ ENOTTY, OTHER_VERSION },
	{ ENODATA, OTHER_VERSION },
	{ E2BIG, OTHER_VERSION },
	{ ESRCH, "a process to be recorded has just ended; check the pid with ps" },
	{ EBADF, "the cgroup to be recorded has just been removed" },
	{ ENODEV, "ftrace is switched off; run: sysctl kernel.ftrace_enabled=1" },
	{ ENOEXEC, "kprobes are switched off, so no exec would be seen; run: "
		   "echo 1 >/sys/kernel/debug/kprobes/enabled" },
	{ EPERM, "the kernel is in lockdown for confidentiality, which forbids tracing; boot with "
		 "lockdown=integrity" },
	{ EADDRINUSE, "another tracer, such as a BPF program, holds handle_mm_fault; end it, or "
		      "use --hook kretprobe" },
	{ ETXTBSY, "a livepatch has replaced handle_mm_fault; use --hook kretprobe" },
	{ EOPNOTSUPP,
	  "the direct hook is not known to be safe on this kernel; use --hook kretprobe" },
	{ ENOMEM, "the kernel has too little memory for the recording; lower --buffer-size or "
		  "--max-tasks" },
};

void fl_session_init(struct fl_session *session, struct fl_context *context)
{
	*session = (struct fl_session){
		.context = context,
		.control = -1,
		.symbols = -1,
		.files.context = context,
		.max_size = FL_UNKNOWN,
	};
}

enum fl_status fl_session_open(struct fl_session *session, struct fl_error *err)
{
	return fl_module_open(session->context, &session->control, err) ?:
		       fl_module_open(session->context, &session->symbols, err);
}

static enum fl_status explain_refusal(struct fl_error *err)
{
	for (size_t i = 0; i < ARRAY_SIZE(refusals); i++)
		if (refusals[i].cause == errno)
			return fl_fail(err, FL_E_SYSTEM, "%s", refusals[i].text);
	return fl_fail(err, FL_E_SYSTEM, "the module cannot start recording: %s; see dmesg",
		       strerror(errno));
}

enum fl_status fl_session_start(struct fl_session *session, const struct fl_setup *setup,
				struct fl_error *err)
{
	if (ioctl(session->control, FL_IOC_SETUP, setup) ||
	    ioctl(session->control, FL_IOC_INFO, &session->info))
		return explain_refusal(err);
	session->rings = fl_calloc(session->info.cpu_limit, sizeof(*session->rings));
	return FL_OK;
}

/* These three can fail only if we are being killed. */

struct fl_totals fl_session_totals(const struct fl_session *session)
{
	struct fl_totals totals = {};

	ioctl(session->control, FL_IOC_TOTALS, &totals);
	return totals;
}

void fl_session_flush(const struct fl_session *session)
{
	ioctl(session->control, FL_IOC_FLUSH);
}

void fl_session_stop(const struct fl_session *session)
{
	ioctl(session->control, FL_IOC_STOP);
}

static size_t ring_size(const struct fl_session *session)
{
	return (size_t)session->info.ring_pages * FL_PAGE_SIZE;
}

static bool map_ring(struct fl_session *session, u32 cpu)
{
	void *pages = mmap(NULL, ring_size(session), PROT_READ, MAP_SHARED, session->control,
			   (off_t)(cpu * ring_size(session)));

	if (pages == MAP_FAILED)
		return false;
	/* A helper that had the mapping would keep the recording going after our death. */
	madvise(pages, ring_size(session), MADV_DONTFORK);
	session->rings[cpu].pages = pages;
	return true;
}

void fl_session_map_rings(struct fl_session *session)
{
	for (u32 cpu = 0; cpu < session->info.cpu_limit; cpu++)
		map_ring(session, cpu);
}

void fl_session_close(struct fl_session *session)
{
	for (u32 cpu = 0; session->rings && cpu < session->info.cpu_limit; cpu++)
		if (session->rings[cpu].pages)
			munmap((void *)session->rings[cpu].pages, ring_size(session));
	free(session->rings);
	session->rings = NULL;
	if (session->control >= 0)
		close(session->control);
	session->control = -1;
}

void fl_session_deinit(struct fl_session *session)
{
	fl_session_close(session);
	if (session->symbols >= 0)
		close(session->symbols);
	session->symbols = -1;
	fl_file_table_deinit(&session->files);
}

enum fl_status fl_session_drain_files(struct fl_session *session, struct fl_session_sink *sink,
				      struct fl_error *err)
{
	struct fl_file_table *table = &session->files;
	const struct fl_traced_file *files;
	enum fl_status status = FL_OK;
	size_t count;

	fl_file_table_update(table, session->control);
	fl_vec_for_each(id, &table->revised)
		if (!status && *id <= sink->files_given && *id > table->forgotten)
			status = sink->files(sink, fl_file_table_get(table, *id), 1, err);
	table->revised.count = 0;
	files = fl_file_table_since(table, &sink->files_given, &count);
	return status || !count ? status : sink->files(sink, files, count, err);
}

/* Give the module back the pages that have been consumed, and learn how many it has produced. */
static enum fl_status advance(const struct fl_session *session, u32 cpu, u64 *produced,
			      struct fl_error *err)
{
	struct fl_ring_position position = { .cpu = cpu, .consumed = session->rings[cpu].consumed };

	if (ioctl(session->control, FL_IOC_ADVANCE, &position))
		return fl_fail_errno(err, "cannot read the ring of CPU %u", cpu);
	*produced = position.produced;
	return FL_OK;
}

static enum fl_status drain_ring(struct fl_session *session, u32 cpu, struct fl_session_sink *sink,
				 struct fl_error *err)
{
	struct fl_mapped_ring *ring = &session->rings[cpu];
	enum fl_status status = FL_OK;
	u64 later;

	if (ring->consumed < ring->produced && !ring->pages && !map_ring(session, cpu))
		return fl_fail_errno(err, "cannot map the ring of CPU %u", cpu);
	while (!status && ring->consumed < ring->produced) {
		const struct fl_page *pages[FL_MAX_DRAINED_PAGES];
		size_t count = 0;

		while (count < ARRAY_SIZE(pages) && ring->consumed < ring->produced) {
			size_t index = ring->consumed++ % session->info.ring_pages;

			pages[count++] = (const void *)(ring->pages + index * FL_PAGE_SIZE);
		}
		status = sink->pages(sink, pages, count, err) ?: advance(session, cpu, &later, err);
	}
	return status;
}

/* The files are fetched after the pages are counted, so those pages use no other. */
enum fl_status fl_session_drain(struct fl_session *session, struct fl_session_sink *sink,
				struct fl_error *err)
{
	enum fl_status status = FL_OK;

	for (u32 cpu = 0; !status && cpu < session->info.cpu_limit; cpu++)
		status = advance(session, cpu, &session->rings[cpu].produced, err);
	status = status ?: fl_session_drain_files(session, sink, err);
	for (u32 cpu = 0; !status && cpu < session->info.cpu_limit; cpu++)
		status = drain_ring(session, cpu, sink, err);
	return status;
}

enum fl_status fl_session_snapshot(const struct fl_session *session, int *fd, struct fl_error *err)
{
	*fd = ioctl(session->control, FL_IOC_SNAPSHOT);
	return *fd < 0 ? fl_fail_errno(err, "the module cannot take a snapshot") : FL_OK;
}
