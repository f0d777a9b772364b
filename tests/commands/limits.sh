# shellcheck shell=sh
# Logs past a limit. Those that take gigabytes are in tests/slow.

test_a_small_file_cannot_fill_the_disk() {
	[ "$(df -Pk . | awk 'NR == 2 { print $4 }')" -gt 5000000 ] ||
		skip 'so little space is free that it would be the limit'
	head -c 100000000 /dev/zero | zstd -q >zeros
	opening | mklog | zstd -q >log
	for _ in $(seq 1000); do cat zeros; done >>log # 100 GB
	mkdir spool
	run 65 env TMPDIR=spool pmcgraph log -o out.svg
	has err 'log: decompresses to more than 1024 MiB and 1000 times its size'
	rmdir spool
	expect ! -e out.svg
}

test_joined_logs_have_a_limit() {
	echo 'initialize abi=3 count=100000' | mklog >log
	run 0 pmclog-filter log -o /dev/null
	echo 'initialize abi=3' | mklog >>log
	run 65 pmclog-filter log
	has err 'log: has more than 100000 joined logs, which is the limit'
}

test_counters_have_a_limit() {
	printf '%s\n' initialize 'callchain stride=1 count=1000001' | mklog >log
	run 65 pmclog-info log
	has err 'log: has more than 1000000 counters'
}

# With so many jobs a worker's share is small, so it hands its stacks over often.
test_stacks_that_workers_hand_over_keep_their_counts() {
	{
		printf '%s\n' "$(opening)" 'map_in pid=1 start=0x1000 text=/absent'
		awk 'BEGIN {
			for (i = 0; i < 1500; i++)
				print "callchain pid=1 flags=1 cpu=" i % 3 " stride=1 count=1000 pcs=0x1000," 1048576 + i % 500
		}'
	} | mklog >log
	run 0 pmcgraph log -f folded --jobs 256
	expect "$(awk '$2 == 3 { n++ } END { print n, NR }' out)" = '500000 500000'
	run 0 pmcgraph log -f top --by cpu --jobs 256
	expect "$(grep -c '33.33%  *500000 ' out)" = 3
}
