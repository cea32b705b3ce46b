# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# Python's start from ext4: cold, and again after a prefetch.

# Mounting it again drops all that was cached of this file system, and nothing of the others.
make_cold() {
	umount /mnt
	mount -t ext4 /dev/vda /mnt
}

# counted NAME COMMAND...: keep the disk's counters before and after in NAME.disk.
counted() {
	counters=$1.disk
	shift
	cat /sys/block/vda/stat >"$counters"
	"$@"
	cat /sys/block/vda/stat >>"$counters"
}

use_disks
"$TESTS/install-python" /mnt/python
make_cold
counted cold record cold --reads --all-waits --stacks none -- /mnt/python/start
chmod a+r cold.data
make_cold
rmmod faultline
counted prefetch try prefetch /usr/bin/setpriv --reuid 65534 faultline prefetch cold.data
load
counted warm record warm --reads --all-waits --stacks none -- /mnt/python/start
rm -r /mnt/python
