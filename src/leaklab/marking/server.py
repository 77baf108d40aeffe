"""A Jupyter server with nothing but its login and the marking page: no kernel, file or terminal."""

from urllib.parse import quote

from jupyter_server.serverapp import ServerApp

from leaklab.marking import extension


class MarkingServer(ServerApp):
    default_services = ("auth", "security")  # type: ignore[assignment]


def serve(assignment: str, *, port: int | None, open_browser: bool) -> None:
    """Serve the course in this folder until Ctrl-C. Jupyter's settings give address and login."""
    page = f"/{extension.PATH}/{quote(assignment)}".rstrip("/")
    settings = {
        "default_url": page,
        "open_browser": open_browser,
        "allow_root": True,  # nothing here runs what a visitor sends
        "answer_yes": True,
        **({} if port is None else {"port": port}),
    }
    server = MarkingServer.instance(jpserver_extensions={extension.__name__: True})
    arguments = [f"--ServerApp.{name}={value}" for name, value in settings.items()]
    arguments.append("--FileContentsManager.files_handler_class=None")
    server.initialize(arguments, find_extensions=False)
    server.start()
