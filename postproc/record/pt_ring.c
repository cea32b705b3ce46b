// SPDX-License-Identifier: GPL-2.0
#include "record/pt_ring.h"

#include <sys/mman.h>
#include <unistd.h>

enum fl_status fl_pt_ring_map(struct fl_pt_ring *ring, int fd, size_t records_size,
			      size_t trace_size, bool overwrite, struct fl_error *err)
{
	size_t page = getpagesize();
	u8 *memory = mmap(NULL, page + records_size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);

	if (memory == MAP_FAILED)
		return fl_fail_errno(err, "cannot map a perf event's ring");
	*ring = (struct fl_pt_ring){ .control = (struct perf_event_mmap_page *)memory,
				     .records = memory + page,
				     .records_size = records_size };
	if (!trace_size)
		return FL_OK;
	ring->control->aux_offset = page + records_size;
	ring->control->aux_size = trace_size;
	/* A mapping that cannot be written is what asks the kernel to overwrite. */
	memory = mmap(NULL, trace_size, overwrite ? PROT_READ : PROT_READ | PROT_WRITE, MAP_SHARED,
		      fd, page + records_size);
	if (memory == MAP_FAILED)
		return fl_fail_errno(err, "cannot map %zu MiB for a CPU's trace", trace_size >> 20);
	ring->trace = memory;
	ring->trace_size = trace_size;
	return FL_OK;
}

void fl_pt_ring_unmap(struct fl_pt_ring *ring)
{
	if (ring->trace)
		munmap((void *)ring->trace, ring->trace_size);
	if (ring->control)
		munmap(ring->control, getpagesize() + ring->records_size);
	*ring = (struct fl_pt_ring){};
}

static struct fl_pt_span span_of(const u8 *bytes, size_t ring_size, u64 from, u64 until)
{
	size_t size = FL_MIN(until - from, ring_size), at = (until - size) & (ring_size - 1);
	size_t first = FL_MIN(size, ring_size - at);

	return (struct fl_pt_span){ { bytes + at, bytes }, { first, size - first }, until - size };
}

void fl_pt_ring_take_records(struct fl_pt_ring *ring, struct fl_buf *out)
{
	struct perf_event_mmap_page *control = ring->control;
	u64 head = __atomic_load_n(&control->data_head, __ATOMIC_ACQUIRE);
	struct fl_pt_span span = span_of(ring->records, ring->records_size, control->data_tail,
					 head);

	fl_buf_add(out, span.part[0], span.size[0]);
	fl_buf_add(out, span.part[1], span.size[1]);
	__atomic_store_n(&control->data_tail, head, __ATOMIC_RELEASE);
}

struct fl_pt_span fl_pt_ring_new_trace(const struct fl_pt_ring *ring)
{
	return span_of(ring->trace, ring->trace_size, ring->control->aux_tail,
		       __atomic_load_n(&ring->control->aux_head, __ATOMIC_ACQUIRE));
}

void fl_pt_ring_release_trace(struct fl_pt_ring *ring, const struct fl_pt_span *span)
{
	__atomic_store_n(&ring->control->aux_tail, span->offset + span->size[0] + span->size[1],
			 __ATOMIC_RELEASE);
}

/* Here the head is only a place in the ring. What has never been written is zeros. */
struct fl_pt_span fl_pt_ring_snapshot(const struct fl_pt_ring *ring)
{
	size_t size = ring->trace_size;
	u64 from = __atomic_load_n(&ring->control->aux_head, __ATOMIC_ACQUIRE) & (size - 1);
	u64 until = from + size;

	while (from < until && !ring->trace[from & (size - 1)])
		from++;
	return span_of(ring->trace, size, from, until);
}

bool fl_pt_ring_clock(const struct fl_pt_ring *ring, struct fl_perf_pt_info *info)
{
	const struct perf_event_mmap_page *control = ring->control;
	u32 sequence;

	do {
		sequence = __atomic_load_n(&control->lock, __ATOMIC_ACQUIRE);
		info->has_time_zero = control->cap_user_time_zero;
		info->time_shift = control->time_shift;
		info->time_mult = control->time_mult;
		info->time_zero = control->time_zero;
		__atomic_thread_fence(__ATOMIC_ACQUIRE);
	} while (sequence & 1 || sequence != __atomic_load_n(&control->lock, __ATOMIC_RELAXED));
	return info->has_time_zero && info->time_mult;
}
