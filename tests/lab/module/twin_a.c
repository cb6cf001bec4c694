// SPDX-License-Identifier: GPL-2.0
#define FUNCTION twin_a_item
#include "twin.h"
