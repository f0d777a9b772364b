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

# await COMMAND...: until it succeeds.
await() {
	for _ in $(seq 600); do
		! "$@" || return 0
		sleep 0.1
	done
	fail "in vain: $*"
}

# on_terminal COMMAND: leaves what a terminal would be sent in the file out.
on_terminal() {
	if [ "$(uname -s)" = Linux ]; then
		[ -e /dev/pts/ptmx ] || skip "/dev/pts is not mounted"
		run 0 script -qec "$1" /dev/null
	else
		run 0 script -q /dev/null sh -c "$1"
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
