# ea-dgl resolve --config resolve.yaml
# ea-dgl serve --nightly resolve.yaml
#
# The keys are the options of `ea-dgl resolve`. Relative paths start from this file's folder; these
# are the files that `ea-dgl demo` writes, run there.
sources:
  left: ea-dgl-demo/demo-input/left.tsv
  right: ea-dgl-demo/demo-input/right.tsv
attributes:
  left: ea-dgl-demo/demo-input/left_attributes.tsv
  right: ea-dgl-demo/demo-input/right_attributes.tsv
duplicates:
  left: no
prefer: [left, right]
out: clusters
