"""Reads exported trials, and prints PyTorch's log-probability of each one's scoredText, one a line."""
import json
import sys

import torch
from transformers import AutoModelForCausalLM, AutoTokenizer

folder, threads = sys.argv[1:]
torch.set_num_threads(int(threads))
tokenizer = AutoTokenizer.from_pretrained(folder)
model = AutoModelForCausalLM.from_pretrained(folder).float()

for trial in map(json.loads, sys.stdin):
    prompt, scored = (tokenizer.encode(trial[part], add_special_tokens=False) for part in ("prompt", "scoredText"))
    with torch.no_grad():
        logits = model(torch.tensor([prompt + scored[:-1]]), logits_to_keep=len(scored)).logits[0]
    print(logits.log_softmax(-1)[range(len(scored)), scored].sum().item())
