# Keeps a note with the gate's verdict on each open merge request. This job holds a token, so it belongs in a project
# of its own, on a schedule. docs/gitlab.md shows how to set it up.
spec:
  inputs:
    projects:
      description: The paths of the projects that include ci/gitlab.yml
      type: array
    tags:
      description: The tags of a protected runner that has kernelgate and curl, and needs no GPU
      type: array
---
kernelgate-notes:
  parallel:
    matrix:
      - PROJECT: $[[ inputs.projects ]]
  tags: $[[ inputs.tags ]]
  # Two runs at once could each write a first note.
  resource_group: kernelgate-notes
  rules:
    - if: $CI_COMMIT_REF_PROTECTED == "true" && $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
  variables:
    GIT_STRATEGY: none
  script:
    - kernelgate notes "$PROJECT"
