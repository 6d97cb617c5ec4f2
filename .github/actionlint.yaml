self-hosted-runner:
  labels: [t4, l4, a100, h100, h200]
