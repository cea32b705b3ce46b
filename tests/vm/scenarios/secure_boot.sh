# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# A kernel that wants signed modules and is locked down for integrity, as under Secure Boot.
try debugfs sh -c "echo 1 >$CONTROL/enable"
rmmod faultline

# The kernel knows a signed module by the 28 bytes at its end.
/usr/bin/head -c -28 "$FAULTLINE_MODULE" >/tmp/unsigned.ko
try unsigned env FAULTLINE_MODULE=/tmp/unsigned.ko faultline record -o unsigned.data -- nothing

record signed -- pages 100
# shellcheck disable=SC2016 # for the inner shell
record flight --flight --count 1 -- \
	sh -c 'pages 100 && kill -USR2 $PPID && until [ -e flight.data.1 ]; do sleep 0.1; done'
try selftest faultline selftest
