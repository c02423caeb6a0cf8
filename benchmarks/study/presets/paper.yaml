# The authors' settings. docs/reproduction.md lists where fedpriv still departs from them.
ranker: anchor
encoder: bert
mask-topic: false
standardize: false
enrich: pooled
rules: paper
relation-margin: 0
cap1: 50
cap2: 20
cap3: 10
qa-epochs: 100
patience: 100
qa-rate: 0.0001
decay: 1
union: plain
exchange: dense
perturb-at: eval
