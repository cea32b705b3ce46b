# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# A cgroup as the target, and a recorder that is itself in a pid namespace.
CGROUPS=/sys/fs/cgroup
UNSHARE="/usr/bin/unshare --pid --fork --mount-proc"

mkdir $CGROUPS/pod
echo +memory >$CGROUPS/pod/cgroup.subtree_control
echo 200M >$CGROUPS/pod/memory.max
hold outsider ticker
hold visitor ticker

begin pod --cgroup /pod --sample 0
mkdir $CGROUPS/pod/job
# shellcheck disable=SC2086 # several words
try job in_cgroup /pod/job $UNSHARE pages 100
cat visitor.pid >$CGROUPS/pod/job/cgroup.procs
sleep 0.3
cat visitor.pid >$CGROUPS/cgroup.procs
try after pages 10
sleep 0.3
end pod

begin removed --cgroup $CGROUPS/pod --sample 0
try by-mount in_cgroup /pod/job pages 10
rmdir $CGROUPS/pod/job $CGROUPS/pod
finish removed
end outsider
end visitor

record no-cgroup --cgroup /no/such/cgroup
# shellcheck disable=SC2016 # for the inner shell
try only-v1 /usr/bin/unshare -m sh -ec 'umount -l $0; mount -t cgroup -o none,name=old old $0
	exec faultline record --cgroup / -o only-v1.data' $CGROUPS

# shellcheck disable=SC2086
try inside $UNSHARE faultline record -o inside.data -- pages 100
# shellcheck disable=SC2086
try selftest $UNSHARE faultline selftest
