# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# For scenarios that record a job as NAME, take the report's advice, and record it as NAME-after.

# advice NAME PATTERN: the first change that NAME's report prints and that matches PATTERN.
advice() {
	# shellcheck disable=SC2016 # the report puts backquotes around each
	faultline report --format json "$1.data" | grep -o '`[^`]*`' | tr -d '`' | grep -m 1 -e "$2"
}

# with_environment NAME PATTERN COMMAND...: the advice is variables to run COMMAND with.
with_environment() {
	name=$1
	pattern=$2
	shift 2
	record "$name" -- "$@"
	variables=$(advice "$name" "$pattern") || return 0
	(eval "export $variables" && record "$name-after" -- "$@")
}

# with_code NAME PATTERN HABIT [FILE]: the advice is a change that `habits` knows how to make.
with_code() {
	uncache "${4:-}"
	record "$1" -- habits "$3" "" "${4:-}"
	uncache "${4:-}"
	change=$(advice "$1" "$2") || return 0
	record "$1-after" -- habits "$3" "$change" "${4:-}"
}

# with_command NAME PATTERN PREPARE COMMAND...: the advice is a command. PREPARE precedes each run.
with_command() {
	name=$1
	pattern=$2
	prepare=$3
	shift 3
	eval "$prepare"
	record "$name" -- "$@"
	change=$(advice "$name" "$pattern") || return 0
	eval "$change"
	eval "$prepare"
	record "$name-after" -- "$@"
}

uncache() {
	[ -z "$1" ] || /bin/dd if="$1" iflag=nocache count=0 status=none
}

# shellcheck disable=SC2034 # for the scenarios
THP=/sys/kernel/mm/transparent_hugepage
