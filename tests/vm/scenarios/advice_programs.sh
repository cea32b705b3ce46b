# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# The same for Debian's own programs, and for compaction, which needs the whole machine's memory.
# shellcheck source=tests/vm/advice.sh
. "$TESTS/advice.sh"
use_disks
[ ! -e $THP ] || echo madvise >$THP/enabled

cat >frames.py <<'EOF'
for _ in range(100):
    frames = [bytearray(60000) for _ in range(50)]
    del frames
EOF
/usr/bin/python3 -S -c pass
with_environment python MALLOC_ /usr/bin/python3 -S frames.py

cat >redis.sh <<'EOF'
redis-server --port 0 --unixsocket /tmp/redis.sock --save '' --loglevel warning &
until [ -S /tmp/redis.sock ]; do sleep 0.1; done
for round in 1 2 3 4 5 6; do
	echo "setrange big 9000000 $round"
	echo "del big"
done | redis-cli -s /tmp/redis.sock
redis-cli -s /tmp/redis.sock shutdown
wait
EOF
redis-server --version
with_environment redis MALLOC_CONF /bin/sh redis.sh

sqlite3 /mnt/rows.db 'pragma journal_mode = off; create table t (id integer primary key, body blob);
	insert into t select value, zeroblob(4000) from generate_series(1, 10000)'
sync
usual=$(cat "$READ_AHEAD")
echo 256 >"$READ_AHEAD"
with_command sqlite read_ahead_kb "uncache /mnt/rows.db" sqlite3 /mnt/rows.db \
	'pragma mmap_size = 100000000; select sum(length(body)) from t
	 where id in (select value * 97 from generate_series(1, 100)) order by random()'
echo "$usual" >"$READ_AHEAD"
rm /mnt/rows.db

record python-start -- /usr/bin/python3 -c 'import json; json.dumps(list(range(300000)))'
echo '#include <stdio.h>
int main(void) { return puts("hello"); }' >hello.c
/usr/bin/gcc -O2 -c hello.c
record compile -- /usr/bin/gcc -O2 -c hello.c

# Each run frees whole huge pages as it ends, so each has the memory broken up afresh.
fragment() {
	[ ! -e ballast.pid ] || release ballast
	hold ballast pressure fragment
}

if [ -e $THP ]; then
	echo madvise >$THP/defrag
	proactiveness=$(cat /proc/sys/vm/compaction_proactiveness)
	echo 0 >/proc/sys/vm/compaction_proactiveness
	with_command compaction defrag fragment habits sparse-huge-pages
	release ballast
	echo madvise >$THP/defrag
	echo "$proactiveness" >/proc/sys/vm/compaction_proactiveness
fi
