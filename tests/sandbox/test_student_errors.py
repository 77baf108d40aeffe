"""An error suggests another version only if some version accepts the code."""

import numpy as np
import pandas as pd
import pytest

from leaklab.sandbox.student_errors import machine_sign


def sign_of(code):
    """None if this machine's versions accept the code."""
    table = pd.DataFrame({"a": [1.0, 2.0], "b": ["x", "y"]})
    try:
        exec(code, {"np": np, "pd": pd, "table": table})
    except Exception as error:
        return machine_sign(error)
    return None


@pytest.mark.parametrize(
    "code",
    [
        "type Pair[T] = tuple[T, T]",
        "class Box[T]: pass",
        """f"{"\\n".join("ab")}" """,
        """f"{dict(R2=1).get("R²")}" """,
        """f"{1 +\n 2}" """,
        "try: pass\nexcept KeyError, ValueError: pass",
        "t'{table}'",
        "np.array([1], copy=False)",
        "np.issubdtype(table['b'].dtype, np.number)",
        "table['a'].interpolate(method='pad')",
        "table.groupby('b').apply(lambda rows: rows['b'])",
        "pd.date_range('2020', periods=2, freq='H')",
    ],
)
@pytest.mark.filterwarnings("ignore")
def test_code_for_another_version_is_recognised(code):
    assert (sign := sign_of(code)) is None or "another version" in sign


@pytest.mark.parametrize(
    "code",
    [
        "typ Pair = int",
        "def first[c]: pass",
        "def first(c)\n    pass",
        """print(f"{1} and {2}" "a" b)""",
        """print(f"{1}", f"{2}" """,
        """print("it isn't" {1})""",
        "table['a'].interpolate(method='linaer')",
        "table.groupby('b').apply(lambda rows: rows['c'])",
    ],
)
def test_a_typo_is_not_taken_for_another_version(code):
    assert sign_of(code) == ""
