"""Made-up downloads and sheets, and ways to look at what became of them."""

import csv
import json
import zipfile

WORKSHEET_HEADER = (
    'Identifier,"Full name","Email address",Status,Grade,"Maximum Grade","Grade can be changed",'
    '"Last modified (submission)","Last modified (grade)","Feedback comments"'
)
WEDNESDAY = "Wednesday, 10 June 2026, 2:14 PM"
FRIDAY = "Friday, 12 June 2026, 9:05 AM"


def zipped(folder, files, name="download.zip", saved=(2026, 6, 15, 12, 0, 0)):
    """`files` holds text or a notebook, by path."""
    with zipfile.ZipFile(folder.root / name, "w") as archive:
        for path, content in files.items():
            text = content if isinstance(content, str) else json.dumps(content)
            archive.writestr(zipfile.ZipInfo(path, saved), text)
    return name


def collect(folder, files, *options, assignment="toy", code=0, **zipping):
    path = zipped(folder, files, **zipping)
    return folder.leaklab("collect", assignment, path, *options, code=code)


def participant(number, name, email, time=WEDNESDAY, status="Submitted for grading", grade=""):
    return f'"Participant {number}","{name}",{email},"{status}",{grade},20.00,Yes,"{time}",-,'


def worksheet(folder, *rows):
    (folder.root / "sheet.csv").write_text("\n".join([WORKSHEET_HEADER, *rows]), "utf-8-sig")
    return "sheet.csv"


def tree(folder, top="submitted"):
    """The text of each file that grading would see, by path."""
    root = folder.root / top
    files = (path for path in root.rglob("[!.]*") if path.is_file())
    return {path.relative_to(root).as_posix(): path.read_text() for path in files}


def rows(path, separator=","):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file, delimiter=separator))


def grades(folder, assignment="toy"):
    folder.leaklab("export", assignment)
    return {row["student_id"]: row for row in rows(folder.root / "grades.csv")}


def enter(folder, id, **facts):
    with folder.handout("toy").course.gradebook() as gradebook:
        gradebook.add_student(id, **facts)
