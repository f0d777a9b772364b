# shellcheck shell=sh
# The account of the samples, on standard error.

test_all_named_takes_one_line() {
	run 0 pmcgraph "$DEMO" -r "$ROOT"
	echo 'pmcgraph: all 4000 samples have a named function' | is err
	run 0 pmcgraph "$DEMO" -r . -q
	is err </dev/null
}

test_each_loss_has_its_cause_and_cure() {
	mklog >log <<-END
		$(opening)
		$(pie 1 /bin/pie 0x5000000)
		map_in pid=1 start=0x900000000 text=/lib/absent.so
		map_in pid=1 start=0xa00000000 text=/lib/never-sampled.so
		map_in pid=1 start=0xb00000000 text=unknown
		callchain flags=1 pid=1 pcs=leaf_a count=5
		callchain flags=1 pid=1 pcs=0x900000010 count=5
		callchain flags=1 pid=1 pcs=0x5001376 count=4
		callchain flags=1 pid=1 pcs=0xb00000010 count=3
		callchain flags=1 pid=1 pcs=0x10 count=2
		callchain flags=1 pid=1
	END
	run 0 pmcgraph log -r "$ROOT"
	has err '5 of 20 samples (25.00%) have a named function; names are missing for:'
	has err "5 samples in /lib/absent.so: not found at $ROOT/lib/absent.so"
	has err "4 samples in /bin/pie: $ROOT/bin/pie has no symbol for the address"
	has err '3 samples in a file whose path the kernel could not log'
	has err '2 samples outside every mapped file'
	has err '1 sample that the kernel logged with no address'
	has err 'pass that directory with -r ROOT'
	lacks err never-sampled
	lacks err KERNELDIR
}

test_a_missing_caller_is_told_too() {
	mklog >log <<-END
		$(opening)
		$(kernel)
		map_in pid=-1 start=0xffffffff82600000 text=/boot/kernel/pf.ko
		callchain pcs=copyout,0xffffffff82600010 count=2
	END
	run 0 pmcgraph log -r "$ROOT"
	has err 'callers of 2 samples in /boot/kernel/pf.ko: not found'
	has err '-k KERNELDIR'
}

test_nearly_all_is_not_all() {
	mklog >log <<-END
		$(opening)
		$(kernel)
		callchain pcs=copyout count=99999
		callchain pcs=0x10
	END
	run 0 pmcgraph log -r "$ROOT"
	has err '99999 of 100000 samples (99.99%) have a named function'
}

test_many_missing_files_make_a_short_list() {
	{
		opening
		for pid in $(seq 30); do
			echo "map_in pid=$pid start=0x1000 text=/lib/$pid.so"
			echo "callchain flags=1 pid=$pid pcs=0x1010"
		done
	} | mklog >log
	run 0 pmcgraph log -r "$ROOT"
	expect "$(grep -c 'not found at' err)" = 8
	has err '22 samples in 22 more files'
}

test_a_path_cannot_command_the_terminal() {
	mklog >log <<-END
		$(opening)
		map_in pid=1 start=0x1000 text=/a;\x1b[2J\x0a
		callchain flags=1 pid=1 pcs=0x1010
	END
	printf '%s\n' 'a:\x1b[2J\x0a+0x10 1' | stacks_are
	has err 'in /a;\x1b[2J\x0a: not found'
	run 0 pmcgraph log
	has out 'a;\x1b[2J\x0a+0x10'
}
