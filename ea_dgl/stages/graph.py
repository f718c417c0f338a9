"""The ingested tables to one DGL heterograph. It holds no links, so folds share it."""

import polars as pl

from ea_dgl.cache.artifact import Artifact, Summary, Workspace
from ea_dgl.common.ids import indexes_of
from ea_dgl.data_contracts import Attributes, Literals, Triples
from ea_dgl.train.graphs import GraphPair, KnowledgeGraph, save_heterograph


def build_graph(work: Workspace, left: Artifact, right: Artifact) -> Summary:
    attributes = [Attributes.read(side.folder) for side in (left, right)]
    values = [table["value"].fill_null("") for table in attributes]
    literals = pl.concat(values).unique().sort()

    def numbered(side: Artifact, stated: pl.DataFrame, texts: pl.Series) -> KnowledgeGraph:
        rows = stated.select("entity", "attribute").with_columns(indexes_of(texts, literals))
        triples = Triples.read(side.folder).to_numpy()
        return KnowledgeGraph(side.summary["entities"], triples, rows.to_numpy())

    left_graph, right_graph = map(numbered, (left, right), attributes, values)
    heterograph = GraphPair(left_graph, right_graph, len(literals)).to_heterograph()
    save_heterograph(heterograph, work.folder)
    Literals.write(literals.to_frame().with_row_index(), work.folder)
    return {"nodes": heterograph.num_nodes(), "edges": heterograph.num_edges()}
