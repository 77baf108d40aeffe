"""Run JupyterLab on a course."""

import contextlib
from dataclasses import dataclass

from courses import Folder
from servers import running


@dataclass
class Server:
    course: Folder
    url: str
    token: str


@contextlib.contextmanager
def serve(course, home):
    (home / "exchange").mkdir()
    course.configure(f"c.Exchange.root = {str(home / 'exchange')!r}")
    with running(["jupyter-lab"], course.root, home) as address:
        yield Server(course, address.url, address.token)
