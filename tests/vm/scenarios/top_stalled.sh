# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# `top` needs a program whose file system has stopped answering.
use_fuse
mkdir served fuse
cp /tmp/bin/top_job served/
hold daemon stalling_fs served fuse 0
# Its pages are then in memory, so that the job itself needs nothing more of the daemon.
hold job fuse/top_job 3000 "$PWD/mapped" /tmp/bin/nothing
cat fuse/top_job >/dev/null
touch stalled

start top faultline top --hook "$HOOK" -p "$(cat job.pid)" --total --by file --format json -i 0.2
await while_alive top [ -s top.out ]
signal USR1 job
await_ready job
await while_alive top grep -q mapped top.out
end top

rm stalled
release job
await umount fuse
finish daemon
rm -r served mapped
