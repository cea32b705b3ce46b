# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# Recordings that cannot start. Each is aimed at a file that has to survive.
refused() {
	name=$1
	shift
	echo precious >"$name.data"
	chmod 666 "$name.data"
	try "$name" "$@" faultline record -o "$name.data" -- "${program:-nothing}"
}

chmod 777 .
refused not-root /usr/bin/setpriv --reuid 65534 --regid 65534 --clear-groups
refused no-debugfs unshare -m sh -c 'umount -l /sys/kernel/debug /dev && exec "$@"' -
try by-device unshare -m sh -c 'umount -l /sys/kernel/debug && exec "$@"' - \
	faultline record -o by-device.data -- pages 10
program=no-such-command
refused no-command
program=nothing
try unwritable faultline record -o /no/such/directory/x.data -- touch ran
try no-process faultline record -o no-process.data -p 4000000

# The recorder that loads the module is also the first of two.
rmmod faultline
refused no-module env -u FAULTLINE_MODULE
refused other-kernel env FAULTLINE_MODULE="$FAULTLINE_TEST_OTHER_MODULE"
start first faultline record -a --sample 0 -o first.data
await while_alive first [ -e "$CONTROL/enable" ]
await while_alive first is_recording
refused second
try pages pages 100
end first
[ -e /sys/module/faultline ] || load
