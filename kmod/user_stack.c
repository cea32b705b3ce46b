// SPDX-License-Identifier: GPL-2.0
/* A user stack's registers, and its bytes as changes to this CPU's image of the last ones. */
#include <linux/cred.h>
#include <linux/sizes.h>

#include "code_map.h"
#include "pagetable.h"
#include "user_memory.h"
#include "user_stack.h"
#include "writer.h"

/* A pointer further than this below the thread's top is on some other stack. */
#define MAX_THREAD_STACK SZ_256M
/* How much to take of another stack, such as a coroutine's, whose top nobody has told us. */
#define OTHER_STACK_SIZE SZ_16K
/* The first frame can keep a few words above where the stack pointer began. */
#define ABOVE_TOP 32

static_assert(FL_STACK_IMAGE_SIZE / PAGE_SIZE <= BITS_PER_TYPE(u32));

/* Of a thread whose birth we did not see. A C library puts a thread's TLS just above its stack. */
static unsigned long guess_top(struct task_struct *task, const struct mm_struct *mm,
			       unsigned long sp)
{
	unsigned long tls = task->thread.fsbase;

	if (tls > sp && tls - sp <= SZ_8M && tls < mm->start_stack)
		return tls;
	return mm->start_stack;
}

struct fl_stack_span fl_stack_span_of(const struct fl_slot *slot, struct task_struct *task,
				      struct pt_regs *regs, const struct mm_struct *mm)
{
	unsigned long sp = regs->sp;
	unsigned long top = slot->program.stack_top ?: guess_top(task, mm, sp);
	struct fl_stack_span span = {
		.start = ALIGN_DOWN(sp - FL_STACK_RED_ZONE, sizeof(u64)),
		.flags = ((long)regs->orig_ax >= 0 ? FL_STACK_SYSCALL : 0) |
			 (user_64bit_mode(regs) ? 0 : FL_STACK_32_BIT),
	};

	/* The task can put anything in the register. */
	if (span.start >= TASK_SIZE_MAX) {
		span.start = 0;
		return span;
	}
	top = min(ALIGN(top + ABOVE_TOP, sizeof(u64)), PAGE_ALIGN(top));
	span.has_top = top >= sp && top - sp <= MAX_THREAD_STACK;
	span.end = span.has_top ? min(top, span.start + FL_STACK_IMAGE_SIZE) :
				  span.start + OTHER_STACK_SIZE;
	span.end = min(span.end, TASK_SIZE_MAX);
	if (span.has_top && span.end == top)
		span.flags |= FL_STACK_TOP;
	return span;
}

bool fl_stack_span_skip(struct fl_stack_span *span, unsigned long address, unsigned long sp)
{
	/* A red zone that was never touched is no loss. */
	if (PAGE_ALIGN(address + 1) <= sp)
		return true;
	if (span->has_top)
		span->flags |= FL_STACK_HOLES;
	else
		span->end = address;
	return span->has_top;
}

#define AT(name) offsetof(struct pt_regs, name)

static __always_inline u64 register_of(const struct pt_regs *regs, int dwarf_number)
{
	static const u8 offsets[FL_STACK_REGISTERS] = {
		AT(ax), AT(dx),	 AT(cx),  AT(bx),  AT(si),  AT(di),  AT(bp),  AT(sp), AT(r8),
		AT(r9), AT(r10), AT(r11), AT(r12), AT(r13), AT(r14), AT(r15), AT(ip),
	};

	return *(const u64 *)((const void *)regs + offsets[dwarf_number]);
}

static __always_inline void fill_fields(struct fl_rec_user_stack *record, kuid_t uid,
					const struct fl_stack_choice *choice,
					const struct fl_stack_span *span, u64 code_map)
{
	record->subject = choice->subject;
	record->reason = choice->reason;
	record->subject_start = choice->subject_start;
	record->weight = choice->weight;
	record->code_map = code_map;
	record->address = span->start;
	record->size = span->end - span->start;
	record->uid = __kuid_val(uid);
}

