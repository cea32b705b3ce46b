# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# Known chains of callers, with a stack for every fault.
plugins="/tmp/bin/first_plugin.so /tmp/bin/other_plugin.so"
# shellcheck disable=SC2086 # a list
record chains --stacks all --all-waits -- callers chains $plugins
record others --stacks all -- /run/vm/busybox sh -c \
	'callers_cc; callers_go; callers_32; callers_stripped pages 8'
record jemalloc --stacks all -- /run/vm/busybox env LD_PRELOAD=libjemalloc.so.2 callers_cc
record none --stacks none -- callers pages 8

# A program that only its own mount namespace has, and that is gone before the recorder finishes.
mkdir private
record contained --stacks all -- /run/vm/busybox unshare -m /run/vm/busybox sh -c \
	'mount -t tmpfs none private && cp /tmp/bin/callers private/inside && private/inside pages 8'
rm /tmp/perf-*.map
