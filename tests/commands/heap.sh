# shellcheck shell=sh
# pmclog-record --allocations on a command.
# shellcheck disable=SC2016,SC2086,SC2119 # the commands have shells of their own; flags have words
. "$TOP/tests/heap.sh"

sites_are_right() {
	heap ./sites
	mv out truth
	lacks recorder.err warning
	allocated
	has_lines truth 8
	while read -r site bytes; do
		bytes_are ";worker;$site(;_*strdup)? " "$bytes"
	done <truth
	bytes_are . "$(awk '{ sum += $2 } END { print sum }' truth)"
	live
	bytes_are ';worker;leak ' 16000000
	bytes_are ';(small|zeroed|grown|aligned|arrayed|copied|large)[; ]' 0
}

test_each_site_has_its_bytes_and_the_leak_heads_the_live_ones() {
	compile sites sites
	sites_are_right
	run 0 pmcgraph log -e live-bytes --lines --no-inlines
	awk '$1 ~ /^[0-9.]+%$/ { print $6, $7; exit }' out >first
	has first "leak"
	has first "sites.c:$(grep -n '/\* leaked' "$TOP/tests/workload/sites.c" | cut -d : -f 1)"
}

test_a_spike_that_was_freed_is_in_the_peak() {
	compile spike spike
	heap ./spike
	matches recorder.err '3[01][0-9.]* MiB at the peak'
	peak
	bytes_are ';main;spike ' $((300 * MIB))
	bytes_are ';main;early ' $((10 * MIB))
	bytes_are ';main;(churn|late|grown) ' 0
	live
	bytes_are ';main;(spike|churn|grown) ' 0
	bytes_are ';main;(early|late) ' $((110 * MIB))
}

test_each_process_has_a_peak_of_its_own() {
	compile spike spike
	heap sh -c './spike; ./spike'
	matches recorder.err '3[01][0-9.]* MiB at the highest peak of a process'
	peak
	bytes_are ';main;spike ' $((600 * MIB))
}

# What follows the call is another function's code, which is inlined.
test_a_site_is_its_call_and_not_the_return_address() {
	compile_server
	heap ./server keep
	run 0 pmcgraph log -e live-bytes -f folded
	has out 'keep '
	lacks out used
}

test_every_way_of_linking_is_seen() {
	for flags in '-fno-plt' '-Wl,-z,relro,-z,now' '-fno-PIC -no-pie' \
		'-Wl,--hash-style=sysv,--build-id=none'; do
		compile sites sites $flags
		sites_are_right
	done
}

test_a_rhythm_that_matches_the_rate_brings_no_bias() {
	compile_server
	heap -n 65536 ./server rhythm
	rate=65536
	allocated
	bytes_are 'rhythm;short_beat ' $((4000 * 16384))
	bytes_are 'rhythm ' $((4000 * 49152))
}

test_operator_new_counts_once_and_may_throw() {
	needs c++
	c++ -std=c++17 -O2 -g -o operators "$TOP/tests/workload/operators.cc"
	heap ./operators
	echo caught | is out
	allocated
	for site in object array aligned careful leak; do
		bytes_are "main;$site " $((64 * MIB))
	done
	bytes_are main $((5 * 64 * MIB))
	live
	bytes_are 'main;leak ' $((64 * MIB))
	bytes_are 'object|array|aligned|careful' 0
}

test_children_have_their_own_samples_and_leaks() {
	compile_server
	heap sh -c 'for i in 1 2 3; do ./server keep offspring; done; exec ./server spend'
	allocated --process server
	bytes_are 'offspring;spend ' $((3 * 64 * MIB))
	bytes_are 'main;spend ' $((64 * MIB))
	live --split process
	bytes_are 'keep ' $((3 * 8 * MIB))
	bytes_are spend 0
	expect "$(grep -c 'keep ' stacks)" = 3
	heap -d -d ./server keep offspring
	allocated
	bytes_are keep $((8 * MIB))
	bytes_are spend 0
}

# They take turns at one address, and are gone before the recorder looks.
test_libraries_that_come_and_go_keep_their_names() {
	for flags in '' -Wl,--build-id=none; do
		compile_server
		compile modules/first.so module -shared $flags
		compile second.so module -shared -DNAME=other $flags
		heap ./server keep alternate
		allocated
		bytes_are 'alternate;work;first ' $((30 * MIB))
		bytes_are 'alternate;work;other ' $((10 * MIB))
		bytes_are 'alternate;.*dlopen.*;constructor ' $((80 * MIB))
		live
		bytes_are 'alternate ' 0
	done
}

test_another_allocator_is_recorded_in_a_library_and_warned_of_in_the_program() {
	compile_server
	compile pool.so pool -shared -fno-builtin -Wl,--hash-style=sysv
	heap sh -c 'LD_PRELOAD=$LD_PRELOAD:./pool.so ./server spend open_first'
	lacks recorder.err warning
	allocated
	bytes_are 'spend ' $((64 * MIB))
	bytes_are constructor $((2 * MIB))
	compile_server -fno-builtin "$TOP/tests/workload/pool.c"
	heap ./server spend
	has recorder.err 'warning: a program defines its own malloc'
}

test_a_stack_that_ends_in_no_code_does_no_harm() {
	compile_server -fno-omit-frame-pointer
	heap ./server rootless
	allocated
	bytes_are '^[^;]*;rootless;spend ' $((64 * MIB))
}

test_the_depth_can_be_limited() {
	compile_server
	heap -z 2 ./server offspring
	allocated
	bytes_are '^offspring;spend ' $((64 * MIB))
	run 0 pmclog-info log
	has out 'higher -z, up to 512'
}

