/* SPDX-License-Identifier: GPL-2.0 */
/* Copying the frames of atoms that have entered and not left, as they were at some instant. */
#pragma once

#include "collect/tracer.h"

struct open_atom {
	uint64_t start_ns;
	uint64_t key;
	uint64_t cpu_ns;
	uint32_t row; /* 0 for a thread that is marked for adoption */
	int cpu;
	uint8_t class;
	uint8_t flags;
	/* its thread's own records say for certain whether it is still under way */
	bool ask_thread;
	bool parked;
	struct task thread;
};

struct open_atoms {
	struct open_atom *all;
	size_t count;
};

/* Both give a sorted list without repeats, whose atoms are to be freed. */
struct open_atoms frames_on_cpus(const struct tracer *tracer, uint64_t now_ns);
struct open_atoms frames_anywhere(const struct tracer *tracer, uint64_t now_ns);

bool frames_include(const struct open_atoms *atoms, const struct open_atom *atom);
