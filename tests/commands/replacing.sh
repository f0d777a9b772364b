# shellcheck shell=sh
# No output of another kind replaces a log or an archive.

two_logs() {
	leaves 1000 3 4 | mklog >a.pmclog
	server | mklog >b.pmclog
}

# spared FILE COMMAND...: the command fails, and leaves the file as it was.
spared() {
	victim=$1
	shift
	cp "$victim" before
	run 73 "$@"
	has err 'is not replaced'
	cmp "$victim" before
}

test_a_pattern_after_o_costs_no_log() {
	two_logs
	for command in 'pmcgraph -f folded' pmclog-print pmclog-json pmclog-info pmclog-archive \
		pmclog-filter 'pmclog-filter --pid 1'; do
		# shellcheck disable=SC2086 # a command and its options
		spared a.pmclog $command -o ./*.pmclog
	done
}

test_a_pattern_as_the_operands_of_filter_costs_no_log() {
	two_logs
	spared b.pmclog pmclog-stat filter -P server ./*.pmclog
	has err 'a shell wildcard may have matched it'
	rm b.pmclog
	for _ in first again; do
		run 0 pmclog-stat filter -p 1 a.pmclog b.pmclog
	done
}

test_a_pattern_after_o_costs_no_archive() {
	two_logs
	run 0 pmclog-archive a.pmclog -o a.tgz
	run 0 pmclog-archive b.pmclog -o b.tgz
	spared a.tgz pmclog-archive -o ./*.tgz
	spared a.tgz pmclog-filter -o ./*.tgz
}

test_the_contents_tell_and_not_the_name() {
	two_logs
	for packer in cat gzip xz zstd bzip2; do
		$packer <a.pmclog >old.svg
		spared old.svg pmcgraph b.pmclog -o old.svg
		pmclog-archive a.pmclog -q | gzip -dc | $packer >old.svg
		spared old.svg pmcgraph b.pmclog -o old.svg
		has err 'old.svg: is an archive'
	done
	gzip <a.pmclog | xz >twice
	head -c 30 a.pmclog >short
	tar -czf tarball a.pmclog
	cp "$TOP/testdata/cases/record-header.pmclog" header
	{ echo 'a banner' && cat a.pmclog; } >banner
	for old in twice short tarball header banner; do
		spared $old pmclog-print b.pmclog -o $old
	done
}

test_every_output_of_pmclog_stat_is_checked_before_any_is_written() {
	two_logs
	for flag in -o -G -F -m -a '-g -M'; do
		# shellcheck disable=SC2086 # one or two flags
		spared a.pmclog pmclog-stat -R b.pmclog -r "$ROOT" $flag a.pmclog
	done
	spared a.pmclog pmclog-stat -R b.pmclog -r "$ROOT" -F tree -G a.pmclog
	expect ! -e tree
	expect ! -e cycles
	spared a.pmclog pmclog-stat filter -j b.pmclog a.pmclog
}

test_a_bare_log_does_not_replace_an_archive() {
	two_logs
	run 0 pmclog-archive a.pmclog -o archive
	spared archive pmclog-filter b.pmclog -o archive
	spared archive pmclog-stat filter b.pmclog archive
	spared archive pmclog-record -O archive true
	run 0 pmclog-ring b.pmclog -o archive
	cmp archive.1 before
}

test_an_output_replaces_its_own_kind() {
	two_logs
	for _ in first again; do
		run 0 pmclog-filter -o a-part.log b.pmclog --pid 1 --sort
		run 0 pmclog-archive b.pmclog -o archive
		run 0 pmcgraph b.pmclog -o profile.pb.gz
		run 0 pmclog-stat -R b.pmclog -r "$ROOT" -g -o listing
	done
	run 0 pmclog-filter b.pmclog --pid 1 -o a.pmclog
	run 0 pmclog-filter -o a.pmclog b.pmclog # it holds only an extract now
	cmp a.pmclog b.pmclog
}
