// SPDX-License-Identifier: GPL-2.0
#include "record/pt_events.h"

#include <errno.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "event/names.h"
#include "perfdata/writer.h"

/* A busy CPU makes a few hundred megabytes of trace a second. */
#define MAX_TRACE_SIZE (64U << 20)
#define SNAPSHOT_SIZE (16U << 20)
#define MAX_RECORDS_SIZE (1U << 20)
#define TOTAL_SIZE (512U << 20)
#define PAGE 4096
#define MAX_TRACE_EVENTS 256

struct fl_pt_ring_sizes fl_pt_ring_sizes(size_t cpus, bool overwrite)
{
	struct fl_pt_ring_sizes sizes = { overwrite ? SNAPSHOT_SIZE : MAX_TRACE_SIZE,
					  MAX_RECORDS_SIZE };

	/* A ring of records has a page of control before it. */
	while (sizes.records > PAGE &&
	       cpus * (sizes.trace + 2 * (sizes.records + PAGE)) > TOTAL_SIZE) {
		sizes.trace /= 2;
		sizes.records = FL_MIN(sizes.records, sizes.trace / 4);
	}
	return sizes;
}

bool fl_pt_too_many_events(size_t threads, size_t cpus)
{
	return threads > 1 && threads * cpus > MAX_TRACE_EVENTS;
}

static int open_event(const struct perf_event_attr *attr, s32 tid, s32 cpu)
{
	return syscall(SYS_perf_event_open, attr, tid, cpu, -1, PERF_FLAG_FD_CLOEXEC);
}

static struct perf_event_attr common_attr(u32 type, u64 config)
{
	return (struct perf_event_attr){ .type = type,
					 .size = PERF_ATTR_SIZE_VER7,
					 .config = config,
					 .sample_period = 1,
					 .sample_type = FL_PT_SAMPLE_TYPE,
					 .sample_id_all = 1,
					 .exclude_guest = 1 };
}

static enum fl_status open_sideband(struct fl_pt_events *events, struct fl_error *err)
{
	struct perf_event_attr attr = common_attr(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_DUMMY);
	long limit = sysconf(_SC_NPROCESSORS_CONF), online = sysconf(_SC_NPROCESSORS_ONLN);
	enum fl_status status = FL_OK;

	attr.mmap = attr.mmap2 = attr.build_id = attr.comm = attr.comm_exec = attr.task = 1;
	attr.context_switch = attr.text_poke = 1;
	for (s32 number = 0; !status && (number < limit || (long)events->cpus.count < online);
	     number++) {
		int fd = open_event(&attr, FL_NO_ID, number);
		struct fl_pt_cpu *cpu;

		if (fd < 0 && errno == ENODEV) /* it is offline */
			continue;
		if (fd < 0 && errno == EINVAL && events->cpus.count) /* there are no more */
			break;
		if (fd < 0)
			return fl_fail_errno(err, "cannot open a perf event on CPU %d", number);
		cpu = fl_vec_push(&events->cpus);
		*cpu = (struct fl_pt_cpu){ .number = number, .sideband_fd = fd };
		status = fl_pt_ring_map(&cpu->sideband, fd, events->sizes.records, 0, false, err);
	}
	return status;
}

static enum fl_status open_trace(struct fl_pt_events *events, struct fl_pt_cpu *cpu, s32 tid,
				 bool overwrite, struct fl_error *err)
{
	int fd = open_event(&events->attr, tid, cpu->number);

	if (fd < 0 && errno == ESRCH) /* the thread has just ended */
		return FL_OK;
	if (fd < 0 && errno == EBUSY)
		return fl_fail(err, FL_E_SYSTEM,
			       "Intel PT, or the branch recorder that it "
			       "excludes, is in use by another program");
	if (fd < 0)
		return fl_fail_errno(err, "cannot open intel_pt on CPU %d", cpu->number);
	*fl_vec_push(&cpu->trace_fds) = fd;
	if (cpu->trace_fds.count == 1)
		return fl_pt_ring_map(&cpu->trace, fd, events->sizes.records, events->sizes.trace,
				      overwrite, err);
	if (ioctl(fd, PERF_EVENT_IOC_SET_OUTPUT, cpu->trace_fds.items[0]))
		return fl_fail_errno(err, "cannot share CPU %d's trace buffer", cpu->number);
	return FL_OK;
}

enum fl_status fl_pt_events_open(struct fl_pt_events *events, const struct fl_pt_pmu *pmu, s32 pid,
				 bool overwrite, struct fl_error *err)
{
	struct fl_pt_ids tids = {};
	enum fl_status status;

	events->sizes = fl_pt_ring_sizes(sysconf(_SC_NPROCESSORS_ONLN), overwrite);
	status = open_sideband(events, err);
	events->attr = common_attr(pmu->info.pmu_type, pmu->config);
	events->attr.disabled = 1;
	/* The kernel moves a busy CPU's head only this often. */
	events->attr.aux_watermark = overwrite ? 0 : events->sizes.trace / 8;
	if (pid != FL_NO_ID)
		fl_pt_list_threads("/proc", pid, &tids);
	events->attr.inherit = pid != FL_NO_ID &&
			       !fl_pt_too_many_events(tids.count, events->cpus.count);
	if (!events->attr.inherit) {
		tids.count = 0;
		*fl_vec_push(&tids) = FL_NO_ID;
	}
	fl_vec_for_each(cpu, &events->cpus) {
		for (size_t i = 0; !status && i < tids.count; i++)
			status = open_trace(events, cpu, tids.items[i], overwrite, err);
		if (!status && !cpu->trace_fds.count)
			status = fl_fail(err, FL_E_SYSTEM, "process %d has ended", pid);
	}
	fl_vec_deinit(&tids);
	return status;
}

void fl_pt_events_close(struct fl_pt_events *events)
{
	fl_vec_for_each(cpu, &events->cpus) {
		fl_pt_ring_unmap(&cpu->trace);
		fl_pt_ring_unmap(&cpu->sideband);
		fl_vec_for_each(fd, &cpu->trace_fds)
			close(*fd);
		fl_vec_deinit(&cpu->trace_fds);
		close(cpu->sideband_fd);
	}
	fl_vec_deinit(&events->cpus);
}

/* It can fail only for a CPU that has gone offline, which has nothing to trace. */
void fl_pt_cpu_trace(const struct fl_pt_cpu *cpu, bool on)
{
	fl_vec_for_each(fd, &cpu->trace_fds)
		ioctl(*fd, on ? PERF_EVENT_IOC_ENABLE : PERF_EVENT_IOC_DISABLE, 0);
}
