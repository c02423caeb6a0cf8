title: Ablations
panel: {place: a, title: "Ablations (DistilBERT, TransE)"}
settings: {encoder: distilbert}
variants:
  - {name: FedV-KGQA, paper: {PathQuestion: 0.64, WebQSP: 0.53}}
  - {name: centralized, settings: {partition: 1}, paper: {PathQuestion: 0.67, WebQSP: 0.56}}
  - {name: local-only, best-silo: true, paper: {MetaQA: 0.40, PathQuestion: 0.20, WebQSP: 0.32}}
  - {name: no-anchor, settings: {anchor: false}, paper: {PathQuestion: 0.57, WebQSP: 0.47}}
  - {name: no-enrichment, settings: {enrich: none}, paper: {WebQSP: 0.34}}
note: >-
  The paper gives centralized and no-enrichment as differences from FedV-KGQA, which are
  added up here. On MetaQA it gives only that centralized is 0.04 ahead.
