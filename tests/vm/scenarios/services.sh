# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# Processes that are running already, with and without their descendants.
hold master env MALLOC_ARENA_MAX=3 SECRET=hunter2 ticker 2
hold other ticker
hold outsider ticker
record alone -d 0.3 --sample 0 -p "$(cat master.pid)"
record tree -d 0.3 --sample 0 -p "$(cat master.pid)" --tree

# It ends with the last of them.
begin both --sample 0 -p "$(cat other.pid),$(cat outsider.pid)"
sleep 0.3
end outsider
sleep 0.2
is_recording
end other
finish both
end master
