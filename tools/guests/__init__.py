# SPDX-License-Identifier: GPL-2.0
"""Stock Debian kernels under QEMU: what tools/lab and tests/lab share."""
