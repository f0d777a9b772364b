# shellcheck shell=sh
# --focus, --ignore, --hide and --no-idle, and the account of what they take.
. "$TOP/tests/readers.sh"

test_focus_keeps_whole_stacks_and_ignore_drops_them() {
	server | mklog >log
	stacks_are --focus '^comp' <<-END
		main;compute;leaf_a 8
		main;compute;mix;scramble;leaf_b 4
	END
	has err 'left out of 63 samples: 51 by --focus ^comp'
	echo 'main;compute;leaf_a 8' | stacks_are --focus compute --ignore mix
	has err '51 by --focus compute, 4 by --ignore mix'
}

test_hide_gives_the_samples_of_a_frame_to_its_caller() {
	server | mklog >log
	stacks_are --pid 1 --hide 'leaf_|mix' <<-END
		main;compute 8
		main;compute;scramble 4
	END
	has err '51 by --pid, 0 by --hide leaf_|mix'
}

test_a_stack_that_is_all_hidden_is_taken_away() {
	server | mklog >log
	echo 'main;parse;lib_work 1' | stacks_are --kernel --hide /boot/kernel/
	has err '14 by --kernel, 48 by --hide /boot/kernel/'
}

test_a_hidden_frame_still_counts_for_focus_and_ignore() {
	server | mklog >log
	echo 'main;compute;scramble;leaf_b 4' | stacks_are --focus mix --hide mix
	echo 'main;compute;leaf_a 8' | stacks_are --pid 1 --ignore mix --hide mix
}

test_a_pattern_matches_source_files_and_images_too() {
	server | mklog >log
	for pattern in 'demo/lib\.c$' 'libwork\.so'; do
		printf '%s\n' 'main;parse;lib_work;lib_inner 2' 'main;parse;lib_work;sys_read;copyout 1' |
			stacks_are --focus "$pattern" --no-inlines
	done
	graph --by cpu --focus 'lib\.c'
	printf '%s\n' '66.67% 2 66.67% 2 CPU 1' '33.33% 1 33.33% 1 CPU 2' | rows_are
}

test_a_name_can_be_pasted_as_it_is_shown() {
	strays | mklog >log
	echo 'main;absent.so+0x120 4' | stacks_are --focus 'absent.so+0x120'
	stacks_are --ignore '[unknown]' <<-END
		main;absent.so+0x120 4
		main;pie+0x1376 2
	END
}

test_lines_do_not_change_what_a_pattern_matches() {
	server | mklog >log
	echo 'main (app.c:45);compute (app.c:27);leaf_a (app.c:8) 8' |
		stacks_are --lines --focus '^leaf_a$'
}

test_idle_threads_are_known_by_their_process_or_their_functions() {
	mklog >log <<-END
		$(opening)
		$(kernel)
		proc_create pid=11 text=idle
		procexec pid=3 text=/usr/bin/idle
		callchain pid=11 pcs=copyout
		callchain pid=10 pcs=copyout,sched_idletd.1 count=2
		callchain pid=10 pcs=cpu_idle count=4
		callchain pid=3 flags=1 count=8
		callchain pid=12 pcs=ithread_loop,fork_exit.2 count=16
	END
	printf '%s\n' '[unknown] 8' 'fork_exit;ithread_loop 16' | stacks_are --no-idle
	has err 'left out of 31 samples: 7 by --no-idle'
}

test_every_view_says_what_each_took() {
	server | mklog >log
	said='left out of 63 samples: 1 by --cpu, 32 by --no-idle, 16 by --focus main, 2 by --ignore parse'
	for view in '-f top' '-f tree' '-f flame' '-f dot' '-f callgrind' '-f firefox' '-f pprof' \
		'--callers main' '--annotate main'; do
		# shellcheck disable=SC2086 # a word for each option
		graph -q $view --cpu 0-1 --no-idle --focus main --ignore parse
		gzip -cdf out >plain
		has plain "$said"
	done
	graph -f folded --cpu 0-1 --no-idle --focus main --ignore parse
	has err "$said"
}

test_shares_are_of_what_is_left() {
	server | mklog >log
	graph --focus compute --by command
	echo '100.00% 12 100.00% 12 pie' | rows_are
}

test_a_filter_that_leaves_nothing_or_finds_nothing_says_so() {
	server | mklog >log
	run 65 pmcgraph log -r "$ROOT" --focus absent -o out.svg
	has err "--focus 'absent' matches no function, source file or image"
	has err '63 by --focus absent'
	expect ! -e out.svg
	graph -q --ignore absent
	has err "--ignore 'absent' matches no function"
	run 64 pmcgraph log --hide 'a['
	has err "--hide 'a[' is not a valid regular expression"
	run 64 pmcgraph log --focus a --focus b
}

test_pprof_means_the_same() {
	needs_pprof
	server | mklog >log
	graph -o all.pb.gz
	for filter in 'focus=^comp' 'focus=lib\.c' 'ignore=mix|idle' 'ignore=libwork' \
		'hide=leaf_|mix' 'hide=kernel$'; do
		graph -f folded "--$filter"
		scores_of_stacks <out >scores
		scores_of_pprof "-$filter" all.pb.gz | is scores
	done
}
