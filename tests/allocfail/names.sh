# shellcheck shell=sh
# The sources of names, with each allocation failing in turn.

CASES=$TOP/testdata/cases

# names_fail_cleanly CASE [OPTION]...
names_fail_cleanly() {
	log=$CASES/$1.pmclog
	shift
	survives_each_failure pmcgraph "$log" -r "$ROOT" --jobs 1 "$@"
}

test_debug_files() {
	names_fail_cleanly split-debug -f callgrind
}

test_mangled_names() {
	names_fail_cleanly names -f dot
}

test_modules_and_their_sources() {
	names_fail_cleanly module-inlines --annotate . --source-dir "$TOP/testdata/roots/source"
}

test_an_inferred_bias() {
	names_fail_cleanly abi9-aslr --no-inlines -f folded
}

test_jit_code() {
	printf '%s\n' "$(opening)" 'procexec pid=7 text=/bin/absent' \
		'callchain flags=1 pid=7 pcs=0x9000010' | mklog >log
	echo '9000000 100 compiled' >perf-7.map
	survives_each_failure pmcgraph log -r "$ROOT" --jit-dir . --jobs 1 -f tree
}

test_an_archive_with_a_jail() {
	survives_each_failure pmcgraph "$TOP/testdata/archives/version-1-jail.tar.gz" --jobs 1 \
		--no-inlines --by jail
}

# toolchain_fails_cleanly CASE
toolchain_fails_cleanly() {
	folder=$TOP/testdata/toolchains/$1
	survives_each_failure pmcgraph "$folder/$1.pmclog" -r "$folder/root" --jobs 1
}

for case in dwz-shared minidebuginfo split-dwarf unit-without-range; do
	report "$case" toolchain_fails_cleanly $case
done

test_a_go_table() {
	printf '%s\n' "$(opening)" 'procexec pid=1 text=/bin/app' \
		'callchain flags=1 pid=1 pcs=0x10008' | mklog >log
	survives_each_failure pmcgraph log -r "$TOP/testdata/toolchains/go-table/root" --jobs 1
}
