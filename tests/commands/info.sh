# shellcheck shell=sh
# pmclog-info.

# asked QUERY [OPTION]...: what jq finds in the report on the file log.
asked() {
	query=$1
	shift
	run 0 pmclog-info log --json -r "$ROOT" "$@" </dev/null
	jq -cr "$query" out >answer
	is answer
}

PROBLEMS='.logs[].problems[] | .id + ": " + .text'

healthy() {
	mklog >log <<-END
		initialize time=0 step=0 cputype=0x98 tsc_freq=1000 sec=1700000000 text=GenuineIntel-6-5E-3
		pmcallocatedyn pmcid=0x000000 event=0x3c flags=0x80 rate=65536 text=cycles
		pmcallocatedyn pmcid=0x100000 event=0x3c flags=0x80 rate=65536 text=cycles
		$(kernel)
		$(pie 7 /bin/pie 0x2a1c5000000)
		map_in pid=7 start=0x900000000 text=/lib/absent.so
		proc_create pid=12 text=intr
		callchain time=0 pid=12 pcs=copyout,fork_exit count=8
		callchain time=1000 pid=7 cpu=1 flags=1 pcs=leaf_a,0x900000010,main,0x900000020 count=1
		callchain time=5999 pid=7 cpu=1 flags=1 pcs=0x10 count=1
		closelog time=5999
	END
}

test_the_report() {
	healthy
	run 0 pmclog-info log -r "$ROOT"
	sed "s|$ROOT|ROOT|" out >report
	is report <<-'END'
		log
		  version       10.0 (FreeBSD 14 or later)
		  architecture  amd64 (64-bit, little-endian)
		  CPU           INTEL_SKYLAKE
		  CPU id        GenuineIntel-6-5E-3
		  start         2023-11-14T22:13:20Z
		  length        6.00 s
		  samples       10
		  dropped       unknown; see sysctl kern.hwpmc.stats

		Event cycles (0x3c): 10 samples
		  counters      system sampling
		  rate          one sample in 65536 events
		  by mode       80.00% kernel, 20.00% user
		  over time     |█         ▁                                                ▁|
		                at most 8 in a step of 100.0 ms
		  by CPU          0: 8        1: 2
		  by process     80.00%         8  pid 12 intr
		                 20.00%         2  pid 7 pie
		  by image       80.00%         8  /boot/kernel/kernel
		                 10.00%         1  [unknown]
		                 10.00%         1  /bin/pie

		Images not found; give their files with -r or -k
		  in chains of   10.00%         1  /lib/absent.so: not found at ROOT/lib/absent.so

		No problem was found with the capture.
	END
	run 0 pmclog-info log -r "$ROOT" --rows 1
	has out '20.00%         2  [2 more]'
}

test_the_same_as_json() {
	healthy
	asked '.samples, (.logs[] | [.version, .architecture, .start, .length, .dropped, .problems],
		(.missing_images[] | [.path, .samples]), (.events[] | [.name, .rates, .user_samples],
		.cpus, .processes, (.images | map(.path)), (.over_time | [length, .[0], .[10], .[59], add])))' <<-'END'
			10
			["10.0","amd64","2023-11-14T22:13:20Z",{"ticks":5999,"seconds":5.999},null,[]]
			["/lib/absent.so",1]
			["cycles",[65536],2]
			[{"cpu":0,"samples":8},{"cpu":1,"samples":2}]
			[{"pid":12,"name":"intr","samples":8},{"pid":7,"name":"pie","samples":2}]
			["/boot/kernel/kernel",null,"/bin/pie"]
			[60,8,1,1,10]
		END
}

test_joined_logs_are_reported_apart() {
	for case in i386 powerpc64 arm64 abi3 record-header; do
		cat "$TOP/testdata/cases/$case.pmclog"
	done >log
	asked '.logs[] | [.version, .architecture, .byte_order, .tsc_freq, .release, .cpu_model]' \
		--tsc-freq 25MHz <<-'END'
			["10.0","i386","little",2400000000,null,null]
			["10.0","powerpc64","big",25000000,null,null]
			["10.0","arm64","little",25000000,null,null]
			["3.1","amd64","little",1000000000,null,null]
			["10.0","amd64","little",2400000000,"16.0-CURRENT","Demo CPU"]
		END
	run 0 pmclog-info log
	has out 'log, log 5 of 5'
	has out 'length        17615270 ticks'
}

