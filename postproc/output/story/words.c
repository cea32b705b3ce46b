// SPDX-License-Identifier: GPL-2.0
#include "output/story/words.h"

#include "analysis/latency/labels.h"
#include "analysis/timeline/phrases.h"
#include "base/text.h"

struct retry_reason {
	u8 flag;
	const char *name;
	const char *meaning;
};

const char *fl_kind_meaning(enum fl_kind kind)
{
	static const char *const meanings[FL_KIND_COUNT] = {
		[FL_KIND_INVALID] = "the access ended in a signal or EFAULT",
		[FL_KIND_UFFD] = "the fault was handed to userfaultfd",
		[FL_KIND_SWAP] = "the page was swapped in, from disk or the swap cache",
		[FL_KIND_NUMA] = "NUMA balancing had marked the page, to see who uses it",
		[FL_KIND_HUGE] = "a huge page was mapped",
		[FL_KIND_FILE_IO] = "the page had to be read from its file",
		[FL_KIND_FILE_COW] = "a write to a private file mapping copied the page",
		[FL_KIND_COW] = "a write to a write-protected anonymous page",
		[FL_KIND_SHMEM] = "a page of shared memory or tmpfs",
		[FL_KIND_FILE_WRITE] = "a write dirtied a shared file page",
		[FL_KIND_FILE] = "a file's page was mapped without waiting for its read",
		[FL_KIND_ANON] = "a page of zeros was mapped, for anonymous memory",
		[FL_KIND_OTHER] = "the recording does not show the cause",
	};

	return meanings[kind];
}

const char *fl_why_meaning(enum fl_why why)
{
	static const char *const meanings[FL_WHY_COUNT] = {
		[FL_WHY_FIRST] = "no earlier use of this page by the process was recorded",
		[FL_WHY_MUNMAP] = "the process had used this page, and unmapped it",
		[FL_WHY_BRK] = "the process had used this page, and shrank its heap",
		[FL_WHY_MADVISE] = "the process had used this page, and told the kernel to drop it",
		[FL_WHY_MREMAP] = "the process had used this page, and shrank or moved its mapping",
		[FL_WHY_MMAP] = "the process had used this page, and mapped something over it",
		[FL_WHY_EVICTED] = "reclaim had taken the page",
		[FL_WHY_ZERO_PAGE] = "the page had only been read, and now was written",
		[FL_WHY_FORK_COPY] = "a fork had left the page shared, so it was copied",
		[FL_WHY_FORK_REUSE] =
			"a fork had write-protected the page, which was private again",
		[FL_WHY_FILE_WRITE] = "the file's page was mapped for reading, and now was written",
		[FL_WHY_NUMA_HINT] = "the page was there, but NUMA balancing had hidden it",
		[FL_WHY_BAD_ACCESS] = "the address was not mapped, or not for this access",
		[FL_WHY_OTHER] = "the page had been used, and what took it was not recorded",
	};

	return meanings[why];
}

const char *fl_fault_meaning(const struct fl_fault_detail *fault)
{
	if (fault->flags & FL_WAS_ATOMIC)
		return "this is no error; the kernel tried with faults off, and then takes a slower way";
	/* Older dumps have no flag, but a failed access that is not fixed up is an oops. */
	if (fault->flags & FL_WAS_FIXED_UP ||
	    (fault->kind == FL_KIND_INVALID && fault->mode == FL_MODE_KERNEL))
		return "the kernel was ready for this access to fail, and retries or returns EFAULT";
	return fl_kind_meaning(fault->kind);
}

static const struct retry_reason *retry_reason(const struct fl_attempt_event *attempt)
{
	static const struct retry_reason reasons[] = {
		{ FL_RETRY_READ, "read", "it let go of its lock while the page was read" },
		{ FL_RETRY_PAGE_LOCK, "page-lock",
		  "it let go of its lock to wait for a locked page" },
		{ FL_RETRY_UFFD, "userfaultfd", "it waited for a userfaultfd handler" },
		{ FL_RETRY_MMAP_LOCK, "mmap-lock", "this fault needs mmap_lock" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(reasons); i++)
		if (attempt->retry == reasons[i].flag)
			return &reasons[i];
	return NULL;
}

const char *fl_retry_name(const struct fl_attempt_event *attempt)
{
	return retry_reason(attempt) ? retry_reason(attempt)->name : NULL;
}

void fl_add_fault_place(struct fl_buf *out, const struct fl_op_event *fault)
{
	fl_buf_add_string(out, fl_place_label(fault));
	if (fault->fault.file && fault->fault.file->deleted)
		fl_buf_add_string(out, " (deleted)");
	if (fault->fault.offset != FL_UNKNOWN)
		fl_buf_printf(out, " at offset 0x%llx", fault->fault.offset);
}

static void add_attempt(struct fl_buf *out, const struct fl_step *step)
{
	const struct fl_attempt_event *retried = step->attempt.retried;

	if (step->attempt.number)
		fl_buf_printf(out, "attempt %u", step->attempt.number);
	else
		fl_buf_add_string(out, "an attempt");
	if (!retried)
		return;
	if (retried->vma_lock)
		fl_buf_add_string(out, ", under the mapping's own lock");
	if (retry_reason(retried))
		fl_buf_printf(out, ": retried, as %s", retry_reason(retried)->meaning);
	else
		fl_buf_add_string(out, retried->major ? ": started I/O, to be retried" :
							": to be retried");
}

static void add_wait(struct fl_buf *out, const struct fl_wait *wait)
{
	const struct fl_wait_event *event = wait->event;

	if (event->preempted) {
		fl_buf_add_string(out, "preempted");
		return;
	}
	fl_buf_printf(out, "blocked: %s", wait->reason);
	if (event->woken_by_interrupt)
		fl_buf_add_string(out, "; woken by an interrupt");
	else if (event->waker_tid != FL_NO_ID)
		fl_buf_printf(out, "; woken by %s (thread %d)", event->waker_comm ?: "[unknown]",
			      event->waker_tid);
	else if (event->time.open)
		fl_buf_add_string(out, "; not woken yet");
	if (event->waker_call)
		fl_buf_printf(out, ", which held the lock in %s", event->waker_call);
	if (event->time.runnable_ns)
		fl_buf_printf(out, ", then runnable for %s",
			      fl_format_duration(event->time.runnable_ns).text);
}

static void add_operation(struct fl_buf *out, const struct fl_op_event *op)
{
	if (op->type == FL_OP_FAULT) {
		fl_buf_printf(out, "%s fault on ", fl_kind_name(op->fault.kind));
		fl_add_fault_place(out, op);
	} else {
		fl_buf_printf(out, "%s ", fl_op_name(op->type));
		fl_add_subject(out, op);
	}
}

void fl_add_step_text(struct fl_buf *out, const struct fl_step *step)
{
	switch (step->type) {
	case FL_STEP_PHASE:
		fl_buf_add_string(out, fl_phase_name(step->phase));
		break;
	case FL_STEP_OPERATION:
		add_operation(out, step->op->event);
		break;
	case FL_STEP_ATTEMPT:
		add_attempt(out, step);
		break;
	case FL_STEP_WAIT:
		add_wait(out, step->wait);
		return;
	}
	fl_buf_add_string(out, step->open ? ", not finished" : "");
}
