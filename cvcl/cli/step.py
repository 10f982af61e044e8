"""How a step is declared, and how a command line is split into steps."""

import difflib
import inspect
import os
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, TypeVar

import click

from cvcl.cli.tones import keeping_alpha
from cvcl.engine.array import Image
from cvcl.errors import error

F = TypeVar("F", bound=Callable[..., Image])


class Step(NamedTuple):
    command: click.Command
    function: Callable[..., Image]
    colours_only: bool


class Call(NamedTuple):
    """A step with its arguments. It holds only data, so that it can travel to a cluster."""

    name: str
    arguments: dict[str, Any]

    def __call__(self, image: Image) -> Image:
        _, function, colours_only = STEPS[self.name]
        try:
            if colours_only:
                return keeping_alpha(image, lambda colours: function(colours, **self.arguments))
            return function(image, **self.arguments)
        except error as failure:
            raise error(f"{self.name}: {failure.args[0]}") from None


STEPS: dict[str, Step] = {}


def step(example: str, *params: click.Parameter, colours_only: bool = False) -> Callable[[F], F]:
    """Make a function a step of `cvcl process`. With `colours_only`, alpha goes around it."""

    def register(function: F) -> F:
        name = example.split()[0]
        epilog = f"\b\nExample:\n  cvcl process -i in.jpg -o out.png {example}"
        # Unknown options are arguments here, so that a number may be negative.
        settings = {"ignore_unknown_options": True, "show_default": True}
        command = click.Command(name, settings, params=list(params), help=inspect.getdoc(function), epilog=epilog)
        STEPS[name] = Step(command, function, colours_only)
        return function

    return register


def argument(name: str, kind: Any, default: Any = None) -> click.Argument:
    return click.Argument([name], type=kind, **({} if default is None else {"default": default}))


def _values_after(token: str, params: Sequence[click.Parameter]) -> int | None:
    """How many more tokens belong to an option; None if it is not one of these."""
    for param in params:
        if isinstance(param, click.Option):
            if token in param.opts:
                return 0 if param.is_flag else param.nargs
            if token.partition("=")[0] in param.opts or (token[:2] in param.opts and len(token) > 2):
                return 0
    return None


def split(ctx: click.Context, tokens: list[str]) -> tuple[list[str], list[Call]]:
    """Part the command's own options, which may stand anywhere, from its steps, and parse those.

    click's chained commands allow neither optional arguments nor an option after an argument.
    """
    own: list[str] = []
    steps: list[tuple[click.Command, list[str]]] = []
    waiting: list[click.Parameter] = []
    at = 0
    while at < len(tokens):
        token = tokens[at]
        if steps and (count := _values_after(token, steps[-1][0].get_params(ctx))) is not None:
            steps[-1][1].extend(tokens[at : at + 1 + count])
        elif (count := _values_after(token, ctx.command.get_params(ctx))) is not None:
            own += tokens[at : at + 1 + count]
        elif token in STEPS:
            steps.append((STEPS[token].command, []))
            waiting = [each for each in steps[-1][0].params if isinstance(each, click.Argument)]
        elif waiting and not token.startswith("--") and (waiting.pop(0).required or not token.isalpha()):
            steps[-1][1].append(token)
        elif own[-2:-1] in (["-i"], ["--input"]) and own[-1] == tokens[at - 1] and _is_path(token):
            # The shell has expanded a glob.
            own += ["-i", token]
        else:
            raise _unknown(token, steps[-1][0] if steps else None)
        at += 1 + (count or 0)
    return own, [_parsed(ctx, command, words) for command, words in steps]


def _is_path(token: str) -> bool:
    return os.path.lexists(token) or (not token.startswith("-") and not token.isalpha())


def _unknown(token: str, last: click.Command | None) -> click.UsageError:
    if not token.isalpha():
        where = f"cvcl process {last.name}" if last else "cvcl process"
        return click.UsageError(f"{token!r} is not expected here; see `{where} --help`")
    close = difflib.get_close_matches(token.lower(), STEPS, 1)
    hint = f"did you mean {close[0]}?" if close else f"the steps are {', '.join(sorted(STEPS))}"
    return click.UsageError(f"there is no step {token!r}; {hint}")


def _parsed(ctx: click.Context, command: click.Command, words: list[str]) -> Call:
    try:
        with command.make_context(
            command.name, words, click.Context(click.Command("process"), ctx.parent, "process")
        ) as inner:
            return Call(str(command.name), inner.params)
    except click.UsageError as failure:
        raise click.UsageError(f"{command.name}: {failure.format_message()}") from None
