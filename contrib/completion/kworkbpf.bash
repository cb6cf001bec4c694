# SPDX-License-Identifier: GPL-2.0
# Completion of kworkbpf for bash-completion. "make install" fills in the tables.
# shellcheck shell=bash

_kworkbpf_offer() {
	mapfile -t COMPREPLY < <(compgen -P "${2-}" -W "$1" -- "${cur#"${2-}"}")
}

_kworkbpf() {
	# shellcheck disable=SC2034 # _init_completion sets them all
	local cur prev words cword split
	local -A options=(
		# @BASH_SUBCOMMANDS@
	)
	local -A arguments=(
		# @BASH_ARGUMENTS@
	)
	local i word subcommand='' kind choices

	_init_completion -s || return
	for ((i = 1; i < COMP_CWORD; i++)); do
		word=${COMP_WORDS[i]}
		if [[ $word == -- ]]; then
			_command_offset $((i + 1))
			return
		elif [[ -n ${arguments[$word]-} ]]; then
			[[ ${COMP_WORDS[++i]} == = ]] && ((i++))
		elif [[ -z $subcommand && -n ${options[$word]-} ]]; then
			subcommand=$word
		fi
	done

	read -r kind choices <<<"${arguments[$prev]-}"
	case $kind in
	text) ;;
	file) _filedir ;;
	directory) _filedir -d ;;
	pids) _pids ;;
	choice) _kworkbpf_offer "$choices" ;;
	# Only the last item of a list is completed, and it may have a sign.
	choices) [[ $cur =~ ^(.*,)?[-+]? ]] && _kworkbpf_offer "$choices" "${BASH_REMATCH[0]}" ;;
	*)
		if [[ $split == true ]]; then
			return
		elif [[ $cur == -* && -n $subcommand ]]; then
			_kworkbpf_offer "${options[$subcommand]}"
		elif [[ $cur == -* ]]; then
			_kworkbpf_offer "${options[*]}"
		elif [[ $subcommand == diff ]]; then
			_filedir
		elif [[ -z $subcommand ]]; then
			_kworkbpf_offer "${!options[*]}"
		fi
		;;
	esac
}

complete -F _kworkbpf kworkbpf
