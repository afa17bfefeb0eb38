import shutil
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gestured.bundled_files import BUNDLED_CONFIG
from gestured.errors import InputError
from gestured.service.config import Config, load_config, read_addresses

SAMPLE = Path(__file__).parents[1] / "samples" / "config.toml"


@pytest.fixture
def load(tmp_path):
    def load(text, **overrides):
        (tmp_path / "c.toml").write_bytes(text if isinstance(text, bytes) else text.encode())
        return load_config(tmp_path / "c.toml", overrides)

    return load


@pytest.mark.parametrize("path", sorted(BUNDLED_CONFIG.glob("*.toml")), ids=lambda path: path.name)
def test_bundled_example_is_valid(path):
    assert load_config(path).publish.endswith(":5570")


def test_default_example_states_the_real_defaults():
    assert load_config(BUNDLED_CONFIG / "default.toml").model_dump() == load_config().model_dump()


def test_kiosk_lets_visitors_change_nothing():
    web = load_config(BUNDLED_CONFIG / "kiosk.toml").web
    assert (web.teaching, web.setup) == (False, False)


def test_format_1_sample_opens_with_paths_beside_it():
    config = load_config(SAMPLE)
    assert (config.device, config.recognition.disabled) == ("lobby", ("size",))
    assert config.models == SAMPLE.parent / "models"
    assert config.source_settings.loop
    assert config.outputs["osc"].address == ("127.0.0.1", 9000)


@pytest.mark.parametrize(
    "save",
    [
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: text.replace("device", "Device").replace("[sources.replay]", "[SOURCES.Replay]"),
        lambda text: text.replace('"lobby"', '" lobby "').replace('"replay:', '"Replay:'),
        lambda text: "\n\n" + text.replace("\n", "  \n\n\t"),
    ],
    ids=["notepad", "letter case", "spaces in values", "empty lines"],
)
def test_file_saved_another_way_means_the_same(load, save):
    text = SAMPLE.read_text()
    assert load(save(text)) == load(text)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('pubish = "x"', r"c\.toml: unknown key pubish \(did you mean publish\?\)"),
        ("sensitivity = 1", r"did you mean recognition\.sensitivity"),
        ("[web]\nteachng = true", r"unknown key web\.teachng \(did you mean web\.teaching"),
        ("[sources.replay]\nlop = true", r"unknown key sources\.replay\.lop .*sources\.replay\.loop"),
        ("[sources.kinect]", "unknown source 'kinect'; the sources are"),
        ("[outputs.midi]", "unknown output 'midi'"),
        ("[outputs.osc]", r"outputs\.osc\.address is missing"),
        ("[outputs.mouse]\narea = [1, 0, 0, 1]", r"outputs\.mouse: area is \[left, top"),
        ("[outputs.keys]\nwave = 'Spce'", r"outputs\.keys\.wave: there is no key 'Spce'"),
        ("[outputs.osc]\naddress = 9000", "not HOST:PORT"),
        ("[recognition]\nsensitivity = 7", r"recognition\.sensitivity = 7: .* less than or equal to 1"),
        ("[capture]\nspeed = nan", "finite"),
        ("\n[recognition]\nsensitivity = 0,5", "line 3"),
        ('models = "C:\\Users\\me"', "single quotes"),
        ('publish = "5570"', "not an endpoint"),
        ('publish = "tcp://127.0.0.1:555570"', "not HOST:PORT"),
        ('models = "a\\u0000b"', "NUL"),
        ("web = 3", "should be a table"),
        ('format = "1"', "write format = 1"),
        ("format = 2", "format 2.*upgrade"),
        ('device = "a"\nDEVICE = "b"', "set twice"),
        ('device = "é"'.encode("utf-16"), "save it as UTF-8"),
        ("#" * (2 << 20), "larger than 1 MB"),
        ("a = " + "[" * 100_000, "nested too deeply"),
    ],
    ids=lambda value: repr(value)[:30],
)
def test_mistake_is_named(load, text, message):
    with pytest.raises(InputError, match=message):
        load(text)


@pytest.mark.parametrize(
    "text",
    [
        'publish = "tcp://*:5570"',
        '[web]\nlisten = "0.0.0.0:80"',
        '[outputs.metrics]\naddress = "[::]:90"',
        '[web]\napp = "."\napp_listen = "0.0.0.0:80"',
    ],
)
def test_address_beyond_loopback_needs_an_explicit_choice(load, text):
    with pytest.raises(InputError, match="other machines could read"):
        load(text)
    assert load(text, plain_text=True).plain_text


def test_options_win_and_their_paths_are_from_the_working_directory(tmp_path):
    config = load_config(SAMPLE, {"models": Path("mine"), "device": None, "recognition.sensitivity": 0.9})
    assert (config.models, config.device) == (Path.cwd() / "mine", "lobby")
    assert (config.recognition.sensitivity, config.recognition.disabled) == (0.9, ("size",))


def test_no_output_runs_unasked_and_an_option_adds_to_an_outputs_table(load):
    assert (load_config().outputs, load_config().web.addresses()) == ({}, {})
    text = '[outputs.mouse]\nnotches = 3\n[outputs.keys]\nWave = "a"\nfist = "b"'
    both = load(text, **{"outputs.mouse": {}, "outputs.keys": {"wave": "c"}})
    assert both == load(text.replace('"a"', '"c"')) != load(text)


def test_daemon_can_be_found_through_a_file_with_a_mistake(tmp_path):
    path = Path(shutil.copy(SAMPLE, tmp_path))
    path.write_text('control = "socket"\nmisspelt = 1\n' + path.read_text())
    assert read_addresses(path) == ("tcp://127.0.0.1:5571", tmp_path / "socket")


KEYS = [
    *Config.model_fields,
    "web.listen",
    "sources.replay",
    "outputs.osc.address",
    "outputs.keys",
    "outputs.keys.wave",
    "outputs.mouse.area",
    "curve.clients",
    "format",
]
VALUES = [
    "1",
    "-1.5",
    "inf",
    "true",
    '""',
    '"~x/y"',
    '"tcp://:"',
    '"a:²"',
    "[]",
    "[1]",
    "{}",
    "{a=1}",
    "1979-05-27",
]


@given(
    st.binary()
    | st.lists(st.builds("{} = {}".format, st.sampled_from(KEYS), st.sampled_from(VALUES)), max_size=3)
    .map("\n".join)
    .map(str.encode)
)
def test_any_file_is_read_or_refused_with_a_message(tmp_path_factory, data):
    path = tmp_path_factory.getbasetemp() / "any.toml"
    path.write_bytes(data)
    try:
        assert isinstance(load_config(path), Config)
    except InputError as error:
        assert str(path) in str(error)
