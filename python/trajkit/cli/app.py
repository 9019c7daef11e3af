"""The `trajkit` program: its commands, and how it ends."""

import functools
import inspect
import os
import sys
from collections.abc import Callable, Mapping
from dataclasses import fields, is_dataclass
from importlib import import_module
from typing import Annotated, Any

import typer
from typer.core import TyperCommand, TyperGroup, TyperOption

import trajkit as tk
from trajkit._common.progress import showing_activity

# The module of each command.
_COMMANDS = {
    "routes": "routes",
    "corridors": "corridors",
    "info": "files",
    "cluster": "cluster",
    "classify": "classify",
    "index": "search",
    "search": "search",
    "distances": "distances",
    "resample": "files",
    "convert": "files",
}
_MOTION_COMMANDS = {"segment": "motion", "complete": "motion", "train": "train"}


def _with_groups(command: Callable[..., None]) -> Callable[..., None]:
    """Options that several commands share are one dataclass argument in the code, and separate flags to Typer."""
    groups: dict[str, Any] = {}
    flat: list[inspect.Parameter] = []
    for name, parameter in inspect.signature(command, eval_str=True).parameters.items():
        if is_dataclass(parameter.annotation):
            groups[name] = parameter.annotation
            flat += inspect.signature(groups[name], eval_str=True).parameters.values()
        else:
            flat.append(parameter)

    @functools.wraps(command)
    def run(**given: Any) -> None:
        made = {name: kind(*(given.pop(field.name) for field in fields(kind))) for name, kind in groups.items()}
        with showing_activity():
            command(**given, **made)

    signature = inspect.Signature([parameter.replace(kind=parameter.KEYWORD_ONLY) for parameter in flat])
    vars(run)["__signature__"] = signature
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in flat}
    return run


class _PlainFlags(TyperCommand):
    """Typer's help shows <bool> beside a flag, as if it took a value."""

    def get_params(self, ctx: Any) -> Any:
        for option in (options := super().get_params(ctx)):
            if isinstance(option, TyperOption) and option.is_flag:
                option.metavar = ""
        return options


class _Group(TyperGroup, _PlainFlags):
    pass


def _add_commands(app: typer.Typer, modules: Mapping[str, str]) -> None:
    for name, module in modules.items():
        app.command(cls=_PlainFlags)(_with_groups(getattr(import_module(f"trajkit.cli.{module}"), name)))


def _make_app(asked: str) -> typer.Typer:
    """With only the command that is asked for, if there is one, so that the others are not imported."""
    app = typer.Typer(
        cls=_Group,
        callback=_trajkit,
        add_completion=False,
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    if asked != "motion":
        _add_commands(app, {asked: _COMMANDS[asked]} if asked in _COMMANDS else _COMMANDS)
    if asked not in _COMMANDS:
        motion = typer.Typer(
            cls=_Group, no_args_is_help=True, help="Point tracks from video: group them by rigid motion."
        )
        _add_commands(motion, _MOTION_COMMANDS)
        app.add_typer(motion, name="motion")
    return app


def _print_version(asked: bool) -> None:
    if asked:
        print(f"trajkit {tk.__version__}")
        raise typer.Exit


def _trajkit(
    version: Annotated[bool, typer.Option("--version", callback=_print_version, help="Print the version.")] = False,
) -> None:
    """Which trajectories belong together. Try: trajkit routes logs.csv -o out"""


def run() -> None:
    """An error is one line. The exit status is 2 for a fault in the command, and 1 for any other."""
    # OpenCV's complaints would stand beside ours. It reads this when it is imported.
    os.environ.setdefault("OPENCV_LOG_LEVEL", "SILENT")
    try:
        sys.exit(_make_app("".join(sys.argv[1:2]))(standalone_mode=False))
    except typer.TyperException as error:
        # With no arguments the error is the help itself, which has been printed.
        if message := error.format_message():
            typer.echo(f"trajkit: {' '.join(message.split())} (see --help)", err=True)
        sys.exit(error.exit_code)
    except (ValueError, OSError, MemoryError, ModuleNotFoundError) as error:
        sys.exit(f"trajkit: {' '.join(str(error).splitlines()) or 'out of memory'}")
