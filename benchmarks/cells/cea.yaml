- {dataset: dbp15k/zh_en}
- {dataset: dbp15k/fr_en}
- table: ablations
  dataset: dbp15k/zh_en
  variant: no adaptive fusion
  settings: {adaptive_fusion: false}
- {table: presets, dataset: dbp15k/zh_en, variant: paper, settings: {preset: paper}}
