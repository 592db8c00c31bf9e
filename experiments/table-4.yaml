# The paper's Table 4: do demonstrations change the structure? Afterwards: docot compare <the run folder>
# The paper used GPT-3.5-Turbo. Eight ProofWriter demonstrations do not fit the 4,096 tokens of its open models.
models: [qwen3-8b]
thinking: off
context: 8192
tasks: [addition:6, multiplication:3, gsm8k, proofwriter, folio, logiqa]
shots: [0, 2, 4, 8]
placement: user
