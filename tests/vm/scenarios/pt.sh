# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# record --pt: with a stand-in for the driver. All else is the real kernel's.
mkdir -p pmu/format
echo 99 >pmu/type
echo config:10 >pmu/format/tsc
MOCK_IP=$(grep -m 1 ' handle_mm_fault$' /proc/kallsyms | cut -d ' ' -f 1)
export MOCK_IP
mocked() {
	job=$1
	shift
	start "$job" env LD_PRELOAD=/tmp/bin/mock_pt \
		faultline record --pt --hook "$HOOK" -o "$job.data" "$@"
}

mocked stream --no-pack -- pt_mark
finish stream
mv mark stream.mark

start contained unshare --pid --fork --mount-proc env LD_PRELOAD=/tmp/bin/mock_pt \
	faultline record --pt --hook "$HOOK" -o contained.data -- pt_mark
finish contained
mv mark contained.mark

pt_threads >threads.ready &
crowd=$!
until [ -s threads.ready ]; do sleep 0.1; done
mocked crowded -p "$crowd" -d 0.1
finish crowded
kill "$crowd"

# shellcheck disable=SC2016
mocked flight --flight --count 1 -- sh -c 'pt_mark && kill -USR2 $PPID && sleep 1'
finish flight
mv mark flight.mark
