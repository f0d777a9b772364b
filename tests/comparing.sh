# shellcheck shell=sh
# Stories for comparisons, whose samples are spread evenly over time.

# mixed A B [PARSE]: so many samples in leaf_a, leaf_b and parse, in 100 rounds.
mixed() {
	awk -v counts="$1 $2 ${3:-0}" -v pmcid="${PMCID:-0}" 'BEGIN {
		split(counts, count)
		split("leaf_a,main.4 leaf_b,main.4 parse,main.1", chain)
		for (round = 1; round <= 100; round++)
			for (i = 1; i <= 3; i++) {
				n = int(count[i] * round / 100) - int(count[i] * (round - 1) / 100)
				print "callchain flags=1 pid=1 pmcid=" pmcid " pcs=" chain[i] " count=" n
			}
	}'
}

# window RATE A B [PARSE]: a log of the system, with a sample each millisecond.
window() {
	leaves "$1" 0 0
	shift
	mixed "$@"
}

# started RATE: the start of a log of pmcstat -P cycles /bin/pie.
started() {
	cat <<-END
		initialize cputype=0x98 tsc_freq=1000000
		pmcallocatedyn pmcid=0xfff20000 flags=0x80 rate=$1 text=cycles
		pmcattach pmcid=0xfff20000 pid=1 text=/usr/sbin/pmcstat
		$(pie 1 /bin/pie 0x5000000)
	END
}

# whole RATE A B [PARSE]: all of such a log.
whole() {
	started "$1"
	shift
	(PMCID=0xfff20000 && mixed "$@")
	echo closelog
}

# gate STATUS ARGUMENT...: a comparison with --fail-above 5.
gate() {
	status=$1
	shift
	run "$status" pmcgraph -r "$ROOT" --fail-above 5 "$@"
}
