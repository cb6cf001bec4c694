/* SPDX-License-Identifier: GPL-2.0 */
/* The player for a feed that traces the running kernel. */
#pragma once

#include "tui/player.h"

struct player *live_open(struct feed *feed);
