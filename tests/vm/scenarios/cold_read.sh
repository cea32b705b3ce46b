# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# A file that is read from a slow disk in small requests, without and with --reads.
mkdir /tmp/slow
mkfs.ext4 -q -F -E nodiscard -O ^has_journal /dev/vdc
mount -t ext4 /dev/vdc /tmp/slow
dd if=/dev/zero of=/tmp/slow/cold bs=1M count=2 conv=fsync
read -r read_ahead </sys/block/vdc/queue/read_ahead_kb
echo 16 >/sys/block/vdc/queue/read_ahead_kb
for option in "" --reads; do
	umount /tmp/slow
	mount -t ext4 /dev/vdc /tmp/slow
	record "cold$option" $option -- dd if=/tmp/slow/cold of=/dev/null bs=16k
done
echo "$read_ahead" >/sys/block/vdc/queue/read_ahead_kb
umount /tmp/slow
rmdir /tmp/slow
