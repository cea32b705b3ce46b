# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Completion for faultline. It reads the tool's --help, so it fits whichever version is installed.

# Each option as "SHORT|LONG|ARGUMENT|CHOICES".
_faultline_options() {
	"$1" "$2" --help 2>/dev/null | awk '
		function emit(  choices) {
			if (match(help, /: [a-z0-9_-]+(, [a-z0-9_-]+)+$/))
				choices = substr(help, RSTART + 2)
			gsub(/,/, "", choices)
			if (name)
				print letter "|" name "|" argument "|" choices
			name = help = ""
		}
		/^  -/ {
			emit()
			split(substr($0, 3), column, /  +/)
			split(column[1], word, /,? /)
			long = word[1] ~ /^--/ ? 1 : 2
			letter = long == 2 ? word[1] : ""
			name = word[long]
			argument = word[long + 1]
			help = column[2]
			next
		}
		/^   / { $1 = $1; help = help " " $0; next }
		{ emit() }'
}

_faultline_offer() {
	mapfile -t COMPREPLY < <(compgen "${@:2}" -- "$1")
}

_faultline_paths() {
	compopt -o filenames 2>/dev/null
	_faultline_offer "$@"
}

# Usage: _faultline_value WORD ARGUMENT CHOICES OPTION
_faultline_value() {
	case $2 in
	FILE* | PATH) _faultline_paths "$1" -f ;;
	DIR) _faultline_paths "$1" -d ;;
	NAME) [ "$4" != --user ] || _faultline_offer "$1" -u ;;
	PID*) _faultline_offer "$1" -W "$(cd /proc && echo [0-9]*)" ;;
	*,...) _faultline_offer "${1##*,}" -P "${1%"${1##*,}"}" -W "$3" ;;
	*) _faultline_offer "$1" -W "$3" ;;
	esac
}

_faultline() {
	local tool=${1/#\~/$HOME} word=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD - 1]}
	local command=${COMP_WORDS[1]} i letter name argument choices names='' runs_program=''

	[[ $command != record && $command != top ]] || runs_program=yes
	COMPREPLY=()
	if [ "$COMP_CWORD" -eq 1 ] || [ "$command" = help ]; then
		names=$("$tool" --help | awk '/^Commands:/, /^$/ { if (/^  /) print $1 }')
		[[ $word != -* ]] || names="--help --version"
		_faultline_offer "$word" -W "$names"
		return
	fi

	for ((i = 2; i < COMP_CWORD; i++)); do
		[ "${COMP_WORDS[i]}" = -- ] || continue
		if [ "$runs_program" ] && declare -F _command_offset >/dev/null; then
			_command_offset $((i + 1))
		elif [ "$runs_program" ] && [ "$previous" = -- ]; then
			_faultline_offer "$word" -c
		else
			_faultline_paths "$word" -f
		fi
		return
	done

	# Readline makes three words of --name=value.
	[ "$word" != = ] || word=
	[ "$previous" != = ] || previous=${COMP_WORDS[COMP_CWORD - 2]}
	while IFS='|' read -r letter name argument choices; do
		if [[ $argument && ($previous == "$name" || $previous == "$letter") ]]; then
			_faultline_value "$word" "$argument" "$choices" "$name"
			return
		fi
		names+=" $name"
	done < <(_faultline_options "$tool" "$command")

	if [[ $word == -* ]]; then
		_faultline_offer "$word" -W "$names"
	elif [ "$runs_program" ]; then
		_faultline_offer "$word" -c
	else
		_faultline_paths "$word" -f
	fi
}

complete -F _faultline faultline
