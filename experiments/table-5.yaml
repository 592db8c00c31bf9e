# The paper's Table 5: Mistral-7B as a base model, after SFT and after DPO, with the same four demonstrations.
models: [mistral-7b]
tasks: [addition:6, multiplication:3, gsm8k, proofwriter, folio, logiqa]
shots: [4]
# Every stage gets the same plain text, so that the chat template is no confound.
chat: off
