# shellcheck shell=sh
# pmclog-stat -F, -m and -a. The lines are those of roots/source.

# annotated [OPTION]...: callgrind_annotate's counts for each function of out.
annotated() {
	callgrind_annotate --auto=no --threshold=100 "$@" out 2>/dev/null |
		sed -n -e 's/([ 0-9.]*%)//g' -e 's/ \[.*//' -e 's/  */ /g' -e 's/^ //' \
			-e 's,[^ ]*[/?][^:]*:,,p' | grep -v '^[0 ]* [^ ]*$' | sort >counts
}

test_functions_come_breadth_first_and_all_else_as_it_appears() {
	mklog >log <<-END
		$(opening)
		pmcallocatedyn pmcid=1 event=0xc0 text=inst.any
		$(pie 1 /bin/pie 0x5000000)
		callchain flags=1 pid=1 pcs=0x5001365,walk.2,walk.1,walk.1 count=2
		callchain flags=1 pid=1 pcs=0x5001350,compute.1
		callchain flags=1 pid=1 pcs=0x5001350,walk.2,walk.1
		callchain flags=1 pid=1 pmcid=1 pcs=0x5001365,compute.1
	END
	pmcstat -q -z 1 -F -
	pie=/bin/pie app=/usr/src/demo/app.c
	is out <<-END
		version: 1
		creator: pmcstat
		positions: instr line
		events: cycles_0 inst_any_1
		summary: 4 1
		fn=root
		0x0 1 0 0
		cob=$pie
		cfi=$app
		cfn=walk
		calls=2 0x13f0 31
		0x0 0 3 0
		cob=$pie
		cfi=$app
		cfn=compute
		calls=1 0x13b0 26
		0x0 0 1 1
		ob=$pie
		fl=$app
		fn=walk
		0x13f0 31 0 0
		cob=$pie
		cfi=$app
		cfn=walk
		calls=2 0x13f0 31
		0x13f0 31 5 0
		cob=$pie
		cfi=$app
		cfn=leaf_a
		calls=2 0x1350 8
		0x13f0 31 3 0
		ob=$pie
		fl=$app
		fn=compute
		0x13b0 26 0 0
		cob=$pie
		cfi=$app
		cfn=leaf_a
		calls=1 0x1350 8
		0x13b0 26 1 1
		ob=$pie
		fl=$app
		fn=leaf_a
		0x1365 8 2 1
		0x1350 8 2 0
	END
}

test_callgrind_annotate_has_the_true_counts() {
	two_cpus | mklog >log
	pmcstat -q -F -
	annotated
	printf '%s\n' '0 4 parse' '1 0 lib_inner' '7 4 leaf_a' | is counts
	annotated --inclusive=yes
	has counts '8 8 main'
	has counts '1 8 parse'
	has counts '2 0 compute'
	pmcstat -q -F - -i 10
	annotated
	echo '7 0 leaf_a' | is counts
}

test_many_long_chains_are_all_counted() {
	mklog >log <<-END
		$(opening)
		$(pie 1 /bin/pie 0x5000000)
		callchain flags=1 pid=1 count=9000 stride=1 pcs=0x6000000,$(yes walk.1 | head -n 511 | paste -s -d , -)
	END
	pmcstat -q -F -
	has out "0x13f0 31 $((9000 * 510))"
}

test_a_chain_ends_in_no_image_but_every_leaf_counts() {
	strays | mklog >log
	pmcstat -q -F -
	has out 'summary: 31'
	annotated --inclusive=yes
	printf '%s\n' '1 0x1378' '1 leaf_a' '14 main' '16 [unknown]' '2 0x1376' \
		'4 0x120' '8 0x6000000' | is counts
}

test_inlined_code_is_a_callee() {
	needs_dwarf_5
	ROOT=$FORMS
	mklog >log <<-END
		$(opening)
		$(form gcc5)
		callchain flags=1 pid=1 pcs=work.1-1,_start.1 count=2
		callchain flags=1 pid=1 pcs=work,_start.1
	END
	pmcstat -q -F -
	annotated --inclusive=yes
	printf '%s\n' '2 shared@work' '3 _start' '3 work' | is counts
	grep -B 1 '^fn=shared@work' out >lines
	matches lines '^fl=.*/parts.h$'
	pmcstat -q -a -
	sed 's, /.*/, ,' out | sed -n 1,3p >frames
	printf '%s\n' '0x50002d6 shared parts.h:9' '0x50002ef _start parts.c:31' -- | is frames
}

