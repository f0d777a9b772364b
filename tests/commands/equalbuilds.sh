# shellcheck shell=sh
# Archives that have the same build of a file share it, and others do not.

# packed NAME PROGRAM SYMBOL: an archive of a log in which /bin/app is that program.
packed() {
	mkdir -p "$1/bin"
	cp "$ROOT/bin/$2" "$1/bin/app"
	printf '%s\n' "$(opening)" 'procexec pid=1 dynaddr=0x5000000 text=/bin/app' \
		"$(symbols "/bin/$2" 0x5000000)" "callchain flags=1 pid=1 pcs=$3" | mklog >log
	run 0 pmclog-archive log -r "$1" -o "$1.tgz"
}

test_copies_of_an_archive_need_no_descriptor_each() {
	packed one pie leaf_a
	for i in $(seq 100); do
		cp one.tgz "copy$i.tgz"
	done
	run 0 sh -c 'ulimit -n 40 && exec pmcgraph -f folded copy*.tgz'
	echo 'leaf_a 100' | is out
}

test_a_build_that_differs_only_in_a_name_is_not_shared() {
	packed one pie leaf_a
	mkdir -p two/bin
	LC_ALL=C sed 's/leaf_a/leaf_z/g' one/bin/app >two/bin/app
	run 0 pmclog-archive log -r two -o two.tgz
	run 0 pmcgraph -f folded one.tgz two.tgz one.tgz
	printf '%s\n' 'leaf_a 2' 'leaf_z 1' | is out
}

test_an_archive_that_lacks_the_file_does_not_borrow_it() {
	packed one pie leaf_a
	mkdir empty
	run 0 pmclog-archive log -r empty -o none.tgz
	for order in 'one.tgz none.tgz' 'none.tgz one.tgz'; do
		# shellcheck disable=SC2086 # two names
		run 0 pmcgraph -f folded $order
		has out 'leaf_a 1'
	done
}
