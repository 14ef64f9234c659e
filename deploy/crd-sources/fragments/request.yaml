---
# The answer to a request that is made with an annotation.
type: object
properties:
  request: {description: The value of the annotation that this answers., type: string}
  phase: {description: "Running, Stalled, Completed, Refused or Failed. The last three are final.", type: string}
  message: {description: "What is being done, or why not.", type: string}
