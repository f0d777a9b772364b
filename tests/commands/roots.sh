# shellcheck shell=sh
# Where files are sought, and which are not believed.

# A sample in plug_a_inner, of a library that the log calls PATH.
log_with() {
	mklog >log <<-END
		$(opening)
		map_in pid=1 start=0x5001000 text=$1
		callchain flags=1 pid=1 pcs=0x50012e4
	END
	mkdir -p root/lib
	LIBRARY=$ROOT/lib/plug_a.so ROOT=root
}

test_roots_are_tried_in_order() {
	log_with /lib/x.so
	mkdir -p second/lib
	cp "$LIBRARY" second/lib/x.so
	echo 'plug_a_inner 1' | stacks_are -r second
	cp "${LIBRARY%a.so}b.so" root/lib/x.so
	echo 'plug_b_inner 1' | stacks_are -r second
}

test_with_no_root_files_are_this_machines() {
	log_with "$ROOT/lib/plug_a.so"
	run 0 pmcgraph log -f folded
	echo 'plug_a_inner 1' | is out
}

test_an_absolute_link_is_followed_inside_the_root() {
	log_with /lib/x.so
	ln -s "$LIBRARY" root/lib/x.so
	echo 'x.so+0x2e4 1' | stacks_are
	ln -sf /real.so root/lib/x.so
	cp "$LIBRARY" root/real.so
	echo 'plug_a_inner 1' | stacks_are
}

test_a_path_cannot_climb_out_of_the_root() {
	log_with /lib/../../x.so
	cp "$LIBRARY" x.so
	ROOT=$PWD/root
	echo 'x.so+0x2e4 1' | stacks_are
	log_with /lib/x.so
	ln -s ../../x.so root/lib/x.so
	ROOT=$PWD/root
	echo 'x.so+0x2e4 1' | stacks_are
}

# refused CAUSE
refused() {
	echo 'x.so+0x2e4 1' | stacks_are
	has err "1 sample in /lib/x.so: root/lib/x.so $1"
	rm -r root/lib/x.so
}

test_a_file_that_cannot_be_the_image_gives_no_names() {
	log_with /lib/x.so
	echo text >root/lib/x.so
	refused 'is not an ELF file'
	head -c 100 "$LIBRARY" >root/lib/x.so
	refused 'is not an ELF file'
	mkfifo root/lib/x.so
	refused 'is not an ELF file'
	ln -s x.so root/lib/x.so
	refused 'cannot be read: Too many'
	cp "$TOP/testdata/roots/arm64/lib/libwork.so.1" root/lib/x.so
	refused 'is for another architecture'
	cp "$TOP/testdata/roots/amd64/bin/pde" root/lib/x.so
	refused 'is another build'
}

test_a_kernel_directory_comes_first() {
	mklog >log <<-END
		$(opening)
		$(kernel)
		map_in pid=-1 start=0xffffffff82600000 text=/boot/kernel/pf.ko
		callchain pcs=0xffffffff82600004,fork_exit
	END
	echo 'fork_exit;pf.ko+0x4 1' | stacks_are
	mkdir built
	cp "$ROOT/boot/kernel/if_demo.ko" built/pf.ko
	echo 'fork_exit;demo_rx 1' | stacks_are -k built
}

test_an_absolute_kernel_directory_may_lie_in_the_root() {
	mklog >log <<-END
		$(opening)
		map_in pid=-1 start=0xffffffff82600000 text=/usr/obj/if_port.ko
		callchain pcs=0xffffffff82600004
	END
	echo 'demo_rx 1' | stacks_are -k /boot/modules
}

test_a_directory_that_is_not_there_is_an_error() {
	log_with /lib/x.so
	run 66 pmcgraph log -r absent
	has err '-r absent: No such file or directory'
	run 66 pmcgraph log -k log
	has err '-k log: Not a directory'
}

test_a_bare_module_is_sought_beside_the_kernel() {
	mkdir -p root/boot/test root/boot/kernel root/boot/modules
	cp "$ROOT/boot/kernel/if_demo.ko" root/boot/test/a.ko
	cp "$ROOT/boot/kernel/inlined.ko" root/boot/kernel/a.ko
	cp "$ROOT/boot/kernel/if_demo.ko" root/boot/modules/b.ko
	mklog >log <<-END
		$(opening)
		map_in pid=-1 start=0xffffffff80200000 text=/boot/test/kernel
		map_in pid=-1 start=0xffffffff82600000 text=a.ko
		map_in pid=-1 start=0xffffffff82700000 text=b.ko
		callchain pcs=0xffffffff82600004,0xffffffff82700034
	END
	ROOT=root
	echo 'demo_intr;demo_rx 1' | stacks_are
}

