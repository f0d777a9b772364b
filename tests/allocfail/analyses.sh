# shellcheck shell=sh disable=SC2119
# The public analyses, with each of their allocations failing in turn.

# The flags are PMCIMAGE_NO_INLINES, and here PMCIMAGE_BY_PROGRAM too.
test_a_profile() {
	strays | mklog >log
	survives_each_failure analyses profile log "$ROOT" jobs=1 flags=0x400008 events=cycles \
		'processes=p*' pid=1 to=9
}

test_samples_of_a_stream() {
	{ echo initialize abi=3 cputype=0x98 && echo pmcallocate && kernel &&
		echo callchain pcs=cpu_idle count=6; } | mklog >log
	survives_each_failure analyses stream log "$ROOT" jobs=1 flags=8 memory=400
}
