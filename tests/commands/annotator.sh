# shellcheck shell=sh
# What pmclog-record adds to a log of hwpmc, with stories in place of the kernel.
# At 0x1354, the host's $PIE has leaf_a, and that of the jail at $WWW has other_step.
# shellcheck disable=SC2119 # most calls need no arguments

make_files() {
	HERE=$(pwd -P)
	PIE=$HERE/bin/pie WWW=$HERE/www
	mkdir -p bin "$WWW$HERE/bin" "$WWW/libexec"
	cp "$ROOT/bin/pie" "$ROOT/lib/libwork.so.1" bin
	cp "$ROOT/jails/www/bin/pie" "$WWW$PIE"
	cp "$ROOT/libexec/ld-elf.so.1" "$WWW/libexec"
	date=$(($(date +%s) + 2))
}

# tell LINE...: the file log is the annotated story, which begins at $date.
tell() {
	printf '%s\n' "initialize cputype=0x98 tsc_freq=1000000 sec=$date ${start:-}" \
		"$(note test=event "${pmcid:-0}" "${event:-instructions 0 both}")" \
		"pmcallocate pmcid=${pmcid:-0} event=0x6a flags=0x280 rate=65536" "$@" | mklog | annotate >log
}

round() { note test=round; }
gone() { note "test=gone $1"; }
on_host() { note "test=see $1 / 0 ${2:-$PIE} pie ${3:-pie}"; }
in_jail() { note "test=see $1 $WWW ${2:-www} $WWW$PIE pie pie"; }

# runs PID [COUNT]: it execs $PIE, which is sampled.
runs() {
	echo "procexec pid=$1 dynaddr=0x5000000 baseaddr=0x800000000 text=$PIE"
	sampled "$@"
}

sampled() {
	echo "callchain flags=1 pmcid=${pmcid:-0} pid=$1 tid=$((100 + $1)) pcs=0x5001354 count=${2:-1}"
}

launches() {
	echo "procexec pid=$1 dynaddr=0x6000000 baseaddr=0x800000000 text=/usr/sbin/${2:-jexec}"
}

# folds_to [OPTION]...: the stacks of the file log are those on standard input.
folds_to() {
	run 0 pmcgraph log -f folded "$@" </dev/null
	sort out >stacks
	sort | is stacks
}

# The recorder looks at process 2 only when it is in the jail already.
host_and_jail() {
	make_files
	tell "$(round)" "$(on_host 1)" "$(runs 1)" 'procfork pid=1 child=2' "$(in_jail 2)" \
		"$(launches 2)" "$(runs 2 2)" 'procfork pid=2 child=3' "$(runs 3 4)" "$@"
}

test_a_jail_that_is_entered_is_named_beside_the_host() {
	host_and_jail
	printf '%s\n' '[host];leaf_a 1' 'www;other_step 6' | folds_to --split jail
	echo 'other_step 6' | folds_to --jail 'w*'
	echo 'other_step 6' | folds_to --jail '*'
	echo 'leaf_a 1' | folds_to --jail 0
	run 0 pmcgraph log --by jail
	printf '%s\n' '85.71% 6 www' '14.29% 1 [host]' >wanted
	awk '/%  / && NR > 3 { print $1, $2, $NF }' out | is wanted
	run 0 pmclog-json log
	has out "\"root=2 $WWW\""
	has out "\"rtld=2 0x800000000 $WWW/libexec/ld-elf.so.1\""
}

test_a_log_that_is_carried_away_explains_itself() {
	host_and_jail
	mkdir -p "copy$HERE"
	mv bin www "copy$HERE"
	run 0 pmclog-info log -r copy
	for line in 'release       15.1-STORY' 'Event instructions (0x6a): 7' 'dropped       0' \
		'by jail        85.71%         6  www' "$WWW$PIE"; do
		has out "$line"
	done
	run 0 pmclog-info log -r copy --json
	jq -c '.logs[0].events[0].jails' out >jails
	echo '[{"name":"www","samples":6},{"name":"[host]","samples":1}]' | is jails
	printf '%s\n' 'leaf_a 1' 'other_step 6' | folds_to -r copy
}

test_filters_rings_and_archives_keep_the_notes() {
	host_and_jail 'callchain flags=1 pid=3 pcs=0x5001354 time=90000000 count=8'
	mv log whole
	run 0 pmclog-filter whole --jail www --from 60 -o log
	echo 'www;other_step 8' | folds_to --split jail -e instructions
	rm log
	run 0 pmclog-ring --keep 10s -o log <whole
	echo 'www;other_step 8' | folds_to --split jail -e instructions
	run 0 pmclog-archive whole -o packed.tar
	mv packed.tar log
	rm -r bin www
	printf '%s\n' '[host];leaf_a 1' 'www;other_step 14' | folds_to --split jail
}

