# shellcheck shell=sh
# The commands that the manual shows, and what it says they print.
. "$TOP/tests/readers.sh"
. "$TOP/tests/recording.sh"
export data="$TOP/testdata"

# follow PAGE [HEADING]: runs the commands of a page, or of one of its sections.
follow() {
	awk -v heading="${2:+## $2}" '/^## / { section = $0 }
	/^[^ ]/ || (heading != "" && section != heading) { step = ""; next }
	sub(/^    \$ /, "") { step = sprintf("step%02d", ++count); printf "" >(step ".shown"); goes_on = 1 }
	goes_on { print >(step ".sh"); quotes += gsub(/"/, ""); goes_on = quotes % 2; next }
	step != "" { print substr($0, 5) >(step ".shown") }' \
		"$TOP/docs/$1"
	for step in step*.sh; do
		cat "$step"
		run 0 sh -c "sh -e $step 2>&1"
		grep -Fx -f "${step%.sh}.shown" out | grep . >found || true
		grep . "${step%.sh}.shown" | is found
	done
	rm step*
}

test_the_tutorial_and_its_pictures() {
	needs dot
	follow tutorial.md
	for picture in after change; do
		grep '^<g data-box' $picture.svg >boxes
		grep '^<g data-box' "$TOP/docs/pictures/$picture.svg" | is boxes
	done
	grep -o '>[^<]*</text>' calls.svg | sort >words
	grep -o '>[^<]*</text>' "$TOP/docs/pictures/calls.svg" | sort | is words
}

# The flags in the lists of a --help, and those that head an item of a manual page.
helped() {
	sed -n '/^Examples:/q; /^  -/p; /^      --/p' | cut -c 1-30 |
		grep -oE ' --?[A-Za-z][a-z-]*' | tr -d ' '
}

listed() {
	grep '^\.It ' | grep -oE 'Fl -?[A-Za-z][a-z-]*' | sed 's/Fl /-/'
}

test_help_and_the_manual_page_have_the_same_flags() {
	for source in "$TOP"/tools/*.c; do
		command=$(basename "$source" .c)
		run 0 "$command" --version
		has out "$command (pmckit) "
		run 0 "$command" --help
		has out "  $command "
		awk 'length > 80' out | is /dev/null
		sed -n 's/^   or: [^ ]* \([a-z]*\) .*/\1/p' out | while read -r form; do
			"$command" "$form" --help | helped
		done >of_forms
		helped <out | sort -u - of_forms >flags
		has flags --version
		listed <"$TOP/docs/$command.1" | sort -u | is flags
	done
}

# anchors PAGE: what a link calls each of its headings.
anchors() {
	sed -n 's/^##* //p' "$1" | tr '[:upper:] ' '[:lower:]-' | tr -cd 'a-z0-9_\n-'
}

test_links_lead_to_files_and_headings() {
	for page in "$TOP/README.md" "$TOP/testdata/README.md" "$TOP"/docs/*.md; do
		grep -o ']([^):]*)' "$page" | sed 's/^](//; s/)$//' >links
		while IFS='#' read -r path anchor; do
			target=${page%/*}/${path:-${page##*/}}
			[ -e "$target" ] || fail "$page: there is no $path"
			[ -z "$anchor" ] || anchors "$target" | grep -qxF -e "$anchor" ||
				fail "$page: there is no heading $path#$anchor"
		done <links
		cat links >>followed
	done
	has followed '.md#'
}

# readme GREP-ARGUMENT...: runs those of its commands, but for make's. tests/bare runs
# `make demo` and `make check`, and tests/install and tests/packages `make install`.
readme() {
	sed -n 's/^    //p' "$TOP/README.md" | grep -v '^make ' | grep "$@" >commands
	expect -s commands
	while read -r line; do
		run 0 sh -c "$line" </dev/null
	done <commands
}

test_the_readme() {
	mkdir bin
	# shellcheck disable=SC2016 # the stand-in expands it
	printf '#!/bin/sh\n[ "$4" = - ] || exec >"$4"\ncat "$DEMO"\n' >bin/pmcstat
	chmod +x bin/pmcstat
	ln -s "$ROOT" root
	tar -cJf kernel.txz -C "$ROOT" boot
	tar -cJf kernel-dbg.txz -C "$ROOT" lib
	for name in old web1 web2; do
		cp "$DEMO" $name.pmclog
	done
	# This machine is not the one that recorded, so the log brings its files.
	run 0 pmclog-archive "$DEMO" -r "$ROOT" -o packed
	DEMO=$PWD/packed PATH=$PWD/bin:$PATH readme -v -e pmclog-record -e pmclog-ring
	PATH=$PWD/bin:$PATH readme pmclog-ring
	has run.svg leaf_a
	has graph leaf_a
	for log in one.pmclog run.tar.zst incident; do
		run 0 pmcgraph $log -r root
		has out leaf_a
	done
}

test_the_readme_on_linux() {
	needs_perf_events
	ln -s "$(command -v ls)" app
	readme pmclog-record
	run 0 pmclog-info heap.pmclog
	has out alloc-bytes
}

test_the_walk_through_on_linux() {
	needs_perf_events
	needs sqlite3
	[ "$(uname -m)" = x86_64 ] || skip_even_in_ci "only x86-64 is unwound by its tables"
	follow linux.md
	has out sqlite3VdbeSorterWrite
	run 0 pmcgraph after.pmclog --base before.pmclog --rows 0
	has out 'sqlite3VdbeSorterWrite [new]'
	run 0 pmcgraph mended.pmclog -f folded
	has out sqlite3VdbeExec
	lacks out Sorter
}

test_another_machine_and_moving_from_pmcstat() {
	cp "$DEMO" run.pmclog
	ln -s "$ROOT" machine
	follow elsewhere.md
	follow pmcstat.md
}

two_machines() {
	run 0 pmclog-archive "$DEMO" -r "$ROOT" -o web1.tar.zst
	run 0 pmclog-archive "$data/slower.pmclog.xz" -r "$ROOT" -o web2.tar.zst
}

test_many_machines_are_summed() {
	two_machines
	follow machines.md 'Sum and compare'
	has odd.svg 'leaf_b (910 samples, 22.75%; base 7.75%'
}

test_many_machines_in_pprof() {
	needs_pprof
	two_machines
	follow machines.md pprof
	run 0 pmcgraph web1.tar.zst web2.tar.zst --rows 0
	scores_of_top 6 <out >scores
	scores_of_pprof web1.pb.gz web2.pb.gz | is scores
}

# Even CI has no DuckDB unless it has micromamba.
test_many_machines_in_duckdb() {
	command -v micromamba >/dev/null || unset CI
	needs duckdb
	two_machines
	follow machines.md DuckDB
}
