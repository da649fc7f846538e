"""The completions, in real shells, and the manual page. Both must say what --help says."""

import os
import pty
import re
import select
import subprocess
import termios
from functools import cache

import pytest

from harness.topickeeper import BINARY

# How each shell is started, and what makes it load ./script and list matches at the first tab.
SHELLS = {
    "bash": (
        ["bash", "--norc", "-i"],
        "source script; bind 'set show-all-if-ambiguous on'; bind 'set page-completions off'",
    ),
    "zsh": (
        ["zsh", "--no-rcs", "-i"],
        "autoload compinit; compinit -Du; source script; unsetopt list_ambiguous; LISTMAX=999",
    ),
    "fish": (
        ["fish", "--no-config", "-i"],
        "set fish_autosuggestion_enabled 0; source script",
    ),
}

COMPLETED = {
    "vali\t": "validate",
    "--vers\t": "--version",
    "plan --detai\t": "plan|--detailed-exitcode",
    "plan --output mark\t": "plan|--output|markdown",
    "plan --output=mark\t": "plan|--output=markdown",
    "plan --output man\t": "plan|--output|man",
    "topics --output mark\t": "topics|--output|mark",
    "apply --allow min\t --allow data\t": "apply|--allow|min-isr|--allow|data-loss",
    "apply --allow partition\t": "apply|--allow|partition",
    "configs --entity-type br\t": "configs|--entity-type|brokers",
    "plan man\t": "plan|many topics.yaml",
    "plan --zookeeper zk:2181 --prune man\t": "plan|--zookeeper|zk:2181|--prune|many topics.yaml",
    "plan --settings man\t": "plan|--settings|many topics.yaml",
    "plan --settings=man\t": "plan|--settings=many topics.yaml",
    "plan --owner man\t": "plan|--owner|man",
    "import --out fol\tx": "import|--out|folder/x",
    "topics man\t": "topics|man",
    "store c\t": "store|copy",
    "completion z\t": "completion|zsh",
}


def printed(*args):
    return subprocess.run([BINARY, *args], capture_output=True, text=True, check=True).stdout


@cache
def commands():
    found = dict(re.findall(r"^  ([a-z]+) +(.+)", printed("--help"), re.MULTILINE))
    assert {"plan", "completion"} <= found.keys()
    return found


@cache
def flags_of(command):
    """Each flag's help. It starts in column 36, of the next line after a long name."""
    entry = r"^(?=  (--[\w.-]+))(?:.*\n {36}|.{36})(.*)"
    shown = printed(command, "--help")
    found = dict(re.findall(entry, shown, re.MULTILINE))
    assert len(found) == shown.count("\n  --")
    return found


def typed(shell, folder, lines):
    """The screen after each line is typed. The stand-in for topickeeper shows its arguments."""
    (folder / "script").write_text(printed("completion", shell))
    (folder / "topickeeper").write_text('#!/bin/sh\nIFS="|"; echo "<<$*>>"\n')
    (folder / "topickeeper").chmod(0o755)
    command, setup = SHELLS[shell]
    ours, theirs = pty.openpty()
    termios.tcsetwinsize(theirs, (200, 250))
    env = {"HOME": str(folder), "PATH": f"{folder}:{os.environ['PATH']}", "TERM": "xterm"}
    # A missing folder of these makes fish read every manual page, in the background.
    (folder / ".local/share/fish/generated_completions").mkdir(parents=True)
    terminal = {"stdin": theirs, "stdout": theirs, "stderr": theirs}
    process = subprocess.Popen(["setsid", "--ctty", *command], cwd=folder, env=env, **terminal)
    os.close(theirs)

    def enter(line):
        os.write(ours, f"{line}\n".encode())
        screen = b""
        while b">>\r\n" not in screen:
            assert select.select([ours], [], [], 30)[0], screen
            screen += os.read(ours, 65536)
        return screen.decode()

    try:
        enter(f"{setup}; topickeeper")
        return [enter(f"topickeeper {line}") for line in lines]
    finally:
        process.kill()
        process.wait()
        os.close(ours)


def listings(shell, folder, lines):
    """What the shell lists for each unfinished line."""
    if shell != "fish":
        return typed(shell, folder, [f"{line}\t" for line in lines])
    # At a terminal fish shows only the first rows.
    ask = ["fish", "--no-config", "-c", "source; complete --do-complete $argv[1]", "--"]
    script = printed("completion", shell)
    return [
        subprocess.check_output([*ask, f"topickeeper {line}"], input=script, text=True)
        for line in lines
    ]


@pytest.mark.parametrize("shell", SHELLS)
def test_a_tab_completes_commands_flags_choices_and_paths(shell, tmp_path):
    (tmp_path / "many topics.yaml").touch()
    (tmp_path / "folder").mkdir()
    (tmp_path / "folio").touch()
    # Where nothing starts with a word, fish offers what holds its letters in order.
    expected = {
        line: arguments
        for line, arguments in COMPLETED.items()
        if (shell, line) != ("fish", "plan --output man\t")
    }
    screens = typed(shell, tmp_path, expected)
    got = [re.findall(r"<<(.*)>>", screen)[0] for screen in screens]
    assert dict(zip(expected, got, strict=True)) == expected


@pytest.mark.parametrize("shell", SHELLS)
def test_every_command_and_flag_is_offered_with_its_help(shell, tmp_path):
    expected = {"": commands()} | {f"{name} --": flags_of(name) for name in commands()}
    for (line, entries), listed in zip(
        expected.items(), listings(shell, tmp_path, expected), strict=True
    ):
        for name, meaning in entries.items():
            assert re.search(rf"{name}(?![\w.-])", listed), (line, name)
            assert shell == "bash" or meaning in listed, (line, meaning)


@pytest.mark.parametrize("args", [[], ["tcsh"]], ids=["none", "unknown"])
def test_completion_names_the_shells_that_it_knows(offline, args):
    run = offline.run("completion", *args).expect(1)
    assert "bash, zsh or fish" in run.stderr
    assert run.stdout == ""


def mandoc(*args):
    done = subprocess.run(
        ["mandoc", *args], input=printed("manual"), capture_output=True, text=True
    )
    assert (done.returncode, done.stderr) == (0, ""), done.stdout
    return re.sub(".\b", "", done.stdout)


def test_the_manual_has_no_warnings():
    assert mandoc("-T", "lint") == ""


def test_the_manual_has_every_command_and_flag_with_its_help():
    page = mandoc("-T", "ascii", "-O", "width=300")
    parts = re.split(r"^   ([a-z]+)$", page.partition("\nENVIRONMENT")[0], flags=re.MULTILINE)
    sections = dict(zip(parts[1::2], parts[2::2], strict=True))
    assert sections.keys() == commands().keys()
    for command, section in sections.items():
        assert commands()[command] in section
        for flag, meaning in flags_of(command).items():
            assert re.search(rf"^ +{flag}( \S+)?\s+{re.escape(meaning)}", section, re.MULTILINE)
    assert re.search(r"TOPICKEEPER_DRY_RUN\s+run\n", page)
