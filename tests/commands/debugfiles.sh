# shellcheck shell=sh
# Where debug files are found, and which are not believed.
RIGHT=$FORMS/debug/gcc5.debug
OTHER=$FORMS/debug/gcc4.debug

# stripped FORM: root/bin/app is that copy of gcc5, with a sample in work().
stripped() {
	mkdir -p root/bin
	cp "$FORMS/bin/$1" root/bin/app
	printf '%s\n' "$(opening)" "$(form app gcc5)" \
		'callchain flags=1 pid=1 pcs=work.1-1' | mklog >log
	# shellcheck disable=SC2034 # stacks_are reads it
	ROOT=root
}

put() {
	mkdir -p "$(dirname "$2")"
	cp "$1" "$2"
}

# is_found [OPTION]...: the right debug file gives the names.
is_found() {
	if reads_dwarf_5; then
		echo 'work;shared 1' | stacks_are "$@"
		lacks err warning
	else
		echo 'work 1' | stacks_are "$@"
	fi
}

# found_at PATH [OPTION]...
found_at() {
	put "$RIGHT" "$1"
	place=$1
	shift
	is_found "$@"
	rm "$place"
	echo 'app+0x2c0 1' | stacks_are "$@"
}

by_build_id() {
	build_id "$RIGHT" | sed 's|\(..\)\(.*\)|.build-id/\1/\2.debug|'
}

test_the_places_under_a_root() {
	stripped stripped
	found_at root/usr/lib/debug/bin/app.debug
	found_at "root/usr/lib/debug/$(by_build_id)"
	found_at root/bin/app.symbols
	found_at second/usr/lib/debug/bin/app.debug -r second
}

test_the_places_of_a_link() {
	stripped linked
	found_at root/bin/gcc5.debug
	found_at root/bin/.debug/gcc5.debug
	found_at root/usr/lib/debug/bin/gcc5.debug
}

test_the_places_in_a_debug_dir() {
	stripped stripped
	found_at dir/app.debug --debug-dir dir
	found_at dir/bin/app.debug --debug-dir dir
	found_at "dir/$(by_build_id)" --debug-dir dir
	run 66 pmcgraph log --debug-dir absent
	has err '--debug-dir absent: No such file or directory'
}

test_the_debug_file_is_that_of_a_links_target() {
	stripped stripped
	mv root/bin/app root/bin/app.1
	ln -s app.1 root/bin/app
	found_at root/usr/lib/debug/bin/app.1.debug
}

test_a_file_with_no_section_headers_has_one_too() {
	stripped no-sections
	found_at root/usr/lib/debug/bin/app.debug
}

# refused CAUSE
refused() {
	echo 'app+0x2c0 1' | stacks_are -q
	has err "warning: root/usr/lib/debug/bin/app.debug is not used as a debug file: $1"
}

test_one_of_another_build_is_not_used() {
	stripped stripped
	put "$OTHER" root/usr/lib/debug/bin/app.debug
	refused 'its build id differs'
	put "$RIGHT" root/bin/app.symbols
	is_found
}

test_one_with_another_crc_is_not_used() {
	stripped linked
	put "$RIGHT" root/usr/lib/debug/bin/app.debug
	echo >>root/usr/lib/debug/bin/app.debug
	refused 'its CRC differs'
}

test_with_neither_id_nor_link_the_code_must_lie_alike() {
	stripped no-id
	put "$FORMS/bin/clang5" root/usr/lib/debug/bin/app.debug
	refused 'its code differs'
	found_at root/usr/lib/debug/bin/app.debug
}

test_one_that_is_cut_short_costs_only_its_names() {
	stripped stripped
	mkdir -p root/usr/lib/debug/bin
	head -c 3000 "$RIGHT" >root/usr/lib/debug/bin/app.debug
	refused 'it is damaged'
}

test_a_fifo_is_not_opened() {
	stripped stripped
	mkfifo root/bin/app.debug
	echo 'app+0x2c0 1' | stacks_are
}

test_a_kernel_directory_has_its_debug_files_beside_it() {
	needs_dwarf_5
	put "$FORMS/boot/kernel/split.ko" obj/parts.ko
	printf '%s\n' "$(opening)" 'map_in pid=-1 start=0xffffffff82600000 text=parts.ko' \
		'callchain pcs=0xffffffff82600000' | mklog >log
	echo 'from_header 1' | stacks_are -k obj --lines
	put "$FORMS/debug/parts.ko.debug" obj/parts.ko.debug
	echo 'from_header (parts.h:4) 1' | stacks_are -k obj --lines
}

# The program is this machine's, and is not in the root.
test_a_root_of_debug_files_costs_no_names() {
	mkdir debug
	cp "$FORMS/bin/no-dwarf" app
	cp "$FORMS/bin/gcc4" other
	mklog >log <<-END
		$(opening)
		$(form app gcc5 | sed "s|text=/bin|text=$PWD|")
		callchain flags=1 pid=1 pcs=work.1-1
		$(form other gcc4 | sed "s|text=/bin|text=$PWD|")
		callchain flags=1 pid=1 pcs=work
	END
	run 0 pmcgraph log -f folded --trust-files --no-inlines
	echo 'work 2' | is out
	put "$RIGHT" "debug/usr/lib/debug$PWD/app.debug"
	tar -cf debug.tar -C debug .
	for root in debug debug.tar; do
		run 0 pmcgraph log -f folded --trust-files -r $root
		has err 'all 2 samples have a named function'
		! reads_dwarf_5 || has out 'work;shared 1'
	done
}
