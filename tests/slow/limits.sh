# shellcheck shell=sh
# Logs at or past the limits that take gigabytes of memory and of disk to reach.

test_the_history_has_a_limit() {
	printf '%s\n' initialize 'procfork count=20000001' | mklog >log
	run 65 pmclog-print log
	has err 'more than 20000000 records of mappings, processes and threads'
}

test_mappings_have_a_limit() {
	printf '%s\n' "$(opening)" 'callchain pcs=1' 'procexec pid=1 text=/absent' \
		'map_in pid=1 stride=0x1000 count=3000000 text=/absent' | mklog >log
	run 65 pmcgraph log
	has err 'more than 3 GiB of mappings to keep'
}

# refused WORDS COMMAND...: for any number of jobs, and in 5 GiB of address space.
refused() {
	words=$1
	shift
	for jobs in 1 2 16; do
		run 65 sh -c 'ulimit -v 5242880 && exec "$@"' sh "$@" --jobs $jobs
		has err "more than $words"
	done
}

test_addresses_have_a_limit() {
	printf '%s\n' "$(opening)" 'map_in pid=1 start=0x1000 text=/absent' \
		'callchain pid=1 flags=1 pcs=0x1000 stride=1 count=31000000' | mklog >log
	refused '8000000 distinct addresses' pmcgraph log
	refused '8000000 distinct addresses' pmclog-info log
}

# leaves_under_callers LEAVES CALLERS DEPTH: each leaf is sampled under each list of callers.
leaves_under_callers() {
	printf '%s\n' "$(opening)" 'map_in pid=1 start=0x1000 text=/absent'
	awk -v leaves="$1" -v callers="$2" -v depth="$3" 'BEGIN {
		for (i = 2; i < depth; i++) rest = rest ",0x2000"
		for (i = 0; i < callers; i++)
			print "callchain pid=1 flags=1 stride=1 count=" leaves " pcs=0x1000," 1048576 + i rest
	}'
}

test_stacks_have_a_limit() {
	leaves_under_callers 31000 1000 2 | mklog >log
	refused '30000000 distinct stacks or addresses' pmcgraph log
}

test_deep_stacks_have_a_limit_in_bytes() {
	leaves_under_callers 1100 1000 512 | mklog >log
	refused '2 GiB of distinct stacks' pmcgraph log
}

test_a_log_may_be_longer_than_32_bits_can_count() {
	mklog >log <<-END
		$(opening)
		$(pie 1 /bin/pie 0x5000000)
		callchain flags=1 pid=1 pcs=leaf_a,main.2 count=90000000
		$(library 1 /lib/libwork.so.1 0x7000000)
		callchain flags=1 pid=1 pcs=lib_inner,main.1 count=1000
	END
	expect "$(wc -c <log)" -gt 4294967296
	stacks_are --no-inlines --no-inferred <<-END
		main;leaf_a 90000000
		main;lib_inner 1000
	END
}