void fl_user_stack_fill(struct fl_rec_user_stack *record, struct task_struct *task,
			const struct pt_regs *regs, const struct fl_stack_choice *choice,
			const struct fl_stack_span *span, u64 code_map)
{
	int i;

	fill_fields(record, task_cred_xxx(task, euid), choice, span, code_map);
	record->repeated = 0;
	for (i = 0; i < FL_STACK_REGISTERS; i++)
		record->registers[i] = register_of(regs, i);
}

/* @record is the ring's latest, and has room for them all. In a loop few of them change. */
static __always_inline void fill_changed_registers(struct fl_rec_user_stack *record,
						   struct fl_buffer *buffer,
						   const struct pt_regs *regs)
{
	struct fl_stack_state *state = &buffer->stacks;
	u64 *next = record->registers;
	u16 changed = 0;
	int i;

	if (unlikely(state->registers_page != buffer->ring.produced + 1)) {
		state->registers_page = buffer->ring.produced + 1;
		memset64(state->registers, 0, ARRAY_SIZE(state->registers));
	}
#pragma GCC unroll 16
	for (i = 0; i < ARRAY_SIZE(state->registers); i++) {
		u64 value = register_of(regs, i);

		if (likely(value == state->registers[i]))
			continue;
		state->registers[i] = value;
		*next++ = value;
		changed |= BIT(i);
	}
	*next++ = regs->ip;
	record->repeated = ~changed;
	record->head.size = (void *)next - (void *)record;
	fl_ring_give_back(&buffer->ring, next);
}

static bool write_words(struct fl_slot *slot, u8 flags, const u64 *words, u32 count)
{
	const u64 *image = slot->buffer->scratch->stack_image;
	struct fl_rec_stack_words *record = fl_write_context(slot, FL_REC_STACK_WORDS, flags,
							     sizeof(*record) + count * sizeof(u64));
	u64 *copy = (void *)record + sizeof(*record);
	u32 i;

	if (!record)
		return false;
	slot->buffer->stacks.words_written += count;
	record->offset = (words - image) * sizeof(u64);
#pragma GCC unroll 4
	for (i = 0; i < count; i++)
		copy[i] = words[i];
	fl_write_end();
	return true;
}

bool fl_stack_image_refresh(struct fl_slot *slot)
{
	struct fl_buffer *buffer = slot->buffer;
	struct fl_stack_state *state = &buffer->stacks;
	unsigned long used = state->used_image_pages;
	int page;

	if (likely(buffer->ring.produced < READ_ONCE(state->next_reset)))
		return true;
	if (!buffer->scratch || !write_words(slot, FL_WORDS_RESET, buffer->scratch->stack_image, 0))
		return false;
	for_each_set_bit(page, &used, FL_STACK_IMAGE_SIZE / PAGE_SIZE)
		memset64(buffer->scratch->stack_image + page * (PAGE_SIZE / sizeof(u64)), 0,
			 PAGE_SIZE / sizeof(u64));
	state->used_image_pages = 0;
	memset64(state->code_maps, 0, FL_KNOWN_CODE_MAPS);
	WRITE_ONCE(state->next_reset,
		   buffer->ring.produced +
			   clamp_t(u32, buffer->ring.page_count / 16, 1, FL_STACK_RESET_PAGES));
	return true;
}

/* Unlike unsafe_get_user(), this needs no test afterwards. It gives 0 if the page has just gone. */
static __always_inline u64 load_user_word(const u64 __user *address)
{
	u64 word;

	/* clang-format off */
	asm volatile("1: movq %1, %0\n2:\n"
		     _ASM_EXTABLE_TYPE_REG(1b, 2b, EX_TYPE_ZERO_REG, %0)
		     : "=r"(word) : "m"(*(const u64 __force *)address));
	/* clang-format on */
	return word;
}

#define WORDS_AT_ONCE 8

/* The index of the first word from @i on that differs, or @count. */
static __always_inline size_t skip_equal(const u64 *image, const u64 __user *user, size_t i,
					 size_t count)
{
	int j;

	for (; i + WORDS_AT_ONCE <= count; i += WORDS_AT_ONCE) {
#pragma GCC unroll 8
		for (j = 0; j < WORDS_AT_ONCE; j++)
			if (unlikely(load_user_word(user + i + j) != image[i + j]))
				return i + j;
	}
	while (i < count && load_user_word(user + i) == image[i])
		i++;
	return i;
}

