# Part of gitlab.yml, for its input ccache.
spec:
  inputs:
    job:
      description: The one that builds
---
"$[[ inputs.job ]]":
  cache:
    # Each merge request has a key of its own, and the default branch has the one with no number. A merge request that
    # rewrites this is stopped by GitLab's separate caches for protected branches.
    key: kernelgate-ccache-$GPU-mr$CI_MERGE_REQUEST_IID
    fallback_keys: [kernelgate-ccache-$GPU-mr]
    paths: [kernelgate-ccache]
    when: always
