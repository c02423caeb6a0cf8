title: Traffic until the target Hits@3
measure: gigabytes
panel: {place: d, title: "Traffic to the target Hits@3 (TransE)"}
variants:
  - {name: DistilBERT, settings: {encoder: distilbert, exchange: dense}, paper: {PathQuestion: 31.4, WebQSP: 96.8}}
  - {name: BERT, settings: {exchange: dense}, paper: {PathQuestion: 23.1, WebQSP: 121.1}}
  - {name: RoBERTa, settings: {encoder: roberta, exchange: dense}}
  - {name: "BERT, sparse"}
note: >-
  The target is 0.70 on MetaQA and PathQuestion and 0.35 on WebQSP, on dev questions.
  A dash means that no seed reached it.
