# shellcheck shell=sh
# Files with no logged build id that are another build than the one that ran.

# first PATH [KEY=VALUE]: rebuilt-first has run at that path. Its _start calls hash
# before 0x201015, and parse before 0x201024.
first() {
	mklog >log <<-END
		$(opening "${2:-}")
		procexec pid=1 text=$1
		callchain flags=1 pid=1 pcs=0x201040,0x201015 count=20
		callchain flags=1 pid=1 pcs=0x201046,0x201015 count=10
		callchain flags=1 pid=1 pcs=0x201070,0x201024 count=10
	END
}

# put BUILD FILE
put() {
	mkdir -p "$(dirname "$2")"
	cp "$ROOT/bin/rebuilt-$1" "$2"
}

has_the_true_stacks() {
	printf '%s\n' '_start;hash 30' '_start;parse 10' | is out
	lacks err warning
}

# refused BUILD
refused() {
	first /bin/app
	put "$1" new/bin/app
	for command in 'pmcgraph -f folded' 'pmclog-print --symbols' 'pmclog-json --symbols' \
		pmclog-info 'pmclog-stat -G - -R'; do
		# shellcheck disable=SC2086 # a command and its options
		run 0 $command log -r new
		has err 'new/bin/app is a stale build and is not used: its code contradicts'
		for name in _start hash parse log_it; do
			lacks out $name
		done
	done
}

report "a file with a function added gives no names" refused added
report "nor does one with two functions swapped" refused swapped

test_the_search_goes_on_to_the_right_build() {
	first /bin/app
	put added a/bin/app
	put swapped b/bin/app
	put first c/bin/app
	run 0 pmcgraph log -f folded -r a -r b -r c
	has_the_true_stacks
}

test_it_goes_on_past_a_file_that_cannot_lie_there() {
	first /bin/app
	mkdir -p a/bin
	cp "$ROOT/bin/pie" a/bin/app
	put first b/bin/app
	run 0 pmcgraph log -f folded -r a -r b
	has_the_true_stacks
}

test_each_log_of_a_sum_finds_its_own_build() {
	first /bin/app
	mklog >later <<-END
		$(opening)
		procexec pid=1 text=/bin/app
		callchain flags=1 pid=1 pcs=0x201070,0x201015 count=3
		callchain flags=1 pid=1 pcs=0x201040,0x201024 count=1
	END
	put first old/bin/app
	put swapped new/bin/app
	cat log later >joined
	for logs in 'log later' joined; do
		# shellcheck disable=SC2086 # one log or two
		run 0 pmcgraph $logs -f folded -r new -r old
		printf '%s\n' '_start;hash 33' '_start;parse 11' | is out
	done
}

test_an_option_forces_the_file() {
	first /bin/app
	put added new/bin/app
	run 0 pmcgraph log -f folded -r new
	has err 'use --trust-files'
	run 0 pmcgraph log -f folded -r new --trust-files
	printf '%s\n' '_start;hash 10' '_start;log_it 30' | is out
}

test_an_archive_has_only_the_right_build() {
	first /bin/app
	put added new/bin/app
	put first old/bin/app
	run 0 pmclog-archive log -r new -o stale.tar.gz
	tar -tzf stale.tar.gz >members
	lacks members app
	run 0 pmcgraph stale.tar.gz -f folded
	has err 'new/bin/app is another build: its code contradicts the call chains'
	run 0 pmcgraph stale.tar.gz -f folded -r old
	has_the_true_stacks
	run 0 pmclog-archive log -r new -r old -o right.tar.gz
	run 0 pmcgraph right.tar.gz -f folded
	has_the_true_stacks
}

test_an_archive_keeps_a_forced_file() {
	first /bin/app
	put added new/bin/app
	run 0 pmclog-archive log -r new --trust-files -o forced.tar.gz
	run 0 pmcgraph forced.tar.gz -f folded
	printf '%s\n' '_start;hash 10' '_start;log_it 30' | is out
}

