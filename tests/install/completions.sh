# shellcheck shell=sh disable=SC2119
# The completions, by pressing Tab in the shells themselves.
. "$TOP/tests/installing.sh"

# Each row is what is typed, with ^ for Tab, and what the command must then get.
typing() {
	cat <<-END
		pmcgraph --no-id^               | pmcgraph --no-idle
		pmcgraph ru^ -f fol^            | pmcgraph run 1.pmclog -f folded
		pmcgraph --format=callg^        | pmcgraph --format=callgrind
		pmcgraph --by ima^ -r ru^       | pmcgraph --by image -r run 1.pmclog
		pmcgraph --split cpu,thr^       | pmcgraph --split cpu,thread
		pmcgraph --labels no^           | pmcgraph --labels none
		pmcgraph --title ru^            | pmcgraph --title ru
		pmclog-info --debug-dir r^x     | pmclog-info --debug-dir roots/x
		pmclog-ring --no-id^            | pmclog-ring --no-id
		pmclog-stat summ^ --to^3 ru^    | pmclog-stat summary --topk3 run 1.pmclog
		pmclog-stat -R ru^ --gm^        | pmclog-stat -R run 1.pmclog --gmon-symbols
		pmclog-record -O x symboliz^ ru^ | pmclog-record -O x symbolize run 1.pmclog
	END
}

# completes SHELL FIRST-LINE
completes() {
	needs "${1%% *}"
	install_here
	mkdir roots
	touch 'run 1.pmclog'
	{
		echo "$2"
		for command in usr/bin/*; do
			echo "${command##*/}() { echo ${command##*/} \"\$@\" >>got; }"
		done
		typing | sed 's/ *|.*//' | tr '^' '\t'
		echo exit
	} >keys
	TERM=dumb HOME=$PWD on_terminal "$1" <keys
	# zsh ends a long option that takes a value with =, and bash with a blank.
	sed 's/--topk[= ]/--topk/' got >lines
	typing | sed 's/.*| //' | is lines
}

test_bash_completes() {
	# shellcheck disable=SC2016 # bash expands it
	completes 'bash --norc -i' 'for file in usr/share/bash-completion/completions/*; do . $file; done'
}

test_zsh_completes() {
	# shellcheck disable=SC2016 # zsh expands it
	completes 'zsh -f -i' 'fpath=($PWD/usr/share/zsh/site-functions $fpath); autoload compinit; compinit -u -D'
}
