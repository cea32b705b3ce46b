// SPDX-License-Identifier: GPL-2.0
/* What processors and kernels do that a trace made by single-stepping does not. */
#include "pt_script.h"

#define NOP 0x90
#define RET 0xc3
#define CALL(displacement) 0xe8, displacement, 0, 0, 0
#define JMP(displacement) 0xeb, (u8)(displacement)
#define JE(displacement) 0x74, (u8)(displacement)
#define CALL_RAX 0xff, 0xd0
#define JMP_RAX 0xff, 0xe0
#define SYSCALL 0x0f, 0x05

static void assert_both_decode(struct script *script, const char *expected)
{
	assert_string_equal(decode(script), expected);
	script->options.libipt_only = true;
	assert_string_equal(decode(script), expected);
}

/* 1000: je 1004, nop, nop; 1004: je 1008, nop, nop; 1008: syscall */
static void two_jumps(struct script *script)
{
	code_at(script, 0x1000, BYTES(JE(2), NOP, NOP, JE(2), NOP, NOP, SYSCALL));
}

static void a_retpoline_takes_its_call_off_the_return_stack(void **state)
{
	struct script *script = *state;

	/* 1000: call 1007; syscall; 1007: call 100d; nop; 100d: ret, to 100e: ret */
	code_at(script, 0x1000, BYTES(CALL(2), SYSCALL, CALL(1), NOP, RET, RET));
	sync_point(script, 100, 0x1000);
	ip_packet(script, TIP, 0x100e);
	tnt_packet(script, "T");
	ip_packet(script, PGD, 0);
	assert_both_decode(script, "call:1000>1007 call:1007>100d ret:100d>100e "
				   "ret:100e>1005 end-syscall:1005>0");
}

static void calls_before_a_sync_point_are_given_once(void **state)
{
	struct script *script = *state;

	code_at(script, 0x1000, BYTES(CALL(1), NOP, NOP, CALL(1), NOP, SYSCALL));
	sync_point(script, 100, 0x1000);
	sync_point(script, 100, 0x1007);
	ip_packet(script, PGD, 0);
	assert_both_decode(script, "call:1000>1006 call:1007>100d end-syscall:100d>0");
}

static void erratum_bdm70_puts_an_address_in_a_header_too_early(void **state)
{
	struct script *script = *state;

	two_jumps(script);
	sync_point(script, 100, 0x1008);
	ip_packet(script, PGD, 0);
	sync_point(script, 100, 0x1004);
	ip_packet(script, PGE, 0x1004);
	tnt_packet(script, "T");
	assert_both_decode(script, "end-syscall:1008>0 start:0>1004 jmp:1004>1008");
}

static void erratum_skl014_leaves_a_filter_without_saying_where_to(void **state)
{
	struct script *script = *state;

	/* In the filter: 0: call 6; 6: call c. Outside it: c: call 12; 12: ret */
	code_at(script, KERNEL, BYTES(CALL(1), NOP, CALL(1), RET, CALL(1), NOP, RET));
	script->filter = "filter 0xffffffff81000000/0xc";
	sync_point(script, 100, KERNEL);
	ip_packet(script, PGD, 0);
	ip_packet(script, PGE, KERNEL + 0xb);
	assert_both_decode(script, "call:0>6 end-call:6>c start:0>b");
}

static void an_overflow_keeps_the_branch_before_it(void **state)
{
	struct script *script = *state;

	two_jumps(script);
	sync_point(script, 100, 0x1000);
	tnt_packet(script, "T");
	PACKET(script, 0x02, 0xf3);
	ip_packet(script, FUP, 0x1004);
	tnt_packet(script, "T");
	PACKET(script, 0x02, 0xf3);
	sync_point(script, 100, 0x1008);
	ip_packet(script, PGD, 0);
	assert_both_decode(script,
			   "jmp:1000>1004 (overflow) jmp:1004>1008 (overflow) end-syscall:1008>0");
}

