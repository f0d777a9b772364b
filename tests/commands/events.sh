# shellcheck shell=sh
# The choice among a log's events.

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
