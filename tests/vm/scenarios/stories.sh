# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# Jobs for explain, the timeline, the exports and the profiles, and the kernel's own call graph.
use_disks
dd if=/dev/zero of=/mnt/refill bs=4096 count=4 oflag=direct
record all --stacks all --reads -- refill /mnt/refill
record sampled -- refill /mnt/refill
record contended -- lock_contention
rm /mnt/refill

[ -e "$TRACING/trace" ] || mount -t tracefs tracefs "$TRACING"
echo __x64_sys_madvise >"$TRACING/set_graph_function"
echo 3 >"$TRACING/max_graph_depth"
echo function_graph >"$TRACING/current_tracer"
try graphed refill /proc/self/stat
echo 0 >"$TRACING/tracing_on"
cat "$TRACING/trace" >graph-plain.txt
for option in abstime proc tail; do
	echo 1 >"$TRACING/options/funcgraph-$option"
done
cat "$TRACING/trace" >graph-full.txt
for option in abstime proc tail; do
	echo 0 >"$TRACING/options/funcgraph-$option"
done
echo nop >"$TRACING/current_tracer"
echo >"$TRACING/set_graph_function"
echo 0 >"$TRACING/max_graph_depth"
echo 1 >"$TRACING/tracing_on"
