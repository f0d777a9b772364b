# shellcheck shell=sh
# What the exports hold beside their stacks, which views.sh checks.
. "$TOP/tests/readers.sh"

test_pprof_gets_mappings_inlines_lines_and_the_period() {
	needs_pprof
	server | mklog >log
	graph -o out.pb.gz
	pprof -raw out.pb.gz >raw
	has raw 'PeriodType: cycles count'
	has raw 'Period: 65536'
	matches raw '^ *4  *262144: '
	matches raw "/bin/pie $(build_id "$ROOT/bin/pie") .FN..FL..LN..IN."
	grep -A 2 ' scramble ' raw | sed 's/.* \([a-z]*\) \(\/[^:]*:[0-9]*\).*/\1 \2/' >inlined
	is inlined <<-END
		scramble /usr/src/demo/app.c:14
		mix /usr/src/demo/app.c:21
		compute /usr/src/demo/app.c:28
	END
}

# tagged LABEL=VALUE: how many samples of out.pb.gz have it.
tagged() {
	scores_of_pprof -tagfocus="$1" out.pb.gz 2>/dev/null | awk '{ sum += $2 } END { print sum + 0 }'
}

test_pprof_gets_labels() {
	needs_pprof
	server | mklog >log
	graph -o out.pb.gz
	expect "$(tagged process=pie) $(tagged thread=irq7) $(tagged pid=2) $(tagged tid=11)" = '15 16 3 4'
	expect "$(tagged cpu=0) $(tagged cpu=2)" = '48 1'
	graph -o out.pb.gz --labels command
	expect "$(tagged process=pie) $(tagged pid=2) $(tagged cpu=0)" = '15 0 0'
	graph -o out.pb.gz --labels none
	expect "$(tagged process=pie)" = 0
}

test_pprof_merges_exports_to_the_weighted_sum() {
	needs_pprof
	leaves 1000 3 1 | mklog >log
	leaves 4000 1 2 | mklog >other
	printf '%s\n' 'leaf_a 7000 7000' 'leaf_b 9000 9000' 'main 0 16000' >wanted
	graph -o one.pb.gz
	run 0 pmcgraph other -r "$ROOT" -o two.pb.gz
	scores_of_pprof -sample_index=cycles one.pb.gz two.pb.gz | is wanted
	graph other -o both.pb.gz
	scores_of_pprof both.pb.gz | is wanted
}

test_pprof_is_compressed_unless_the_name_says_not() {
	leaves 1 3 1 | mklog >log
	graph -o out.pb
	graph -o out.pb.gz
	graph -f pprof
	gzip -cd out | cmp - out.pb
	gzip -cd out.pb.gz | cmp - out.pb
	on_terminal 'pmcgraph log -f pprof; echo "status $?"'
	has out 'status 64'
}

test_firefox_gets_threads_and_their_times() {
	mklog >log <<-END
		$(opening)
		$(pie 1 /bin/pie 0x5000000)
		thr_create pid=1 tid=11 text=worker "1"
		callchain flags=1 pid=1 tid=11 time=900000 pcs=leaf_b
		callchain flags=1 pid=1 tid=10 time=501000 pcs=leaf_a,main.4 count=2
		callchain flags=1 pid=1 tid=11 time=101500 pcs=walk
	END
	graph -o out.json
	# shellcheck disable=SC2016 # these are jq's variables
	jq -c "$FIREFOX_STACK"' .shared as $shared | .threads[] |
	    [.pid, .tid, .processName, .name, .samples.time, (.samples.stack | map(stack($shared)))]' \
		out.json >threads
	is threads <<-'END'
		["1",10,"pie","pie",[500,501],["main;leaf_a","main;leaf_a"]]
		["1",11,"pie","worker \"1\"",[100.5,899],["walk","leaf_b"]]
	END
}

# As the project's CHANGELOG-formats.md and types/profile.ts have it.
test_firefox_gets_whole_tables_of_the_version_that_is_stated() {
	server | mklog >log
	graph -o out.json
	version=$(jq .meta.preprocessedProfileVersion out.json)
	has "$TOP/docs/pmcgraph.1" "version $version of"
	# shellcheck disable=SC2016 # these are jq's variables
	jq -e 'def within($count): all(. == null or (. >= 0 and . < $count));
	    .libs as $libs | .shared as $shared | $shared.stringArray as $strings |
	    ([.. | objects | select(has("length")) | .length as $count | .[] | arrays | length == $count] | all) and
	    ($shared.stackTable.frame | within($shared.frameTable.length)) and
	    ($shared.stackTable.prefixOffset | to_entries | all(.value <= .key)) and
	    ($shared.frameTable.func | within($shared.funcTable.length)) and
	    ($shared.frameTable.nativeSymbol | within($shared.nativeSymbols.length)) and
	    ($shared.funcTable.resource | within($shared.resourceTable.length)) and
	    ($shared.funcTable.source | within($shared.sources.length)) and
	    ($shared.nativeSymbols.libIndex | within($libs | length)) and
	    ($shared.sources.filename + $shared.resourceTable.name | within($strings | length)) and
	    ($shared.frameTable.inlineDepth | max == 2)' out.json
}

test_firefox_keeps_logs_apart_and_weighs_them() {
	leaves 1000 3 1 | mklog >log
	leaves 4000 1 2 | mklog >other
	graph other -o out.json
	expect "$(jq -c '[.threads[].pid] | unique | length' out.json)" = 2
	expect "$(jq -c '[.threads[].tid] | unique | length' out.json)" = 2
	printf '%s\n' 'main;leaf_a 7000' 'main;leaf_b 9000' >wanted
	stacks_of_firefox <out.json | is wanted
}

test_firefox_without_a_clock_rate_gets_a_warning() {
	printf '%s\n' "$(opening tsc_freq=0)" 'callchain pcs=1 count=2' | mklog >log
	graph -q -o out.json
	has err 'a tick is shown as a nanosecond'
	expect "$(jq -c '.threads[0].samples.time' out.json)" = '[0.002,0.003]'
}

test_callgrind_gets_lines_and_a_column_for_each_event() {
	two_events | mklog >log
	graph -o out.callgrind
	has out.callgrind 'events: cycles instructions'
	matches out.callgrind '^8 400 50$'
	callgrind_annotate --auto=no --show-percs=no out.callgrind >table
	matches table '^ *800  *400  *PROGRAM TOTALS'
	matches table '^ *300  *300  */usr/src/demo/app.c:leaf_b ./bin/pie.'
}

test_any_name_stays_text() {
	mklog >log <<-END
		initialize
		pmcallocatedyn rate=1 text=a b\x0a-c
		map_in pid=1 start=0x1000 text=/"\xff\x0afn=x
		callchain flags=1 pid=1 pcs=0x1010
	END
	graph -f firefox
	stacks_of_firefox <out >stacks
	has stacks 'fn=x+0x10 1'
	graph -f callgrind
	matches out '^events: [a-z_]*$'
	expect "$(grep -c '^fn=' out)" = 2
	needs_pprof
	graph -f pprof
	pprof -raw out >raw
	iconv -f UTF-8 -t UTF-8 raw >valid
	has valid 'fn=x+0x10'
}
