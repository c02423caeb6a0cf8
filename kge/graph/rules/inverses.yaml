inverses: ["*"]
