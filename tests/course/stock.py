"""Grade one class with stock nbgrader and with leaklab, and read both scores for every cell."""

from nbgrader import api


def scores(folder):
    with api.Gradebook(f"sqlite:///{folder.root / 'gradebook.db'}") as gradebook:
        return {
            (grade.student.id, grade.notebook.name, grade.name): grade.auto_score
            for grade in gradebook.db.query(api.Grade)
        }


def differences(stock, ours):
    """Stock's score and ours, wherever they differ."""
    theirs, mine = scores(stock), scores(ours)
    assert theirs
    assert theirs.keys() == mine.keys()
    return {cell: (theirs[cell], mine[cell]) for cell in theirs if theirs[cell] != mine[cell]}
