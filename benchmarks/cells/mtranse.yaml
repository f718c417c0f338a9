- {dataset: openea/EN_FR_15K_V1, published: "0.247", five_folds: true}
- {dataset: openea/D_W_15K_V1, published: "0.259"}
# All nine under one training, which `embedding` brings with it for the other eight.
- table: embeddings
  dataset: openea/EN_FR_15K_V1
  variant: TransE
  settings: {loss: limit, margin: 1.2, balance: 0.3, negatives: 10, sampling: truncated,
    refresh_every: 3, learning_rate: 1, weight_rate: 0.0005, epochs: 30, validate_every: 5}
  published: "0.247"
- table: embeddings
  dataset: openea/EN_FR_15K_V1
  variant: TransH
  settings: {embedding: transh}
  published: "0.173"
- table: embeddings
  dataset: openea/EN_FR_15K_V1
  variant: TransR
  settings: {embedding: transr}
- table: embeddings
  dataset: openea/EN_FR_15K_V1
  variant: TransD
  settings: {embedding: transd}
  published: "0.164"
- table: embeddings
  dataset: openea/EN_FR_15K_V1
  variant: HolE
  settings: {embedding: hole}
- table: embeddings
  dataset: openea/EN_FR_15K_V1
  variant: SimplE
  settings: {embedding: simple}
  published: "0.039"
- table: embeddings
  dataset: openea/EN_FR_15K_V1
  variant: RotatE
  settings: {embedding: rotate}
  published: "0.258"
- table: embeddings
  dataset: openea/EN_FR_15K_V1
  variant: ProjE
  settings: {embedding: proje}
  published: "0.162"
- table: embeddings
  dataset: openea/EN_FR_15K_V1
  variant: ConvE
  settings: {embedding: conve}
  published: "0.156"
# As OpenEA's settings files join and sample for TransH, TransR and TransD.
- table: embeddings
  dataset: openea/EN_FR_15K_V1
  variant: TransE, shared vectors and one negative
  settings: &shared {embedding: transe, join: sharing, loss: margin, margin: 1.5, negatives: 1,
    sampling: uniform, learning_rate: 0.5, epochs: 30, validate_every: 5}
- table: embeddings
  dataset: openea/EN_FR_15K_V1
  variant: TransH, shared vectors and one negative
  settings: {<<: *shared, embedding: transh}
  published: "0.173"
- table: embeddings
  dataset: openea/EN_FR_15K_V1
  variant: TransD, shared vectors and one negative
  settings: {<<: *shared, embedding: transd}
  published: "0.164"
- {table: presets, dataset: openea/EN_FR_15K_V1, variant: paper, settings: {preset: paper}, published: "0.247"}
