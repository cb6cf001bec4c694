// SPDX-License-Identifier: GPL-2.0
#include "collect/loader.h"

#include <bpf/bpf.h>
#include <errno.h>
#include <malloc.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "collect/adopt.h"
#include "collect/clocks.h"
#include "collect/perf_counters.h"
#include "collect/plan.h"
#include "collect/sampler.h"
#include "util/base.h"

#define BTF_BYTES (4 << 20) /* at least, in a usual kernel */

static int print_libbpf(enum libbpf_print_level level, const char *format, va_list args)
{
	return log_is_verbose() && level != LIBBPF_DEBUG ? vfprintf(stderr, format, args) : 0;
}

void loader_route_logs(void)
{
	libbpf_set_print(print_libbpf);
}

/* Maps that these settings do not use keep one entry. */
static void size_maps(struct tracer *tracer, const struct scope *scope)
{
	const struct settings *settings = &tracer->settings;
	typeof(tracer->bpf->maps) *maps = &tracer->bpf->maps;
	bool actors = settings->task_wants || settings->source_wants;
	unsigned int cpus = settings->nr_cpus, rows = tracer->nr_rows;
	unsigned int parked = 4096 + 8 * cpus;
	/* Each CPU takes 128 entries of an LRU map at a time. */
	unsigned int lru = 2048 + 128 * cpus;
	const struct {
		struct bpf_map *map;
		unsigned int entries;
	} sizes[] = {
		{ maps->cpus, cpus },
		{ maps->rows, rows },
		{ maps->row_infos, rows },
		{ maps->row_ids, 2 * rows },
		{ maps->free_rows, rows },
		{ maps->parked, parked },
		{ maps->pending, settings->delayed & ~classes_with(INTERRUPTS) ? PENDING_SETS : 0 },
		{ maps->ring_heads, tracer->nr_rings },
		{ maps->ring_slots, tracer->nr_rings * settings->ring_length },
		{ maps->overdue_timers, settings->delayed & CLASS_BIT(CLASS_HRTIMER) ? lru : 0 },
		{ maps->holders, settings->history_length ? 1024 + 128 * cpus : 0 },
		{ maps->wanted_pids, scope->nr_pids },
		{ maps->wanted_cgroups, scope->cgroup ? MAX_WANTED_CGROUPS : 0 },
		{ maps->actors, actors ? lru : 0 },
		{ maps->actor_drafts, actors ? NR_FRAMES : 0 },
		{ maps->row_actors, settings->split ? rows * ROW_ACTORS : 0 },
		{ maps->timer_sources, settings->source_wants ? 8192 + lru : 0 },
		{ maps->pending_sources, settings->source_wants ? PENDING_SETS * PENDING_WAYS : 0 },
		{ maps->counter_events, settings->nr_counters * cpus },
		{ maps->row_counters, settings->nr_counters ? rows : 0 },
		{ maps->stack_slots, settings->nr_stack_slots },
		{ maps->stack_keys, settings->nr_stack_slots },
		{ maps->stack_drafts, settings->nr_stack_slots ? NR_STACK_DRAFTS : 0 },
		{ maps->row_profiles, settings->nr_stack_slots ? rows : 0 },
		{ maps->module_chunks, settings->copies_modules ? MODULE_CHUNKS : 0 },
		{ maps->records, cpus * settings->log_length },
		{ maps->recorded_stacks, cpus * settings->log_length / RECORDS_PER_STACK },
		{ maps->parked_counters, settings->nr_counters ? parked : 0 },
	};

	for (size_t i = 0; i < ARRAY_SIZE(sizes); i++)
		bpf_map__set_max_entries(sizes[i].map, MAX(sizes[i].entries, 1));
	bpf_map__set_value_size(maps->cpus, cpu_state_size(settings));
	bpf_map__set_value_size(maps->actors, actor_size(settings));
	bpf_map__set_value_size(maps->row_actors, actor_size(settings));
}

static int open_object(struct tracer *tracer, const struct kernel *kernel)
{
	hooks_close(&tracer->hooks);
	kworkbpf_bpf__destroy(tracer->bpf);
	tracer->bpf = kworkbpf_bpf__open();
	if (!tracer->bpf)
		return log_fail(-EIO, "cannot open the BPF programs: %s", strerror(errno));
	return hooks_open(&tracer->hooks, tracer->bpf->obj, kernel);
}

