# shellcheck shell=sh
# Comparisons in which one side lacks names, or has JIT code.
. "$TOP/tests/comparing.sh"

# built FILE: a whole run of that build as /bin/pie, with 100 samples in a library.
built() {
	cat <<-END
		$(started 1000 | head -n 3)
		$(note "build-id=$(build_id "$ROOT/bin/$1") /bin/pie")
		$(pie 1 /bin/pie 0x5000000 | head -n 1)
		$(symbols "/bin/$1" 0x5000000)
		$(library 1 /lib/libwork.so.1 0x7000000)
		callchain flags=1 pid=1 pmcid=0xfff20000 pcs=leaf_a count=${2:-900}
		callchain flags=1 pid=1 pmcid=0xfff20000 pcs=lib_inner count=${3:-100}
		closelog
	END
}

rebuilt() {
	built pie-2m | mklog >old
	built pie | mklog >log
	mkdir kept
	cp "$ROOT/bin/pie-2m" kept/pie
}

# hinted: the options that the hint in the file err adds, for the directory kept.
hinted() {
	sed -n 's/.*into a directory DIR, and add //p' err | sed s/DIR/kept/
}

test_a_refused_file_is_not_judged_on_either_side() {
	rebuilt
	for logs in 'log --base old' 'old --base log'; do
		# shellcheck disable=SC2086 # several words
		gate 65 $logs
		lacks err regression
		lacks err '-r ROOT'
		has err 'cannot check [pie]'
		has out 'functions not compared, for lack of names: [pie]'
		rows_are <<-END
			10.00% 100 10.00% 100 +0.00~ 10.00% 10.00% +0.00~ lib_inner
			90.00% 900 90.00% 900 +0.00~ 90.00% 90.00% +0.00~ [pie] [functions not compared]
		END
		# shellcheck disable=SC2046,SC2086 # several words
		gate 0 $logs $(hinted)
		has out leaf_a
		has out 'nothing changed'
	done
}

test_pictures_and_stacks_show_nothing_as_new_or_gone() {
	rebuilt
	graph --base old -o out.svg
	has out.svg 'functions not compared'
	lacks out.svg leaf_a
	lacks out.svg '<title>vanished'
	printf '%s\n' '[pie] 900 900' 'lib_inner 100 100' | stacks_are --base old
}

test_what_both_sides_name_is_still_judged() {
	rebuilt
	built pie 900 400 | mklog >log
	gate 1 log --base old
	has err 'lib_inner: self from 100 to 400'
	# The program is too small to hide anything.
	built pie-2m 30 970 | mklog >old
	built pie 30 970 | mklog >log
	gate 0 log --base old
}

test_a_root_with_only_the_old_program_gets_a_hint() {
	rebuilt
	mkdir before
	mv kept before/bin
	gate 65 log --base old --base-root before
	has err "add --base-root $ROOT"
	gate 0 log --base old --base-root before --base-root "$ROOT"
}

test_a_stripped_file_is_not_judged_against_one_with_symbols() {
	needs strip
	window 1000 600 400 | mklog >log
	mkdir -p before/bin
	strip -o before/bin/pie "$ROOT/bin/pie" || skip "strip cannot handle amd64"
	gate 65 log --base log --base-root before
	echo '[pie] 1000 1000' | stacks_are --base log --base-root before
}

test_a_missing_program_of_another_name_is_not_judged() {
	window 1000 600 400 | mklog >log
	window 1000 600 400 | sed 's|text=/bin/pie|text=/bin/gone|' | mklog >old
	gate 65 log --base old
	lacks out '[new]'
}

test_a_file_that_both_sides_lack_is_compared_by_address() {
	window 1000 600 400 | mklog >old
	window 1000 400 600 | mklog >log
	mkdir empty
	run 0 pmcgraph old --base old -r empty --fail-above 5
	run 1 pmcgraph log --base old -r empty --fail-above 5
	has err 'self from 40.00% to 60.00%'
}

# jitted PID ADDRESS: 100 samples in a function that was compiled there.
jitted() {
	mkdir -p jit
	echo "$2 20 fib" >"jit/perf-$1.map"
	log=$1
	mklog >"$log" <<-END
		$(opening)
		$(pie "$1" /bin/pie 0x5000000)
		callchain flags=1 pid=$1 pcs=0x$2,main.4 count=100
	END
}

test_jit_code_is_matched_across_runs() {
	jitted 7 70001000
	jitted 8 70005000
	gate 0 8 --base 7 --jit-dir jit
	gate 0 8 --base 7 --jit-dir jit --by image
	has out '100.00%   100  100.00%   100    +0.00~ 100.00% 100.00%   +0.00~ [JIT]'
	cat 7 8 >log
	for logs in '7 8' log; do
		# shellcheck disable=SC2086 # several words
		run 0 pmcgraph $logs -r "$ROOT" --jit-dir jit
		printf '%s\n' '100.00% 200 100.00% 200 [JIT] fib' '0.00% 0 100.00% 200 pie main' | rows_are
	done
	graph --jit-dir jit -f callgrind
	has out '[JIT]'
	lacks out perf-
	graph --jit-dir jit --by image
	printf '%s\n' '100.00% 200 100.00% 200 [JIT]' '0.00% 0 100.00% 200 /bin/pie' | rows_are
}

test_jit_code_whose_map_one_side_lacks_is_not_judged() {
	jitted 7 70001000
	jitted 8 70005000
	rm jit/perf-7.map
	gate 65 8 --base 7 --jit-dir jit
	lacks out fib
	gate 65 7 --base 8 --jit-dir jit
	lacks err regression
}
