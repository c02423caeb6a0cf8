"""Two row-sparse PyTorch trainers of fedpriv's four models, for kge_speed.py.

Both take a hinge loss on the hardest of some uniform wrong tails, touch only a
batch's rows, and keep entity rows at unit length. As in fedpriv, a drawn tail
serves as many triples as each has negatives, so a batch draws one for each
triple. Complex rows are stored as interleaved reals.
"""

import torch
from torch import Tensor
from torch.nn import functional

MARGIN = 1.0
RATE = 0.3
TINY = 1e-12


def as_complex(rows: Tensor) -> Tensor:
    return torch.view_as_complex(torch.unflatten(rows, -1, (-1, 2)))


def as_real(rows: Tensor) -> Tensor:
    return torch.view_as_real(rows).flatten(-2)


def unit(rows: Tensor) -> Tensor:
    return rows.div_(torch.linalg.vector_norm(rows, dim=-1, keepdim=True).add_(TINY))


class DistMult:
    """A model makes a query of a head and a relation, and scores it against a tail."""

    parts = 1

    def query(self, head: Tensor, relation: Tensor) -> Tensor:
        return head * relation

    def query_slope(self, slope: Tensor, other: Tensor) -> Tensor:
        """Carry a gradient from the query to one operand, given the other."""
        return slope * other

    def score(self, query: Tensor, tail: Tensor) -> Tensor:
        return (query * tail).sum(-1)

    def score_slopes(self, query: Tensor, tail: Tensor) -> tuple[Tensor, Tensor]:
        """Return the score's gradients in the query and in the tail."""
        return tail, query

    def score_all(self, queries: Tensor, tails: Tensor) -> Tensor:
        """Score each query of a chunk against each of that chunk's tails."""
        return torch.bmm(queries, tails.mT)

    def constrain(self, relations: Tensor) -> None:
        unit(relations).mul_((relations.shape[1] / self.parts) ** 0.5)


class ComplEx(DistMult):
    parts = 2

    def query(self, head: Tensor, relation: Tensor) -> Tensor:
        return as_real(as_complex(head) * as_complex(relation))

    def query_slope(self, slope: Tensor, other: Tensor) -> Tensor:
        return as_real(as_complex(slope) * as_complex(other).conj())


class TransE(DistMult):
    def query(self, head: Tensor, relation: Tensor) -> Tensor:
        return head + relation

    def query_slope(self, slope: Tensor, other: Tensor) -> Tensor:
        return slope

    def score(self, query: Tensor, tail: Tensor) -> Tensor:
        distance: Tensor = torch.linalg.vector_norm(query - tail, dim=-1)
        return -distance

    def score_slopes(self, query: Tensor, tail: Tensor) -> tuple[Tensor, Tensor]:
        direction = unit(tail - query)
        return direction, -direction

    # Among unit tails the nearest has the greatest product, so score_all stands.

    def constrain(self, relations: Tensor) -> None:
        pass


class RotatE(ComplEx):
    """Its moduli are taken on separate parts, since abs of a complex tensor is slow."""

    def score(self, query: Tensor, tail: Tensor) -> Tensor:
        return -self.moduli(query - tail).sum(-1)

    def score_slopes(self, query: Tensor, tail: Tensor) -> tuple[Tensor, Tensor]:
        gap = tail - query
        direction = as_real(as_complex(gap) * self.moduli(gap).reciprocal_())
        return direction, -direction

    def score_all(self, queries: Tensor, tails: Tensor) -> Tensor:
        real, imaginary = (
            queries[..., part::2].contiguous()[:, :, None]
            - tails[..., part::2].contiguous()[:, None]
            for part in (0, 1)
        )
        return -real.mul_(real).addcmul_(imaginary, imaginary).sqrt_().sum(-1)

    def constrain(self, relations: Tensor) -> None:
        as_complex(relations).div_(self.moduli(relations))

    def moduli(self, rows: Tensor) -> Tensor:
        squares = rows * rows
        return (squares[..., ::2] + squares[..., 1::2]).add_(TINY).sqrt_()


MODELS = {
    "transe": TransE(),
    "distmult": DistMult(),
    "complex": ComplEx(),
    "rotate": RotatE(),
}


