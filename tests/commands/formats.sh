# shellcheck shell=sh
# How pmcgraph's format is chosen, and which options go with it.

test_the_extension_chooses_the_format_unless_f_does() {
	run 0 pmcgraph "$DEMO" -r "$ROOT" -o a.folded
	has a.folded 'fork_exit;sched_idletd;cpu_idle 610'
	run 0 pmcgraph "$DEMO" -r "$ROOT" -o a.txt
	has a.txt 'self%'
	run 0 pmcgraph "$DEMO" -r "$ROOT" -o a.svg -f folded
	cmp a.svg a.folded
	run 0 pmcgraph "$DEMO" -r "$ROOT" -o -
	has out '<svg'
	run 64 pmcgraph "$DEMO" -o a.png
	has err 'a.png: unknown file extension'
	expect ! -e a.png
}

test_an_option_that_the_format_would_ignore_is_refused() {
	while IFS='|' read -r options message; do
		# shellcheck disable=SC2086 # a word for each option
		run 64 pmcgraph "$DEMO" $options
		has err "$message"
	done <<-END
		--width 500|--width cannot be used with -f top, only with -f flame
		--by cpu -o a.svg|--by cannot be used with -f flame, only with -f top
		--by file|--by takes function, line, image, command, process, thread, cpu, jail or time, not 'file'
		--split line -f flame|--split takes command, process, thread, cpu, jail or time, not 'line'
		--asm|--asm cannot be used with -f top, only with --annotate
		--callers a --annotate b|cannot be used together
		--callers a -o a.svg|for that format, try --focus
		--base $DEMO -f pprof|--base cannot be used with -f pprof
		--fail-above 1|--fail-above needs --base
		--ratio cycles|--ratio takes two events
		--ratio a/b --base $DEMO|--ratio cannot be used with --base
		--base - -|standard input can be read only once
	END
	expect ! -e a.svg
}
