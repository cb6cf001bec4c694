/* SPDX-License-Identifier: GPL-2.0 */
/* Finds the names of pods and containers in the files of the kubelet and of Docker. */
#pragma once

/*
 * Names the containers in model/container.h that have no name yet. Those that it cannot name are
 * tried again, less and less often, for a minute. A file that is missing or bad costs only a name.
 */
void container_names_look_up(void);
