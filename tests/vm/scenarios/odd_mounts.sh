# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# Programs that root cannot open, or whose inode numbers are not what the kernel maps.
use_fuse
mkdir served fuse lower upper overlay xino
chmod 755 . served
cp /tmp/bin/named_code served/
hold daemon stalling_fs served fuse 1234
try root-is-shut-out cat fuse/named_code

mount -t tmpfs lower lower
mount -t tmpfs upper upper
mkdir upper/1 upper/1-work upper/2 upper/2-work
for name in named_code chmod touch; do
	cp /tmp/bin/named_code lower/$name
done
mount -t overlay -o xino=on,lowerdir=lower,upperdir=upper/1,workdir=upper/1-work xino xino
mount -t overlay -o xino=off,lowerdir=lower,upperdir=upper/2,workdir=upper/2-work overlay overlay
cp /tmp/bin/named_code overlay/replaced

begin all -a --sample 0
try user-fuse as_user 1234 fuse/named_code
try xino xino/named_code
for name in chmod touch replaced; do
	try $name overlay/$name
done
await is_inspected all.data overlay/replaced
chmod 700 overlay/chmod
touch overlay/touch
cat /tmp/bin/pages >overlay/replaced
end all

umount xino overlay lower upper fuse
finish daemon
rm -r served
