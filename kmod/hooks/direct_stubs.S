/* SPDX-License-Identifier: GPL-2.0 */
/*
 * For a traced task:
 *
 *   handle_mm_fault's fentry call -> fl_direct_trampoline, which returns to .Ldiverted
 *     -> fl_direct_wrapper -> fl_handle_mm_fault_body -> the rest of handle_mm_fault
 *
 * For any other, the trampoline returns straight into handle_mm_fault. The four arguments
 * are never touched; the slot goes to the wrapper as a fifth.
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
SYM_FUNC_START(fl_direct_trampoline)
	ANNOTATE_NOENDBR	/* called directly, or returned to */
	FL_CALL_DEPTH_ACCOUNT
	movq	PER_CPU_VAR(fl_running_slot), %r8
	testq	%r8, %r8
	jz	1f
	movq	$.Ldiverted, (%rsp)
1:	RET
SYM_FUNC_END(fl_direct_trampoline)

SYM_FUNC_START_LOCAL(fl_direct_landing)
	nop			/* the unwinder looks up the byte before a return address */
.Ldiverted:
	ANNOTATE_NOENDBR
	jmp	fl_direct_wrapper
SYM_FUNC_END(fl_direct_landing)

/* A direct jump, because there is no ENDBR after the fentry call. */
SYM_FUNC_START(fl_handle_mm_fault_body)
	jmp	handle_mm_fault + ENDBR_INSN_SIZE + MCOUNT_INSN_SIZE
SYM_FUNC_END(fl_handle_mm_fault_body)

#endif
