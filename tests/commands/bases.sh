# shellcheck shell=sh
# PIEs that the log does not place, whose base addresses are inferred.

# moved PID PATH BIAS: an exec of ABI 9, which gives only rtld's entry.
moved() {
	echo "procexec pid=$1 entryaddr=0x800001320 text=$2"
	symbols "$2" "$3"
	calls "$2" "$3"
}

test_a_base_is_inferred_for_each_exec_from_all_that_it_forks() {
	mklog >log <<-END
		$(opening abi=9)
		$(moved 1 /bin/pie 0x2a1c5003000)
		callchain flags=1 pid=1 pcs=leaf_a,_start.1
		procfork pid=1 child=2
		callchain flags=1 pid=2 pcs=leaf_b,main.2
		callchain flags=1 pid=2 pcs=0x77001234,0x77005678,0x77009abc
		$(moved 1 /bin/pie 0x3177e201000)
		callchain flags=1 pid=1 pcs=leaf_a,walk.2,main.3
		$(moved 3 /bin/pie 0x1021000)
		callchain flags=1 pid=3 pcs=parse,main.1,_start.1
	END
	printf '%s 1\n' '_start;leaf_a' 'main;leaf_b' 'main;walk;leaf_a' '_start;main;parse' \
		'[unknown];[unknown];[unknown]' | stacks_are --no-inferred
	has err '/bin/pie: its base address is not logged, and was inferred from the return addresses of 2 runs'
	run 0 pmclog-info log -r "$ROOT"
	has err 'was inferred'
	run 0 pmclog-info log -r "$ROOT" -q
	is err </dev/null
}

test_a_base_is_inferred_on_arm64() {
	ROOT=$TOP/testdata/roots/arm64
	mklog >log <<-END
		$(opening abi=9 cputype=0x600)
		$(moved 1 /bin/pie 0x2a1c5000000)
		callchain flags=1 pid=1 pcs=leaf_a,compute.1,main.2,_start.1
	END
	echo '_start;main;compute;leaf_a 1' | stacks_are
}

# not_inferred PATH CHAIN
not_inferred() {
	printf '%s\n' "$(opening abi=9)" "$(moved 1 "$1" 0x2a1c5003000)" \
		"callchain flags=1 pid=1 pcs=$2 count=50" | mklog >log
	run 0 pmcgraph log -r "$ROOT"
	has err ': 0 of 50 samples (0.00%) have a named function'
	lacks err 'was inferred'
}

test_too_little_or_contrary_evidence_infers_nothing() {
	not_inferred /bin/pie leaf_a
	not_inferred /bin/pie leaf_a,main.1
	not_inferred /bin/pie leaf_a,compute.1,main.2,_start.1+1
}

test_two_answers_are_none() {
	ROOT=$FORMS
	not_inferred /bin/twice first,first.1,first.2,first.3,first.4
	printf '%s\n' "$(opening abi=9)" "$(moved 1 /bin/twice 0x2a1c5003000)" \
		'callchain flags=1 pid=1 pcs=second,second.1,second.2,third.3' | mklog >log
	echo 'third;second;second;second 1' | stacks_are
}
