# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034 # the variables are for the scripts that source this
# What the scripts here share.

TOP=$(readlink -f "$(dirname "${BASH_SOURCE[0]}")/..")
CACHE=$(readlink -m "${FAULTLINE_CACHE:-$HOME/.cache/faultline}")
# An ordinary user's PATH lacks depmod and modprobe.
PATH=$PATH:/usr/sbin:/sbin
# No test or benchmark may ask a real server for debug files.
unset DEBUGINFOD_URLS

say() {
	echo "${0##*/}: $*" >&2
}

die() {
	say "$@"
	exit "${FAILURE_STATUS:-1}"
}

is_debian() {
	grep -qsx ID=debian /etc/os-release && command -v apt-get >/dev/null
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

# once DIRECTORY VERSION FUNCTION ARG...: fill DIRECTORY unless it holds that version already.
once() {
	is_ready "$1" "$2" || locked "$1" fill "$@"
}

is_ready() {
	[ -e "$1/.ready" ] && [ "$(cat "$1/.ready")" = "$2" ]
}

fill() {
	! is_ready "$1" "$2" || return 0
	# Start afresh after an interruption; a kernel whose configuration changed is only remade.
	[ -e "$1/.ready" ] || rm -rf "$1"
	mkdir -p "$1"
	"$3" "$1" "${@:4}"
	echo "$2" >"$1/.ready"
}
