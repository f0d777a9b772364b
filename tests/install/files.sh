# shellcheck shell=sh
# What make install puts where, and what uninstall takes away.
. "$TOP/tests/installing.sh"

test_the_installed_commands_work_wherever_they_lie() {
	install_here
	mv usr "moved here"
	main_commands_work "moved here/bin"
	probe_is_found "moved here/bin"
}

test_the_recorder_carries_no_format_of_pmcgraph() {
	nm "$BUILD/bin/pmcgraph" >symbols
	has symbols flame_show
	nm "$BUILD/bin/pmclog-record" >symbols
	lacks symbols flame_show
}

test_the_probe_is_found_in_any_folder_of_libraries() {
	install_here LIBDIR="$PWD/usr/lib/machine"
	probe_is_found usr/bin
}

test_a_stage_has_no_trace_of_itself() {
	install_here PREFIX=/opt/pmckit DESTDIR="$PWD/it's a stage"
	expect "$(ls "it's a stage")" = opt
	find "it's a stage" -type l -exec readlink {} + >links
	find "it's a stage" -name '*.pc' -exec cat {} + >settings
	has settings prefix=/opt/pmckit
	lacks settings stage
	lacks links /
}

test_everyone_may_read_what_is_installed() {
	umask 077
	install_here
	find usr ! -type l \( ! -perm -444 -o -perm -002 -o -type d ! -perm -111 \) >hidden
	is hidden </dev/null
}

test_uninstall_takes_all_of_ours_and_nothing_else() {
	mkdir -p usr/bin usr/include
	touch usr/bin/pmcstat usr/include/pmclog.h
	install_here LIBDIR="$PWD/usr/lib64"
	make_in "$TOP" uninstall PREFIX="$PWD/usr" LIBDIR="$PWD/usr/lib64"
	listing usr >left
	printf '%s\n' bin/pmcstat include/pmclog.h | is left
	find usr -type d -name 'pmc*' >folders
	is folders </dev/null
}

test_a_relative_prefix_is_refused() {
	(install_here PREFIX=usr) 2>err && fail "it was taken"
	has err 'usr/bin: is not an absolute path'
	expect ! -e "$TOP/usr"
}

test_no_file_has_the_name_of_one_of_freebsd() {
	install_here
	listing usr | grep -E '^include/[^/]*$|/(libpmc|libpmcstat|pmc|pmclog|pmcstat|pmcannotate)(\.[0-9aso.]*)?$' \
		>taken || true
	is taken </dev/null
}

test_the_port_lists_what_is_installed() {
	install_here PKGCONFIGDIR="$PWD/usr/libdata/pkgconfig"
	listing usr | grep -v ^share/doc/ | sed '/^share\/man/s/$/.gz/' |
		is "$TOP/compat/port/pkg-plist"
	run 0 pmcgraph --version
	has out "(pmckit) $(sed -n 's/^DISTVERSION=.//p' "$TOP/compat/port/Makefile")"
}

test_the_installed_pages_link_only_to_what_is_there() {
	install_here
	cd usr/share/doc/pmckit || return
	has recording.md 'pmclog-record(1)'
	cat ./*.md | grep -o ']([^)#:]*[)#]' | sed 's/^..//; s/.$//' | sort -u >"$OLDPWD/links"
	has "$OLDPWD/links" addresses.md
	while read -r link; do
		[ -e "${link:-.}" ] || fail "$link is not installed"
	done <"$OLDPWD/links"
}
