# shellcheck shell=sh
# Logs past the limits that take gigabytes of memory and of disk to reach.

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
