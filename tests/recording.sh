# shellcheck shell=sh
# For tests that record programs as they run.

# build NAME [FLAG]...: a program of tests/workload, with frame pointers.
build() {
	program=$1
	shift
	cc -D_GNU_SOURCE -O1 -g -fno-omit-frame-pointer -fPIC -pthread -o "$program" \
		"$TOP/tests/workload/$program.c" "$@"
}

# It is not the recorder that says whether it may work.
needs_perf_events() {
	[ "$(uname -s)" = Linux ] || skip_even_in_ci "perf_event_open is Linux's"
	unset SUDO_UID SUDO_GID
	build gate
	./gate 2>why || skip_even_in_ci "$(cat why), and perf_event_paranoid is $(paranoia)"
}

# The tests change no setting, and their rates need one.
needs_hwpmc() {
	needs_root
	unset SUDO_UID SUDO_GID
	[ "$(sysctl -n kern.hwpmc.mincount 2>/dev/null)" = 1 ] ||
		skip_even_in_ci "it needs 'kldload hwpmc; sysctl kern.hwpmc.mincount=1'"
}

needs_sampler() {
	if [ "$(uname -s)" = FreeBSD ]; then needs_hwpmc; else needs_perf_events; fi
}

paranoia() {
	cat /proc/sys/kernel/perf_event_paranoid
}

needs_root() {
	[ "$(id -u)" = 0 ] || skip_even_in_ci "it needs root"
}

# portable_workload [FLAG]...: for the tests that hold on both systems.
portable_workload() {
	needs_sampler
	build split -pie "$@"
	build plugin -shared
}

workload() {
	needs_perf_events
	portable_workload "$@"
}

# record [ARGUMENT]...: into the file log, at 1 kHz of the CPU's time.
record() {
	run 0 pmclog-record -O log -P cpu-clock "$@"
}

# stacks [OPTION]...: those of the file log, in the file stacks.
stacks() {
	run 0 pmcgraph log -f folded --no-inlines "$@"
	mv out stacks
}

# count PATTERN: the samples of the stacks that match.
count() {
	awk -v pattern="$1" '$0 ~ pattern { sum += $NF } END { print sum + 0 }' stacks
}

# within NUMBER LEAST MOST WHAT
within() {
	if [ "$1" -lt "$2" ] || [ "$1" -gt "$3" ]; then
		fail "$4: $1, and not from $2 to $3: $(awk '$NF > 5' stacks)"
	fi
}

# about NUMBER WANTED WHAT: a virtual CPU takes no samples while its host is elsewhere.
about() {
	within "$1" $(($2 * 65 / 100)) $(($2 * 115 / 100 + 10)) "$3"
}

# shows_split SAMPLES [OPTION]...: each share is right to 4 in 100.
shows_split() {
	whole=$1
	shift
	stacks "$@"
	about "$(count .)" "$whole" all
	for part in 'worker;sixty 60' 'main;thirty 30' 'main;ten 10'; do
		within $((100 * $(count "${part% *}[; ]") / $(count 'sixty|thirty|;ten[; ]'))) \
			$((${part#* } - 4)) $((${part#* } + 3)) "${part% *}"
	done
}

clean_up() {
	# shellcheck disable=SC2086 # a word for each
	kill -9 ${jobs:-} 2>/dev/null || true
	[ -z "${commons:-}" ] || rm -rf "$commons"
}

# Goes to a new directory that all may enter.
enter_commons() {
	commons=$(mktemp -d /tmp/pmckit.XXXXXX)
	trap clean_up EXIT
	chmod 755 "$commons"
	cd "$commons" || exit
}

# in_background COMMAND...: it gets $job, and is ended with the test.
in_background() {
	"$@" &
	job=$!
	jobs="${jobs:-} $job"
	trap clean_up EXIT
}

# waiting MILLISECONDS: $target is the workload, at the FIFO go.
waiting() {
	mkfifo go
	in_background ./split ./plugin "$1" go >said
	# shellcheck disable=SC2034 # the tests use it
	target=$job
	await grep -q waiting said
}

# logged COUNT PATTERN: the log, which still grows, has so many records that match.
logged() {
	[ "$(pmclog-print log 2>/dev/null | grep -c "$2")" -ge "$1" ]
}

# attach [OPTION]...: $recorder has started its log.
attach() {
	rm -f log
	in_background pmclog-record -O log -P cpu-clock "$@" 2>recorder.err
	# shellcheck disable=SC2034 # the tests use it
	recorder=$job
	await test -s log
}

# Makes the directory one that nobody can work in, with a recorder of its own.
# There, `./nobody COMMAND` runs a command as that user.
open_to_nobody() {
	needs_root
	build nobody
	built=$PWD
	enter_commons
	cp "$(command -v pmclog-record)" "$built"/* .
	chmod -R a+rwX .
}
