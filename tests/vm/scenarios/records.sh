# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# Raw records of calls, of pages with a known past, and of stacks with known contents.
use_disks
mkdir "/mnt/records-$HOOK" "/sys/fs/cgroup/records-$HOOK"
long_argument=$(seq 1000)
record calls --no-pack --reads --sample 0 -- sh -ec "
	known_calls $PWD/mapped one 'two words'
	/bin/true '$long_argument'
	known_pages /mnt/records-$HOOK /sys/fs/cgroup/records-$HOOK
	lock_contention"
record stacks --no-pack --stacks all -- known_stack 400