static void a_transaction_aborts(void **state)
{
	struct script *script = *state;

	two_jumps(script);
	sync_point(script, 100, 0x1002);
	PACKET(script, 0x99, 0x21);
	ip_packet(script, FUP, 0x1003);
	tnt_packet(script, "T");
	PACKET(script, 0x99, 0x22);
	ip_packet(script, FUP, 0x1008);
	ip_packet(script, TIP, 0x1000);
	tnt_packet(script, "T");
	assert_both_decode(script, "tx-jmp:1004>1008 abort:1008>1000 jmp:1000>1004");
}

static void code_of_32_bits_is_decoded_as_such(void **state)
{
	struct script *script = *state;

	/* dec eax; mov eax, 0; int 0x80. In 64 bits the move would swallow the rest. */
	code_at(script, 0x1000, BYTES(0x48, 0xb8, 0, 0, 0, 0, 0xcd, 0x80, NOP, NOP, SYSCALL));
	sync_point(script, 100, 0);
	PACKET(script, 0x99, 0x02);
	ip_packet(script, PGE, 0x1000);
	ip_packet(script, PGD, 0);
	assert_both_decode(script, "start:0>1000 end-int:1006>0");
}

static void pebs_and_event_trace_packets_are_passed_over(void **state)
{
	struct script *script = *state;

	two_jumps(script);
	sync_point(script, 100, 0x1000);
	PACKET(script, 0x02, 0x63, 0x80, 0x04, 1, 2, 3, 4, 0x02, 0xb3); /* BBP, BIP, BEP */
	ip_packet(script, FUP, 0x1000);
	tnt_packet(script, "N");
	PACKET(script, 0x99, 0x05); /* interrupts are enabled */
	ip_packet(script, FUP, 0x1003);
	PACKET(script, 0x02, 0x53, 0, 1, 2, 3, 4, 5, 6, 7, 8, 0x02, 0x13, 0x01, 14); /* EVD, CFE */
	ip_packet(script, FUP, 0x1004);
	ip_packet(script, TIP, 0x1008);
	ip_packet(script, PGD, 0);
	assert_both_decode(script, "hwint:1004>1008 end-syscall:1008>0");
}

static void time_comes_from_mtc_and_cyc(void **state)
{
	struct script *script = *state;

	code_at(script, 0x1000, BYTES(JE(-2)));
	sync_point(script, 1000, 0x1000);
	tsc_packet(script, 1030);
	PACKET(script, 0x02, 0x73, 0xfe, 0, 0, 30, 0); /* the crystal read 0xfe 30 ticks ago */
	PACKET(script, 0x02, 0x03, 40, 0); /* two cycles a tick */
	PACKET(script, 20 << 3 | 3);
	tnt_packet(script, "T");
	PACKET(script, 0x59, 0xff);
	tnt_packet(script, "T");
	PACKET(script, 0x59, 0x01); /* it wraps, and one was dropped */
	tnt_packet(script, "T");
	assert_both_decode(script, "@40 jmp:1000>1000 @100 jmp:1000>1000 @300 jmp:1000>1000");
}

static void decoding_goes_on_where_missing_code_comes_back(void **state)
{
	struct script *script = *state;

	code_at(script, 0x1000, BYTES(CALL(1), NOP, SYSCALL, CALL_RAX, RET, SYSCALL));
	sync_point(script, 100, 0x1000);
	ip_packet(script, TIP, 0x5000);
	tnt_packet(script, "TNT");
	ip_packet(script, TIP, 0x6000);
	ip_packet(script, TIP, 0x100a);
	tnt_packet(script, "T");
	ip_packet(script, TIP, 0x100b);
	ip_packet(script, PGD, 0);
	assert_both_decode(script, "call:1000>1006 syscall:1006>5000 (no code is known at 0x5000) "
				   "(return to a call in an earlier gap) end-syscall:100b>0");
}