test_a_pid_that_is_used_again_has_left_its_jail() {
	host_and_jail 'sysexit pid=3' 'procfork pid=1 child=3' "$(sampled 3 8)"
	printf '%s\n' '[host];leaf_a 9' 'www;other_step 6' | folds_to --split jail
}

test_a_program_that_was_gone_too_soon_gets_no_host_names() {
	make_files
	tell "$(round)" "$(on_host 1)" "$(runs 1)" 'procfork pid=1 child=2' "$(launches 2)" "$(runs 2 2)"
	printf '%s\n' '[host];leaf_a 1' '[unknown jail];pie+0x1354 2' | folds_to --split jail
	has err 'give that with --jail-root DIR'
	printf '%s\n' 'leaf_a 1' 'other_step 2' | folds_to --jail-root "$WWW"
	printf '%s\n' 'leaf_a 1' 'other_step 2' | folds_to --jail-root "2=$WWW"
}

test_a_chroot_is_no_jail() {
	make_files
	tell "$(round)" "$(in_jail 1 0)" "$(launches 1 chroot)" "$(runs 1)"
	echo '[host];other_step 1' | folds_to --split jail
}

test_the_program_tells_whether_a_root_changed_before_its_exec_or_after() {
	make_files
	tell "$(round)" "$(on_host 1)" "$(runs 1 0)" 'procfork pid=1 child=2' 'procfork pid=1 child=3' \
		"$(in_jail 2)" "$(runs 2)" "$(note "test=see 3 $WWW 0 $PIE pie pie")" "$(runs 3 2)"
	printf '%s\n' 'other_step 1' 'leaf_a 2' | folds_to
}

test_a_root_that_cannot_be_told_gives_no_names() {
	make_files
	tell "$(round)" "$(on_host 1)" "$(runs 1 0)" "$(note "test=see 1 $WWW www /absent x x")" "$(runs 1)"
	echo 'pie+0x1354 1' | folds_to
}

test_older_mappings_have_host_paths_and_later_ones_the_jails() {
	make_files
	cp "$ROOT/lib/libwork.so.1" "$WWW/lib.so"
	tell "$(in_jail 2)" "map_in pid=2 start=0x5001000 text=$WWW$PIE" "$(round)" "$(sampled 2)" \
		"map_in pid=2 start=0x7000000+$(code_page /lib/libwork.so.1) text=/lib.so" \
		"$(symbols /lib/libwork.so.1 0x7000000)" 'callchain flags=1 pid=2 pcs=lib_inner count=2'
	printf '%s\n' 'www;other_step 1' 'www;lib_inner 2' | folds_to --split jail
}

test_a_rebuilt_file_is_noticed_with_or_without_a_build_id() {
	make_files
	for builds in 'pie other' 'rebuilt-first rebuilt-swapped'; do
		cp "$ROOT/bin/${builds% *}" "$PIE"
		tell "$(round)" "$(on_host 1)" "$(runs 1)"
		run 0 pmcgraph log
		lacks err stale
		cp "$ROOT/bin/${builds#* }" "$PIE"
		run 0 pmcgraph log
		has err "$PIE is a stale build"
	done
}

test_a_file_that_was_replaced_before_it_could_be_read_gives_no_names() {
	make_files
	date=$((date - 100))
	tell "$(round)" "$(on_host 1)" "$(runs 1)"
	echo 'pie (deleted)+0x1354 1' | folds_to
}

test_the_kernel_has_the_build_id_of_the_one_that_runs() {
	make_files
	cp "$ROOT/boot/kernel/kernel" .
	story="$(symbols /boot/kernel/kernel 0)
map_in pid=-1 start=0xffffffff80200000 text=$HERE/kernel
callchain pcs=copyout"
	KERNEL_ID=$(build_id kernel) && export KERNEL_ID
	tell "$story"
	echo 'copyout 1' | folds_to -r /
	KERNEL_ID=0123456789abcdef
	tell "$story"
	run 0 pmcgraph log -r /
	has err 'kernel is a stale build'
}

test_records_are_put_in_order_of_time() {
	make_files
	tell "$(round)" "$(on_host 1)" "$(sampled 1) time=5000" \
		"procexec time=4000 pid=1 dynaddr=0x5000000 text=$PIE"
	run 0 pmclog-print log
	awk '$1 == "exec" || $1 == "callchain" { print $1 }' out >order
	printf '%s\n' exec callchain | is order
}

