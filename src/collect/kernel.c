// SPDX-License-Identifier: GPL-2.0
#include "collect/kernel.h"

#include <bpf/bpf.h>
#include <bpf/btf.h>
#include <bpf/libbpf.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "collect/privilege.h"
#include "util/base.h"

#define TRACEPOINT_PREFIX "btf_trace_"
#define INITIAL_PID_NAMESPACE 0xeffffffc

static void read_cpu_list(const char *path, struct cpu_set *set)
{
	FILE *file = fopen(path, "re");
	char *list = NULL;
	size_t size;

	*set = (struct cpu_set){ 0 };
	if (!file)
		return;
	if (getline(&list, &size, file) > 0)
		cpus_parse(set, list);
	free(list);
	fclose(file);
}

void kernel_online_cpus(struct cpu_set *online)
{
	read_cpu_list("/sys/devices/system/cpu/online", online);
}

static int count_possible_cpus(void)
{
	struct cpu_set possible;
	int count = 0;

	read_cpu_list("/sys/devices/system/cpu/possible", &possible);
	for (int cpu = cpus_next(&possible, 0); cpu >= 0; cpu = cpus_next(&possible, cpu + 1))
		count = cpu + 1;
	return count;
}

/* Each has a typedef for a pointer to its probe, whose first argument is the probe's own data. */
static void list_tracepoints(struct kernel *kernel, const struct btf *btf)
{
	for (uint32_t id = 1; id < btf__type_cnt(btf); id++) {
		const struct btf_type *type = btf__type_by_id(btf, id);
		const char *name;

		if (!btf_is_typedef(type))
			continue;
		name = btf__name_by_offset(btf, type->name_off);
		if (strncmp(name, TRACEPOINT_PREFIX, strlen(TRACEPOINT_PREFIX)) != 0)
			continue;
		type = btf__type_by_id(btf, btf__type_by_id(btf, type->type)->type);
		*APPEND(kernel->tracepoints, kernel->nr_tracepoints) = (struct tracepoint){
			.name = xstrdup(name + strlen(TRACEPOINT_PREFIX)),
			.nr_arguments = btf_vlen(type) - 1,
		};
	}
}

#define INSN(code, dst, src, offset, value)   \
	{                                     \
		code, dst, src, offset, value \
	}
#define SET(reg, value) INSN(BPF_ALU64 | BPF_MOV | BPF_K, reg, 0, 0, value)
#define LOAD_R1(offset) INSN(BPF_LDX | BPF_MEM | BPF_DW, BPF_REG_1, BPF_REG_1, offset, 0)
#define RETURN_0 SET(BPF_REG_0, 0), INSN(BPF_JMP | BPF_EXIT, 0, 0, 0, 0)

/* The target is a BTF id, or 0 for a raw tracepoint. */
static bool can_load(const struct bpf_insn *program, size_t length, enum bpf_attach_type type,
		     int target)
{
	LIBBPF_OPTS(bpf_prog_load_opts, options, .expected_attach_type = type,
		    .attach_btf_id = target);
	int fd = bpf_prog_load(target ? BPF_PROG_TYPE_TRACING : BPF_PROG_TYPE_RAW_TRACEPOINT, NULL,
			       "GPL", program, length, &options);

	return fd >= 0 && !close(fd);
}

/* libbpf's probe goes by the verifier's wording, which newer kernels have changed. */
static bool can_read_memory(void)
{
	const struct bpf_insn program[] = {
		INSN(BPF_ALU64 | BPF_MOV | BPF_X, BPF_REG_1, BPF_REG_10, 0, 0),
		INSN(BPF_ALU64 | BPF_ADD, BPF_REG_1, 0, 0, -8),
		SET(BPF_REG_2, 8),
		SET(BPF_REG_3, 0),
		INSN(BPF_JMP | BPF_CALL, 0, 0, 0, BPF_FUNC_probe_read_kernel),
		RETURN_0,
	};

	return can_load(program, ARRAY_SIZE(program), 0, 0);
}

static bool has_iterators(const struct btf *btf)
{
	const struct bpf_insn program[] = { RETURN_0 };

	return can_load(program, ARRAY_SIZE(program), BPF_TRACE_ITER,
			btf__find_by_name_kind(btf, "bpf_iter_task", BTF_KIND_FUNC));
}

static int16_t field_offset(const struct btf *btf, const char *name, const char *field)
{
	const struct btf_type *type =
		btf__type_by_id(btf, btf__find_by_name_kind(btf, name, BTF_KIND_STRUCT));

	for (int i = 0; type && i < btf_vlen(type); i++)
		if (!strcmp(btf__name_by_offset(btf, btf_members(type)[i].name_off), field))
			return (int16_t)(btf_member_bit_offset(type, i) / 8);
	return -1;
}

/* A per-CPU variable's place among them, or -1. */
static int64_t per_cpu_offset(const struct btf *btf, const char *variable)
{
	const struct btf_type *section = btf__type_by_id(
		btf, btf__find_by_name_kind(btf, ".data..percpu", BTF_KIND_DATASEC));

	for (int i = 0; section && i < btf_vlen(section); i++) {
		const struct btf_var_secinfo *each = &btf_var_secinfos(section)[i];

		if (!strcmp(btf__name_by_offset(btf, btf__type_by_id(btf, each->type)->name_off),
			    variable))
			return each->offset;
	}
	return -1;
}

