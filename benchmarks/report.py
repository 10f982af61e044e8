"""Turn saved rows into the tables of docs/performance.md, and the chart in the README."""

import json
import statistics
from pathlib import Path
from typing import Any

import click

CHARTED = {"headline", "pipeline"}


def _rows(paths: tuple[Path, ...]) -> tuple[str, list[dict[str, Any]]]:
    runs = [json.loads(path.read_text()) for path in paths]
    return runs[0]["device"], [row for run in runs for row in run["rows"] if "ratio" in row]


@click.group()
def main() -> None:
    """Read the files that `scripts/bench --json` wrote."""


@main.command()
@click.argument("paths", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
def table(paths: tuple[Path, ...]) -> None:
    """Print the rows as Markdown, worst first."""
    _, rows = _rows(paths)
    click.echo("| Case | Input | cvcl, µs | Fastest peer, µs | Ratio |\n|---|---|--:|---|--:|")
    for row in sorted(rows, key=lambda row: row["ratio"]):
        peer = min(row["peers"], key=row["peers"].get)
        cells = (row["case"], f"{row['size']} {row['kind']}", f"{row['us']:,.1f}", f"{peer} {row['peers'][peer]:,.1f}")
        click.echo(f"| {' | '.join(cells)} | {row['ratio']:.2f} |")
    click.echo(f"\nGeometric mean: {statistics.geometric_mean(row['ratio'] for row in rows):.2f}")


@main.command()
@click.argument("paths", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
@click.option("-o", "--output", default="docs/speed.svg", type=click.Path(path_type=Path))
def chart(paths: tuple[Path, ...], output: Path) -> None:
    """Draw the headline cases and the pipelines at 4K."""
    import matplotlib
    from matplotlib.figure import Figure

    device, rows = _rows(paths)
    rows = [row for row in rows if CHARTED & set(row["tags"]) and (row["size"], row["interface"]) == ("4k", "umat")]
    rows.sort(key=lambda row: row["ratio"])
    figure = Figure((7.5, 1.1 + 0.25 * len(rows)), layout="constrained")
    axes = figure.subplots()
    fused = ["pipeline" in row["tags"] for row in rows]
    names = [row["case"] + " (fused)" * each for row, each in zip(rows, fused, strict=True)]
    bars = axes.barh(names, [row["ratio"] for row in rows], color=["#d9822b" if each else "#2b6cb0" for each in fused])
    labels = [f"{row['ratio']:.2f}x {min(row['peers'], key=row['peers'].get)}" for row in rows]
    axes.bar_label(bars, labels, padding=3, fontsize=8)
    axes.axvline(1, color="black", linewidth=0.8)
    axes.set_title(f"cvcl's speed over the fastest peer's: 4K, {device}", fontsize=11)
    axes.margins(x=0.22, y=0.01)
    axes.spines[["top", "right"]].set_visible(False)
    with matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": "cvcl"}):
        figure.savefig(output, metadata={"Date": None} if output.suffix == ".svg" else None)


if __name__ == "__main__":
    main()
