// SPDX-License-Identifier: GPL-2.0
#include <linux/highmem.h>
#include <linux/hugetlb.h>
#include <linux/pid_namespace.h>
#include <linux/sched/mm.h>
#include <linux/sched/signal.h>
#include <linux/slab.h>

#include "code_map.h"
#include "cpu_time.h"
#include "fault.h"
#include "open_pages.h"
#include "operation.h"
#include "user_stack.h"
#include "wait.h"
#include "writer.h"

/* More than this of the threads that are blocked at one moment go without a stack. */
#define MAX_STACKS 256
/* Traced programs must not decide how much time and memory a snapshot takes. */
#define MAX_CODE_MAPS (2 * MAX_STACKS)
#define MAX_MAPPINGS_VISITED (1 << 19)

struct lister {
	struct fl_slot slot; /* a copy of the one that is being listed */
	struct fl_chunks *chunks;
	struct fl_page *page; /* the one being filled, or NULL */
	u64 now;
	u32 stacks;
	u32 mappings_visited;
	u32 code_map_count;
	u64 code_maps[MAX_CODE_MAPS];
	u8 stack[FL_STACK_IMAGE_SIZE];
};

static void close_page(struct lister *lister)
{
	if (lister->page)
		fl_chunks_commit_page(lister->chunks, lister->page);
	lister->page = NULL;
}

static void *take(struct fl_page *page, size_t size)
{
	void *record = (void *)page + page->size;

	page->size += size;
	/* Padding would otherwise hold what the last chunk left there. */
	return memset(record, 0, size);
}

static void open_page(struct lister *lister)
{
	close_page(lister);
	lister->page = fl_chunks_reserve(lister->chunks, FL_CHUNK_PAGES, FL_NO_CPU, FL_PAGE_SIZE);
	*lister->page = (struct fl_page){
		.version = FL_FORMAT_VERSION,
		.size = sizeof(*lister->page),
		.cpu = FL_NO_CPU,
		.first_time = lister->now,
		.last_time = lister->now,
	};
	fl_fill_task_record(take(lister->page, fl_task_record_size()), &lister->slot);
}

/* With its head filled in, and its time if it is an event. */
static void *add_record(struct lister *lister, u8 type, u8 flags, size_t size)
{
	struct fl_rec_instant *record;

	size = ALIGN(size, FL_RECORD_ALIGN);
	if (!lister->page || lister->page->size + size > FL_PAGE_SIZE)
		open_page(lister);
	record = take(lister->page, size);
	record->head = (struct fl_rec_head){ type, flags, size };
	if (type < FL_REC_CONTEXT) {
		record->time = lister->now;
		lister->page->events++;
	}
	return record;
}

/* Innermost first, as their records would have come. */
static void add_intervals(struct lister *lister)
{
	struct fl_slot *slot = &lister->slot;
	const struct fl_operation *operation = &slot->operation;
	int depth;

	if (slot->wait.start) {
		fl_wait_fill(add_record(lister, FL_REC_WAIT, slot->wait.flags | FL_WAIT_OPEN,
					fl_wait_size(&slot->wait)),
			     &slot->wait);
		fl_wait_charge(slot, lister->now);
	}
	fl_fault_innermost(slot);
	for (depth = FL_FAULT_DEPTH - 1; depth >= 0; depth--) {
		struct fl_fault *fault = &slot->faults.open[depth];

		if (fault->state & FL_STATE_IDLE)
			continue;
		fault->details.facts |= FL_FAULT_OPEN;
		fl_fault_fill(add_record(lister, FL_REC_FAULT, fault->details.place.flags,
					 max(fl_fault_size(fault, lister->now, lister->now),
					     sizeof(struct fl_rec_fault))),
			      slot, fault, lister->now);
	}
	if (operation->start) {
		u8 type = fl_operation_record_type(operation);
		u8 open = type == FL_REC_EXEC ? FL_EXEC_OPEN : FL_OPERATION_OPEN;

		fl_operation_fill(add_record(lister, type, operation->flags | open,
					     fl_operation_size(operation)),
				  operation, 0);
	}
}

