# Turns the rows of help.awk into completions for zsh. The plain form comes last.

function action_of(kind) {
	if (sub(/^one:/, "", kind))
		return "(" kind ")"
	if (sub(/^list:/, "", kind))
		return "_sequence compadd - " kind
	return kind == "file" ? "_files" : kind == "folder" ? "_files -/" : " "
}

function close_form() {
	if (operand == "command")
		print "\t\t'(-)*:: :_normal'\n\t;;"
	else if (form == "" && forms != "")
		print "\t\t'1:form:(" substr(forms, 2) ")'\n\t;;"
	else
		print "\t\t'*:log:_files'\n\t;;"
}

BEGIN { print "#compdef " command "\n\ncase $CURRENT:$words[2] in" }

$1 == "form" {
	if (NR > 1)
		close_form()
	form = $2
	operand = $3
	if (form == "")
		print "*)"
	else {
		print "<3->:" form ")\n\tshift words\n\t((CURRENT--))"
		forms = forms " " form
	}
	print "\t_arguments -s -S " (operand == "command" ? "-A '-*' " : "") ": \\"
}

$1 == "option" {
	gsub(/[][\\:]/, "\\\\&", $5)
	gsub(/'/, "'\\''", $5)
	count = split($2, flags, " ")
	for (i = 1; i <= count; i++)
		print "\t\t'*" flags[i] ($3 == "" ? "" : flags[i] ~ /^--/ ? "=" : "+") "[" $5 "]" \
		    ($3 == "" ? "" : ":" $3 ":" action_of($4)) "' \\"
}

END {
	close_form()
	print "esac"
}