static void triggers_and_power_packets_are_passed_over(void **state)
{
	struct script *script = *state;

	two_jumps(script);
	sync_point(script, 100, 0x1000);
	PACKET(script, 0xd9, 0xc0, 1, 2, 0); /* TRIG, with a count and an address */
	ip_packet(script, FUP, 0x1000);
	ip_packet(script, PGD, 0x1004);
	PACKET(script, 0x02, 0xc2, 7, 0, 0, 0, 1, 0, 0, 0); /* MWAIT, which no FUP follows */
	PACKET(script, 0x02, 0x22, 0, 0, 0x02, 0x62); /* PWRE, EXSTOP */
	ip_packet(script, PGE, 0x1002);
	ip_packet(script, FUP, 0x1003);
	ip_packet(script, PGD, 0);
	assert_both_decode(script, "end-jmp:1000>1004 start:0>1002 end-async:1003>0");
}

static void a_change_of_the_interrupt_flag_is_no_interrupt(void **state)
{
	struct script *script = *state;

	code_at(script, 0x1000, BYTES(NOP, JMP_RAX, SYSCALL));
	sync_point(script, 100, 0x1000);
	PACKET(script, 0x99, 0x05);
	ip_packet(script, FUP, 0x1001);
	ip_packet(script, TIP, 0x1003);
	assert_both_decode(script, "jmp:1001>1003");
}

static void erratum_skz84_corrupts_a_tma(void **state)
{
	struct script *script = *state;

	two_jumps(script);
	sync_point(script, 100, 0x1000);
	PACKET(script, 0x02, 0x73, 1, 1, 1, 1, 0, 0x04); /* the stray byte looks like "not taken" */
	tnt_packet(script, "T");
	assert_both_decode(script, "jmp:1000>1004");
}

static void erratum_bdm64_gives_a_wrong_target_before_an_abort(void **state)
{
	struct script *script = *state;

	code_at(script, 0x1000, BYTES(JMP_RAX, JE(0), NOP, SYSCALL));
	script->cpuid = "GenuineIntel,6,61,4";
	sync_point(script, 100, 0x1000);
	ip_packet(script, TIP, 0x1002);
	PACKET(script, 0x99, 0x22);
	ip_packet(script, FUP, 0x1004);
	ip_packet(script, TIP, 0x1005);
	assert_both_decode(script, "jmp:1000>1002 abort:1004>1005");
}

static void fred_and_user_interrupts_return_like_iret(void **state)
{
	struct script *script = *state;

	/* clac; erets; eretu; uiret */
	code_at(script, 0x1000,
		BYTES(0x0f, 1, 0xca, 0xf2, 0x0f, 1, 0xca, 0xf3, 0x0f, 1, 0xca, 0xf3, 0x0f, 1,
		      0xec));
	sync_point(script, 100, 0x1000);
	ip_packet(script, TIP, 0x1007);
	ip_packet(script, TIP, 0x100b);
	ip_packet(script, PGD, 0);
	assert_both_decode(script, "iret:1003>1007 iret:1007>100b end-iret:100b>0");
}

static void a_far_jump_changes_the_mode(void **state)
{
	struct script *script = *state;

	/* 1000: jmp 1002; jmp far [rax]; 1004, in 32 bits: dec eax; mov eax, 0; int 0x80 */
	code_at(script, 0x1000,
		BYTES(JMP(0), 0xff, 0x28, 0x48, 0xb8, 0, 0, 0, 0, 0xcd, 0x80, NOP, NOP, SYSCALL));
	sync_point(script, 100, 0x1000);
	PACKET(script, 0x99, 0x02);
	ip_packet(script, TIP, 0x1004);
	PACKET(script, 0x99, 0x01);
	ip_packet(script, TIP, 0x100c);
	ip_packet(script, PGD, 0);
	assert_both_decode(script, "jmp:1000>1002 jmp:1002>1004 int:100a>100c end-syscall:100e>0");
}

