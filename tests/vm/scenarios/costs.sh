# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# A job's costs; then a file that is read from the disk, without and with --reads.
record job -- known_costs /usr/bin/true

use_disks
dd if=/dev/zero of=/mnt/cold bs=1M count=2 conv=fsync 2>/dev/null
for option in "" --reads; do
	umount /mnt
	mount -t ext4 /dev/vda /mnt
	record "cold$option" $option -- dd if=/mnt/cold of=/dev/null bs=64k
done
rm /mnt/cold
