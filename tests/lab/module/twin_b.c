// SPDX-License-Identifier: GPL-2.0
#define FUNCTION twin_b_item
#include "twin.h"
