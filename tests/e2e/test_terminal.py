"""What a person sees: the text plan, colour and the prompt."""

import subprocess

import pytest

from harness.topickeeper import ALLOW_DELETE, BINARY, absent, topic

ESCAPE = "\x1b["


def test_the_text_plan_marks_each_change_and_shows_human_values(planted, planted_keeper):
    planted.put_topic("changed", config={"retention.ms": "86400000"})
    planted.put_topic("doomed")
    planted_keeper.declare(
        topic("fresh"), topic("changed", config={"retention.ms": "7d"}), absent("doomed")
    )
    shown = planted_keeper.plan(*ALLOW_DELETE, output="text").expect(0).stdout
    lines = [line.strip() for line in shown.splitlines()]
    for mark, name in [("+", "fresh"), ("~", "changed"), ("-", "doomed")]:
        assert any(line.startswith(mark) and name in line for line in lines), shown
    assert "86400000 (1d)" in shown
    assert "604800000 (7d)" in shown


def test_colour_appears_on_a_terminal_only(planted_keeper):
    planted_keeper.declare(topic("orders"))
    plan = ("plan", *planted_keeper.connection, "topics")
    assert ESCAPE not in planted_keeper.run(*plan).expect(0).output
    assert ESCAPE in planted_keeper.run_on_terminal(*plan).expect(0).output
    planted_keeper.env["NO_COLOR"] = "1"
    assert ESCAPE not in planted_keeper.run_on_terminal(*plan).expect(0).output


@pytest.mark.parametrize(
    ("typed", "approved"),
    [("yes\n", True), ("y\n", False), ("no\n", False), ("\n", False), ("\x04", False)],
)
def test_only_yes_approves(planted, planted_keeper, typed, approved):
    planted_keeper.declare(topic("orders"))
    apply = ("apply", *planted_keeper.connection, "--no-wait", "topics")
    run = planted_keeper.run_on_terminal(*apply, typed=typed).expect(0 if approved else 1)
    assert "orders" in run.output
    assert planted.exists("/brokers/topics/orders") == approved


def test_a_closed_standard_output_is_an_error(keeper, name):
    keeper.declare(topic(name))
    command = ["sh", "-c", '"$@" >&-', "sh", BINARY, "plan", *keeper.connection, "topics"]
    done = subprocess.run(
        command, cwd=keeper.folder, env=keeper.env, capture_output=True, text=True
    )
    assert done.returncode == 1
    assert "cannot write to standard output" in done.stderr
