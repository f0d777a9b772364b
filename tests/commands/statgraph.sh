# shellcheck shell=sh
# pmclog-stat -G, and the statistics.

# The graph in out as folded stacks, with those that end at an inner node.
fold() {
	awk 'match($0, /^ *[0-9.]+%  \[/) {
		depth = RLENGTH - 9
		count = substr($2, 2) + 0
		path[depth] = $3 (depth ? ";" path[depth - 1] : "")
		self[path[depth]] += count
		if (depth)
			self[path[depth - 1]] -= count
	} END { for (stack in self) if (self[stack]) print stack, self[stack] }' out | sort
}

# known NAME ROOT STATUS
known() {
	run "$3" pmclog-stat -R "$TOP/testdata/cases/$1.pmclog" -z 512 -G - \
		-r "$TOP/testdata/roots/$2"
	fold | sed 's/;0x[0-9a-f]* /;[unknown] /' | are_those_of "$1"
}

# Those left out have inlined, inferred, demangled or missing names, or two events.
cases | while read -r case tree status; do
	case $case in
	*inlines | skipped-caller | names | missing-* | stale-build | two-events | split-debug) continue ;;
	esac
	report "the graph of $case" known "$case" "$tree" "$status"
done

test_each_counter_has_a_section_and_the_last_is_first() {
	{ two_cpus && echo closelog; } | mklog >log
	pmcstat -G -
	is out <<-END
		@ cycles [8 samples]

		50.00%  [4]        leaf_a @ /bin/pie
		 100.0%  [4]         parse
		  100.0%  [4]          main

		50.00%  [4]        parse @ /bin/pie
		 100.0%  [4]         main

		@ cycles [8 samples]

		87.50%  [7]        leaf_a @ /bin/pie
		 71.43%  [5]         walk
		  100.0%  [5]          walk
		   100.0%  [5]           main
		 28.57%  [2]         compute
		  100.0%  [2]          main

		12.50%  [1]        lib_inner @ /lib/libwork.so.1
		 100.0%  [1]         lib_work
		  100.0%  [1]          parse @ /bin/pie
		   100.0%  [1]           main

		CONVERSION STATISTICS:
		 #exec/elf                                1
		 #samples/total                           16
	END
	is err </dev/null
}

test_an_image_is_shown_where_it_differs_from_the_line_before() {
	mklog >log <<-END
		$(opening)
		$(pie 1 /bin/pie 0x5000000)
		$(library 1 /lib/libwork.so.1 0x7000000)
		callchain flags=1 pid=1 pcs=leaf_a,walk.2,lib_work.1 count=199999
		callchain flags=1 pid=1 pcs=leaf_a,compute.1
	END
	pmcstat -qG-
	is out <<-END
		@ cycles [200000 samples]

		100.0%  [200000]   leaf_a @ /bin/pie
		 100.00%  [199999]    walk
		  100.0%  [199999]     lib_work @ /lib/libwork.so.1
		 00.00%  [1]         compute @ /bin/pie

	END
}

test_the_depth_counts_addresses_from_the_leaf_and_is_16_by_default() {
	mklog >log <<-END
		$(opening)
		$(pie 1 /bin/pie 0x5000000)
		callchain flags=1 pid=1 pcs=leaf_a,0x30,$(yes walk.1 | head -n 20 | paste -s -d , -)
	END
	pmcstat -G -
	expect "$(grep -c walk out)" = 14
	pmcstat -G - -z 20
	expect "$(grep -c walk out)" = 18
	pmcstat -z3 -G - -F tree
	fold >stacks
	echo 'walk;leaf_a 1' | is stacks
}

test_every_sample_counts_under_its_address() {
	strays | mklog >log
	pmcstat -G - -v
	is out <<-END
		@ cycles [31 samples]

		51.61%  [16]       [unknown] @ [unknown]

		25.81%  [8]        0x6000000 @ [unknown]
		 100.0%  [8]         main @ /bin/pie

		12.90%  [4]        0x120 @ /lib/absent.so
		 100.0%  [4]         main @ /bin/pie

		06.45%  [2]        0x1376 @ /bin/pie
		 100.0%  [2]         main

		03.23%  [1]        leaf_a @ /bin/pie
		 100.0%  [1]         0x1378
		  100.0%  [1]          main

		CONVERSION STATISTICS:
		 #exec/a.out                              0
		 #exec/elf                                1
		 #exec/unknown                            1
		 #exec handling errors                    0
		 #samples/total                           31
		 #samples/unclaimed                       0
		 #samples/unknown-object                  0
		 #samples/unknown-function                2
		 #callchain/dubious-frames                28
	END
	pmcstat -G graph -q
	is out </dev/null
	# /bin/absent is missing too, but has no samples.
	is err <<-END
		pmclog-stat: WARNING: Cannot open "$ROOT/lib/absent.so".
	END
}

