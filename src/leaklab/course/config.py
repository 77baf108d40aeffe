"""Read nbgrader's configuration files, and see that nbgrader keeps handing its work to leaklab."""

import json
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from urllib.parse import quote

from jupyter_core.paths import jupyter_config_path
from sqlalchemy import URL
from traitlets.config import Config, JSONFileConfigLoader, PyFileConfigLoader

from leaklab.course.settings import check_settings
from leaklab.errors import UserError

CONFIG_FILE = "nbgrader_config.py"
HOOKS_FILE = "nbgrader_config.json"

_CONVERTERS = {
    ("GenerateAssignment", "exporter_class"): "leaklab.hooks.Release",
    ("Autograde", "exporter_class"): "leaklab.hooks.Grade",
    ("GenerateFeedback", "exporter_class"): "leaklab.reports.FeedbackExporter",
    ("GenerateSolution", "exporter_class"): "leaklab.hooks.Solutions",
}
# A course may put plugins of its own in the place of these.
_PLUGINS = {
    ("ExportApp", "plugin_class"): "leaklab.lms.GradesExport",
    ("ExchangeFactory", "release_feedback"): "leaklab.hooks.ReleaseFeedback",
}


def read_config(*folders: Path) -> Config:
    """Jupyter's own files and then those in `folders`, each overruling the last, as in nbgrader.

    nbgrader would log an error in a file, and go on without it.
    """
    config = Config()
    for path in _files(folders):
        loaded = load(path)
        check_settings(loaded, path)
        config.merge(loaded)
    return config


def load(path: Path) -> Config:
    loader = JSONFileConfigLoader if path.suffix == ".json" else PyFileConfigLoader
    # As under nbgrader, the file may import a module beside it, or name a plugin that lives there.
    if str(path.parent) not in sys.path:
        sys.path.append(str(path.parent))
    try:
        config = loader(str(path)).load_config()
    except (Exception, SystemExit) as error:
        raise UserError(f"{path} does not load: {type(error).__name__}: {error}") from error
    if "course_id" in config.get("Exchange", {}):  # an older name, which nbgrader still takes
        config.CourseDirectory.course_id = config.Exchange.pop("course_id")
    return config


def hooks_text(root: Path) -> str | None:
    """What the course's JSON file must say, or None if it does.

    nbgrader loads that file even when the Python one is broken, so hooks named there are still
    called, and can refuse. Without them it would run students' code unconfined.
    """
    path = root / HOOKS_FILE
    before = json.loads(path.read_bytes()) if path.is_file() else {}
    stored = {k: dict(v) if isinstance(v, dict) else v for k, v in before.items()}
    others = Config()
    for other in _files([root]):
        if other != path:
            others.merge(load(other))
    for (section, name), hook in (_CONVERTERS | _PLUGINS).items():
        own = stored.setdefault(section, {})
        if own.get(name) == hook:
            del own[name]
        chosen = own.get(name, others[section].get(name, hook))
        if isinstance(chosen, type) and chosen.__module__.startswith("leaklab."):
            chosen = hook
        if chosen == hook:
            own[name] = hook
        elif (section, name) in _CONVERTERS:
            raise UserError(f'c.{section}.{name} must be "{hook}". Remove the line that sets it.')
    stored = {key: value for key, value in stored.items() if value != {}}
    return None if stored == before else json.dumps(stored, indent=2) + "\n"


def sqlite_url(path: Path | str) -> str:
    """An address that holds for any path. SQLite is told to wait for another's write."""
    text = Path(path).as_posix()
    options = {"timeout": "60"}
    if {"?", "%"} & set(text):
        text, options = f"file:{quote(text, safe='/:')}", options | {"uri": "true"}
    return URL.create("sqlite", database=text, query=options).render_as_string()


def _files(folders: Sequence[Path]) -> Iterator[Path]:
    for place in dict.fromkeys([*map(Path, reversed(jupyter_config_path())), *folders]):
        yield from (place / name for name in (CONFIG_FILE, HOOKS_FILE) if (place / name).is_file())
