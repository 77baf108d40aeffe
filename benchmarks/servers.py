"""Run a Jupyter server on loopback, with no settings or folders in common with the user's own."""

import contextlib
import json
import secrets
import socket
import subprocess
from dataclasses import dataclass

from timing import ACTIVATED

PATIENCE = 90  # seconds; only a failure waits this long
# For Chromium. Playwright's own way to refuse requests would turn the browser's cache off.
OFFLINE = ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
# The formgrader's keys are dead without MathJax, which it asks the internet for. This copy runs
# without MathJax's own Safe filter, so that in tests leaklab's is the one on trial.
LOCAL_MATHJAX = """addEventListener("DOMContentLoaded", () => {
  if (!location.pathname.startsWith("/formgrader/submissions/")) return;
  const src = "/static/jupyter_server_mathjax/MathJax.js?config=TeX-AMS-MML_HTMLorMML-full";
  document.head.append(Object.assign(document.createElement("script"), { src }));
})"""

_SETTINGS = {
    "jupyter_server_config.json": {
        "ServerApp": {
            "ip": "127.0.0.1",
            "port": 0,
            "allow_root": True,
            "open_browser": False,
            "jpserver_extensions": {"jupyter_lsp": False, "leaklab.marking.extension": True},
        },
        "LabApp": {
            "open_browser": False,
            # Each of these three would have the server call out to the internet.
            "news_url": None,
            "check_for_updates_class": "jupyterlab.NeverCheckForUpdate",
            "extension_manager": "readonly",
        },
    },
    # The question about news would cover the formgrader's buttons.
    "lab/user-settings/@jupyterlab/apputils-extension/notification.jupyterlab-settings": {
        "fetchNews": "false"
    },
}


@dataclass
class Address:
    url: str
    token: str


@contextlib.contextmanager
def running(command, folder, home):
    """Run again with the same `home`, it still knows who was logged in."""
    for name, settings in _SETTINGS.items():
        (home / "config" / name).parent.mkdir(parents=True, exist_ok=True)
        (home / "config" / name).write_text(json.dumps(settings))
    own = {
        "JUPYTER_CONFIG_DIR": str(home / "config"),
        "JUPYTER_DATA_DIR": str(home / "data"),
        "JUPYTER_RUNTIME_DIR": str(home / "runtime"),
        "IPYTHONDIR": str(home / "ipython"),
        "JUPYTER_TOKEN": secrets.token_hex(),
    }
    log = home / "server.log"
    with (
        log.open("w") as out,
        subprocess.Popen(
            command, cwd=folder, env=ACTIVATED | own, stdout=out, stderr=out
        ) as process,
    ):
        try:
            url = _once_listening(process, home / "runtime" / f"jpserver-{process.pid}.json")
            assert url, log.read_text()
            yield Address(url, own["JUPYTER_TOKEN"])
        finally:
            process.terminate()  # it shuts its kernels down
            with contextlib.suppress(subprocess.TimeoutExpired):
                process.wait(PATIENCE)
            process.kill()


def _once_listening(process, announcement):
    """The server's address, or None if it ends or never listens."""
    for _ in range(PATIENCE * 10):
        with contextlib.suppress(OSError, ValueError):
            facts = json.loads(announcement.read_text())
            socket.create_connection(("127.0.0.1", facts["port"])).close()
            return facts["url"]
        with contextlib.suppress(subprocess.TimeoutExpired):
            process.wait(0.1)
            return None
    return None
