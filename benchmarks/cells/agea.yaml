- dataset: dbp15k/zh_en
  studies:
    negatives: [5, 20, 50]
    weight_floor: [0.01, 0.2, 1]
    train_share: [0.1, 0.3, 0.5]
- dataset: dbp15k/zh_en
  variant: no seeds
  settings: {train_share: 0}
  studies: {pseudo_link_threshold: [0.1, 0.5, 0.9]}
- {dataset: srprs/en_fr}
- {table: ablations, dataset: dbp15k/zh_en, variant: no Sinkhorn, decoder: greedy}
- table: ablations
  dataset: dbp15k/zh_en
  variant: no adaptive weights
  settings: {adaptive_weights: false}
  published: "0.936"
- table: ablations
  dataset: dbp15k/zh_en
  variant: neither
  settings: {adaptive_weights: false}
  decoder: greedy
- table: ablations
  dataset: dbp15k/zh_en
  variant: names alone
  settings: {names_only: true}
  decoder: greedy
- {table: presets, dataset: dbp15k/zh_en, variant: paper, settings: {preset: paper}}