test_a_clock_has_a_frequency_and_the_stamps_a_rate() {
	make_files
	start='tsc_freq=0 cputype=0x600' event='tick 65536000 both'
	tell "$(round)" "$(on_host 1)" "$(runs 1) time=48000000"
	run 0 pmclog-info log
	has out 'rate          1 kHz'
	has out 'length        2.00 s'
}

test_modes_and_depths_are_applied() {
	make_files
	export DEPTH=2
	event='instructions,usr 0 usr'
	tell "$(round)" "$(on_host 1)" "$(runs 1 0)" "$(calls /bin/pie 0x5000000)" \
		'callchain flags=1 pid=1 pcs=0x5001354,compute.1,main.2' 'callchain pid=1 pcs=0xffffffff80400000'
	echo 'compute;leaf_a 1' | folds_to
}

test_threads_have_their_present_names() {
	make_files
	tell "$(round)" "$(on_host 1 "$PIE" worker)" "$(runs 1 3)"
	echo 'leaf_a 3' | folds_to --thread worker
	run 0 pmclog-print log
	grep -c '^thr-create' out >count
	echo 1 | is count
}

test_a_run_is_whole_only_if_its_command_has_exited() {
	make_files
	pmcid=0x20000 # of processes
	for ending in "$(gone 1):by total" ':by share'; do
		tell "$(on_host 1)" "pmcattach pid=1 text=$PIE" "map_in pid=1 start=0x5001000 text=$PIE" \
			"$(round)" "$(runs 1 50)" "${ending%:*}"
		run 0 pmcgraph log --base log
		has out "${ending##*:}"
	done
}

test_after_a_lost_exec_samples_have_no_names_until_the_mappings_are_read() {
	make_files
	cp "$WWW$PIE" bin/next
	tell "$(round)" "$(on_host 1)" "$(runs 1)" "$(round)" "$(note test=lose 3)" \
		"$(note "test=see 1 / 0 $HERE/bin/next next next")" "$(sampled 1 2)" \
		"$(note "test=map 1 0x5001000 $HERE/bin/next")" "$(for _ in 1 2 3 4 5; do round; done)" "$(sampled 1 4)"
	printf '%s\n' 'pie;leaf_a 1' '[unnamed];[unknown] 2' 'next;other_step 4' | folds_to --split command
	has err 'the kernel dropped 3 samples'
}

# The old program's library is annotated after the loss is known, and lies where the new one does.
test_mappings_from_before_a_lost_exec_are_not_trusted() {
	make_files
	cp "$WWW$PIE" bin/next
	tell "$(round)" "$(on_host 1)" "$(runs 1 2)" "$(gone 1)" "$(sampled 1)" \
		"map_in pid=1 start=0x5001000 text=$HERE/bin/libwork.so.1" "$(sampled 1)" "$(note test=lose 3)" \
		"$(note "test=see 1 / 0 $HERE/bin/next next next")" "$(note "test=map 1 0x5001000 $HERE/bin/next")" \
		"$(for _ in 1 2 3 4 5 6; do round; done)" "$(sampled 1 4)"
	printf '%s\n' 'pie;leaf_a 2' '[unnamed];[unknown] 2' 'next;other_step 4' | folds_to --split command
}

test_a_loss_costs_no_names_of_a_program_that_still_runs() {
	make_files
	tell "$(round)" "$(on_host 1)" "$(runs 1)" "$(note test=lose 3)" \
		"$(round)" "$(sampled 1 2)"
	echo 'leaf_a 3' | folds_to
}

test_mappings_that_were_lost_at_the_start_are_listed_again() {
	make_files
	cp "$ROOT/boot/kernel/kernel" .
	tell "$(note test=lose 0)" "$(on_host 2)" "$(note "test=map 2 0x5001000 $PIE")" \
		"$(note "test=map -1 0xffffffff80200000 $HERE/kernel")" "$(round)" \
		"$(symbols /boot/kernel/kernel 0)" "$(sampled 2)" 'callchain pcs=copyout count=2'
	printf '%s\n' 'leaf_a 1' 'copyout 2' | folds_to -r /
}

test_freebsd_13_has_the_base_of_a_pie_from_the_process() {
	make_files
	start=abi=9
	tell "$(round)" "$(on_host 1)" "$(note "test=map 1 0x5001000 $PIE")" \
		"procexec pid=1 entryaddr=0x800001000 text=$PIE" "$(sampled 1)"
	echo 'leaf_a 1' | folds_to
}

test_a_log_without_jails_is_not_taken_for_the_hosts() {
	two_cpus | mklog >log
	run 65 pmcgraph log -r "$ROOT" --jail 0
	has err 'does not record which jail'
	graph --by jail
	has out '[unknown jail]'
}
