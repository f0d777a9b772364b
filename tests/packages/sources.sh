# shellcheck shell=sh
# Each way to get pmckit, with the source gone before it is used.
. "$TOP/tests/installing.sh"

# A checkout of the files as they now stand.
checkout() {
	make_in "$TOP" dist BUILD="$PWD"
	tar -xzf pmckit-*.tar.gz
	mv pmckit-*/ source
}

test_the_tarball_makes_itself_again() {
	checkout
	make_in source dist
	tar -tzf source/build/pmckit-*.tar.gz >again
	tar -tzf pmckit-*.tar.gz | is again
}

test_from_a_clone_with_a_compiler_and_flags_of_ones_own() {
	checkout
	git init -q source
	git -C source add -f .
	git -C source -c user.name=test -c user.email=test@localhost commit -q -m test
	git clone -q "file://$PWD/source" clone
	printf '#!/bin/sh\necho "$*" >>%s/calls\nexec cc "$@"\n' "$PWD" >compiler
	chmod +x compiler
	make_in clone install PREFIX="$PWD/usr" CC="$PWD/compiler" CFLAGS="-O0 -DOWN_FLAG" \
		LDFLAGS=-Wl,--build-id=0x706d636b69742e31
	expect "$(grep -e ' -c ' calls | grep -c -e '-O0 -DOWN_FLAG')" = "$(find clone -name '*.d' | wc -l)"
	lacks calls -O2
	for file in usr/bin/* usr/lib/*.so; do
		readelf -n "$file" >notes
		has notes 706d636b69742e31
	done
	git -C clone status --short >changed
	is changed </dev/null
	rm -rf source clone
	main_commands_work usr/bin
}

test_from_a_debian_package_of_the_tarball() {
	command -v dpkg-deb >/dev/null || skip "this is not Debian"
	checkout
	DEB_BUILD_OPTIONS=noopt make_in source deb
	dpkg-deb -x source/build/pmckit_*.deb unpacked
	dpkg-deb -f source/build/pmckit_*.deb Depends >depends
	has depends libdwarf
	rm -r source
	main_commands_work unpacked/usr/bin
	probe_is_found unpacked/usr/bin
	expect -e unpacked/usr/share/man/man1/pmcgraph.1.gz
	expect -e unpacked/usr/share/zsh/vendor-completions/_pmcgraph
}
