"""A toy class that is graded once, and that nobody has marked."""

import pytest
from unmarked_class import plant


@pytest.fixture(scope="session")
def unmarked(once, released_toy):
    """To change it, use `pile`."""
    return once("marking-class", lambda root: plant(released_toy.copy_to(root)))


@pytest.fixture
def pile(unmarked, tmp_path):
    return unmarked.copy_to(tmp_path / "pile")