test_a_rare_program_in_a_long_log_is_checked() {
	mklog >log <<-END
		$(opening)
		$(pie 2 /bin/pie 0x5000000)
		procexec pid=1 text=/bin/rebuilt-added
		callchain flags=1 pid=2 pcs=leaf_a,main.4 count=100001
		callchain flags=1 pid=1 pcs=0x201040,0x201015
		callchain flags=1 pid=1 pcs=0x201070,0x201024
		callchain flags=1 pid=2 pcs=leaf_a,main.4 count=100001
	END
	graph -f folded
	lacks out log_it
	has out 'main;leaf_a 200002'
}

# false_returns FORM OTHER [KEY=VALUE]
false_returns() {
	mklog >log <<-END
		$(opening "${3:-}")
		$(form "$1")
		callchain flags=1 pid=1 pcs=work,_start.1
		callchain flags=1 pid=1 pcs=0x30,work.1,_start.1
		callchain flags=1 pid=1 pcs=0x30,twin.2,_start.3
		callchain flags=1 pid=1 pcs=0x30,both.1,_start.4
	END
	run 0 pmcgraph log -r "$FORMS" --no-inlines
	lacks err warning
	mkdir -p root/bin
	cp "$2" "root/bin/$1"
	run 0 pmcgraph log -r root -q
	has err "warning: root/bin/$1 is a stale build"
}

report "return addresses that follow no call betray a file" false_returns gcc5 "$FORMS/bin/gcc-lto"
report "and so on arm64" false_returns arm64 "$FORMS/lib/plt-arm64.so" cputype=0x600

# with_links: the story on standard input follows the start of links.S.
with_links() {
	{ opening && links && cat; } | mklog >log
	run 0 pmcgraph log -r "$FORMS" -f folded
}

# Each instruction of leaf is four bytes long.
test_leaves_within_instructions_betray_a_file() {
	leaves='callchain flags=1 pid=1 count=20 stride=4 pcs=in_leaf'
	printf '%s\n' "$leaves" "$leaves" | with_links
	echo 'leaf 40' | is out
	printf '%s\n' "$leaves+2" "$leaves+2" | with_links
	has err 'bin/links is a stale build'
}

test_so_do_many_leaves_that_are_each_seen_once() {
	with_links <<-END
		callchain flags=1 pid=1 pcs=in_leaf count=60
		callchain flags=1 pid=1 pcs=in_other_leaf+2 count=20 stride=4
	END
	has err 'bin/links is a stale build'
}

test_a_log_that_only_lists_addresses_gets_their_names() {
	echo 'callchain flags=1 pid=1 pcs=in_leaf count=60 stride=1' | with_links
	echo 'leaf 60' | is out
}

# As when only a kernel's entry points have moved.
test_so_do_the_last_addresses_of_chains_above_frames() {
	printf 'callchain flags=1 pid=1 pcs=in_worker,in_leaf+%s\n' 1 9 17 | with_links
	has err 'bin/links is a stale build'
	printf 'callchain flags=1 pid=1 pcs=in_other_leaf,in_leaf+%s\n' 1 9 17 | with_links
	lacks err 'stale build'
}

test_a_call_into_a_library_betrays_the_library() {
	with_links <<-END
		callchain flags=1 pid=1 pcs=in_idle,after_count
		callchain flags=1 pid=1 pcs=sort_back,after_count
	END
	has err 'lib/links.so is a stale build'
	lacks err 'bin/links is'
}