# gaps_are ROWS FLAG...: the rows of the statistics after the total.
gaps_are() {
	rows=$1
	shift
	pmcstat "$@"
	found=$(sed '1,/samples.total/d' out | xargs)
	[ "$found" = "$rows" ] || fail "$*: the rows are '$found', and not '$rows'"
}

test_each_output_has_its_own_rows_of_statistics() {
	strays | mklog >log
	dubious='#callchain/dubious-frames 28'
	gaps_are "$dubious" -G file -A
	gaps_are "#samples/unknown-function 3 $dubious" -F file
	gaps_are "#samples/unknown-function 2 $dubious" -T
	gaps_are "#samples/unclaimed 28 #samples/unknown-function 2 $dubious" -g
	gaps_are '#samples/unclaimed 28' -m file
	gaps_are '' -a file
}

test_verbosity_goes_by_the_order_of_flags() {
	two_cpus | mklog >log
	pmcstat -G file -v -q
	is out </dev/null
	pmcstat -G file -q -v
	has_lines out 3
}

test_by_address_a_leaf_has_several_blocks() {
	two_cpus | mklog >log
	for flag in -A -I; do
		pmcstat -G - -c 0 "$flag"
		grep '^[0-9]' out >leaves
		is leaves <<-END
			62.50%  [5]        leaf_a @ /bin/pie
			25.00%  [2]        leaf_a @ /bin/pie
			12.50%  [1]        lib_inner @ /lib/libwork.so.1
		END
	done
}

test_cpus_and_a_thread_select_samples_but_not_the_total() {
	two_cpus | mklog >log
	for cpus in 1 '1,7' '7 0x1' 1-3; do
		pmcstat -G - -c 0 -c "$cpus"
		fold >stacks
		printf '%s\n' 'main;parse 4' 'main;parse;leaf_a 4' | is stacks
		has out '#samples/total                           16'
	done
	pmcstat -G - -c 1 -c '*' -i 10
	fold >stacks
	printf '%s\n' 'main;compute;leaf_a 2' 'main;walk;walk;leaf_a 5' | is stacks
}

test_names_stay_mangled_and_are_one_word() {
	mkdir jit
	printf '70001000 20 JS:fib a.js\033[2J\n' >jit/perf-1.map
	mklog >log <<-END
		$(opening)
		$(pie 1 /bin/names 0x5000000)
		callchain flags=1 pid=1 pcs=0x70001010,_ZN3geo4areaEi
	END
	pmcstat -G - --jit-dir jit
	fold >stacks
	printf '%s\n' '_ZN3geo4areaEi;JS:fib\x20a.js\x1b[2J 1' | is stacks
	pmcstat -g --jit-dir jit
	has out '#samples/unknown-object                  1'
}

test_joined_logs_share_a_counter_and_a_pmcid_may_serve_two_events() {
	two_cpus | mklog >log
	mklog >>log <<-END
		$(two_cpus)
		pmcallocatedyn event=0xc0 text=instructions
		callchain flags=1 pid=1 pcs=main count=3
	END
	pmcstat -G -
	grep '^@' out >sections
	printf '@ %s samples]\n' 'instructions [3' 'cycles [16' 'cycles [16' | is sections
}

test_a_bare_name_is_in_the_kernel_directory_that_k_gives() {
	mklog >log <<-END
		initialize abi=3 cputype=0x98
		pmcallocate
		$(kernel | sed 's,/boot/kernel/,,')
		callchain pcs=cpu_idle
	END
	for place in "$ROOT/boot/kernel" "$ROOT/boot/kernel/kernel"; do
		run 0 pmclog-stat -R log -k "$place" -r '' -G -
		has out '[1]        cpu_idle @ /boot/kernel/kernel'
	done
	mkdir -p root/boot
	cp -R "$ROOT/boot/kernel" root/boot/other
	run 0 pmclog-stat -R log -k /boot/other/kernel -r root -G - -i 5
	has err 'a version 3 log does not record thread ids'
	lacks err 'Cannot open'
}

test_the_outputs_do_not_depend_on_the_threads() {
	mklog >log <<-END
		$(two_cpus)
		callchain flags=1 pid=1 pcs=0x5001350,main.1 count=30000 stride=1
		$(two_cpus | grep callchain)
	END
	for jobs in 1 4; do
		mkdir "$jobs"
		pmcstat --jobs "$jobs" -G "$jobs/graph" -F "$jobs/tree" -g -D "$jobs" -A
		pmcstat --jobs "$jobs" -m "$jobs/pcs" -a "$jobs/chains"
	done
	diff -r 1 4
}
