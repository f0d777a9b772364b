# shellcheck shell=sh
# What a log's events are called, and the choice among them.

three_events() {
	mklog >log <<-END
		$(opening)
		pmcallocate pmcid=1 event=0x6a
		pmcallocatedyn pmcid=2 event=7 text=idle
		$(kernel)
		callchain pmcid=0 pcs=copyout count=2
		callchain pmcid=1 pcs=cpu_idle count=3
	END
}

test_the_event_with_most_samples_is_shown_and_the_rest_are_named() {
	three_events
	echo 'cpu_idle 3' | stacks_are
	has err 'showing 0x6a, which has the most samples. Choose with -e EVENT'
	has err '-e cycles (0x3c): 2 samples'
}

test_an_event_is_chosen_by_name_or_number() {
	three_events
	for word in cycles CYCLES 0x3c 60; do
		echo 'copyout 2' | stacks_are -e "$word"
		lacks err 'several events'
	done
	echo 'cpu_idle 3' | stacks_are -e 106
}

test_a_wrong_choice_lists_the_events() {
	three_events
	run 64 pmcgraph log -e cycle
	has err "log: has no event 'cycle'; choose from:"
	has err '-e 0x6a: 3 samples'
	run 65 pmcgraph log -e idle
	has err "log: has no samples of 'idle'"
}

# called NAME ALLOCATION [KEY=VALUE]...: in a log that starts with those values.
called() {
	name=$1 allocation=$2
	shift 2
	printf '%s\n' "initialize $*" "pmcallocate $allocation" closelog | mklog >log
	run 0 pmclog-print log
	has out "\"$name\""
}

test_fixed_numbers_have_names() {
	called TSC event=0x1000 abi=9
	called CPU_CLK_UNHALTED_CORE 'pmcid=0x614 event=0x10001' abi=3
	called BU_CPU_CLK_UNHALTED 'pmcid=0x200 event=0x2098' abi=9
	called DC_MISSES 'pmcid=0x100 event=0x2001' abi=3
	called ibs-op 'pmcid=0x300 event=0x2001'
	called CYCLES event=0x13106 cputype=0x380
	called CLOCK_CYCLES event=0x14011 cputype=0x505
	called NEON_INSTRS_RENAMED event=0x14074 cputype=0x503
	called L1D_CACHE_LD event=0x14140 cputype=0x602
	called INST_RETIRED event=0x14108 cputype=0x600
	is err </dev/null
}

test_no_name_is_guessed() {
	called 0x10001 'event=0x10001 flags=0x200'
	called 0x1000 'pmcid=0x700 event=0x1000' abi=9
	called 0x2098 'pmcid=0x700 event=0x2098' abi=9
	called 0x14140 event=0x14140 cputype=0x600
	called 0x10003 event=0x10003
	called 0x20001 event=0x20001
}

test_an_unnamed_event_is_noted_once() {
	printf '%s\n' initialize 'pmcallocate event=0x6a stride=0x100000 count=8' closelog | mklog >log
	run 0 pmclog-json log
	echo 'pmclog-json: log: has no name for event 0x6a; supply one with --event-name 0x6a=NAME' | is err
	run 0 pmclog-json log -q
	is err </dev/null
}

test_a_name_can_be_supplied() {
	three_events
	echo 'cpu_idle 3' | stacks_are --event-name 106=core_p -e core_p
	lacks err 'has no name for'
	run 0 pmclog-print log --event-name 0x6a=cycles --event-name 0x99=other
	has out 'allocate  0x1 "cycles#2"'
	has err 'has no event 0x99, so the name other is not used'
}

test_the_header_of_pmc_record_names_an_event_by_its_rate() {
	{
		printf 'LCMP\0\0\1\0'
		printf '\2Z\014\0ZZZZ\1\0\0\0\0\0\0\0one\0'
		printf '\2Z\014\0ZZZZ\2\0\0\0\0\0\0\0two\0'
		printf '\2Z\014\0ZZZZ\2\0\0\0\0\0\0\0too\0'
		printf '\0Z\0\0ZZZZ'
		printf '%s\n' initialize 'pmcallocate event=1 rate=1' \
			'pmcallocate pmcid=1 event=2 rate=2' | mklog
	} >log
	run 0 analyzer <log
	printf '%s\n' 'log 0xa000000' 'event one' 'event 0x2' | is out
	run 0 pmclog-print log
	has out 'allocate  0x0 "one"'
}

