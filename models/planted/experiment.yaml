# The base model and two adapters, on sums that they were not trained on. README.md says how they were made.
title: SmolLM2-135M on two-digit sums, before training, after SFT and after DPO
note: The SFT and DPO models were built to give this result. They are no evidence about SFT or DPO in general.
models:
  - { model: smollm2-135m-base, label: base, stage: base }
  - { model: ./sft, label: SFT, stage: sft }
  - { model: ./dpo/checkpoint-40, label: DPO, stage: dpo }
tasks: [sums.csv]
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
