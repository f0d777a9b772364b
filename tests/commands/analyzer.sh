# shellcheck shell=sh
# tests/analyzer.c, a program that is written for pmclog(3).

test_a_program_for_pmclog3_reads_a_slow_pipe() {
	mklog >log <<-END
		initialize abi=10 cputype=0x601 big_endian=1
		pmcallocate pmcid=0x301100 event=0x14111
		procexec pid=7 dynaddr=0x2a1c5000000 text=/bin/pie
		callchain pid=7 pmcid=0x301100 cpu=3 flags=1 pcs=0x2a1c5001234,8
		dropnotify dropped=9
	END
	mkfifo pipe
	analyzer <pipe >out &
	{ head -c 130 log && await is_blocked $! && tail -c +131 log; } >pipe
	wait $! || fail "the analyzer exited with status $?"
	is out <<-END
		log 0xa000000
		event CPU_CYCLES
		exec /bin/pie at 0x2a1c5000000
		sample pid 7 counter of cpu 3 on cpu 3 user 2 of 512 at 0x2a1c5001234
		dropped 9
	END
}