static void a_filtered_trace_goes_on_after_a_kernel_that_is_missing(void **state)
{
	struct script *script = *state;

	/* 1000: call 1007; syscall; 1007: syscall; ret */
	code_at(script, 0x1000, BYTES(CALL(2), SYSCALL, SYSCALL, RET));
	script->filter = "filter 0xffffffff81000000/0x100";
	sync_point(script, 100, 0x1000);
	ip_packet(script, TIP, KERNEL);
	tnt_packet(script, "NT");
	ip_packet(script, TIP, 0x1009);
	tnt_packet(script, "T");
	ip_packet(script, PGD, 0);
	assert_both_decode(script, "call:1000>1007 syscall:1007>0 (missing image: kernel) "
				   "ret:1009>1005 end-syscall:1005>0");
}

static void calls_outlast_a_missing_library_that_returns(void **state)
{
	struct script *script = *state;

	/* 1000: call 1007; syscall; 1007: call rax; ret */
	code_at(script, 0x1000, BYTES(CALL(2), SYSCALL, CALL_RAX, RET));
	sync_point(script, 100, 0x1000);
	ip_packet(script, TIP, 0x5000);
	ip_packet(script, TIP, 0x1009);
	tnt_packet(script, "T");
	assert_both_decode(
		script, "call:1000>1007 call:1007>5000 (no code is known at 0x5000) ret:1009>1005");
}

static void an_interrupt_in_known_code_ends_a_gap(void **state)
{
	struct script *script = *state;

	two_jumps(script);
	sync_point(script, 100, 0x5000);
	tnt_packet(script, "T");
	ip_packet(script, FUP, 0x1002);
	ip_packet(script, TIP, 0x1004);
	tnt_packet(script, "T");
	assert_both_decode(script, "(no code is known at 0x5000) hwint:1002>1004 jmp:1004>1008");
}

static void the_host_is_decoded_again_after_a_guest(void **state)
{
	struct script *script = *state;

	code_at(script, 0x1000, BYTES(0x0f, 0x01, 0xc3, SYSCALL)); /* vmresume */
	sync_point(script, 100, 0x1000);
	PACKET(script, 0x02, 0x43, 1, 0, 0, 0, 0, 0); /* PIP, of a guest */
	ip_packet(script, TIP, 0x1003);
	tnt_packet(script, "TT");
	ip_packet(script, FUP, 0x1003);
	PACKET(script, 0x02, 0x43, 0, 0, 0, 0, 0, 0);
	ip_packet(script, TIP, 0x1003);
	ip_packet(script, PGD, 0);
	assert_both_decode(script, "(a virtual machine's code) end-syscall:1003>0");
}

static void timing_packets_before_the_first_sync_point_are_no_loss(void **state)
{
	struct script *script = *state;

	two_jumps(script);
	for (int i = 0; i < 5000; i++)
		PACKET(script, 0x59, 1, 0x0b); /* MTC, CYC */
	sync_point(script, 100, 0x1000);
	decode(script);
	assert_int_equal(script->lost_data_gaps, 0);
	script->trace.data[2] = 0x06; /* a TNT */
	decode(script);
	assert_int_equal(script->lost_data_gaps, 1);
}

static void a_partial_trace_is_a_gap_with_its_cause(void **state)
{
	struct script *script = *state;
	u64 aux[] = { 0, 0, PERF_AUX_FLAG_PARTIAL };

	two_jumps(script);
	sync_point(script, 100, 0x1000);
	tnt_packet(script, "T");
	aux[1] = script->trace.size;
	record(script, (struct perf_event_header){ PERF_RECORD_AUX }, 1, 100, aux, sizeof(aux));
	sync_point(script, 100, 0x1004);
	tnt_packet(script, "T");
	assert_both_decode(script, "jmp:1000>1004 (lost trace data) jmp:1004>1008");
	assert_non_null(strstr(fl_buf_string(&script->warnings), "KVM"));
}