# same COMMAND...: its output and status, alone and recorded.
same() {
	status=0
	"$@" >alone 2>alone.err || status=$?
	run $status pmclog-record -q --allocations -n 4096 -O log "$@"
	is out <alone
	is err <alone.err
	rate=4096
	allocated --split command
}

test_python_behaves_the_same() {
	needs python3
	cat >job.py <<-END
		import concurrent.futures as futures, ctypes, json, os, sqlite3, subprocess, zlib
		def job(n): return zlib.crc32(zlib.compress(json.dumps(list(range(n))).encode()))
		for pool in futures.ProcessPoolExecutor, futures.ThreadPoolExecutor:
		    with pool(3) as workers: print(list(workers.map(job, range(0, 90000, 9000))))
		print(sqlite3.connect(":memory:").execute("select length(zeroblob(9999))").fetchall())
		print(subprocess.run(["echo", "child"], capture_output=True), os.dup(0))
		print(ctypes.CDLL(None).malloc(0) != 0)
		raise SystemExit(5)
	END
	same python3 job.py
	has stacks deflateInit
}

test_node_behaves_the_same() {
	needs node
	cat >job.js <<-END
		const { Worker, isMainThread } = require("worker_threads");
		const packed = require("zlib").gzipSync(Buffer.alloc(3e7, "ab"));
		console.log(packed.length, require("child_process").execSync("echo child") + "");
		if (isMainThread) new Worker(__filename).on("exit", () => process.exit(4));
	END
	same node job.js
	has stacks 'v8::'
}

test_a_compiler_under_make_gives_the_same_objects() {
	needs gmake
	unset MAKEFLAGS MAKELEVEL
	export CCACHE_DISABLE=1 # the compiler itself must run
	printf 'all: sites.o server.o pool.o\n%%.o: %s/%%.c\n\tcc -D_GNU_SOURCE -O2 -w -c $<\n' \
		"$TOP/tests/workload" >GNUmakefile
	same sh -c 'rm -f *.o; gmake -s -j 3 && cksum *.o'
	has_lines alone 3
	grep -Eq '^(cc1|clang)' stacks
	matches stacks '^g*make'
}

test_a_command_keeps_its_descriptors_limits_and_preloads() {
	compile_server
	same ./server descriptors usurp spend offspring
	bytes_are 'spend ' $((128 * MIB))
	expect ! -s own
	heap sh -c 'ulimit -f 1; ./server spend'
	has recorder.err 'its file size limit is below 17 MB'
	run 0 pmclog-info log
	has out 'the probe dropped samples, but did not log how many'
}

test_a_program_under_a_sanitizer_runs() {
	compile_server -fsanitize=address 2>/dev/null || skip "cc has no AddressSanitizer"
	heap ./server spend
	allocated
	bytes_are 'spend ' $((64 * MIB))
}

test_a_static_program_is_warned_of() {
	compile sites sites -static
	heap ./sites
	has recorder.err 'warning: ./sites did not load the probe'
}

test_the_probe_may_lie_elsewhere() {
	compile_server
	mkdir 'a b'
	cp "$PROBE" 'a b'
	export PMCPROBE_LIBRARY='a b/libpmcprobe.so'
	heap ./server spend
	allocated
	bytes_are 'spend ' $((64 * MIB))
	rm -r 'a b'
	cp log before
	run 69 pmclog-record --allocations -O log ./server
	has err 'a b/libpmcprobe.so: No such file'
	cmp log before
}

test_a_stopped_recorder_costs_samples_that_are_counted() {
	compile_server
	rate=16384
	serve pmclog-record --allocations -n $rate -O log ./server 2>recorder.err
	order keep
	kill -STOP "$target"
	order flood
	kill -CONT "$target"
	dismiss
	run 0 pmclog-info log --json
	dropped=$(jq '.logs[0].dropped' out)
	expect "$dropped" -gt 100000
	has recorder.err "warning: the probe dropped $dropped samples"
	allocated
	has err "the probe dropped $dropped samples"
	echo "flood $((dropped * rate))" >>stacks
	bytes_are flood $((600000 * 32768))
	live
	bytes_are keep $((8 * MIB))
	bytes_are flood 0
	peak
	bytes_are keep $((8 * MIB))
	# It holds 100 blocks. The highest of many estimates is too high.
	within "$(count flood)" $((90 * 32768)) $((150 * 32768)) flood
}

test_a_command_outlives_its_recording() {
	compile_server
	heap -l 0.2 sh -c 'until grep -q "waiting for sh" err; do sleep 0.1; done
		./server open_first slots'
	printf 'libc libc libc ' | is out
	serve pmclog-record --allocations -O log ./server open_first
	order slots 'probe probe probe'
	kill -9 "$target"
	wait "$target" || true
	await eval 'order spend && says slots "libc libc libc"'
}

test_a_child_that_becomes_another_user_is_still_recorded() {
	compile_server
	share_with_nobody
	heap ./nobody ./server spend
	allocated
	bytes_are 'spend ' $((64 * MIB))
}

# It knows the address, as anyone can, but not the secret.
test_another_user_gets_nothing_into_the_log() {
	compile_server
	share_with_nobody
	heap sh -c 'PMCPROBE_RECORDER="0 ${PMCPROBE_RECORDER#* }" "$@"; ./server keep' sh \
		./nobody ./server spend
	allocated
	bytes_are keep $((8 * MIB))
	bytes_are spend 0
}

test_the_heap_and_the_cpu_are_recorded_apart() {
	run 64 pmclog-record --allocations -P cycles -O log true
	has err 'cannot be used with -P or -S'
	run 64 pmclog-record --allocations -O log
	run 127 pmclog-record --allocations -O log ./missing
	expect ! -e log
	heap -n 1 true
	has recorder.err 'sampled with -n 512'
}
