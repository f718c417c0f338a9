"""The network that a composition describes: one table of entities, and the parts that train it."""

from collections.abc import Iterator

import torch
from torch import Tensor, nn

from ea_dgl.models.openea.parts.added import AddedLinks
from ea_dgl.models.openea.parts.characters import CharacterLiterals
from ea_dgl.models.openea.parts.correlation import AttributeCorrelation
from ea_dgl.models.openea.parts.descriptions import Descriptions
from ea_dgl.models.openea.parts.joins import Calibration, Transformation, shared_rows, swapped
from ea_dgl.models.openea.parts.part import Epoch, Part
from ea_dgl.models.openea.parts.paths import ComposedPaths
from ea_dgl.models.openea.parts.predicates import PredicatePairs
from ea_dgl.models.openea.parts.recurrent import RecurrentPaths
from ea_dgl.models.openea.parts.settings import Composition
from ea_dgl.models.openea.parts.table import Table, TableOptimiser, dense_optimiser
from ea_dgl.models.openea.parts.triples import Triples
from ea_dgl.models.openea.parts.views import LiteralViews
from ea_dgl.scoring.pairs import ScoredPairs
from ea_dgl.train.learner import Learner
from ea_dgl.train.model import Task


class ComposedNetwork(Learner):
    def __init__(self, task: Task, settings: Composition) -> None:
        super().__init__(task)
        self.task, self.settings = task, settings
        count = self.graph.entity_count
        self.triples = torch.as_tensor(self.graph.triples, dtype=torch.long, device=task.device)
        rows = shared_rows(self.seeds, count) if settings.join == "sharing" else None
        self.entities = Table.random(count, settings.dimensions, rows)
        self.added = AddedLinks(task, self.graph)
        self.same_relations = self._predicate_pairs("relation")
        parts = [*self._structure_parts(), *self._join_parts(), *self._literal_parts()]
        self.parts = nn.ModuleDict({type(part).__name__: part for part in parts})

    def part[Kind: Part](self, kind: type[Kind]) -> Kind | None:
        return next((part for part in self.parts.values() if isinstance(part, kind)), None)

    @property
    def relations(self) -> Table:
        if triples := self.part(Triples):
            return triples.embedding.relations
        walks = self.part(RecurrentPaths)
        assert walks, "The settings ensure one of the two."
        return walks.relations

    def embed(self) -> Tensor:
        vectors = self.entities.values()
        if transformation := self.part(Transformation):
            left, right = self.graph.split(vectors)
            vectors = torch.cat([transformation.in_right_space(left), right])
        views = self.part(LiteralViews)
        return views.combined(vectors) if views else vectors

    def optimiser(self, learning_rate: float) -> torch.optim.Optimizer:
        if self.settings.optimiser != "rowwise":
            return dense_optimiser(self, self.settings.optimiser, learning_rate)
        return TableOptimiser(self, learning_rate, self.settings.weight_rate)

    def losses(self, epoch: int) -> Iterator[Tensor]:
        if epoch % self.settings.propose_every == 0:
            self._add_links(epoch)
        plan = self._plan(epoch)
        terms = (part.losses(plan) for part in self.parts.values() if isinstance(part, Part))
        # OpenEA's learning rates are meant for a loss that is summed, not averaged.
        scale = plan.steps / len(plan.triples) if self.settings.optimiser == "rowwise" else 1
        for step in zip(*terms, strict=True):
            yield torch.stack(step).sum() * scale

    def _plan(self, epoch: int) -> Epoch:
        settings, triples = self.settings, [self.triples]
        added = self.added.drawn() if settings.soft_links else self.added.links
        links = torch.cat([self.seeds, added])
        # Under sharing, a seed's ends are one already. An added link may be wrong, so it is not.
        if settings.join == "swapping" or (settings.join == "sharing" and settings.soft_links):
            swaps = links if settings.join == "swapping" else added
            triples.append(swapped(self.triples, swaps, self.graph.entity_count))
        if self.same_relations:
            triples.append(self.same_relations.swapped(self.triples, self.relations, epoch))
        everything = torch.cat(triples)
        # A small graph would get one step per epoch, too few for its relations to settle.
        steps = max(-(-len(everything) // settings.batch_size), min(len(everything) // 256, 5))
        return Epoch(epoch, steps, self.graph, self.entities, everything, links)

    @torch.no_grad()
    def _add_links(self, epoch: int) -> None:
        """In co-training, the descriptions have the first round and then every second one."""
        settings, descriptions = self.settings, self.part(Descriptions)
        if not epoch and "value_matches" in settings.features:
            matches = ScoredPairs(**self.task.features["value_matches"])
            self.added.add(self.added.matching(matches, settings.value_threshold))
        if descriptions and epoch // settings.propose_every % 2 == 0:
            vectors = descriptions.encode(self.graph.entities)
            self.added.propose(vectors, settings.description_threshold, editing=settings.editing)
        elif epoch and settings.training != "supervised":
            self.added.propose(self.snapshot(), settings.link_threshold, editing=settings.editing)
        elif epoch:
            return
        self.added.note(epoch + 1)

    def _structure_parts(self) -> Iterator[Part]:
        graph, settings = self.graph, self.settings
        if settings.embedding != "none":
            yield (triples := Triples(graph, settings))
            if settings.paths == "composed":
                yield ComposedPaths(graph, triples.embedding.relations, settings)
        if settings.paths == "recurrent":
            yield RecurrentPaths(graph, settings)

    def _join_parts(self) -> Iterator[Part]:
        settings = self.settings
        adds_links = settings.training != "supervised" or "value_matches" in settings.features
        if settings.join == "transformation":
            yield Transformation(settings)
        elif settings.join == "calibration" or (
            settings.join == "sharing" and adds_links and not settings.soft_links
        ):
            yield Calibration(settings)

    def _literal_parts(self) -> Iterator[Part]:
        graph, settings, features = self.graph, self.settings, self.task.features
        if not settings.literals:
            return
        sides = graph.graphs.left, graph.graphs.right
        if settings.attribute_correlation and all(len(side.attributes) for side in sides):
            yield AttributeCorrelation(graph, self.seeds, settings)
        same = self._predicate_pairs("attribute")
        if settings.character_literals:
            shared = same.by_name() if same else self.seeds[:0]
            yield CharacterLiterals(graph, features["literals"], shared, settings)
        if settings.literal_views:
            yield LiteralViews(
                graph, features["literals"], features["literal_words"], same, settings
            )
        if settings.training == "co-training":
            yield Descriptions(features["literal_words"])

    def _predicate_pairs(self, kind: str) -> PredicatePairs | None:
        if self.settings.predicate_alignment == "none":
            return None
        return PredicatePairs(self.task.features["predicates"], kind, self.settings)
