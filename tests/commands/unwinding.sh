# shellcheck shell=sh
# Stacks that Linux's recorder finds in programs with no frame pointers.
. "$TOP/tests/recording.sh"

needs_unwinder() {
	needs_perf_events
	[ "$(uname -m)" = x86_64 ] || skip_even_in_ci "only x86-64 is unwound by its tables"
}

# shape NAME [FLAG]...: records that shape, and lists its stacks as they were logged.
shape() {
	name=$1
	shift
	needs_unwinder
	build shapes -O2 -fomit-frame-pointer -fno-optimize-sibling-calls "$@"
	record ./shapes "$name"
	stacks --no-inferred
}

# all_match PART PATTERN: there are samples with PART, and each has PATTERN.
all_match() {
	within "$(count "$1")" 5 10000 "samples with $1"
	! grep -E "$1" stacks | grep -Ev "$2" >strays || fail "not like $2: $(cat strays)"
}

# What comes before main has names only with libc's debug file.
START='^_start;[^;]*;[^;]*;main'

test_threads_a_child_and_a_plugin_have_whole_stacks() {
	needs_unwinder
	build split -O2 -fomit-frame-pointer -fno-optimize-sibling-calls
	build plugin -shared -O2 -fomit-frame-pointer
	record ./split ./plugin 2000
	lacks err warning
	shows_split 2000
	all_match 'thirty|;ten[; ]' "$START;(thirty|ten)[; ]"
	all_match sixty '^[^;]*;[^;]*;worker;sixty'
	waiting 1000
	attach -t "$target"
	: >go
	wait "$recorder"
	stacks
	all_match 'thirty|;ten[; ]' "$START;(thirty|ten)[; ]"
	all_match sixty '^[^;]*;[^;]*;worker;sixty'
}

test_frame_pointers_can_be_used_alone() {
	needs_unwinder
	build split -fomit-frame-pointer
	record --frame-pointers ./split child 2000
	has err "most often in $(pwd -P)/split; stacks need frame pointers"
	has err 'Record without --frame-pointers'
	build split
	record --frame-pointers ./split child 2000
	stacks
	about "$(count 'main;ten[; ]')" 200 ten
	run 64 pmclog-record --allocations --frame-pointers true
}

test_code_with_no_tables_is_followed_by_its_frame_pointers() {
	shape ten_pages -fno-omit-frame-pointer -fno-asynchronous-unwind-tables -g0
	all_match leaf "$START;ten_pages(;page){10};leaf"
}

test_generated_code_is_followed_by_its_frame_pointer() {
	shape generated
	all_match leaf "$START;generated;\[unknown\];leaf"
}

test_data_in_a_frame_pointer_gives_no_false_caller() {
	shape misleading
	all_match leaf '^\[cut\];untabled;leaf'
}

test_a_handler_has_the_function_that_it_interrupted() {
	shape in_handler
	all_match leaf "$START;in_handler;(await_alarm;)?interrupted;[^;]*;handler;leaf"
}

test_a_handler_on_its_own_stack_is_cut_above_that_function() {
	shape on_other_stack
	all_match leaf '^\[cut\];interrupted;[^;]*;handler;leaf'
}

stubs_of() {
	needs "ld.$1"
	shape through_stubs -fno-builtin "-fuse-ld=$1"
	all_match '(toascii[@$]plt|toascii) ' "$START;through_stubs;toascii"
	within "$(count 'toascii.plt ')" 1 1000 'samples in the stub'
}

report "a stub of GNU ld has its caller" stubs_of bfd
report "so has one of lld" stubs_of lld
report "and one of mold" stubs_of mold

test_the_vdso_has_its_callers() {
	shape in_vdso
	run 0 pmclog-json log --symbols --no-inlines
	jq -r 'select(.frames[0].image == "[vdso]") | [.frames[].name] | reverse | join(";") + " 1"' \
		out >stacks
	all_match . "$START;in_vdso;"
}

test_the_kernel_has_whole_user_stacks_beneath_it() {
	needs_root
	shape in_kernel
	all_match vfs_read "$START;in_kernel;[^;]*read;.*vfs_read"
}

test_the_caller_of_clone_is_found() {
	needs_root
	shape in_vdso
	run 0 pmclog-record -O log -P context-switches ./shapes spawning
	stacks
	all_match kernel_clone "$START;spawning;"
}

test_a_realigned_frame_has_its_callers() {
	shape realigned
	all_match leaf "$START;realigned;descend;descend;leaf"
}

