# shellcheck shell=sh
# What any test may use to run a command and to check what it gave.
export DEMO="$TOP/testdata/demo.pmclog"

# run STATUS COMMAND...: leaves the command's output in the files out and err.
run() {
	wanted=$1 got=0
	shift
	timeout -k 10 120 "$@" >out 2>err || got=$?
	[ "$got" = "$wanted" ] || fail "$*: status $got, not $wanted: $(cat err)"
}

# survives_each_failure COMMAND [ARGUMENT]...: see tests/allocfail/wrap.c.
survives_each_failure() {
	command=$1
	shift
	"$BUILD/tests/allocfail/$command" "$@" >out 2>&1 || fail "$command $*: $(cat out)"
}

# is FILE: the file must be the same as standard input.
is() {
	diff -u - "$1" || fail "$1 is not as expected"
}

has() {
	grep -qF -e "$2" "$1" || fail "$1 lacks '$2': $(head -c 2000 "$1")"
}

lacks() {
	! grep -qF -e "$2" "$1" || fail "$1 has '$2': $(head -c 2000 "$1")"
}

# matches FILE REGEX
matches() {
	grep -q -e "$2" "$1" || fail "no line of $1 matches '$2': $(head -c 2000 "$1")"
}

# expect EXPRESSION...: as test(1), and a failure shows the values.
expect() {
	test "$@" || fail "expected this to be true:$(printf " '%s'" "$@")"
}

# has_lines FILE COUNT
has_lines() {
	[ $(($(wc -l <"$1"))) = "$2" ] || fail "$1 does not have $2 lines: $(head -c 2000 "$1")"
}

# await COMMAND...: until it succeeds.
await() {
	for _ in $(seq 600); do
		! "$@" || return 0
		sleep 0.1
	done
	fail "timed out waiting for: $*"
}

# is_blocked PID: it has dealt with all input and signals so far, and waits for more.
is_blocked() {
	ps -o stat= -p "$1" | grep -q '^ *[SI]'
}

# on_terminal COMMAND: leaves what a terminal would be sent in the file out.
on_terminal() {
	if [ "$(uname -s)" = Linux ]; then
		[ -e /dev/pts/ptmx ] || skip "/dev/pts is not mounted"
		run 0 script -qec "$1" /dev/null
	else
		# This script would type the end of its input first, so that must not end.
		mkfifo typed
		{ rm typed && cat >&9 && run 0 script -q /dev/null sh -c "$1" <&9; } 9<>typed
	fi
}

# graph [OPTION]...: pmcgraph on the file log.
graph() {
	run 0 pmcgraph log -r "$ROOT" "$@" </dev/null
}

# stacks_are [OPTION]...: the folded stacks of the file log, in any order.
stacks_are() {
	graph -f folded "$@"
	sort out >stacks
	sort | is stacks
}

# rows_are: the rows of the table in the file out, with single blanks.
rows_are() {
	awk '/^ *([0-9.]+%|\. )/ { $1 = $1; print }' out >rows
	is rows
}

# pmcstat [FLAG]...: pmclog-stat on the file log.
pmcstat() {
	run 0 pmclog-stat -R log -r "$ROOT" "$@" </dev/null
}

build_id() {
	readelf -n "$1" 2>/dev/null | sed -n 's/^.*Build ID: //p'
}

# overwrite FILE OFFSET: with standard input.
overwrite() {
	dd of="$1" bs=1 seek="$2" conv=notrunc 2>/dev/null
}

# damage FILE OFFSET: spoils four bytes. A negative offset counts from the end.
damage() {
	printf XXXX | overwrite "$1" $(($2 < 0 ? $(wc -c <"$1") + $2 : $2))
}

# send LINE...: adds these to the file story, whose log is the file whole, and writes
# the new records to descriptor 3.
send() {
	sent=0
	[ ! -e whole ] || sent=$(wc -c <whole)
	printf '%s\n' "$@" >>story
	mklog <story >whole
	tail -c +$((sent + 1)) whole >&3
}

# cases: for each log of testdata/cases, its name, its root and pmcgraph's status.
cases() {
	tail -n +2 "$TOP/testdata/cases/index.tsv" | cut -f 1-3
}

# are_those_of CASE: the folded stacks on standard input, in any order.
are_those_of() {
	sort >stacks
	sort "$TOP/testdata/cases/$1.folded" | is stacks
}

# FreeBSD's libdwarf package reads no DWARF 5, which most files of $FORMS have.
reads_dwarf_5() {
	[ "$(dwarfversion)" != 4 ]
}

needs_dwarf_5() {
	reads_dwarf_5 || skip_even_in_ci "this libdwarf reads no DWARF 5"
}
