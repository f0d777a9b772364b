# shellcheck shell=sh
# pmclog-print and pmclog-json.

every_record() {
	mklog >log <<-END
		initialize time=1 step=1 version=0x0a000001 cputype=0x98 tsc_freq=2400000000 sec=1700000000 nsec=5 text=GenuineIntel-6-5E
		pmcallocate pmcid=0x711 event=0x6a flags=0x2a0 rate=65536
		pmcallocatedyn pmcid=0x712 event=60 flags=0x80 rate=9 text=cycles
		pmcattach pmcid=0x711 pid=7 text=/bin/sh
		map_in pid=-1 start=0xffffffff80200000 text=/boot/kernel/kernel
		procexec pmcid=0xffffffff pid=7 baseaddr=0x800000000 text=/bin/ls
		proc_create pid=7 flags=0x10004000 text=ls
		thr_create pid=7 tid=100007 flags=0xa text=worker
		callchain pid=7 tid=100007 pmcid=0x711 cpu=3 flags=1 pcs=0x201000,0
		callchain pid=7 pmcid=0x711
		procfork pid=7 child=8
		map_out pid=7 start=0x1000 end=0x3000
		proccsw pmcid=0x711 pid=7 tid=100007 value=-2
		procexit pmcid=0x711 pid=7 value=0x100000000
		thr_exit tid=100007
		sysexit pid=7
		pmcdetach pmcid=0x711 pid=7
		userdata data=0xbeef
		dropnotify time=0x8000000000000000
		closelog
	END
}

test_every_record_as_text() {
	every_record
	run 0 pmclog-print log
	is err <<-'END'
		pmclog-print: log: the kernel dropped samples, but did not log how many
		pmclog-print: log: has no name for event 0x6a; supply one with --event-name 0x6a=NAME, or use -r with a root that has the recording machine's /usr/lib/libpmc.so.5
	END
	sed 's/ $/ $/' out >shown
	is shown <<-'END'
		initlog   0xa000001 "INTEL_SKYLAKE"
		allocate  0x711 "0x6a" 0x2a0
		allocatedyn 0x712 "cycles" 0x80
		attach    0x711 7 "/bin/sh"
		map-in    -1 0xffffffff80200000 "/boot/kernel/kernel"
		exec      0xffffffff 7 0x800000000 0x0 "/bin/ls"
		create    7 10004000 "ls"
		thr-create 100007 7 a "worker"
		callchain 7 0x711 3 2 u
		...       0x201000
		...       0x0
		callchain 7 0x711 0 0 s
		fork      7 8
		map-out   7 0x1000 0x3000
		cswval    0x711 7 -2
		exitval   0x711 7 4294967296
		thr-exit  100007
		exit      7
		detach    0x711 7
		userdata  0xbeef
		drop      $
	END
}

test_every_record_as_json() {
	every_record
	run 0 pmclog-json log
	is out <<-'END'
		{"type": "initialize", "tsc": "1", "version": "0x0a000001", "arch": "0x00000098", "cpuid": "GenuineIntel-6-5E", "tsc_freq": "2400000000", "sec": "1700000000", "nsec": "5"}
		{"type": "pmcallocate", "tsc": "2", "pmcid": "0x00000711", "event": "0x0000006a", "flags": "0x000002a0", "rate": "65536"}
		{"type": "pmcallocatedyn", "tsc": "3", "pmcid": "0x00000712", "event": "60", "flags": "0x00000080", "evname": "cycles"}
		{"type": "pmcattach", "tsc": "4", "pmcid": "0x00000711", "pid": "7", "pathname": "/bin/sh"}
		{"type": "map_in", "tsc": "5", "pid": "-1", "start": "0xffffffff80200000", "pathname": "/boot/kernel/kernel"}
		{"type": "procexec", "tsc": "6", "pmcid": "0xffffffff", "pid": "7", "base": "0x0000000800000000", "dyn": "0x0000000000000000", "pathname": "/bin/ls"}
		{"type": "proc_create", "tsc": "7", "pid": "7", "flags": "0x10004000", "pcomm": "ls"}
		{"type": "thr_create", "tsc": "8", "tid": "100007", "pid": "7", "flags": "0x0000000a", "tdname": "worker"}
		{"type": "callchain", "tsc": "9", "pmcid": "0x00000711", "pid": "7", "tid": "100007", "cpuflags": "0x00030001", "cpuflags2": "0x00000000", "pc": [ "0x0000000000201000", "0x0000000000000000"]}
		{"type": "callchain", "tsc": "10", "pmcid": "0x00000711", "pid": "7", "tid": "0", "cpuflags": "0x00000000", "cpuflags2": "0x00000000", "pc": [ ]}
		{"type": "procfork", "tsc": "11", "oldpid": "7", "newpid": "8"}
		{"type": "map_out", "tsc": "12", "pid": "7", "start": "0x0000000000001000", "end": "0x0000000000003000"}
		{"type": "proccsw", "tsc": "13", "pmcid": "0x00000711", "pid": "7", "tid": "100007", "value": "0xfffffffffffffffe"}
		{"type": "procexit", "tsc": "14", "pmcid": "0x00000711", "pid": "7", "value": "0x0000000100000000"}
		{"type": "thr_exit", "tsc": "15", "tid": "100007"}
		{"type": "sysexit", "tsc": "16", "pid": "7"}
		{"type": "pmcdetach", "tsc": "17", "pmcid": "0x00000711", "pid": "7"}
		{"type": "userdata", "tsc": "18", "userdata": "0x0000beef"}
		{"type": "dropnotify", "tsc": "9223372036854775808"}
	END
	expect "$(jq -s length out)" = 19
}