class Trainer:
    def __init__(
        self, model: DistMult, entities: int, relations: int, dim: int, negatives: int
    ) -> None:
        self.model, self.negatives = model, negatives
        self.entities = unit(torch.randn(entities, model.parts * dim))
        self.relations = unit(torch.randn(relations, model.parts * dim))
        model.constrain(self.relations)

    def hardest_wrong_tails(self, queries: Tensor) -> Tensor:
        """The number of queries must be a multiple of the number of negatives."""
        drawn = torch.randint(len(self.entities), (len(queries),))
        chunks = (-1, self.negatives, queries.shape[1])
        tails = self.entities.index_select(0, drawn)
        scores = self.model.score_all(queries.view(chunks), tails.view(chunks))
        return drawn.view(-1, self.negatives).gather(1, scores.argmax(2)).flatten()

    def constrain(self, touched: Tensor) -> None:
        rows = unit(self.entities.index_select(0, touched))
        self.entities.index_copy_(0, touched, rows)
        self.model.constrain(self.relations)

    def step(self, triples: Tensor) -> None:
        raise NotImplementedError


class Autograd(Trainer):
    """Sparse gradients and PyTorch's own sparse Adagrad."""

    def __init__(
        self, model: DistMult, entities: int, relations: int, dim: int, negatives: int
    ) -> None:
        super().__init__(model, entities, relations, dim, negatives)
        tables = [self.entities.requires_grad_(), self.relations.requires_grad_()]
        self.optimiser = torch.optim.Adagrad(tables, lr=RATE / dim**0.5)

    def step(self, triples: Tensor) -> None:
        heads, relations, tails = triples.T
        query = self.model.query(
            functional.embedding(heads, self.entities, sparse=True),
            functional.embedding(relations, self.relations),
        )
        with torch.no_grad():
            rivals = self.hardest_wrong_tails(query)
        true, wrong = (
            self.model.score(
                query, functional.embedding(ids, self.entities, sparse=True)
            )
            for ids in (tails, rivals)
        )
        self.optimiser.zero_grad()
        torch.autograd.backward((MARGIN + wrong - true).relu().sum())
        self.optimiser.step()
        with torch.no_grad():
            self.constrain(torch.cat([heads, tails, rivals]))


class ByHand(Trainer):
    """Gradients in closed form, and Adagrad with one accumulator a row, as fedpriv's."""

    def __init__(
        self, model: DistMult, entities: int, relations: int, dim: int, negatives: int
    ) -> None:
        super().__init__(model, entities, relations, dim, negatives)
        self.entity_squares = torch.full((entities,), TINY)
        self.relation_squares = torch.full((relations,), TINY)

    def step(self, triples: Tensor) -> None:
        with torch.inference_mode():
            self.update(triples)

    def update(self, triples: Tensor) -> None:
        model = self.model
        heads, relations, tails = triples.T.contiguous()
        head = self.entities.index_select(0, heads)
        relation = self.relations.index_select(0, relations)
        query = model.query(head, relation)
        rivals = self.hardest_wrong_tails(query)
        tail = self.entities.index_select(0, tails)
        rival = self.entities.index_select(0, rivals)
        breaks = model.score(query, tail) - model.score(query, rival) < MARGIN

        pull, of_tail = model.score_slopes(query, tail)
        push, of_rival = model.score_slopes(query, rival)
        of_query = pull - push
        of_head = model.query_slope(of_query, relation)
        of_relation = model.query_slope(of_query, head)

        # One product both drops the triples that keep their margin and sums the rest.
        owners = torch.zeros(len(self.relations), len(triples))
        sums = owners.scatter_(0, relations[None], breaks[None].float()) @ of_relation
        self.relation_squares += sums.square().sum(1)
        self.relations.addcmul_(
            sums, self.relation_squares.rsqrt()[:, None], value=RATE
        )
        model.constrain(self.relations)
        # A row's last update in a batch wins, as in any lock-free trainer.
        self.ascend(heads, head, of_head, RATE * breaks)
        self.ascend(rivals, rival, of_rival, -RATE * breaks)
        self.ascend(tails, tail, of_tail, RATE * breaks)

    def ascend(self, ids: Tensor, rows: Tensor, slopes: Tensor, rates: Tensor) -> None:
        lengths = torch.linalg.vector_norm(slopes, dim=1)
        self.entity_squares.index_add_(0, ids, lengths.square_().mul_(rates != 0))
        steps = rates * self.entity_squares.index_select(0, ids).rsqrt_()
        self.entities.index_copy_(0, ids, unit(rows.addcmul_(slopes, steps[:, None])))
