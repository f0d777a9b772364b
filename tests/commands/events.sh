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
	has err 'showing 0x6a, which has most samples. Choose with -e EVENT'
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
	printf '%s\n' "initialize $*" "pmcallocate $allocation" | mklog >log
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
	printf '%s\n' initialize 'pmcallocate event=0x6a stride=0x100000 count=8' | mklog >log
	run 0 pmclog-json log
	echo 'pmclog-json: log: does not name event 0x6a; supply that with --event-name 0x6a=NAME' | is err
	run 0 pmclog-json log -q
	is err </dev/null
}

test_a_name_can_be_supplied() {
	three_events
	echo 'cpu_idle 3' | stacks_are --event-name 106=core_p -e core_p
	lacks err 'does not name'
	run 0 pmclog-print log --event-name 0x6a=cycles --event-name 0x99=other
	has out 'allocate  0x1 "cycles#2"'
	has err 'has no event 0x99 to call other'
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
