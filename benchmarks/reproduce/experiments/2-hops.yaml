title: From two hops to three
panel: {place: b, title: "Two and three hops (BERT, TransE)"}
variants:
  - {name: 2 hops, paper: {MetaQA: 0.76, PathQuestion: 0.65}}
  - {name: 3 hops, hops: 3, paper: {MetaQA: 0.74, PathQuestion: 0.57}}
