- dataset: dbp15k/zh_en
  published: over 0.75
  studies: {layers: [1, 2, 3, 4], sample_size: [1, 3, 10]}
- {dataset: dbp15k/fr_en, published: over 0.75}
- table: ablations
  dataset: dbp15k/zh_en
  variant: NAMN-1, two hops as one
  settings: {two_hop: convolution}
  published: much worse
- table: ablations
  dataset: dbp15k/zh_en
  variant: NAMN-2, sum for gate
  settings: {gated: false}
  published: worse
- table: ablations
  dataset: dbp15k/zh_en
  variant: NAMN-3, GAT attention
  settings: {two_hop: gat}
  published: a little worse
- table: ablations
  dataset: dbp15k/zh_en
  variant: random sampling
  settings: {learned_sampling: false}
  published: worse
- {table: ablations, dataset: dbp15k/zh_en, variant: no directions, settings: {directed: false}}
- table: ablations
  dataset: dbp15k/zh_en
  variant: gates, attention and sampler fixed
  settings: {gate_rate: 0}
- {table: presets, dataset: dbp15k/zh_en, variant: paper, settings: {preset: paper}, published: "over 0.75"}
