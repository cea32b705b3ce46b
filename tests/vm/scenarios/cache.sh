# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# One job with its programs on the disk, and again with them in the page cache.
use_disks
mkdir /mnt/programs
cp /tmp/bin/pages /tmp/bin/named_code /tmp/bin/reused_pid /mnt/programs/
for program in /mnt/programs/*; do
	/bin/dd of="$program" oflag=nocache conv=notrunc,fdatasync count=0 status=none
done
for cache in cold warm; do
	record $cache -- sh -ec 'cd /mnt/programs; ./pages 1; ./named_code; ./reused_pid'
done
