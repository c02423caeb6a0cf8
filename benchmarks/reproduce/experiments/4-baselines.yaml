title: Baselines
variants:
  - {name: FedV-KGQA, paper: {MetaQA: 0.76, PathQuestion: 0.65, WebQSP: 0.54}}
  - {name: EmbedKGQA, settings: {fusion: mean, anchor: false, candidates: all}}
  - {name: FL-KG-QA, settings: {fusion: mean, anchor: false, hops: 1}}
  - {name: FedE, settings: {fusion: mean, anchor: false}}
  - {name: RelChain, settings: {fusion: mean, anchor: false, ranker: relchain}}
note: The paper gives only that FedV-KGQA leads FedE by up to 0.08, and RelChain by up to 0.12.
