# shellcheck shell=sh
# For tests that record the heap.
# shellcheck disable=SC2034,SC2154 # the tests and recording.sh share variables with it
. "$TOP/tests/recording.sh"
unset SUDO_UID SUDO_GID
PROBE=$BUILD/lib/libpmcprobe.so
MIB=1048576

# compile OUTPUT NAME [FLAG]...: from tests/workload, with no frame pointers.
compile() {
	output=$1 program=$2
	shift 2
	cc -D_GNU_SOURCE -O2 -g -fomit-frame-pointer -fno-optimize-sibling-calls -fPIC -pthread \
		-I"$TOP" -o "$output" "$TOP/tests/workload/$program.c" "$@"
}

# compile_server [FLAG]...: it finds first.so only by its own search path.
compile_server() {
	mkdir -p modules
	compile modules/first.so module -shared
	compile second.so module -shared -DNAME=other
	compile broken.so module -shared -Dfree=nowhere
	# shellcheck disable=SC2016 # it is the loader's
	compile server server -rdynamic -Wl,-rpath,'$ORIGIN/modules' "$@"
}

# heap [ARGUMENT]...: into the file log, with a sample for each 16 KiB.
heap() {
	rate=16384
	run 0 pmclog-record --allocations -O log -n $rate "$@"
	mv err recorder.err
}

allocated() {
	stacks -e alloc-bytes "$@"
}

live() {
	stacks -e live-bytes "$@"
}

peak() {
	stacks -e peak-bytes "$@"
}

# bytes_are PATTERN BYTES: to five standard deviations of as many chance samples.
bytes_are() {
	awk -v pattern="$1" -v wanted="$2" -v rate="$rate" '$0 ~ pattern { sum += $NF }
	    END { printf "%.0f", sum; exit (sum - wanted) ^ 2 > 25 * wanted * rate }' stacks >got ||
		fail "$1: $(cat got) bytes, and not about $2: $(cat stacks)"
}

# serve COMMAND...: $target has started, and takes orders.
serve() {
	rm -f orders answers
	mkfifo orders answers
	in_background sh -c 'exec "$@" <orders >answers' sh "$@"
	target=$job
	exec 7>orders 8<answers
	order descriptors
	inherited=${answer% done}
}

# order ORDER [ANSWER]
order() {
	echo "$1" >&7
	answer=$(timeout 300 head -n 1 <&8 || true)
	[ -n "$answer" ] || fail "$1: the server does not answer"
	[ "$answer" = "${2:-${answer% done}} done" ] || [ "$answer${2:-}" = "done" ] ||
		fail "$1: $answer, and not $2"
}

# says ORDER ANSWER: for await.
says() {
	(order "$@") 2>/dev/null
}

# listen [COMMAND]...: $recorder is attached to $target. The command starts it.
listen() {
	rate=16384
	rm -f log
	[ $# -gt 0 ] || set -- pmclog-record
	in_background "$@" --allocations -O log -n $rate -t "$target" 2>recorder.err 7>&- 8<&-
	recorder=$job
	await test -s log
}

leave() {
	kill "$recorder"
	wait "$recorder" || fail "the recorder has failed: $(cat recorder.err)"
}

# The server must end in good health.
dismiss() {
	exec 7>&-
	wait "$target"
}

# As open_to_nobody, with the probe.
share_with_nobody() {
	cp "$PROBE" .
	tar cf modules.tar modules && rm -r modules
	open_to_nobody
	tar xf modules.tar
	PROBE=$PWD/libpmcprobe.so
	export PMCPROBE_LIBRARY="$PROBE"
}
