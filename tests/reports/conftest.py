"""A toy class with planted answers, graded once."""

import pytest
from planted_class import plant


@pytest.fixture(scope="session")
def reported(once, released_toy):
    """With its pages written. To change it, use `graded`."""
    return once("reports-class", lambda root: plant(released_toy.copy_to(root)))


@pytest.fixture
def graded(reported, tmp_path):
    return reported.copy_to(tmp_path / "graded")