static void add_code_map(struct lister *lister, struct mm_struct *mm)
{
	struct fl_code_reader reader;
	size_t size;
	u32 i;

	if (lister->code_map_count == MAX_CODE_MAPS ||
	    lister->mappings_visited >= MAX_MAPPINGS_VISITED)
		return;
	fl_code_reader_init(&reader, mm);
	for (i = 0; i < lister->code_map_count; i++)
		if (lister->code_maps[i] == reader.id)
			return;
	lister->code_maps[lister->code_map_count++] = reader.id;
	lister->mappings_visited += mm->map_count;
	while ((size = fl_code_reader_next(&reader)))
		fl_code_reader_fill(&reader,
				    add_record(lister, FL_REC_CODE_MAP, reader.flags, size));
}

/* Maps that earlier stacks are owed leave half of each limit to the threads that are blocked. */
static bool has_room_for_owed_map(const struct lister *lister)
{
	return lister->code_map_count < MAX_CODE_MAPS / 2 &&
	       lister->mappings_visited < MAX_MAPPINGS_VISITED / 2;
}

static bool get_resident_page(struct mm_struct *mm, unsigned long address, struct page **page)
{
	struct vm_area_struct *vma = vma_lookup(mm, address);

	/* It would warn just below a stack, and older kernels fault hugetlb pages in regardless. */
	return vma && !is_vm_hugetlb_page(vma) &&
	       get_user_pages_remote(mm, address, 1, FOLL_NOFAULT, page, NULL) == 1;
}

static void read_stack(struct lister *lister, struct mm_struct *mm, struct fl_stack_span *span,
		       unsigned long sp)
{
	unsigned long address;

	for (address = span->start; address < span->end; address = PAGE_ALIGN(address + 1)) {
		size_t size = min(PAGE_ALIGN(address + 1), span->end) - address;
		u8 *bytes = lister->stack + address % FL_STACK_IMAGE_SIZE;
		struct page *page;

		if (get_resident_page(mm, address, &page)) {
			memcpy_from_page(bytes, page, offset_in_page(address), size);
			put_page(page);
		} else if (fl_stack_span_skip(span, address, sp)) {
			memset(bytes, 0, size);
		}
	}
}

static void add_words(struct lister *lister, const struct fl_stack_span *span)
{
	struct fl_rec_stack_words *record;
	unsigned long address;

	add_record(lister, FL_REC_STACK_WORDS, FL_WORDS_RESET, sizeof(*record));
	for (address = span->start; address < span->end; address = PAGE_ALIGN(address + 1)) {
		size_t size = min(PAGE_ALIGN(address + 1), span->end) - address;

		record = add_record(lister, FL_REC_STACK_WORDS, 0, sizeof(*record) + size);
		record->offset = address % FL_STACK_IMAGE_SIZE;
		memcpy((void *)record + sizeof(*record), lister->stack + record->offset, size);
	}
}

static bool has_not_run(const struct fl_slot *copy, const struct task_struct *task)
{
	/* A task counts its switch before it is off the CPU. Pairs with finish_task(). */
	return !smp_load_acquire(&task->on_cpu) &&
	       READ_ONCE(task->nvcsw) + READ_ONCE(task->nivcsw) == copy->cpu_time.switches;
}