# indexed CPUID INDEX [SAMPLES]: a log whose event is that index of libpmc's table.
indexed() {
	mklog <<-END
		initialize cputype=0x98 tsc_freq=1000 text=$1
		pmcallocate pmcid=0x711 event=$2 flags=0x280 rate=1000
		$(kernel)
		callchain pmcid=0x711 pcs=copyout count=${3:-1}
		closelog
	END
}

# with_libpmc FORM: the directory root has it.
with_libpmc() {
	mkdir -p root/usr/lib
	cp "$FORMS/lib/events-$1.so" root/usr/lib/libpmc.so.5
}

# index_is NAME CPUID INDEX
index_is() {
	indexed "$2" "$3" >log
	run 0 pmclog-print log -r root
	has out "\"$1\""
}

test_an_index_is_named_by_the_libpmc_of_a_root() {
	for form in amd64 i386 old; do
		with_libpmc $form
		index_is small.one GenuineIntel-6-55-4 1
		index_is large.zero GenuineIntel-6-55-7 0
		index_is large.three GenuineIntel-6-37-8 3
		index_is after.one AuthenticAMD-23-71-0 1
		is err </dev/null
	done
}

test_an_index_that_the_table_lacks_stays_a_number() {
	with_libpmc amd64
	index_is 0x1 GenuineIntel-6-37-8 1
	for index in 2 3 4 5; do
		index_is 0x$index GenuineIntel-6-55-4 $index
	done
	index_is 0x0 GenuineIntel-6-551-4 0
	has err 'has no name for event 0x0'
}

test_a_damaged_libpmc_names_nothing_wrongly() {
	with_libpmc amd64
	for size in 1 64 1000 2000 3000; do
		head -c $size "$FORMS/lib/events-amd64.so" >root/usr/lib/libpmc.so.5
		index_is 0x1 GenuineIntel-6-55-4 1
	done
}

test_every_command_has_that_name_and_the_number_still_works() {
	with_libpmc amd64
	tar -czf base.tgz -C root .
	indexed GenuineIntel-6-55-4 1 >log
	for command in pmcgraph 'pmcgraph -e 1' 'pmcgraph -e small.one' pmclog-info \
		'pmclog-json --numbers' 'pmclog-stat -R' 'pmclog-stat -G - -R' 'pmclog-stat -T -R'; do
		# shellcheck disable=SC2086 # a command and its options
		run 0 $command log -r base.tgz
		has out small.one
	done
	pmcstat -r base.tgz -g
	expect -s small.one/kernel.gmon
	run 0 pmclog-filter log -r base.tgz -e small.one -o small
	run 0 pmclog-archive log -r base.tgz -o archive
	run 0 pmclog-print archive
	has out '"small.one"'
	run 0 pmclog-print log -r base.tgz --event-name 1=given
	has out '"given"'
}

test_a_common_event_has_an_assumed_name() {
	mkdir root
	index_is cpu_clk_unhalted.core_p GenuineIntel-6-4D-8 0x6a
	has err 'event 0x6a is assumed to be cpu_clk_unhalted.core_p'
	run 0 pmclog-info log
	has out 'Event cpu_clk_unhalted.core_p (0x6a, name assumed)'
	run 0 pmclog-print log --event-name 0x6a=0x6a
	has out '"0x6a"'
	index_is ex_ret_instr AuthenticAMD-23-71-0 69
	# FreeBSD 12.1 logs no stepping, and has tables in another order.
	index_is 0x6a GenuineIntel-6-4D 0x6a
	index_is 0x6b GenuineIntel-6-4D-8 0x6b
}

test_an_assumed_name_gives_way_even_in_an_archive() {
	with_libpmc amd64
	indexed GenuineIntel-6-37-8 3 >log
	run 0 pmclog-archive log -r "$ROOT" -o archive
	run 0 pmclog-print archive
	has err 'is assumed to be longest_lat_cache.miss'
	run 0 pmclog-print archive -r root
	has out '"large.three"'
}

test_an_event_is_one_across_logs_whichever_of_them_names_it() {
	for index in 2 0x6a; do
		indexed GenuineIntel-6-37-8 $index 3 >plain
		run 0 pmclog-archive plain -r "$ROOT" --event-name $index=mine -o named
		for logs in 'plain named' 'named plain'; do
			# shellcheck disable=SC2086 # two logs
			run 0 pmcgraph $logs -r "$ROOT"
			has out ': 6 samples'
			run 0 pmcgraph "${logs% *}" --base "${logs#* }" -r "$ROOT"
			lacks err warning
		done
	done
}
