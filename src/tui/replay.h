/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The player for a saved file. It remembers only the offset of each interval, and reads an interval
 * again when it is needed, so a long file does not fill memory.
 */
#pragma once

#include "tui/player.h"

struct player *replay_open(struct feed *feed);
