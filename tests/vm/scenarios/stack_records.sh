# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# Raw stacks when they are sampled, when the ring is too small, and of a fault that is still open.
record sampled --no-pack --sample 0 -- pages 20000
# The recorder is stopped for half the job, so that stacks are cut off by a full ring.
# shellcheck disable=SC2016 # for the inner shell
record full --no-pack --stacks all --buffer-size 64K -- sh -c \
	'kill -STOP $PPID; known_stack 400; kill -CONT $PPID; sleep 0.3; known_stack 40'

# An untraced task that perf is profiling hands its CPU to a traced one.
begin neighbour --no-pack --stacks all -- taskset 1 sh -c 'while [ ! -e finished ]; do :; done'
try profiled taskset 1 profiled_switches 50
: >finished
finish neighbour

begin open --no-pack -a --sample 0
hold held held_fault release
end open
release held
