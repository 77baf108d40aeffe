"""One JupyterLab server for these tests, and a Chromium that can reach nothing else."""

import shutil

import pytest
from courses import Folder
from own_course import ROOT
from playwright.sync_api import expect, sync_playwright
from servers import LOCAL_MATHJAX, OFFLINE, PATIENCE
from serving import serve

from leaklab.course.packaged import copy_course
from leaklab.course.release import release


@pytest.fixture(scope="session")
def server(chromium, tmp_path_factory):
    """Serves two real assignments and the toy. Each test keeps to its own students and files."""
    home = tmp_path_factory.mktemp("jupyter")
    course = Folder(home / "course")
    copy_course(course.root)
    shutil.copytree(ROOT / "tests" / "toy" / "source" / "toy", course.root / "source" / "toy")
    for name in ("01-explore", "02-standardise", "toy"):
        release(course.handout(name).assignment)  # with no proof, which other tests run
    with serve(course, home) as running:
        yield running


@pytest.fixture
def page(chromium, server):
    """A page that is logged in. Playwright ends with the test, as a thread can run only one."""
    expect.set_options(timeout=PATIENCE * 1000)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=OFFLINE)
        page = browser.new_page(base_url=server.url, viewport={"width": 1500, "height": 900})
        page.set_default_timeout(PATIENCE * 1000)
        page.add_init_script(LOCAL_MATHJAX)
        assert page.request.get("/lab", params={"token": server.token}).ok
        yield page
        browser.close()