/*
 * Bring @count words of one page into @image, and list those that changed. Gives the end of the
 * list, or NULL if the page cannot be read.
 */
static noinline struct fl_word_run *update_image(u64 *image, const u64 __user *user, size_t count,
						 struct fl_word_run *run)
{
	size_t i = 0, changed;
	u64 word;

	if (!user_read_access_begin(user, count * sizeof(u64)))
		return NULL;
	/* A protection key can forbid what the page table allows. */
	unsafe_get_user(word, user, refused);
	while ((i = skip_equal(image, user, i, count)) < count) {
		run->first = i;
		for (changed = i; i < count && i - changed <= FL_RUN_GAP; i++) {
			word = load_user_word(user + i);
			if (word != image[i])
				changed = i;
			image[i] = word;
		}
		run++->end = changed + 1;
	}
	user_read_access_end();
	return run;
refused:
	user_read_access_end();
	return NULL;
}

static bool clear_image(struct fl_slot *slot, u64 *image, size_t count)
{
	if (!memchr_inv(image, 0, count * sizeof(u64)))
		return true;
	memset64(image, 0, count);
	return write_words(slot, 0, image, count);
}

/* Copy the part of @span that is in @address's page. False if the ring had no room. */
static bool write_page(struct fl_slot *slot, struct fl_stack_span *span, unsigned long address)
{
	struct fl_scratch *scratch = slot->buffer->scratch;
	size_t count = (min(PAGE_ALIGN(address + 1), span->end) - address) / sizeof(u64);
	u64 *image = scratch->stack_image + address % FL_STACK_IMAGE_SIZE / sizeof(u64);
	struct fl_word_run *run, *end = NULL;

	/* Looking first keeps us off a device's memory, and saves the price of an exception. */
	if (fl_pte_is_readable_memory(fl_pte_at(current->mm, address))) {
		slot->buffer->stacks.used_image_pages |=
			BIT(address % FL_STACK_IMAGE_SIZE / PAGE_SIZE);
		fl_user_read_begin(slot);
		end = update_image(image, (const u64 __user *)address, count, scratch->runs);
		fl_user_read_end(slot);
	}
	if (!end)
		return !fl_stack_span_skip(span, address, task_pt_regs(current)->sp) ||
		       clear_image(slot, image, count);
	for (run = scratch->runs; run < end; run++)
		if (!write_words(slot, 0, image + run->first, run->end - run->first))
			return false;
	return true;
}

static bool write_bytes(struct fl_slot *slot, struct fl_stack_span *span)
{
	unsigned long address;

	if (!fl_stack_image_refresh(slot))
		return false;
	for (address = span->start; address < span->end; address = PAGE_ALIGN(address + 1)) {
		if (write_page(slot, span, address))
			continue;
		/* Our image now has words that the reader's never will. */
		WRITE_ONCE(slot->buffer->stacks.next_reset, 0);
		return false;
	}
	return true;
}

void fl_user_stack_write(struct fl_slot *slot, const struct fl_stack_choice *choice, u64 now)
{
	struct pt_regs *regs = task_pt_regs(current);
	struct fl_stack_span span = fl_stack_span_of(slot, current, regs, current->mm);
	u64 code_map = fl_code_map_id(current->mm);
	struct fl_stack_state *state = &slot->buffer->stacks;
	struct fl_rec_user_stack *record;

	state->words_written = 0;
	if (!write_bytes(slot, &span)) {
		fl_ring_drop(&slot->buffer->ring);
		return;
	}
	if (choice->reason != FL_TAKEN_SAMPLED && choice->reason != FL_TAKEN_ALL)
		fl_stack_charge_size(state, (span.end - span.start) / sizeof(u64),
				     state->words_written);
	if (*fl_code_map_entry(slot, code_map) != code_map)
		slot->program.owed_code_map = code_map;
	record = fl_write_begin(slot, FL_REC_USER_STACK, span.flags, sizeof(*record), now);
	if (record) {
		fill_fields(record, current_euid(), choice, &span, code_map);
		fill_changed_registers(record, slot->buffer, regs);
		fl_write_end();
	}
}
