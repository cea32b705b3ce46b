# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# A region for each why, in a process that was already running; then reclaim.
use_disks
mkdir /mnt/why /sys/fs/cgroup/why
if [ -e /sys/kernel/mm/transparent_hugepage ]; then
	echo madvise >/sys/kernel/mm/transparent_hugepage/enabled
fi

hold regions why_regions /mnt/why /sys/fs/cgroup/why
begin why -p "$(cat regions.pid)"
release regions
finish why

# Newer kernels would read ahead more than the limit holds.
read -r usual <"$READ_AHEAD"
echo 128 >"$READ_AHEAD"
for manner in random ahead; do
	dd if=/dev/zero of=/mnt/why/$manner bs=1M count=6 conv=fsync
	/bin/dd if=/mnt/why/$manner iflag=nocache count=0
	mkdir /sys/fs/cgroup/why-$manner
	echo 3M >/sys/fs/cgroup/why-$manner/memory.max
	record $manner -- sh -c "cd /sys/fs/cgroup/why-$manner && pressure evict /mnt/why/$manner $manner"
done
echo "$usual" >"$READ_AHEAD"
rm -r /mnt/why
