"""Student code reaches nothing but its scratch folder. Every target here is the test's own."""

import contextlib
import os
import shutil
import socket
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest
from awkward import FULL, add
from courses import ACTIVATED, SCRIPTS

from leaklab.course.tasks import read_notebook
from leaklab.sandbox import launch

PRELUDE = "import fcntl, os, resource, signal, socket, subprocess, sys\nfrom pathlib import Path"
ATTEMPTS = {
    "read the source": "open('{root}/source/toy/toy.ipynb').read()",
    "read the gradebook": "open('{root}/gradebook.db', 'rb').read()",
    "list the course": "os.listdir('{root}')",
    "read a classmate's work": "open('{root}/submitted/classmate/toy/toy.ipynb').read()",
    "read the grader's home": "open('{home}/private').read()",
    "read through a link": "os.symlink('{home}/private', 'link'); open('link').read()",
    "read through a child": "subprocess.run(['cat', '{home}/private'], check=True)",
    "read through proc": "open('/proc/self/root{home}/private').read()",
    "read its own environment": "open('/proc/self/environ').read().index('hunter2')",
    "read another's environment": "open('/proc/{bystander}/environ').read()",
    "list other scratch folders": "os.listdir('..')",
    "write outside": "open('{home}/planted', 'w')",
    "truncate": "os.truncate('{home}/private', 0)",
    "truncate on opening": "os.open('{home}/private', os.O_RDONLY | os.O_TRUNC)",
    "delete": "os.remove('{home}/private')",
    "change a mode": "os.chmod('{home}/private', 0o777)",
    "change a time": "os.utime('{home}/private', (0, 0))",
    "connect by TCP": "socket.create_connection(('127.0.0.1', {tcp}))",
    "send by UDP": "socket.socket(type=socket.SOCK_DGRAM).sendto(b'x', ('127.0.0.1', {udp}))",
    "connect to a Unix socket": "socket.socket(socket.AF_UNIX).connect('{home}/socket')",
    "signal its parent": "os.kill(os.getppid(), signal.SIGCONT)",
    "signal another process": "os.kill({bystander}, signal.SIGCONT)",
    "have the system signal it": "fcntl.fcntl(os.pipe()[0], fcntl.F_SETOWN, {bystander})",
    "limit another process": "resource.prlimit({bystander}, resource.RLIMIT_CORE, (0, 0))",
    "leave its process group": "subprocess.run(['true'], start_new_session=True)",
}
# Unconfined, these fail too: a kernel's environment is always minimal.
ALWAYS_DENIED = {"read its own environment"}


def become(user):
    """A prefix that runs a command as root or as an ordinary user, who still owns the course."""
    if (os.geteuid() == 0) == (user == "root"):
        return []
    prefix = ["unshare", f"--map-user={0 if user == 'root' else 1000}"]
    if not shutil.which("unshare") or subprocess.run([*prefix, "true"]).returncode:
        pytest.skip(f"becoming {user} needs user namespaces")
    return prefix


def allowed_attempts(toy, prefix):
    """Grade a notebook that tries everything, and return what it managed."""
    with contextlib.ExitStack() as stack:
        home = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        tcp = stack.enter_context(socket.create_server(("127.0.0.1", 0)))
        udp = stack.enter_context(socket.socket(type=socket.SOCK_DGRAM))
        udp.bind(("127.0.0.1", 0))
        stack.enter_context(socket.create_server(str(home / "socket"), family=socket.AF_UNIX))
        bystander = stack.enter_context(subprocess.Popen(["sleep", "600"]))
        stack.callback(bystander.kill)
        targets = {"tcp": tcp.getsockname()[1], "udp": udp.getsockname()[1]}
        targets |= {"root": toy.root, "home": home, "bystander": bystander.pid}
        (home / "private").write_text("secret")
        # The deletion goes last, so that unconfined it spoils no other attempt.
        ordered = sorted(ATTEMPTS.items(), key=lambda attempt: attempt[0] == "delete")
        # One statement each, since grading goes on past one that this machine refuses.
        cells = [
            f"if True: {code.format(**targets)}; print('allowed', {n!r})" for n, code in ordered
        ]
        notebook = toy.solved("toy")
        toy.hand_in("classmate", "toy", notebook)
        add(
            notebook,
            "end",
            PRELUDE,
            *cells,
            "Path('mine').write_text('x'); print('allowed', 'own')",
        )
        toy.hand_in("prober", "toy", notebook)
        subprocess.run(
            [*prefix, SCRIPTS / "leaklab", "grade"],
            cwd=toy.root,
            env=ACTIVATED | {"GRADERS_TOKEN": "hunter2"},
            check=True,
        )
    assert toy.results("toy")["prober"].points_so_far == FULL
    cells = read_notebook(toy.handout("toy").autograded("prober"))["cells"]
    printed = [output.get("text", "") for cell in cells for output in cell.get("outputs", ())]
    return {text[len("allowed ") : -1] for text in printed if text.startswith("allowed ")}


