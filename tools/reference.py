"""Writes Nadir's reference from what the programs say of themselves.

reference.py modules NADIR-CLI OUTPUT      docs/modules.md
reference.py man PROGRAM OUTPUT            its manual page
reference.py completion NADIR-CLI OUTPUT   completion for bash
"""

import json
import os
import re
import shlex
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple


class Option(NamedTuple):
    flag: str
    value: str  # such as FILE or "cpu|cuda"; empty for a switch
    help: str
    short_flag: str = ""


class Topic(NamedTuple):
    """A program, a command or a module."""

    name: str
    usage: str
    summary: str
    options: list[Option]


def choices(option: Option) -> list[str]:
    return [word for word in option.value.split("|") if word.islower()]


def ask(program: str, *arguments: str) -> str:
    english = {**os.environ, "LC_ALL": "C.UTF-8", "LANGUAGE": "", "ASAN_OPTIONS": "detect_leaks=0"}
    return subprocess.check_output([program, *arguments], env=english, encoding="utf-8")


def read_help(name: str, text: str) -> Topic:
    """Takes the layout of GLib's GOptionContext."""
    usage, summary = text.split("\n\n")[:2]
    summary = "" if summary.startswith("Help Options") else summary
    lines = re.findall(r"^  (?:(-\w), )?(--(?!help)[\w-]+)(?:=(\S+))? +(.*)$", text, re.MULTILINE)
    options = [Option(flag, value, help, short) for short, flag, value, help in lines]
    return Topic(name, usage.splitlines()[1].strip(), summary, options)


def read_commands(program: str) -> list[Topic]:
    names = re.findall(r"^  ([\w-]+)  ", ask(program, "--help"), re.MULTILINE)
    return [read_help(name, ask(program, name, "--help")) for name in names]


def read_modules(program: str) -> list[dict[str, Any]]:
    return list(json.loads(ask(program, "modules", "--json")))


def show(value: float | str) -> str:
    return value if isinstance(value, str) else f"{value:.10g}"


def explain(parameter: dict[str, Any]) -> str:
    text = str(parameter["help"]).rstrip(".")
    if parameter["unit"]:
        text += f" ({parameter['unit']})"
    if parameter["only_with"]:
        text += "; only with " + parameter["only_with"].replace("|", " or ")
    return text


def limits(parameter: dict[str, Any]) -> str:
    """Limits of 1e30 only keep infinities out."""
    low, high = parameter.get("minimum", -1e30), parameter.get("maximum", 1e30)
    if high >= 1e30:
        return "" if low <= -1e30 else f"from {show(low)}"
    return f"up to {show(high)}" if low <= -1e30 else f"{show(low)} to {show(high)}"


def module_topic(module: dict[str, Any]) -> Topic:
    options = [
        Option(
            "--" + parameter["name"],
            parameter["placeholder"],
            explain(parameter)
            + (f" [{show(parameter['default'])}]" if parameter["default"] is not None else ""),
        )
        for parameter in module["parameters"]
    ]
    return Topic(module["name"], f"! {module['name']} [OPTION…]", module["help"], options)


def table_row(parameter: dict[str, Any]) -> str:
    values = ", ".join(f"`{word}`" for word in parameter["placeholder"].split("|"))
    cells = [
        f"`--{parameter['name']}`",
        ", ".join(filter(None, [values, limits(parameter)])),
        f"`{show(parameter['default'])}`" if parameter["default"] is not None else "",
        re.sub(r"([|*<])", r"\\\1", explain(parameter)),
    ]
    return f"| {' | '.join(cells)} |"


def modules_page(program: str) -> Iterator[str]:
    modules = read_modules(program)
    yield "# Modules\n"
    yield "<!-- Generated from the descriptors by `ninja -C build update-docs`. -->\n"
    yield "A module is a step of `nadir-cli run`, an entry of a recipe and a card in the window."
    yield "A `LIST` is one number for all bands, or one for each, with commas between. `BANDS` are"
    yield "names, numbers from 1, or roles such as `nir`.\n"
    yield " · ".join(f"[{module['name']}](#{module['name']})" for module in modules)
    for module in modules:
        yield f"\n## {module['name']}\n\n**{module['title']}.** {module['help']}\n"
        yield "| Parameter | Values | Default | Meaning |\n|---|---|---|---|"
        yield from map(table_row, module["parameters"])
        yield "\n```"
        scenes = "SCENE..." if module["takes_scenes"] else "SCENE"
        for example in module["examples"]:
            yield f"nadir-cli run {scenes} -o OUT.tif ! {module['name']} {example}".rstrip()
        yield "```"


def roff(text: str) -> str:
    escaped = text.replace("\\", r"\e").replace("-", r"\-").replace("\n", " ")
    return r"\&" + re.sub(r"[^ -~]", lambda match: rf"\[u{ord(match[0]):04X}]", escaped)


def man_topic(topic: Topic) -> Iterator[str]:
    yield f"\\fB{roff(topic.usage)}\\fR\n.PP\n{roff(topic.summary)}"
    for option in topic.options:
        flags = ", ".join(filter(None, [option.short_flag, option.flag]))
        yield f".TP\n\\fB{roff(flags)}\\fR \\fI{roff(option.value)}\\fR\n{roff(option.help)}"


def man_page(program: str) -> Iterator[str]:
    name = Path(program).name
    yield f'.TH {name.upper()} 1 "" Nadir\n.ad l\n.SH NAME'
    if name == "nadir":
        yield "nadir \\- view and analyse satellite scenes\n.SH SYNOPSIS"
        yield from man_topic(read_help(name, ask(program, "--help")))
        yield ".SH SEE ALSO\n.BR nadir\\-cli (1)"
        return
    yield "nadir\\-cli \\- process satellite scenes from the command line"
    yield ".SH SYNOPSIS\n.B nadir\\-cli\n.I COMMAND\n.RI [ ARGUMENT ...]"
    sections = {
        "COMMANDS": read_commands(program),
        "MODULES": [module_topic(module) for module in read_modules(program)],
    }
    for heading, topics in sections.items():
        yield f".SH {heading}"
        for topic in topics:
            yield f".SS {topic.name}"
            yield from man_topic(topic)
    yield ".SH EXIT STATUS\n0 if done, 1 on failure, 2 on wrong usage."
    yield ".SH SEE ALSO\n.BR nadir (1)"


def completion(program: str) -> Iterator[str]:
    commands = read_commands(program)
    modules = [module_topic(module) for module in read_modules(program)]
    words = {"commands": [t.name for t in commands], "modules": [t.name for t in modules]}
    for kind, topics in (("command", commands), ("module", modules)):
        for topic in topics:
            words[f"{kind} {topic.name}"] = [option.flag for option in topic.options] + ["--help"]
            for option in topic.options:
                if choices(option):
                    words[f"{kind} {topic.name} {option.flag}"] = choices(option)
    yield "# Generated. The words that may follow a command or a module, or one of its flags."
    yield "declare -gA _nadir_words=("
    for context, offered in words.items():
        yield f"    [{shlex.quote(context)}]={shlex.quote(' '.join(offered))}"
    yield ")\n"
    yield Path(__file__).with_name("completion.bash").read_text().rstrip()


def main() -> None:
    writers = {"modules": modules_page, "man": man_page, "completion": completion}
    if len(sys.argv) != 4 or sys.argv[1] not in writers:
        sys.exit(__doc__)
    text = "\n".join(writers[sys.argv[1]](os.path.abspath(sys.argv[2]))) + "\n"
    Path(sys.argv[3]).write_text(text, encoding="utf-8")


if __name__ == "__main__":
    main()
