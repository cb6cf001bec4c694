# SPDX-License-Identifier: GPL-2.0
# For "promtool test rules". Each series is healthy for an hour, and then is not.
rule_files: [../../contrib/alerts.yml]
tests:
  - interval: 1m
    input_series:
      - series: kworkbpf_in_flight_age_seconds{class="workqueue",name="fn",queue="events",state="running"}
        values: 30x60 60+60x60
      - series: kworkbpf_in_flight_age_seconds{class="workqueue",name="fn",queue="events",state="pending"}
        values: 1x60 60+60x60
      - series: kworkbpf_cpu_seconds_total{class="irq",cpu="0"}
        values: 0+20x120
      - series: kworkbpf_cpu_seconds_total{class="softirq",cpu="0"}
        values: 0+20x60 1235+35x60
      - series: kworkbpf_irq_unhandled_total{class="irq",name="eth0",number="41"}
        values: 0+1000x60 1060000+1000000x60
      - series: kworkbpf_work_delay_seconds_count{class="softirq",name="NET_RX",number="3"}
        values: 0+1000x120
      - series: kworkbpf_work_delay_seconds_bucket{class="softirq",name="NET_RX",number="3",le="0.016777216"}
        values: 0+995x60 60650+950x60
      - series: kworkbpf_in_flight_age_seconds{class="thread",name="kswapd0",number="87",state="running"}
        values: 0+60x120
      - series: kworkbpf_work_cpu_seconds_total{class="thread",name="kswapd0",number="87"}
        values: 0+20x60 1240+40x60
      - series: kworkbpf_work_delay_seconds_count{class="irq",name="local_timer",number="236"}
        values: 0+1000x120
      - series: kworkbpf_work_delay_seconds_bucket{class="irq",name="local_timer",number="236",le="0.067108864"}
        values: 0+1000x60 60999+999x60
      - series: kworkbpf_lost_total{reason="overflow"}
        values: 5x60 10+5x60
    promql_expr_test:
      - expr: ALERTS
        eval_time: 1h
        exp_samples: []
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 2h
        exp_samples:
          - {labels: '{alertname="KernelWorkStuck"}', value: 1}
          - {labels: '{alertname="KernelWorkStarved"}', value: 1}
          - {labels: '{alertname="CpuBusyWithKernelWork"}', value: 1}
          - {labels: '{alertname="UnhandledInterruptStorm"}', value: 1}
          - {labels: '{alertname="SoftirqDelayed"}', value: 1}
          - {labels: '{alertname="KernelThreadBusy"}', value: 1}
          - {labels: '{alertname="TimerInterruptLate"}', value: 1}
          - {labels: '{alertname="KworkbpfOutOfRoom"}', value: 1}
