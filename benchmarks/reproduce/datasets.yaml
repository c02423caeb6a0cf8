# The paper's data sets, by their files under --data. Of the sets of questions listed
# for a number of hops, the first whose files all exist is used. A variant with K silos
# takes the partition <partitions>-K.
- name: MetaQA
  partitions: metaqa
  graph: metaqa/kb.txt
  target-hits3: 0.70
  questions:
    # Without qa_train.txt, the dev file is trained on, and a tenth of it is held out.
    2:
      - {train: metaqa/2-hop/qa_train.txt, dev: metaqa/2-hop/qa_dev.txt, test: metaqa/2-hop/qa_test.txt}
      - {train: metaqa/2-hop/qa_dev.txt, test: metaqa/2-hop/qa_test.txt}
    3:
      - {train: metaqa/3-hop/qa_train.txt, dev: metaqa/3-hop/qa_dev.txt, test: metaqa/3-hop/qa_test.txt}
      - {train: metaqa/3-hop/qa_dev.txt, test: metaqa/3-hop/qa_test.txt}
- name: PathQuestion
  note: on FB13, split by fact
  partitions: pathquestion
  graph: pathquestion/fb13.tsv
  target-hits3: 0.70
  questions:
    2: [{train: pathquestion/PQ-2H.txt}]
    3: [{train: pathquestion/PQ-3H.txt}]
- name: WebQSP
  note: on FB15k-237, which lacks most answers, so NOT COMPARABLE with the paper
  legend: WebQSP, not comparable
  partitions: freebase
  graph: fb15k-237/train.txt
  target-hits3: 0.35
  settings: {cap1: 100, cap2: 30}
  questions:
    2: [{train: webqsp/WebQSP.train.json, test: webqsp/WebQSP.test.json}]