/* The stack of a task that has been off the CPU since its slot was copied. */
static void add_stack(struct lister *lister, struct task_struct *task, struct mm_struct *mm)
{
	const struct fl_slot *slot = &lister->slot;
	struct fl_stack_choice choice = { .reason = FL_TAKEN_OPEN };
	struct fl_rec_user_stack stack, *record;
	struct fl_stack_span span;
	struct pt_regs regs;
	int depth;

	/* The task may wake and exit, and put_task_stack() is not exported, so its stack can go. */
	if (copy_from_kernel_nofault(&regs, task_pt_regs(task), sizeof(regs)) ||
	    !user_mode(&regs) || (task->flags & FL_KERNEL_ONLY_TASK))
		return;
	span = fl_stack_span_of(slot, task, &regs, mm);
	read_stack(lister, mm, &span, regs.sp);
	fl_user_stack_fill(&stack, task, &regs, &choice, &span, fl_code_map_id(mm));
	/* All that was read before the test that says it is good. */
	smp_rmb();
	if (!has_not_run(slot, task))
		return;
	lister->stacks++;
	add_code_map(lister, mm);
	/* It is the stack of each open fault, and of the operation around them. */
	for (depth = FL_FAULT_DEPTH; depth >= 0; depth--) {
		bool is_operation = depth == FL_FAULT_DEPTH;

		if (is_operation ? !slot->operation.start :
				   slot->faults.open[depth].state & FL_STATE_IDLE)
			continue;
		add_words(lister, &span);
		record = add_record(lister, FL_REC_USER_STACK, span.flags, sizeof(*record));
		stack.head = record->head;
		stack.time = record->time;
		stack.subject = is_operation ? FL_SUBJECT_OPERATION : FL_SUBJECT_FAULT;
		stack.subject_start = is_operation ? slot->operation.start :
						     slot->faults.open[depth].start;
		*record = stack;
	}
}

static bool wants_stack(const struct lister *lister)
{
	const struct fl_slot *slot = &lister->slot;

	return slot->wait.start && fl_is_busy(slot) && !fl_in_operation(slot, FL_OPERATION_EXEC) &&
	       !fl_in_operation(slot, FL_OPERATION_EXIT) && lister->stacks < MAX_STACKS;
}

/* After the stop a slot outlives its task, so the task is sought by its tid. NULL if it is gone. */
static struct task_struct *get_task(const struct fl_slot *slot)
{
	struct task_struct *task;

	rcu_read_lock();
	task = pid_task(find_pid_ns(slot->identity.global_tid, &init_pid_ns), PIDTYPE_PID);
	task = task && task == slot->task ? get_task_struct(task) : NULL;
	rcu_read_unlock();
	return task;
}

/* Nothing here waits for the task, its locks or its pages, and nothing frees its memory. */
static void add_from_memory(struct lister *lister)
{
	struct task_struct *task = get_task(&lister->slot);
	struct mm_struct *mm = task ? get_task_mm(task) : NULL;

	if (mm && mmap_read_trylock(mm)) {
		if (lister->slot.program.owed_code_map == fl_code_map_id(mm) &&
		    has_room_for_owed_map(lister))
			add_code_map(lister, mm);
		if (wants_stack(lister))
			add_stack(lister, task, mm);
		mmap_read_unlock(mm);
	}
	if (mm)
		mmput_async(mm);
	if (task)
		put_task_struct(task);
}

static void add_task(struct lister *lister)
{
	struct fl_slot *slot = &lister->slot;

	if (slot->outside)
		return;
	if (fl_wants(FL_RECORD_STACKS) && (wants_stack(lister) || slot->program.owed_code_map))
		add_from_memory(lister);
	add_intervals(lister);
	if (fl_wants(FL_RECORD_OPERATIONS) && slot->identity.global_tid)
		fl_cpu_time_fill(add_record(lister, FL_REC_CPU_TIME, 0,
					    sizeof(struct fl_rec_cpu_time)),
				 slot, FL_MOMENT_SNAPSHOT);
	close_page(lister);
}

void fl_open_pages_add(struct fl_chunks *chunks, u64 now)
{
	struct lister *lister = kvzalloc(sizeof(*lister), FL_CHUNK_GFP);
	const struct fl_slot *slot;
	u32 index = 0;

	if (!lister) {
		chunks->failed = true;
		return;
	}
	lister->chunks = chunks;
	lister->now = now;
	while (!chunks->failed && (slot = fl_slot_next(&fl_recording.slots, &index))) {
		chunks->failed = fatal_signal_pending(current);
		if (fl_slot_copy(&lister->slot, slot, now))
			add_task(lister);
		cond_resched();
	}
	kvfree(lister);
}
