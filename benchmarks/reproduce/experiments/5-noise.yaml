title: Noise at scoring time
panel: {place: c, title: "Noise (BERT, TransE, five silos)", x: sigma}
variants:
  - {name: σ = 0, silos: 5, settings: {sigma: 0}, paper: {MetaQA: 0.83, PathQuestion: 0.68}}
  - {name: σ = 0.01, silos: 5, settings: {sigma: 0.01}}
  - {name: σ = 0.05, silos: 5, settings: {sigma: 0.05}, paper: {MetaQA: 0.79, PathQuestion: 0.59, WebQSP: 0.48}}
  - {name: σ = 0.1, silos: 5, settings: {sigma: 0.1}}
  - {name: σ = 0.15, silos: 5, settings: {sigma: 0.15}}
  - {name: σ = 0.2, silos: 5, settings: {sigma: 0.2}}
  - {name: σ = 0.25, silos: 5, settings: {sigma: 0.25}}
  - {name: σ = 0.3, silos: 5, settings: {sigma: 0.3}}
