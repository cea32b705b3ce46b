# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# A compile and a start of Python, with perf sampling the very same faults.
cp "$TESTS/../symbols/programs/calls.c" .
job='/usr/bin/gcc -O1 -D_GNU_SOURCE calls.c -o calls && /usr/bin/python3 -c "import json"'
record real --stacks all --sample 0 -- /usr/bin/perf record -q -o perf.data -B -N --no-bpf-event \
	-m 64M -e page-faults:u -c 1 -d --call-graph dwarf,32768 -- /bin/sh -c "$job"
mv perf.data "$RESULTS/"
