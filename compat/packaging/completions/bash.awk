# Turns the rows of help.awk into completions for bash. The plain form comes last.

function close_form() {
	if (!is_open)
		return
	print "\t\tflags='" substr(flags, 2) "' valued='" valued " ' operand=" operand
	print "\t\tcase $previous in\n" cases "\t\tesac\n\t\t;;"
}

BEGIN {
	name = "_" command
	gsub(/-/, "_", name)
	print "# bash completion for " command "\n" name "() {"
	print "\tlocal word=$2 previous=$3 flags valued operand kind= head= i"
	print "\t[[ $previous != = ]] || previous=${COMP_WORDS[COMP_CWORD - 2]}"
	print "\tcase ${COMP_WORDS[COMP_CWORD > 1]} in"
}

$1 == "form" {
	close_form()
	is_open = 1
	flags = valued = cases = ""
	operand = $3
	print "\t" ($2 == "" ? "*" : $2) ")"
	if ($2 != "")
		forms = forms " " $2
}

$1 == "option" {
	flags = flags " " $2
	if ($3 == "")
		next
	valued = valued " " $2
	gsub(/ /, " | ", $2)
	cases = cases "\t\t" $2 ") kind='" $4 "' ;;\n"
}

END {
	close_form()
	print "\tesac"
	if (operand == "command") {
		print "\tfor ((i = 1; i < COMP_CWORD; i++)); do"
		print "\t\t[[ ${COMP_WORDS[i]} == -* ]] || kind=file"
		print "\t\t[[ $valued != *\" ${COMP_WORDS[i]} \"* ]] || ((++i))"
		print "\tdone"
	}
	print "\t[[ $kind || $word != -* ]] || kind=one:$flags"
	if (forms != "")
		print "\t[[ $kind || $COMP_CWORD != 1 ]] || kind='one:" substr(forms, 2) "'"
	print "\t[[ $kind != list:* ]] || head=${word%\"${word##*,}\"}"
	print "\tcase ${kind:-$operand} in"
	print "\tfile) compopt -o default ;;"
	print "\tfolder) compopt -o dirnames ;;"
	print "\tcommand) compopt -o default && mapfile -t COMPREPLY < <(compgen -c -- \"$word\") ;;"
	print "\t*:*) mapfile -t COMPREPLY < <(compgen -P \"$head\" -W \"${kind#*:}\" -- \"${word#\"$head\"}\") ;;"
	print "\tesac\n}"
	print "complete -F " name " " command
}
