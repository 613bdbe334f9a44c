"""`sentcast models`: the registry."""

import json
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Option

from sentcast.cli import options as o

if TYPE_CHECKING:
    from sentcast.store.store import Store

app = typer.Typer(rich_markup_mode=None)
OwnStore = Annotated[str | None, Option("--store", metavar="DIR|URL", help="A folder or an s3:// address.")]


def _store(context: typer.Context, own: str | None) -> "Store":
    """--store may stand before the subcommand or after it."""
    from sentcast.store.store import Store

    return Store.at(own or context.obj)


@app.callback(invoke_without_command=True)
def models(context: typer.Context, store: o.Store = "runs", as_json: o.Json = False) -> None:
    """List, promote, roll back and prune model versions."""
    context.obj = store
    if context.invoked_subcommand is None:
        list_versions(context, as_json=as_json)


@app.command("list")
def list_versions(context: typer.Context, store: OwnStore = None, as_json: o.Json = False) -> None:
    """List every section's versions."""
    from sentcast.cli.terminal import print_table
    from sentcast.report.tables import Table, percent
    from sentcast.store.registry import Registry

    listed = [entry for registry in Registry.all(_store(context, store)) for entry in registry.listing()]
    if as_json:
        print(json.dumps(listed, indent=1))
        return
    rows = [
        [
            entry["section"],
            f"{entry['number']}{' (serving)' * entry['serving']}",
            entry["created"][:16].replace("T", " "),
            percent(entry["validation_top1"]),
            percent(entry["test_top1"]),
            "warm" if entry["warm_start"] else "scratch",
        ]
        for entry in listed
    ]
    serving = {(row, 1) for row, entry in enumerate(listed) if entry["serving"]}
    header = ["section", "version", "trained (UTC)", "validation", "test", "start"]
    print_table(Table("Versions, with the blend's top-1", header, rows, serving), justify="left")


@app.command()
def promote(context: typer.Context, section: o.Section, version: int, store: OwnStore = None) -> None:
    """Serve this version of a section."""
    from sentcast.models.model import Model
    from sentcast.store.registry import Registry

    registry = Registry.open(_store(context, store), section)
    Model.of_version(registry.store, registry.version(version))  # A damaged version must not come to serve.
    registry.promote(version)
    print(f"{section} now serves version {version}.")


@app.command()
def rollback(context: typer.Context, section: o.Section, store: OwnStore = None) -> None:
    """Serve again the version that served before this one."""
    from sentcast.store.registry import Registry

    print(f"{section} now serves version {Registry.open(_store(context, store), section).roll_back()}.")


@app.command()
def prune(
    context: typer.Context,
    keep: Annotated[
        int, Option(min=1, help="Newest versions to keep, besides the serving one and the one before it.")
    ] = 3,
    dry_run: Annotated[bool, Option("--dry-run", help="Only say what would be deleted.")] = False,
    store: OwnStore = None,
) -> None:
    """Delete old versions, and cached steps that no kept version needs."""
    from sentcast.store.prune import prune as prune_store

    pruned = prune_store(_store(context, store), keep, dry_run)
    verb = "Would delete" if dry_run else "Deleted"
    for section, number in pruned.versions:
        print(f"{verb} version {number} of {section}.")
    print(f"{verb} {len(pruned.outputs)} step outputs, {pruned.size / 1e6:,.1f} MB.")