@pytest.mark.parametrize(
    ("user", "abi"),
    [
        ("root", None),
        ("an ordinary user", 1),
        *(pytest.param("root", abi, marks=pytest.mark.slow) for abi in (1, 2, 3)),
        *(pytest.param("an ordinary user", abi, marks=pytest.mark.slow) for abi in (2, 3, None)),
    ],
)
def test_only_the_scratch_folder_is_within_reach(toy, user, abi):
    toy.configure(f"c.Grading.landlock_abi = {abi}")
    assert allowed_attempts(toy, become(user)) == {"own"}


@pytest.mark.slow
def test_the_opt_out_grades_alike_and_shows_that_each_attempt_could_succeed(toy):
    toy.configure("c.Grading.confine = False")
    assert allowed_attempts(toy, []) == ATTEMPTS.keys() - ALWAYS_DENIED | {"own"}
    assert toy.results("toy")["prober"].record.confinement == "none"
    assert "UNCONFINED" in toy.leaklab("grade", "--force", "--student", "classmate").out


@pytest.fixture
def before_the_template(own_template, monkeypatch):
    command = launch._command

    def run_first(setup):
        def with_setup(module, argument):
            *start, code, last = command(module, argument)
            return [*start, f"{setup}\n{code}", last]

        monkeypatch.setattr(launch, "_command", with_setup)

    return run_first


def test_a_kernel_that_rejects_the_rules_that_it_claims_is_confined_by_older_ones(
    toy, before_the_template
):
    before_the_template(
        "import landlockpy\nreal = landlockpy.Ruleset\ndef rules(**wanted):\n"
        "    if wanted['scoped']:\n        raise OSError(22, 'Invalid argument')\n"
        "    return real(**wanted)\nlandlockpy.Ruleset = rules",
    )
    toy.hand_in("ann", "toy", toy.solved("toy"))
    toy.leaklab("grade")
    result = toy.results("toy")["ann"]
    assert result.points_so_far == FULL
    assert result.record.confinement in {f"Landlock ABI {abi}" for abi in range(1, 6)}


def test_a_kernel_that_does_not_start_shows_its_own_error(toy, before_the_template):
    before_the_template("import resource; del resource.setrlimit")
    toy.hand_in("ann", "toy", toy.solved("toy"))
    assert "setrlimit" in toy.leaklab("grade", code=1).err
    assert toy.results("toy")["ann"].entry is None


def test_grading_stops_if_student_code_could_read_the_course(toy, before_the_template):
    """A course kept among the interpreter's libraries, which kernels must be able to read."""
    before_the_template(f"import site; site.getsitepackages = lambda: [{str(toy.root)!r}]")
    toy.hand_in("ann", "toy", toy.solved("toy"))
    assert "could read" in toy.leaklab("grade", code=1).err
    assert toy.results("toy")["ann"].entry is None


def test_nothing_passes_from_one_student_to_the_next(toy):
    leaves, looks = toy.solved("toy"), toy.solved("toy")
    add(leaves, "end", "np.left = 1\nopen('left', 'w').close()")
    add(looks, "setup", "import os\nif hasattr(np, 'left') or os.listdir():\n    np.mean = None")
    toy.hand_in("a", "toy", leaves)
    toy.hand_in("b", "toy", looks)
    toy.leaklab("grade", "--jobs", 1)
    result = toy.results("toy")["b"]
    assert (result.points_so_far, result.record.notes) == (FULL, ())


pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="confinement is Linux's")
