import pytest
from slug import slug


@pytest.mark.parametrize(
    ("title", "wanted"), [("Olá, mundo!", "ola-mundo"), ("  a  b ", "a-b"), ("", "")]
)
def test_slug(title, wanted):
    assert slug(title) == wanted
