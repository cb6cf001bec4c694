// SPDX-License-Identifier: GPL-2.0
/*
 * The kernel side is one translation unit, so that the engine is inlined into each hook. The
 * Makefile adds every file of classes/ to it.
 */
#include "bpf/queries.h"
