kworkbpf(1)

; "make install" replaces each mark between at signs with a part of the program's own tables.

# NAME

kworkbpf - show where the kernel spends time on its own work

# SYNOPSIS

*kworkbpf* [_SUBCOMMAND_] [_OPTIONS_] [*--* _COMMAND_ [_ARGS_...]]

# DESCRIPTION

*kworkbpf* shows where Linux spends time on interrupts, softirqs, workqueue items and kernel threads,
how long that work waited, and who caused it. BPF programs add the figures up inside the kernel, so every
occurrence is counted and no trace file is written.

It needs Linux 5.10 or later with BTF, and root or *CAP_BPF* and *CAP_PERFMON*. Reading a saved
report needs no privilege. It pins nothing and changes no setting.

A _class_ is a kind of kernel work, a _work_ is one member of it, such as NET_RX, and an _atom_ is
one occurrence of a work. A work that another calls is a _part_ of it, and is left out of totals.
An atom's _source_ raised it, and its _task_ had the CPU before it.

*cpu*
	The time that the work itself held a CPU, without interruptions or sleep.

*run*
	The wall time from entry to exit.

*delay*
	The time from the raise to the entry. Where no raise was seen it is unknown, not zero. Its
	_holder_ is what had the CPU, or the queue, for most of that time. The timer interrupt's delay
	is how late it came: interrupts were off, or a hypervisor or the firmware paused the CPU.

# SUBCOMMANDS

The default is *top* on a terminal, and otherwise *report*. A report is printed when its time is
up, when _COMMAND_ ends, or on SIGINT, SIGTERM or SIGHUP.

@SUBCOMMANDS@
# OPTIONS

An option that only some subcommands take names them in parentheses.

@OPTIONS@
# CLASSES

@CLASSES@
# COLUMNS

These are the names for *--fields*, *--sort* and *--fail-if*.

@COLUMNS@
# CONDITIONS

The argument of *--fail-if* is [[_CLASS_*/*]_GLOB_*:*]_COLUMN_ _OPERATOR_ _LIMIT_. The operators
are <, <=, >, >=, = and !=, and a time needs its unit. It holds if it is true of any row of any
report. One that finds no figure in the whole run is an error. *--when* takes the same conditions.

# EXIT STATUS

*0*
	Done, also when stopped by a signal.

*1*
	It could not be done.

*2*
	Wrong usage.

*3*
	A *--fail-if* held.

A _COMMAND_ that fails passes on its own status instead.

# ENVIRONMENT

*NO_COLOR*
	Turns colour off.

*COLUMNS*
	The width to fit tables into.

# FILES

_/etc/default/kworkbpf_
	Sets *ARGS*, the options that kworkbpf.service gives to *serve*.

# EXAMPLES

@EXAMPLES@
# SEE ALSO

*perf-kwork*(1), *irqtop*(1), *bpftool*(8)
