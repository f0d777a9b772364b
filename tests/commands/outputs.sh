# shellcheck shell=sh
# An output appears whole or not at all, and costs the user no file.

test_a_full_disk_is_an_error() {
	for command in pmclog-print pmclog-json 'pmcgraph -f flame'; do
		# shellcheck disable=SC2086 # a command and its options
		run 74 $command "$DEMO" -o /dev/full
		has err '/dev/full: cannot write: No space left on device'
		run 74 sh -c "$command \"\$1\" >/dev/full" sh "$DEMO"
		has err 'standard output: cannot write: No space left on device'
	done
}

test_a_failed_write_leaves_the_old_file() {
	mkdir folder
	echo old >folder/out.svg
	for command in pmclog-json pmcgraph; do
		(
			ulimit -f 4
			run 74 "$command" "$DEMO" -o folder/out.svg
		)
		has err 'folder/out.svg: cannot write: File too large'
		echo old | is folder/out.svg
		expect "$(ls -A folder)" = out.svg
	done
}

test_a_place_that_cannot_take_a_file_is_an_error() {
	run 73 pmcgraph "$DEMO" -o absent/out.svg
	has err 'absent/out.svg: cannot create: No such file or directory'
	mkdir folder.svg
	run 73 pmcgraph "$DEMO" -o folder.svg
	has err 'folder.svg: cannot create: Is a directory'
}

test_the_log_and_elf_files_are_never_replaced() {
	cp "$DEMO" log
	cp "$ROOT/bin/pie" pie
	ln log same
	run 73 pmcgraph log -o same
	has err 'same: is the log that is being read'
	run 73 sh -c 'pmclog-print log >>log'
	run 73 pmclog-json log -o pie
	has err 'pie: is an ELF file'
	cmp log "$DEMO"
	cmp pie "$ROOT/bin/pie"
}

test_a_replaced_file_keeps_its_links_and_mode() {
	echo old >real.svg
	chmod 640 real.svg
	ln -s real.svg link.svg
	run 0 pmcgraph "$DEMO" -o link.svg
	expect -L link.svg
	has real.svg '<svg'
	expect "$(find real.svg -perm 640)" = real.svg
}

test_a_reader_that_stops_early_causes_no_message() {
	pmclog-json "$DEMO" 2>err | head -n 1 >out
	has out '"initialize"'
	is err </dev/null
}
