# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# Every kind and mode of fault in one recording, while an untraced task faults too.
use_disks
mkdir "/mnt/$HOOK" "/sys/fs/cgroup/swap-$HOOK"
echo 4 >/proc/sys/vm/nr_hugepages
if [ -e /sys/kernel/mm/transparent_hugepage ]; then
	echo madvise >/sys/kernel/mm/transparent_hugepage/enabled
fi

cat >job <<EOF
pages 1000
anon_faults
huge_faults
file_faults /mnt/$HOOK
shmem_faults
swap_faults /sys/fs/cgroup/swap-$HOOK
invalid_faults
named_code
reused_pid
if [ -e /proc/sys/kernel/numa_balancing ]; then
	echo 10 >/sys/kernel/debug/sched/numa_balancing/scan_delay_ms
	echo 10 >/sys/kernel/debug/sched/numa_balancing/scan_period_min_ms
	echo 1 >/proc/sys/kernel/numa_balancing
	numa_faults 1
	echo 0 >/proc/sys/kernel/numa_balancing
fi
read -r _ <outsider-done
EOF
mkfifo outsider-done
begin all -- count_faults sh -e job
try outsider pages 100
echo >outsider-done
finish all
rm outsider-done
echo 0 >/proc/sys/vm/nr_hugepages
