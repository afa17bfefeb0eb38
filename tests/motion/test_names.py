import pytest

from gestured.errors import InputError
from gestured.motion.names import check_name


@pytest.mark.parametrize(
    "name", ["point", "swipe_left", "Wave-2", "größe", "gro\u0308ße", "挥手", "नमस्ते", "ไหว้", "வணக்கம்", "v"]
)
def test_ordinary_names_pass(name):
    assert check_name(name) == name


@pytest.mark.parametrize(
    "name",
    ["", "../up", "a/b", "a.b", "a b", "a*", "-a", "=a", "<b>", "a\n", "NUL", "com1", "a" * 65, "𠀀" * 60],
)
def test_names_that_would_break_a_file_a_topic_or_an_address_are_refused(name):
    with pytest.raises(InputError, match="name"):
        check_name(name)
