# The paper's Table 3 (and Tables 7 to 9): every treatment on six tasks, with no demonstrations.
# Table 3 itself is GPT-3.5-Turbo's. This is the model of Table 7; --model puts any other in its place.
models: [llama-2-7b-chat]
tasks: [addition:6, multiplication:3, gsm8k, proofwriter, folio, logiqa]
# As the authors did. The default, assistant, is the stronger intervention.
placement: user
