# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# One job with something for every part of the HTML report, and markup wherever it can put a name.
MARKUP='<img src=x onerror=alert(1)>'
export MARKUP
use_disks
cp /tmp/bin/service /mnt/service
cp /tmp/bin/pages /mnt/data
for file in /mnt/service /mnt/data; do
	/bin/dd of=$file oflag=nocache conv=notrunc,fdatasync count=0 status=none
done
mkdir "/sys/fs/cgroup/$MARKUP"
# shellcheck disable=SC2016 # for the inner shell
record job --reads -- /run/vm/busybox sh -ec '/mnt/service
	faultline mark "$MARKUP"
	echo $$ >"/sys/fs/cgroup/$MARKUP/cgroup.procs"
	/run/vm/busybox md5sum /mnt/data
	/run/vm/busybox true "$MARKUP"'
/run/vm/busybox rmdir "/sys/fs/cgroup/$MARKUP"
rm /mnt/service /mnt/data