test_names_have_parameters_unless_there_is_no_line() {
	mklog >log <<-END
		$(opening)
		$(pie 1 /bin/names 0x5000000)
		callchain flags=1 pid=1 pcs=_ZN3geo4areaEi
	END
	pmcstat -q -F -
	has out 'fn=geo::area(int)'
	pmcstat -q -a -
	has out '0x5001454 geo::area(int) /'
	mkdir -p root/bin
	objcopy --strip-debug "$ROOT/bin/names" root/bin/names
	ROOT=root
	pmcstat -q -F -
	tail -n 3 out >last
	printf '%s\n' 'fl=???' fn=_ZN3geo4areaEi '0x1454 0 1' | is last
	pmcstat -q -a -
	has out '0x5001454 geo::area(int) ??:0'
}

test_long_names_of_counters_are_cut_and_stay_distinct() {
	name=mem_load_l3_miss_retired.remote_dram_and_more
	printf '%s\n' "$(opening)" | sed "s/cycles/$name/" >story
	mklog <story >log
	pmcstat -q -F -
	matches out '^events: mem_load_l3_miss_retired_remote_dram_an$'
	echo "pmcallocatedyn pmcid=1 event=0x3c text=$name" | cat story - | mklog >log
	pmcstat -q -F -
	has out ' mem_load_l3_miss_retired_remote_dram__0 mem_load_l3_miss_retired_remote_dram__1'
}

test_a_name_is_no_reference_to_another() {
	mkdir jit
	echo '70001000 20 (1) f' >jit/perf-1.map
	printf '%s\n' "$(opening)" 'callchain flags=1 pid=1 pcs=0x70001010' | mklog >log
	pmcstat -q -F - --jit-dir jit
	has out 'fn=\x281) f'
}

test_each_named_leaf_has_a_line_of_four_fields() {
	two_cpus | mklog >log
	pmcstat -m pcs -c 0
	uniq -c pcs | sed 's/^ *//' >lines
	is lines <<-END
		5 0x5001354 leaf_a 0x1350 0x1376
		2 0x500135c leaf_a 0x1350 0x1376
		1 0x70026a4 lib_inner 0x26a0 0x26c5
	END
	strays | mklog >log
	pmcstat -q -m -
	echo '0x5001354 leaf_a 0x1350 0x1376' | is out
}

test_a_caller_has_the_line_of_its_call() {
	mklog >log <<-END
		$(opening)
		$(pie 1 /bin/pie 0x5000000)
		callchain flags=1 pid=1 pcs=0x5001350,compute.1,0x30,give_up.1
		callchain flags=1 pid=1 pcs=0x5001376
	END
	pmcstat -q -z 1 -a -
	is out <<-END
		0x5001350 leaf_a /usr/src/demo/app.c:8
		0x50013be compute /usr/src/demo/app.c:27
		0x30 <unknown> ??:0
		0x5001483 give_up /usr/src/demo/app.c:36
		--
		0x5001376 <unknown> ??:0
		--
	END
}

# counters EVENTS CPUS: the counter of event E on each CPU has E + 1 samples.
counters() {
	{
		echo 'initialize cputype=0x98 tsc_freq=1000000'
		pie 1 /bin/pie 0x5000000
		awk -v events="$1" -v cpus="$2" 'BEGIN {
			for (i = 0; i < events * cpus; i++) {
				event = i % events
				pmcid = sprintf("pmcid=0x%x00000", i)
				print "pmcallocatedyn flags=0x80", pmcid, "event=" event, "text=e" event
				print "callchain flags=1 pid=1", pmcid, "count=" event + 1,
				    "pcs=leaf_a+" i % 16 ",compute.1,main.2"
			}
		}'
	} | mklog >log
	pmcstat -q -F tree
}

# own_costs: for each column of each part, its event and the sum of what is no call.
own_costs() {
	awk '/^events:/ { split($0, names) }
		/^0x/ && !is_call { for (i = 3; i <= NF; i++) sums[names[i - 1]] += $i }
		{ is_call = /^calls=/ }
		END { for (name in sums) print name, sums[name] }' tree | sort
}

test_up_to_256_counters_have_a_column_each() {
	counters 2 128
	[ "$(awk '/^0x/ { print NF }' tree | sort -u)" = 258 ] || fail "a column is missing"
}

test_more_counters_share_a_column_for_each_event() {
	counters 4 520
	has tree 'summary: 520 1040 1560 2080'
	own_costs >costs
	printf '%s\n' 'e0_0 520' 'e1_1 1040' 'e2_2 1560' 'e3_3 2080' | is costs
	[ "$(wc -c <tree)" -lt 4000 ] || fail "the file is too large"
}

test_more_events_have_a_part_each() {
	counters 300 2
	own_costs >costs
	awk 'BEGIN { for (i = 0; i < 300; i++) print "e" i "_" i, 2 * (i + 1) }' | sort | is costs
	[ "$(grep -c '^part: ' tree)" = 300 ] || fail "a part is missing"
	[ "$(awk '/^0x/ { print NF }' tree | sort -u)" = 3 ] || fail "a line has several columns"
}
