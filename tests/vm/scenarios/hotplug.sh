# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# CPU 1 is absent as recording starts, which leaves a gap if there are more, then comes and goes.
online=/sys/devices/system/cpu/cpu1/online
last=$(($(grep -c ^processor /proc/cpuinfo) - 1))

echo 0 >$online
begin all -a --sample 97
hold storm storm /tmp/bin/nothing 2
for _ in $(seq "$(long 2 20)"); do
	echo 1 >$online
	taskset -c 1 pages 50 >>on-1.out
	echo 0 >$online
	taskset -c 0 pages 50 >>on-0.out
done
echo 1 >$online
taskset -c $last pages 50 >on-last.out
release storm
echo 0 >$online
end all
echo 1 >$online
echo $last >last-cpu
