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

test_stacks_have_a_limit() {
	printf '%s\n' "$(opening)" 'map_in pid=1 start=0x1000 text=/absent' \
		'callchain pid=1 flags=1 pcs=0x1000 stride=1 count=31000000' | mklog >log
	run 65 pmcgraph log --jobs 1
	has err 'more than 30000000 distinct stacks or addresses'
	run 65 pmcgraph log --jobs 2
	has err 'more than 30000000 distinct stacks or addresses'
	run 65 pmclog-info log
	has err 'more than 30000000 distinct processes and stacks'
}

test_a_log_may_be_longer_than_32_bits_can_count() {
	mklog >log <<-END
		$(opening)
		$(pie 1 /bin/pie 0x5000000)
		callchain flags=1 pid=1 pcs=leaf_a,main.2 count=90000000
		$(library 1 /lib/libwork.so.1 0x7000000)
		callchain flags=1 pid=1 pcs=lib_inner,main.1 count=1000
	END
	[ "$(wc -c <log)" -gt 4294967296 ]
	stacks_are --no-inlines <<-END
		main;leaf_a 90000000
		main;lib_inner 1000
	END
}
