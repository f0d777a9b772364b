# shellcheck shell=sh
# Events whose unit is bytes, in logs that are told.
. "$TOP/tests/readers.sh"

# heap RATE LEAKED: 3 samples in leaf_a and 1 in parse, and so many live ones there.
heap() {
	cat <<-END
		initialize cputype=0x400 tsc_freq=1000000 step=1000
		pmcallocatedyn pmcid=0xfff20f00 event=0x20f00 flags=0x80 rate=$1 text=alloc-bytes
		$(note "unit=bytes alloc-bytes")
		pmcallocatedyn pmcid=0xfff20f01 event=0x20f01 flags=0x80 rate=$1 text=live-bytes
		$(note "unit=bytes live-bytes")
		$(note "unit=bytes no-such-event")
		$(pie 1 /bin/pie 0x5000000)
		callchain flags=1 pid=1 pmcid=0xfff20f00 pcs=leaf_a,compute.1,main.2 count=3
		callchain flags=1 pid=1 pmcid=0xfff20f00 pcs=parse,main.1
		callchain flags=1 pid=1 pmcid=0xfff20f01 pcs=parse,main.1 count=$2
	END
}

test_every_view_counts_bytes() {
	heap 1048576 1 | mklog >log
	stacks_are <<-END
		main;compute;leaf_a 3145728
		main;parse 1048576
	END
	scores_of_stacks <stacks >scores
	graph -e alloc-bytes
	has out 'alloc-bytes: 4194304 bytes (4.0 MiB) from 4 samples over'
	rows_are <<-END
		75.00% 3.0MiB 75.00% 3.0MiB pie leaf_a
		25.00% 1.0MiB 25.00% 1.0MiB pie parse
		0.00% 0B 100.00% 4.0MiB pie main
		0.00% 0B 75.00% 3.0MiB pie compute
	END
	graph -f dot
	scores_of_dot <out | is scores
	graph -e alloc-bytes -o out.callgrind
	scores_of_callgrind out.callgrind | is scores
	graph -f tree
	rows_are <<-END
		. . 100.00% 4.0MiB main
		. . 75.00% 3.0MiB |- compute
		75.00% 3.0MiB 75.00% 3.0MiB | leaf_a
		25.00% 1.0MiB 25.00% 1.0MiB \`- parse
	END
	graph --annotate leaf_a
	has out 3.0MiB
	graph -o out.svg
	of leaf_a title >label
	has label 'leaf_a (3145728 bytes, 3.0 MiB, 75.00%)'
	graph -f firefox
	jq -c '.threads[0].samples | [.weightType, (.weight | add)]' out >weights
	echo '["bytes",4194304]' | is weights
	run 0 pmclog-info log
	has out 'one sample in 1048576 bytes'
	run 0 pmclog-info log --json
	expect "$(jq -r '.logs[0].events[1].unit' out)" = bytes
}

test_pprof_knows_the_unit() {
	needs_pprof
	heap 1048576 1 | mklog >log
	graph -o out.pb.gz
	pprof -top out.pb.gz >out
	grep -Eq '^ +3MB +75.00% .* leaf_a' out
}

test_the_unit_goes_through_a_filter_a_ring_and_an_archive() {
	heap 4096 2 | mklog >whole
	run 0 pmclog-filter whole -e live-bytes -o filtered
	run 0 pmclog-ring --size 4M -o ringed whole
	run 0 pmclog-archive whole -r "$ROOT" -o packed.tar
	for copy in filtered ringed packed.tar; do
		cp $copy log
		echo 'main;parse 8192' | stacks_are -e live-bytes
	done
}

test_logs_of_different_rates_are_summed_and_compared_in_bytes() {
	heap 1000 1 | mklog >log
	heap 50 2 | mklog >other
	echo 'main;parse 1100' | stacks_are other -e live-bytes
	echo 'main;parse 100 1000' | stacks_are --base other -e live-bytes
	graph --ratio live-bytes/alloc-bytes
	has out 'The ratio of all bytes is 0.25'
	cat other >>log
	echo 'main;parse 1100' | stacks_are -e live-bytes
	lacks err warning
}
