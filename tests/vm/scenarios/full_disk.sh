# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# The dump's file system fills up in mid-recording.
mkdir small
mount -t tmpfs -o size=512k small small
list_hooks >hooks-before
try full faultline record -o small/full.data --buffer-size 256K -- sh -c \
	"while [ \$(cat $CONTROL/enable) = 1 ] && [ \$((i += 1)) -le 8 ]; do pages 10000; done"
list_hooks >hooks-after
cp small/full.data .
umount small
