# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# A job for each rule, recorded again after its advice has been taken.
# shellcheck source=tests/vm/advice.sh
. "$TESTS/advice.sh"
use_disks
[ ! -e $THP ] || echo madvise >$THP/enabled

with_environment malloc-trim MALLOC_ habits small-blocks
with_environment malloc-mmap MALLOC_ habits large-blocks
with_code dontneed MADV_FREE discard
record remap -- habits remap
record remap-after -- habits remap "Keep the mapping"
with_code zero-page POPULATE read-first
with_code after-fork DONTFORK snapshot
with_code fork-to-exec posix_spawn spawn
if [ -e $THP ]; then
	with_environment huge-pages GLIBC_TUNABLES habits first-touch
	echo never >$THP/enabled
	record huge-pages-off -- habits first-touch
	eval "$(advice huge-pages-off enabled)"
	(eval "export $(advice huge-pages-off GLIBC)" && record huge-pages-off-after -- habits first-touch)
fi

(
	PATH=$(/usr/bin/seq -f /tmp/none/%g -s : 20):$PATH
	with_environment path-search PATH= habits search
)
seq 60 >numbers
# shellcheck disable=SC2016 # for the inner shell
record tiny-processes -- /run/vm/busybox sh -c 'for number in $(cat numbers); do /tmp/bin/nothing "$number"; done'
record tiny-processes-after -- /run/vm/busybox sh -c 'xargs /tmp/bin/nothing <numbers'
many_libraries
record slow-loader -- /run/vm/busybox sh -c 'many_libraries; many_libraries; many_libraries'
record slow-loader-after -- /run/vm/busybox sh -c 'libraries_as_needed; libraries_as_needed; libraries_as_needed'

dd if=/dev/zero of=/mnt/advice-small bs=1M count=2 conv=fsync
dd if=/dev/zero of=/mnt/advice-medium bs=1M count=6 conv=fsync
/usr/bin/fallocate -l 32M /mnt/advice-large
usual=$(cat "$READ_AHEAD")
echo 128 >"$READ_AHEAD"
with_code random-advice MADV_SEQUENTIAL scan-as-if-random /mnt/advice-small
with_code much-readahead MADV_RANDOM probe /mnt/advice-large
echo 8 >"$READ_AHEAD"
with_command little-readahead read_ahead_kb "uncache /mnt/advice-small" habits scan-once "" /mnt/advice-small
echo 128 >"$READ_AHEAD"
mkdir /sys/fs/cgroup/advice
echo 4M >/sys/fs/cgroup/advice/memory.max
with_command memory-limit memory.max "uncache /mnt/advice-medium" /run/vm/busybox sh -c \
	'echo $$ >/sys/fs/cgroup/advice/cgroup.procs && exec habits rescan "" /mnt/advice-medium'
echo "$usual" >"$READ_AHEAD"
rm /mnt/advice-*

record healthy -- habits healthy
