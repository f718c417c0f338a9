- {dataset: dbp15k/zh_en, published: "0.539"}
- {dataset: dbp15k/fr_en, published: "0.552"}
- {table: ablations, dataset: dbp15k/zh_en, variant: no pseudo-links, settings: {augment_from: 1000}}
- {table: presets, dataset: dbp15k/zh_en, variant: paper, settings: {preset: paper}, published: "0.539"}
- table: presets
  dataset: dbp15k/zh_en
  variant: paper, cut short at 110 epochs
  settings: {preset: paper, epochs: 110}
  published: "0.539"
