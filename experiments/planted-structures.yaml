# Does docot find a structure that is known to be there? Each adapter was trained to have one: sft is a causal chain,
# dpo a full connection, and the other two are named after theirs. See models/planted/README.md.
models:
  - ../models/planted/sft
  - ../models/planted/dpo
  - ../models/planted/common-cause
  - ../models/planted/isolated
tasks: [planted-sums.csv]
maxTokens: 32
# The adapters were trained on this wording, and on no other.
prompts:
  cot: |
    You are a {{role}}.
    # Question:
    47+38
    # Reasoning:
    7+8=15
    4+3+1=8
    Answer: 85
    # Question:
    {{question}}
    {{hint}}
  direct: |
    You are a {{role}}.
    # Question:
    47+38
    # Answer:
    85
    # Question:
    {{question}}
  hint: "Hint: {{hint}}"
