#compdef kworkbpf
# SPDX-License-Identifier: GPL-2.0
# Completion of kworkbpf for zsh. "make install" fills in the tables.

local -a subcommands=(
	# @ZSH_SUBCOMMANDS@
)
# Pairs: the subcommands that take an option, and the option.
local -a table=(
	# @ZSH_OPTIONS@
)
local -a specs before=("${(@)words[2,CURRENT-1]}") names=(${subcommands%%:*})
local subcommand=${${before:*names}[1]} takers spec
local -i dashes=${before[(ie)--]}

if ((dashes <= $#before)); then
	shift $((dashes + 1)) words
	((CURRENT -= dashes + 1))
	_normal
	return
fi

for takers spec in $table; do
	[[ -z $subcommand || $takers == *" $subcommand "* ]] && specs+=($spec)
done
[[ $subcommand == diff ]] && specs+=('2:report before:_files' '3:report after:_files')
_arguments -s $specs '1:subcommand:{_describe subcommand subcommands}'
