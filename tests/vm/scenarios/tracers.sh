# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# function_graph, a kprobe and a kretprobe on handle_mm_fault(), attached before ours and after.
attach() {
	echo function_graph >"$TRACING/current_tracer"
	echo 1 >"$TRACING/events/kprobes/enable"
}

detach() {
	echo 0 >"$TRACING/events/kprobes/enable"
	echo nop >"$TRACING/current_tracer"
}

# Run `pages` as job NAME, and keep what the other tracers saw.
observe() {
	echo 1 >"$TRACING/tracing_on"
	try "$1" pages 100
	echo 0 >"$TRACING/tracing_on"
	grep -e "-$(cat "$1.pid") " "$TRACING/trace" >"$1.trace"
	: >"$TRACING/trace"
}

echo 0 >"$TRACING/tracing_on"
echo handle_mm_fault >"$TRACING/set_ftrace_filter"
echo 1 >"$TRACING/options/funcgraph-proc"
printf 'p:entered handle_mm_fault\nr:returned handle_mm_fault\n' >"$TRACING/kprobe_events"

attach
begin ours-last -a --sample 0
observe theirs-first
detach
try theirs-gone pages 100
end ours-last

begin ours-first -a --sample 0
attach
observe theirs-last
end ours-first
observe ours-gone
detach

# With many functions traced, many samples land in function_graph's own code.
echo '*_page* *folio*' >"$TRACING/set_ftrace_filter"
echo function_graph >"$TRACING/current_tracer"
echo 1 >"$TRACING/tracing_on"
[ "$HOOK" = kretprobe ] || record sampled --sample 4000 -- pages 10000
echo nop >"$TRACING/current_tracer"

: >"$TRACING/kprobe_events"
: >"$TRACING/set_ftrace_filter"
