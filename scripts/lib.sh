# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034 # the variables are for the scripts that source this
# What the scripts here share.

TOP=$(readlink -f "$(dirname "${BASH_SOURCE[0]}")/..")
CACHE=$(readlink -m "${FAULTLINE_CACHE:-$HOME/.cache/faultline}")
# An ordinary user's PATH lacks depmod and modprobe.
PATH=$PATH:/usr/sbin:/sbin

say() {
	echo "${0##*/}: $*" >&2
}

die() {
	say "$@"
	exit "${FAILURE_STATUS:-1}"
}

# locked PATH COMMAND...: run COMMAND while no other process works on PATH.
locked() {
	mkdir -p "$(dirname "$1")"
	(
		flock 9
		"${@:2}" 9>&-
	) 9>"$1.lock"
}

# build TARGET...: bring make targets up to date, quietly and on every CPU.
build() {
	env -u MAKEFLAGS -u MAKELEVEL make -s -C "$TOP" -j"$(nproc)" "$@"
}
