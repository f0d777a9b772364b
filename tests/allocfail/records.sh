# shellcheck shell=sh
# The other commands that read a log, with each allocation failing in turn.

test_listings() {
	two_cpus | mklog >log
	survives_each_failure pmclog-print log --jobs 1 --sort
	survives_each_failure pmclog-json log --jobs 1 -r "$ROOT" --symbols --no-inlines
}

test_info() {
	strays | mklog >log
	survives_each_failure pmclog-info log --jobs 1 -r "$ROOT"
}

test_extracts_and_archives() {
	two_cpus | mklog >log
	survives_each_failure pmclog-filter log --jobs 1 --tid 11 -o result
	survives_each_failure pmclog-archive log --jobs 1 -r "$ROOT" -o result.tar
}

test_the_outputs_of_pmcstat() {
	two_cpus | mklog >log
	survives_each_failure pmclog-stat -R log --jobs 1 -r "$ROOT" -G - -F result
	survives_each_failure pmclog-stat summary log
}

# After an error the ring still writes what it has, so that is not a file here.
test_the_ring() {
	two_cpus | mklog >log
	survives_each_failure pmclog-ring --size 16K -o - <log
}
