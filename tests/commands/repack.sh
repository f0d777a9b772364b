# shellcheck shell=sh
# Filtering an archive gives an archive.

# Two processes, each with its own program and its own event, which only the archive names.
two_programs() {
	mklog >log <<-END
		initialize cputype=0x98 step=1000
		pmcallocate event=0x6a flags=0x280
		pmcallocate pmcid=1 event=0x6b flags=0x280
		$(pie 1 /bin/pie 0x5000000)
		procexec pid=2 dynaddr=0x5000000 baseaddr=0x800000000 text=/bin/split
		map_in pid=2 start=0x90000000 text=/lib/absent.so
		callchain flags=1 pid=1 pcs=leaf_a,compute.1,main.2 count=3
		callchain flags=1 pid=2 pmcid=1 pcs=leaf_b,compute.2 count=2
		callchain flags=1 pid=2 pmcid=1 pcs=0x90000010
	END
	run 0 pmclog-archive log -r "$ROOT" --event-name 0x6a=cycles --event-name 0x6b=misses \
		--tsc-freq 1kHz -o whole
}

# is_second FILE: it has the second process, with all that the archive knew of it.
is_second() {
	run 0 pmcgraph "$1" -f folded
	sort out >stacks
	printf '%s\n' 'absent.so+0x10 1' 'compute;mix;scramble;leaf_b 2' | is stacks
	has err /lib/absent.so
	run 0 pmcgraph "$1" -e misses --from 0s
	has out 'misses: 3 samples'
	has out ' s'
}

test_the_images_the_names_of_events_and_the_clock_rate_stay() {
	two_programs
	run 0 pmclog-filter whole --pid 2 -o part
	has err 'selected 3 of 6 samples'
	is_second part
	pmclog-filter - --pid 2 --sort -q <whole >piped
	is_second piped
	run 0 pmclog-stat filter -p 1 whole other.txz
	xz -t other.txz
	is_second other.txz
}

test_nothing_of_the_other_processes_stays() {
	two_programs
	run 0 pmclog-filter whole --pid 1 -o part.tar
	lacks part.tar /bin/split
	lacks part.tar absent.so
	tar -tf part.tar >members
	printf 'pmckit-archive/%s\n' manifest log.pmclog files/1-pie | is members
	run 0 pmclog-filter log --pid 1 -o bare
	tar -xOf part.tar pmckit-archive/log.pmclog | cmp - bare
	pmclog-filter whole --pid 1 --log-only -q | cmp - bare
}

test_a_selection_of_everything_or_of_nothing() {
	two_programs
	pmclog-filter whole -q | cmp - whole
	run 0 pmclog-filter whole --pid 9 -o none.tar
	tar -tf none.tar >members
	printf 'pmckit-archive/%s\n' manifest log.pmclog | is members
}

test_an_archive_of_version_1() {
	run 0 pmclog-filter "$TOP/testdata/archives/version-1.tar.gz" --user -o part
	run 0 pmcgraph part -f folded
	has out 'compute;mix;scramble;leaf_b 1'
	has out 'compiled 1'
}

# filtered_case NAME ROOT STATUS
filtered_case() {
	run "$3" pmclog-archive "$TOP/testdata/cases/$1.pmclog" -r "$TOP/testdata/roots/$2" -o whole
	run 0 pmclog-filter whole --pid 999999 --invert -o part
	run 0 pmcgraph part -f folded
	are_those_of "$1" <out
}

cases | while read -r case machine status; do
	[ "$status" != 0 ] || report "$case" filtered_case "$case" "$machine" 0
done
