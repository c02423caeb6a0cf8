# The settings that did best on MetaQA's dev questions at ε = 8. It needs --entities.
dp: rr
epsilon: 8
memory-rate: 0.5
qa-rate: 0.001
decay: 0.3
patience: 3
precision: fp32
