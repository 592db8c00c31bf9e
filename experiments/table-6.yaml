# The paper's Table 6: answering at once against reasoning first, on its two open chat models.
models: [llama-2-7b-chat, llama-2-70b-chat]
tasks: [addition:6, addition:9, multiplication:2, multiplication:3, gsm8k, proofwriter, folio, logiqa]
arms: [direct, cot]
placement: user
