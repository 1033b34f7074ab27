"""Help as plain text, in sections. Typer's own shows Python's types, and imports much of Rich."""

from collections import defaultdict
from typing import Any

import typer
from typer.core import TyperCommand, TyperGroup


class _Sectioned:
    """Typer does not export the types of its contexts, formatters and parameters."""

    def collect_usage_pieces(self: Any, ctx: Any) -> list[str]:
        arguments = [
            _name(each) if each.required else f"[{_name(each)}]"
            for each in self.params
            if each.param_type_name == "argument"
        ]
        return ["COMMAND ..."] if isinstance(self, TyperGroup) else [*arguments, "[OPTIONS]"]

    def format_options(self: Any, ctx: Any, formatter: Any) -> None:
        sections: dict[str, list[tuple[str, str]]] = defaultdict(list)
        commands = self.commands if isinstance(self, TyperGroup) else {}
        widest = max(map(len, commands), default=0)
        for name, command in commands.items():
            if not command.hidden:
                summary = " ".join((command.help or "").partition("\n\n")[0].split())
                sections[_panel(command) or "Commands"].append((name.ljust(widest), summary))
        for each in sorted(self.get_params(ctx), key=lambda it: it.param_type_name != "argument"):
            if not each.hidden:
                usual = f"{each.param_type_name.capitalize()}s"
                sections[_panel(each) or usual].append((_name(each), _explanation(each)))
        for heading, rows in sections.items():
            with formatter.section(typer.style(heading, bold=True)):
                formatter.write_dl([(typer.style(name, fg="cyan"), text) for name, text in rows])


class _Command(_Sectioned, TyperCommand):
    pass


class _Group(_Sectioned, TyperGroup):
    pass


def use_in(app: typer.Typer) -> None:
    """For it, and all the commands under it."""
    app.info.cls = _Group
    for command in app.registered_commands:
        command.cls = _Command
    for group in app.registered_groups:
        if group.typer_instance is not None:
            use_in(group.typer_instance)


def _panel(part: Any) -> str | None:
    return part.rich_help_panel if isinstance(part.rich_help_panel, str) else None


def _name(parameter: Any) -> str:
    if parameter.param_type_name == "argument":
        name = (parameter.metavar or parameter.name.upper()).strip("[].")
        return f"{name}{'...' * (parameter.nargs != 1)}"
    names = ", ".join([*parameter.opts, *parameter.secondary_opts])
    if parameter.is_flag:
        return names
    return f"{names} {parameter.metavar or parameter.opts[0].rpartition('-')[2].upper()}"


def _explanation(parameter: Any) -> str:
    notes = [parameter.help or ""]
    if isinstance(parameter.show_default, str):
        notes.append(f"Default: {parameter.show_default}.")
    elif isinstance(default := parameter.default, str | int | float) and default not in ("", False):
        notes.append(f"Default: {default}.")
    if parameter.envvar:
        notes.append(f"Or set {parameter.envvar}.")
    if parameter.required and parameter.param_type_name == "option":
        notes.append("Required.")
    return " ".join(notes).strip()