static int try_load(struct tracer *tracer, const struct scope *scope, const struct kernel *kernel)
{
	tracer->bpf->rodata->settings = tracer->settings;
	hooks_choose(&tracer->hooks, &tracer->settings);
	bpf_program__set_autoload(tracer->bpf->progs.query__symbol, kernel->has_snprintf);
	bpf_program__set_autoload(tracer->bpf->progs.query__symbol_by_iterator,
				  !kernel->has_snprintf && kernel->has_iterators);
	bpf_program__set_autoload(tracer->bpf->progs.query__sleepers, kernel->has_iterators);
	bpf_program__set_autoload(tracer->bpf->progs.query__visit, kernel->has_iterators);
	size_maps(tracer, scope);
	return kworkbpf_bpf__load(tracer->bpf);
}

static int load(struct tracer *tracer, const struct scope *scope, const struct kernel *kernel)
{
	int err = try_load(tracer, scope, kernel);

	/* Some stable kernels deny tracing programs the helper that gives a counter's times. */
	if (err && tracer->settings.nr_counters && !open_object(tracer, kernel)) {
		tracer->settings.has_counter_times = false;
		err = try_load(tracer, scope, kernel);
	}
	if (err == -ENOMEM)
		return log_fail(-ENOMEM, "the kernel has no memory for %u rows: lower --max-rows",
				tracer->settings.max_fine_rows);
	if (err == -EPERM)
		return kernel_refusal();
	if (err)
		return log_fail(-EIO, "the kernel rejects the BPF programs (%s): -v shows why",
				strerror(-err));
	return 0;
}

static void *map_array(struct tracer *tracer, const struct bpf_map *map, int *err)
{
	size_t size = (size_t)bpf_map__value_size(map) * bpf_map__max_entries(map);
	void *address = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, bpf_map__fd(map), 0);

	if (address != MAP_FAILED)
		*APPEND(tracer->mappings, tracer->nr_mappings) = (struct mapping){ address, size };
	else if (!*err)
		*err = log_fail(-EIO, "cannot map the BPF array %s: %s", bpf_map__name(map),
				strerror(errno));
	return address;
}

static int prepare_maps(struct tracer *tracer, const struct scope *scope)
{
	typeof(tracer->bpf->maps) *maps = &tracer->bpf->maps;
	int err = 0;

	tracer->cpus = map_array(tracer, maps->cpus, &err);
	tracer->rows = map_array(tracer, maps->rows, &err);
	tracer->row_infos = map_array(tracer, maps->row_infos, &err);
	tracer->row_actors = map_array(tracer, maps->row_actors, &err);
	tracer->row_counters = map_array(tracer, maps->row_counters, &err);
	tracer->pending = map_array(tracer, maps->pending, &err);
	tracer->ring_heads = map_array(tracer, maps->ring_heads, &err);
	tracer->ring_slots = map_array(tracer, maps->ring_slots, &err);
	if (tracer->settings.nr_stack_slots) {
		tracer->stack_slots = map_array(tracer, maps->stack_slots, &err);
		tracer->stack_keys = map_array(tracer, maps->stack_keys, &err);
		tracer->row_profiles = map_array(tracer, maps->row_profiles, &err);
	}
	if (tracer->settings.copies_modules)
		tracer->module_chunks = map_array(tracer, maps->module_chunks, &err);
	if (tracer->settings.log_length) {
		tracer->records = map_array(tracer, maps->records, &err);
		tracer->recorded_stacks = map_array(tracer, maps->recorded_stacks, &err);
	}
	if (err)
		return err;

	tracer->counters_read =
		xcalloc(bpf_map__max_entries(maps->row_counters), sizeof(*tracer->counters_read));
	for (uint32_t cpu = 0; cpu < tracer->settings.nr_cpus; cpu++) {
		tracer_cpu(tracer, cpu)->context.cpu = cpu;
		tracer_cpu(tracer, cpu)->ring = cpu % MAX(tracer->nr_rings, 1);
	}
	/* No hook is attached yet, so it is safe to take these maps' locks by system call. */
	for (uint32_t row = 1; row < tracer->nr_rows && !err; row++)
		err = bpf_map_update_elem(bpf_map__fd(maps->free_rows), NULL, &row, BPF_ANY);
	for (size_t i = 0; i < scope->nr_pids && !err; i++)
		err = bpf_map_update_elem(bpf_map__fd(maps->wanted_pids), &scope->pids[i],
					  &(uint8_t){ true }, BPF_ANY);
	if (err)
		return log_fail(-EIO, "cannot fill the BPF maps: %s", strerror(-err));
	if (!scope->cgroup)
		return 0;
	return cgroup_filter_open(&tracer->cgroup_filter, scope->cgroup,
				  bpf_map__fd(maps->wanted_cgroups));
}

