- {dataset: dbp15k/zh_en, published: "0.384"}
- {dataset: dbp15k/fr_en}
- {dataset: srprs/en_fr, published: "0.296"}
- {dataset: openea/EN_FR_15K_V1, published: "0.338", five_folds: true}
- table: ablations
  dataset: srprs/en_fr
  variant: no attributes
  settings: {attribute_limit: 0}
  published: "0.243"
- {table: presets, dataset: dbp15k/zh_en, variant: paper, settings: {preset: paper}, published: "0.384"}
