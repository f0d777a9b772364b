# shellcheck shell=sh
# pmcgraph, with each of its allocations failing in turn.

# fails_cleanly [OPTION]...: pmcgraph on the file log.
fails_cleanly() {
	survives_each_failure pmcgraph log -r "$ROOT" --jobs 1 "$@"
}

test_a_flame_graph_of_a_compressed_log_with_labels() {
	server | mklog | gzip >log
	fails_cleanly -o result.svg --split thread --no-idle --process 'p*,intr' --hide main
}

test_a_comparison() {
	leaves 1000 300 100 | mklog >log
	{ leaves 2000 100 100 && echo 'callchain flags=1 pid=1 pcs=walk,main.4 count=40'; } | mklog >base
	fails_cleanly --base base --no-inlines --fail-above 100 -o result.svg
}

test_tables_of_samples_without_names() {
	strays | mklog >log
	fails_cleanly --no-inlines
}

test_exports() {
	two_cpus | mklog >log
	fails_cleanly --no-inlines -o result.pb.gz
	fails_cleanly --no-inlines -o result.json
}

test_callers_of_a_sum() {
	two_events | mklog >log
	fails_cleanly log --no-inlines --callers leaf_a
}

test_a_page() {
	two_cpus | mklog >log
	fails_cleanly --no-inlines -o result.html --with-source --source-dir "$TOP/testdata/roots/source"
}

test_tuples_and_trees_of_two_spans() {
	two_cpus | mklog >log
	fails_cleanly --no-inlines --by time,cpu,function
	fails_cleanly --no-inlines --from 12ms --base-to 12ms --callers main
}
