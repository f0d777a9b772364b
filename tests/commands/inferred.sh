# shellcheck shell=sh
# Callers that a chain has skipped, and that a call names.
. "$TOP/tests/readers.sh"

# reads_as CHAIN STACK: a sample of links.S.
reads_as() {
	printf '%s\n' "$(opening)" "$(links)" "callchain flags=1 pid=1 pcs=$1" | mklog >log
	echo "$2 1" | ROOT=$FORMS stacks_are
}

report "the caller of a leaf with no frame is put back" \
	reads_as in_leaf,after_calls_leaf '_start;calls_leaf;leaf'
report "and so if it calls that twice" \
	reads_as in_leaf,after_calls_leaf_twice '_start;calls_leaf_twice;leaf'
report "or through the PLT" reads_as in_length,after_calls_length '_start;calls_length;length'
report "or as an ifunc" reads_as in_copy_fast,after_calls_copy '_start;calls_copy;copy_fast'
report "or by a pointer" reads_as in_leaf,after_calls_pointer '_start;calls_pointer;leaf'
report "a library's function is found by its stub" reads_as in_leaf,after_sort '_start;sort;leaf'
report "a tail call is put back" reads_as in_worker,after_jumps '_start;jumps;worker'
report "of two tail calls, the one that the call names" \
	reads_as in_worker,after_jumps_twice '_start;jumps_twice;worker'
report "a whole chain stays as it is" reads_as in_worker,after_worker '_start;worker'
report "and so through a stub" reads_as in_count,after_count '_start;count'
report "an ifunc's resolver is no caller" reads_as in_copy_fast,after_copy '_start;copy_fast'
report "nothing is guessed behind an indirect call" reads_as in_leaf,after_pointer '_start;leaf'
report "or behind a retpoline" reads_as in_leaf,after_retpoline '_start;leaf'
report "a function that calls nothing is not put back" \
	reads_as in_leaf,after_calls_nothing '_start;leaf'
report "nor one that calls something else" \
	reads_as in_other_leaf,after_calls_leaf '_start;other_leaf'
report "a caller with no frame that is in the chain is not doubled" \
	reads_as in_worker,no_frame_back,after_no_frame '_start;no_frame;worker'
report "a stale link register names no caller" \
	reads_as in__start,after_calls_pointer '_start;_start'

test_a_name_is_sought_in_1024_mappings_at_most() {
	{
		printf '%s\n' "$(opening)" "$(links)"
		awk 'BEGIN {
			for (i = 3; i <= 1025; i++) {
				printf "map_in pid=1 start=0x%x0000000 text=/lib/gone.so\n", i
				if (i >= 1024)
					print "callchain flags=1 pid=1 pcs=in_leaf,after_sort"
			}
		}'
	} | mklog >log
	printf '%s\n' '_start;leaf 1' '_start;sort;leaf 1' | ROOT=$FORMS stacks_are
}

test_a_modules_calls_are_read_from_its_relocations() {
	mklog >log <<-END
		$(opening)
		map_in pid=-1 start=0xffffffff82600000 text=/boot/kernel/links.ko
		$(ROOT=$FORMS symbols /boot/kernel/links.ko 0xffffffff82600000-4)
		callchain pcs=in_leaf,after_calls_leaf
		callchain pcs=in_worker,after_jumps count=2
		callchain pcs=in_worker,after_worker count=3
	END
	printf '%s\n' '_start;calls_leaf;leaf 1' '_start;jumps;worker 2' '_start;worker 3' |
		ROOT=$FORMS stacks_are
}

test_on_arm64() {
	ROOT=$TOP/testdata/roots/arm64
	mklog >log <<-END
		$(opening cputype=0x600)
		procexec pid=1 dynaddr=0x5000000 text=/bin/pie
		$(symbols /bin/pie 0x5000000)
		$(calls /bin/pie 0x5000000)
		callchain flags=1 pid=1 pcs=leaf_b,main.2,_start.1
	END
	echo '_start;main;compute;leaf_b 1' | stacks_are --no-inlines
}

# Two samples of leaf_a: one that has skipped parse, and one that has not.
skipping() {
	mklog >log <<-END
		$(opening)
		$(pie 1 /bin/pie 0x5000000)
		callchain flags=1 pid=1 pcs=leaf_a,main.1
		callchain flags=1 pid=1 pcs=leaf_a,parse.2,main.1 count=${1:-1}
	END
}

test_the_only_call_that_fits_gives_its_line() {
	skipping
	graph -f folded --lines
	has_lines out 1
	grep -q '^main (app.c:[0-9]*);parse (app.c:[0-9]*);leaf_a .* 2$' out || fail "$(cat out)"
}

test_an_option_keeps_the_logged_chains() {
	skipping
	printf '%s\n' 'main;leaf_a 1' 'main;parse;leaf_a 1' | stacks_are --no-inferred
}

test_pmcstats_formats_and_listings_keep_the_logged_chains() {
	skipping 0
	pmcstat -G - -F tree
	cat out tree >both
	has both main
	lacks both parse
	run 0 pmclog-print log -r "$ROOT" --symbols
	has out main
	lacks out parse
}

test_views_mark_an_inferred_frame() {
	skipping 0
	for view in '-f tree' '--callers leaf_a'; do
		# shellcheck disable=SC2086 # an option and its value
		graph $view
		has out 'parse (inferred)'
		lacks out 'main ('
	done
	graph -f dot
	has out '\n(inferred)'
	graph -f flame
	has out 'font-style="italic"><title>parse'
	has out 'inferred from the call in its caller'
	skipping
	graph -f tree
	has out 'parse (partly inferred)'
}

test_the_firefox_export_has_the_same_stacks() {
	skipping 0
	graph -f firefox -o profile.json
	has profile.json '"parse"'
}

# The library has no sample of its own, only the inferred frame.
test_an_archive_has_the_file_of_an_inferred_frame() {
	reads_as in_leaf,after_sort '_start;sort;leaf'
	run 0 pmclog-archive log -r "$FORMS" -o archive.tar.gz
	run 0 pmcgraph archive.tar.gz -f folded
	echo '_start;sort;leaf 1' | is out
}

# A frame that either of two calls fits has its function's address, and no line.
test_a_sample_at_the_address_of_an_inferred_frame_keeps_its_line() {
	needs cc
	needs_pprof
	[ "$(uname -m)" = x86_64 ] || skip_even_in_ci "its calls are those of amd64"
	cat >twice.c <<-END
		void leaf(void) {}
		void twice(void) { leaf(); leaf(); }
		int main(void) { twice(); __asm__(".globl back; back:"); }
	END
	mkdir root
	cc -gdwarf-4 -fno-pie -no-pie twice.c -o root/twice
	ROOT=$PWD/root
	mklog >log <<-END
		$(opening)
		procexec pid=1 text=/twice
		$(symbols /twice 0-4)
		callchain flags=1 pid=1 pcs=leaf,back
		callchain flags=1 pid=1 pcs=twice
	END
	graph -o out.pb.gz
	pprof -raw out.pb.gz >raw
	matches raw ' twice .*twice.c:0'
	matches raw ' twice .*twice.c:2'
}
