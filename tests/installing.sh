# shellcheck shell=sh
# For the tests that run make themselves, and use what it installs.

# make_in FOLDER ARGUMENT...: as a user would run it, and not as a part of this make.
make_in() {
	env -u MAKEFLAGS -u MAKELEVEL -u MFLAGS -u BUILD -u CC -u CFLAGS -u CPPFLAGS -u LDFLAGS \
		"$(command -v gmake || echo make)" -C "$@" LDCONFIG= >made 2>&1 || fail "$(cat made)"
}

# install_here [SETTING]...: what is built, under ./usr.
install_here() {
	make_in "$TOP" install BUILD="${BUILD#"$TOP"/}" PREFIX="$PWD/usr" "$@"
}

# listing FOLDER: its files and links.
listing() {
	(cd "$1" && find . ! -type d | cut -c 3- | sort)
}

# main_commands_work COMMAND-PREFIX: on copies of the data, with nothing of the checkout.
main_commands_work() {
	cp "$TOP/testdata/cases/pie.pmclog" log
	rm -rf root && cp -R "$ROOT" root
	run 0 "$1/pmcgraph" log -r root -f folded
	are_those_of pie <out
	samples=$(awk '{ sum += $NF } END { print sum }' stacks)
	run 0 "$1/pmcgraph" log -r root -o flame.svg
	xmllint --noout flame.svg
	has flame.svg leaf_a
	run 0 "$1/pmclog-print" log
	expect "$(grep -c '^callchain' out)" = "$samples"
	run 0 "$1/pmclog-json" log
	expect "$(jq -s 'map(select(.type == "callchain")) | length' out)" = "$samples"
}

# probe_is_found BINDIR
probe_is_found() {
	run 0 "$1/pmclog-record" --allocations -n 1 -O heap.pmclog ls -l /
	run 0 "$1/pmcgraph" heap.pmclog -e alloc-bytes
	has out alloc-bytes
}
