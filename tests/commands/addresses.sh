# shellcheck shell=sh
# Which image an address belongs to, where testdata/cases has no such log.

user="callchain flags=1"

test_an_address_between_functions_has_no_name() {
	mklog >log <<-END
		$(opening)
		$(pie 1 /bin/pie 0x5000000)
		$user pid=1 pcs=0x5001375,main
		$user pid=1 pcs=0x5001376,main
	END
	stacks_are <<-END
		main;leaf_a 1
		main;pie+0x1376 1
	END
}

test_samples_in_no_image_still_count() {
	mklog >log <<-END
		$(opening)
		$(pie 1 /bin/pie 0x5000000)
		$user pid=1 pcs=0x5100000
		$user pid=2 pcs=leaf_a
		$user pid=1
	END
	echo '[unknown] 3' | stacks_are
}

test_dynsym_serves_when_symtab_is_gone() {
	mkdir -p stripped/lib
	cp "$ROOT/lib/plug_a.so" stripped/lib
	strip stripped/lib/plug_a.so
	mklog >log <<-END
		$(opening)
		$(library 1 /lib/plug_a.so 0x5000000)
		$user pid=1 pcs=plug_a_inner,plug_a_work
	END
	ROOT=stripped
	echo 'plug_a_work;plug_a.so+0x12e4 1' | stacks_are
}

test_a_map_out_ends_a_mapping() {
	mklog >log <<-END
		$(opening)
		$(library 1 /lib/plug_a.so 0x5000000)
		$user pid=1 pcs=plug_a_inner count=2
		map_out pid=1 start=0x5000000 end=0x5004000
		$user pid=1 pcs=plug_a_inner
	END
	stacks_are <<-END
		plug_a_inner 2
		[unknown] 1
	END
}

test_an_unloaded_module_gives_no_name() {
	mklog >log <<-END
		$(opening)
		let module=0xffffffff82600000
		callchain pcs=module+4 count=2
		map_in pid=-1 start=module text=/boot/kernel/if_demo.ko
		map_out pid=-1 start=module end=module+0x1000
		callchain pcs=module+4
	END
	stacks_are <<-END
		demo_rx 2
		[unknown] 1
	END
}

test_a_library_loaded_later_does_not_name_earlier_samples() {
	mklog >log <<-END
		$(opening)
		$(pie 1 /bin/pie 0x5000000)
		$user pid=1 pcs=0x60012e4
		$(library 1 /lib/plug_a.so 0x6000000)
		$user pid=1 pcs=0x60012e4 count=2
	END
	stacks_are <<-END
		[unknown] 1
		plug_a_inner 2
	END
}

test_a_pid_used_again_with_no_fork_starts_empty() {
	mklog >log <<-END
		$(opening)
		$(pie 1 /bin/pie 0x5000000)
		sysexit pid=1
		$user pid=1 pcs=leaf_a count=2
		$(library 1 /lib/plug_a.so 0x6000000)
		$user pid=1 pcs=plug_a_inner,leaf_a+1
	END
	stacks_are <<-END
		leaf_a 2
		[unknown];plug_a_inner 1
	END
}

test_a_second_log_has_maps_of_its_own() {
	mklog >log <<-END
		$(opening)
		$(pie 1 /bin/pie 0x5000000)
		$user pid=1 pcs=leaf_a count=2
		$(opening)
		$user pid=1 pcs=leaf_a
	END
	stacks_are <<-END
		leaf_a 2
		[unknown] 1
	END
}