static int attach_iterator(struct bpf_link **link, const struct bpf_program *program,
			   const struct bpf_map *map)
{
	union bpf_iter_link_info over;

	LIBBPF_OPTS(bpf_iter_attach_opts, options, .link_info = &over,
		    .link_info_len = sizeof(over));

	if (!bpf_program__autoload(program))
		return 0;
	/*
	 * An initialiser may leave the rest of a union unset, and the kernel refuses all but zeros.
	 */
	memset(&over, 0, sizeof(over));
	over.map.map_fd = map ? bpf_map__fd(map) : 0;
	*link = bpf_program__attach_iter(program, map ? &options : NULL);
	return *link ? 0 : log_fail(-EIO, "cannot attach a BPF iterator: %s", strerror(errno));
}

static int attach_iterators(struct tracer *tracer)
{
	const struct kworkbpf_bpf *bpf = tracer->bpf;
	int err = attach_iterator(&tracer->sleepers_link, bpf->progs.query__sleepers, NULL);

	return err
		       ?: attach_iterator(&tracer->symbols_link,
					  bpf->progs.query__symbol_by_iterator, bpf->maps.bss);
}

static int attach(struct tracer *tracer)
{
	int err;

	tracer->bpf->bss->tracing_since_ns = INT64_MAX;
	err = hooks_attach(&tracer->hooks);
	tracer->since_ns = tracer_now_ns(tracer);
	STORE(tracer->bpf->bss->tracing_since_ns, tracer->since_ns);
	return err ?: adopt_earlier_work(tracer, &tracer->found_too_few);
}

static int start(struct tracer *tracer, const struct collect_config *config,
		 const struct kernel *kernel)
{
	const struct scope *scope = config->scope;
	int err = open_object(tracer, kernel);

	err = err ?: plan_settings(&tracer->settings, config, kernel, &tracer->hooks);
	tracer->sampling = scope->sampling;
	err = err ?: sampler_plan(&tracer->sampling, &tracer->settings, kernel->nr_online);
	tracer->settings.copies_modules = tracer->settings.sampler || !kernel->has_snprintf;
	tracer->nr_rows = plan_nr_rows(&tracer->settings);
	tracer->nr_rings = config->on_atom ? kernel->nr_online : 0;
	tracer->interrupts = kernel->interrupts;
	tracer->is_preempt_rt = kernel->is_preempt_rt;
	err = err ?: load(tracer, scope, kernel);
	err = err ?: prepare_maps(tracer, scope);
	err = err ?: clocks_open(tracer);
	err = err ?: perf_counters_open(tracer, &scope->counters);
	err = err ?: attach_iterators(tracer);
	return err ?: attach(tracer);
}

int loader_open(struct tracer *tracer, const struct collect_config *config)
{
	struct kernel kernel = { 0 };
	int err;

	/* Or malloc would keep freed copies of the kernel's BTF while the maps are made. */
	mallopt(M_MMAP_THRESHOLD, BTF_BYTES);
	mallopt(M_TRIM_THRESHOLD, BTF_BYTES);
	loader_route_logs();
	err = perf_counters_check_names(&config->scope->counters);
	err = err ?: kernel_probe(&kernel);
	err = err ?: start(tracer, config, &kernel);
	kernel_free(&kernel);
	malloc_trim(0); /* the kernel's BTF, which took megabytes, is no longer needed */
	return err;
}

void loader_close(struct tracer *tracer)
{
	cgroup_filter_close(&tracer->cgroup_filter);
	hooks_close(&tracer->hooks);
	bpf_link__destroy(tracer->symbols_link);
	bpf_link__destroy(tracer->sleepers_link);
	for (size_t i = 0; i < tracer->nr_counter_fds; i++)
		close(tracer->counter_fds[i]);
	free(tracer->counter_fds);
	free(tracer->counters_read);
	for (size_t i = 0; i < tracer->nr_mappings; i++)
		munmap(tracer->mappings[i].address, tracer->mappings[i].size);
	free(tracer->mappings);
	kworkbpf_bpf__destroy(tracer->bpf);
}
