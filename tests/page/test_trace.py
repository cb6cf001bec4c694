# SPDX-License-Identifier: GPL-2.0
"""--format trace, in the viewer of Chromium's developer tools."""

from harness import ROOT
from recordings import TraceFile

# Gives the name, the number of slices and the depth of each track, as the viewer's model has them.
PARSE = """
    const [text, done] = arguments;
    import("./models/trace/trace.js").then(async Trace => {
        const model = Trace.TraceModel.Model.createWithAllHandlers();
        await model.parse(JSON.parse(text).traceEvents);
        const parsed = model.parsedTrace();
        done([...(parsed.data ?? parsed).Renderer.processes.values()]
            .flatMap(process => [...process.threads.values()])
            .map(thread => [thread.name, thread.entries.length, thread.tree.maxDepth]));
    }).catch(error => done(String(error)));"""


def test_viewer_has_every_slice_on_its_cpus_track(kworkbpf, browser):
    text = kworkbpf.run("timehist", "--format", "trace",
                        "-i", ROOT / "tests/cli/samples/schema-1-recorder.json").stdout
    browser.get("devtools://devtools/bundled/trace_app.html")
    tracks = browser.execute_async_script(PARSE, text)
    browser.get("about:blank")
    browser.get_log("browser")  # the viewer's own messages are not those of the next page
    # An item runs inside its worker's slice.
    assert tracks == [["CPU 1", len(TraceFile(text).slices), 2]]