static void an_endless_loop_is_a_gap(void **state)
{
	struct script *script = *state;

	code_at(script, 0x1000, BYTES(JMP(-2)));
	sync_point(script, 100, 0x1000);
	tnt_packet(script, "T");
	assert_non_null(strstr(decode(script), "(the trace does not match the code)"));
	script->options.libipt_only = true;
	assert_non_null(strstr(decode(script), "(the trace does not match the code)"));
}

static void the_kernel_patches_itself(void **state)
{
	struct script *script = *state;
	const struct __attribute__((packed)) {
		u64 address;
		u16 old_size, new_size;
		u8 bytes[4];
	} poke = { KERNEL + 1, 2, 2, { 0x66, NOP, JMP(2) } };

	/* The saved text is from after the change. */
	code_at(script, KERNEL, BYTES(NOP, JMP(2), JMP_RAX, JMP_RAX));
	record(script, (struct perf_event_header){ PERF_RECORD_TEXT_POKE }, 1, 150, &poke,
	       sizeof(poke));
	sync_point(script, 100, KERNEL);
	tsc_packet(script, 200);
	ip_packet(script, TIP, KERNEL);
	ip_packet(script, TIP, KERNEL + 3);
	assert_both_decode(script, "@100 jmp:3>0 jmp:1>5 jmp:5>3");
}

/* 0: je 3, nop; 3: jmp __switch_to; 5, __switch_to: jmp rax */
static void scheduler(struct script *script)
{
	const char *symbols = "ffffffff81000000 T _stext\nffffffff81000005 T __switch_to\n"
			      "ffffffff81000010 T _etext\n";

	code_at(script, KERNEL, BYTES(JE(1), NOP, JMP(0), JMP_RAX));
	script->options.kallsyms = file_of(symbols, strlen(symbols));
}

static void tasks_change_at_switch_to_however_the_clock_lags(void **state)
{
	struct script *script = *state;

	scheduler(script);
	switch_tasks(script, 10, 11, 1000, 1100);
	switch_tasks(script, 11, 12, 2000, 2100);
	sync_point(script, 100, 0);
	ip_packet(script, PGE, KERNEL + 3);
	ip_packet(script, TIP, KERNEL + 3);
	ip_packet(script, TIP, KERNEL);
	assert_both_decode(script, "[10] start:0>3 jmp:3>5 [11] jmp:5>3 jmp:3>5 [12] jmp:5>0");
}

static void a_sync_point_inside_a_switch_does_not_hasten_it(void **state)
{
	struct script *script = *state;

	scheduler(script);
	switch_tasks(script, 10, 11, 1000, 1100);
	switch_tasks(script, 11, 12, 2000, 2100);
	sync_point(script, 100, KERNEL);
	sync_point(script, 1050, KERNEL);
	tnt_packet(script, "T");
	ip_packet(script, TIP, KERNEL);
	assert_both_decode(script, "[10] @950 jmp:0>3 jmp:3>5 [11] jmp:5>0");
}

static void old_kernels_switch_by_the_sched_switch_tracepoint(void **state)
{
	struct script *script = *state;
	const struct {
		struct perf_event_header header;
		struct perf_event_attr attr;
		u64 id;
	} event = { { FL_PERF_ATTR, 0, sizeof(event) },
		    { PERF_TYPE_TRACEPOINT, sizeof(event.attr),
		      .sample_type = FL_PT_SAMPLE_TYPE | PERF_SAMPLE_RAW },
		    5 };
	/* In the tracepoint's data, prev_pid is at byte 24 and next_pid at 56. */
	const struct {
		struct perf_event_header header;
		u64 id;
		s32 pid, tid;
		u64 time, cpu;
		u32 size, data[17];
	} sample = { { PERF_RECORD_SAMPLE, 0, sizeof(sample) },
		     5,
		     10,
		     10,
		     1000,
		     0,
		     68,
		     { [6] = 10, [14] = 11 } };

	scheduler(script);
	script->switch_source = FL_PERF_SWITCH_TRACEPOINT;
	fl_buf_add(&script->sideband, &event, sizeof(event));
	fl_buf_add(&script->sideband, &sample, sizeof(sample));
	sync_point(script, 100, KERNEL + 3);
	ip_packet(script, TIP, KERNEL);
	assert_both_decode(script, "[10] jmp:3>5 [11] jmp:5>0");
}

