# shellcheck shell=sh
# Files from a debuginfod server, which each test runs on the loopback address.

# serve FILE...: sets DEBUGINFOD_URLS. The server logs its requests to the file requests.
serve() {
	needs python3
	needs debuginfod-find
	mkdir -p site/buildid/"$(build_id "$1")"
	for file; do
		case $file in *.debug) kind=debuginfo ;; *) kind=executable ;; esac
		cp "$file" "site/buildid/$(build_id "$1")/$kind"
	done
	python3 -u -m http.server 0 --bind 127.0.0.1 --directory site >banner 2>requests &
	trap 'kill $!' EXIT
	await grep -q port banner
	DEBUGINFOD_URLS=http://127.0.0.1:$(sed -n 's/.* port \([0-9]*\).*/\1/p' banner)
	export DEBUGINFOD_URLS DEBUGINFOD_CACHE_PATH="$PWD/cache" no_proxy=127.0.0.1
}

# sampled [LINE]...: root/bin/app is a stripped copy of gcc5, with a sample in work().
sampled() {
	needs_dwarf_5
	mkdir -p root/bin
	cp "$FORMS/bin/stripped" root/bin/app
	printf '%s\n' "$(opening)" "$@" "$(form app gcc5)" \
		'callchain flags=1 pid=1 pcs=work.1-1' | mklog >log
	# shellcheck disable=SC2034 # stacks_are reads it
	ROOT=root
}

test_a_debug_file_is_downloaded_only_if_the_variable_is_set() {
	sampled
	serve "$FORMS/debug/gcc5.debug"
	echo 'app+0x2c0 1' | (unset DEBUGINFOD_URLS && stacks_are)
	is requests </dev/null
	echo 'work;shared 1' | stacks_are
	has requests "/buildid/$(build_id root/bin/app)/debuginfo"
}

test_a_local_debug_file_comes_first() {
	sampled
	serve "$FORMS/debug/gcc5.debug"
	cp "$FORMS/debug/gcc5.debug" root/bin/app.debug
	echo 'work;shared 1' | stacks_are
	is requests </dev/null
}

test_a_missing_program_is_downloaded_by_its_logged_id() {
	sampled "$(note "build-id=$(build_id "$FORMS/bin/gcc5") /bin/app")"
	serve "$FORMS/bin/stripped" "$FORMS/debug/gcc5.debug"
	rm root/bin/app
	echo 'work;shared 1' | stacks_are
	has requests executable
}

test_a_download_of_another_build_gives_no_names() {
	sampled
	serve "$FORMS/bin/stripped" "$FORMS/debug/gcc4.debug"
	echo 'app+0x2c0 1' | stacks_are
	has err 'another build'
}

test_a_server_that_is_down_is_reported() {
	sampled
	serve "$FORMS/debug/gcc5.debug"
	trap - EXIT
	kill $!
	wait $! || :
	echo 'app+0x2c0 1' | stacks_are
	has err 'a download from DEBUGINFOD_URLS failed'
}
