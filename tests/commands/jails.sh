# shellcheck shell=sh
# Programs in jails. At 0x1354, the host's /bin/pie has leaf_a, and that of
# /jails/www has other_step.

# older PID: a process that was in the jail before the log began.
older() {
	echo "map_in pid=$1 start=0x800001000 text=/jails/www/libexec/ld-elf.so.1"
}

# runs PID [COUNT]: it execs /bin/pie, which is sampled.
runs() {
	echo "procexec pid=$1 dynaddr=0x5000000 baseaddr=0x800000000 text=/bin/pie"
	echo "callchain flags=1 pid=$1 pcs=0x5001354 count=${2:-1}"
}

jexec() {
	echo "procexec pid=$1 dynaddr=0x6000000 baseaddr=0x800000000 text=/usr/sbin/jexec"
}

tell() {
	printf '%s\n' "$(opening)" "$@" closelog | mklog >log
}

# 2 is a grandchild of a jailed process, and 3 is not related to it.
family() {
	tell "$(older 1)" 'procfork pid=1 child=4' "$(runs 4 0)" 'procfork pid=4 child=2' \
		"$(runs 2)" "$(runs 3 2)"
}

test_a_root_is_learnt_and_inherited() {
	family
	printf '%s\n' 'other_step 1' 'leaf_a 2' | stacks_are
}

test_a_pid_that_is_used_again_has_left_the_jail() {
	tell "$(older 1)" "$(runs 1)" 'sysexit pid=1' 'procfork pid=9 child=1' "$(runs 1 2)"
	printf '%s\n' 'other_step 1' 'leaf_a 2' | stacks_are
}

test_a_library_is_opened_under_the_root() {
	cp -R "$ROOT" root
	mkdir root/jails/www/lib
	cp "$FORMS/lib/hidden.so" root/jails/www/lib/libwork.so.1
	tell "$(older 1)" "$(runs 1 0)" 'map_in pid=1 start=0x7001000 text=/lib/libwork.so.1' \
		'callchain flags=1 pid=1 pcs=0x7001374'
	ROOT=root
	echo 'exported 1' | stacks_are
}

test_the_hosts_file_never_stands_in() {
	cp -R "$ROOT" root
	rm root/jails/www/bin/pie
	ROOT=root
	family
	printf '%s\n' 'pie+0x1354 1' 'leaf_a 2' | stacks_are
	has err '/jails/www/bin/pie'
}

test_a_jail_has_its_own_debug_files() {
	mkdir -p root/jails/www/bin root/jails/www/usr/lib/debug/bin
	cp "$FORMS/bin/stripped" root/jails/www/bin/pie
	cp "$FORMS/debug/gcc5.debug" root/jails/www/usr/lib/debug/bin/pie.debug
	tell "$(older 1)" "$(form gcc5 | sed s/gcc5/pie/)" 'callchain flags=1 pid=1 pcs=complain'
	ROOT=root
	echo 'complain 1' | stacks_are --no-inlines
}

test_after_jexec_the_root_must_be_given() {
	tell "$(jexec 1)" "$(runs 1)" "$(runs 3 2)"
	printf '%s\n' 'pie+0x1354 1' 'leaf_a 2' | stacks_are
	has err 'whose root is not known; give that with --jail-root DIR'
	tar -cf www.tar -C "$ROOT/jails/www" .
	for root in /jails/www /jails/www/ 1=/jails/www "$ROOT/jails/www" www.tar; do
		printf '%s\n' 'other_step 1' 'leaf_a 2' | stacks_are --jail-root "$root"
	done
	echo 'leaf_a 3' | stacks_are --jail-root /
	run 66 pmcgraph log -r "$ROOT" --jail-root /jails/absent
	has err /jails/absent
}

test_a_process_that_jails_itself_is_given_by_its_pid() {
	tell 'procfork pid=1 child=2' "$(runs 2)" "$(runs 3 2)"
	printf '%s\n' 'other_step 1' 'leaf_a 2' | stacks_are --jail-root 1=/jails/www
}

test_a_copy_of_the_jail_or_a_mapped_path_serves() {
	tell "$(older 1)" "$(runs 1)"
	mkdir -p copy/jails empty
	cp -R "$ROOT/jails/www" copy/jails
	ROOT=copy/jails/www
	echo 'other_step 1' | stacks_are
	ROOT=empty
	echo 'other_step 1' | stacks_are --map-path /jails/www=copy/jails/www
}

test_an_archive_keeps_the_roots() {
	tell "$(jexec 5)" "$(runs 5 4)" "$(older 1)" "$(runs 1)" "$(runs 3 2)"
	run 0 pmclog-archive log -r "$ROOT" --jail-root /jails/www -o archive
	run 0 pmclog-archive archive -o again
	for name in archive again; do
		run 0 pmcgraph $name -f folded
		printf '%s\n' 'leaf_a 2' 'other_step 5' | is out
	done
}

# It was packed from a log with jexec and 4 samples, with the jail as the root.
test_an_archive_that_knew_no_jails_keeps_its_names() {
	run 0 pmcgraph "$TOP/testdata/archives/version-1-jail.tar.gz" -f folded
	echo 'other_step 4' | is out
}

test_a_ring_and_a_filter_keep_what_shows_the_root() {
	tell "$(older 1)" 'procfork pid=1 child=4' 'sysexit pid=1' "$(runs 4 0)" \
		'procfork pid=4 child=2' 'sysexit pid=4' "$(runs 2 0)" "$(runs 3 200000)" \
		'callchain flags=1 pid=2 pcs=0x5001354'
	mv log whole
	run 0 pmclog-filter whole --pid 2 -o log
	echo 'other_step 1' | stacks_are
	run 0 pmclog-ring whole --keep 1ms -o log
	echo 'other_step 1' | stacks_are --pid 2
}
