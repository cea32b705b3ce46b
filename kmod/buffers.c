// SPDX-License-Identifier: GPL-2.0
#include <linux/cpu.h>
#include <linux/cpuhotplug.h>
#include <linux/mm.h>
#include <linux/smp.h>

#include "buffers.h"
#include "clock.h"
#include "memory.h"
#include "writer.h"

DEFINE_PER_CPU_ALIGNED(struct fl_buffer, fl_buffer);

static size_t ring_size;
static bool streaming;
static int hotplug_state;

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
	struct fl_ring *ring = ring_of(cpu);

	if (!ring->pages)
		/* The pages are zeroed before the writer or mmap() can find them. */
		smp_store_release(&ring->pages, fl_alloc_table(ring_size, 1, cpu_to_node(cpu)));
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

int fl_buffers_create(u32 ring_pages, bool overwrite, u64 slow_ticks)
{
	int cpu, err = -ENOMEM;

	ring_size = (size_t)ring_pages * FL_PAGE_SIZE;
	streaming = !overwrite;
	/* Together, too, the rings must leave the machine room to work. */
	if (ring_size / PAGE_SIZE * num_online_cpus() > si_mem_available() / 2)
		return -ENOMEM;

	for_each_possible_cpu(cpu) {
		struct fl_buffer *buffer = per_cpu_ptr(&fl_buffer, cpu);

		*buffer = (struct fl_buffer){
			.brief_duration_limit = min_t(u64, slow_ticks, FL_BRIEF_DURATION_LIMIT),
		};
		fl_ring_init(&buffer->ring, cpu, NULL, ring_pages,
			     overwrite ? FL_RING_KEEP_NONE : 0);
	}

	cpus_read_lock();
	for_each_online_cpu(cpu) {
		give_pages(cpu);
		if (!ring_of(cpu)->pages)
			goto out;
	}
	err = cpuhp_setup_state_nocalls_cpuslocked(CPUHP_AP_ONLINE_DYN, "faultline/buffers:online",
						   give_pages, NULL);
	hotplug_state = err;
out:
	cpus_read_unlock();
	if (err >= 0)
		return 0;
	free_pages_of_rings();
	return err;
}

void fl_buffers_destroy(void)
{
	cpuhp_remove_state_nocalls(hotplug_state);
	free_pages_of_rings();
}

static void flush(struct fl_buffer *buffer)
{
	struct fl_ring *ring = &buffer->ring;

	fl_ring_complete_page(ring, fl_now());
	buffer->flushed_pages = ring->produced;
	buffer->flushed = (struct fl_cpu_totals){
		.cpu = ring->cpu,
		.written = ring->written,
		.dropped = local_read(&ring->dropped),
	};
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

void fl_buffers_flush(void)
{
	int cpu;

	cpus_read_lock();
	on_each_cpu(flush_this_cpu, NULL, true);
	for_each_possible_cpu(cpu)
		if (!cpu_online(cpu))
			flush(per_cpu_ptr(&fl_buffer, cpu));
	cpus_read_unlock();
}

bool fl_ring_wants_reader(const struct fl_ring *ring)
{
	return streaming &&
	       fl_ring_produced(ring) - READ_ONCE(ring->keep_from) >= ring->page_count / 4;
}

bool fl_buffers_want_reader(void)
{
	int cpu;

	for_each_possible_cpu(cpu)
		if (fl_ring_wants_reader(ring_of(cpu)))
			return true;
	return false;
}

int fl_buffer_mmap(struct vm_area_struct *vma)
{
	unsigned long pages_per_ring = ring_size / PAGE_SIZE;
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
	for (offset = 0; offset < ring_size; offset += PAGE_SIZE) {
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