/* For kernels whose BTF has no variables. It gives 0 unless addresses may be seen. */
static int64_t distance_in_kallsyms(const char *from, const char *to)
{
	FILE *file = fopen("/proc/kallsyms", "re");
	uint64_t addresses[2] = { 0 };
	char *line = NULL;
	size_t size;
	int found = 0;

	/* On x86 the per-CPU variables come first. */
	while (file && found < 2 && getline(&line, &size, file) > 0) {
		const char *name = strrchr(line, ' ');

		line[strcspn(line, "\n")] = '\0';
		if (name && (!strcmp(name + 1, from) || !strcmp(name + 1, to))) {
			addresses[!strcmp(name + 1, to)] = strtoull(line, NULL, 16);
			found++;
		}
	}
	free(line);
	if (file)
		fclose(file);
	return found == 2 ? (int64_t)(addresses[1] - addresses[0]) : 0;
}

/* The hooks find a CPU's run queue through the current task, and its timer from there. */
static void probe_scheduler(struct kernel *kernel, const struct btf *btf)
{
	int64_t run_queue = per_cpu_offset(btf, "runqueues");
	int64_t tick_device = per_cpu_offset(btf, "tick_cpu_device");

	kernel->has_scheduler_times = field_offset(btf, "sched_info", "last_queued") >= 0 &&
				      field_offset(btf, "sched_entity", "cfs_rq") >= 0;
	if (kernel->has_scheduler_times)
		kernel->tick_device_offset =
			run_queue >= 0 && tick_device >= 0
				? tick_device - run_queue
				: distance_in_kallsyms("runqueues", "tick_cpu_device");
}

static int enum_value(const struct btf *btf, const char *name, const char *constant)
{
	const struct btf_type *type =
		btf__type_by_id(btf, btf__find_by_name_kind(btf, name, BTF_KIND_ENUM));

	for (int i = 0; type && i < btf_vlen(type); i++)
		if (!strcmp(btf__name_by_offset(btf, btf_enum(type)[i].name_off), constant))
			return btf_enum(type)[i].val;
	return -1;
}

/* Whether a program may read a handler's name without calling a helper. */
static bool has_string_loads(const struct btf *btf)
{
	const struct bpf_insn program[] = {
		LOAD_R1(sizeof(uint64_t)),
		LOAD_R1(field_offset(btf, "irqaction", "name")),
		LOAD_R1(0),
		RETURN_0,
	};

	return can_load(program, ARRAY_SIZE(program), BPF_TRACE_RAW_TP,
			btf__find_by_name_kind(btf, TRACEPOINT_PREFIX "irq_handler_entry",
					       BTF_KIND_TYPEDEF));
}

int kernel_refusal(void)
{
	return log_fail(
		-EPERM,
		"the kernel refuses BPF: a user namespace, seccomp or a security policy may forbid it.\n"
		"Before Linux 5.11, raise 'ulimit -l' or grant CAP_SYS_RESOURCE");
}

static int check_permission(void)
{
	const char *missing = privilege_missing();

	if (missing)
		return log_fail(-EPERM, "tracing needs %s: run it as root, for example with sudo",
				missing);
	if (libbpf_probe_bpf_prog_type(BPF_PROG_TYPE_RAW_TRACEPOINT, NULL) <= 0)
		return kernel_refusal();
	if (!can_read_memory())
		return log_fail(
			-EPERM,
			"lockdown=confidentiality keeps BPF from reading the kernel's memory:\n"
			"boot with lockdown=integrity to trace");
	return 0;
}

int kernel_probe(struct kernel *kernel)
{
	struct cpu_set online;
	struct btf *btf;
	int err;

	kernel_online_cpus(&online);
	*kernel = (struct kernel){ .nr_cpus = count_possible_cpus(),
				   .nr_online = cpus_count(&online) };
	err = check_permission();
	if (err)
		return err;
	btf = btf__parse_raw(BTF_PATH);
	if (!btf || !kernel->nr_cpus || !kernel->nr_online) {
		err = log_fail(
			-ENOENT,
			"cannot read the kernel's BTF at " BTF_PATH ": %s\n"
			"it needs a kernel built with CONFIG_DEBUG_INFO_BTF, and sysfs mounted",
			strerror(errno));
	} else {
		list_tracepoints(kernel, btf);
		probe_scheduler(kernel, btf);
		kernel->is_preempt_rt =
			field_offset(btf, "task_struct", "softirq_disable_cnt") >= 0;
		interrupts_read(&kernel->interrupts);
		kernel->cpu_controller = enum_value(btf, "cgroup_subsys_id", "cpu_cgrp_id");
		kernel->has_iterators = has_iterators(btf);
		kernel->has_string_loads = has_string_loads(btf);
		kernel->has_snprintf = libbpf_probe_bpf_helper(BPF_PROG_TYPE_RAW_TRACEPOINT,
							       BPF_FUNC_snprintf, NULL) > 0;
	}
	btf__free(btf);
	return err;
}

void kernel_free(struct kernel *kernel)
{
	for (size_t i = 0; i < kernel->nr_tracepoints; i++)
		free(kernel->tracepoints[i].name);
	free(kernel->tracepoints);
	*kernel = (struct kernel){ 0 };
}

const struct tracepoint *kernel_tracepoint(const struct kernel *kernel, const char *name)
{
	for (size_t i = 0; i < kernel->nr_tracepoints; i++)
		if (!strcmp(kernel->tracepoints[i].name, name))
			return &kernel->tracepoints[i];
	return NULL;
}

bool kernel_in_pid_namespace(void)
{
	struct stat namespace;

	return !stat("/proc/self/ns/pid", &namespace) && namespace.st_ino != INITIAL_PID_NAMESPACE;
}
