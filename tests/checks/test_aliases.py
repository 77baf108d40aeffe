"""A new array is told from the caller's own."""

import numpy as np
import pytest

from leaklab.checks import Failure, Function
from leaklab.checks.aliases import check_new_array

CASES = [(np.arange(4.0), 2)]


@pytest.mark.parametrize("function", [lambda x, _: x, lambda x, n: x.reshape(n, -1)])
def test_an_argument_or_a_view_of_it_fails(function):
    with pytest.raises(Failure, match="returns-callers-array"):
        check_new_array(Function(function), on=CASES)


@pytest.mark.parametrize("function", [lambda x, _: x.copy(), lambda x, _: list(x)])
def test_an_equal_copy_passes(function):
    assert check_new_array(Function(function), on=CASES) is None
