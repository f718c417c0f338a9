- {dataset: openea/EN_FR_15K_V1, published: "0.601"}
- dataset: openea/EN_FR_15K_V1
  variant: 30/10/60 split
  settings: {train_share: 0.4, validation_share: 0.25}
- {dataset: dbp15k/zh_en}
- {dataset: dbp15k/fr_en}
- table: ablations
  dataset: openea/EN_FR_15K_V1
  variant: no neighbour level
  settings: {neighbour_level: false}
  published: "-0.372"
- table: ablations
  dataset: openea/EN_FR_15K_V1
  variant: no relation level
  settings: {relation_level: false}
  published: "-0.140"
- table: ablations
  dataset: openea/EN_FR_15K_V1
  variant: no hybrid fusion
  settings: {hybrid_fusion: false}
  published: "-0.019"
- table: ablations
  dataset: openea/EN_FR_15K_V1
  variant: no relation-aware attention
  settings: {relation_aware: false}
  published: "-0.010"
- table: ablations
  dataset: openea/EN_FR_15K_V1
  variant: no neighbour context
  settings: {neighbour_context: false}
  published: "-0.030"
- {table: presets, dataset: openea/EN_FR_15K_V1, variant: paper, settings: {preset: paper}, published: "0.601"}
