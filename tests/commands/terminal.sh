# shellcheck shell=sh
# Colour and progress, which only a terminal gets.
ESCAPE=$(printf '\033')

test_colour_is_for_a_terminal_that_wants_it() {
	leaves 1 600 200 | mklog >old
	leaves 1 200 600 | mklog >log
	compare="pmcgraph log --base old -r '$ROOT' -q"
	on_terminal "TERM=xterm NO_COLOR= $compare"
	matches out "$ESCAPE\\[[0-9;]*31m +50.00"
	for plain in "TERM=xterm NO_COLOR=1 $compare" "TERM=dumb $compare" \
		"TERM=xterm $compare | cat" "TERM=xterm $compare -o a.txt; cat a.txt"; do
		on_terminal "$plain"
		has out ' +50.00'
		! grep -q "$ESCAPE\\[[0-9;]*m" out || fail "$plain has colour"
	done
}

# The log's second half is held back until the terminal has shown progress.
test_long_work_shows_progress_and_clears_it() {
	leaves 1 600 200 | mklog >log
	cat >feed <<-'END'
		head -c 1000 log
		until grep -q 'pmcgraph: standard input: reading' out; do sleep 0.1; done
		tail -c +1001 log
	END
	on_terminal "sh feed | TERM=xterm pmcgraph - -r '$ROOT' -f folded -o stacks"
	has stacks 'main;leaf_a 600'
	sed "s/.*$ESCAPE\\[K//" out >left
	matches left '^pmcgraph: all 800 samples'
}

test_a_file_and_a_quiet_terminal_get_no_progress() {
	# More than a pipe holds, so the pause starts only once pmcgraph is reading.
	leaves 1 6000 2000 | mklog >log
	echo 'head -c 200000 log; sleep 1; tail -c +200001 log' >feed
	sh feed | run 0 env TERM=xterm pmcgraph - -r "$ROOT"
	lacks err reading
	on_terminal "sh feed | TERM=xterm pmcgraph - -r '$ROOT' -q -o out.svg"
	is out </dev/null
}
