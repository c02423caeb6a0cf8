# Inverses, and the chains that FedV-KGQA adds to MetaQA.
inverses: ["*"]
chains:
  - {name: associated_genre, path: [^directed_by, has_genre]}
  - {name: associated_genre, path: [^written_by, has_genre]}
  - {name: associated_genre, path: [^starred_actors, has_genre]}
  - {name: associated_year, path: [^directed_by, release_year]}
  - {name: associated_year, path: [^written_by, release_year]}
  - {name: associated_year, path: [^starred_actors, release_year]}
  - {name: associated_language, path: [^directed_by, in_language]}
  - {name: associated_language, path: [^written_by, in_language]}
  - {name: associated_language, path: [^starred_actors, in_language]}
  - {name: associated_actor, path: [^directed_by, starred_actors]}
  - {name: associated_actor, path: [^written_by, starred_actors]}
