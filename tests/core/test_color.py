import pytest

from irongall.core import color


@pytest.mark.parametrize("written", ["#FFF", "#ffffff", "FFFFFF", " White "])
def test_spellings(written):
    assert color.normalize(written) == "#ffffff"


@pytest.mark.parametrize("written", ["#ff", "#ffffff80", "blurple", "", 7])
def test_what_is_not_a_color(written):
    with pytest.raises(ValueError, match="not a color"):
        color.normalize(written)


def test_mixing_is_in_oklab():
    # Lightness 0.5 is a linear 0.125, which sRGB writes as 99.
    assert color.mix("#000000", "#ffffff", 0.5) == "#636363"
    assert [color.mix("#9c2f1c", "#16233f", end) for end in (0, 1)] == ["#9c2f1c", "#16233f"]
