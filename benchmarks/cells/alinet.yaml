- {dataset: dbp15k/zh_en, published: "0.539"}
- {dataset: dbp15k/fr_en, published: "0.552"}
- {table: ablations, dataset: dbp15k/zh_en, variant: no pseudo-links, settings: {augment_from: 1000}}
- {table: presets, dataset: dbp15k/zh_en, variant: paper, settings: {preset: paper}, published: "0.539"}
- table: presets
  dataset: dbp15k/zh_en
  variant: paper, until the first worse check
  settings: {preset: paper, patience: 1}
  published: "0.539"
- table: presets
  dataset: dbp15k/zh_en
  variant: paper, 50 epochs
  settings: {preset: paper, epochs: 50, validation_share: 0}
  published: "0.539"
