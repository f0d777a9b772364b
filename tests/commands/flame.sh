# shellcheck shell=sh
# The flame graph as a document. tests/browser has what needs a browser.
. "$TOP/tests/readers.sh"

test_a_box_has_its_samples_share_and_image() {
	run 0 pmcgraph "$DEMO" -r "$ROOT" -o out.svg
	is out </dev/null
	expect "$(value "//*[@id='subtitle']")" = 'cycles: 4000 samples over 2.00 s on 2 CPUs'
	[ "$(of demo_intr title)" = 'demo_intr (950 samples, 23.75%)
self: 0 samples, 0.00%
/boot/kernel/if_demo.ko' ]
	expect "$(of demo_intr text)" = demo_intr
	# 1180 pixels are all samples, and one goes to the gap.
	expect "$(of demo_intr rect/@width)" = 279.25
	expect "$(of demo_rx rect/@x)" = "$(of demo_intr rect/@x)"
	expect "$(of demo_rx rect/@y)" -lt "$(of demo_intr rect/@y)"
}

test_it_needs_no_other_file() {
	run 0 pmcgraph "$DEMO" -r "$ROOT" -o out.svg
	expect "$(value "count(//@href | //@src | //image)")" = 0
	lacks out.svg 'url('
	lacks out.svg '@import'
}

test_any_name_leaves_it_well_formed() {
	mklog >'<a>&.log' <<-END
		initialize
		pmcallocatedyn text=]]><b>\x01
		map_in pid=1 start=0x1000 text=/]]></title>\xff&"
		callchain flags=1 pid=1 pcs=0x1010
	END
	run 0 pmcgraph '<a>&.log' -o out.svg
	expect "$(value "//*[@id='title']")" = '<a>&.log'
	value "//*[@id='subtitle']" >subtitle
	has subtitle ']]><b>\x01: 1 sample'
	value "//g[@data-box='1 0 1']/title" >tooltip
	has tooltip '/]]></title>\xff&"'
}

test_a_huge_graph_is_thinned_and_says_so() {
	{
		opening
		echo 'map_in pid=-1 start=0x1000 text=/k'
		echo 'callchain pcs=0x1001,0x1002 count=1000'
		seq 5000 64999 | sed 's/.*/callchain pcs=&,0x1002/'
	} | mklog >log
	run 0 pmcgraph log -o out.svg
	expect "$(wc -c <out.svg)" -lt 5000000
	expect "$(of k+0x2 title | head -n 1)" = 'k+0x2 (61000 samples, 100.00%)'
	expect "$(of k+0x1 title | head -n 1)" = 'k+0x1 (1000 samples, 1.64%)'
	has out.svg 'frames with fewer than 2 samples count in their callers'
}

test_the_title_and_the_width_can_be_set() {
	leaves 1 3 1 | mklog >log
	graph -o out.svg --title 'a <b> & c' --width 420
	expect "$(value "//*[@id='title']")" = 'a <b> & c'
	expect "$(value /svg/@width) $(of leaf_a rect/@width)" = '420 299.00'
	run 64 pmcgraph log -o out.svg --width 199
}

test_narrow_frames_count_in_their_callers() {
	leaves 1 89 10 1 | mklog >log
	for least in 10% 118; do
		graph -f flame --min-width $least
		has out 'frames with fewer than 10 samples count in their callers'
		printf '%s\n' 'main 1' 'main;leaf_a 89' 'main;leaf_b 10' >wanted
		stacks_of_flame <out | is wanted
	done
	graph -f flame --min-width 118.1
	printf '%s\n' 'main 11' 'main;leaf_a 89' >wanted
	stacks_of_flame <out | is wanted
	run 64 pmcgraph log -f flame --min-width wide
}

test_a_split_gives_roots_and_a_reversal_keeps_them() {
	server | mklog >log
	graph -f flame --split process --reverse --focus '^(leaf_a|cpu_idle)$'
	has out 'reversed: callers stand on their callees'
	printf '%s\n' 'idle (pid 11);cpu_idle;sched_idletd;fork_exit 32' \
		'pie (pid 1);leaf_a;compute;main 8' >wanted
	stacks_of_flame <out | is wanted
}

test_long_names_do_not_burst_the_size() {
	{
		opening
		echo "map_in pid=-1 start=0x1000 text=/$(printf '<%.0s' $(seq 250))"
		echo 'callchain pcs=0x2000,0x1002 stride=1 count=30000'
	} | mklog >log
	{
		opening
		echo "map_in pid=-1 start=0x1000 text=/$(printf '&%.0s' $(seq 250))"
		echo 'callchain pcs=0x2000,0x1002 stride=1 count=30000'
	} | mklog >old
	run 0 pmcgraph log --base old -o out.svg
	expect "$(wc -c <out.svg)" -lt 5000000
	has out.svg 'vanished frames with fewer than 2 samples'
}
