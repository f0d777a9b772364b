# shellcheck shell=sh
# The cache of sampled files, which gives names after a rebuild.
# shellcheck disable=SC2119 # most calls need no arguments
. "$TOP/tests/recording.sh"

# recorded [FLAG]...: the file log is of ./split, which then has another name for ten().
recorded() {
	export PMCKIT_CACHE="$PWD/cache"
	portable_workload "$@"
	record ./split child 3000
	build split -pie -Dten=renamed "$@"
}

rebuilt() {
	recorded "$@"
	stacks
	has stacks 'main;ten'
	lacks err stale
	mv log base
	record ./split child 3000
	run 0 pmcgraph log --base base --no-inlines
	has out ' ten'
	has out ' renamed'
	run 0 pmclog-archive base -o packed.tar
	rm -r cache
	run 0 pmcgraph packed.tar -f folded
	has out 'main;ten'
	run 0 pmcgraph base -f folded
	has err 'split is a stale build'
	lacks out renamed
}

report "record, rebuild, record and compare" rebuilt -Wl,--build-id=sha1
report "the same with no build id" rebuilt -Wl,--build-id=none

test_a_copy_of_a_file_with_no_build_id_is_known_by_its_checksum() {
	portable_workload -Wl,--build-id=none
	record ./split child 3000
	mkdir -p "root$(pwd -P)"
	cp split "root$(pwd -P)"
	stacks -r root
	has stacks 'main;ten'
	sed s/thirty/THIRTY/ split >"root$(pwd -P)/split"
	stacks -r root
	has err 'a different size or checksum'
	lacks stacks 'main;ten'
	stacks -r root --trust-files
	has stacks 'main;ten'
}

test_a_separate_debug_file_is_kept_too() {
	needs objcopy
	export PMCKIT_CACHE="$PWD/cache"
	portable_workload
	objcopy --only-keep-debug split split.debug
	objcopy -S --add-gnu-debuglink=split.debug split
	record ./split child 3000
	rm split split.debug
	stacks
	has stacks 'main;ten'
}

test_only_sampled_files_are_kept_and_privately() {
	export PMCKIT_CACHE="$PWD/cache"
	portable_workload
	record env LD_PRELOAD="$PWD/plugin" ./split child 3000
	find cache ! -perm 600 ! -perm 700 >open
	is open </dev/null
	kept split plugin >found
	echo split | is found
}

# kept FILE...: prints those that are in the cache.
kept() {
	for original; do
		for file in cache/*; do
			! cmp -s "$file" "$original" || echo "$original"
		done
	done
}

test_a_cache_that_others_can_write_to_is_not_used() {
	recorded
	chmod g+w cache
	stacks
	lacks stacks 'main;ten'
	record ./split child 3000
	has err 'must be a directory that only you can write to'
}

test_the_least_recently_sampled_files_make_room() {
	export PMCKIT_CACHE="$PWD/cache"
	portable_workload
	mkdir -m 700 cache
	dd if=/dev/zero of=cache/00000001 bs=1k count=90 2>/dev/null
	cp cache/00000001 cache/notes.txt
	echo newer >cache/00000002
	touch -a -t 200001010000 cache/00000001 cache/notes.txt
	run 0 pmclog-record -O log --cache-size 100K -P cpu-clock,usr ./split child 3000
	[ ! -e cache/00000001 ] || fail "the oldest file is still there"
	[ -e cache/00000002 ] || fail "a newer file was removed"
	[ -e cache/notes.txt ] || fail "a file of the user's was removed"
	kept split >found
	echo split | is found
}

test_the_cache_is_under_the_home_unless_it_is_turned_off() {
	portable_workload
	mkdir home
	export HOME="$PWD/home"
	unset XDG_CACHE_HOME
	record ./split child 1000
	[ ! -e home/.cache ] || fail "an empty PMCKIT_CACHE made a cache"
	unset PMCKIT_CACHE
	record ./split child 1000
	export XDG_CACHE_HOME="$PWD/other"
	record ./split child 1000
	for cache in home/.cache/pmckit other/pmckit; do
		[ -n "$(ls $cache)" ] || fail "$cache is empty"
	done
}

test_under_sudo_the_cache_is_the_callers_and_has_no_file_of_roots() {
	portable_workload
	open_to_nobody
	chmod 600 plugin
	waiting 1000
	export SUDO_UID=65534 SUDO_GID=65534 PMCKIT_CACHE="$PWD/cache"
	attach -t "$target"
	: >go
	wait "$recorder"
	find cache ! -user 65534 >foreign
	is foreign </dev/null
	kept split plugin >found
	echo split | is found
}

test_the_heap_recorder_fills_it_too() {
	export PMCKIT_CACHE="$PWD/cache"
	cat >grow.c <<-END
		#include <stdlib.h>
		void *volatile p;
		__attribute__((noinline)) void grow(void) { p = malloc(1 << 26); }
		int main(void) { grow(); return 0; }
	END
	cc -o grow grow.c
	run 0 pmclog-record -O log --allocations ./grow
	rm grow
	run 0 pmcgraph log -f folded
	has out 'main;grow'
}
