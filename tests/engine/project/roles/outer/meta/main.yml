dependencies: [needed]
