// SPDX-License-Identifier: GPL-2.0
#include <linux/module.h>

MODULE_DESCRIPTION("Kernel work of known count and length");
MODULE_LICENSE("GPL");
