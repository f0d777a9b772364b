# shellcheck shell=sh
# The commands that the manual shows, and what it says they print.
. "$TOP/tests/readers.sh"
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
	follow tutorial.md
	for picture in after change; do
		grep '^<g data-box' $picture.svg >boxes
		grep '^<g data-box' "$TOP/docs/pictures/$picture.svg" | is boxes
	done
	grep -o '>[^<]*</text>' calls.svg | sort >words
	grep -o '>[^<]*</text>' "$TOP/docs/pictures/calls.svg" | sort | is words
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
	command -v duckdb >/dev/null || skip "DuckDB is not installed"
	two_machines
	follow machines.md DuckDB
}
