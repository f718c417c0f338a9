# ea-dgl serve --nightly nightly.yaml
#
# Each run reads this file anew. Relative paths start from its folder; these are the files that
# `ea-dgl demo` writes, run there.
left: ea-dgl-demo/demo-input/left.tsv
right: ea-dgl-demo/demo-input/right.tsv
left_attributes: ea-dgl-demo/demo-input/left_attributes.tsv
right_attributes: ea-dgl-demo/demo-input/right_attributes.tsv
seeds: ea-dgl-demo/demo-input/seeds.tsv
threshold: 0.9
out: published
# Rescore only what has changed since the last night.
previous: published
