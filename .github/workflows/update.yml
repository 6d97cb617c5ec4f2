name: Update baselines

on:
  workflow_dispatch:
    inputs:
      gpu:
        description: The preset, which is also the runner's label
        required: true
      reason:
        description: Why slowdowns are accepted, such as the driver upgrade
      filter:
        description: Only benchmarks that match, such as scale/*
      beside:
        description: Keep the old driver's baselines beside the new ones
        type: boolean
      accept-drift:
        description: Reset best times where the drift is past its limit
        type: boolean

permissions:
  contents: read

jobs:
  update:
    uses: ./.github/workflows/reusable-update.yml
    permissions:
      contents: write # to push the branch
      pull-requests: write # to open the pull request
    with:
      gpu: ${{ inputs.gpu }}
      reason: ${{ inputs.reason }}
      filter: ${{ inputs.filter }}
      beside: ${{ inputs.beside }}
      accept-drift: ${{ inputs.accept-drift }}