test_records_of_older_abis() {
	mklog >log <<-END
		initialize abi=9 cputype=0x600
		procexec pid=7 pmcid=1 entryaddr=0x800201000 text=/bin/ls
		initialize abi=3 cputype=0x7f
		pcsample time=5000000007 pid=7 pmcid=0x1000001 flags=1 pcs=0x401000
	END
	run 0 pmclog-print log
	is out <<-'END'
		initlog   0x9000000 "ARMV8_CORTEX_A53"
		exec      0x1 7 0x800201000 "/bin/ls"
		initlog   0x3000000 "(null)"
		sample    0x1000001 7 0x401000 u
	END
	run 0 pmclog-json log
	has out '"pid": "7", "start": "0x0000000800201000", "pathname": "/bin/ls"}'
	has out '{"type": "pcsample", "tsc": "5000000007", "pmcid": "0x01000001", "pid": "7", "cpuflags": "0x00010001", "pc": [ "0x0000000000401000"]}'
}

test_a_record_of_unknown_type_is_listed() {
	opening | mklog >log
	printf '\020\000\143\356\0\0\0\0\7\0\0\0\0\0\0\0' >>log
	run 0 pmclog-print log
	has out 'unknown   99 16'
	has err 'log: has records of unknown type 99, the first at offset 216'
	run 0 pmclog-json log
	has out '{"type": "unknown", "tsc": "7", "number": "99", "length": "16"}'
}

test_json_is_valid_whatever_a_path_holds() {
	iconv -f UTF-8 -t UTF-8 || skip "iconv has no module for UTF-8"
	mklog >log <<-END
		$(opening)
		map_in text=$(seq 1 255 | awk '{ printf "\\x%02x", $1 }')
		map_in text=/a "b"\x5c\x0a\xc3\xa9\xff
	END
	run 0 pmclog-json log
	iconv -f UTF-8 -t UTF-8 out >valid
	jq -ac 'select(.type == "map_in") | .pathname | explode |
		if length > 20 then . == [range(1; 128), (range(128) | 65533)]
		else implode end' valid >paths
	is paths <<-'END'
		true
		"/a \"b\"\\\n\u00e9\ufffd"
	END
}

