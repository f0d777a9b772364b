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