test_a_mapped_path_lies_in_a_root_or_is_one() {
	log_with /jails/www/lib/x.so
	cp "$LIBRARY" root/lib/x.so
	echo 'x.so+0x2e4 1' | stacks_are --map-path /jails/w=/
	echo 'plug_a_inner 1' | stacks_are --map-path /jails/db=/lib --map-path /jails/www/=/
	run 0 pmcgraph log -f folded --map-path /jails/www=root
	echo 'plug_a_inner 1' | is out
	mkdir jail
	log_with /jails/www/../root/lib/x.so
	run 0 pmcgraph log -f folded --map-path /jails/www=jail
	echo 'x.so+0x2e4 1' | is out
	run 64 pmcgraph log --map-path /jails/www
	has err 'takes FROM=TO'
	run 66 pmcgraph log --map-path /jails/www=absent
	has err '--map-path /jails/www=absent: No such file or directory'
}

test_release_tarballs_are_roots() {
	cp "$TOP/testdata/cases/split-debug.pmclog" log
	tar -cJf base.txz -C "$ROOT" ./bin ./lib ./libexec
	tar -czf base-dbg.tgz -C "$ROOT" ./usr/lib/debug
	ROOT=base.txz
	stacks_are -r base-dbg.tgz <"$TOP/testdata/cases/split-debug.folded"
	run 73 pmcgraph log -r base.txz -o base.txz -f top
	has err 'base.txz: is also being read as a root'
}

# large_tarball PROGRAM: root.tgz, with that as /bin/pie behind a link, and enough to be kept.
large_tarball() {
	mkdir -p files/bin
	cp "$TOP/testdata/roots/amd64$1" files/bin/real
	ln -sf real files/bin/pie
	dd if=/dev/zero of=files/filler bs=1048576 count=17 2>/dev/null
	tar -czf root.tgz -C files .
}

test_a_large_tarball_is_unpacked_once() {
	printf '%s\n' "$(opening)" "$(pie 1 /bin/pie 0x5000000)" \
		'callchain flags=1 pid=1 pcs=leaf_a,main' | mklog >log
	large_tarball /bin/pie
	run 0 env PMCKIT_CACHE=cache pmcgraph log -r root.tgz -f folded
	run 0 env PMCKIT_CACHE=cache TMPDIR=absent pmcgraph log -r root.tgz -f folded
	echo 'main;leaf_a 1' | is out
	find cache -perm -040 -o -perm -004 >readable
	is readable </dev/null

	copy=$(echo cache/tarballs/*)
	for damage in 1 30; do # in the mark, and in the index
		printf '\377\377\377\377\377\377\377\377' |
			overwrite "$copy" $(($(wc -c <"$copy") - 8 - damage))
		run 0 env PMCKIT_CACHE=cache pmcgraph log -r root.tgz -f folded
		echo 'main;leaf_a 1' | is out
	done

	large_tarball /lib/libwork.so.1
	run 0 env PMCKIT_CACHE=cache pmcgraph log -r root.tgz -f folded
	lacks out leaf_a
}

test_links_in_a_tarball_stay_inside_it() {
	log_with /lib/x.so
	mkdir root/boot root/real
	cp "$LIBRARY" root/real/first.so
	ln root/real/first.so root/real/second.so
	ln -s ../../../real root/lib/up
	ln -s /lib/up/second.so root/lib/x.so
	tar -cf root.tar -C root real/first.so real/second.so lib
	ROOT=root.tar
	echo 'plug_a_inner 1' | stacks_are
	ln -sf "$LIBRARY" root/lib/x.so
	tar -cf root.tar -C root .
	echo 'x.so+0x2e4 1' | stacks_are
	has err 'not found at root.tar/lib/x.so'
}

test_a_kernel_directory_may_lie_in_a_tarball() {
	printf '%s\n' "$(opening)" 'map_in pid=-1 start=0xffffffff82600000 text=/a/if_port.ko' \
		'callchain pcs=0xffffffff82600004' | mklog >log
	tar -cf root.tar -C "$ROOT" boot/modules/if_port.ko
	ROOT=root.tar
	echo 'demo_rx 1' | stacks_are -k /boot/modules
}

test_what_is_no_sound_tarball_is_an_error() {
	tar -cf - -C "$ROOT" . | head -c 30000 >short.tar
	mkfifo fifo
	run 65 pmcgraph "$DEMO" -r short.tar
	has err '-r short.tar: the tarball is cut short or damaged'
	for file in "$DEMO" fifo; do
		run 66 pmcgraph "$DEMO" -r "$file"
		has err 'is neither a directory nor a tarball'
	done
}
