"""Flags, variables and the TOML file."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import Field, SecretStr

from streamsvm.errors import SettingsError
from streamsvm.settings import RunSettings, Settings
from streamsvm_adapters.cli.flags import read_options
from streamsvm_adapters.cli.output import Printing


class Options(Printing, RunSettings):
    """A command."""

    files: tuple[str, ...]
    password: SecretStr | None = Field(None, description="the password")
    client: dict[str, str] = Field({}, description="100% passed through")


class Other(Settings):
    brokers: str


def read(line):
    return read_options("test", Options, line.split(), [Other])


def fault(line):
    with pytest.raises(SettingsError) as raised:
        read(line)
    return str(raised.value)


@pytest.mark.parametrize(
    ("flags", "expected"),
    [
        ("", {}),
        ("--window 1000", {"window": 1000}),
        ("--C 0.5 --learning-rate=2", {"C": 0.5, "learning_rate": 2}),
        ("--label -1", {"label": "-1"}),
        ("--labels -1,1", {"labels": (-1, 1)}),
        ("--labels ham --labels spam", {"labels": ("ham", "spam")}),
        ("--labels <=50K,>50K", {"labels": ("<=50K", ">50K")}),
        ('--ignore a,b --ignore "c,d"', {"ignore": ("a", "b", "c,d")}),
        ("--class-weight balanced", {"class_weight": "balanced"}),
        ("--class-weight -1=2,1=5", {"class_weight": {-1: 2, 1: 5}}),
        ("--class-weight >50K=3,<=50K=1", {"class_weight": {">50K": 3, "<=50K": 1}}),
        ("--expired-label false --max-age 2h", {"expired_label": False, "max_age": 7200}),
        ("--client a=1,2,b=x=y --client c=", {"client": {"a": "1,2", "b": "x=y", "c": ""}}),
        ("--no-adaptive --average --json", {"adaptive": False, "average": True, "as_json": True}),
    ],
)
def test_only_what_was_given_is_set(flags, expected):
    assert (
        read(f"day.csv {flags}").model_dump(exclude_unset=True)
        == {"files": ("day.csv",)} | expected
    )


def test_files_may_stand_among_the_flags():
    assert read("a,b.csv --label y - --json c.csv").files == ("a,b.csv", "-", "c.csv")


def test_flags_beat_variables_which_beat_the_file(tmp_path, monkeypatch):
    config = tmp_path / "svm.toml"
    config.write_text(
        "window = 1\ndelay = 1\nmax-pending = 1\nclass_weight = {true = 2}", "utf-8-sig"
    )
    monkeypatch.setenv("STREAMSVM_WINDOW", "2")
    monkeypatch.setenv("STREAMSVM_DELAY", "2")
    monkeypatch.setenv("STREAMSVM_IGNORE", "a, b")
    options = read(f"day.csv --config {config} --window 3")
    assert (options.window, options.delay, options.max_pending) == (3, 2, 1)
    assert (options.ignore, options.class_weight) == (("a", "b"), {True: 2})


def test_one_file_serves_several_commands(tmp_path, monkeypatch):
    config = tmp_path / "svm.toml"
    monkeypatch.setenv("STREAMSVM_CONFIG", str(config))
    config.write_text('brokers = "kafka:9092"\nwindow = 5')
    assert read("day.csv").window == 5
    config.write_text("windw = 5")
    assert fault("day.csv") == f"{config}: unknown setting 'windw'; did you mean window?"
    config.write_text("window = 0")
    assert fault("day.csv").startswith(f"{config}: window: should be greater")
    config.write_text("window =")
    assert "line 1" in fault("day.csv") or "end of document" in fault("day.csv")


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("", "FILE... is required"),
        ("x --C -1", "--C: should be greater than 0"),
        ("x --power nan", "--power: should be a finite number"),
        ("x --kernel round", "--kernel: should be 'auto', 'linear', 'poly' or 'rbf'"),
        ("x --class-weight even", "--class-weight: should be balanced or KEY=VALUE"),
        ("x --class-weight a=0", "--class-weight: should be greater than 0"),
        ("x --window", "--window: expected one argument"),
        ("x --lable y", "unknown flag '--lable'; did you mean --label?"),
        ("x --c 1", "unknown flag '--c'; did you mean --C?"),
        ("x --C 1 --l2 1", "give C or l2, not both"),
    ],
)
def test_an_error_names_the_flag(line, message):
    assert fault(line) == message


def test_an_error_names_the_variable(monkeypatch):
    monkeypatch.setenv("STREAMSVM_WINDOW", "wide")
    assert fault("x").startswith("STREAMSVM_WINDOW: should be a valid integer")


@pytest.mark.parametrize(
    "flags", ["--password hunter2", "--pasword=hunter2", "-phunter2", "--client hunter2"]
)
def test_a_secret_is_not_echoed(flags):
    assert "hunter2" not in fault(f"x {flags}")


def test_a_secret_comes_from_its_variable(monkeypatch, capsys):
    monkeypatch.setenv("STREAMSVM_PASSWORD", "hunter2")
    assert read("x").password.get_secret_value() == "hunter2"
    with pytest.raises(SystemExit):
        read("--help")
    text = capsys.readouterr().out
    assert "STREAMSVM_PASSWORD" in text
    assert "hunter2" not in text
    assert "--password" not in text


@given(
    st.sampled_from(["labels", "ignore", "class-weight", "client", "max-age", "expired-label"]),
    st.text(),
)
def test_any_text_is_read_or_refused(name, text):
    try:
        options = read_options("test", Options, ["x", f"--{name}={text}"])
    except SettingsError as error:
        message = str(error)
    else:
        assert options.model_fields_set <= {"files", name.replace("-", "_")}
        return
    assert name in message


@pytest.mark.parametrize("text", ["1w", "1.2.3d", "30 days", ""])
def test_a_wrong_duration_is_told_the_units(text):
    with pytest.raises(SettingsError, match="2h or 30d"):
        RunSettings.of({"max_age": text})
