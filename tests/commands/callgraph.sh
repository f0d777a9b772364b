# shellcheck shell=sh
# The call graph, for Graphviz and through it.
. "$TOP/tests/readers.sh"

# arrows_are: in the file out; each has its ends, its samples and its style.
arrows_are() {
	awk -F '"' '/^\tn[0-9]+ \[/ { split($1, words, " "); sub(/\\n.*/, "", $2); names[words[1]] = $2 }
	/ -> / {
		split($1, words, " ")
		print names[words[1]], names[words[3]], ($4 + 0) (/dashed/ ? " dashed" : "")
	}' out | sort >arrows
	sort | is arrows
}

test_an_arrow_counts_a_sample_once() {
	mklog >log <<-END
		$(opening)
		$(pie 1 /bin/pie 0x5000000)
		callchain flags=1 pid=1 pcs=leaf_a,walk.2,walk.1,walk.1,main.3 count=5
		callchain flags=1 pid=1 pcs=walk,main.3 count=2
		callchain flags=1 pid=1 pcs=leaf_a,compute.1,main.2
	END
	graph -f dot
	arrows_are <<-END
		main walk 7
		walk walk 5
		walk leaf_a 5
		main compute 1
		compute leaf_a 1
	END
	has out 'pruned: 0 of 4 functions (self: 0 samples, 0.00%)'
}

test_what_only_passes_samples_on_is_pruned_first() {
	server | mklog >log
	graph -f dot --pid 1 --nodes 4
	printf '%s\n' 'main compute 12' 'compute leaf_a 8' 'compute leaf_b 4 dashed' | arrows_are
	has out 'pruned: 2 of 6 functions (self: 0 samples, 0.00%)'
}

test_the_pruned_share_is_stated() {
	leaves 1 89 10 1 | mklog >log
	graph -f dot --threshold 10
	printf '%s\n' 'main leaf_a 89' 'main leaf_b 10' | arrows_are
	has out 'pruned: 1 of 4 functions (self: 1 sample, 1.00%)'
}

test_graphviz_draws_it_unless_the_file_is_for_graphviz() {
	needs dot
	leaves 1 3 1 | mklog >log
	graph -f graph -o out.svg
	expect "$(value "count(//g[@class='node'])") $(value "count(//g[@class='edge'])")" = '3 2'
	expect "$(value "//g[@class='node'][.//text='leaf_a']//text[3]")" = 'self 75.00%'
	graph -o a.dot
	graph -f graph -o b.dot
	cmp a.dot b.dot
	sed 's/^<svg style="[^"]*"/<svg/' out.svg >plain.svg
	dot -Tsvg a.dot | cmp - plain.svg
}

test_any_name_stays_text() {
	needs dot
	name='"];x[URL="\N<b>&amp;\l'
	printf '%s\n' "$(opening)" "map_in pid=1 start=0x1000 text=/$name" \
		'callchain flags=1 pid=1 pcs=0x1010' | mklog >log
	graph -f graph -o out.svg --title "$name$(printf '\033\377')"
	expect "$(value "//g[@class='node']//text")" = "$name+0x10"
	expect "$(value //text)" = "$name\\x1b\\xff"
	expect "$(value "count(//g[@class='node'])")" = 1
	lacks out.svg 'href='
}

test_without_a_working_dot_there_is_no_output() {
	leaves 1 3 1 | mklog >log
	mkdir bin
	echo old >out.svg
	run 69 env PATH="$PWD/bin" "$BUILD/bin/pmcgraph" log -f graph -o out.svg
	has err 'this view needs Graphviz; or write -o FILE.dot'
	printf '#!/bin/sh\necho "<svg"; echo no fonts >&2; exit 3\n' >bin/dot
	chmod +x bin/dot
	run 69 env PATH="$PWD/bin" "$BUILD/bin/pmcgraph" log -f graph -o out.svg
	has err 'no fonts'
	echo old | is out.svg
}
