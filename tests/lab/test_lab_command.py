# SPDX-License-Identifier: GPL-2.0
"""Starting a command where the kernel is particular about it."""


def test_command_starts_in_a_new_time_namespace(lab):
    """Up to Linux 6.1, such a child cannot share its parent's memory, as posix_spawn()'s does."""
    assert lab.sh("/usr/bin/unshare -T kworkbpf --softirq -o /dev/null -- echo ran") == "ran\n"
