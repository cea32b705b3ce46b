# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# A file on memory that the kernel was told is persistent, mapped without the page cache.
/sbin/modprobe nd_e820
/sbin/modprobe nd_pmem
await [ -e /dev/pmem0 ]
mkfs.ext4 -q -F -b 4096 -E stride=512 -O ^has_journal /dev/pmem0 >&2
mkdir dax
mount -t ext4 -o dax /dev/pmem0 dax
record dax --no-pack -- huge_file_fault dax/file
umount dax
