# SPDX-License-Identifier: GPL-2.0
"""bpftrace scripts that give histograms of run time and delay, as a user would write them."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Split:
    """What a split adds to the key. A source is noted at the raise, and a task at the entry."""

    source: str = ""
    task: str = ""

    def note(self, slot: str) -> str:
        return f"{slot} = {self.source};" if self.source else ""

    def key(self, source: str, task: str) -> str:
        return f", {source}" if self.source else f", {task}" if self.task else ""


SPLITS = {
    "task": Split(task="pid"),
    "cgroup": Split(task="cgroup"),
    "source": Split(source="pid"),
    "source-cgroup": Split(source="cgroup"),
    "source-stack": Split(source="kstack"),
}

IRQ = """
tracepoint:irq:irq_handler_entry { @irq_entered[cpu] = nsecs; }
tracepoint:irq:irq_handler_exit /@irq_entered[cpu]/ {
    @irq_run[args->irq] = hist(nsecs - @irq_entered[cpu]);
}
"""


def softirq(split: Split = Split()) -> str:
    key = "args->vec" + split.key("@softirq_source[cpu, args->vec]", split.task)
    return f"""
tracepoint:irq:softirq_raise /!@raised[cpu, args->vec]/ {{
    @raised[cpu, args->vec] = nsecs;
    {split.note("@softirq_source[cpu, args->vec]")}
}}
tracepoint:irq:softirq_entry {{
    $now = nsecs;
    $raised = @raised[cpu, args->vec];
    if ($raised) {{
        @softirq_delay[{key}] = hist($now - $raised);
        @raised[cpu, args->vec] = 0;
    }}
    @entered[cpu] = $now;
}}
tracepoint:irq:softirq_exit /@entered[cpu]/ {{
    @softirq_run[{key}] = hist(nsecs - @entered[cpu]);
}}
"""


def workqueue(split: Split = Split()) -> str:
    key = "args->function" + split.key("@item_source[tid]", "@displaced[cpu]")
    take_source = "@item_source[tid] = @queuer[args->work]; delete(@queuer[args->work]);"
    displace = f"tracepoint:sched:sched_switch {{ @displaced[cpu] = {split.task}; }}"
    return f"""
tracepoint:workqueue:workqueue_queue_work {{
    @queued[args->work] = nsecs;
    {split.note("@queuer[args->work]")}
}}
tracepoint:workqueue:workqueue_execute_start {{
    $now = nsecs;
    $queued = @queued[args->work];
    if ($queued) {{
        {take_source if split.source else ""}
        @workqueue_delay[{key}] = hist($now - $queued);
        delete(@queued[args->work]);
    }}
    @started[tid] = $now;
}}
tracepoint:workqueue:workqueue_execute_end /@started[tid]/ {{
    @workqueue_run[{key}] = hist(nsecs - @started[tid]);
}}
{displace if split.task else ""}
"""
