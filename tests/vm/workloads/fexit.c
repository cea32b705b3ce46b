// SPDX-License-Identifier: GPL-2.0
/* Keep a BPF fexit program on handle_mm_fault() until released, or say why that was refused. */
#include "workload.h"

#include <bpf/bpf.h>
#include <bpf/libbpf.h>

int main(void)
{
	static const struct bpf_insn return_zero[] = {
		{ .code = BPF_ALU64 | BPF_MOV | BPF_K, .dst_reg = BPF_REG_0 },
		{ .code = BPF_JMP | BPF_EXIT },
	};
	LIBBPF_OPTS(bpf_prog_load_opts, options, .expected_attach_type = BPF_TRACE_FEXIT);
	int function = libbpf_find_vmlinux_btf_id("handle_mm_fault", BPF_TRACE_FEXIT);
	int program, link;

	if (function < 0)
		errx(1, "the kernel has no BTF for handle_mm_fault");
	options.attach_btf_id = function;
	program = bpf_prog_load(BPF_PROG_TYPE_TRACING, "nothing", "GPL", return_zero, 2, &options);
	if (program < 0)
		err(1, "loading the program");
	link = bpf_raw_tracepoint_open(NULL, program);
	answer("fexit", "\"error\": %d", link < 0 ? -link : 0);
	defer_release();
	await_release();
	return 0;
}
