# shellcheck shell=sh
# The logs of testdata/cases against their known stacks.

# known NAME ROOT STATUS
known() {
	run "$3" pmcgraph "$TOP/testdata/cases/$1.pmclog" -f folded \
		-r "$TOP/testdata/roots/$2"
	are_those_of "$1" <out
}

cases | while read -r case root status; do
	report "$case" known "$case" "$root" "$status"
done

test_the_demo_logs_are_what_their_story_tells() {
	"$TOP/testdata/demo.sh" | cmp - "$DEMO"
	xz -dc "$TOP/testdata/slower.pmclog.xz" >slower
	"$TOP/testdata/demo.sh" slower | cmp - slower
}
