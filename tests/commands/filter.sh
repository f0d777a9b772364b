# shellcheck shell=sh
# pmclog-filter.

test_with_no_selector_the_log_is_copied_whole() {
	for case in record-header multipart process-mode abi3 powerpc64; do
		run 0 pmclog-filter "$TOP/testdata/cases/$case.pmclog"
		cmp out "$TOP/testdata/cases/$case.pmclog"
	done
}

test_only_what_the_samples_need_is_kept() {
	mklog >log <<-END
		$(opening)
		pmcallocate pmcid=1
		map_in pid=-1 text=/boot/kernel/kernel
		procexec pid=1 text=/bin/grandparent
		procfork pid=1 child=2
		procfork pid=1 child=4
		procfork pid=2 child=3
		map_in pid=4 text=/lib/uncle.so
		thr_create pid=3 tid=30 text=wanted
		thr_create pid=3 tid=31 text=other
		callchain pid=3 tid=30
		callchain pid=3 tid=31 pmcid=1
		proccsw pid=3 tid=30 value=5
		proccsw pid=3 tid=31 value=6
		thr_exit tid=31
		sysexit pid=4
		sysexit pid=3
		userdata data=7
	END
	printf '\020\000\143\356\0\0\0\0\7\0\0\0\0\0\0\0' >>log # of type 99
	run 0 pmclog-filter log --tid 30 -o small
	has err 'log: selected 1 of 2 samples'
	run 0 pmclog-print small
	is out <<-'END'
		initlog   0xa000000 "INTEL_SKYLAKE"
		allocatedyn 0x0 "cycles" 0x80
		map-in    -1 0x0 "/boot/kernel/kernel"
		exec      0x0 1 0x0 0x0 "/bin/grandparent"
		fork      1 2
		fork      2 3
		thr-create 30 3 0 "wanted"
		callchain 3 0x0 0 0 s
		cswval    0x0 3 5
		exit      3
		userdata  0x7
		unknown   99 16
	END
	run 0 pmclog-print log --pid 4
	has out uncle.so
	lacks out 'fork      1 2'
}

test_a_damaged_log_gives_a_sound_one() {
	run 65 pmclog-filter "$TOP/testdata/cases/damaged.pmclog" -o log
	stacks_are <"$TOP/testdata/cases/damaged.folded"
}

test_no_log_is_made_of_no_records() {
	head -c 50 "$DEMO" >log
	run 65 pmclog-filter log -o small
	expect ! -e small
}

test_a_log_replaces_neither_its_source_nor_a_screen() {
	cp "$DEMO" log
	run 73 pmclog-filter log --pid 11 -o log
	cmp log "$DEMO"
	on_terminal 'pmclog-filter log || true'
	has out 'cannot write a binary log to a terminal'
}

# story SEED: few pids and addresses, much reused, in no order of time.
story() {
	opening time=0
	echo 'pmcallocate pmcid=1 event=0x6a'
	kernel
	symbols bin/pie 0
	awk -v seed="$1" '
	function below(n) { seed = seed * 16807 % 2147483647; return seed % n }
	function pick(words, list) { return list[1 + below(split(words, list))] }
	function base() { return pick("0x10000000 0x20000000") }
	BEGIN {
		for (i = 0; i < 400; i++) {
			pid = 1 + below(9)
			tid = " tid=" (10 * pid + below(2))
			who = " time=" below(4000000) " pid=" pid
			kind = below(30)
			if (kind == 0) print "procfork" who " child=" (1 + below(9))
			else if (kind == 1) print "procexec" who " dynaddr=" base() " text=/bin/" pick("pie other absent")
			else if (kind == 2) print "map_in" who " start=" base() "+0x1000 text=" pick("/bin/pie /lib/plug_a.so")
			else if (kind == 3) print "map_out" who " start=" (b = base()) " end=" b "+0x8000"
			else if (kind == 4) print pick("sysexit procexit") who
			else if (kind == 5) print "proc_create" who " text=" pick("pie sh")
			else if (kind == 6) print "thr_create" who tid " text=" pick("pie io")
			else print "callchain" who tid " cpu=" below(4) " pmcid=" (below(3) == 0) \
				(below(3) == 0 ? " pcs=" pick("copyout cpu_idle") "," : " flags=1 pcs=") \
				base() "+" pick("leaf_a leaf_b parse") "," base() "+main"
		}
	}'
}

# same_profile OPTION...
same_profile() {
	run 0 pmclog-filter log "$@" -o small
	if grep -q 'selected 0 ' err; then
		run 65 pmcgraph log "$@"
		return
	fi
	expect "$(wc -c <small)" -lt "$(wc -c <log)"
	run 0 pmcgraph small -f folded -r "$ROOT"
	stacks_are "$@" <out
	cat stacks >>seen
	run 0 pmclog-json log --symbols -r "$ROOT" "$@"
	mv out direct
	run 0 pmclog-json small --symbols -r "$ROOT" "$@"
	grep callchain direct >samples
	grep callchain out | is samples
}

test_a_filtered_log_has_the_profile_of_that_filter() {
	for seed in 11 222 3333 44444 555555 6666666; do
		story "$seed" | mklog >log
		for invert in '' --invert; do
			same_profile $invert --pid $((seed % 9 + 1))
			same_profile $invert --tid 20,31,50 --user
			same_profile $invert --process pie --cpu 0-2
			same_profile $invert --thread io,other
			same_profile $invert --from 1.5 --to 1.6
			same_profile $invert --kernel --from 3
		done
	done
	has seen 'main;leaf_a '
	has seen 'absent+0x'
}

test_a_sorted_log_has_the_same_profile() {
	run 0 pmclog-filter "$TOP/testdata/cases/out-of-order.pmclog" --sort -o log
	stacks_are <"$TOP/testdata/cases/out-of-order.folded"
	run 0 pmclog-json log
	cut -d '"' -f 8 out | sort -c -n
}
