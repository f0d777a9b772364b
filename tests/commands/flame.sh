# shellcheck shell=sh
# The flame graph as a document. tests/browser has what needs a browser.

# value XPATH: in out.svg, which must be well formed.
value() {
	sed 's/ xmlns="[^"]*"//' out.svg | xmllint --xpath "string($1)" -
}

# of NAME XPATH: in the first box of a function.
of() {
	value "//g[starts-with(title, '$1 (')]/$2"
}

test_a_box_has_its_samples_share_and_image() {
	run 0 pmcgraph "$DEMO" -r "$ROOT" -o out.svg
	is out </dev/null
	[ "$(value "//*[@id='subtitle']")" = 'cycles: 4000 samples over 2.00 s on 2 CPUs' ]
	[ "$(of demo_intr title)" = 'demo_intr (950 samples, 23.75%)
/boot/kernel/if_demo.ko' ]
	[ "$(of demo_intr text)" = demo_intr ]
	# 1180 pixels are all samples, and one goes to the gap.
	[ "$(of demo_intr rect/@width)" = 279.25 ]
	[ "$(of demo_rx rect/@x)" = "$(of demo_intr rect/@x)" ]
	[ "$(of demo_rx rect/@y)" -lt "$(of demo_intr rect/@y)" ]
}

test_it_needs_no_other_file() {
	run 0 pmcgraph "$DEMO" -r "$ROOT" -o out.svg
	[ "$(value "count(//@href | //@src | //image)")" = 0 ]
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
	[ "$(value "//*[@id='title']")" = '<a>&.log' ]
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
	[ "$(wc -c <out.svg)" -lt 5000000 ]
	[ "$(of k+0x2 title | head -n 1)" = 'k+0x2 (61000 samples, 100.00%)' ]
	[ "$(of k+0x1 title | head -n 1)" = 'k+0x1 (1000 samples, 1.64%)' ]
	has out.svg 'frames with fewer than 2 samples count in their callers'
}

test_the_extension_chooses_the_format_unless_f_does() {
	run 0 pmcgraph "$DEMO" -r "$ROOT" -o a.folded
	has a.folded 'fork_exit;sched_idletd;cpu_idle 610'
	run 0 pmcgraph "$DEMO" -r "$ROOT" -o a.txt
	has a.txt 'self%'
	run 0 pmcgraph "$DEMO" -r "$ROOT" -o a.svg -f folded
	cmp a.svg a.folded
	run 0 pmcgraph "$DEMO" -r "$ROOT" -o -
	has out '<svg'
	run 64 pmcgraph "$DEMO" -o a.png
	has err 'a.png: no format has this extension'
	[ ! -e a.png ]
}
