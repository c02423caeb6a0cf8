# Inverses, and chains within the family relations of FB13.
inverses: ["*"]
chains:
  - {name: grandparent, path: [parents, parents]}
  - {name: sibling, path: [parents, children]}
  - {name: parent_in_law, path: [spouse, parents]}
