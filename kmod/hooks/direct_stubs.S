/* SPDX-License-Identifier: GPL-2.0 */
/*
 * For a traced task:
 *
 *   handle_mm_fault's fentry call -> fl_fault_trampoline, which returns to .Ldiverted
 *     -> fl_fault_wrapper -> fl_handle_mm_fault_body -> the rest of handle_mm_fault
 *
 * For any other, the trampoline returns straight into handle_mm_fault. The four arguments
 * are never touched; the slot goes to the wrapper as a fifth.
 *
 * The fl_site_* stubs do the same for any function of one argument. The address of its body
 * goes along as a second.
 */
#include <linux/linkage.h>
#include <linux/objtool.h>
#include <asm/ftrace.h>
#include <asm/ibt.h>
#include <asm/nospec-branch.h>
#include <asm/percpu.h>

#if FL_HAVE_DIRECT_HOOK

	.text

/*
 * Changing the return address, where a jump would do, keeps calls and returns paired: this one
 * return is mispredicted, and those above it are not.
 *
 * The address must stay even. Since Linux 7.0, ftrace enters an odd one by a jump.
 */
SYM_FUNC_START(fl_fault_trampoline)
	ANNOTATE_NOENDBR	/* called directly, or returned to */
	FL_CALL_DEPTH_ACCOUNT
	movq	PER_CPU_VAR(fl_running_slot), %r8
	testq	%r8, %r8
	jz	1f
	movq	$.Ldiverted, (%rsp)
1:	RET
SYM_FUNC_END(fl_fault_trampoline)

SYM_FUNC_START_LOCAL(fl_fault_landing)
	nop			/* the unwinder looks up the byte before a return address */
.Ldiverted:
	ANNOTATE_NOENDBR
	jmp	fl_fault_wrapper
SYM_FUNC_END(fl_fault_landing)

/* A direct jump, because there is no ENDBR after the fentry call. */
SYM_FUNC_START(fl_handle_mm_fault_body)
	jmp	handle_mm_fault + ENDBR_INSN_SIZE + MCOUNT_INSN_SIZE
SYM_FUNC_END(fl_handle_mm_fault_body)

SYM_FUNC_START(fl_site_trampoline)
	ANNOTATE_NOENDBR
	FL_CALL_DEPTH_ACCOUNT
	cmpq	$0, PER_CPU_VAR(fl_running_slot)
	jz	1f
	movq	(%rsp), %rsi
	movq	$.Lsite_diverted, (%rsp)
1:	RET
SYM_FUNC_END(fl_site_trampoline)

SYM_FUNC_START_LOCAL(fl_site_landing)
	nop
.Lsite_diverted:
	ANNOTATE_NOENDBR
	jmp	fl_site_wrapper
SYM_FUNC_END(fl_site_landing)

/* An indirect jump would need an ENDBR. This gets there by a return, as a retpoline does. */
SYM_FUNC_START(fl_site_body)
	call	fl_return_to_body
	RET			/* never reached, but objtool would take the lack of it for noreturn */
SYM_FUNC_END(fl_site_body)
STACK_FRAME_NON_STANDARD_FP fl_site_body

SYM_FUNC_START_LOCAL(fl_return_to_body)
	movq	%rsi, (%rsp)
	RET
SYM_FUNC_END(fl_return_to_body)

#endif
