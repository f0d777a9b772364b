# shellcheck shell=sh
# Command lines and logs, good and bad, in every command.
COMMANDS="pmclog-print pmclog-json pmclog-info pmclog-filter pmclog-archive pmcgraph"

# each STATUS MESSAGE ARGUMENT...
each() {
	status=$1 message=$2
	shift 2
	for command in $COMMANDS; do
		run "$status" "$command" "$@"
		has err "$command: $message"
	done
}

test_what_is_no_log_is_refused_with_its_cause() {
	: >empty
	echo 'some text' >text
	mkdir folder
	each 66 'absent: No such file or directory' absent -o new.txt
	each 66 'folder: Is a directory' folder -o new.txt
	each 65 'empty: is empty' empty -o new.txt
	each 65 'text: not a hwpmc log' text -o new.txt
	each 65 "$ROOT/bin/pie: not a hwpmc log (from pmcstat -O), but an ELF file" \
		"$ROOT/bin/pie"
	each 65 '/dev/zero: not a hwpmc log' /dev/zero
	each 65 'standard input: is empty' -
	expect ! -e new.txt
}

test_a_log_with_no_samples_has_no_graph() {
	opening | mklog >log
	run 65 pmcgraph log -o out.svg
	has err 'log: has no samples'
	expect ! -e out.svg
}

three_samples() {
	printf '%s\n' "$(opening)" 'callchain pcs=0x10 count=3' | mklog
}

test_a_log_that_is_cut_short_is_ordinary() {
	three_samples | head -c 330 >log
	each 0 'log: the log ends inside a record at offset 296' log
	echo '[unknown] 2' | stacks_are
}

test_damage_gives_the_rest_and_a_status() {
	three_samples >log
	damage log 256
	each 65 'log: damaged: skipped 40 bytes at offset 256' log
	run 65 pmcgraph log -o out.folded
	echo '[unknown] 2' | is out.folded
}

test_a_log_may_come_through_a_pipe_and_be_compressed() {
	mkdir spool
	three_samples | run 0 pmcgraph - -f folded
	echo '[unknown] 3' | is out
	three_samples | gzip | run 0 env TMPDIR=spool pmcgraph - -f folded
	echo '[unknown] 3' | is out
	rmdir spool
	three_samples | run 74 env TMPDIR=spool pmcgraph -
	# shellcheck disable=SC2016 # the message names the variable
	has err 'standard input: cannot write a temporary copy of the log in $TMPDIR'
}

test_a_wrong_command_line_is_explained() {
	each 64 'unknown option -Z' -Z "$DEMO"
	each 64 'unknown option --colour' --colour "$DEMO"
	each 64 '-o needs a value' "$DEMO" -o
	each 64 "--jobs takes a number from 1 to 1024, not '0'" --jobs 0 "$DEMO"
	each 64 '--output may be given only once' -o a.txt -o b.txt "$DEMO"
	COMMANDS=${COMMANDS% pmcgraph} each 64 'takes one log' "$DEMO" "$DEMO"
	each 64 ''
	run 64 pmcgraph "$DEMO" -f pie
	has err "unknown format 'pie'"
}