test_a_path_is_raw_in_a_pipe_and_escaped_on_a_terminal() {
	printf '%s\n' initialize 'map_in text=/a\x1b[2J' | mklog >log
	run 0 pmclog-print log
	has out "$(printf '"/a\033[2J"')"
	on_terminal 'pmclog-print log'
	has out '"/a\x1b[2J"'
}

test_records_stay_in_file_order_on_any_number_of_threads() {
	printf '%s\n' 'initialize time=0 step=1' 'callchain pcs=1,2,3 count=150000' |
		mklog >log
	seq 0 150000 >ticks
	for jobs in 1 2 7; do
		run 0 pmclog-json --jobs "$jobs" log
		cut -d '"' -f 8 out | cmp - ticks
	done
}

test_payloads_and_notes_are_in_json() {
	mklog >log <<-END
		initialize
		callchain payload=3,0xa,0xb payload=9 pcs=0x10
		userdata data=0x45544f4e text=unit="bytes"
	END
	run 0 pmclog-json log
	has out '"pc": [ "0x0000000000000010"], "payloads": [{"type": "3", "name": "ibs_op", "words": [ "0x000000000000000a", "0x000000000000000b"]}, {"type": "9", "name": null, "words": [ ]}]}'
	has out '"userdata": "0x45544f4e", "note": "unit=\"bytes\""}'
}

test_numbers_are_the_same_values_unquoted() {
	every_record
	run 0 pmclog-json log --numbers
	expect "$(jq -s length out)" = 19
	sed -n '1,2p;5p;9p;13p;19p' out >some
	is some <<-'END'
		{"type": "initialize", "tsc": 1, "time": 0.000000000, "version": 167772161, "arch": 152, "cpuid": "GenuineIntel-6-5E", "tsc_freq": 2400000000, "sec": 1700000000, "nsec": 5}
		{"type": "pmcallocate", "tsc": 2, "time": 0.000000000, "pmcid": 1809, "event": 106, "flags": 672, "rate": 65536}
		{"type": "map_in", "tsc": 5, "time": 0.000000002, "pid": -1, "start": "0xffffffff80200000", "pathname": "/boot/kernel/kernel"}
		{"type": "callchain", "tsc": 9, "time": 0.000000003, "pmcid": 1809, "pid": 7, "tid": 100007, "cpuflags": 196609, "cpuflags2": 0, "cpu": 3, "user": true, "evname": "0x6a", "pc": [ "0x0000000000201000", "0x0000000000000000"]}
		{"type": "proccsw", "tsc": 13, "time": 0.000000005, "pmcid": 1809, "pid": 7, "tid": 100007, "value": -2}
		{"type": "dropnotify", "tsc": 9223372036854775808, "time": 3843071682.022823334}
	END
}

test_time_is_null_without_a_clock_rate() {
	printf '%s\n' 'initialize time=100' 'sysexit time=50' | mklog >log
	run 0 pmclog-json log --numbers
	has out '"tsc": 50, "time": null'
	run 0 pmclog-json log --numbers --tsc-freq 100
	has out '"tsc": 50, "time": -0.500000000'
}

test_sorted_records_are_those_that_sort_gives() {
	run 0 pmclog-json "$TOP/testdata/cases/out-of-order.pmclog"
	sort -s -t '"' -k 8,8n out >sorted
	! cmp -s out sorted || fail 'the log is in order already'
	run 0 pmclog-json "$TOP/testdata/cases/out-of-order.pmclog" --sort
	is out <sorted
}

test_frames_are_named() {
	mklog >log <<-END
		$(opening)
		$(pie 7 /bin/pie 0x10000000)
		map_in pid=7 start=0x900000000 text=/lib/a\x0ab.so
		callchain pid=7 flags=1 pcs=0x10001354,0x900000010,8
	END
	run 0 pmclog-print log --symbols -r "$ROOT"
	tail -n 4 out >sample
	is sample <<-'END'
		callchain 7 0x0 0 3 u
		...       0x10001354 leaf_a @ /bin/pie
		...       0x900000010 a\x0ab.so+0x10 @ /lib/a\x0ab.so
		...       0x8 [unknown]
	END
	run 0 pmclog-json log --symbols -r "$ROOT"
	jq -c '.frames[]?' out >frames
	is frames <<-'END'
		{"name":"leaf_a","image":"/bin/pie","vaddr":"0x0000000000001354"}
		{"name":"a\nb.so+0x10","image":"/lib/a\nb.so","vaddr":null}
		{"name":"[unknown]","image":null,"vaddr":null}
	END
}

test_named_frames_add_up_to_the_known_stacks() {
	for case in noreturn kernel-and-user out-of-order; do
		run 0 pmclog-json "$TOP/testdata/cases/$case.pmclog" --symbols -r "$ROOT"
		jq -r '.frames // empty | reverse | map(.name) | join(";")' out |
			sort | uniq -c | awk '{ print $2, $1 }' | are_those_of "$case"
	done
}