test_tail_calls_ifuncs_and_code_with_no_frames_are_ordinary() {
	with_links <<-END
		callchain flags=1 pid=1 pcs=in_worker+1,after_jumps count=20 stride=4
		callchain flags=1 pid=1 pcs=in_worker+1,after_jumps_twice count=20 stride=4
		callchain flags=1 pid=1 pcs=in_copy_fast,after_copy count=20 stride=4
	END
	lacks err warning
	with_links <<-END
		callchain flags=1 pid=1 pcs=in_leaf,after_no_frame count=20 stride=4
		callchain flags=1 pid=1 pcs=in_other_leaf,after_sort count=20 stride=4
		callchain flags=1 pid=1 pcs=in_leaf,calls_leaf,jumps,worker,no_frame count=20
	END
	lacks err 'stale build'
}

test_a_few_wild_addresses_are_ordinary() {
	{
		echo 'callchain flags=1 pid=1 pcs=in_worker,after_worker count=1000'
		for i in $(seq 40); do
			echo "callchain flags=1 pid=1 pcs=in_worker,in_leaf+$i,after_pointer"
		done
		echo 'callchain flags=1 pid=1 pcs=in_other_leaf+1 count=20 stride=4'
	} | with_links
	lacks err warning
	has out '_start;worker 1000'
}

NOW=$(date +%s)

test_a_file_written_after_the_log_began_needs_confirming() {
	put first app
	printf '%s\n' "$(opening sec=$((NOW - 3600)))" "procexec pid=1 text=$PWD/app" \
		'callchain flags=1 pid=1 pcs=0x201040' | mklog >log
	for options in '' '-r /'; do
		# shellcheck disable=SC2086 # an option and its value
		run 0 pmcgraph log -f folded $options
		lacks out hash
		has err 'app is not used: it was modified after the recording began'
	done
	run 0 pmcgraph log -f folded --trust-files
	echo 'hash 1' | is out
	put first "copy$PWD/app"
	run 0 pmcgraph log -f folded -r / -r copy
	echo 'hash 1' | is out
	touch -t 200001010000 app
	run 0 pmcgraph log -f folded
	echo 'hash 1' | is out
}

test_chains_confirm_such_a_file() {
	put first app
	first "$PWD/app" sec=$((NOW - 3600))
	run 0 pmcgraph log -f folded
	has_the_true_stacks
}

# log_it lies where hash did, and its instructions are just as long.
test_a_few_leaves_do_not() {
	put added app
	{
		printf '%s\n' "$(opening sec=$((NOW - 3600)))" "procexec pid=1 text=$PWD/app"
		printf 'callchain flags=1 pid=1 count=9 pcs=0x2010%s\n' 30 31 34 36 40 46 49 4e 50 51
	} | mklog >log
	run 0 pmcgraph log -f folded
	lacks out log_it
}

# many_leaves MORE: the 50 instructions of two leaves of links.S, and one more address.
many_leaves() {
	cp "$FORMS/bin/links" app
	mklog >log <<-END
		$(opening sec=$((NOW - 3600)))
		$(links | sed "s|text=/bin/links|text=$PWD/app|")
		callchain flags=1 pid=1 pcs=in_leaf count=25 stride=4
		callchain flags=1 pid=1 pcs=in_other_leaf count=25 stride=4
		callchain flags=1 pid=1 pcs=$1
	END
	run 0 pmcgraph log -f folded
}

test_many_leaves_do_if_all_fit() {
	many_leaves in_leaf
	printf '%s\n' 'leaf 26' 'other_leaf 25' | is out
	many_leaves in_leaf+1
	lacks out leaf
}

# One wrong link is too little to refuse a file that nothing else speaks against.
test_a_replaced_file_with_an_old_time_is_doubted() {
	put added app
	touch -t 200001010000 app
	for seconds in $((NOW + 3600)) $((NOW - 3600)); do
		printf '%s\n' "$(opening sec=$seconds)" "procexec pid=1 text=$PWD/app" \
			'callchain flags=1 pid=1 pcs=0x201040,0x201015' | mklog >log
		run 0 pmcgraph log -f folded
		cat err >>messages
	done
	[ "$(grep -c 'warning: .* modified after the recording began' messages)" = 1 ] || fail "$(cat messages)"
	lacks out log_it
}
