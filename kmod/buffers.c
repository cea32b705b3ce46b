// SPDX-License-Identifier: GPL-2.0
#include <linux/cpu.h>
#include <linux/cpuhotplug.h>
#include <linux/mm.h>
#include <linux/smp.h>

#include "buffers.h"
#include "clock.h"
#include "memory.h"
#include "running.h"
#include "user_stack.h"
#include "writer.h"

DEFINE_PER_CPU_ALIGNED(struct fl_buffer, fl_buffer);

static size_t ring_size(void)
{
	return (size_t)fl_recording.info.ring_pages * FL_PAGE_SIZE;
}

static struct fl_ring *ring_of(int cpu)
{
	return &per_cpu(fl_buffer, cpu).ring;
}

/*
 * Only CPUs that come online get memory: a virtual machine may have hundreds that never do. A
 * failure must not keep the CPU offline, so its events are then counted as dropped.
 */
static int give_pages(unsigned int cpu)
{
	struct fl_buffer *buffer = per_cpu_ptr(&fl_buffer, cpu);
	void *pages;

	if (buffer->ring.pages)
		return 0;
	pages = fl_alloc_table(ring_size() + sizeof(*buffer->scratch), 1, cpu_to_node(cpu));
	if (!pages)
		return 0;
	/* The memory is zeroed before the writer or mmap() can find it. */
	smp_store_release(&buffer->scratch, pages + ring_size());
	smp_store_release(&buffer->ring.pages, pages);
	return 0;
}

static void free_pages_of_rings(void)
{
	int cpu;

	for_each_possible_cpu(cpu) {
		vfree(ring_of(cpu)->pages);
		ring_of(cpu)->pages = NULL;
	}
}

int fl_buffers_create(void)
{
	int cpu, err = -ENOMEM;

	/* Together, too, the rings must leave the machine room to work. */
	if (ring_size() / PAGE_SIZE * num_online_cpus() > si_mem_available() / 2)
		return -ENOMEM;

	for_each_possible_cpu(cpu) {
		struct fl_buffer *buffer = per_cpu_ptr(&fl_buffer, cpu);

		*buffer = (struct fl_buffer){};
		fl_ring_init(&buffer->ring, cpu, NULL, fl_recording.info.ring_pages,
			     fl_wants(FL_RECORD_OVERWRITE) ? FL_RING_KEEP_NONE : 0);
		fl_stack_state_init(buffer);
	}

	cpus_read_lock();
	for_each_online_cpu(cpu) {
		give_pages(cpu);
		if (!ring_of(cpu)->pages)
			goto out;
	}
	err = cpuhp_setup_state_nocalls_cpuslocked(CPUHP_AP_ONLINE_DYN, "faultline/buffers:online",
						   give_pages, NULL);
	fl_recording.hotplug_state = err;
out:
	cpus_read_unlock();
	if (err >= 0)
		return 0;
	free_pages_of_rings();
	return err;
}

void fl_buffers_destroy(void)
{
	cpuhp_remove_state_nocalls(fl_recording.hotplug_state);
	free_pages_of_rings();
}

static void note_counts(struct fl_buffer *buffer)
{
	struct fl_ring *ring = &buffer->ring;

	buffer->flushed_pages = fl_ring_produced(ring);
	buffer->flushed = (struct fl_cpu_totals){
		.cpu = ring->cpu,
		.written = READ_ONCE(ring->written),
		.dropped = local_read(&ring->dropped),
	};
	WRITE_ONCE(buffer->stacks.next_reset, 0);
}

static void flush(struct fl_buffer *buffer)
{
	fl_ring_complete_page(&buffer->ring, fl_now());
	note_counts(buffer);
}

/* Writers keep interrupts off, so this interrupt never finds one half done. */
static void flush_this_cpu(void *unused)
{
	struct fl_buffer *buffer = this_cpu_ptr(&fl_buffer);

	if (WARN_ON_ONCE(!fl_ring_enter(&buffer->ring)))
		return;
	flush(buffer);
	fl_writer_forget_task(fl_current_slot());
	fl_ring_leave(&buffer->ring);
}

/* A CPU with no page open is not interrupted: its counts can be read from here. */
static bool must_flush_itself(int cpu, void *unused)
{
	struct fl_buffer *buffer = per_cpu_ptr(&fl_buffer, cpu);

	note_counts(buffer);
	return !fl_ring_is_closed_at(&buffer->ring, buffer->flushed_pages);
}

void fl_buffers_flush(void)
{
	int cpu;

	cpus_read_lock();
	on_each_cpu_cond(must_flush_itself, flush_this_cpu, NULL, true);
	for_each_possible_cpu(cpu)
		if (!cpu_online(cpu))
			flush(per_cpu_ptr(&fl_buffer, cpu));
	cpus_read_unlock();
}

bool fl_buffers_want_reader(void)
{
	int cpu;

	for_each_possible_cpu(cpu)
		if (!fl_wants(FL_RECORD_OVERWRITE) && fl_ring_wants_reader(ring_of(cpu)))
			return true;
	return false;
}

int fl_buffer_mmap(struct vm_area_struct *vma)
{
	unsigned long pages_per_ring = ring_size() / PAGE_SIZE;
	unsigned long cpu = vma->vm_pgoff / pages_per_ring;
	size_t offset;
	u8 *pages;

	if (vma->vm_pgoff % pages_per_ring || vma_pages(vma) != pages_per_ring ||
	    cpu >= nr_cpu_ids || !cpu_possible(cpu))
		return -EINVAL;
	if (vma->vm_flags & VM_WRITE)
		return -EACCES;
	/* Pairs with give_pages(). */
	pages = smp_load_acquire(&ring_of(cpu)->pages);
	if (!pages)
		return -ENXIO;

	vm_flags_mod(vma, VM_DONTEXPAND | VM_DONTDUMP, VM_MAYWRITE);
	for (offset = 0; offset < ring_size(); offset += PAGE_SIZE) {
		int err = vm_insert_page(vma, vma->vm_start + offset,
					 vmalloc_to_page(pages + offset));

		if (err)
			return err;
	}
	return 0;
}

void fl_buffers_totals(struct fl_totals *totals)
{
	int cpu;

	for_each_possible_cpu(cpu) {
		u64 dropped = local_read(&ring_of(cpu)->dropped);

		totals->dropped += dropped;
		totals->events += READ_ONCE(ring_of(cpu)->written) + dropped;
	}
}

/* The last quarter takes what happens while the reader is on its way. */
void fl_buffers_shield(void)
{
	int cpu;

	for_each_possible_cpu(cpu) {
		struct fl_ring *ring = ring_of(cpu);
		u64 produced = fl_ring_produced(ring);
		u64 kept = min_t(u64, produced, ring->page_count - ring->page_count / 4 - 1);

		cmpxchg(&ring->keep_from, FL_RING_KEEP_NONE, produced - kept);
	}
}

void fl_buffers_unshield(void)
{
	int cpu;

	for_each_possible_cpu(cpu)
		WRITE_ONCE(ring_of(cpu)->keep_from, FL_RING_KEEP_NONE);
}

void fl_buffers_shield_unflushed(void)
{
	int cpu;

	for_each_possible_cpu(cpu)
		WRITE_ONCE(ring_of(cpu)->keep_from, per_cpu(fl_buffer, cpu).flushed_pages);
}