# chains DEPTH ROOT: three that deep which end in ROOT, and a short whole one.
chains() {
	mklog >log <<-END
		$(opening)
		$(kernel)
		callchain pcs=copyout,fork_exit
		callchain pcs=$(yes sys_read, | head -n $(($1 - 1)) | tr -d '\n')$2 count=3
		closelog
	END
}

test_chains_that_are_cut() {
	for depth in 16 32 128 512; do
		chains "$depth" sys_read
		echo "chains-cut: 3 of 4 samples (75.00%) have chains cut at $depth frames, which looks like the kernel's depth limit" |
			asked "$PROBLEMS"
		has out kern.hwpmc.callchaindepth
	done
	chains 32 fork_exit
	asked "$PROBLEMS" </dev/null
	chains 23 sys_read
	asked "$PROBLEMS" </dev/null
	printf '%s\n' "$(opening)" "$(seq 4 | sed "s/^/callchain pcs=$(seq 99 | tr '\n' ,)/")" \
		closelog | mklog >log
	echo chains-cut | asked '.logs[].problems[].id'
}

test_a_user_chain_is_cut_one_frame_earlier() {
	mklog >log <<-END
		$(opening)
		$(pie 1 /bin/pie 0x5000000)
		callchain flags=1 pid=1 pcs=leaf_a,main.2,_start.1
		callchain flags=1 pid=1 pcs=$(yes walk.1, | head -n 126 | tr -d '\n')walk.1 count=3
		closelog
	END
	echo "chains-cut: 3 of 4 samples (75.00%) have chains cut at 127 frames, which looks like the kernel's depth limit" |
		asked "$PROBLEMS"
}

test_a_lost_end_is_told_by_every_command() {
	leaves 1000 3 4 | mklog >log
	echo not-closed | asked '.logs[].problems[].id'
	for command in pmcgraph pmclog-print pmclog-json 'pmclog-filter -o small' \
		'pmclog-archive -o archive' 'pmclog-stat -G - -R' 'pmclog-stat -T -R'; do
		# shellcheck disable=SC2086 # a command and its options
		run 0 $command log
		has err 'log: has no closing record, so its end may be lost'
	done
}

test_the_live_top_checks_the_end_of_each_log_in_a_pipe() {
	leaves 1000 3 4 | mklog >lost
	{ leaves 1000 3 4 && echo closelog; } | mklog >closed
	run 0 pmclog-ring lost --keep 1s -o ring
	cat closed ring closed | run 0 pmclog-stat -R - -T -r "$ROOT"
	lacks err 'closing record'
	for logs in 'lost closed' 'closed lost'; do
		# shellcheck disable=SC2086 # two logs
		cat $logs | run 0 pmclog-stat -R - -T -r "$ROOT"
		has err 'has no closing record'
	done
}

test_a_log_that_we_cut_ourselves_has_not_lost_its_end() {
	{ leaves 1000 3000 4000 && echo closelog; } | mklog >whole
	run 0 pmclog-filter whole --to 1s -o log
	asked "$PROBLEMS" </dev/null
	leaves 1000 3000 4000 | mklog >running
	run 0 pmclog-ring running --keep 1ms -o log
	asked "$PROBLEMS" </dev/null
}

test_samples_after_a_closing_record_count() {
	printf '%s\n' "$(leaves 1000 3 4)" closelog 'callchain pcs=0x10 count=5' | mklog >log
	echo '[12,[]]' | asked '[.samples, .logs[].problems]'
}

# counter ABI PMCID: a counter with one sample, on CPU 1.
counter() {
	printf '%s\n' "initialize abi=$1 cputype=0x98 tsc_freq=1000" \
		"pmcallocatedyn pmcid=$2 flags=0x80 text=clock" "callchain pmcid=$2 cpu=1 pcs=0x10" \
		closelog | mklog >log
}

