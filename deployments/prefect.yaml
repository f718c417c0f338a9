# The deployments of ea-dgl. `ea-dgl serve` and `ea-dgl deploy` apply this file, and so does
#
#     prefect deploy --all --prefect-file prefect.yaml
#
# Workers run the installed package, so there is no code to pull.
name: ea-dgl
pull: []

definitions:
  # Runs in this queue see no GPU, so that the other queue has it to itself.
  cpu: &cpu
    name: ea-dgl
    work_queue_name: default
    job_variables:
      env: {CUDA_VISIBLE_DEVICES: "-1"}
  # `ea-dgl deploy` limits a new queue of this name to one run at a time.
  gpu: &gpu
    name: ea-dgl
    work_queue_name: gpu
  nightly: &nightly
    entrypoint: ea_dgl.flows.nightly:nightly
    # Off until it has a `run_file`: `--nightly FILE` gives it one and turns it on.
    schedules:
      - {slug: nightly, cron: "0 2 * * *", timezone: UTC, active: false}

# `version` tells `ea-dgl deploy` which deployments on a server it has yet to upgrade.
deployments:
  - name: align
    version: "2"
    description: >-
      Aligns two graphs on the CPU.
      For the GPU, use align-gpu.
    entrypoint: ea_dgl.flows.align:align
    work_pool: *cpu
  - name: align-gpu
    version: "2"
    description: >-
      Aligns two graphs on the GPU.
      It waits until no other GPU run is active. For the CPU, use align.
    entrypoint: ea_dgl.flows.align:align
    work_pool: *gpu

  # Its matching runs on the CPU, so it has no twin.
  - name: resolve
    version: "2"
    description: Puts the entities of one or more sources into clusters.
    entrypoint: ea_dgl.flows.resolve:resolve
    work_pool: *cpu

  - name: nightly
    version: "2"
    description: >-
      Aligns or resolves the sources of a run file at set times, on the CPU.
      For the GPU, use nightly-gpu.
    <<: *nightly
    work_pool: *cpu
  - name: nightly-gpu
    version: "2"
    description: >-
      Aligns the graphs of a run file at set times, on the GPU.
      It waits until no other GPU run is active. For the CPU, use nightly.
    <<: *nightly
    work_pool: *gpu

  - name: rerun
    version: "2"
    description: >-
      Redoes a stage of an earlier run, and those after it, on the CPU.
      For the GPU, use rerun-gpu.
    entrypoint: ea_dgl.flows.rerun:rerun
    work_pool: *cpu
  - name: rerun-gpu
    version: "2"
    description: >-
      Redoes a stage of an earlier run, and those after it, on the GPU.
      It waits until no other GPU run is active. For the CPU, use rerun.
    entrypoint: ea_dgl.flows.rerun:rerun
    work_pool: *gpu

  - name: benchmark
    version: "2"
    description: >-
      Compares models and settings on the CPU.
      For the GPU, use benchmark-gpu.
    entrypoint: ea_dgl.flows.benchmark:benchmark
    work_pool: *cpu
  - name: benchmark-gpu
    version: "2"
    description: >-
      Compares models and settings on the GPU.
      It waits until no other GPU run is active. For the CPU, use benchmark.
    entrypoint: ea_dgl.flows.benchmark:benchmark
    work_pool: *gpu
