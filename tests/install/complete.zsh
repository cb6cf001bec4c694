# SPDX-License-Identifier: GPL-2.0
# Types a line and Tab into a real zsh, and prints each match as <match>...</match>.
# Usage: zsh -f complete.zsh DIRECTORY LINE

if [[ -o interactive ]]; then
	fpath=($1 $fpath)
	autoload -U compinit && compinit -u -d $1/../dump
	compadd() {
		local -a matches
		# Calls that only test for matches are not offers.
		if [[ ${@[1,(i)(-|--)]} != *-(O|A|D)\ * ]]; then
			builtin compadd -O matches "$@"
			(($#matches)) && print -rl -- "<match>"${^matches}"</match>"
		fi
		builtin compadd "$@"
	}
	finish() { print '<done>' }
	comppostfuncs=(finish)
	return
fi

zmodload zsh/zpty
zpty shell TERM=dumb zsh -f -i
zpty -w shell "source ${(q)0} ${(q)1}; print '<ready''>'"
zpty -r shell output '*<ready>*'
zpty -w -n shell $2$'\t'
zpty -r shell output '*<done>*'
zpty -d shell
print -r -- $output