test_the_mode_of_a_counter_lies_elsewhere_in_abi_9() {
	for case in '9 0xfff02f00' '9 0xfff20f00' '10 0xfff20f00'; do
		# shellcheck disable=SC2086 # two words
		counter $case
		echo '["process sampling",[]]' | asked '.logs[] | [.events[].counters[].mode, .problems]'
	done
	counter 9 0x100f00
	echo '["system sampling",[]]' | asked '.logs[] | [.events[].counters[].mode, .problems]'
}

test_an_idle_machine_shows_by_name_or_by_function() {
	for idle in 'pid=11 pcs=0x10' 'pid=5 pcs=0x10,sched_idletd'; do
		for count in 4 5; do
			mklog >log <<-END
				$(opening)
				$(kernel)
				proc_create pid=11 text=idle
				callchain $idle count=$count
				callchain pid=5 pcs=copyout count=3
				callchain pid=11 flags=1 pcs=0x10
				closelog
			END
			{ [ "$count" = 4 ] ||
				echo 'mostly-idle: event cycles shows a machine that was mostly idle: 5 of 9 samples (55.56%)'; } |
				asked "$PROBLEMS"
		done
	done
}

test_what_was_not_sampled() {
	mklog >log <<-END
		initialize cputype=0x601
		pmcallocate event=0x14111 flags=0x80 stride=0x100000 count=6
		pmcallocate pmcid=1 event=0x14108 flags=0x80
		pmcallocate pmcid=0x10002 event=0x14103
		pmcallocate pmcid=0xfff20003 event=5
		callchain pmcid=0x300000 cpu=3 pcs=1
		callchain pmcid=0x500000 cpu=5 pcs=1
		callchain pmcid=0xfff20003 cpu=9 pcs=1
		dropnotify dropped=12
		closelog
		initialize abi=3
		closelog
	END
	asked "$PROBLEMS" <<-END
		dropped: the kernel dropped 12 samples
		silent-cpus: event CPU_CYCLES has no samples on 4 of 6 CPUs: 0-2,4
		silent-event: event INST_RETIRED has no samples
		no-callers: event 0x5 was sampled without callers
		unnamed-event: event 0x5 has no name in the log
		no-clock-rate: the log has no clock rate, so times are ticks
		no-samples: the log has no samples
	END
}

test_text_from_the_log_stays_text() {
	mklog >log <<-END
		initialize text=\x1b[2J"
		pmcallocatedyn text=\x1b[2J"\xff
		procexec pid=1 text=/\x1b[2J"\x5c
		callchain pid=1 flags=1 pcs=0x2000
	END
	run 0 pmclog-info log
	lacks out "$(printf '\033')"
	has out 'pid 1 \x1b[2J"'
	echo true | asked '.logs[0].events[0].processes[0].name == "\u001b[2J\"\\"'
}

test_damage_is_in_the_report() {
	run 65 pmclog-info "$TOP/testdata/cases/damaged.pmclog" --json
	jq -r '.flaws[].text' out >flaws
	has flaws 'damaged: skipped'
	has err 'damaged: skipped'
}

test_the_report_does_not_depend_on_the_threads() {
	for _ in 1 2 3 4 5 6; do cat "$DEMO" "$TOP/testdata/cases/out-of-order.pmclog"; done >log
	run 0 pmclog-info log --json --jobs 1
	mv out one
	run 0 pmclog-info log --json --jobs 5
	cmp one out
}

test_info_weights_the_shares_of_a_log_with_two_rates() {
	mklog >log <<-END
		$(leaves 1000 90 0)
		$(kernel)
		pmcallocatedyn pmcid=1 flags=0x80 rate=91000 text=cycles
		callchain pid=2 pmcid=1 pcs=copyout count=10
	END
	run 0 pmclog-info log -r "$ROOT"
	has out '91.00% kernel, 9.00% user'
	has out 'by process     91.00%        10  pid 2'
	has out '9.00%        90  /bin/pie'
	run 0 pmclog-info log -r "$ROOT" --json
	has out '"samples": 10, "weight": 910000}'
}
