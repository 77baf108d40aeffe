"""The cards that a marker works through, and which of them comes next."""

from dataclasses import dataclass, replace

from leaklab.errors import UserError
from leaklab.marking.pile import Card, handle_of
from leaklab.marking.shares import dealt, team_of
from leaklab.marking.visit import Visit, Where


@dataclass(frozen=True)
class Queue:
    where: Where
    cards: list[Card]
    is_share: bool = False  # only this marker's

    @property
    def done(self) -> int:
        return sum(not card.is_waiting for card in self.cards)

    def place(self) -> int | None:
        """Of the card that the address names."""
        at, named = self.where.at, (self.where.notebook, self.where.task)
        for place, card in enumerate(self.cards):
            if at in map(handle_of, card.results) and (card.handout.name, card.task) == named:
                return place
        return None

    def next_waiting(self) -> Card | None:
        place = self.place()
        start = 0 if place is None else place + 1
        return next((c for c in self.cards[start:] + self.cards[:start] if c.is_waiting), None)

    def address(self, card: Card) -> Where:
        return replace(
            self.where, notebook=card.handout.name, task=card.task, at=handle_of(card.first)
        )


def queue_of(visit: Visit, where: Where) -> Queue:
    if where.view == "holds":
        return Queue(where, [card for pile in visit.piles for card in pile.held()])
    pile = visit.pile(where.notebook)
    if where.view == "one":
        return Queue(where, [])
    if where.task not in pile.tasks:
        raise UserError(f"{pile.handout.label} has no task {where.task!r}.")
    cards = pile.cards(where.task)
    if where.everyone or visit.marker not in team_of(visit.gradebook, where.assignment):
        return Queue(where, cards)
    shares = dealt(visit.gradebook, where.assignment, cards)
    return Queue(where, [card for card in cards if shares.get(card.answer) == visit.marker], True)


def card_at(visit: Visit, queue: Queue) -> Card:
    """The card that the address names, even if it has left the queue."""
    if (place := queue.place()) is not None:
        return queue.cards[place]
    pile, task = visit.pile(queue.where.notebook), queue.where.task
    student = pile.student_of(queue.where.at)
    if student is None or (task and task not in pile.tasks):
        raise UserError("That work is no longer there to mark: its last grading gave no score.")
    return Card(pile.handout, task, [pile.results[student]])
