# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# Files that move, tables that fill, and a task that goes in and out of the target cgroup.
mkdir stage
cp /tmp/bin/pages stage/
record renames --no-pack -- sh -ec 'stage/pages 1; mv stage live; live/pages 1'
record anonymous --no-pack --max-files 16 -- sh -ec 'shared_mappings 200; many_files 1'
# shellcheck disable=SC2016 # for the inner shell
record renewed --no-pack --max-files 32 -- sh -ec \
	'for i in 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16; do
		mkdir $i; cp /tmp/bin/pages $i; $i/pages 1; sleep 0.1; done'
record family --no-pack --max-tasks 16 -- family 60

group=/sys/fs/cgroup/target
mkdir $group $group/below
begin cgroup --no-pack --cgroup /target
try mover sh -ec "
	pages 1 >before
	echo \$\$ >$group/below/cgroup.procs
	pages 1 >inside
	echo \$\$ >/sys/fs/cgroup/cgroup.procs
	exec pages 1 >after"
end cgroup
rmdir $group/below $group
rm -r live [0-9]*