test_a_static_program_has_whole_stacks() {
	shape realigned -static
	all_match leaf "$START;realigned;descend;descend;leaf"
}

test_a_stack_of_40_kib_is_whole() {
	shape ten_pages
	all_match leaf "$START;ten_pages(;page){10};leaf"
}

test_a_deeper_stack_is_marked_and_has_only_true_callers() {
	shape fifty_pages
	has err 'lack their outer callers, which pmcgraph shows as [cut]'
	all_match leaf '^\[cut\](;page){14,16};leaf'
	has err 'lack their outer callers'
	run 0 pmclog-info log --json
	has out stacks-cut
	lacks out broken-stacks
}

test_frame_pointers_lead_on_past_the_copied_bytes() {
	shape fifty_pages -fno-omit-frame-pointer
	all_match leaf ';main;fifty_pages(;page){50};leaf'
}

test_more_frames_than_a_log_holds_are_marked() {
	shape many_frames
	has err 'cut at 512 frames'
	all_match 'leaf [0-9]' '^\[cut\];descend;'
	within "$(awk -F ';' '/leaf [0-9]/ { print NF }' stacks)" 512 512 frames
}

test_a_stalled_recorder_counts_its_losses_and_the_program_goes_on() {
	shape fifty_pages
	# These stacks take 400 MB, and the log is not read until the program has ended.
	pmclog-record -O - -F 8000 -P cpu-clock \
		sh -c 'for _ in 1 2 3 4; do ./shapes fifty_pages; done; : >ended' 2>said |
		{ await test -e ended && cat >log; }
	has said 'the kernel dropped'
	run 0 pmclog-info log --json
	about "$(jq '.logs[0] | .samples + .dropped' out)" 6400 'samples, and lost ones'
}

test_damaged_tables_do_no_harm() {
	needs readelf
	shape realigned
	cp shapes whole
	readelf -SW whole | sed -n 's/.* \.eh_frame[_a-z]* *[A-Z_0-9]* *[0-9a-f]* \([0-9a-f]*\) \([0-9a-f]*\) .*/\1 \2/p' >tables
	has_lines tables 2
	for step in 13 29 61 97; do
		while read -r offset size; do
			cp whole shapes
			for at in $(seq $step $step $((0x$size - 4))); do
				damage shapes $((0x$offset + at))
			done
			record ./shapes realigned
			stacks
			about "$(count 'leaf')" 200 "every $step bytes from $offset"
		done <tables
	done
}

test_the_log_has_only_addresses_of_code() {
	shape ten_pages
	run 0 pmclog-json log --symbols
	jq -r 'select(.type == "callchain") | .frames[].image' out | sort -u >images
	has images /shapes
	lacks images null
}

# moved [ARGUMENT]...: the stacks of the mover, in the files launched and attached.
moved() {
	needs_unwinder
	build plugin -shared
	# shellcheck disable=SC2086 # none, or several words
	build mover -O1 -fomit-frame-pointer ${flags:-}
	{ echo && await logged 100 '^callchain'; } | record ./mover "$@"
	stacks
	mv stacks launched
	mkfifo keys
	in_background sh -c 'exec ./mover "$@" <keys >said' sh "$@"
	exec 3>keys
	await grep -qs moved said
	attach -t "$job" 3>&-
	echo >&3
	await logged 100 '^callchain'
	exec 3>&-
	wait "$recorder"
	stacks
	mv stacks attached
}

# keeps_names FLAGS FUNCTION ARGUMENT...
keeps_names() {
	flags=$1 function=$2
	shift 2
	moved "$@"
	for way in launched attached; do
		cp $way stacks
		about "$(count "$START;${function}[; ]")" 300 $way
	done
}

report "a moved page of a program keeps its names" keeps_names -pie moved copy
report "also at a fixed address" keeps_names -no-pie moved copy
report "and all of its code" keeps_names -pie moved all
report "and a page of a library" keeps_names -pie thirty copy ./plugin

test_other_code_in_its_place_gets_no_names() {
	moved other
	for way in launched attached; do
		cp $way stacks
		lacks stacks moved
		about "$(count '\[unknown\] ')" 300 $way
	done
}

test_a_program_that_has_exited_by_then_keeps_its_names() {
	needs_unwinder
	build mover
	# shellcheck disable=SC2016 # the recorder is that shell's parent
	record -n 4000000 -P task-clock sh -c 'kill -STOP $PPID; ./mover copy; kill -CONT $PPID' </dev/null
	stacks -e task-clock
	within "$(count 'main;moved ')" 15 85 moved
}
