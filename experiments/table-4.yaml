# The paper's Table 4: do demonstrations change the structure? Afterwards: docot compare <the run folder>
# The paper used GPT-3.5-Turbo. Eight logic demonstrations need more context than Llama 2 has.
models: [mistral-7b-dpo]
tasks: [addition:6, multiplication:3, gsm8k, proofwriter, folio, logiqa]
shots: [0, 2, 4, 8]
placement: user
context: 8192
