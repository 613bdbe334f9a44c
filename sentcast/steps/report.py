"""Writing a run's or a sweep's report in each of its forms."""

from typing import Any

from sentcast.report.findings import Findings
from sentcast.report.verdict import verdict
from sentcast.settings.resolve import to_toml
from sentcast.steps.step import Job, step
from sentcast.store.outputs import Output
from sentcast.store.registry import now


@step("report", version=1)
def report(job: Job, findings: Findings) -> None:
    from sentcast.report.pages import report_pages

    content = {"created": now(), "verdict": verdict(findings.content), **findings.content}
    _write(job, "report", content, *report_pages(content))


@step("sweep", version=1)
def sweep(job: Job, findings: Findings) -> None:
    from sentcast.report.pages import sweep_pages

    _write(job, "sweep", findings.content, *sweep_pages(findings.content))
    job.write("winner.toml", to_toml(findings.content["winner"]).encode())


def _write(job: Job, name: str, content: dict[str, Any], html: str, markdown: str) -> None:
    job.write_json(name, content)
    job.write(f"{name}.html", html.encode())
    job.write(f"{name}.md", markdown.encode())


def make_latest(output: Output) -> None:
    """Copies a report to the top of the store, where people look for it."""
    for name in output.files:
        if not name.endswith(".md"):
            output.store.write(name, output.read(name))
