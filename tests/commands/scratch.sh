# shellcheck shell=sh disable=SC2016 # the messages name the variable
# When a scratch file or another program fails, the message gives the true cause.

# blames_tmpdir COMMAND...: when the directory is missing, and when it takes no bytes.
blames_tmpdir() {
	run 74 env TMPDIR=absent "$@"
	has err '$TMPDIR'
	has err 'No such file or directory'
	mv err first
	mkdir spool
	(
		trap '' XFSZ # ThreadSanitizer writes a file before main
		ulimit -f 0
		TMPDIR=spool "$@" 2>&1 >/dev/null || echo "status $?"
	) | cat >err
	has err 'status 74'
	has err '$TMPDIR'
	has err 'File too large'
	rmdir spool
	for cause in Graphviz LLVM; do
		lacks first $cause
		lacks err $cause
	done
}

test_the_call_graph() {
	blames_tmpdir pmcgraph "$DEMO" -r "$ROOT" -q -f graph
}

test_the_code_of_a_function() {
	blames_tmpdir pmcgraph "$DEMO" -r "$ROOT" -q --annotate '^main$' --asm
}

test_a_tarball_as_a_root() {
	tar -cf root.tar -C "$ROOT" bin/pie
	blames_tmpdir pmcgraph "$DEMO" -r root.tar
}

test_a_compressed_log() {
	gzip <"$DEMO" >log
	blames_tmpdir pmcgraph log
}

test_filtering_an_archive() {
	run 0 pmclog-archive "$DEMO" -r "$ROOT" -o whole.tar
	blames_tmpdir pmclog-filter whole.tar -q -o part.tar
	expect ! -e part.tar
}

test_a_dot_that_fails_is_not_called_missing() {
	mkdir bin
	printf '#!/bin/sh\necho no fonts >&2; exit 3\n' >bin/dot
	chmod +x bin/dot
	run 69 env PATH="$PWD/bin" "$BUILD/bin/pmcgraph" "$DEMO" -f graph
	has err 'dot failed: no fonts'
	lacks err 'needs Graphviz'
}
