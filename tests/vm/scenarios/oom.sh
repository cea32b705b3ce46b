# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# The OOM killer: in a small cgroup, or in the long form, on the whole machine.
mkdir "/sys/fs/cgroup/oom-$HOOK"
long 16M max >"/sys/fs/cgroup/oom-$HOOK/memory.max"
echo 0 >"/sys/fs/cgroup/oom-$HOOK/memory.swap.max"
record pressure -- sh -c "
	sh -c 'echo 0 >/sys/fs/cgroup/oom-$HOOK/cgroup.procs; exec memory_hog'
	echo \$? >hog.status
	pages 100"
