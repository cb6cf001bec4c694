# SPDX-License-Identifier: GPL-2.0
# Prometheus alert rules for kworkbpf. The thresholds suit a general server: tighten them for
# machines with latency targets.
groups:
  - name: kworkbpf
    rules:
      - alert: KernelWorkStuck
        expr: kworkbpf_in_flight_age_seconds{class!~"sched|thread", state="running"} > 60
        for: 2m
        labels:
          severity: warning
        annotations:
          summary: >-
            {{ $labels.name }} on {{ $labels.instance }} has been running for
            {{ $value | humanizeDuration }}
          description: "`kworkbpf report -d 1` on that machine shows where it sleeps."

      - alert: KernelWorkStarved
        expr: kworkbpf_in_flight_age_seconds{class!="sched", state="pending"} > 10
        for: 2m
        labels:
          severity: warning
        annotations:
          summary: >-
            {{ $labels.name }} on {{ $labels.instance }} has been waiting for
            {{ $value | humanizeDuration }}
          description: "`kworkbpf latency -d 10` on that machine shows what is waiting, and where."

      - alert: CpuBusyWithKernelWork
        expr: sum without (class) (rate(kworkbpf_cpu_seconds_total[5m])) > 0.8
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: >-
            Kernel work takes {{ $value | humanizePercentage }} of CPU {{ $labels.cpu }} on
            {{ $labels.instance }}
          description: "`kworkbpf report -d 10 -C {{ $labels.cpu }}` on that machine names it."

      - alert: UnhandledInterruptStorm
        expr: rate(kworkbpf_irq_unhandled_total[5m]) > 10000
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: >-
            {{ $labels.name }} on {{ $labels.instance }} declines {{ $value | humanize }}
            interrupts a second
          description: Line {{ $labels.number }} is shared with a busy device, or is stuck.

      # The bound is one of the histogram's own, so the share is exact.
      - alert: SoftirqDelayed
        expr: >-
          1 - sum without (le) (
                rate(kworkbpf_work_delay_seconds_bucket{class="softirq", le="0.016777216"}[5m]))
              / rate(kworkbpf_work_delay_seconds_count{class="softirq"}[5m]) > 0.01
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: >-
            {{ $value | humanizePercentage }} of {{ $labels.name }} softirqs on
            {{ $labels.instance }} wait over 16.8 ms
          description: "`kworkbpf latency --softirq -d 10` names the task that keeps them waiting."

      - alert: KernelThreadBusy
        expr: rate(kworkbpf_work_cpu_seconds_total{class="thread"}[5m]) > 0.5
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: >-
            The kernel thread {{ $labels.name }} on {{ $labels.instance }} takes
            {{ $value | humanizePercentage }} of a CPU
          description: "`kworkbpf profile -k thread -d 10` on that machine shows what it is doing."

      # Of all interrupts, only the timer's has a delay.
      - alert: TimerInterruptLate
        expr: >-
          increase(kworkbpf_work_delay_seconds_count{class="irq"}[10m]) - ignoring (le)
          increase(kworkbpf_work_delay_seconds_bucket{class="irq", le="0.067108864"}[10m]) > 3
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: >-
            The timer interrupt on {{ $labels.instance }} came over 67 ms late
            {{ $value | humanize }} times in ten minutes
          description: >-
            Either interrupts were off, or a hypervisor or the firmware paused a CPU. Compare
            kworkbpf_steal_seconds_total. `kworkbpf latency --irq -d 60` names what was running.

      - alert: KworkbpfOutOfRoom
        expr: rate(kworkbpf_lost_total{reason=~"overflow|delays"}[5m]) > 0
        for: 30m
        labels:
          severity: info
        annotations:
          summary: kworkbpf on {{ $labels.instance }} is losing detail ({{ $labels.reason }})
          description: Totals are still right. Raise --max-rows, or split by fewer keys.
