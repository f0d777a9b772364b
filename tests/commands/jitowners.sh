# shellcheck shell=sh
# Whose a JIT file is: which user's, and which process's among those of one pid.
. "$TOP/tests/jitdump.sh"

NOON=1577880000 # of 2020-01-01, UTC
SECOND=1000000000

# written FILE HH:MM: on that day.
written() {
	touch -d "2020-01-01T$2:00Z" "$1"
}

# story LINE...: a log that starts at noon, and a map for pid 7.
story() {
	mkdir -p jit
	echo '70001000 20 f' >jit/perf-7.map
	printf '%s\n' "$(opening tsc_freq=$SECOND "sec=${START:-$NOON}")" "$@" | mklog >log
}

# life MINUTE SAMPLES [PC]: pid 7 lives for five minutes from then.
life() {
	cat <<-END
		procfork pid=1 child=7 time=$(($1 * 60 * SECOND + 1))
		procexec pid=7 dynaddr=0x5000000 text=/bin/pie
		callchain flags=1 pid=7 pcs=${3:-0x70001010} count=$2
		sysexit pid=7 time=$((($1 + 5) * 60 * SECOND))
	END
}

# gives STACK...: with the directory, and from an archive that was packed with it.
gives() {
	run 0 pmclog-archive log -r "$ROOT" --jit-dir jit -o packed.tgz
	run 0 pmcgraph packed.tgz -f folded
	sort out >packed
	printf '%s\n' "$@" | stacks_are --jit-dir jit
	is packed <stacks
}

crc_of() {
	gzip <"$1" | tail -c 8 | od -A n -t x1 -N 4 | awk '{ print "0x" $4 $3 $2 $1 }'
}

noted() {
	note "jit-file=7 $(($(wc -c <"$1"))) $(crc_of "$1") $PWD/jit/perf-7.map"
}

needs_root() {
	[ "$(id -u)" = 0 ] || skip_even_in_ci "only root can give a file away"
}

test_another_users_file_gives_no_names() {
	needs_root
	story "$(life 0 3)"
	chown 4242 jit/perf-7.map
	gives '[unknown] 3'
	has err 'jit/perf-7.map is not used: it belongs to another user (uid 4242)'
}

test_the_owner_of_the_log_or_of_the_directory_is_trusted() {
	needs_root
	story "$(life 0 3)"
	chown 4242 jit/perf-7.map jit
	gives 'f 3'
	chown 0 jit
	gzip <log >packed && mv packed log
	chown 4242 log
	gives 'f 3'
}

test_a_noted_file_must_have_the_noted_owner() {
	needs_root
	story
	story "$(life 0 3)" "$(note 'jit-owner=7 4242')" "$(noted jit/perf-7.map)"
	chown 4242 jit/perf-7.map
	echo 'f 3' | stacks_are -r /
	chown 4243 jit/perf-7.map
	echo '[unknown] 3' | stacks_are -r /
	has err 'another user (uid 4243)'
}

test_a_linux_log_with_no_note_of_the_owner_keeps_its_names() {
	needs_root
	story
	story "$(note 'system=Linux amd64 6.1')" "$(life 0 3)" "$(noted jit/perf-7.map)"
	chown 4242 jit/perf-7.map
	echo 'f 3' | stacks_are -r /
}

test_a_file_older_than_its_process_gives_no_names() {
	story "$(life 10 3)"
	written jit/perf-7.map 12:09
	gives '[unknown] 3'
	has err 'perf-7.map is not used for a process with pid 7: the file was written before'
}

test_a_process_older_than_the_log_may_have_an_old_file() {
	story 'proc_create pid=7 text=node' 'callchain flags=1 pid=7 pcs=0x70001010'
	written jit/perf-7.map 01:00
	gives 'f 1'
}

test_a_copy_has_a_late_date_and_still_serves() {
	story "$(life 0 3)"
	chmod 1777 jit
	gives 'f 3'
	lacks err warning
}

test_in_place_a_late_date_is_another_process() {
	START=$(($(date +%s) - 200))
	story "$(life 0 3)"
	chmod 1777 jit
	touch -d 2037-01-01T00:00:00Z jit/perf-7.map
	gives '[unknown] 3'
	has err 'the file was written after that process'
}

test_the_date_tells_which_life_wrote_a_map() {
	story "$(life 0 1)" "$(life 10 2)" "$(life 20 4)"
	written jit/perf-7.map 12:03
	gives 'f 1' '[unknown] 6'
	written jit/perf-7.map 12:13
	gives 'f 2' '[unknown] 5'
	written jit/perf-7.map 12:23
	gives 'f 4' '[unknown] 3'
}

test_a_life_that_was_not_sampled_may_have_written_it() {
	story "$(life 0 1)" "$(life 10 0)"
	written jit/perf-7.map 12:13
	gives '[unknown] 1'
}

test_with_no_date_only_a_life_with_no_rival_gets_names() {
	story "$(life 0 1)" "$(life 10 2)"
	gives '[unknown] 3'
	has err 'several processes had that pid'
	story "$(life 0 1)" "$(life 10 2 0x60000000)"
	gives 'f 1' '[unknown] 2'
}

test_a_note_tells_which_life_wrote_it_and_checks_a_copy() {
	story
	story "$(life 0 1)" "$(noted jit/perf-7.map)" "$(life 10 2)"
	gives 'f 1' '[unknown] 2'
	printf '%s\n' 'f 1' '[unknown] 2' | stacks_are -r /
	echo '70001000 20 g' >jit/perf-7.map
	gives '[unknown] 3'
	has err 'warning: cannot read symbols from '
	has err 'jit/perf-7.map: it is no longer the file that the process wrote'
}

# dumped TIME STACK...
dumped() {
	story 'procexec pid=7 time=1000 text=/bin/absent' 'callchain flags=1 pid=7 time=2000 pcs=0x70001010' \
		'procexec pid=7 time=3000 text=/bin/absent' 'callchain flags=1 pid=7 time=4000 pcs=0x70001010 count=2'
	rm jit/perf-7.map
	{ header 0 && load "$1" 0x70001000 1 f; } >jit/jit-7.dump
	shift
	gives "$@"
}

report "a dump from before both programs" dumped 500 '[unknown] 3'
report "a dump of the first program" dumped 1500 'f 1' '[unknown] 2'
report "a dump of the program after the exec" dumped 3500 'f 2' '[unknown] 1'
report "a dump from after the log" dumped 9000 '[unknown] 3'