static void an_idle_task_has_a_tid_of_its_own(void **state)
{
	struct script *script = *state;

	scheduler(script);
	switch_tasks(script, 10, 0, 1000, 1100);
	sync_point(script, 100, KERNEL + 3);
	ip_packet(script, TIP, KERNEL);
	assert_both_decode(script, "[10] jmp:3>5 [4194304] jmp:5>0");
}

static void only_the_slices_in_a_window_are_decoded(void **state)
{
	static const u8 padding[16 << 10];
	const struct fl_window windows[] = { { 1010, 1020 }, { 4010, 4020 } };
	struct script *script = *state;

	two_jumps(script);
	for (int i = 0; i < 6; i++) {
		sync_point(script, 1000 + 1000 * i, 0x1008);
		ip_packet(script, PGD, 0);
		ip_packet(script, PGE, 0x1008);
		fl_buf_add(&script->trace, padding, sizeof(padding));
	}
	script->demand = (struct fl_demand){ .windows = windows, .window_count = 2 };
	assert_both_decode(script, "@1000 end-syscall:1008>0 start:0>1008 "
				   "@4000 (skip) end-syscall:1008>0 start:0>1008");
	assert_int_equal(script->decoded_bytes, script->trace.size / 3);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		SCRIPTED(a_retpoline_takes_its_call_off_the_return_stack),
		SCRIPTED(calls_before_a_sync_point_are_given_once),
		SCRIPTED(erratum_bdm70_puts_an_address_in_a_header_too_early),
		SCRIPTED(erratum_skl014_leaves_a_filter_without_saying_where_to),
		SCRIPTED(an_overflow_keeps_the_branch_before_it),
		SCRIPTED(a_transaction_aborts),
		SCRIPTED(code_of_32_bits_is_decoded_as_such),
		SCRIPTED(pebs_and_event_trace_packets_are_passed_over),
		SCRIPTED(time_comes_from_mtc_and_cyc),
		SCRIPTED(decoding_goes_on_where_missing_code_comes_back),
		SCRIPTED(triggers_and_power_packets_are_passed_over),
		SCRIPTED(a_change_of_the_interrupt_flag_is_no_interrupt),
		SCRIPTED(erratum_skz84_corrupts_a_tma),
		SCRIPTED(erratum_bdm64_gives_a_wrong_target_before_an_abort),
		SCRIPTED(fred_and_user_interrupts_return_like_iret),
		SCRIPTED(a_far_jump_changes_the_mode),
		SCRIPTED(a_filtered_trace_goes_on_after_a_kernel_that_is_missing),
		SCRIPTED(calls_outlast_a_missing_library_that_returns),
		SCRIPTED(an_interrupt_in_known_code_ends_a_gap),
		SCRIPTED(the_host_is_decoded_again_after_a_guest),
		SCRIPTED(timing_packets_before_the_first_sync_point_are_no_loss),
		SCRIPTED(a_partial_trace_is_a_gap_with_its_cause),
		SCRIPTED(an_endless_loop_is_a_gap),
		SCRIPTED(the_kernel_patches_itself),
		SCRIPTED(tasks_change_at_switch_to_however_the_clock_lags),
		SCRIPTED(a_sync_point_inside_a_switch_does_not_hasten_it),
		SCRIPTED(old_kernels_switch_by_the_sched_switch_tracepoint),
		SCRIPTED(an_idle_task_has_a_tid_of_its_own),
		SCRIPTED(only_the_slices_in_a_window_are_decoded),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
