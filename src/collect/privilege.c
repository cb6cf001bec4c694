// SPDX-License-Identifier: GPL-2.0
#include "collect/privilege.h"

#include <errno.h>
#include <string.h>
#include <sys/capability.h>

#include "util/base.h"

static bool holds(cap_value_t capability)
{
	cap_t caps = cap_get_proc();
	cap_flag_value_t value = CAP_CLEAR;

	cap_get_flag(caps, capability, CAP_EFFECTIVE, &value);
	cap_free(caps);
	return value == CAP_SET;
}

const char *privilege_missing(void)
{
	bool bpf = holds(CAP_BPF), perfmon = holds(CAP_PERFMON);

	if (holds(CAP_SYS_ADMIN) || (bpf && perfmon))
		return NULL;
	if (bpf || perfmon)
		return bpf ? "CAP_PERFMON" : "CAP_BPF";
	return "CAP_BPF and CAP_PERFMON";
}

int privilege_drop(unsigned int keep)
{
	/* Up to 5.18, unprivileged_bpf_disabled guards even reads of maps that are open. */
	const struct {
		cap_value_t capability;
		bool needed;
	} needs[] = {
		{ CAP_BPF, true },
		{ CAP_SYS_ADMIN, !holds(CAP_BPF) },
		{ CAP_PERFMON, keep & KEEP_TRACING },
		{ CAP_DAC_OVERRIDE, keep & KEEP_FILES },
		{ CAP_FOWNER, keep & KEEP_FILES },
		{ CAP_CHOWN, keep & KEEP_FILES },
		{ CAP_SYS_NICE, keep & KEEP_PRIORITY },
		{ CAP_KILL, keep & KEEP_SIGNALS },
	};
	cap_t caps = cap_init();
	int err;

	for (size_t i = 0; i < ARRAY_SIZE(needs); i++) {
		if (!needs[i].needed || !holds(needs[i].capability))
			continue;
		cap_set_flag(caps, CAP_PERMITTED, 1, &needs[i].capability, CAP_SET);
		cap_set_flag(caps, CAP_EFFECTIVE, 1, &needs[i].capability, CAP_SET);
	}
	err = cap_set_proc(caps) ? -errno : 0;
	cap_free(caps);
	return err ? log_fail(err, "cannot drop capabilities: %s", strerror(-err)) : 0;
}
